#include "cli/measured.h"

void measured_take(struct event_sample *sample, const char *event, const char *measured)
{
    AUTO_FREE char *copy = alloc_text(measured);
    AUTO_CLEAR struct vec words = {0};
    unsigned int lacks = 0;

    text_split(copy, &words);
    vec_for_each (char, word, &words) {
        char *rest = word;
        const bool is_event = strcmp(strsep(&rest, "="), event) == 0;
        const char *running = rest ? strsep(&rest, "/") : NULL;
        const char *enabled = rest ? strsep(&rest, ":") : NULL;
        uint64_t times[2];

        if (!running && strcmp(word, "late") == 0)
            lacks |= LACKS_START;
        if (!is_event || !enabled || !text_to_u64(running, &times[0]) || !text_to_u64(enabled, &times[1]))
            continue;
        sample->running = times[0];
        sample->enabled = times[1];
        lacks |= rest ? LACKS_STRETCH : 0;
    }
    sample->lacks = lacks;
}
