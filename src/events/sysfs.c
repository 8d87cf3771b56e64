#include "events/sysfs.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <math.h>

#include "events/name.h"
#include "events/probe.h"
#include "events/terms.h"

/* These trace or set probes. They count nothing, and some take an address from whoever names the event. */
#define NO_COUNTERS "@(breakpoint|?probe|intel_pt|intel_bts|ibs_*|arm_spe*|cs_etm|hisi_ptt*)"

/* A file of a PMU's `events` folder, and what the files beside it say. */
struct named {
    const char *file;
    char text[256];
    char unit[32];
    double scale;
    bool snapshot;
    bool per_package;
};

static bool is_event_file(const char *file)
{
    return fnmatch("*.@(scale|unit|snapshot|per-pkg)", file, FNM_EXTMATCH) != 0;
}

/* The list of files spares an open for each that is missing. */
static bool read_line(const struct pmu *pmu, const struct vec *files, const char *file, const char *suffix,
                      char *text, size_t size)
{
    AUTO_FREE char *name = alloc_format("%s%s", file, suffix);

    *text = '\0';
    if (bsearch(&name, files->items, files->count, sizeof(*files->items), text_compare_items))
        file_read(text, size, "%s/events/%s", pmu->folder, name);
    text[strcspn(text, "\n")] = '\0';
    return *text;
}

static struct named read_named(const struct pmu *pmu, const struct vec *files, const char *file)
{
    struct named named = {.file = file, .scale = 1};
    char text[128];

    read_line(pmu, files, file, "", named.text, sizeof(named.text));
    read_line(pmu, files, file, ".unit", named.unit, sizeof(named.unit));
    if (read_line(pmu, files, file, ".scale", text, sizeof(text)))
        text_to_double(text, &named.scale);
    named.snapshot = read_line(pmu, files, file, ".snapshot", text, sizeof(text)) && *text != '0';
    named.per_package = read_line(pmu, files, file, ".per-pkg", text, sizeof(text)) && *text != '0';
    return named;
}

static bool is_plain_count(const struct named *named)
{
    return named->scale == 1 && !*named->unit && !named->snapshot && !named->per_package;
}

/* Returns the weight of the kernel's count. */
static double set_unit(struct event *event, const struct named *named)
{
    static const struct {
        const char *names;
        double factor;
        enum unit unit;
    } known[] = {
        {"@(B|byte?(s))", 1, UNIT_BYTES},  {"KiB", 0x1p10, UNIT_BYTES},
        {"MiB", 0x1p20, UNIT_BYTES},       {"GiB", 0x1p30, UNIT_BYTES},
        {"ns?(ec)", 1, UNIT_NANOSECONDS},  {"us?(ec)", 1, UNIT_MICROSECONDS},
        {"ms?(ec)", 1, UNIT_MILLISECONDS}, {"@(s|sec|seconds)", 1, UNIT_SECONDS},
    };
    double weight = named->scale;

    event->instant = named->snapshot;
    event->unit = *named->unit || named->snapshot ? UNIT_OTHER : UNIT_COUNT;
    for (size_t i = 0; i < COUNT_OF(known) && *named->unit; i++) {
        if (fnmatch(known[i].names, named->unit, FNM_EXTMATCH | FNM_CASEFOLD) == 0) {
            event->unit = known[i].unit;
            weight *= known[i].factor;
        }
    }
    /* The kernel rounds its scales, so that of 64 bytes in MiB may be a little off. */
    if (fabs(weight - round(weight)) < weight * 1e-8)
        weight = round(weight);
    if (weight != round(weight) || (*named->unit && event->unit == UNIT_OTHER))
        event->number = NUMBER_REAL;
    if (*named->unit) {
        event->unit_name = alloc_text(event->unit == UNIT_BYTES ? "bytes" : named->unit);
        alloc_append(&event->notes, "Units: %s\n", event->unit_name);
    }
    return weight;
}

