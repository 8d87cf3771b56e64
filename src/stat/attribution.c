#include "stat/attribution.h"

#include <malloc.h>

#include "backend/bpf_blocks.h"
#include "backend/bpf_cgroups.h"
#include "backend/bpf_families.h"
#include "stat/sets.h"
#include "stat/watch.h"

static void report(void *target, const struct evsel *evsel, size_t operand, struct difference difference)
{
    counts_add(&((struct target *)target)->counts, 0, evsel, operand, difference);
}

/* An update of the machine's sets lends their counters. */
static void update_machine(struct counters *counters)
{
    sets_mark(counters->machine.items[0]);
    counters->targets.has_changed = true;
}

/* Returns -EOPNOTSUPP if BPF is not to be used, and another error if it might work later. */
static int load_programs(struct counters *counters, struct programs **programs, struct reason *why)
{
    struct attribution *attribution = &counters->attribution;
    int error = -EOPNOTSUPP;

    if (attribution->is_known && !attribution->can_use_bpf)
        *why = attribution->why_not;
    else if (counters->settings.attribution == ATTRIBUTION_PERF)
        reason_set(why, error, "the config has attribution = perf");
    else if (((const struct counter_sets *)counters->machine.items[0])->model.backend != &perf_cpu_backend)
        reason_set(why, error, "the config has engine = eventset, and BPF cannot read PAPI's EventSets");
    else
        error = programs_load(programs, why);

    if (error == 0)
        attribution->needs_clocks = (*programs)->needs_clocks;
    else
        attribution->why_not = *why;
    if (!attribution->is_known && (error == 0 || error == -EOPNOTSUPP)) {
        attribution->is_known = true;
        attribution->can_use_bpf = error == 0;
    }
    return error;
}

int attribution_load(struct counters *counters, struct reason *why)
{
    const struct host *host = counters->env.host;
    struct programs *programs = NULL;

    if (counters->env.bpf)
        return 0;

    const int error = load_programs(counters, &programs, why);
    if (error == -EOPNOTSUPP && counters->settings.attribution == ATTRIBUTION_BPF)
        return reason_set(why, error, "the config has attribution = bpf, but %s", why->text);
    if (error < 0)
        return error == -EOPNOTSUPP && !counters->attribution.can_use_bpf ? 0 : error;

    counters->env.bpf = ALLOC(struct bpf, .programs = programs, .env = &counters->env, .report = report);
    counters->attribution.cgroups_missed = counters->attribution.families_lost = 0;
    /* The programs see only the CPUs whose counters they are lent, and a process counts on all. */
    counters->targets.processes_use_bpf = !host_is_restricted(host);
    return 0;
}

int attribution_start_perproc(struct counters *counters, struct reason *why)
{
    struct bpf *bpf = counters->env.bpf;

    if (!bpf)
        return reason_set(why, -EOPNOTSUPP,
                          "only BPF can count all processes, and %s; attach PIDs or cgroups instead",
                          counters->attribution.why_not.text);

    /* For their labels. */
    AUTO_FREE char *root = cgroups_find_root();
    if (root)
        bpf_cgroups_scan(bpf, root);
    return perproc_start(&counters->perproc, bpf, why);
}

bool attribution_can_use_bpf(struct counters *counters)
{
    struct programs *programs = NULL;
    struct reason why;

    if (!counters->attribution.is_known && load_programs(counters, &programs, &why) == 0)
        programs_unload(programs);
    return counters->attribution.can_use_bpf || !counters->attribution.is_known;
}

void attribution_describe(struct counters *counters, struct reason *words)
{
    const struct attribution *attribution = &counters->attribution;
    const bool is_forced = counters->settings.attribution == ATTRIBUTION_BPF;

    if (!attribution_can_use_bpf(counters) || !attribution->is_known)
        reason_set(words, 0, "%s: %s", is_forced || !attribution->is_known ? "none" : "perf",
                   attribution->why_not.text);
    else
        reason_set(
            words, 0, "bpf: %s%s%s", is_forced ? "the config has attribution = bpf" : "the kernel allows it",
            attribution->needs_clocks ? "; it gives BPF no running times, so each group has a clock" : "",
            host_is_restricted(counters->env.host)
                ? "; the config has cpus, so papi.process uses descriptors, which count on all CPUs"
                : "");
}

void attribution_unload(struct counters *counters)
{
    struct bpf *bpf = counters->env.bpf;

    if (!bpf)
        return;
    perproc_stop(&counters->perproc, bpf);
    bpf_families_clear(bpf);
    bpf_cgroups_clear(bpf);
    bpf_blocks_clear(bpf);
    /* The machine's groups can then do without their clocks. */
    if (bpf->programs->needs_clocks)
        update_machine(counters);
    programs_unload(bpf->programs);
    free(bpf);
    counters->env.bpf = NULL;
    /* The entries of thousands of processes lay between blocks that stay. */
    malloc_trim(0);
}

