/* The states of events, thresholds and targets: a number for programs, and the first word of a sentence. */
#pragma once

#include <stdbool.h>

/* The values of the metrics that end in _code. Archives and scripts hold them, so they cannot change. */
enum state_code {
    STATE_COUNTING = 0, /* or recording */
    STATE_IN_PART = 1,  /* but not its hardware events, or not all of the time */
    STATE_IDLE = 2,     /* no event is on for it */
    STATE_PAUSED = 3,
    STATE_HELD = 4,
    STATE_THROTTLED = 5,
    STATE_OPENING = 6,
    STATE_WAITING = 7, /* for a turn on the PMU */
    STATE_FAILED = 8,
    STATE_ENDED = 9,
    STATE_ENDED_SHORT = 10, /* with no final count of some event */
};

/* The bits of papi.coverage.*.lacks. */
enum lack {
    LACKS_STRETCH = 1, /* a time in which the event was off, paused or held, or had no counters */
    LACKS_START = 2,   /* the target had run before it was counted */
};

/* The bits of papi.client.rights. */
enum right {
    RIGHT_TO_MEASURE = 1,
    RIGHT_TO_READ = 2,
    RIGHT_TO_CONTROL = 4,
};

/* Users' scripts go by these, so they cannot change either. */
#define WORD_COUNTING "counting"
#define WORD_RECORDING "recording"
#define WORD_THROTTLED "throttled"
#define WORD_PAUSED "paused"
#define WORD_HELD "held"
#define WORD_EXITED "exited"
#define WORD_REMOVED "removed"

/* The label of a metric whose event cannot be counted on this machine. */
#define LABEL_UNSUPPORTED "unsupported"
/* Of an imported event: how many boxes it adds up, and that it is true only for whole cores. */
#define LABEL_BOXES "boxes"
#define LABEL_CORE_WIDE "core_wide"

/* Writes the sentence into a struct reason, and is the code. */
#define STATE_SAY(words, code, ...) (reason_set(words, 0, __VA_ARGS__), (enum state_code)(code))

static inline bool state_has_ended(enum state_code code)
{
    return code == STATE_ENDED || code == STATE_ENDED_SHORT;
}

/* Whether a target's sentence says why it lacks a value. */
static inline bool state_is_trouble(enum state_code code)
{
    return code == STATE_OPENING || code == STATE_WAITING || code == STATE_FAILED ||
           code == STATE_ENDED_SHORT;
}
