/* The events of the CPU and of the kernel, from libpfm4. Unlike PAPI, it works on any CPU and sysctl. */
#include "events/providers.h"

#include <ctype.h>
#include <fnmatch.h>
#include <perfmon/pfmlib_perf_event.h>

#include "events/generic.h"
#include "events/name.h"

static bool get_event(int index, pfm_event_info_t *info)
{
    *info = (pfm_event_info_t){.size = sizeof(*info)};
    return pfm_get_event_info(index, PFM_OS_PERF_EVENT_EXT, info) == PFM_SUCCESS;
}

/* False past the event's last attribute. */
static bool get_attribute(int event, int position, pfm_event_attr_info_t *info)
{
    *info = (pfm_event_attr_info_t){.size = sizeof(*info)};
    return pfm_get_event_attr_info(event, position, PFM_OS_PERF_EVENT_EXT, info) == PFM_SUCCESS;
}

/* Advances *id to this machine's next uncore PMU, or to its next other one. */
static bool next_pmu(int *id, bool uncore, pfm_pmu_info_t *info)
{
    for (;; (*id)++) {
        *info = (pfm_pmu_info_t){.size = sizeof(*info)};

        /* The library that runs may know more PMUs than PFM_PMU_MAX of its header. */
        const pfm_err_t error = pfm_get_pmu_info((pfm_pmu_t)*id, info);
        if (error == PFM_ERR_INVAL || error == PFM_ERR_NOINIT)
            return false;
        if (error == PFM_SUCCESS && info->is_present && (info->type == PFM_PMU_TYPE_UNCORE) == uncore &&
            strcmp(info->name, "amd64_fam17h") != 0) /* an old second name of amd64_fam17h_zen1 */
            return true;
    }
}

void natives_list_core_pmus(struct vec *names)
{
    pfm_pmu_info_t pmu;

    for (int id = 0; next_pmu(&id, false, &pmu); id++)
        if (pmu.type == PFM_PMU_TYPE_CORE && strcmp(pmu.name, "ix86arch") != 0)
            vec_append(names, pmu.name);
}

const char *natives_default_pmu(void)
{
    AUTO_CLEAR struct vec names = {0};

    natives_list_core_pmus(&names);
    return names.count == 1 ? names.items[0] : NULL;
}

static pfm_err_t encode(const char *native, struct operand *operand)
{
    struct perf_event_attr attr = {.size = sizeof(attr)};
    pfm_perf_encode_arg_t request = {.attr = &attr, .size = sizeof(request)};
    const pfm_err_t error =
        pfm_get_os_event_encoding(native, PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT_EXT, &request);

    *operand = (struct operand){
        .native = (char *)native,
        .encoding = {.type = attr.type,
                     .mode = (attr.exclude_user ? 0 : MODE_USER) | (attr.exclude_kernel ? 0 : MODE_KERNEL),
                     .config = attr.config,
                     .config1 = attr.config1,
                     .config2 = attr.config2},
        .model_specific = !text_after(native, "perf_raw::"),
        /* Beside a table for P cores, libpfm4 has one for E cores also on a CPU that has none. */
        .is_for_e_cores = fnmatch("*_@(grt|cmt|skt)::*", native, FNM_EXTMATCH) == 0 && !natives_default_pmu(),
    };
    return error;
}

#define WITH_MODIFIERS(event) event "*(:[a-z]|:+([a-z])=+([0-9]))"

/* Some of libpfm4's tables have codes for Intel's fixed counters that Linux programs as other events. */
static void correct_fixed(struct operand *operand)
{
    static const struct {
        const char *spellings;
        uint64_t only_for; /* or 0 for any code */
        uint64_t code;
    } events[] = {
        {WITH_MODIFIERS("INST_RETIRED:ANY"), 0, 0xc0},
        {WITH_MODIFIERS("INST_RETIRED"), 0x1c0, 0xc0},
        {WITH_MODIFIERS("CPU_CLK_UNHALTED:@(THREAD|CORE|CORE_P)"), 0, 0x3c},
        {WITH_MODIFIERS("CPU_CLK_UNHALTED:REF_TSC"), 0x33c, 0x300},
    };
    const char *prefix_end = strstr(operand->native, "::");
    const uint64_t code = operand->encoding.config & 0xffff;

    for (size_t i = 0; i < COUNT_OF(events); i++) {
        if (code != events[i].code && (!events[i].only_for || code == events[i].only_for) &&
            fnmatch(events[i].spellings, prefix_end ? prefix_end + 2 : operand->native, FNM_EXTMATCH) == 0) {
            operand->encoding.config ^= code ^ events[i].code;
            operand->is_corrected = true;
        }
    }
}

