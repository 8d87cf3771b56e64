/* PAPI's presets: names that mean the same on every CPU. */
#include "events/providers.h"

#include <papi.h>

#include "events/components.h"
#include "events/formula.h"
#include "events/probe.h"

/*
 * The presets that the kernel's generic events count too. Its "last level" cache is not always L3, so no L2
 * or L3 preset is here.
 *
 * A PMU that cannot tell data loads from stores reports both as loads and has no event for stores. So a
 * count of loads is true only where its `counterpart` opens as well.
 */
static const struct generic {
    const char *preset;
    const char *operands[2];
    const char *counterpart;
} generics[] = {
    {"PAPI_TOT_INS", {"perf::INSTRUCTIONS"}, NULL},
    {"PAPI_TOT_CYC", {"perf::CYCLES"}, NULL},
    {"PAPI_REF_CYC", {"perf::REF-CYCLES"}, NULL},
    {"PAPI_BR_INS", {"perf::BRANCH-INSTRUCTIONS"}, NULL},
    {"PAPI_BR_MSP", {"perf::BRANCH-MISSES"}, NULL},
    {"PAPI_L1_DCA", {"perf::L1-DCACHE-LOADS", "perf::L1-DCACHE-STORES"}, NULL},
    {"PAPI_L1_DCR", {"perf::L1-DCACHE-LOADS"}, "perf::L1-DCACHE-STORES"},
    {"PAPI_L1_DCW", {"perf::L1-DCACHE-STORES"}, NULL},
    {"PAPI_L1_DCM", {"perf::L1-DCACHE-LOAD-MISSES", "perf::L1-DCACHE-STORE-MISSES"}, NULL},
    {"PAPI_L1_LDM", {"perf::L1-DCACHE-LOAD-MISSES"}, "perf::L1-DCACHE-STORE-MISSES"},
    {"PAPI_L1_STM", {"perf::L1-DCACHE-STORE-MISSES"}, NULL},
    {"PAPI_L1_ICA", {"perf::L1-ICACHE-LOADS"}, NULL},
    {"PAPI_L1_ICR", {"perf::L1-ICACHE-LOADS"}, NULL},
    {"PAPI_L1_ICM", {"perf::L1-ICACHE-LOAD-MISSES"}, NULL},
    {"PAPI_TLB_DM", {"perf::DTLB-LOAD-MISSES", "perf::DTLB-STORE-MISSES"}, NULL},
    {"PAPI_TLB_IM", {"perf::ITLB-LOAD-MISSES"}, NULL},
};

static struct event *new_preset(const PAPI_event_info_t *info)
{
    struct event *event = event_new(info->symbol, info->long_descr);

    event->preset = (int)(info->event_code & (unsigned int)PAPI_PRESET_AND_MASK);
    return event;
}

static void note_formula(struct event *event)
{
    AUTO_FREE char *formula = NULL;

    for (size_t i = 0; i < event->operand_count; i++)
        formula_append(&formula, event->operands[i].weight, event->operands[i].native);
    if (formula)
        alloc_append(&event->notes, "Formula: %s\n", formula);
}

static struct event *from_papi(const PAPI_event_info_t *info, const struct host *host)
{
    struct event *event = new_preset(info);
    double weights[EVENT_OPERAND_LIMIT];

    if (info->count == 0) {
        event->refusal = alloc_text("PAPI does not define this preset for this CPU");
    } else if (formula_weights(info->derived, info->postfix, info->count, weights) < 0) {
        event->refusal =
            alloc_format("PAPI defines it as %s %s, which is not a sum of counts and so no counter",
                         info->derived, info->postfix);
    } else {
        for (size_t i = 0; i < info->count; i++)
            natives_add_operand(event, info->name[i], weights[i]);
    }
    note_formula(event);
    if (*info->note)
        alloc_append(&event->notes, "%s\n", info->note);
    probe_event(event, host);
    return event;
}

static void require_counterpart(struct event *event, const char *counterpart, const struct host *host)
{
    struct event *stores = event_new(counterpart, NULL);

    natives_add_operand(stores, counterpart, 1);
    probe_event(stores, host);
    event->kinds &= stores->kinds;
    if (!(event->kinds & host_kinds_of(host, host_counted(host))))
        event->refusal = alloc_text("the kernel's generic events do not tell loads from stores on this CPU");
    event_free(stores);
}

static struct event *from_kernel(const PAPI_event_info_t *info, const char *cause, const struct host *host)
{
    const struct generic *generic = NULL;
    struct event *event = new_preset(info);

    for (size_t i = 0; i < COUNT_OF(generics); i++)
        if (strcmp(generics[i].preset, info->symbol) == 0)
            generic = &generics[i];
    if (!generic) {
        event->refusal = alloc_format("%s, and the kernel has no generic event that means the same", cause);
        return event;
    }
    for (size_t i = 0; i < 2 && generic->operands[i]; i++)
        natives_add_operand(event, generic->operands[i], 1);
    note_formula(event);
    alloc_append(&event->notes, "Counted with the kernel's generic events, because %s.\n", cause);
    probe_event(event, host);
    if (generic->counterpart && !event->refusal)
        require_counterpart(event, generic->counterpart, host);
    return event;
}

static int online_kind_count(const struct event *event, const struct host *host)
{
    return event->refusal ? 0 : __builtin_popcount(event->kinds & host_kinds_of(host, host_counted(host)));
}

/* PAPI's table may lack the preset. It describes one kind of core, and a preset should cover the machine. */
static struct event *widest(const PAPI_event_info_t *info, const struct host *host)
{
    struct event *own = from_papi(info, host);

    if (!own->refusal && !(host_kinds_of(host, host_counted(host)) & ~own->kinds))
        return own;

    struct event *generic = from_kernel(
        info, own->refusal ? own->refusal : "PAPI defines it for only some of this machine's cores", host);
    const bool wider = online_kind_count(generic, host) > online_kind_count(own, host);

    event_free(wider ? own : generic);
    return wider ? generic : own;
}

static bool get_preset(int index, PAPI_event_info_t *info)
{
    return PAPI_get_event_info(PAPI_PRESET_MASK | index, info) == PAPI_OK;
}

/* Why PAPI defines no preset here, or NULL if it defines some. */
static char *explain_missing_table(void)
{
    PAPI_event_info_t info;

    for (int index = 0; index < PAPI_MAX_PRESET_EVENTS; index++)
        if (get_preset(index, &info) && info.count > 0)
            return NULL;

    const char *trouble = components_trouble(components_cpu());
    return trouble ? alloc_format("PAPI has switched off its CPU events (%s)", trouble)
                   : alloc_text("PAPI has no preset table for this CPU");
}

void presets_enumerate(const struct host *host, struct vec *events)
{
    AUTO_FREE char *cause = explain_missing_table();
    PAPI_event_info_t info;

    for (int index = 0; index < PAPI_MAX_PRESET_EVENTS; index++) {
        if (!get_preset(index, &info))
            continue;

        struct event *event = cause ? from_kernel(&info, cause, host) : widest(&info, host);
        operand_for_each (struct operand, operand, event)
            operand->is_for_machine = true;
        vec_append(events, event);
    }
}
