#include "stat/problems.h"

#include "stat/limits.h"
#include "stat/sets.h"

enum {
    PROBLEM_LIMIT = 100
};

static void add_problem(const struct sets *sets, struct vec *sentences)
{
    if (sets_find_failed(sets))
        vec_append(sentences, alloc_text(sets_find_failed(sets)->error_text));
}

void problems_list(struct collector *collector, struct vec *sentences)
{
    struct reason why;

    vec_for_each (const struct sets, sets, &collector->machine)
        add_problem(sets, sentences);
    vec_for_each (const struct threshold, threshold, &collector->thresholds)
        add_problem(&threshold->sets, sentences);
    add_problem(&collector->targets.tree.records.sets, sentences);
    if (collector->targets.needs_search)
        vec_append(sentences,
                   alloc_format("some cgroups that match are not attached: there are %d targets, or "
                                "%s; detach some",
                                TARGET_LIMIT,
                                collector->env.bpf ? "the machine has more cgroups than BPF has rows"
                                                   : "the agent is out of inotify watches"));
    if (collector->perproc.lacks_some)
        vec_append(sentences,
                   alloc_format("papi.perproc lacks some processes, as there were more than %d at once; "
                                "attach processes again to count those that still run",
                                PROCESS_ROWS - 1));
    vec_for_each (const struct target, target, &collector->targets.live) {
        const struct counter_set *failed = sets_find_failed(&target->sets);

        if (sentences->count >= PROBLEM_LIMIT || (target->has_room && !failed && !target->trouble))
            continue;
        if (!target->has_room)
            limits_explain(target->no_room, &why);

        const char *cause = failed ? failed->error_text : target->trouble;
        cause = target->has_room ? cause : why.text;
        vec_append(sentences, target->process
                                  ? alloc_format("process %d: %s", target->id, cause)
                                  : alloc_format("cgroup %s: %s", reason_quote(target->name).text, cause));
    }
}