void natives_add_operand(struct event *event, const char *native, double weight)
{
    struct operand operand;
    const pfm_err_t error = encode(native, &operand);

    correct_fixed(&operand);
    operand.weight = weight;
    if (error == PFM_SUCCESS)
        event_add_operand(event, &operand);
    else if (!event->refusal)
        event->refusal = alloc_format("libpfm4 cannot encode %s (%s)", native, pfm_strerror(error));
}

static struct event *new_native(const char *spelling, const char *summary)
{
    struct event *event = event_new(spelling, summary);

    natives_add_operand(event, spelling, 1);
    generic_describe(event);
    if (event->operand_count > 0 && encoding_is_clock(&event->operands[0].encoding))
        event->unit = UNIT_NANOSECONDS;
    /* Archives have these as counts, so only the label can tell. */
    if (strstr(spelling, "rapl::RAPL_ENERGY")) {
        event->unit_name = alloc_text("2^-32 J");
        alloc_append(&event->notes, "Units: 2^-32 J. The events of pmu.power give joules.\n");
    }
    return event;
}

/* Some modifiers pose as unit masks, as "ldlat=3". */
static bool is_unit_mask(const pfm_event_attr_info_t *attribute)
{
    return attribute->type == PFM_ATTR_UMASK && !strchr(attribute->name, '=');
}

static void enumerate_event(const pfm_event_info_t *info, const char *pmu, struct vec *events)
{
    AUTO_FREE char *spelling = pmu ? alloc_format("%s::%s", pmu, info->name) : alloc_text(info->name);
    struct event *base = new_native(spelling, info->desc);
    bool needs_mask = base->refusal != NULL;
    pfm_event_attr_info_t mask;

    vec_append(events, base);
    for (int i = 0; get_attribute(info->idx, i, &mask); i++) {
        if (!is_unit_mask(&mask))
            continue;

        AUTO_FREE char *masked = alloc_format("%s:%s", spelling, mask.name);
        AUTO_FREE char *summary = alloc_format("%s: %s", base->summary, mask.desc ? mask.desc : mask.name);
        const struct event *event = new_native(masked, summary);

        vec_append(events, event);
        if (needs_mask && !event->refusal) {
            free(base->refusal);
            base->refusal = alloc_format("it needs a unit mask, as in %s", event->name);
            needs_mask = false;
        }
    }
}

static struct event *new_software(const char *spelling, const char *summary, uint64_t config)
{
    struct event *event = event_new(spelling, summary);
    const struct encoding encoding = {.type = PERF_TYPE_SOFTWARE, .mode = MODE_ALL, .config = config};

    event->from_kernel = true;
    event_add_operand(event, &(struct operand){.encoding = encoding, .native = event->spelling, .weight = 1});
    return event;
}

void natives_enumerate(struct vec *events)
{
    pfm_pmu_info_t pmu;
    pfm_event_info_t info;

    pfm_initialize();
    const char *default_pmu = natives_default_pmu();

    for (int id = 0; next_pmu(&id, false, &pmu); id++) {
        /* Its one event, r0000, only shows the syntax. */
        if (strcmp(pmu.name, "perf_raw") == 0)
            continue;
        for (int index = pmu.first_event; index != -1; index = pfm_get_event_next(index))
            if (get_event(index, &info) && !(info.desc && strcmp(info.desc, "tracepoint") == 0))
                enumerate_event(&info, pmu.name == default_pmu ? NULL : pmu.name, events);
    }
    /* libpfm4 lacks these. */
    vec_append(events,
               new_software("perf::ALIGNMENT-FAULTS", "Unaligned accesses that the kernel has handled",
                            PERF_COUNT_SW_ALIGNMENT_FAULTS));
    vec_append(events, new_software("perf::EMULATION-FAULTS", "Instructions that the kernel has emulated",
                                    PERF_COUNT_SW_EMULATION_FAULTS));
}

static struct event *find_in_uncore_pmu(const pfm_pmu_info_t *pmu, const char *name)
{
    struct event *event = NULL;
    pfm_event_info_t info;

