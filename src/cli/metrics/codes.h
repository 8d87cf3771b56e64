/* perf's listing does not name its CPU. This tells one of another CPU by the events that the agent knows
 * itself. */
#pragma once

#include "cli/metrics/listing.h"

/* `codes` is the value of papi.available.codes. Returns -EINVAL if the listing is not of that CPU. */
int codes_check(const struct perf_listing *listing, const char *codes, struct reason *why);
