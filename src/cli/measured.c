#include "cli/measured.h"

void measured_take(struct totals *totals, const char *measured)
{
    AUTO_FREE char *copy = alloc_text(measured);
    AUTO_CLEAR struct vec words = {0};

    text_split(copy, &words);
    vec_for_each (char, word, &words) {
        char *rest = word;
        struct total *total = totals_find(totals, strsep(&rest, "="));
        const char *running = rest ? strsep(&rest, "/") : NULL;
        const char *enabled = rest ? strsep(&rest, ":") : NULL;

        totals->is_late = totals->is_late || (!running && strcmp(word, "late") == 0);
        if (total && enabled && text_to_u64(running, &total->running) &&
            text_to_u64(enabled, &total->enabled))
            total->is_partial = total->is_partial || rest;
    }
}