    for (int index = pmu->first_event; index != -1 && !event; index = pfm_get_event_next(index)) {
        if (!get_event(index, &info))
            continue;

        AUTO_FREE char *spelling = alloc_format("%s::%s", pmu->name, info.name);
        AUTO_FREE char *mapped = name_from_spelling(spelling);
        if (strcasecmp(mapped, name) == 0)
            event = new_native(spelling, info.desc);
    }
    return event;
}

struct event *natives_uncore(const char *name)
{
    struct event *event = NULL;
    pfm_pmu_info_t pmu;

    for (int id = 0; !event && next_pmu(&id, true, &pmu); id++)
        if (text_after(name, pmu.name))
            event = find_in_uncore_pmu(&pmu, name);
    if (event)
        event->origin = ORIGIN_UNCORE;
    return event;
}

/* A word from a name against one attribute: "ANY_P" is a unit mask, and "i" and "c_2" are PMU modifiers. */
static bool spell_attribute(char **spelling, const pfm_event_attr_info_t *attribute, const char *word)
{
    const char *rest = text_after(word, attribute->name);
    uint32_t value;

    /* The others make a counter sample, pin it or move it, and some kill the process that asks. */
    if (!rest || attribute->ctrl != PFM_ATTR_CTRL_PMU)
        return false;
    if (!*rest)
        alloc_append(spelling, ":%s", attribute->name);
    else if (attribute->type != PFM_ATTR_UMASK && *rest == '_' && text_to_u32(rest + 1, &value))
        alloc_append(spelling, ":%s=%u", attribute->name, value);
    else
        return false;
    return true;
}

static bool spell_word(char **spelling, int event, const char *word)
{
    pfm_event_attr_info_t attribute;

    for (int i = 0; get_attribute(event, i, &attribute); i++)
        if (spell_attribute(spelling, &attribute, word))
            return true;
    return false;
}

struct event *natives_combine(const struct event *base, char *masks, struct reason *why)
{
    const bool native =
        base->preset < 0 && !base->is_alias && !base->from_kernel && base->origin != ORIGIN_COMPONENT;
    const int index = native ? pfm_find_event(base->spelling) : -1;
    AUTO_FREE char *spelling = alloc_text(base->spelling);

    for (char *word = masks, *end; word; word = end ? end + strlen(NAME_MASK_JOINT) : NULL) {
        if ((end = strstr(word, NAME_MASK_JOINT)))
            *end = '\0';
        if (index < 0 || !spell_word(&spelling, index, word)) {
            reason_set(why, -EINVAL, "%s has no unit mask or counting modifier %s", base->name,
                       reason_quote(word).text);
            return NULL;
        }
    }

    struct event *event = new_native(spelling, base->summary);
    event->origin = base->origin;
    /* An uncore event also fails to encode where the kernel has no driver for its PMU. */
    if (event->refusal && event->origin != ORIGIN_UNCORE) {
        reason_set(why, -EINVAL, "%s", event->refusal);
        event_free(event);
        event = NULL;
    }
    return event;
}

struct event *natives_raw(const char *code)
{
    const char *digits = text_after(code, "r");
    const size_t length = digits ? strspn(digits, "0123456789abcdefABCDEF") : 0;

    if (length == 0 || length > 2 * sizeof(uint64_t) || digits[length])
        return NULL;

    AUTO_FREE char *spelling = alloc_format("perf_raw::r%0*llx", (int)length, strtoull(digits, NULL, 16));
    AUTO_FREE char *summary =
        alloc_format("Raw event code 0x%s of this CPU's PMU", strrchr(spelling, 'r') + 1);

    return new_native(spelling, summary);
}

char *natives_spell_for_papi(const struct operand *operand)
{
    const bool user = operand->encoding.mode & MODE_USER;
    const bool kernel = operand->encoding.mode & MODE_KERNEL;
    /* PAPI overrides a mode unless it is spelled with "=". The last two take in guests and the host. */
    const struct {
        const char *name;
        bool value;
    } modifiers[] = {{"u", user},
                     {"k", kernel},
                     {"h", kernel},
                     {"mg", !perf_leaves_out_guests(&operand->encoding)},
                     {"mh", true}};
    const int index = pfm_find_event(operand->native);
    char *spelling = alloc_text(operand->native);
    pfm_event_attr_info_t attribute;

    for (int i = 0; get_attribute(index, i, &attribute); i++)
        for (size_t m = 0; m < COUNT_OF(modifiers); m++)
            if (strcmp(attribute.name, modifiers[m].name) == 0)
                alloc_append(&spelling, ":%s=%d", attribute.name, modifiers[m].value);
    return spelling;
}
