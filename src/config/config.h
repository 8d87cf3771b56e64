/* papi.conf. A line with a problem is reported and skipped, and the others still apply. */
#pragma once

#include "counting/counters.h"
#include "events/definitions.h"
#include "pmda/access.h"
#include "util/vec.h"

struct start_line {
    int number;
    char text[];
};

struct config {
    char *path;
    const struct engine *engine;
    struct counters_settings settings;
    bool names_readers;      /* and so replaces the default */
    struct vec start_events; /* of struct start_line */
    struct vec start_targets;
    struct definitions definitions;
};

/* Sets the defaults, then what the file says. Appends a sentence to `problems` for each thing wrong. */
void config_read(struct config *config, const char *path, bool must_exist, struct access *access,
                 struct vec *problems);
void config_clear(struct config *config);

/* Appends "PATH line N: SENTENCE", up to a limit. */
void config_report(const struct config *config, struct vec *problems, int line, const char *sentence);
