#include "util/clock.h"

#include <time.h>

static uint64_t monotonic_now(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * SECOND + (uint64_t)now.tv_nsec;
}

static void monotonic_sleep(uint64_t duration)
{
    const struct timespec span = {.tv_sec = (time_t)(duration / SECOND),
                                  .tv_nsec = (long)(duration % SECOND)};

    nanosleep(&span, NULL);
}

const struct clock monotonic_clock = {.now = monotonic_now, .sleep = monotonic_sleep};
