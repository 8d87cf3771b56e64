/*
 * Names for events that differ from host to host: the config's [events], and the built-in groups. Of a
 * definition's alternatives, the first whose events all count here wins.
 */
#pragma once

#include "events/catalog.h"
#include "events/selection.h"

enum {
    DEFINITION_LIMIT = 2000
};

struct definition {
    char *name; /* in lower case */
    char *text;
    int line;                   /* of the config, or 0 if it is built in */
    bool is_alias;              /* it has one event or sum in each alternative, and so is a metric */
    bool takes_all;             /* as in struct built_in_group */
    struct selection selection; /* of the winning alternative */
    char *formula;              /* if that is a sum, or else NULL */
    char *refusal;              /* why none wins, or NULL */
    bool faulty;                /* the refusal is for the config's author to mend */
    bool broken;                /* and would be the same on any host */
    enum {
        DEFINITION_NEW,
        DEFINITION_RESOLVING,
        DEFINITION_RESOLVED,
    } stage;
};

/* Zeroed, it is empty. */
struct definitions {
    struct vec all;
    void *by_name;
    struct catalog *catalog;
    struct vec *former; /* during a reload, the events that have lost their names; or NULL */
    size_t typos;       /* definitions with no known alternative */
};

/* Returns -EINVAL for a name that is taken or is no name. */
int definitions_add(struct definitions *definitions, const char *name, const char *text, int line,
                    struct reason *why);
/* With no check of the name. */
struct definition *definitions_insert(struct definitions *definitions, const char *name, const char *text,
                                      int line);
/* Adds the built-in groups that the config has not replaced, and puts the aliases into the catalog. */
void resolve_definitions(struct definitions *definitions, struct catalog *catalog);
void definitions_clear(struct definitions *definitions);
struct definition *definitions_by_name(const struct definitions *definitions, const char *name);
/* The definition that a word names, perhaps with a mode, as in ipc:u; or NULL. */
struct definition *definitions_find(const struct definitions *definitions, const char *word, enum mode *mode);

/* As "TOT_INS,TOT_CYC", or the sum, or the refusal. The caller frees it. */
char *definition_describe(const struct definition *definition);
