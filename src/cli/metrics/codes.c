#include "cli/metrics/codes.h"

/* With fewer, perf has seen no core's PMU, and so listed none of its events. */
enum {
    LEAST_OF_CORE = 50
};

/* 0 if it is missing. */
static unsigned long long value_of_term(const char *terms, const char *name)
{
    AUTO_FREE char *all = alloc_format(",%s", terms);
    AUTO_FREE char *start = alloc_format(",%s=", name);
    const char *term = strstr(all, start);

    return term ? strtoull(term + strlen(start), NULL, 0) : 0;
}

/* The vendors revise unit masks, and some of ours join several. */
static bool are_alike(const char *terms, const char *others)
{
    return value_of_term(terms, "event") == value_of_term(others, "event") &&
           value_of_term(terms, "cmask") == value_of_term(others, "cmask");
}

static bool is_of_core(const struct perf_row *row)
{
    return !row->is_metric && (text_after(row->pmu, "cpu") || text_after(row->pmu, "armv") ||
                               strcmp(row->pmu, "default_core") == 0);
}

static const struct perf_row *find_row(const struct vec *rows, const char *name, const char *pmu)
{
    vec_for_each (const struct perf_row, row, rows) {
        size_t i = 0;

        while (name[i] &&
               (row->name[i] == '.' ? name[i] == '_' : strncasecmp(row->name + i, name + i, 1) == 0))
            i++;
        if (!name[i] && !row->name[i] && (strcmp(row->pmu, pmu) == 0 || !text_after(row->pmu, "cpu_")))
            return row;
    }
    return NULL;
}

int codes_check(const struct perf_listing *listing, const char *codes, struct reason *why)
{
    AUTO_FREE char *copy = alloc_text(codes);
    AUTO_CLEAR struct vec rows = {0};
    size_t known = 0, found = 0, different = 0;

    vec_for_each (const struct perf_row, row, &listing->rows)
        if (is_of_core(row))
            vec_append(&rows, row);
    for (char *rest = copy, *terms;
         (terms = strsep(&rest, " ")) && strchr(terms, ':') && strchr(terms, '/');) {
        const char *name = strsep(&terms, ":");
        const char *pmu = strsep(&terms, "/");
        const struct perf_row *row = terms ? find_row(&rows, name, pmu) : NULL;

        known++;
        found += row != NULL;
        if (row && !are_alike(row->text, terms) && different++ == 0)
            reason_set(why, 0, "it has %s as %s, where this CPU has %.*s", reason_quote(row->name).text,
                       reason_quote(row->text).text, (int)strcspn(terms, "/"), terms);
    }
    /* One may be an error that a later perf has mended. */
    if (different > 1)
        return -EINVAL;
    if (rows.count >= LEAST_OF_CORE && 3 * found < known)
        return reason_set(why, -EINVAL, "it has only %zu of the %zu events that this CPU is known to have",
                          found, known);
    return 0;
}
