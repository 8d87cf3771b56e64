/* Reads what perf list --json prints, or a user's file of the same form. */
#pragma once

#include "util/perf_table.h"

enum {
    /* perf 6.3 lists each of a thousand events once for each of a server's dozens of boxes. */
    LISTING_MEGABYTES = 256,
};

/* Zeroed, it is empty. */
struct perf_listing {
    struct vec rows; /* each event once for a PMU, and each metric once with all its groups */
    size_t events;
    size_t metrics;
    bool is_perfs;         /* it has what only perf writes */
    struct vec left_out;   /* sentences */
    struct reason odd_key; /* the first that is unknown or has no text, or empty */
};

/* It takes an array of objects, or objects one after the other. The caller clears the listing. */
int perf_listing_parse(struct perf_listing *listing, const char *text, struct reason *why);
void perf_listing_clear(struct perf_listing *listing);
