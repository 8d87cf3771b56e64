#include "stat/attribution.h"

#include <malloc.h>

#include "backend/bpf_blocks.h"
#include "backend/bpf_cgroups.h"
#include "backend/bpf_lineages.h"
#include "stat/sets.h"
#include "stat/watch.h"

static void report(void *target, const struct evsel *evsel, size_t operand, struct difference difference)
{
    counts_add(&((struct target *)target)->counts, 0, evsel, operand, difference);
}

/* An update of the machine's sets lends their counters. */
static void update_machine(struct collector *collector)
{
    sets_mark(collector->machine.items[0]);
    collector->targets.has_changed = true;
}

/* Returns -EOPNOTSUPP if BPF is not to be used, and another error if it might work later. */
static int load_programs(struct collector *collector, struct programs **programs, struct reason *why)
{
    struct attribution *attribution = &collector->attribution;
    int error = -EOPNOTSUPP;

    if (attribution->is_known && !attribution->can_use_bpf)
        *why = attribution->why_not;
    else if (collector->settings.attribution == ATTRIBUTION_PERF)
        reason_set(why, error, "the config has attribution = perf");
    else if (((const struct sets *)collector->machine.items[0])->model.backend != &perf_cpu_backend)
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

int attribution_load(struct collector *collector, struct reason *why)
{
    const struct host *host = collector->env.host;
    struct programs *programs = NULL;

    if (collector->env.bpf)
        return 0;

    const int error = load_programs(collector, &programs, why);
    if (error == -EOPNOTSUPP && collector->settings.attribution == ATTRIBUTION_BPF)
        return reason_set(why, error, "the config has attribution = bpf, but %s", why->text);
    if (error < 0)
        return error == -EOPNOTSUPP && !collector->attribution.can_use_bpf ? 0 : error;

    collector->env.bpf = ALLOC(struct bpf, .programs = programs, .env = &collector->env, .report = report);
    collector->attribution.cgroups_missed = collector->attribution.lineages_lost = 0;
    /* The programs see only the CPUs whose counters they are lent, and a process counts on all. */
    collector->targets.processes_use_bpf = !host_is_restricted(host);
    return 0;
}

int attribution_start_perproc(struct collector *collector, struct reason *why)
{
    struct bpf *bpf = collector->env.bpf;

    if (!bpf)
        return reason_set(why, -EOPNOTSUPP,
                          "only BPF can count all processes, and %s; attach PIDs or cgroups instead",
                          collector->attribution.why_not.text);

    /* For their labels. */
    AUTO_FREE char *root = cgroups_find_root();
    if (root)
        bpf_cgroups_scan(bpf, root);
    return perproc_start(&collector->perproc, bpf, why);
}

bool attribution_can_use_bpf(struct collector *collector)
{
    struct programs *programs = NULL;
    struct reason why;

    if (!collector->attribution.is_known && load_programs(collector, &programs, &why) == 0)
        programs_unload(programs);
    return collector->attribution.can_use_bpf || !collector->attribution.is_known;
}

void attribution_describe(struct collector *collector, struct reason *words)
{
    const struct attribution *attribution = &collector->attribution;
    const bool is_forced = collector->settings.attribution == ATTRIBUTION_BPF;

    if (!attribution_can_use_bpf(collector) || !attribution->is_known)
        reason_set(words, 0, "%s: %s", is_forced || !attribution->is_known ? "none" : "perf",
                   attribution->why_not.text);
    else
        reason_set(
            words, 0, "bpf: %s%s%s", is_forced ? "the config has attribution = bpf" : "the kernel allows it",
            attribution->needs_clocks ? "; it gives BPF no running times, so each group has a clock" : "",
            host_is_restricted(collector->env.host)
                ? "; the config has cpus, so papi.process uses descriptors, which count on all CPUs"
                : "");
}

void attribution_unload(struct collector *collector)
{
    struct bpf *bpf = collector->env.bpf;

    if (!bpf)
        return;
    perproc_stop(&collector->perproc, bpf);
    bpf_lineages_clear(bpf);
    bpf_cgroups_clear(bpf);
    bpf_blocks_clear(bpf);
    /* The machine's groups can then do without their clocks. */
    if (bpf->programs->needs_clocks)
        update_machine(collector);
    programs_unload(bpf->programs);
    free(bpf);
    collector->env.bpf = NULL;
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

static void take_losses(struct collector *collector, struct bpf *bpf)
{
    struct attribution *attribution = &collector->attribution;
    struct targets *targets = &collector->targets;
    const uint64_t cgroups_missed = bpf->programs->shared->cgroups_missed;
    const uint64_t lineages_lost = bpf->programs->shared->lineages_lost;
    AUTO_CLEAR struct vec lost = {0};

    if (cgroups_missed > attribution->cgroups_missed) {
        targets->missed += cgroups_missed - attribution->cgroups_missed;
        targets->has_changed = targets->needs_search = bpf->lacks_cgroups = true;
    }
    if (lineages_lost > attribution->lineages_lost) {
        targets->missed += lineages_lost - attribution->lineages_lost;
        targets->has_changed = true;
        bpf_lineages_list_lost(bpf, &lost);
    }
    vec_for_each (struct target, target, &lost)
        if (!target->trouble)
            target->trouble =
                alloc_format("a descendant was not counted, as BPF follows at most %d processes; "
                             "attach it again, or attach its cgroup",
                             FOLLOWED_LIMIT);
    attribution->cgroups_missed = cgroups_missed;
    attribution->lineages_lost = lineages_lost;
}

void attribution_take_changes(struct collector *collector)
{
    struct bpf *bpf = collector->env.bpf;
    AUTO_FREE_ITEMS struct vec processes = {0};
    AUTO_FREE_ITEMS struct vec records = {0};

    if (!bpf)
        return;

    /* The processes come first, so that the records have all the cgroups that they are in. */
    const bool lacked_processes = collector->perproc.lacks_some;
    bool must_close = perproc_find_news(&collector->perproc, bpf, &processes);
    bpf_cgroups_take_records(bpf, &records);
    vec_for_each (const struct record, record, &records)
        must_close = must_close || record->type == RECORD_CGROUP_REMOVED || record->type == RECORD_TASK_MOVED;
    if (must_close)
        bpf_blocks_close_intervals(bpf);

    vec_for_each (const struct record, record, &records)
        take_record(&collector->targets, bpf, record);
    perproc_take_changes(&collector->perproc, bpf, &processes, targets_ending(&collector->targets));
    take_losses(collector, bpf);
    collector->problems_version += lacked_processes != collector->perproc.lacks_some;
}

void attribution_read(struct collector *collector, enum target_kind kind)
{
    if (kind == TARGET_CGROUP)
        bpf_cgroups_read(collector->env.bpf);
    else if (kind == TARGET_PROCESS)
        bpf_lineages_read(collector->env.bpf);
    else
        perproc_read(&collector->perproc, collector->env.bpf);
}

void attribution_read_all(struct collector *collector)
{
    if (!collector->env.bpf)
        return;
    collector->env.generation++;
    attribution_take_changes(collector);
    attribution_read(collector, TARGET_CGROUP);
    attribution_read(collector, TARGET_PROCESS);
    attribution_read(collector, TARGET_PERPROC);
}

static bool is_needed(const struct collector *collector)
{
    const struct targets *targets = &collector->targets;

    return collector->perproc.is_on || targets->patterns.count > 0 ||
           (targets->processes_use_bpf && targets->live_processes > 0);
}

void attribution_trim(struct collector *collector)
{
    struct bpf *bpf = collector->env.bpf;

    if (bpf && !is_needed(collector)) {
        attribution_take_changes(collector);
        attribution_unload(collector);
    } else if (bpf) {
        bpf_lineages_trim(bpf);
        if (!bpf_blocks_have_retired(bpf))
            return;
        attribution_read_all(collector);
        bpf_blocks_reuse_retired(bpf);
    }
}

void attribution_apply(struct collector *collector)
{
    struct bpf *bpf = collector->env.bpf;

    attribution_trim(collector);
    if (!collector->env.bpf)
        return;
    bpf->programs->shared->charges_cgroups = collector->targets.patterns.count > 0;
    bpf_blocks_close_intervals(bpf);
    if (!bpf_blocks_serve_all(bpf))
        update_machine(collector);
}
