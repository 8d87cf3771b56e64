/* Puts the values of a fetch together for libpcp. pmdaFetch() could only refuse a large one whole. */
#pragma once

#include "pmda/pcp.h"

/* Those of one metric, while they are added. */
struct values {
    pmValueSet *set;
    int type;
    size_t bytes;     /* that they take in the answer */
    char *next_block; /* where the next number goes, if they are packed behind the set; or NULL */
};

/* What a value takes in the answer if it is a number of 64 bits. */
#define VALUE_BYTES ((size_t)20)

/* With room for that many. Only the daemon frees its results itself, so only there may they be `packed`. */
struct values values_start(pmID pmid, int type, size_t count, bool packed);
/* Copies it. Returns false if PCP cannot carry it. */
bool values_add(struct values *values, int instance, pmAtomValue value);
/* The same for all of another set. */
void values_add_all(struct values *values, const pmValueSet *set);
void values_free(pmValueSet *set, bool packed);

/* A set with none, and with that error or 0. */
pmValueSet *values_none(pmID pmid, int error);
