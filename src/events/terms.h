/* The terms of pmu/event=0x3c,umask=1/. A PMU's `format` folder says which bits each one stands for. */
#pragma once

#include "sys/pmus.h"

enum {
    CONFIG_COUNT = 3
};

/* config, config1 and config2 */
extern const char *const config_names[CONFIG_COUNT];

/* Zeroed, it is empty. */
struct terms {
    uint64_t configs[CONFIG_COUNT];
    uint64_t typed[CONFIG_COUNT];  /* the bits that a user's terms have set or cleared */
    uint64_t needed[CONFIG_COUNT]; /* those of an event's parameters, which sysfs writes as "term=?" */
};

/* Cuts the text into its terms, in place and without their spaces. */
void terms_split(char *text, struct vec *terms);
/* For the text of a file in `events`. */
int terms_add_named(struct terms *terms, const struct pmu *pmu, const char *text, struct reason *why);
/* One term, which overrides those of a named event. Returns -ENOENT if the PMU has no such term. */
int terms_add_typed(struct terms *terms, const struct pmu *pmu, const char *term, struct reason *why);
/* Whether the term is one of perf's that change no count. */
bool terms_is_ignored(const char *term);
bool terms_are_all_ignored(const char *text);
