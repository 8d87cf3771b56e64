#include "stat/totals.h"

struct totals *totals_of(struct target *target)
{
    if (!target->totals)
        target->totals = alloc_array(1, sizeof(*target->totals));
    return target->totals;
}

/* Where the slot's entry is, or would be. */
static size_t place_of(const struct totals *totals, size_t slot)
{
    size_t low = 0;
    size_t high = MIN(totals->count, slot + 1);

    /* Most targets that have run have counted every event. */
    if (high > 0 && totals->entries[high - 1].slot == slot)
        return high - 1;
    while (low < high) {
        const size_t middle = (low + high) / 2;

        if (totals->entries[middle].slot < slot)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static const struct total_entry *find(const struct totals *totals, const struct evsel *evsel)
{
    const size_t place = totals ? place_of(totals, evsel->slot) : 0;

    return totals && place < totals->count && totals->entries[place].slot == evsel->slot
               ? &totals->entries[place]
               : NULL;
}

static struct totals *resize(struct target *target, uint32_t count)
{
    target->totals =
        alloc_resize(target->totals, 1, sizeof(struct totals) + count * sizeof(struct total_entry));
    target->totals->count = count;
    return target->totals;
}

static const struct total_entry *add(struct target *target, const struct evsel *evsel)
{
    const size_t place = place_of(totals_of(target), evsel->slot);
    struct totals *totals = resize(target, target->totals->count + 1);
    struct total_entry *entry = &totals->entries[place];

    memmove(entry + 1, entry, (totals->count - 1 - place) * sizeof(*entry));
    *entry = (struct total_entry){.slot = evsel->slot & ((1U << 30) - 1), .count = count_new(evsel)};
    return entry;
}

void totals_report(struct target *target, const struct evsel *evsel, size_t operand,
                   struct difference difference)
{
    const struct total_entry *entry = find(target->totals, evsel);

    if (!entry)
        entry = add(target, evsel);
    count_follow(entry->count, evsel);
    count_add(entry->count, evsel, operand, difference);
}

bool totals_have(const struct target *target, const struct evsel *evsel)
{
    return find(target->totals, evsel) != NULL;
}

static enum count_state settle(struct count *count, const struct evsel *evsel, bool has_ended)
{
    if (has_ended)
        count_estimate_end(count, evsel->event);
    else
        count_follow(count, evsel);
    return count_settle(count, evsel->event);
}

enum count_state totals_settle(const struct target *target, const struct evsel *evsel, bool has_ended,
                               long double *value)
{
    const struct total_entry *entry = find(target->totals, evsel);

    *value = 0;
    if (!entry)
        return COUNT_CURRENT;
    if (target->totals->is_frozen) {
        *value = (long double)entry->value + (evsel->event->number == NUMBER_REAL ? entry->fraction : 0);
        return entry->state;
    }

    const enum count_state state = settle(entry->count, evsel, has_ended);
    count_value(entry->count, evsel->event, value);
    return state;
}

struct reading totals_times(const struct target *target, const struct evsel *evsel)
{
    const struct total_entry *entry = find(target->totals, evsel);

    return entry && !target->totals->is_frozen ? count_times(entry->count, evsel->event)
                                               : (struct reading){0};
}

void totals_freeze(struct target *target, const struct table *evsels_by_slot)
{
    struct totals *totals = target->totals;

    for (struct total_entry *entry = totals->entries; entry < totals->entries + totals->count; entry++) {
        AUTO_FREE struct count *count = entry->count;

        entry->state = settle(count, table_get(evsels_by_slot, entry->slot), true) & 3;
        entry->fraction = (float)count->total.fraction;
        entry->value = count->total.value;
    }
    totals->is_frozen = true;
}

void totals_free(struct target *target)
{
    struct totals *totals = target->totals;

    for (uint32_t i = 0; totals && !totals->is_frozen && i < totals->count; i++)
        free(totals->entries[i].count);
    free(totals);
    target->totals = NULL;
}
