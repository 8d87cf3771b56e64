/*
 * PAPI hides how long each event has run, reports 0 for one that never ran, and scales by the share of the
 * set's whole life. So the counts come from PAPI_accum, but the times come from the descriptors that PAPI
 * opened, and PAPI's scaling is taken out again for the gauge to do it by the interval.
 */
#include "engine/papi_set.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <papi.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "events/components.h"
#include "events/natives.h"
#include "util/alloc.h"

struct member {
    struct encoding encoding;
    struct reading sample;
    int fd; /* PAPI's */
};

struct papi_set {
    int handle;
    int cpu;
    size_t count;
    struct member *members;
    long long *values;
};

static const struct encoding instructions = {
    .type = PERF_TYPE_HARDWARE, .mode = MODE_ALL, .config = PERF_COUNT_HW_INSTRUCTIONS};

static int fail(struct reason *why, int error, const char *action, int cpu)
{
    return reason_set(why, error == PAPI_ECOUNT ? -EMFILE : -EOPNOTSUPP, "PAPI cannot %s on cpu%d (%s)",
                      action, cpu, PAPI_strerror(error));
}

int papi_set_check(int cpu, struct reason *why)
{
    const char *trouble = components_cpu_trouble();
    const int fd = perf_hold_driver(cpu);

    if (fd >= 0)
        close(fd);
    if (fd == -ENOENT || fd == -EOPNOTSUPP || fd == -ENODEV)
        return reason_set(why, -EOPNOTSUPP,
                          "the kernel offers no hardware PMU (a virtual machine?), and without one PAPI "
                          "attaches no EventSet to a CPU");
    if (fd < 0)
        return perf_explain(fd, &instructions, cpu, why);
    if (trouble)
        return reason_set(why, -EOPNOTSUPP, "PAPI has switched off its CPU events (%s)", trouble);
    if (!(PAPI_get_component_info(components_cpu())->available_domains & PAPI_DOM_KERNEL))
        return reason_set(why, -EOPNOTSUPP, "PAPI would leave out kernel mode, as the agent is not root");
    return 0;
}

/*
 * PAPI 7.0.0 reads a set with rdpmc, which gives the counter of the CPU that the caller is on. It has no
 * option against that, but it asks this flag at each open and read.
 */
static void forbid_rdpmc(void)
{
    ((PAPI_component_info_t *)PAPI_get_component_info(components_cpu()))->fast_counter_read = 0;
}

/* In any other order PAPI accepts these, and counts something else. */
static int attach(int handle, int cpu)
{
    PAPI_option_t granularity = {.granularity = {.eventset = handle, .granularity = PAPI_GRN_SYS}};
    PAPI_option_t place = {.cpu = {.eventset = handle, .cpu_num = (unsigned int)cpu}};
    PAPI_option_t domain = {.domain = {.eventset = handle, .domain = PAPI_DOM_ALL}};
    int error = PAPI_set_opt(PAPI_GRANUL, &granularity);

    if (error == PAPI_OK)
        error = PAPI_set_opt(PAPI_CPU_ATTACH, &place);
    if (error == PAPI_OK)
        error = PAPI_set_opt(PAPI_DOMAIN, &domain);
    return error == PAPI_OK ? PAPI_set_multiplex(handle) : error;
}

/* PAPI opens its events in order, and each gets the lowest free descriptor. */
static int foresee_descriptors(struct papi_set *set, struct reason *why)
{
    size_t taken = 0;

    while (taken < set->count && (set->members[taken].fd = open("/", O_PATH | O_CLOEXEC)) >= 0)
        taken++;
    for (size_t i = 0; i < taken; i++)
        close(set->members[i].fd);
    return taken == set->count ? 0 : perf_explain(-EMFILE, &instructions, set->cpu, why);
}

/* Only once: PAPI's lookup is slow, and does not check its allocations. */
static int look_up(struct operand *term)
{
    if (term->papi_code != 0)
        return PAPI_OK;

    char *spelling = natives_spell_for_papi(term);
    int code;
    const int error = PAPI_event_name_to_code(spelling, &code);

    free(spelling);
    if (error == PAPI_OK)
        term->papi_code = code;
    return error;
}

static int add_term(struct papi_set *set, struct operand *term, struct reason *why)
{
    int error = look_up(term);

    if (error == PAPI_OK)
        error = PAPI_add_event(set->handle, term->papi_code);
    if (error == PAPI_OK)
        return 0;

    char *action = alloc_format("add %s to its EventSet", term->native);
    const int result = fail(why, error, action, set->cpu);
    free(action);
    return result;
}

