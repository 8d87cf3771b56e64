#include "target/naming.h"

/* The kubelet takes up to 4 s over a link, and keeps it for at least as long after the container. */
#define GAP (500 * MILLISECOND)
#define PATIENCE (20 * SECOND)

enum {
    /* After each reading of the folders, so that slow ones do not take all the time. */
    LOOKS_AT_LEAST = 64
};

/* A user could give a cgroup of their own the UID of any pod. */
void naming_begin(struct targets *targets, struct target *cgroup)
{
    const bool may_have_names = cgroup->standing.kind == MANAGED_CONTAINER && !cgroup->standing.is_delegated;
    AUTO_FREE char *uid = may_have_names && !cgroup->naming ? managers_kubernetes_pod(cgroup->name) : NULL;
    const uint64_t made_at = cgroup->cgroup->made_at;

    if (!uid)
        return;
    cgroup->naming = ALLOC(struct naming, .made_on = made_at > 0 ? made_at + clock_epoch_offset() : 0,
                           .ends_at = clock_now() + PATIENCE);
    vec_append(&targets->namings.unnamed, cgroup);
    targets->namings.due_at = 0;
}

void naming_forget(struct targets *targets, struct target *cgroup)
{
    struct naming *naming = cgroup->naming;

    if (!naming)
        return;
    if (!naming->is_final)
        vec_remove(&targets->namings.unnamed, cgroup);
    if (targets->namings.unnamed.count == 0)
        vec_clear(&targets->namings.unnamed);
    pod_names_clear(&naming->names);
    free(naming);
}

static bool is_passing(int error)
{
    return error == -EMFILE || error == -ENFILE || error == -ENOMEM;
}

static void look(const struct targets *targets, const struct pod_logs *logs, const struct target *cgroup,
                 uint64_t now)
{
    struct naming *naming = cgroup->naming;
    const struct pod_cgroup place = {targets->cgroups->folder, cgroup->name, cgroup->cgroup_id,
                                     naming->made_on};
    const bool may_learn_more = is_passing(logs->pods_error) || is_passing(logs->containers_error) ||
                                pods_name(logs, &place, &naming->names);

    naming->is_final = !may_learn_more || now >= naming->ends_at;
    naming->due_at = now + GAP;
}

static bool is_unnamed(void *cgroup, UNUSED void *context)
{
    return !((const struct target *)cgroup)->naming->is_final;
}

uint64_t naming_work(struct targets *targets, uint64_t now)
{
    struct namings *namings = &targets->namings;
    struct pod_logs logs;
    size_t looks = 0;

    if (namings->unnamed.count == 0 || !targets->cgroups)
        return NEVER;
    if (now < namings->due_at)
        return namings->due_at;
    pod_logs_read(&logs);
    namings->pods_error = logs.pods_error;
    namings->containers_error = logs.containers_error;
    namings->due_at = now + GAP;
    vec_for_each (const struct target, cgroup, &namings->unnamed) {
        if (cgroup->naming->due_at > now + GAP / 2)
            continue;
        if (looks++ < LOOKS_AT_LEAST || backend_has_time(targets->env))
            look(targets, &logs, cgroup, now);
        else
            namings->due_at = now;
    }
    pod_logs_clear(&logs);
    vec_filter(&namings->unnamed, is_unnamed, NULL);
    return namings->unnamed.count > 0 ? namings->due_at : NEVER;
}

static void explain_folder(const char *folder, int error, const char *what, struct vec *sentences)
{
    if (error == -E2BIG)
        vec_append(sentences,
                   alloc_format("some %s lack their names, as %s has too many entries; remove the old ones",
                                what, folder));
    else if (error < 0)
        vec_append(sentences,
                   alloc_format("%s may lack their names, as %s cannot be read (%s); the agent "
                                "must run as root, and in a pod have that folder of the node mounted there",
                                what, folder, strerror(-error)));
}

void naming_list_problems(const struct targets *targets, struct vec *sentences)
{
    const struct namings *namings = &targets->namings;

    if (targets->rules.all.count == 0)
        return;
    explain_folder(POD_LOGS, namings->pods_error, "pods", sentences);
    explain_folder(CONTAINER_LOGS, namings->containers_error, "containers", sentences);
    if (namings->unnamed.count > 0)
        vec_append(sentences,
                   alloc_text("the agent is still looking for the names of new containers, which are "
                              "counted but not shown yet; fetch again"));
}
