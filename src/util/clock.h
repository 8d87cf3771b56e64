/* Times and durations are in nanoseconds. */
#pragma once

#include <stdint.h>
#include <time.h>

#define MILLISECOND UINT64_C(1000000)
#define SECOND UINT64_C(1000000000)
#define NEVER UINT64_MAX

/* The monotonic clock, which stands still while the machine is suspended. */
uint64_t clock_now(void);
/* The clock that does not. */
uint64_t clock_since_boot(void);
/* What turns a time of the monotonic clock into the time of day. */
uint64_t clock_epoch_offset(void);

/* The time that the calling thread has had on a CPU. */
static inline uint64_t clock_of_thread(void)
{
    struct timespec time;

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (uint64_t)time.tv_sec * SECOND + (uint64_t)time.tv_nsec;
}
