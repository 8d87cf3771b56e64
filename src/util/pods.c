/*
 * Only a link ties a container's name to its id. But that comes some seconds after the cgroup, a container
 * that fails to start gets none, nor does the sandbox, and long names leave no room for the id. The order of
 * things tells the rest: the sandbox is made first, the others one by one, and each has its log before its
 * cgroup.
 */
#include "util/pods.h"

#include <limits.h>
#include <sys/stat.h>

#include "util/cgroup_files.h"
#include "util/managers.h"

enum {
    /* Of an id, to tell it from all others. */
    ENOUGH_DIGITS = 12,
    /* The kubelet gives no other container so little. */
    SCORE_OF_SANDBOX = -998,
};

enum rank {
    RANK_UNKNOWN,
    RANK_FIRST,
    RANK_LATER,
};

enum score {
    SCORE_UNSEEN,
    SCORE_AS_SANDBOX,
    SCORE_OTHER,
};

/* Among the containers that the pod has now. The kernel numbers cgroups as it makes them. */
static enum rank rank_in_pod(const struct pod_cgroup *cgroup, const char *uid)
{
    AUTO_FREE char *parent =
        alloc_format("%.*s", (int)(strrchr(cgroup->name, '/') - cgroup->name), cgroup->name);
    AUTO_FREE char *folder = cgroups_path(cgroup->root, parent);
    AUTO_FREE_ITEMS struct vec parts = {0};
    enum rank rank = RANK_UNKNOWN;
    struct stat status;

    file_list_folders(folder, &parts);
    vec_for_each (const char, part, &parts) {
        AUTO_FREE char *name = alloc_format("%s/%s", parent, part);
        AUTO_FREE char *path = alloc_format("%s/%s", folder, part);
        AUTO_FREE char *pod = managers_pod(name);

        if (!pod || strcmp(pod, uid) != 0 || stat(path, &status) < 0)
            continue;
        if (status.st_ino < cgroup->id)
            return RANK_LATER;
        rank = status.st_ino == cgroup->id ? RANK_FIRST : rank;
    }
    return rank;
}

/* A process of another PID namespace is listed as 0. */
static enum score score_of(const struct pod_cgroup *cgroup)
{
    AUTO_FREE char *folder = cgroups_path(cgroup->root, cgroup->name);
    AUTO_FREE char *process = alloc_format("/proc/%ld", file_number(0, folder, "cgroup.procs"));
    const long score = file_number(LONG_MAX, process, "oom_score_adj");

    return score == LONG_MAX ? SCORE_UNSEEN : score == SCORE_OF_SANDBOX ? SCORE_AS_SANDBOX : SCORE_OTHER;
}

static bool is_of_another(const struct pod *pod, const struct pod_log *file, const char *id)
{
    vec_for_each (const struct pod_log, link, &pod->links)
        if (strcmp(link->container, file->container) == 0 && strcmp(link->file, file->file) == 0 &&
            !text_after(id, link->id))
            return true;
    return false;
}

/* The container of the last log that was made before the cgroup, or else the only one. NULL if that is
 * unclear. */
static const char *choose(const struct vec *candidates, uint64_t made_on)
{
    const struct pod_log *chosen = NULL;
    bool is_unclear = false;

    vec_for_each (const struct pod_log, file, candidates)
        made_on = file->made_on > 0 ? made_on : 0;
    vec_for_each (const struct pod_log, file, candidates) {
        if (made_on > 0 && (file->made_on > made_on || (chosen && file->made_on < chosen->made_on)))
            continue;
        if (!chosen || (made_on > 0 && file->made_on > chosen->made_on))
            is_unclear = false;
        else if (strcmp(file->container, chosen->container) != 0)
            is_unclear = true;
        chosen = file;
    }
    return chosen && !is_unclear ? chosen->container : NULL;
}

static void set_container(struct pod_names *names, const char *container)
{
    free(names->container);
    names->container = container ? escape_text(container, "") : NULL;
}

/* Logs come and go, so only the first look may conclude from them. Returns whether a link may tell more. */
static bool name_by_order(const struct pod *pod, const struct pod_cgroup *cgroup, const char *id,
                          bool is_first_look, struct pod_names *names)
{
    const enum rank rank = rank_in_pod(cgroup, pod->uid);
    const enum score score = rank == RANK_FIRST ? score_of(cgroup) : SCORE_UNSEEN;
    const bool may_be_sandbox = rank == RANK_FIRST && score != SCORE_OTHER;
    AUTO_CLEAR struct vec candidates = {0};
    struct vec files = {0};
    bool awaits_link = true;

    pod_logs_list_files(pod, &files);
    vec_for_each (const struct pod_log, file, &files)
        if (!is_of_another(pod, file, id))
            vec_append(&candidates, file);

    const char *chosen = choose(&candidates, cgroup->made_on);
    if (may_be_sandbox && (score == SCORE_AS_SANDBOX || (candidates.count == 0 && pod->links.count > 0))) {
        set_container(names, SANDBOX);
        awaits_link = false;
    } else if (may_be_sandbox && is_first_look) {
        set_container(names, chosen && cgroup->made_on > 0 ? NULL : SANDBOX);
    } else if (rank != RANK_UNKNOWN && is_first_look) {
        set_container(names, chosen);
        awaits_link = !chosen || pod_logs_room_for_id(pod, chosen) >= ENOUGH_DIGITS;
    }
    pod_logs_free(&files);
    return awaits_link;
}

bool pods_name(const struct pod_logs *logs, const struct pod_cgroup *cgroup, struct pod_names *names)
{
    AUTO_FREE char *uid = managers_kubernetes_pod(cgroup->name);
    AUTO_FREE char *id = managers_container(cgroup->name);
    const struct pod *pod = uid ? pod_logs_find(logs, uid) : NULL;
    const bool is_first_look = !names->pod;

    /* Its folder is made before any of its cgroups. */
    if (!pod)
        return false;
    if (is_first_look)
        *names = (struct pod_names){escape_text(pod->namespace, ""), escape_text(pod->name, ""), NULL};
    if (!id)
        return false;
    vec_for_each (const struct pod_log, link, &pod->links) {
        if (strlen(link->id) >= ENOUGH_DIGITS && text_after(id, link->id)) {
            set_container(names, link->container);
            return false;
        }
    }
    return name_by_order(pod, cgroup, id, is_first_look, names);
}

void pod_names_clear(struct pod_names *names)
{
    free(names->namespace);
    free(names->pod);
    free(names->container);
    *names = (struct pod_names){0};
}
