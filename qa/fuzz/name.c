/* Any spelling gives a legal name, a name that resolves is the event's own, and escaping loses nothing. */
#include "fuzz.h"

#include <ctype.h>

#include "events/lookup.h"
#include "events/name.h"
#include "util/escape.h"

static void assert_legal(const char *name)
{
    assert(isalpha((unsigned char)*name));
    for (; *name; name++)
        assert(isalnum((unsigned char)*name) || *name == '_' ||
               (*name == '.' && isalpha((unsigned char)name[1])));
}

static void fuzz(char *text)
{
    static struct catalog *catalog;
    char *name = name_from_spelling(text);
    char *escaped = escape_text(text, "");
    char *restored = escape_undo(escaped);

    assert_legal(name);
    assert(strcmp(restored, text) == 0);
    free(restored);
    free(escaped);
    free(name);

    if (!catalog)
        catalog = new_catalog();

    const struct event *found = lookup_metric(catalog, text);
    assert(!found || strcmp(found->name, text) == 0);
    for (struct event *event; (event = catalog_evict(catalog));)
        event_free(event);
}
