#include "fake_clock.h"

uint64_t fake_now = SECOND;
uint64_t fake_suspended;

uint64_t clock_now(void)
{
    return fake_now;
}

uint64_t clock_since_boot(void)
{
    return fake_now + fake_suspended;
}

uint64_t clock_epoch_offset(void)
{
    return fake_suspended;
}
