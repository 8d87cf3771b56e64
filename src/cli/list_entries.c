/* Which entries list shows, and how. */
#include "cli/list.h"

#include "cli/events.h"

bool list_matches(const char *word, const char *name, const char *text)
{
    if (!word)
        return true;

    AUTO_FREE char *simple_word = events_simplify(word);
    AUTO_FREE char *simple_name = events_simplify(name);
    return (*simple_word && strstr(simple_name, simple_word)) || strcasestr(text, word);
}

void list_print(struct listing *listing, const char *name, const char *text)
{
    AUTO_FREE char *label = events_label(name);
    AUTO_FREE char *names =
        strcmp(label, name) == 0 ? alloc_text(name) : alloc_format("%s (%s)", label, name);

    listing->count++;
    if (listing->entries) {
        json_array_append_new(listing->entries, json_pack("{so so}", "name", json_from_text(name),
                                                          "description", json_from_text(text)));
        return;
    }
    if (listing->title)
        puts(listing->title);
    listing->title = NULL;
    output_line(stdout, "  %-42s %s", names, text);
}
