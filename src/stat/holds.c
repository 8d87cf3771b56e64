#include "stat/holds.h"

#include <sys/epoll.h>

#include "sys/pidfd.h"

enum {
    HOLD_NAME_LIMIT = 256,
    EXITS_AT_ONCE = 64,
};

struct hold *holds_find(const struct holds *holds, const char *name)
{
    vec_for_each (struct hold, hold, &holds->all)
        if (strcmp(hold->name, name) == 0)
            return hold;
    return NULL;
}

static void remove_hold(struct holds *holds, struct hold *hold)
{
    vec_remove(&holds->all, hold);
    pidfd_unwatch(&hold->pidfd, holds->epoll_fd);
    if (*hold->name == '/')
        matcher_remove(&holds->matcher, hold->name);
    free(hold->name);
    free(hold);
}

/* Ends each change that began with holds, or with an open epoll set. */
static void close_unused(struct holds *holds)
{
    vec_for_each (const struct hold, hold, &holds->all)
        if (*hold->name == '/')
            return;
    if (holds->cgroups)
        cgroup_inotify_close(holds->cgroups);
    holds->cgroups = NULL;
    if (holds->all.count == 0)
        close(holds->epoll_fd);
}

static bool is_number(const char *word)
{
    return !word[strspn(word, "0123456789")];
}

/* The one spelling of a word, or NULL and why. */
static char *name_of(const struct holds *holds, const char *word, struct reason *why)
{
    uint32_t pid;

    if (*word == '/' && holds->cgroups)
        return pattern_parse(holds->cgroups->tree->folder, word, why);
    if (text_to_u32(word, &pid))
        return alloc_format("%u", pid);
    if (*word != '/' && strlen(word) > 3 * (size_t)HOLD_NAME_LIMIT) {
        reason_set(why, -EINVAL, "%s is too long for the name of a hold", reason_quote(word).text);
        return NULL;
    }

    AUTO_FREE char *raw = escape_undo(word);
    char *name = escape_text(raw, "");
    if (*word == '/' ||
        (strlen(raw) <= HOLD_NAME_LIMIT && *name != '/' && is_number(name) == is_number(word)))
        return name;
    free(name);
    reason_set(why, -EINVAL,
               "%s is no name for a hold: it has more than %d bytes, or hides a PID or path in %%XX",
               reason_quote(word).text, HOLD_NAME_LIMIT);
    return NULL;
}

static void take_match(void *holds, struct cgroup *cgroup, const struct vec *matching)
{
    vec_for_each (struct hold, hold, matching) {
        if (hold->witness)
            continue;
        hold->witness = cgroup;
        hold->waits_until = 0;
        cgroup->target = holds;
    }
}

static void take_removal(void *context, struct cgroup *cgroup)
{
    struct holds *holds = context;

    if (!cgroup->target)
        return;
    vec_for_each (struct hold, hold, &holds->all) {
        if (hold->witness == cgroup) {
            hold->witness = NULL;
            holds->needs_walk = true;
        }
    }
}

static int open_cgroups(struct holds *holds, struct reason *why)
{
    if (holds->cgroups)
        return 0;
    /* Or else any user could keep the PMU from counting, with a folder named like a job's. */
    holds->matcher.spares_delegated = true;
    return cgroup_inotify_open(
        &holds->cgroups, (struct cgroup_listener){&holds->matcher, take_match, take_removal, holds}, why);
}

static int watch_process(const struct holds *holds, struct hold *hold, struct reason *why)
{
    struct process_stat stat;
    uint32_t pid;
    const int fd = text_to_u32(hold->name, &pid) && pid > 0 && pid <= INT32_MAX
                       ? pidfd_watch((pid_t)pid, &stat, holds->epoll_fd)
                       : -ESRCH;

    if (fd == -ESRCH || fd == -EINVAL || fd == -ENOENT)
        return reason_set(why, -ESRCH, "there is no process %s; digits mean a PID, so call a job job%.20s",
                          reason_quote(hold->name).text, hold->name);
    if (fd < 0)
        return reason_set(why, fd, "the agent cannot watch process %s (%s)", hold->name, strerror(-fd));
    hold->pidfd = fd;
    hold->start_time = stat.start_time;
    return 0;
}

static int add_hold(struct holds *holds, const char *word, struct reason *why)
{
    const int error = *word == '/' ? open_cgroups(holds, why) : 0;

    if (error < 0)
        return error;

    AUTO_FREE char *name = name_of(holds, word, why);
    if (!name)
        return -EINVAL;
    if (holds_find(holds, name))
        return 0;
    if (holds->all.count == HOLD_LIMIT)
        return reason_set(why, -ENOSPC, "there would be more than %d holds; release some", HOLD_LIMIT);

    struct hold *hold = ALLOC(struct hold, .name = alloc_text(name), .pidfd = -1, .began = clock_now());
    vec_append(&holds->all, hold);
    if (*name == '/') {
        matcher_add(&holds->matcher, hold->name, hold);
        hold->waits_until = hold->began + HOLD_WAIT;
        holds->needs_walk = true;
    }
    return is_number(name) ? watch_process(holds, hold, why) : 0;
}

static int split(char *list, struct vec *words, struct reason *why)
{
    text_split(list, words);
    if (words->count == 0)
        return reason_set(why, -EINVAL, "a hold needs a name, a PID, or the path of a cgroup");
    if (words->count > HOLD_LIMIT)
        return reason_set(why, -EINVAL, "the list has %zu holds, and the limit is %d", words->count,
                          HOLD_LIMIT);
    return 0;
}

