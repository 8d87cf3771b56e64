#include "target/watches.h"

struct watch *watches_get(struct watches *watches, pid_t pid, uint64_t start_time)
{
    vec_for_each (struct watch, watch, &watches->all)
        if (watch->pid == pid && watch->start_time == start_time && watch->is_live &&
            watch->asker != ASKER_NOBODY)
            return watch;

    struct watch *watch =
        ALLOC(struct watch, .number = ++watches->last_number, .pid = pid, .start_time = start_time);
    vec_append(&watches->all, watch);
    return watch;
}

/* Most questions are about the latest. */
struct watch *watches_by_number(const struct watches *watches, uint32_t number)
{
    for (size_t i = watches->all.count; i-- > 0;)
        if (((const struct watch *)watches->all.items[i])->number == number)
            return watches->all.items[i];
    return NULL;
}

void watches_list(const struct watches *watches, pid_t pid, struct vec *found)
{
    vec_for_each (const struct watch, watch, &watches->all)
        if (watch->asker != ASKER_NOBODY && (pid == 0 || watch->pid == pid))
            vec_append(found, watch);
}

size_t watches_count_live(const struct watches *watches)
{
    size_t count = 0;

    vec_for_each (const struct watch, watch, &watches->all)
        count += watch->is_live;
    return count;
}

static bool keep_if_needed(void *item, UNUSED void *context)
{
    const struct watch *watch = item;

    if (watch->is_due || watch->is_live || watch->threads > 0)
        return true;
    free(item);
    return false;
}

void watches_trim(struct watches *watches)
{
    vec_filter(&watches->all, keep_if_needed, NULL);
}
