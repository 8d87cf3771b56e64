/* papi.conf. A line with a problem is reported and skipped, and the others still apply. */
#pragma once

#include "config/grants.h"
#include "events/definitions.h"
#include "stat/collector.h"

struct start_line {
    int number;
    char text[];
};

struct config {
    char *path;
    char *fault;         /* the first problem that any host would have, or NULL */
    bool uses_eventsets; /* engine = eventset */
    uint32_t lease_seconds;
    bool multiplex;
    bool remembers;
    enum attribution_choice attribution;
    struct cpu_list cpus; /* empty for all */
    int cpus_line;
    struct vec grants;
    bool names_readers;      /* and so replaces the default */
    struct vec start_events; /* of struct start_line */
    struct vec start_targets;
    struct definitions definitions;
    struct vec cpu_files; /* for cpu_folder_read() to fill */
};

const char *config_name_attribution(enum attribution_choice choice);
/* Sets the defaults, then what the file says. Appends a sentence to `problems` for each thing wrong. */
void config_read(struct config *config, const char *path, bool must_exist, struct vec *problems);
void config_clear(struct config *config);

/* The refusal of a faulty one, which may be a key in the wrong section. The caller frees it. */
char *config_explain_definition(const struct definition *definition, const char *refusal);
/* Appends "PATH line N: SENTENCE", up to a limit. */
void config_report(const struct config *config, struct vec *problems, int line, const char *sentence);
