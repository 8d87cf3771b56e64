/* Words of the agent's states that pcp papi, and users' scripts, go by. They cannot change. */
#pragma once

#include <stdbool.h>
#include <string.h>

/* A state starts with one of these. */
#define WORD_COUNTING "counting"
#define WORD_RECORDING "recording"
#define WORD_THROTTLED "throttled"
#define WORD_PAUSED "paused"
#define WORD_HELD "held"
#define WORD_EXITED "exited"
#define WORD_REMOVED "removed"

/* These stand inside a sentence. */
#define WORDS_OPENING "still being opened"
#define WORDS_NOT_HERE "cannot be counted here"

/* A target's state has a colon only before the cause of some trouble. */
static inline bool state_tells_of_trouble(const char *state)
{
    return state && strchr(state, ':');
}