int holds_add(struct holds *holds, const char *list, const struct backend_env *env, struct reason *why)
{
    const size_t before = holds->all.count;
    AUTO_FREE char *copy = alloc_text(list);
    AUTO_CLEAR struct vec words = {0};
    int error = split(copy, &words, why);

    if (error < 0)
        return error;
    if (before == 0 && (holds->epoll_fd = epoll_create1(EPOLL_CLOEXEC)) < 0)
        return reason_set(why, -errno, "the agent cannot keep a hold (%s)", strerror(errno));
    for (size_t i = 0; i < words.count && error == 0; i++)
        error = i == 0 || backend_has_time(env)
                    ? add_hold(holds, words.items[i], why)
                    : reason_set(why, -ETIMEDOUT, "this takes longer than pmcd waits; hold fewer at a time");
    while (error < 0 && holds->all.count > before)
        remove_hold(holds, holds->all.items[holds->all.count - 1]);
    close_unused(holds);
    return error;
}

int holds_remove(struct holds *holds, const char *list, struct reason *why)
{
    AUTO_FREE char *copy = alloc_text(list);
    AUTO_CLEAR struct vec words = {0};
    AUTO_CLEAR struct vec released = {0};
    const int error = split(copy, &words, why);

    if (error < 0)
        return error;
    vec_for_each (const char, word, &words) {
        AUTO_FREE char *name = name_of(holds, word, why);

        if (!name)
            return -EINVAL;
        if (!holds_find(holds, name))
            return reason_set(why, -ENOENT, "there is no hold %s; papi.control.hold lists them",
                              reason_quote(word).text);
        vec_include(&released, holds_find(holds, name));
    }
    vec_for_each (struct hold, hold, &released)
        remove_hold(holds, hold);
    close_unused(holds);
    return 0;
}

static void end_hold(struct holds *holds, struct hold *hold, const char *cause)
{
    vec_append(&holds->ended, alloc_format("the hold %s has ended: %s", hold->name, cause));
    remove_hold(holds, hold);
}

bool holds_look(struct holds *holds, const struct backend_env *env)
{
    if (!holds->cgroups)
        return true;

    struct cgroup_tree *tree = holds->cgroups->tree;
    bool has_more;
    do {
        has_more = cgroup_inotify_step(holds->cgroups);
        if (holds->needs_walk && cgroup_walk_is_done(tree)) {
            holds->needs_walk = false;
            cgroup_walk_restart(tree);
        }
        cgroup_walk_step(tree);
        has_more = has_more || holds->needs_walk || !cgroup_walk_is_done(tree);
    } while (has_more && backend_has_time(env));
    cgroup_walk_rest(tree);
    return !has_more;
}

bool holds_have_seen_all(const struct holds *holds)
{
    return holds->cgroups && !holds->needs_walk && cgroup_walk_is_done(holds->cgroups->tree) &&
           holds->cgroups->tree->error == 0;
}

static void end_exited(struct holds *holds)
{
    struct epoll_event exits[EXITS_AT_ONCE];
    const int count = epoll_wait(holds->epoll_fd, exits, EXITS_AT_ONCE, 0);

    for (int i = 0; i < count; i++) {
        AUTO_FREE char *pid = alloc_format("%d", exits[i].data.fd);

        end_hold(holds, holds_find(holds, pid), "its process has exited");
    }
}

uint64_t holds_expire(struct holds *holds, const struct backend_env *env, uint64_t now)
{
    AUTO_CLEAR struct vec all = {0};

    if (holds->all.count == 0)
        return NEVER;
    end_exited(holds);

    const bool is_done = holds_look(holds, env);
    uint64_t next = is_done ? NEVER : now;
    if (is_done && holds_have_seen_all(holds))
        vec_append_all(&all, &holds->all);
    vec_for_each (struct hold, hold, &all) {
        if (*hold->name != '/' || hold->witness)
            continue;
        if (hold->waits_until > now)
            next = MIN(next, hold->waits_until);
        else
            end_hold(holds, hold,
                     hold->waits_until > 0 ? "no such cgroup was made in 60 s" : "its cgroup is gone");
    }
    close_unused(holds);
    return next;
}

void holds_list_problems(const struct holds *holds, struct vec *sentences)
{
    if (holds->cgroups && holds->cgroups->tree->error < 0)
        vec_append(sentences, alloc_format("a hold may outlast its cgroup, as the agent cannot watch all "
                                           "cgroups (%s); release it by its name",
                                           strerror(-holds->cgroups->tree->error)));
}

uint64_t holds_age(const struct holds *holds, uint64_t now)
{
    uint64_t began = now;

    vec_for_each (const struct hold, hold, &holds->all)
        began = MIN(began, hold->began);
    return now - began;
}

enum state_code holds_describe(const struct holds *holds, bool names_holder, struct reason *words)
{
    const char *first = ((const struct hold *)holds->all.items[0])->name;

    if (!names_holder)
        return STATE_SAY(words, STATE_HELD, WORD_HELD " for another tool");
    if (holds->all.count == 1)
        return STATE_SAY(words, STATE_HELD, WORD_HELD " by %.500s", first);
    return STATE_SAY(words, STATE_HELD, WORD_HELD " by %.500s and %zu more", first, holds->all.count - 1);
}

void holds_clear(struct holds *holds)
{
    if (holds->all.count > 0) {
        while (holds->all.count > 0)
            remove_hold(holds, holds->all.items[0]);
        close_unused(holds);
    }
    vec_clear(&holds->all);
    vec_free_items(&holds->ended);
}