void sysfs_scale(struct event *event, double scale, const char *unit)
{
    struct named named = {.scale = scale};

    snprintf(named.unit, sizeof(named.unit), "%s", unit);

    const double weight = set_unit(event, &named);
    operand_for_each (struct operand, operand, event)
        operand->weight = weight;
}

static enum origin origin_of(const struct pmu *pmu, const struct named *named)
{
    if (pmu->class == PMU_UNCORE || named->per_package)
        return ORIGIN_UNCORE;
    if (pmu->type == PERF_TYPE_TRACEPOINT)
        return ORIGIN_TRACEPOINT;
    return pmu->class == PMU_CORE || pmu->type == PERF_TYPE_SOFTWARE ? ORIGIN_CORE : ORIGIN_PER_CPU;
}

/* Takes over the name. */
static void set_title(struct event *event, const char *pmu, const char *inside, char *name)
{
    free(event->name);
    free(event->spelling);
    free(event->summary);
    event->name = name;
    event->spelling = alloc_format("%s/%s/", pmu, inside);
    event->summary = alloc_format("The event %s of the kernel's PMU %s", inside, pmu);
}

/* With a name of its own if `terms` are not the named event's, from which they can be read back. */
static struct event *new_titled(const char *pmu, const struct named *named, const struct terms *original,
                                const struct terms *terms)
{
    const bool is_changed = !named->file ||
                            memcmp(original->configs, terms->configs, sizeof(terms->configs)) != 0 ||
                            memcmp(original->needed, terms->needed, sizeof(terms->needed)) != 0;
    const bool keeps_file = !is_changed || !is_plain_count(named);
    AUTO_FREE char *inside = alloc_text(keeps_file ? named->file : "");
    char *name = name_from_sysfs(pmu, keeps_file ? named->file : NULL);

    for (size_t i = 0; i < CONFIG_COUNT && is_changed; i++) {
        if (i > 0 && !terms->configs[i] && !(keeps_file && (original->configs[i] | original->needed[i])))
            continue;
        alloc_append(&name, "%s%s_0x%" PRIx64, *inside ? NAME_MASK_JOINT : "", config_names[i],
                     terms->configs[i]);
        alloc_append(&inside, "%s%s=0x%" PRIx64, *inside ? "," : "", config_names[i], terms->configs[i]);
    }

    struct event *event = event_new(pmu, NULL);

    set_title(event, pmu, inside, name);
    event->from_kernel = true;
    if (!is_changed)
        alloc_append(&event->notes, "Terms: %s\n", named->text);
    return event;
}

/* One PMU's part of the event of `title`, which is its name or its family's; or NULL and why. */
static struct event *new_part(const struct pmu *pmu, const char *title, const struct named *named,
                              const struct vec *typed, struct reason *why)
{
    struct terms original = {0};
    const int unusable = terms_add_named(&original, pmu, named->text, why);
    struct terms terms = original;
    int error = 0;

    for (size_t i = 0; i < typed->count && error == 0 && !unusable; i++)
        error = terms_add_typed(&terms, pmu, typed->items[i], why);

    const bool lacks_value = terms.needed[0] | terms.needed[1] | terms.needed[2];
    if (lacks_value && error == 0)
        reason_set(why, 0, "it needs a value for each ? in %s", reason_quote(named->text).text);
    if (error < 0 || (typed->count > 0 && (unusable || lacks_value)))
        return NULL;

    struct event *event = new_titled(title, named, &original, &terms);
    const struct operand operand = {
        .encoding = {pmu->type, MODE_ALL, terms.configs[0], terms.configs[1], terms.configs[2]},
        .native = event->spelling,
        .weight = set_unit(event, named),
        .pmu = pmu,
        .per_package = named->per_package,
    };

    event->origin = origin_of(pmu, named);
    event_add_operand(event, &operand);
    if (encoding_is_clock(&operand.encoding) && is_plain_count(named))
        event->unit = UNIT_NANOSECONDS;
    if (fnmatch(NO_COUNTERS, pmu->name, FNM_EXTMATCH) == 0)
        event->refusal = alloc_format("the PMU %s is for tracing, and the agent counts", pmu->name);
    else if (unusable || lacks_value)
        event->refusal = alloc_text(why->text);
    else if (!isfinite(operand.weight) || operand.weight <= 0 || (named->file && !*named->text))
        event->refusal = alloc_text("its files in sysfs make no sense");
    return event;
}

