#pragma once

#include "util/util.h"

/* The caller frees it. */
static inline char *problem_describe(const char *path, int line, const char *sentence)
{
    return alloc_format("%s line %d: %s", reason_quote(path).text, line, sentence);
}

/* Appends that to a struct vec, up to a limit. */
static inline void problem_report(void *problems, const char *path, int line, const char *sentence)
{
    enum {
        PROBLEM_LIMIT = 100
    };

    if (((const struct vec *)problems)->count < PROBLEM_LIMIT)
        vec_append(problems, problem_describe(path, line, sentence));
}
