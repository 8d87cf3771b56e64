#pragma once

#include "util/util.h"

/* Appends "PATH line N: SENTENCE" to a struct vec, up to a limit. */
static inline void problem_report(void *problems, const char *path, int line, const char *sentence)
{
    enum {
        PROBLEM_LIMIT = 100
    };

    if (((const struct vec *)problems)->count < PROBLEM_LIMIT)
        vec_append(problems, alloc_format("%s line %d: %s", reason_quote(path).text, line, sentence));
}
