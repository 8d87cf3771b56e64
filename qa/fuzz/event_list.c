/* A list either stands for events that count, or is refused with a sentence. */
#include "fuzz.h"

#include "events/definitions.h"

static void fuzz(char *text)
{
    static struct definitions definitions;
    struct vec events = {0};
    struct reason why;

    if (!definitions.catalog)
        resolve_definitions(&definitions, new_catalog());
    if (definitions_expand(&definitions, text, &events, &why) < 0)
        assert_one_printable_line(why.text);
    vec_for_each (const struct event, event, &events)
        assert(!event->refusal);
    vec_clear(&events);
    for (struct event *event; (event = catalog_evict(definitions.catalog));)
        event_free(event);
}
