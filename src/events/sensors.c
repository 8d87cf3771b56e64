/* The events of PAPI's other components: energy, networks, temperatures, GPUs and the like. */
#include "events/providers.h"

#include <fnmatch.h>
#include <papi.h>

#include "events/components.h"

enum {
    SENSORS_PER_COMPONENT = 4000
};

#define IS_TEXT "it is a text, and PAPI gives no number for it"

/*
 * What PAPI does not declare, or declares wrongly. The first row that matches a spelling applies. A change of
 * `instant` or `units` changes the descriptor, and needs a rule in etc/pmlogrewrite.in. One of `label` does
 * not.
 */
static const struct trait {
    const char *spellings;
    bool instant;
    const char *units;
    const char *label; /* for `units`, if that is not all there is to say */
    const char *refusal;
} traits[] = {
    /* PAPI 7.1 cuts the last letter off each name. */
    {"net:::*:byte?(s)", .units = "bytes"},
    {"net:::*", .instant = false},
    {"io:::sysc?", .instant = false},
    {"io:::*", .units = "bytes"},
    {"appio:::*_BYTES", .units = "bytes"},
    {"appio:::*_USEC", .units = "us"},
    {"appio:::*_SIZE", .instant = true, .label = "bytes"},
    {"appio:::OPEN_FDS", .instant = true},
    {"appio:::*", .instant = false},
    {"stealtime:::*", .instant = false},
    {"lustre:::*_@(llread|llwrite)", .units = "bytes"},
    {"lustre:::*_wrong_readahead", .label = "pages"},
    {"infiniband:::*:port_@(rcv|xmit)_data*", .label = "4 bytes"},
    {"infiniband:::*:lifespan", .refusal = "it is a setting, and PAPI gives only its change"},
    {"infiniband:::*", .instant = false},
    {"rapl:::*ENERGY_CNT*", .label = "the CPU's units of energy"},
    {"rapl:::*ENERGY*", .instant = false},
    {"rapl:::*", .instant = true},
    {"powercap:::ENERGY_UJ*", .units = "uJ"},
    {"powercap:::*_UJ:*", .instant = true, .units = "uJ"},
    {"powercap:::*_UW:*", .instant = true, .units = "uW"},
    {"powercap:::TIME_WINDOW*", .instant = true, .units = "us"},
    {"powercap:::NAME:*", .instant = true, .refusal = IS_TEXT},
    {"powercap*:::*", .instant = true},
    {"coretemp:::*:temp*", .instant = true, .units = "millidegrees C"},
    {"coretemp:::*:in*", .instant = true, .units = "mV"},
    {"coretemp:::*", .instant = true},
    {"lmsensors:::*", .instant = true, .label = "1/1000 of the sensor's unit"},
    {"nvml:::*@(_ecc_errors|energy*)", .instant = false},
    {"nvml:::*:@(*ed|total)_memory", .instant = true, .units = "bytes"},
    {"nvml:::*_clock", .instant = true, .label = "MHz"},
    {"nvml:::*:temperature", .instant = true, .label = "degrees C"},
    {"nvml:::*_utilization", .instant = true, .label = "percent"},
    {"nvml:::*", .instant = true},
    {"rocm_smi:::@(*energy*|ecc_count_*|pci_replay_counter:*)", .instant = false},
    {"rocm_smi:::mem_@(total|usage)_*", .instant = true, .label = "bytes"},
    {"rocm_smi:::temp_*", .instant = true, .label = "millidegrees C"},
    {"rocm_smi:::power_@(average|cap)*", .instant = true, .label = "uW"},
    {"rocm_smi:::@(driver_version_str|@(device_brand|*_name|device_serial_number|vbios_version):*)",
     .instant = true, .refusal = IS_TEXT},
    {"rocm_smi:::*", .instant = true},
};

static const struct habit {
    const char *component;
    struct quirks quirks;
    const char *note;
} habits[] = {
    {"net", {.cached_for = SECOND}, "PAPI reads the interfaces at most once a second, so sample no faster."},
    {"rapl", {.wraps = true}, NULL},
    {"infiniband",
     {.wraps = true},
     "If the port's counters are reset, what they counted since the last read is lost."},
    {"powercap", {.wraps = true, .raw_until_changed = true}, NULL},
    {"coretemp", {.failure_value = -1000000}, NULL},
    {"@(lmsensors|nvml)", {.failure_value = -1}, NULL},
    {"@(io|appio|sde|cuda|rocm)", {0}, "It describes the agent's own process, not the machine."},
};

