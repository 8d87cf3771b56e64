#include "target/choice.h"

#include "target/bpf/attribution.h"
#include "target/descriptors/attribution.h"

enum {
    WITH_BPF,
    WITH_DESCRIPTORS,
};

void choice_init(struct targets *targets, enum attribution_choice wanted)
{
    struct choice *choice = &targets->choice;

    targets->attributions[WITH_BPF] = bpf_attribution_new(targets);
    targets->attributions[WITH_DESCRIPTORS] = descriptors_attribution_new(targets);
    *choice = (struct choice){.wanted = wanted, .is_known = true};
    if (wanted == ATTRIBUTION_PERF)
        reason_set(&choice->why_not, 0, "the config has attribution = perf");
    else if (targets->machine->model.backend != &perf_cpu_backend)
        reason_set(&choice->why_not, 0,
                   "the config has engine = eventset, and BPF cannot read PAPI's EventSets");
    else
        choice->is_known = false;
}

/* Returns -EOPNOTSUPP if BPF is not to be used, and another error if it might work later. */
static int load_bpf(struct targets *targets, struct reason *why)
{
    struct choice *choice = &targets->choice;

    if (choice->is_known && !choice->can_use_bpf)
        return reason_set(why, -EOPNOTSUPP, "%s", choice->why_not.text);

    const int error = bpf_attribution_load(targets->attributions[WITH_BPF], why);
    if (error < 0)
        choice->why_not = *why;
    if (!choice->is_known && (error == 0 || error == -EOPNOTSUPP)) {
        choice->is_known = true;
        choice->can_use_bpf = error == 0;
    }
    return error;
}

int choice_prepare(struct targets *targets, enum target_kind kind, struct attribution **chosen,
                   struct reason *why)
{
    const struct choice *choice = &targets->choice;
    const int error = load_bpf(targets, why);

    if (error == -EOPNOTSUPP && choice->wanted == ATTRIBUTION_BPF)
        return reason_set(why, error, "the config has attribution = bpf, but %s", why->text);
    if (error < 0 && (error != -EOPNOTSUPP || choice->can_use_bpf))
        return error;
    if (error < 0 && kind == TARGET_THREAD)
        return reason_set(why, error, "only BPF can count each thread, and %s", why->text);
    if (error < 0 && kind == TARGET_PERPROC)
        return reason_set(why, error,
                          "only BPF can count all processes, and %s; attach PIDs or cgroups instead",
                          why->text);

    /* The programs see only the CPUs that the machine's counters are on, and a process counts on all. */
    const bool needs_all_cpus = kind == TARGET_PROCESS && host_is_restricted(targets->env->host);
    *chosen = targets->attributions[error < 0 || needs_all_cpus ? WITH_DESCRIPTORS : WITH_BPF];
    return (*chosen)->ops->prepare(*chosen, kind, why);
}

bool choice_can_use_bpf(struct targets *targets)
{
    struct attribution *bpf = targets->attributions[WITH_BPF];
    struct reason why;

    if (!targets->choice.is_known && load_bpf(targets, &why) == 0)
        bpf->ops->trim(bpf);
    return targets->choice.can_use_bpf || !targets->choice.is_known;
}

int choice_check(struct targets *targets, struct reason *why)
{
    if (targets->choice.wanted != ATTRIBUTION_BPF || choice_can_use_bpf(targets))
        return 0;
    return reason_set(why, -EOPNOTSUPP, "nothing can be attached: the config has attribution = bpf, but %s",
                      targets->choice.why_not.text);
}

void choice_describe(struct targets *targets, struct reason *words)
{
    const struct choice *choice = &targets->choice;
    const bool is_forced = choice->wanted == ATTRIBUTION_BPF;

    if (!choice_can_use_bpf(targets) || !choice->is_known)
        reason_set(words, 0, "%s: %s", is_forced || !choice->is_known ? "none" : "perf",
                   choice->why_not.text);
    else
        reason_set(words, 0, "bpf: %s%s%s",
                   is_forced ? "the config has attribution = bpf" : "the kernel allows it",
                   bpf_attribution_needs_clocks(targets->attributions[WITH_BPF])
                       ? "; it gives BPF no running times, so each group has a clock"
                       : "",
                   host_is_restricted(targets->env->host)
                       ? "; the config has cpus, so papi.process uses descriptors, which count on all CPUs"
                       : "");
}