static int fill(struct papi_set *set, const struct vec *terms, struct reason *why)
{
    int error = foresee_descriptors(set, why);

    if (error < 0)
        return error;
    if ((error = components_new_set(components_cpu(), &set->handle)) != PAPI_OK ||
        (error = attach(set->handle, set->cpu)) != PAPI_OK)
        return fail(why, error, "attach an EventSet", set->cpu);

    for (size_t i = 0; i < set->count; i++) {
        struct operand *term = terms->items[i];

        set->members[i].encoding = term->encoding;
        if ((error = add_term(set, term, why)) < 0)
            return error;
    }
    return 0;
}

int papi_set_build(struct papi_set **built, int cpu, const struct vec *terms, struct reason *why)
{
    const int limit = PAPI_get_component_info(components_cpu())->num_mpx_cntrs;

    if (terms->count > (size_t)limit)
        return reason_set(why, -ENOSPC,
                          "the events need %zu counters, and a PAPI EventSet holds %d; disable some, or set "
                          "engine = perf",
                          terms->count, limit);

    struct papi_set *set = alloc_array(1, sizeof(*set));
    *set = (struct papi_set){
        .handle = PAPI_NULL,
        .cpu = cpu,
        .count = terms->count,
        .members = alloc_array(terms->count, sizeof(*set->members)),
        .values = alloc_array(terms->count, sizeof(*set->values)),
    };
    forbid_rdpmc();

    const int error = fill(set, terms, why);
    if (error < 0)
        papi_set_destroy(set);
    else
        *built = set;
    return error;
}

/* The kernel numbers events as they are opened, so rising ids show that these are the right descriptors. */
static bool descriptors_match(const struct papi_set *set)
{
    uint64_t previous = 0;

    for (size_t i = 0; i < set->count; i++) {
        struct reading reading;
        uint64_t id = 0;

        if (ioctl(set->members[i].fd, PERF_EVENT_IOC_ID, &id) < 0 || id <= previous ||
            !pmu_read(set->members[i].fd, &reading))
            return false;
        previous = id;
    }
    return true;
}

int papi_set_start(struct papi_set *set, struct reason *why)
{
    const int error = PAPI_start(set->handle);

    if (error != PAPI_OK)
        return fail(why, error, "start its EventSet", set->cpu);
    if (!descriptors_match(set))
        return reason_set(why, -EOPNOTSUPP,
                          "this PAPI does not let the agent see how long its events run; set engine = perf");
    return 0;
}

void papi_set_stop(struct papi_set *set)
{
    PAPI_stop(set->handle, NULL);
}

void papi_set_destroy(struct papi_set *set)
{
    int state = 0;

    if (set->handle != PAPI_NULL) {
        if (PAPI_state(set->handle, &state) == PAPI_OK && (state & PAPI_RUNNING))
            papi_set_stop(set);
        PAPI_cleanup_eventset(set->handle);
        PAPI_destroy_eventset(&set->handle);
    }
    free(set->values);
    free(set->members);
    free(set);
}

size_t papi_set_size(const struct papi_set *set)
{
    return set->count;
}

struct reading *papi_set_find(struct papi_set *set, const struct encoding *encoding)
{
    for (size_t i = 0; i < set->count; i++)
        if (encoding_equal(&set->members[i].encoding, encoding))
            return &set->members[i].sample;
    return NULL;
}

/* PAPI has multiplied the count by the whole percentage of enabled to running time. */
static uint64_t unscale(uint64_t scaled, const struct reading *times)
{
    if (times->running == 0 || times->running >= times->enabled)
        return scaled;

    const uint64_t percentage = times->enabled * 100 / times->running;
    return (scaled * 100 + percentage - 1) / percentage;
}

bool papi_set_read(struct papi_set *set)
{
    struct reading before;
    struct reading after;

    memset(set->values, 0, set->count * sizeof(*set->values));
    if (!pmu_read(set->members[0].fd, &before) || PAPI_accum(set->handle, set->values) != PAPI_OK)
        return false;

    for (size_t i = 0; i < set->count; i++) {
        struct reading *sample = &set->members[i].sample;

        if (!pmu_read(set->members[i].fd, &after))
            return false;
        sample->value += unscale((uint64_t)set->values[i], &after);
        sample->enabled = after.enabled;
        sample->running = after.running;
    }
    /* Time stands still for the counters of a CPU that has been offline. */
    return set->members[0].sample.enabled > before.enabled;
}
