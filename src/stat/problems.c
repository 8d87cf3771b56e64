#include "stat/problems.h"

#include "stat/limits.h"
#include "backend/sets.h"
#include "target/naming.h"
#include "target/rules.h"

enum {
    PROBLEM_LIMIT = 100
};

static void add_problem(const struct sets *sets, struct vec *sentences)
{
    if (sets_find_failed(sets))
        vec_append(sentences, alloc_text(sets_find_failed(sets)->error_text));
}

static void add_target(const struct target *target, struct vec *sentences)
{
    const char *cause = target->attribution->ops->trouble(target);
    struct reason why;

    if (target->no_room < 0) {
        limits_explain(target->no_room, &why);
        cause = why.text;
    }
    if (cause)
        vec_append(sentences, target->kind == TARGET_PROCESS
                                  ? alloc_format("process %d: %s", target->id, cause)
                                  : alloc_format("cgroup %s: %s", reason_quote(target->name).text, cause));
}

void problems_list(struct collector *collector, struct vec *sentences)
{
    const struct targets *targets = &collector->targets;
    const enum asker least = viewer_least_asker(&collector->viewer);
    AUTO_CLEAR struct vec of_targets = {0};

    vec_for_each (const struct sets, sets, &collector->machine)
        add_problem(sets, sentences);
    vec_for_each (const struct threshold, threshold, &collector->thresholds)
        if (collector_shows_threshold(collector, threshold))
            add_problem(&threshold->sets, sentences);
    attributions_for_each (attribution, targets)
        attribution->ops->list_sets(attribution, &of_targets);
    /* One that reports counts is told of with its target. */
    vec_for_each (const struct sets, sets, &of_targets)
        if (!sets->model.report)
            add_problem(sets, sentences);
    holds_list_problems(&collector->holds, sentences);
    rules_list_problems(targets, sentences);
    naming_list_problems(targets, sentences);
    if (targets->perproc_trouble && targets->perproc_asker >= least)
        vec_append(sentences, alloc_text(targets->perproc_trouble));
    vec_for_each (const struct watch, watch, &targets->watches.all) {
        if (targets->watches.trouble && watch->asker >= least) {
            vec_append(sentences, alloc_text(targets->watches.trouble));
            break;
        }
    }
    targets_for_each (target, targets)
        if (sentences->count < PROBLEM_LIMIT && targets_asker_of(targets, target) >= least)
            add_target(target, sentences);
}
