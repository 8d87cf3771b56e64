#include "cli/state.h"

#include <math.h>

/* For an archive with no codes. It tells only whether a target has ended, and whether it is in trouble. */
static enum state_code code_of_text(const char *state)
{
    const bool has_ended = text_after(state, WORD_EXITED) || text_after(state, WORD_REMOVED);

    /* It has a colon only before the cause of some trouble. */
    if (strchr(state, ':'))
        return has_ended ? STATE_ENDED_SHORT : STATE_FAILED;
    return has_ended ? STATE_ENDED : STATE_COUNTING;
}

struct state_metrics state_open(const char *code_name, const char *text_name, struct vec *metrics)
{
    const struct state_metrics found = {source_find("%s", code_name), source_is_archive()
                                                                          ? source_find("%s", text_name)
                                                                          : source_need(text_name)};

    vec_append(metrics, found.code);
    vec_append(metrics, found.text);
    return found;
}

struct state state_read(const pmResult *result, struct state_metrics metrics, int instance)
{
    const long double code = result_number(result, metrics.code, instance);
    char *text = result_text(result, metrics.text, instance);

    if (!isnan(code))
        return (struct state){true, (enum state_code)code, text};
    return text ? (struct state){true, code_of_text(text), text} : (struct state){0};
}

const char *state_words(const struct state *state)
{
    static const char *const words[] = {
        [STATE_COUNTING] = WORD_COUNTING,
        [STATE_IN_PART] = "counting in part",
        [STATE_IDLE] = "no CPU event is on",
        [STATE_PAUSED] = WORD_PAUSED,
        [STATE_HELD] = "the PMU is held",
        [STATE_THROTTLED] = WORD_THROTTLED,
        [STATE_OPENING] = "its counters are being opened",
        [STATE_WAITING] = "waiting for a turn on the PMU",
        [STATE_FAILED] = "it has no counters",
        [STATE_ENDED] = "ended",
        [STATE_ENDED_SHORT] = "ended with no final count",
    };

    if (state->text || !state->is_known)
        return state->text;
    return state->code < COUNT_OF(words) ? words[state->code] : "in a state that is newer than this command";
}
