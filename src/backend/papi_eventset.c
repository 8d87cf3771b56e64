/*
 * All of a CPU's events in one multiplexed PAPI EventSet, which any change replaces in one step.
 *
 * PAPI hides how long each event has run, reports 0 for one that never ran, and scales by the share of the
 * set's whole life. So the agent reads the descriptors that PAPI has opened.
 */
#include <fcntl.h>
#include <papi.h>
#include <sys/ioctl.h>

#include "backend/snapshots.h"
#include "events/components.h"
#include "events/providers.h"
#include "sys/perf_explain.h"

struct eventset {
    int handle;
    struct vec evsels;
    struct vec encodings;
    struct papi_counter {
        int fd;
        struct watched watched;
        struct reading last;
        struct difference difference;
    } * counters; /* one for each encoding */
    uint64_t generation;
};

static int fail(const struct counter_set *set, int status, const char *action, struct reason *why)
{
    return reason_set(why, status == PAPI_ECOUNT ? -EMFILE : -EOPNOTSUPP, "PAPI cannot %s on cpu%d (%s)",
                      action, set->cpu, PAPI_strerror(status));
}

static struct eventset *new_eventset(const struct counter_set *set, const struct evlist *wanted)
{
    struct eventset *eventset = alloc_array(1, sizeof(*eventset));

    eventset->handle = PAPI_NULL;
    backend_select(set, wanted, &eventset->evsels);
    vec_for_each (const struct evsel, evsel, &eventset->evsels)
        for (size_t i = 0; i < evsel->event->operand_count; i++)
            encoding_include(&eventset->encodings, &evsel->event->operands[i].encoding);
    eventset->counters = alloc_array(eventset->encodings.count, sizeof(*eventset->counters));
    return eventset;
}

static void destroy(const struct counter_set *set, struct eventset *eventset)
{
    if (!eventset)
        return;
    for (size_t i = 0; i < eventset->encodings.count; i++)
        snapshots_forget(set->env, set->cpu, &eventset->counters[i].watched);
    components_destroy_set(eventset->handle);
    vec_clear(&eventset->evsels);
    vec_clear(&eventset->encodings);
    free(eventset->counters);
    free(eventset);
}

/* In any other order PAPI accepts these, and counts something else. */
static int attach(int *handle, int cpu)
{
    int status = components_new_set(components_cpu(), handle);
    PAPI_option_t granularity = {.granularity = {.eventset = *handle, .granularity = PAPI_GRN_SYS}};
    PAPI_option_t place = {.cpu = {.eventset = *handle, .cpu_num = (unsigned int)cpu}};
    PAPI_option_t domain = {.domain = {.eventset = *handle, .domain = PAPI_DOM_ALL}};

    if (status == PAPI_OK)
        status = PAPI_set_opt(PAPI_GRANUL, &granularity);
    if (status == PAPI_OK)
        status = PAPI_set_opt(PAPI_CPU_ATTACH, &place);
    if (status == PAPI_OK)
        status = PAPI_set_opt(PAPI_DOMAIN, &domain);
    return status == PAPI_OK ? PAPI_set_multiplex(*handle) : status;
}

/* PAPI opens its events in order, and each gets the lowest free descriptor. */
static bool foresee_descriptors(struct eventset *eventset)
{
    size_t taken = 0;

    while (taken < eventset->encodings.count && (eventset->counters[taken].fd = open("/", O_PATH)) >= 0)
        taken++;
    for (size_t i = 0; i < taken; i++)
        close(eventset->counters[i].fd);
    return taken == eventset->encodings.count;
}

/* The code is kept: PAPI's lookup is slow, and does not check its allocations. */
static int add_operand(int handle, struct operand *operand)
{
    AUTO_FREE char *spelling = operand->papi_code == 0 ? natives_spell_for_papi(operand) : NULL;
    int code = operand->papi_code;
    const int status = spelling ? PAPI_event_name_to_code(spelling, &code) : PAPI_OK;

    if (status != PAPI_OK)
        return status;
    operand->papi_code = code;
    return PAPI_add_event(handle, code);
}

static int build(const struct counter_set *set, struct eventset *eventset, struct reason *why)
{
    PAPI_component_info_t *component = (PAPI_component_info_t *)PAPI_get_component_info(components_cpu());

    if (eventset->encodings.count > (size_t)component->num_mpx_cntrs)
        return reason_set(why, -ENOSPC,
                          "the events need %zu counters, and a PAPI EventSet holds %d; disable some, or set "
                          "engine = perf",
                          eventset->encodings.count, component->num_mpx_cntrs);
    if (!foresee_descriptors(eventset))
        return perf_explain(-EMFILE, &perf_cycles, set->cpu, why);
    /* Or PAPI 7.0.0 maps a page of each counter for rdpmc, which is of no use for another CPU. */
    component->fast_counter_read = 0;

    int status = attach(&eventset->handle, set->cpu);
    if (status != PAPI_OK)
        return fail(set, status, "attach an EventSet", why);
    vec_for_each (struct encoding, encoding, &eventset->encodings) {
        struct operand *operand = (struct operand *)encoding;

        status = add_operand(eventset->handle, operand);
        if (status == PAPI_OK)
            continue;
        reason_set(why, 0, "add %s to its EventSet", operand->native);
        return fail(set, status, why->text, why);
    }
    return 0;
}