static void add_part(struct event *sum, const struct event *part)
{
    const bool is_alike = part->origin == sum->origin && part->unit == sum->unit &&
                          part->number == sum->number && part->instant == sum->instant;

    event_add_operand(sum, &part->operands[0]);
    if (!sum->refusal && !is_alike)
        sum->refusal = alloc_format("%s is not like the others", part->spelling);
    else if (!sum->refusal && part->refusal)
        sum->refusal = alloc_text(part->refusal);
}

static void note_parts(struct event *sum)
{
    if (sum->operand_count > 1)
        alloc_append(&sum->notes, "It adds up %zu PMUs, from %s to %s.\n", sum->operand_count,
                     sum->operands[0].pmu->name, sum->operands[sum->operand_count - 1].pmu->name);
}

static void enumerate_named(const struct pmu *pmu, const struct named *named, void **sums, struct vec *events)
{
    struct reason why;
    struct event *part = new_part(pmu, pmu->family, named, &(struct vec){0}, &why);
    struct event *sum = tree_add(sums, part, tree_by_name_in_any_case);

    if (sum == part) {
        vec_append(events, sum);
    } else {
        add_part(sum, part);
        event_free(part);
    }
}

static bool has_reader(const struct event *event, const struct host *host)
{
    cpu_list_for_each (cpu, host_online(host))
        if (event_covers(event, host, cpu))
            return true;
    return false;
}

/* The event of one PMU of a family, with what the probe of the family's has found. */
static struct event *new_single(const struct event *sum, const struct operand *operand,
                                const struct host *host)
{
    const char *inside = strchr(sum->spelling, '/') + 1;
    AUTO_FREE char *file = alloc_format("%.*s", (int)strlen(inside) - 1, inside);
    struct event single = *sum;

    single.operands = (struct operand *)operand;
    single.operand_count = 1;

    struct event *event = event_copy(&single, "");
    set_title(event, operand->pmu->name, file, name_from_sysfs(operand->pmu->name, file));
    if (event->origin != ORIGIN_UNCORE)
        probe_event(event, host);
    else if (!event->refusal && !has_reader(event, host))
        event->refusal = alloc_text("the kernel has this box on no socket that is online");
    return event;
}

void sysfs_enumerate(const struct host *host, struct vec *events)
{
    void *sums = NULL;

    vec_for_each (const struct pmu, pmu, &host_pmus(host)->all) {
        AUTO_FREE_ITEMS struct vec files = {0};

        pmu_list_events(pmu, &files);
        vec_for_each (const char, file, &files) {
            if (is_event_file(file)) {
                const struct named named = read_named(pmu, &files, file);

                enumerate_named(pmu, &named, &sums, events);
            }
        }
        /* Arm has no event for slots, but says how many a cycle has. */
        if (pmu->slots_per_cycle > 0) {
            struct named slots = read_named(pmu, &files, "cpu_cycles");

            slots.file = "slots";
            slots.scale = pmu->slots_per_cycle;
            enumerate_named(pmu, &slots, &sums, events);
        }
    }
    tree_clear(&sums);
    for (size_t count = events->count, i = 0; i < count; i++) {
        struct event *sum = events->items[i];

        probe_event(sum, host);
        operand_for_each (const struct operand, operand, sum)
            if (strcmp(operand->pmu->name, operand->pmu->family) != 0)
                vec_append(events, new_single(sum, operand, host));
        note_parts(sum);
    }
}

