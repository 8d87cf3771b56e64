/* papi.conf. A line with a problem is reported and skipped, and the others still apply. */
#pragma once

#include "base/list.h"
#include "counting/counters.h"
#include "pmda/access.h"

enum {
    CONFIG_BYTE_LIMIT = 1 << 20,
    CONFIG_LINE_LIMIT = 1 << 16,
};

struct start_line {
    int number;
    char events[];
};

struct config {
    const struct engine *engine;
    struct counters_settings settings;
    bool names_readers; /* and so replaces the default */
    struct list start;  /* of struct start_line */
};

/* Sets the defaults, then what the file says. Appends a sentence to `problems` for each thing wrong. */
void config_read(struct config *config, const char *path, bool must_exist, struct access *access,
                 struct list *problems);
void config_clear(struct config *config);

/* Appends "PATH line N: SENTENCE", up to a limit. */
void config_report(struct list *problems, const char *path, int line, const char *sentence);
