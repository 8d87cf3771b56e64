#include "events/imported.h"

#include "events/lookup.h"
#include "events/table_event.h"
#include "events/table_index.h"
#include "events/word.h"
#include "util/scopes.h"

/* It is never 0. */
static uint32_t hash_rows(const struct vec *rows)
{
    AUTO_FREE char *text = alloc_text("");

    vec_for_each (const struct perf_row, row, rows)
        alloc_append(&text, "%s/%s/%s\n", row->pmu, row->text, row->scale);
    return text_hash(text) | 1;
}

static const char *find_rows(const struct catalog *catalog, const struct perf_word *word, struct vec *rows)
{
    return catalog->tables && word->key ? table_index_find(catalog->tables, word->key, rows) : NULL;
}

/* Takes the mode out of the word. */
static enum mode take_mode(struct perf_word *word)
{
    const enum mode mode = word->mode == 'u' ? MODE_USER : word->mode == 'k' ? MODE_KERNEL : MODE_ALL;

    word->mode = 0;
    return mode;
}

static const struct event *adopt(struct catalog *catalog, struct event *event, const struct vec *rows)
{
    if (!event)
        return NULL;
    event->table_hash = hash_rows(rows);
    return catalog_adopt(catalog, event);
}

/* What perf takes without its tables. A key does not tell - from _. */
static const struct event *find_untabled(struct catalog *catalog, const struct perf_word *word)
{
    AUTO_FREE char *terms = text_join(&word->terms, ",");
    AUTO_FREE char *key = alloc_text(word->key ? word->key : "");
    const struct event *event = NULL;

    for (const char *joint = "-_"; *joint && !event; joint++) {
        for (char *at = key; (at = strpbrk(at, "-_")); at++)
            *at = *joint;

        AUTO_FREE char *spelling =
            word->pmu ? alloc_format("%s/%s%s%s/", word->pmu, key, *key && *terms ? "," : "", terms)
                      : alloc_text(key);
        if (word->pmu || !*terms)
            word_lookup(catalog, spelling, &event, &(struct reason){""});
    }
    return event;
}

/* perf's formulas take the plain count of a box, with no scale. */
static struct event *copy_for_formulas(const struct event *event, const char *name)
{
    struct event *copy = event_copy(event, name);

    if (event->origin != ORIGIN_UNCORE)
        return copy;
    operand_for_each (struct operand, operand, copy)
        operand->weight = 1;
    free(copy->unit_name);
    free(copy->notes);
    copy->unit_name = NULL;
    copy->notes = alloc_format("It is %s with no scale.\n", event->name);
    copy->unit = copy->instant ? UNIT_OTHER : UNIT_COUNT;
    copy->number = NUMBER_UNSIGNED;
    return copy;
}

/* For a word with no mode. */
static const struct event *find_as_perf(struct catalog *catalog, const struct perf_word *word,
                                        const struct vec *rows)
{
    AUTO_FREE char *name = perf_word_name(word);
    const struct event *event = catalog_find(catalog, name);

    if (!event)
        event = adopt(catalog, table_event_make(catalog->host, word, rows, name, false), rows);
    if (event)
        return event;
    event = find_untabled(catalog, word);
    if (event &&
        (word->terms.count > 0 || (event->origin == ORIGIN_UNCORE && text_after(event->name, "pmu."))))
        return adopt(catalog, copy_for_formulas(event, name), rows);
    return event;
}

/*
 * An event's own name is its key, as libpfm4's would be. If perf's spelling of it has another meaning
 * already, the key must not get one, as that would then come first.
 */
static const struct event *find_by_own_name(struct catalog *catalog, char *key, const struct vec *rows)
{
    const struct event *known;

    if (word_lookup(catalog, ((const struct perf_row *)rows->items[0])->name, &known, &(struct reason){""}) ==
        0)
        return known->refusal && !known->table_hash ? NULL : known;
    if (!catalog_is_free(catalog, key))
        return NULL;
    return adopt(catalog, table_event_make(catalog->host, &(struct perf_word){.key = key}, rows, key, true),
                 rows);
}

/* A PMU before the name changes nothing if the event has no other. */
static const struct event *find_typed(struct catalog *catalog, const struct perf_word *word,
                                      const struct vec *rows)
{
    const struct event *own = word->terms.count == 0 ? find_by_own_name(catalog, word->key, rows) : NULL;
    const struct event *of_perf = own && !word->pmu ? NULL : find_as_perf(catalog, word, rows);

    return own && (!word->pmu || (of_perf && own->table_hash && event_counts_alike(own, of_perf))) ? own
                                                                                                   : of_perf;
}

static const struct event *find(struct catalog *catalog, const char *text, struct reason *why)
{
    const bool is_name = text_after(text, NAME_OF_TABLES) != NULL;
    AUTO_CLEAR_WORD struct perf_word word = {0};
    AUTO_FREE_ITEMS struct vec rows = {0};
    const struct event *event = NULL;

    if (!perf_word_parse(&word, text))
        return NULL;

    const enum mode mode = take_mode(&word);
    const char *trouble = find_rows(catalog, &word, &rows);
    if (is_name || rows.count > 0)
        event = (is_name ? find_as_perf : find_typed)(catalog, &word, &rows);
    if (!event && trouble)
        reason_set(why, 0, "%s; and %s", why->text, trouble);
    return lookup_in_mode(catalog, event, mode);
}

int imported_word_lookup(struct catalog *catalog, const char *word, const struct event **found,
                         struct reason *why)
{
    const int error = word_lookup(catalog, word, found, why);
    const struct event *known = error == 0 ? *found : NULL;

    if (error == -EOPNOTSUPP || (known && (!known->refusal || known->table_hash || known->is_alias ||
                                           known->is_portable || known->preset >= 0)))
        return error;

    const struct event *event = find(catalog, scope_after_prefix(word), why);
    if (!event || (known && event->refusal))
        return error;
    *found = event;
    return 0;
}

const struct event *imported_lookup_metric(struct catalog *catalog, const char *name)
{
    const struct event *event = lookup_metric(catalog, name);
    struct reason unused = {""};

    if (event || strncmp(name, NAME_OF_TABLES, strlen(NAME_OF_TABLES)) == 0)
        return event ? event : find(catalog, name, &unused);
    if (strchr(name, '.') || imported_word_lookup(catalog, name, &event, &unused) < 0)
        return NULL;
    return event->table_hash && strcmp(event->name, name) == 0 ? event : NULL;
}

void imported_retire_changed(struct catalog *catalog, struct vec *retired)
{
    AUTO_CLEAR struct vec events = {0};

    vec_append_all(&events, &catalog->events);
    vec_append_all(&events, &catalog->unkept);
    vec_for_each (const struct event, event, &events) {
        AUTO_CLEAR_WORD struct perf_word word = {0};
        AUTO_FREE_ITEMS struct vec rows = {0};

        if (!event->table_hash || event->is_retired || event->is_alias || event->is_replacement ||
            !perf_word_parse(&word, event->name))
            continue;
        find_rows(catalog, &word, &rows);
        if (hash_rows(&rows) == event->table_hash)
            continue;
        catalog_keep(catalog, event, SIZE_MAX, &(struct reason){""});
        catalog_retire(catalog, event);
        vec_append(retired, event);
    }
}
