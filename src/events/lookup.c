#include "events/lookup.h"

#include "events/mode.h"
#include "events/name.h"
#include "events/providers.h"
#include "events/synonyms.h"
#include "events/sysfs.h"

/* PAPI lets the prefix of a PMU be left out, or be given where its own spelling has none. */
static const struct event *find_known(const struct catalog *catalog, const char *name)
{
    const struct event *event = catalog_find(catalog, name);

    if (event)
        return event;

    const char *pmu = natives_default_pmu();
    const char *rest = pmu ? text_after(name, pmu) : NULL;
    if (rest && *rest == '.')
        return catalog_find(catalog, rest + 1);

    AUTO_FREE char *generic = alloc_format("perf.%s", name);
    return catalog_find(catalog, generic);
}

static struct event *make_tracepoint(struct lookup *lookup, const char *name)
{
    if (lookup->skips_tracepoints)
        return NULL;

    const bool in_full = text_after(name, "perf.") || text_after(name, "perf_");
    AUTO_FREE char *full_name = alloc_format("%s%s", in_full ? "" : "perf.", name);
    struct event *event;
    const int error = tracepoints_find(lookup->catalog->host, full_name, &event, &lookup->detail);

    /* Without its prefix, the name is as likely that of a misspelt event with a unit mask. */
    if (error == -EOPNOTSUPP && in_full)
        lookup->error = error;
    else if (error == -EOPNOTSUPP)
        reason_set(&lookup->detail, 0, "if a tracepoint is meant, %s", lookup->detail.text);
    return event;
}

static struct event *make_masked(struct lookup *lookup, const char *name, const char *joint)
{
    AUTO_FREE char *base_name = alloc_format("%.*s", (int)(joint - name), name);
    AUTO_FREE char *masks = alloc_text(joint + strlen(NAME_MASK_JOINT));
    const struct event *known = find_known(lookup->catalog, base_name);
    struct event *uncore = known ? NULL : natives_uncore(base_name);
    struct event *event = known || uncore ? natives_combine(known ? known : uncore, masks, &lookup->detail)
                                          : make_tracepoint(lookup, name);

    if (uncore)
        event_free(uncore);
    return event;
}

static struct event *make_fixed(const struct catalog *catalog, const char *name)
{
    const struct fixed_counter *fixed = synonyms_of_intel(name);
    const struct event *same = fixed ? catalog_find(catalog, fixed->name) : NULL;

    if (!same)
        return NULL;

    AUTO_FREE char *own_name = name_from_spelling(fixed->spelling);
    struct event *event = event_copy(same, own_name);
    free(event->spelling);
    event->spelling = alloc_text(fixed->spelling);
    alloc_append(&event->notes, "It is Intel's name for %s.\n", same->name);
    return event;
}

/* One of the kernel's generic events on one kind of core, as pmu.cpu_atom.llc_loads. */
static struct event *make_generic(const struct catalog *catalog, const struct pmu_match *match,
                                  const char *rest)
{
    const struct pmu *pmu = match->pmus.items[0];
    AUTO_FREE char *lower = text_in_lower_case(rest);
    AUTO_FREE char *generic_name = alloc_format("perf.%s", rest);

    for (char *joint = generic_name; (joint = strchr(joint, '_'));)
        *joint = '.';

    const struct event *generic = catalog_find(catalog, generic_name);
    const uint32_t type =
        generic && generic->operand_count == 1 ? generic->operands[0].encoding.type : PERF_TYPE_RAW;
    if (match->pmus.count > 1 || pmu->class != PMU_CORE || !pmu->has_cpus ||
        (type != PERF_TYPE_HARDWARE && type != PERF_TYPE_HW_CACHE))
        return NULL;

    AUTO_FREE char *name = name_from_sysfs(match->name, lower);
    struct event *event = event_copy(generic, name);
    event->from_kernel = true;
    event->operands[0].pmu = pmu;
    return event;
}

/* For what follows "pmu." in a name. */
static struct event *make_of_pmu(struct lookup *lookup, const char *name)
{
    AUTO_FREE char *pmu = alloc_format("%.*s", (int)strcspn(name, "."), name);
    const char *rest = name + strlen(pmu);
    struct pmu_match match = {0};
    struct event *event = NULL;

    if (*rest && sysfs_match(lookup->catalog->host, pmu, &match) &&
        !(event = sysfs_make_by_name(&match, rest + 1, &lookup->detail)))
        event = make_generic(lookup->catalog, &match, rest + 1);
    vec_clear(&match.pmus);
    return event;
}

static struct event *make(struct lookup *lookup, const char *name)
{
    const char *joint = strstr(name, NAME_MASK_JOINT);
    const char *code = text_after(name, "perf_raw.");

    if (text_after(name, NAME_OF_PMUS))
        return make_of_pmu(lookup, name + strlen(NAME_OF_PMUS));

    struct event *event = joint ? make_masked(lookup, name, joint) : natives_raw(code ? code : name);
    if (!event)
        event = joint ? make_fixed(lookup->catalog, name) : natives_uncore(name);
    return event;
}

const struct event *lookup_in_mode(struct catalog *catalog, const struct event *event, enum mode mode)
{
    struct reason unused;

    if (!event || mode == MODE_ALL)
        return event;

    struct event *restricted = mode_restrict(event, mode);
    /* It is kept, since the second name may outlive it otherwise. There are few of them. */
    restricted->same_as = lookup_in_mode(catalog, event->same_as, mode);
    if (restricted->same_as)
        catalog_keep(catalog, restricted->same_as, SIZE_MAX, &unused);
    return catalog_adopt(catalog, restricted);
}

const struct event *lookup_name(struct lookup *lookup, const char *name)
{
    AUTO_FREE char *plain = alloc_text(name);
    const enum mode mode = mode_take(plain);

    if (!mode) {
        reason_set(&lookup->detail, -EINVAL, "it leaves out both user and kernel mode");
        return NULL;
    }

    const struct event *event = find_known(lookup->catalog, plain);
    struct event *made = event ? NULL : make(lookup, plain);
    return lookup_in_mode(lookup->catalog, made ? catalog_adopt(lookup->catalog, made) : event, mode);
}

const struct event *lookup_metric(struct catalog *catalog, const char *name)
{
    const struct event *event = catalog_find(catalog, name);

    if (!event && strlen(name) <= NAME_BYTE_LIMIT)
        event = lookup_name(&(struct lookup){.catalog = catalog}, name);
    return event && (event->is_alias ? strcasecmp : strcmp)(event->name, name) == 0 ? event : NULL;
}
