#include "cli/metrics/library.h"

#include "util/perf_word.h"

enum {
    /* perf's longest chain has about 10. */
    REFERENCE_LIMIT = 32,
    /* It has two of one name, for P and E cores, and two more in another letter case. */
    NAMESAKE_LIMIT = 16,
    KIND_LIMIT = 8,
};

static struct perf_metric *first_named(const struct library *library, const char *name)
{
    return tree_find(&library->metrics_by_name, &(struct perf_metric){.name = name},
                     tree_by_name_in_any_case);
}

static int parse(struct perf_metric *metric, struct reason *why)
{
    const struct perf_row *row = metric->row;
    const char *part = "formula";
    int error = expr_parse(row->text, &metric->formula, why);

    if (error == 0 && *row->threshold) {
        part = "threshold";
        error = expr_parse(row->threshold, &metric->threshold, why);
    }
    if (error == -E2BIG)
        return reason_set(why, error, "the %s of %s %s", part, reason_quote(row->name).text, why->text);
    if (error < 0)
        metric->fault = alloc_format("its %s %s", part, why->text);
    return 0;
}

static int add_metric(struct library *library, const struct perf_row *row, bool is_own, struct reason *why)
{
    struct perf_metric *last = NULL;
    size_t namesakes = 0;

    for (struct perf_metric *other = first_named(library, row->name); other; other = other->namesake) {
        if (other->file < library->files && strcmp(other->name, row->name) == 0)
            return 0;
        last = other;
        namesakes++;
    }
    if (namesakes == NAMESAKE_LIMIT)
        return reason_set(why, -E2BIG, "more than %d metrics have the name %s", NAMESAKE_LIMIT,
                          reason_quote(row->name).text);

    struct perf_metric *metric =
        ALLOC(struct perf_metric, .name = row->name, .row = row, .file = library->files, .is_own = is_own);
    vec_append(&library->metrics, metric);
    if (last)
        last->namesake = metric;
    else
        tree_add(&library->metrics_by_name, metric, tree_by_name_in_any_case);
    return parse(metric, why);
}

struct keyed_rows {
    char *key; /* first, for the tree */
    struct vec rows;
};

static void free_keyed_rows(void *item)
{
    struct keyed_rows *keyed = item;

    vec_clear(&keyed->rows);
    free(keyed->key);
    free(keyed);
}

static void add_event(struct library *library, const struct perf_row *row)
{
    struct keyed_rows *added = ALLOC(struct keyed_rows, .key = perf_word_key(row->name));
    struct keyed_rows *known = tree_add(&library->events_by_key, added, tree_by_name);
    bool is_new_core =
        (text_after(row->pmu, "cpu_") || text_after(row->pmu, "armv")) && library->cores.count < KIND_LIMIT;

    if (known != added)
        free_keyed_rows(added);
    vec_append(&known->rows, row);
    vec_for_each (const char, core, &library->cores)
        is_new_core = is_new_core && strcmp(core, row->pmu) != 0;
    if (is_new_core)
        vec_append(&library->cores, row->pmu);
}

int library_add(struct library *library, const struct vec *rows, bool is_own, struct reason *why)
{
    int error = 0;

    for (size_t i = 0; i < rows->count && error == 0; i++) {
        const struct perf_row *row = perf_row_copy(rows->items[i]);

        vec_append(&library->rows, row);
        if (row->is_metric)
            error = add_metric(library, row, is_own, why);
        else
            add_event(library, row);
    }
    library->files++;
    return error;
}

static void take_row(void *rows, const struct perf_row *row, UNUSED uint32_t offset)
{
    vec_append(rows, perf_row_copy(row));
}

int library_add_file(struct library *library, const char *path, const char *model, struct reason *why)
{
    AUTO_FREE_ITEMS struct vec rows = {0};
    const int error = perf_table_read(path, model, take_row, &rows, why);

    return error < 0 ? error : library_add(library, &rows, perf_table_is_own(path), why);
}

void library_clear(struct library *library)
{
    vec_for_each (struct perf_metric, metric, &library->metrics) {
        expr_free(metric->formula);
        expr_free(metric->threshold);
        free(metric->fault);
    }
    tree_clear(&library->metrics_by_name);
    tdestroy(library->events_by_key, free_keyed_rows);
    vec_free_items(&library->metrics);
    vec_free_items(&library->rows);
    vec_clear(&library->cores);
    *library = (struct library){0};
}

const struct vec *library_find_event(const struct library *library, const char *key)
{
    const struct keyed_rows *keyed = tree_find(&library->events_by_key, &key, tree_by_name);

    return keyed ? &keyed->rows : NULL;
}

uint32_t library_kind_of(const struct library *library, const char *pmu)
{
    vec_for_each (const char, core, &library->cores)
        if (strcasecmp(core, pmu) == 0)
            return 1U << core_index;
    return ANY_KIND;
}

