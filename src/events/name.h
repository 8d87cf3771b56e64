/* From PAPI's spelling of an event to its name in PCP's namespace. Archives hold these names. */
#pragma once

#include "util/util.h"

enum {
    NAME_BYTE_LIMIT = 256
};

/* Joins a unit mask or modifier to its event, so that no leaf of the namespace is also a folder. */
#define NAME_MASK_JOINT "__"

/* Always a legal name. The caller frees it. */
char *name_from_spelling(const char *spelling);

/* The number of single-character edits between two names, in any letter case. */
size_t name_distance(const char *a, const char *b);