static bool match_exactly(const struct host *host, const char *name, struct pmu_match *match)
{
    vec_for_each (const struct pmu, pmu, &host_pmus(host)->all) {
        const bool is_of_family = name_is_part_for(name, pmu->family);

        if (is_of_family || name_is_part_for(name, pmu->name)) {
            match->name = is_of_family ? pmu->family : pmu->name;
            vec_append(&match->pmus, pmu);
        }
    }
    return match->pmus.count > 0;
}

bool sysfs_match(struct host *host, const char *name, struct pmu_match *match)
{
    AUTO_FREE char *in_full = alloc_format("uncore_%s", name);

    host_find_new_pmus(host);
    return match_exactly(host, name, match) || match_exactly(host, in_full, match);
}

/* Takes the first term that is the name of one of the PMU's events out of `terms`. */
static struct named take_named(const struct pmu *pmu, const struct vec *files, struct vec *terms)
{
    vec_for_each (const char, term, terms) {
        vec_for_each (const char, file, files) {
            if (!strchr(term, '=') && is_event_file(file) && name_is_part_for(term, file)) {
                vec_remove(terms, term);
                return read_named(pmu, files, file);
            }
        }
    }
    return (struct named){.scale = 1};
}

static struct event *make_part(const struct pmu *pmu, const char *title, const struct vec *terms,
                               struct reason *why)
{
    AUTO_FREE_ITEMS struct vec files = {0};
    AUTO_CLEAR struct vec typed = {0};

    vec_append_all(&typed, terms);
    pmu_list_events(pmu, &files);

    const struct named named = take_named(pmu, &files, &typed);
    return new_part(pmu, title, &named, &typed, why);
}

static bool changes_the_count(void *term, UNUSED void *context)
{
    return !terms_is_ignored(term);
}

struct event *sysfs_make(const struct pmu_match *match, const char *terms, struct reason *why)
{
    AUTO_FREE char *copy = alloc_text(terms);
    AUTO_CLEAR struct vec list = {0};
    struct event *sum = NULL;
    bool is_whole = true;

    terms_split(copy, &list);
    vec_filter(&list, changes_the_count, NULL);
    if (list.count == 0) {
        reason_set(why, -EINVAL, "there is no event or term between its slashes");
        return NULL;
    }
    vec_for_each (const struct pmu, pmu, &match->pmus) {
        struct event *part = make_part(pmu, match->name, &list, why);

        is_whole = is_whole && part && (!sum || strcmp(sum->name, part->name) == 0);
        if (sum && part) {
            add_part(sum, part);
            event_free(part);
        } else if (part) {
            sum = part;
        }
    }

    /* A name means the same on each PMU that has it. A code may not, and least of all on P and E cores. */
    const bool is_code = sum && strchr(sum->spelling, '=');
    if (is_code && match->pmus.count > 1 && (!is_whole || strcmp(match->name, "cpu") == 0)) {
        reason_set(why, -EINVAL, "its terms do not mean the same on all of %s; name one PMU, such as %s",
                   match->name, sum->operands[0].pmu->name);
        event_free(sum);
        return NULL;
    }
    if (sum)
        note_parts(sum);
    return sum;
}

struct event *sysfs_make_by_name(const struct pmu_match *match, const char *rest, struct reason *why)
{
    AUTO_FREE char *terms = alloc_text(rest);

    for (char *joint = terms; (joint = strstr(joint, NAME_MASK_JOINT));)
        memset(joint, ',', strlen(NAME_MASK_JOINT));
    for (size_t i = 0; i < CONFIG_COUNT; i++) {
        AUTO_FREE char *start = alloc_format("%s_0x", config_names[i]);
        char *term = strcasestr(terms, start);

        if (term)
            term[strlen(config_names[i])] = '=';
    }
    return sysfs_make(match, terms, why);
}
