/* A list stands for events that count and that their names lead back to, or is refused with a sentence. */
#include "fuzz.h"

#include "events/gather.h"
#include "events/lookup.h"

static void fuzz(char *text)
{
    static struct definitions definitions;
    struct selection selection = {0};
    struct reason why;

    if (!definitions.catalog)
        resolve_definitions(&definitions, new_catalog());
    if (gather_text(&definitions, text, &selection, &why) < 0)
        assert_one_printable_line(why.text);
    vec_for_each (const struct event, event, &selection.events)
        assert(!event->refusal && lookup_metric(definitions.catalog, event->name) == event);
    selection_clear(&selection);
    for (struct event *event; (event = catalog_evict(definitions.catalog));)
        event_free(event);
}
