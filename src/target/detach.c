#include "target/detach.h"

#include "target/attach.h"
#include "target/rules.h"

struct detach {
    struct targets *targets;
    bool exact;
    struct vec processes;
    struct vec watches;
    size_t globs;
    bool has_all_processes;
};

static int refuse(const char *word, struct reason *why)
{
    return reason_set(why, -ENOENT, "%s is not attached", reason_quote(word).text);
}

static int select_process(struct detach *detach, const char *word, struct reason *why)
{
    const int pid = attach_parse_pid(word, why);
    const struct target *target = pid < 0 ? NULL : targets_find(detach->targets, TARGET_PROCESS, pid);

    if (pid < 0)
        return pid;
    if (!target || target->is_hidden)
        return reason_set(why, -ESRCH, "process %d is not attached", pid);
    vec_append(&detach->processes, target);
    return 0;
}

static int select_threads(struct detach *detach, const char *word, struct reason *why)
{
    const int pid = attach_parse_pid(word, why);
    const size_t before = detach->watches.count;

    if (pid < 0)
        return pid;
    watches_list(&detach->targets->watches, pid, &detach->watches);
    return detach->watches.count > before ? 0 : refuse(word, why);
}

/* Marks the rules whose own paths and globs it matches. Returns whether there are any. */
static bool drop_matches(const struct targets *targets, char *glob)
{
    struct matcher matcher = {0};
    AUTO_CLEAR struct vec found = {0};

    matcher_add(&matcher, glob, glob);
    vec_for_each (struct rule, rule, &targets->rules.all) {
        const size_t before = found.count;

        matcher_owners_of_name(&matcher, rule->pattern, MANAGED_NONE, &found);
        rule->is_dropped = rule->is_dropped || found.count > before;
    }
    matcher_remove(&matcher, glob);
    return found.count > 0;
}

static int select_rules(struct detach *detach, const char *word, struct reason *why)
{
    struct targets *targets = detach->targets;
    AUTO_CLEAR struct vec through = {0};

    if (targets->rules.all.count == 0)
        return refuse(word, why);

    AUTO_FREE char *pattern = pattern_parse(targets->cgroups->folder, word, why);
    if (!pattern)
        return -EINVAL;

    struct rule *rule = rules_find(targets, pattern);
    if (rule)
        rule->is_dropped = true;
    if (!detach->exact && pattern_has_wildcard(pattern)) {
        if (detach->globs++ > 0 && !backend_has_time(targets->env))
            return reason_set(why, -ETIMEDOUT,
                              "this takes longer than pmcd waits; detach fewer globs at a time");
        if (drop_matches(targets, pattern))
            return 0;
    }
    if (rule)
        return 0;
    matcher_owners_of_name(&targets->rules.matcher, pattern, managers_judge_name(pattern).kind, &through);
    if (through.count == 0)
        return refuse(word, why);
    return reason_set(why, -ENOENT, "%s is attached only through %s; detach that", reason_quote(word).text,
                      reason_quote(((const struct rule *)through.items[0])->pattern).text);
}

static int select_word(struct detach *detach, const char *word, struct reason *why)
{
    if (text_after(word, THREADS_OF))
        return select_threads(detach, word, why);
    if (pattern_is_meant(word))
        return select_rules(detach, word, why);
    if (strcasecmp(word, ALL_PROCESSES) != 0)
        return select_process(detach, word, why);
    detach->has_all_processes = true;
    return detach->targets->perproc_asker == ASKER_NOBODY ? refuse(word, why) : 0;
}

static void apply(const struct detach *detach)
{
    struct targets *targets = detach->targets;

    /* Their counts until now stay with them. */
    targets->env->generation++;
    vec_for_each (struct target, target, &detach->processes)
        targets_detach(targets, target);
    rules_drop(targets);
    targets_drop_watches(targets, &detach->watches);
    if (detach->has_all_processes)
        targets->perproc_asker = ASKER_NOBODY;
    targets->has_changed = true;
}

int detach_list(struct targets *targets, const char *list, bool exact, struct reason *why)
{
    struct detach detach = {.targets = targets, .exact = exact};
    AUTO_FREE char *copy = alloc_text(list);
    AUTO_CLEAR struct vec words = {0};
    int error = attach_split(copy, &words, why);

    for (size_t i = 0; i < words.count && error == 0; i++)
        error = select_word(&detach, words.items[i], why);
    if (error == 0)
        apply(&detach);
    vec_for_each (struct rule, rule, &targets->rules.all)
        rule->is_dropped = false;
    vec_clear(&detach.watches);
    vec_clear(&detach.processes);
    return error;
}

void detach_all(struct targets *targets)
{
    struct detach detach = {.targets = targets, .has_all_processes = true};

    targets_for_each (target, targets)
        if (target->kind == TARGET_PROCESS)
            vec_append(&detach.processes, target);
    vec_for_each (struct rule, rule, &targets->rules.all)
        rule->is_dropped = true;
    watches_list(&targets->watches, 0, &detach.watches);
    apply(&detach);
    vec_clear(&detach.watches);
    vec_clear(&detach.processes);
}
