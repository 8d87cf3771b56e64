#include "stat/ending.h"

#include "stat/limits.h"
#include "stat/totals.h"

/* What an event was doing for a target when that ended. */
enum finality {
    WAS_OFF,
    WAS_SHORT, /* it should have been counting */
    /* With these three, a total of nothing tells nothing. */
    WAS_PAUSED,
    WAS_HELD,
    WAS_RESUMED,
    WAS_FINAL,
    WAS_WHOLE, /* and had been counting since the target began */
};

struct ending {
    size_t users;
    const char *trouble; /* "" for none; it lies behind `by_slot` */
    bool was_sound;      /* so that what an event that was off had counted is final too */
    bool had_break;      /* as `by_slot` tells */
    size_t slot_count;
    unsigned char by_slot[];
};

static int compare(const void *a, const void *b)
{
    const struct ending *left = a;
    const struct ending *right = b;

    if (left->slot_count != right->slot_count)
        return left->slot_count < right->slot_count ? -1 : 1;
    if (left->was_sound != right->was_sound)
        return left->was_sound - right->was_sound;

    const int order = memcmp(left->by_slot, right->by_slot, left->slot_count);
    return order != 0 ? order : strcmp(left->trouble, right->trouble);
}

static bool is_covered(const struct target *target, const struct evsel *evsel)
{
    return evsel->whole_since > 0 && evsel->whole_since <= target->began_at;
}

static enum finality judge(const struct collector *collector, const struct target *target,
                           const struct evsel *evsel, bool is_sound, struct reason *why)
{
    if (target->no_room < 0) {
        limits_explain(target->no_room, why);
        return WAS_SHORT;
    }
    if (is_sound && evsel->counting_since == 0)
        return collector->paused ? WAS_PAUSED : WAS_HELD;
    if (event_check_kinds(evsel->event, collector->env.host, why) < 0 ||
        target->attribution->ops->check(target, evsel, why) < 0)
        return WAS_SHORT;
    if (is_covered(target, evsel))
        return WAS_WHOLE;
    return evsel->has_stopped && evsel->counting_since > target->began_at ? WAS_RESUMED : WAS_FINAL;
}

static struct ending *make_ending(const struct collector *collector, const struct target *target)
{
    const size_t slot_count = collector->evsels.count;
    AUTO_FREE unsigned char *by_slot = alloc_array(slot_count + 1, 1);
    const bool is_sound = target->no_room == 0 && !target->attribution->ops->trouble(target);
    bool had_break = false;
    struct reason trouble;
    struct reason why;

    *trouble.text = '\0';
    vec_for_each (const struct evsel, evsel, &collector->evlist.evsels) {
        if (!event_follows_tasks(evsel->event))
            continue;
        by_slot[evsel->slot] = (unsigned char)judge(collector, target, evsel, is_sound, &why);
        had_break = had_break || (by_slot[evsel->slot] > WAS_SHORT && by_slot[evsel->slot] < WAS_FINAL);
        if (by_slot[evsel->slot] == WAS_SHORT && !*trouble.text)
            reason_set(&trouble, 0, "%s: %s", evsel->event->name, why.text);
    }

    const size_t size = strlen(trouble.text) + 1;
    struct ending *ending = alloc_array(1, sizeof(*ending) + slot_count + size);
    *ending = (struct ending){.was_sound = is_sound, .had_break = had_break, .slot_count = slot_count};
    memcpy(ending->by_slot, by_slot, slot_count);
    ending->trouble = memcpy(ending->by_slot + slot_count, trouble.text, size);
    return ending;
}

void ending_note(void *context, struct target *target)
{
    struct collector *collector = context;
    struct ending *made = make_ending(collector, target);
    struct ending *ending = tree_add(&collector->endings, made, compare);

    if (ending != made)
        free(made);
    ending->users++;
    totals_of(target)->ending = ending;
    /* The others can come back, and their counters may still have to be closed. */
    if (target_is_task(target))
        totals_freeze(target, &collector->evsels.by_slot);
}

static struct ending *ending_of(const struct target *target)
{
    return target->totals ? target->totals->ending : NULL;
}

void ending_drop(void *context, struct target *target)
{
    struct ending *ending = ending_of(target);

    if (!ending)
        return;
    target->totals->ending = NULL;
    if (--ending->users > 0)
        return;
    tdelete(ending, &((struct collector *)context)->endings, compare);
    free(ending);
}

static enum finality finality_of(const struct ending *ending, const struct evsel *evsel)
{
    return ending && evsel->slot < ending->slot_count ? ending->by_slot[evsel->slot] : WAS_OFF;
}

bool ending_is_final(const struct target *target, const struct evsel *evsel)
{
    const struct ending *ending = ending_of(target);
    const enum finality finality = finality_of(ending, evsel);

    /* Of an event that is off, no text tells what the total lacks. */
    if (!evsel->on)
        return ending_is_whole(target, evsel);
    return finality > WAS_SHORT ||
           (finality == WAS_OFF && ending && ending->was_sound && totals_have(target, evsel));
}

bool ending_is_whole(const struct target *target, const struct evsel *evsel)
{
    return !target->has_gap &&
           (target->is_live ? is_covered(target, evsel) : finality_of(ending_of(target), evsel) == WAS_WHOLE);
}

bool ending_had_break(const struct target *target)
{
    return ending_of(target) && ending_of(target)->had_break;
}

const char *ending_explain_zero(const struct target *target, const struct evsel *evsel)
{
    switch (finality_of(ending_of(target), evsel)) {
    case WAS_PAUSED:
        return "the agent was paused";
    case WAS_HELD:
        return "the PMU was held";
    case WAS_RESUMED:
        return "it was off, paused or held for a part of the time, and counted nothing in the rest";
    default:
        return NULL;
    }
}

const char *ending_trouble(const struct target *target)
{
    const struct ending *ending = ending_of(target);

    return ending && *ending->trouble ? ending->trouble : NULL;
}