static void set_units(struct event *event, const char *units, const char *label)
{
    static const char *const known[] = {[UNIT_BYTES] = "bytes",
                                        [UNIT_NANOSECONDS] = "ns",
                                        [UNIT_MICROSECONDS] = "us",
                                        [UNIT_MILLISECONDS] = "ms",
                                        [UNIT_SECONDS] = "s"};

    event->unit = *units || event->instant ? UNIT_OTHER : UNIT_COUNT;
    for (size_t unit = 0; unit < COUNT_OF(known); unit++)
        if (known[unit] && strcmp(known[unit], units) == 0)
            event->unit = (enum unit)unit;
    if (label || *units) {
        event->unit_name = alloc_text(label ? label : units);
        alloc_append(&event->notes, "Units: %s\n", event->unit_name);
    }
}

static void set_traits(struct event *event, const PAPI_event_info_t *info)
{
    const struct trait *trait = NULL;

    for (size_t i = 0; i < COUNT_OF(traits) && !trait; i++)
        if (fnmatch(traits[i].spellings, info->symbol, FNM_EXTMATCH) == 0)
            trait = &traits[i];

    event->instant = info->value_type == PAPI_VALUETYPE_ABSOLUTE || info->timescope == PAPI_TIMESCOPE_POINT ||
                     (trait && trait->instant);
    event->quirks.kind_is_guessed = !trait && !event->instant;
    if (info->data_type == PAPI_DATATYPE_FP64)
        event->number = NUMBER_REAL;
    else if (info->data_type == PAPI_DATATYPE_INT64)
        event->number = NUMBER_SIGNED;
    set_units(event, trait && trait->units ? trait->units : info->units, trait ? trait->label : NULL);
    if (trait && trait->refusal)
        event->refusal = alloc_text(trait->refusal);
}

static struct event *new_sensor(int component, const PAPI_event_info_t *info)
{
    const char *name = components_name(component);
    struct event *event = event_new(info->symbol, *info->long_descr ? info->long_descr : info->short_descr);

    event->origin = ORIGIN_COMPONENT;
    event->component = component;
    event->code = (int)info->event_code;
    for (size_t i = 0; i < COUNT_OF(habits); i++) {
        if (fnmatch(habits[i].component, name, FNM_EXTMATCH) != 0)
            continue;
        event->quirks = habits[i].quirks;
        if (habits[i].note)
            alloc_append(&event->notes, "%s\n", habits[i].note);
    }
    set_traits(event, info);
    return event;
}

static void enumerate_component(int component, struct vec *events, struct vec *warnings)
{
    int code = PAPI_NATIVE_MASK;
    int count = 0;
    PAPI_event_info_t info;

    for (int step = PAPI_ENUM_FIRST; PAPI_enum_cmp_event(&code, step, component) == PAPI_OK;
         step = PAPI_ENUM_EVENTS) {
        if (count++ == SENSORS_PER_COMPONENT) {
            vec_append(warnings, alloc_format("the events of %s past the first %d are left out",
                                              components_name(component), SENSORS_PER_COMPONENT));
            return;
        }
        if (PAPI_get_event_info(code, &info) == PAPI_OK)
            vec_append(events, new_sensor(component, &info));
    }
}

static int compare_names(const void *a, const void *b)
{
    return strcmp((*(const struct event *const *)a)->name, (*(const struct event *const *)b)->name);
}

void sensors_enumerate(struct vec *events, struct vec *warnings)
{
    /* The first enumeration is what starts a GPU's component. */
    for (int component = 0; component < components_count(); component++)
        if (strncmp(components_name(component), "perf_event", strlen("perf_event")) != 0 &&
            (!components_trouble(component) ||
             PAPI_get_component_info(component)->disabled == PAPI_EDELAY_INIT))
            enumerate_component(component, events, warnings);
    vec_sort(events, compare_names);
}
