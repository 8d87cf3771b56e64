#include <time.h>

#include "util/util.h"

static uint64_t read_clock(clockid_t clock)
{
    struct timespec now;

    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * SECOND + (uint64_t)now.tv_nsec;
}

uint64_t clock_now(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

uint64_t clock_since_boot(void)
{
    return read_clock(CLOCK_BOOTTIME);
}

uint64_t clock_epoch_offset(void)
{
    return read_clock(CLOCK_REALTIME) - clock_now();
}