static bool find_exactly(const struct library *library, const char *name, struct vec *metrics)
{
    const size_t before = metrics->count;

    for (const struct perf_metric *metric = first_named(library, name); metric; metric = metric->namesake)
        if (strcmp(metric->name, name) == 0)
            vec_append(metrics, metric);
    return metrics->count > before;
}

void library_find(const struct library *library, const char *name, struct vec *metrics)
{
    const struct perf_metric *first = first_named(library, name);

    if (first && !find_exactly(library, name, metrics))
        find_exactly(library, first->name, metrics);
}

/* A metric may have the name of an event that it counts, as Instructions has. */
void library_follow(const struct library *library, const struct perf_metric *from, const char *name,
                    struct vec *metrics)
{
    AUTO_FREE char *key = first_named(library, name) ? perf_word_key(name) : NULL;
    const bool is_event = key && library_find_event(library, key);

    if (!key || (is_event && strcmp(name, from->name) == 0) || find_exactly(library, name, metrics))
        return;
    if (!is_event && strcasecmp(name, from->name) != 0)
        library_find(library, name, metrics);
}

void perf_metric_list_groups(const struct perf_metric *metric, struct vec *groups)
{
    AUTO_FREE char *text = alloc_text(metric->row->groups);

    for (char *rest = text, *group; (group = strsep(&rest, ";"));)
        if (*group)
            vec_append(groups, alloc_text(group));
}

void library_find_group(const struct library *library, const char *group, struct vec *metrics)
{
    vec_for_each (const struct perf_metric, metric, &library->metrics) {
        AUTO_FREE_ITEMS struct vec groups = {0};

        perf_metric_list_groups(metric, &groups);
        vec_for_each (const char, other, &groups)
            if (strcasecmp(other, group) == 0)
                vec_append(metrics, metric);
    }
}

/* Up to perf 6.12 at least, only the events in a formula tell which kind of core it is for. */
uint32_t library_kind_of_event(const struct library *library, const char *name)
{
    AUTO_FREE char *pmu = alloc_format("%.*s", (int)strcspn(name, "/"), name);

    return strchr(name, '/') ? library_kind_of(library, pmu) : ANY_KIND;
}

/* These two of the E cores only refer to others, of which that perf lists the P cores' namesakes. */
static uint32_t stated_kind(const struct library *library, const struct perf_metric *metric)
{
    const bool is_of_atom = !metric->is_own && !*metric->row->pmu &&
                            (strcmp(metric->name, "tma_resource_bound") == 0 ||
                             strcmp(metric->name, "tma_allocation_restriction") == 0);

    return library_kind_of(library, is_of_atom ? "cpu_atom" : metric->row->pmu);
}

static int check_metric(struct library *library, struct perf_metric *metric, unsigned int above,
                        struct reason *why)
{
    const uint32_t stated = stated_kind(library, metric);
    AUTO_CLEAR struct vec names = {0};
    uint32_t kinds = ANY_KIND;

    if (metric->is_being_checked)
        return reason_set(why, -ELOOP, "the formulas are circular: that of %s leads back to it",
                          reason_quote(metric->name).text);
    if (above + MAX(metric->depth, 1) > REFERENCE_LIMIT)
        return reason_set(why, -E2BIG, "the metric %s is in a chain of more than %d that refer to each other",
                          reason_quote(metric->name).text, REFERENCE_LIMIT);
    if (metric->depth > 0)
        return 0;
    metric->is_being_checked = true;
    if (metric->formula)
        expr_list_names(metric->formula, &names);

    unsigned int depth = 1;
    vec_for_each (const char, name, &names) {
        AUTO_CLEAR struct vec others = {0};
        uint32_t of_name = 0;

        library_follow(library, metric, name, &others);
        vec_for_each (struct perf_metric, other, &others) {
            const int error = stated & library_kind_of(library, other->row->pmu)
                                  ? check_metric(library, other, above + 1, why)
                                  : 0;

            if (error < 0)
                return error;
            of_name |= other->kinds;
            depth = MAX(depth, other->depth + 1);
        }
        of_name = others.count > 0 ? of_name : library_kind_of_event(library, name);
        /* Only a user means to mix the kinds. perf's formula keeps one, and is refused for the other. */
        if (metric->is_own || kinds & of_name)
            kinds &= of_name;
    }
    metric->is_being_checked = false;
    metric->depth = depth;
    metric->kinds = stated != ANY_KIND || kinds == 0 ? stated : kinds;
    return 0;
}

int library_check(struct library *library, struct reason *why)
{
    int error = 0;

    if (library->cores.count == 1)
        library->cores.count = 0;
    for (size_t i = 0; i < library->metrics.count && error == 0; i++)
        error = check_metric(library, library->metrics.items[i], 0, why);
    return error;
}
