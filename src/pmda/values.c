#include "pmda/values.h"

#include <stddef.h>

enum {
    NUMBER_BLOCK_BYTES = PM_VAL_HDR_SIZE + sizeof(uint64_t),
    /* The instance, and the value or the place of its block. */
    ENTRY_BYTES = 8,
};

static bool is_wide_number(int type)
{
    return type == PM_TYPE_U64 || type == PM_TYPE_64 || type == PM_TYPE_DOUBLE;
}

struct values values_start(pmID pmid, int type, size_t count, bool packed)
{
    const size_t size = offsetof(pmValueSet, vlist) + MAX(count, 1) * sizeof(pmValue);
    const bool packs = packed && is_wide_number(type);
    pmValueSet *set = alloc_resize(NULL, 1, size + (packs ? count * NUMBER_BLOCK_BYTES : 0));

    *set = (pmValueSet){.pmid = pmid, .valfmt = type == PM_TYPE_U32 ? PM_VAL_INSITU : PM_VAL_DPTR};
    return (struct values){set, type, 0, packs ? (char *)set + size : NULL};
}

pmValueSet *values_none(pmID pmid, int error)
{
    pmValueSet *set = values_start(pmid, PM_TYPE_U32, 0, false).set;

    set->numval = error;
    return set;
}

static pmValue *add_entry(struct values *values, int instance)
{
    pmValue *entry = (pmValue *)((char *)values->set + offsetof(pmValueSet, vlist)) + values->set->numval++;

    entry->inst = instance;
    values->bytes += ENTRY_BYTES;
    return entry;
}

static pmValueBlock *fill_block(void *place, int type, const void *bytes, size_t size)
{
    const pmValueBlock head = {.vtype = (unsigned int)type & 0xff,
                               .vlen = (PM_VAL_HDR_SIZE + size) & PM_VAL_VLEN_MAX};

    memcpy(place, &head, PM_VAL_HDR_SIZE);
    memcpy((char *)place + PM_VAL_HDR_SIZE, bytes, size);
    return place;
}

static void add_block(struct values *values, int instance, const void *bytes, size_t size)
{
    const size_t padded = (size + 3) / 4 * 4;
    pmValue *entry = add_entry(values, instance);

    values->bytes += PM_VAL_HDR_SIZE + padded;
    if (!values->next_block) {
        entry->value.pval =
            fill_block(alloc_resize(NULL, 1, MAX(PM_VAL_HDR_SIZE + padded, sizeof(pmValueBlock))),
                       values->type, bytes, size);
    } else if (values->set->numval > 1 &&
               memcmp(values->next_block - sizeof(uint64_t), bytes, sizeof(uint64_t)) == 0) {
        /* Most processes have 0 of most events. */
        entry->value.pval = entry[-1].value.pval;
    } else {
        entry->value.pval = fill_block(values->next_block, values->type, bytes, sizeof(uint64_t));
        values->next_block += NUMBER_BLOCK_BYTES;
    }
}

bool values_add(struct values *values, int instance, pmAtomValue value)
{
    if (values->type == PM_TYPE_U32)
        add_entry(values, instance)->value.lval = value.l;
    else if (is_wide_number(values->type))
        add_block(values, instance, &value.ull, sizeof(value.ull));
    else if (values->type != PM_TYPE_STRING)
        add_block(values, instance, value.vbp->vbuf, (size_t)value.vbp->vlen - PM_VAL_HDR_SIZE);
    else if (strlen(value.cp) < PM_VAL_VLEN_MAX - PM_VAL_HDR_SIZE)
        add_block(values, instance, value.cp, strlen(value.cp) + 1);
    else
        return false;
    return true;
}

void values_add_all(struct values *values, const pmValueSet *set)
{
    for (const pmValue *entry = set->vlist; entry < set->vlist + set->numval; entry++) {
        if (set->valfmt == PM_VAL_INSITU)
            *add_entry(values, entry->inst) = *entry;
        else
            add_block(values, entry->inst, entry->value.pval->vbuf,
                      (size_t)entry->value.pval->vlen - PM_VAL_HDR_SIZE);
    }
}

void values_free(pmValueSet *set, bool packed)
{
    if (set->numval > 0 && set->valfmt != PM_VAL_INSITU &&
        !(packed && is_wide_number(set->vlist[0].value.pval->vtype)))
        for (const pmValue *entry = set->vlist; entry < set->vlist + set->numval; entry++)
            free(entry->value.pval);
    free(set);
}
