#include "counting/total.h"

void total_add(struct total *total, long double count)
{
    const long double most = (long double)UINT64_MAX;

    total->rest += count;
    if (total->rest < 1)
        return;

    const uint64_t whole = total->rest < most ? (uint64_t)total->rest : UINT64_MAX;
    total->value += whole;
    total->rest -= (long double)whole;
}
