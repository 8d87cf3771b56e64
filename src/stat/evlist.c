#include "stat/evlist.h"

static struct evsel *new_evsel(const struct event *event, size_t slot)
{
    struct evsel *evsel = alloc_array(1, sizeof(*evsel) + event->operand_count * sizeof(*evsel->members));

    evsel->event = evsel->named = event;
    evsel->slot = slot;
    for (size_t i = 0; i < event->operand_count; i++)
        evsel->members[i] = (struct member){evsel, i};
    return evsel;
}

struct evsel *evsels_find(const struct evsels *evsels, const struct event *event)
{
    return table_get(&evsels->by_index, (event->same_as ? event->same_as : event)->index);
}

void evsels_get(struct evsels *evsels, const struct vec *events, struct vec *found)
{
    vec_for_each (const struct event, event, events) {
        const struct event *counted = event->same_as ? event->same_as : event;
        struct evsel *evsel = evsels_find(evsels, event);

        if (!evsel) {
            evsel = table_put(&evsels->by_index, counted->index, new_evsel(counted, evsels->count));
            table_put(&evsels->by_slot, evsels->count++, evsel);
        }
        vec_include(found, evsel);
    }
}

struct evsel *evsels_find_on(const struct evsels *evsels, const struct event *event)
{
    struct evsel *evsel = evsels_find(evsels, event);

    return evsel && evsel->on ? evsel : NULL;
}

void evlist_list(const struct evlist *evlist, struct vec *listed)
{
    vec_for_each (const struct evsel, evsel, &evlist->evsels)
        if (!evsel->implied_by)
            vec_append(listed, evsel);
}

void evlist_append(struct evlist *evlist, const struct vec *evsels)
{
    void *added = tree_of_addresses(evsels);

    vec_filter(&evlist->evsels, tree_lacks, &added);
    vec_append_all(&evlist->evsels, evsels);
    tree_clear(&added);
}