/* The kernel numbers events as they are opened, so rising ids show that these are the right descriptors. */
static int start(const struct counter_set *set, struct eventset *eventset, struct reason *why)
{
    const int status = PAPI_start(eventset->handle);
    uint64_t previous = 0;

    if (status != PAPI_OK)
        return fail(set, status, "start its EventSet", why);
    for (size_t i = 0; i < eventset->encodings.count; i++) {
        struct papi_counter *counter = &eventset->counters[i];
        uint64_t id = 0;

        if (ioctl(counter->fd, PERF_EVENT_IOC_ID, &id) < 0 || id <= previous ||
            !perf_read(counter->fd, &counter->last))
            return reason_set(
                why, -EOPNOTSUPP,
                "this PAPI does not let the agent see how long its events run; set engine = perf");
        previous = id;
        snapshots_watch(set->env, set->cpu, &counter->watched, counter->fd, true);
    }
    return 0;
}

/* A change of the set needs the latest counts, and so takes none from a snapshot. */
static void read_set(struct counter_set *set, bool uses_snapshot)
{
    struct eventset *eventset = set->state;

    eventset->generation = set->env->generation;
    for (size_t i = 0; i < eventset->encodings.count; i++) {
        struct papi_counter *counter = &eventset->counters[i];
        struct reading now = counter->last;

        /* Time stands still for the counters of a CPU that has been offline. */
        if (uses_snapshot && counter->watched.generation == eventset->generation &&
            counter->watched.reading.enabled > now.enabled)
            now = counter->watched.reading;
        else
            perf_read(counter->fd, &now);
        counter->difference = backend_advance(&counter->last, now);
        set->stopped = set->stopped || counter->difference.enabled == 0;
    }
    vec_for_each (const struct evsel, evsel, &eventset->evsels) {
        for (size_t i = 0; i < evsel->event->operand_count; i++) {
            const size_t place = encoding_find(&eventset->encodings, &evsel->event->operands[i].encoding);

            set->report(set, evsel, i, eventset->counters[place].difference);
        }
    }
}

static bool is_counting(const struct counter_set *set, const struct evsel *evsel)
{
    return vec_has(&((const struct eventset *)set->state)->evsels, evsel);
}

static int read_evsel(struct counter_set *set, UNUSED const struct evsel *evsel, UNUSED struct reason *why)
{
    if (((const struct eventset *)set->state)->generation == set->env->generation)
        return 0;
    if (!backend_has_time(set->env))
        return -EINPROGRESS;
    snapshots_take(set->env, set->cpu);
    read_set(set, true);
    return 0;
}

static bool has_all(const struct eventset *eventset, const struct vec *evsels)
{
    vec_for_each (const struct evsel, evsel, evsels)
        if (!vec_has(&eventset->evsels, evsel))
            return false;
    return true;
}

/* The time between two sets counts as time off the PMU, so it is estimated and shows in the share. */
static int take_over(struct counter_set *set, struct eventset *eventset, struct reason *why)
{
    struct eventset *old = set->state;
    const uint64_t stopped_at = clock_now();
    struct reason unused;

    if (!old)
        return start(set, eventset, why);
    PAPI_stop(old->handle, NULL);

    const int error = start(set, eventset, why);
    if (error < 0) {
        PAPI_stop(eventset->handle, NULL);
        set->stopped = start(set, old, &unused) < 0;
    }

    const struct difference gap = {.enabled = clock_now() - stopped_at};
    vec_for_each (const struct evsel, evsel, &old->evsels)
        for (size_t i = 0; i < evsel->event->operand_count && backend_keeps(set->env, evsel); i++)
            set->report(set, evsel, i, gap);
    return error;
}

/* The old set runs on while the new one is built, and again if that does not start. */
static int update(struct counter_set *set, const struct evlist *wanted, struct reason *why)
{
    struct eventset *old = set->state;
    struct eventset *eventset = new_eventset(set, wanted);
    const bool keeps_all = old && has_all(eventset, &old->evsels);
    const bool is_needed = eventset->evsels.count > (keeps_all ? old->evsels.count : 0);
    int error = is_needed ? build(set, eventset, why) : 0;

    if (old)
        read_set(set, false);
    if (is_needed && error == 0)
        error = take_over(set, eventset, why);

    /* A counter that is not wanted must be freed, even if the others then wait for the next try. */
    set->state = is_needed && error == 0 ? eventset : keeps_all ? old : NULL;
    if (set->state != old)
        destroy(set, old);
    if (set->state != eventset)
        destroy(set, eventset);
    return error;
}

static int check_papi(int cpu, struct reason *why)
{
    const int error = perf_try_group(&VEC_OF(&perf_cycles), cpu);

    if (error == -ENOENT || error == -EOPNOTSUPP || error == -ENODEV)
        return reason_set(why, -EOPNOTSUPP,
                          "the kernel offers no hardware PMU (a virtual machine?), and without one PAPI "
                          "attaches no EventSet to a CPU");
    if (error < 0)
        return perf_explain(error, &perf_cycles, cpu, why);
    if (components_trouble(components_cpu()))
        return reason_set(why, -EOPNOTSUPP, "PAPI has switched off its CPU events (%s)",
                          components_trouble(components_cpu()));
    if (!(PAPI_get_component_info(components_cpu())->available_domains & PAPI_DOM_KERNEL))
        return reason_set(why, -EOPNOTSUPP, "PAPI would leave out kernel mode, as the agent is not root");
    return 0;
}

static int check(const struct counter_set *set, const struct evlist *wanted, struct reason *why)
{
    struct eventset *trial = new_eventset(set, wanted);
    int error = check_papi(set->cpu, why);

    if (error == -EOPNOTSUPP)
        reason_set(why, error, "the eventset engine cannot count here: %s; set engine = perf", why->text);
    if (error == 0 && trial->evsels.count > 0)
        error = build(set, trial, why);
    destroy(set, trial);
    return error;
}

const struct backend papi_eventset_backend = {
    .per_cpu = true, .check = check, .update = update, .is_counting = is_counting, .read = read_evsel};
