#pragma once

#include <stdint.h>

#define MILLISECOND UINT64_C(1000000)
#define SECOND UINT64_C(1000000000)
#define NEVER UINT64_MAX

/* In nanoseconds. */
struct clock {
    uint64_t (*now)(void);
    void (*sleep)(uint64_t duration);
};

extern const struct clock monotonic_clock;