static void take_record(struct targets *targets, struct bpf *bpf, const struct record *record)
{
    if (record->type == RECORD_CGROUP_MADE) {
        const struct bpf_cgroup *cgroup = bpf_cgroups_add(bpf, record);

        if (cgroup && cgroup->name)
            watch_note_new_cgroup(targets, cgroup->name, cgroup->id, record->time);
    } else if (record->type == RECORD_CGROUP_REMOVED) {
        const struct bpf_cgroup *cgroup = bpf_cgroups_remove(bpf, record);
        struct target *owner = cgroup ? cgroup->owner : NULL;

        if (owner) {
            targets_end(targets, owner);
            target_backdate_end(owner, record->time);
        }
    } else if (record->type == RECORD_PROCESS_RENAMED) {
        struct target *target = targets_find(targets, TARGET_PROCESS, (int)record->id);

        if (target && target->uses_bpf)
            targets_rename_process(targets, target, record_name(record));
    }
}

static void take_losses(struct counters *counters, struct bpf *bpf)
{
    struct attribution *attribution = &counters->attribution;
    struct targets *targets = &counters->targets;
    const uint64_t cgroups_missed = bpf->programs->shared->cgroups_missed;
    const uint64_t families_lost = bpf->programs->shared->families_lost;
    AUTO_CLEAR struct vec lost = {0};

    if (cgroups_missed > attribution->cgroups_missed) {
        targets->missed += cgroups_missed - attribution->cgroups_missed;
        targets->has_changed = targets->needs_search = bpf->lacks_cgroups = true;
    }
    if (families_lost > attribution->families_lost) {
        targets->missed += families_lost - attribution->families_lost;
        targets->has_changed = true;
        bpf_families_list_lost(bpf, &lost);
    }
    vec_for_each (struct target, target, &lost)
        if (!target->trouble)
            target->trouble =
                alloc_format("a descendant was not counted, as BPF follows at most %d processes; "
                             "attach it again, or attach its cgroup",
                             FOLLOWED_LIMIT);
    attribution->cgroups_missed = cgroups_missed;
    attribution->families_lost = families_lost;
}

void attribution_take_news(struct counters *counters)
{
    struct bpf *bpf = counters->env.bpf;
    AUTO_FREE_ITEMS struct vec processes = {0};
    AUTO_FREE_ITEMS struct vec records = {0};

    if (!bpf)
        return;

    /* The processes come first, so that the records have all the cgroups that they are in. */
    const bool lacked_processes = counters->perproc.lacks_some;
    bool must_close = perproc_find_news(&counters->perproc, bpf, &processes);
    bpf_cgroups_take_records(bpf, &records);
    vec_for_each (const struct record, record, &records)
        must_close = must_close || record->type == RECORD_CGROUP_REMOVED || record->type == RECORD_TASK_MOVED;
    if (must_close)
        bpf_blocks_close_intervals(bpf);

    vec_for_each (const struct record, record, &records)
        take_record(&counters->targets, bpf, record);
    perproc_take_news(&counters->perproc, bpf, &processes, targets_ending(&counters->targets));
    take_losses(counters, bpf);
    counters->problems_version += lacked_processes != counters->perproc.lacks_some;
}

void attribution_read(struct counters *counters, enum target_kind kind)
{
    if (kind == TARGET_CGROUP)
        bpf_cgroups_read(counters->env.bpf);
    else if (kind == TARGET_PROCESS)
        bpf_families_read(counters->env.bpf);
    else
        perproc_read(&counters->perproc, counters->env.bpf);
}

void attribution_read_all(struct counters *counters)
{
    if (!counters->env.bpf)
        return;
    counters->env.round++;
    attribution_take_news(counters);
    attribution_read(counters, TARGET_CGROUP);
    attribution_read(counters, TARGET_PROCESS);
    attribution_read(counters, TARGET_PERPROC);
}

static bool is_needed(const struct counters *counters)
{
    const struct targets *targets = &counters->targets;

    return counters->perproc.is_on || targets->patterns.count > 0 ||
           (targets->processes_use_bpf && targets->live_processes > 0);
}

void attribution_trim(struct counters *counters)
{
    struct bpf *bpf = counters->env.bpf;

    if (bpf && !is_needed(counters)) {
        attribution_take_news(counters);
        attribution_unload(counters);
    } else if (bpf) {
        bpf_families_trim(bpf);
        if (!bpf_blocks_have_retired(bpf))
            return;
        attribution_read_all(counters);
        bpf_blocks_reuse_retired(bpf);
    }
}

void attribution_apply(struct counters *counters)
{
    struct bpf *bpf = counters->env.bpf;

    attribution_trim(counters);
    if (!counters->env.bpf)
        return;
    bpf->programs->shared->charges_cgroups = counters->targets.patterns.count > 0;
    bpf_blocks_close_intervals(bpf);
    if (!bpf_blocks_serve_all(bpf))
        update_machine(counters);
}
