#include "events/table_event.h"

#include "events/sysfs.h"
#include "events/terms.h"
#include "sys/constants.h"

/* A word's term overrides the row's. */
static char *merge_terms(const struct perf_row *row, const struct perf_word *word)
{
    AUTO_FREE char *copy = alloc_text(row->text);
    AUTO_CLEAR struct vec of_row = {0};
    AUTO_CLEAR struct vec merged = {0};

    terms_split(copy, &of_row);
    vec_for_each (const char, term, &of_row) {
        AUTO_FREE char *start = alloc_format("%.*s=", (int)strcspn(term, "="), term);
        bool is_overridden = false;

        vec_for_each (const char, other, &word->terms)
            is_overridden = is_overridden || text_after(other, start);
        if (!is_overridden && !terms_is_ignored(term))
            vec_append(&merged, term);
    }
    vec_append_all(&merged, &word->terms);
    return merged.count > 0 ? text_join(&merged, ",") : alloc_text("config=0");
}

/* The name of an Arm core's PMU depends on the firmware, and perf's formulas call it cpu. */
static bool match_pmus(struct host *host, const char *name, struct pmu_match *match)
{
    const struct pmu *core = host_core_pmu(host, host_first_cpu(host));
    const bool has_one_kind =
        host_kinds_of(host, host_online(host)) == host_kind_of(host, host_first_cpu(host));

    if (sysfs_match(host, name, match))
        return true;
    if (core && has_one_kind &&
        (strcmp(name, "cpu") == 0 || strcmp(name, "default_core") == 0 || text_after(name, "armv")))
        vec_append(&match->pmus, core);
    return match->pmus.count > 0;
}

static void refuse(struct event *event, const char *cause)
{
    if (!event->refusal)
        event->refusal = alloc_text(cause);
}

static void add_pmu(struct event *event, const struct pmu *pmu, const char *terms)
{
    struct reason why;
    struct event *part = sysfs_make(&(struct pmu_match){pmu->name, VEC_OF(pmu)}, terms, &why);

    if (!part) {
        refuse(event, why.text);
        return;
    }
    if (part->refusal)
        refuse(event, part->refusal);
    else if (event->operand_count > 0 && part->origin != event->origin)
        refuse(event, "the table has it on PMUs that do not add up");
    else if (pmu->class == PMU_CORE && pmu_lacks_event(pmu, part->operands[0].encoding.config))
        refuse(event, "the core's PMU says that it lacks this event");
    event->origin = part->origin;
    event->unit = part->unit;
    event_add_operand(event, &part->operands[0]);
    event_free(part);
}

static bool has_pmu(const struct event *event, const struct pmu *pmu)
{
    operand_for_each (const struct operand, operand, event)
        if (operand->pmu == pmu)
            return true;
    return false;
}

/* `wanted` are the word's PMUs, or NULL for all. Returns whether the row is for any of them. */
static bool add_row(struct event *event, struct host *host, const struct perf_row *row,
                    const struct perf_word *word, const struct vec *wanted)
{
    AUTO_FREE char *terms = merge_terms(row, word);
    struct pmu_match match = {0};
    bool is_wanted = !wanted || strcmp(row->pmu, word->pmu) == 0;

    if (!match_pmus(host, row->pmu, &match) && is_wanted && !event->refusal)
        event->refusal = alloc_format("the kernel has no PMU %s", reason_quote(row->pmu).text);
    vec_for_each (const struct pmu, pmu, &match.pmus) {
        if ((wanted && !vec_has(wanted, pmu)) || has_pmu(event, pmu))
            continue;
        is_wanted = true;
        add_pmu(event, pmu, terms);
    }
    if (is_wanted)
        alloc_append(&event->notes, "An imported table has it as %s/%s/.\n", row->pmu, terms);
    vec_clear(&match.pmus);
    return is_wanted;
}

static char *spell(const struct perf_row *row, const struct perf_word *word)
{
    AUTO_FREE char *terms = text_join(&word->terms, ",");

    if (word->pmu)
        return alloc_format("%s/%s%s%s/", word->pmu, row->name, *terms ? "," : "", terms);
    return *terms ? alloc_format("%s/%s/", row->name, terms) : alloc_text(row->name);
}

struct event *table_event_make(struct host *host, const struct perf_word *word, const struct vec *rows,
                               const char *name, bool is_scaled)
{
    if (rows->count == 0)
        return NULL;

    const struct perf_row *first = rows->items[0];
    AUTO_FREE char *spelling = spell(first, word);
    struct event *event = event_new(spelling, first->description);
    struct pmu_match wanted = {0};
    bool has_row = false;
    const char *unit;

    if (word->pmu)
        match_pmus(host, word->pmu, &wanted);
    vec_for_each (const struct perf_row, row, rows)
        has_row = add_row(event, host, row, word, word->pmu ? &wanted.pmus : NULL) || has_row;
    vec_clear(&wanted.pmus);
    if (!has_row) {
        event_free(event);
        return NULL;
    }

    const double scale = perf_row_scale(first, &unit);
    if (is_scaled && *first->scale)
        sysfs_scale(event, scale, unit);
    free(event->name);
    event->name = alloc_text(name);
    event->from_kernel = true;
    event->is_core_wide = event_counts_both_threads(event) && constant_smt_is_on(host);
    return event;
}
