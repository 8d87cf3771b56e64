#include "cli/result.h"

pmValueSet *result_values(const pmResult *result, const struct metric *metric)
{
    for (int i = 0; result && metric && metric->desc.pmid != PM_ID_NULL && i < result->numpmid; i++) {
        pmValueSet *values = result->vset[(metric->place + i) % result->numpmid];

        if (values->pmid == metric->desc.pmid)
            return values->numval > 0 ? values : NULL;
    }
    return NULL;
}

static int compare_instances(const void *a, const void *b)
{
    const int left = ((const pmValue *)a)->inst;
    const int right = ((const pmValue *)b)->inst;

    return COMPARE(left, right);
}

static bool extract(const pmResult *result, const struct metric *metric, int instance, int type,
                    pmAtomValue *atom)
{
    const pmValueSet *values = result_values(result, metric);

    if (!metric || !values)
        return false;

    const pmValue *value = metric->desc.indom == PM_INDOM_NULL
                               ? values->vlist
                               : bsearch(&(pmValue){.inst = instance}, values->vlist, (size_t)values->numval,
                                         sizeof(*value), compare_instances);
    return value && pmExtractValue(values->valfmt, value, metric->desc.type, atom, type) >= 0;
}

long double result_number(const pmResult *result, const struct metric *metric, int instance)
{
    pmAtomValue atom;

    if (metric && metric->desc.type == PM_TYPE_U64)
        return extract(result, metric, instance, PM_TYPE_U64, &atom) ? (long double)atom.ull : NAN;
    return extract(result, metric, instance, PM_TYPE_DOUBLE, &atom) ? atom.d : NAN;
}

char *result_text(const pmResult *result, const struct metric *metric, int instance)
{
    pmAtomValue atom;

    return extract(result, metric, instance, PM_TYPE_STRING, &atom) ? atom.cp : NULL;
}
