/* The state of an event, threshold or target. The command goes by its code, and only prints its sentence. */
#pragma once

#include "cli/source.h"

/* Either may be NULL in an archive. */
struct state_metrics {
    struct metric *code;
    struct metric *text;
};

/* Zeroed, there is none. */
struct state {
    bool is_known;
    enum state_code code;
    char *text; /* or NULL */
};

static inline void state_clear(struct state *state)
{
    free(state->text);
    *state = (struct state){0};
}

#define AUTO_CLEAR_STATE __attribute__((cleanup(state_clear)))

/* Appends both to the metrics to fetch. */
struct state_metrics state_open(const char *code_name, const char *text_name, struct vec *metrics);
struct state state_read(const pmResult *result, struct state_metrics metrics, int instance);
/* Its sentence, or words for its code. */
const char *state_words(const struct state *state);
