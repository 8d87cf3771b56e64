/* A list stands for events that count and that their names lead back to, or is refused with a sentence. */
#include "fuzz.h"

#include "events/gather.h"
#include "events/imported.h"
#include "events/table_index.h"

static void fuzz(char *text)
{
    static struct definitions definitions;
    struct selection selection = {0};
    struct reason why;

    if (!definitions.catalog) {
        resolve_definitions(&definitions, new_catalog());
        if (getenv("PCP_SYSCONF_DIR"))
            definitions.catalog->tables = table_index_new(getenv("PCP_SYSCONF_DIR"), "any");
    }
    if (gather_text(&definitions, text, &selection, &why) < 0)
        assert_one_printable_line(why.text);
    vec_for_each (const struct event, event, &selection.events)
        assert(!event->refusal && imported_lookup_metric(definitions.catalog, event->name) == event);
    selection_clear(&selection);
    for (struct event *event; (event = catalog_evict(definitions.catalog));)
        event_free(event);
}
