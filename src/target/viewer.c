#include "target/viewer.h"

#include "target/attach.h"
#include "target/waits.h"

owner_id viewer_owner_of(struct targets *targets, struct target *target)
{
    if (target->kind == TARGET_CGROUP)
        return waits_owner(targets, target);

    const owner_id latest = target->attribution->ops->owner(target);
    return owner_join(target->owner, latest);
}

static bool has_attached(const struct viewer *viewer, const struct target *target)
{
    char word[sizeof(THREADS_OF) + 16];

    if (target->kind == TARGET_CGROUP)
        return text_is_among(viewer->words, target->name);
    if (target->kind == TARGET_PERPROC)
        return text_is_among(viewer->words, ALL_PROCESSES);
    snprintf(word, sizeof(word), "%s%d", target->kind == TARGET_THREAD ? THREADS_OF : "",
             target->kind == TARGET_THREAD ? target->watch->pid : target->id);
    return text_is_among(viewer->words, word);
}

bool viewer_sees(const struct viewer *viewer, struct targets *targets, struct target *target)
{
    const enum asker asker = targets_asker_of(targets, target);
    const bool is_public = asker >= viewer_least_asker(viewer);

    if (target->kind == TARGET_CGROUP && target->naming && !target->naming->is_final &&
        !(viewer->words && has_attached(viewer, target)))
        return false;
    if (is_public && viewer->is_reader)
        return true;
    return asker != ASKER_NOBODY && viewer->owner != OWNER_UNSEEN &&
           (is_public || has_attached(viewer, target)) && viewer_owner_of(targets, target) == viewer->owner;
}

void viewer_visit(const struct viewer *viewer, struct targets *targets, enum target_kind kind,
                  void (*visit)(void *context, const struct target *target), void *context)
{
    struct target *target;

    for (enum pool_name name = 0; name < POOL_COUNT; name++) {
        const struct target_list *const lists[2] = {&targets->pools[name].live, &targets->pools[name].ended};

        for (size_t i = 0; i < 2 && pool_can_hold(name, kind); i++)
            TAILQ_FOREACH (target, lists[i], link)
                if (target->kind == kind && viewer_sees(viewer, targets, target))
                    visit(context, target);
    }
}
