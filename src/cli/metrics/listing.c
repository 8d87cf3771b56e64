#include "cli/metrics/listing.h"

#include <fnmatch.h>

#include "cli/metrics/entries.h"
#include "cli/metrics/expr.h"
#include "util/perf_word.h"

/* perf's largest tables have about 6,000 events and 500 metrics. */
enum {
    EVENT_LIMIT = 50000,
    METRIC_LIMIT = 10000,
    FIELD_BYTES = 1024,
    DESCRIPTION_BYTES = 200,
};

/* A row, and what the objects that repeat it add. */
struct gathered {
    char *identity; /* first, for the tree */
    struct perf_row *row;
    char *groups;
    bool is_on_many_boxes;
};

struct reader {
    struct perf_listing *listing;
    struct vec gathered;
    void *by_identity;
    struct reason *why;
};

/* In any letter case, as people type it. Empty if it is missing or no text. */
static const char *text_in(json_t *object, const char *key)
{
    const char *other;
    json_t *value;

    json_object_foreach(object, other, value)
    {
        if (strcasecmp(other, key) == 0 && json_is_string(value))
            return json_string_value(value);
    }
    return "";
}

/* Without the number of a box. */
static int length_of_family(const char *pmu)
{
    const char *last = strrchr(pmu, '_');

    return (int)(last && fnmatch("+([0-9])", last + 1, FNM_EXTMATCH) == 0 && !text_after(pmu, "armv")
                     ? (size_t)(last - pmu)
                     : strlen(pmu));
}

static int gather(struct reader *reader, const struct perf_row *row)
{
    struct perf_listing *listing = reader->listing;
    struct gathered wanted = {.identity = alloc_format("%d\t%s\t%.*s\t%s", row->is_metric, row->name,
                                                       length_of_family(row->pmu), row->pmu, row->text)};
    struct gathered *gathered = tree_find(&reader->by_identity, &wanted, tree_by_name);

    if (gathered) {
        free(wanted.identity);
        gathered->is_on_many_boxes = gathered->is_on_many_boxes || strcmp(gathered->row->pmu, row->pmu) != 0;
    } else {
        wanted.row = perf_row_copy(row);
        wanted.groups = alloc_text("");
        gathered = tree_add(&reader->by_identity, ALLOC_COPY(wanted), tree_by_name);
        vec_append(&reader->gathered, gathered);
        ++*(row->is_metric ? &listing->metrics : &listing->events);
    }
    if (*row->groups && strcmp(row->groups, "No_group") != 0)
        alloc_append(&gathered->groups, "%s%s", *gathered->groups ? ";" : "", row->groups);
    if (strlen(gathered->groups) > FIELD_BYTES)
        return reason_set(reader->why, -E2BIG, "the groups of %s have more than %d bytes",
                          reason_quote(row->name).text, FIELD_BYTES);
    if (listing->events > EVENT_LIMIT || listing->metrics > METRIC_LIMIT)
        return reason_set(reader->why, -E2BIG, "it has more than %d events or %d metrics", EVENT_LIMIT,
                          METRIC_LIMIT);
    return 0;
}

static int leave_out(const struct reader *reader, const char *name, const char *cause)
{
    if (reader->listing->left_out.count == METRIC_LIMIT)
        return reason_set(reader->why, -E2BIG, "more than %d of its entries cannot be used", METRIC_LIMIT);
    vec_append(&reader->listing->left_out, alloc_format("%s %s", reason_quote(name).text, cause));
    return 0;
}

/* Those that the kernel names work without a table. */
static bool is_of_kernel(json_t *object)
{
    const char *type = text_in(object, "EventType");

    return (*type && strcmp(type, "Kernel PMU event") != 0) || strchr(text_in(object, "EventName"), '/') ||
           strchr(text_in(object, "EventAlias"), '/') ||
           fnmatch("@(software|tool|legacy *)", text_in(object, "Topic"), FNM_EXTMATCH) == 0;
}

static bool is_good_event_name(const char *name)
{
    AUTO_CLEAR_WORD struct perf_word word = {0};
    AUTO_FREE char *key = perf_word_key(name);

    return !strpbrk(name, ":/") && perf_word_parse(&word, name) && word.key && strcmp(word.key, key) == 0;
}

static int take_event(struct reader *reader, json_t *object, struct perf_row row)
{
    AUTO_FREE char *encoding = entries_clean(text_in(object, "Encoding"), FIELD_BYTES);
    char of_box[32];
    char *rest = encoding;

    row.pmu = strsep(&rest, "/");
    row.text = strsep(&rest, "/");
    if (!is_good_event_name(row.name))
        return leave_out(reader, row.name, "cannot be the name of an event");
    if (!rest || *rest || !*row.pmu || !*row.text)
        return leave_out(reader, row.name, "has no Encoding such as cpu/event=0x3c/");
    /* perf 6.12 leaves out the number of a box even where an event is of that box alone. */
    if (strcmp(row.pmu, "uncore_imc_free_running") == 0 &&
        fnmatch("unc_mc[0-9]_*", row.name, FNM_CASEFOLD) == 0) {
        snprintf(of_box, sizeof(of_box), "%s_%c", row.pmu, row.name[strlen("unc_mc")]);
        row.pmu = of_box;
    }
    return gather(reader, &row);
}

static int take_metric(struct reader *reader, json_t *object, struct perf_row *row)
{
    /* One byte more lets the parser tell that it is too long. */
    AUTO_FREE char *formula = entries_clean(text_in(object, "MetricExpr"), EXPR_BYTE_LIMIT + 1);
    AUTO_FREE char *threshold = entries_clean(text_in(object, "MetricThreshold"), EXPR_BYTE_LIMIT + 1);
    AUTO_FREE char *groups = entries_clean(text_in(object, "MetricGroup"), FIELD_BYTES + 1);
    AUTO_FREE char *pmu = entries_clean(text_in(object, "Unit"), FIELD_BYTES);

    if (strlen(text_in(object, "MetricExpr")) > EXPR_BYTE_LIMIT ||
        strlen(text_in(object, "MetricThreshold")) > EXPR_BYTE_LIMIT)
        return reason_set(reader->why, -E2BIG, "a formula of %s has more than %d bytes",
                          reason_quote(row->name).text, EXPR_BYTE_LIMIT);
    text_close_up(groups, ';');
    /* One of perf 6.12's names has a stray space. */
    text_close_up(row->name, '_');
    *row = (struct perf_row){row->name, pmu, formula, row->scale, row->description, groups, threshold, true};
    if (!*row->name || strpbrk(row->name, ", ?") || strlen(row->name) > DESCRIPTION_BYTES)
        return leave_out(reader, row->name, "cannot be the name of a metric");
    return *formula ? gather(reader, row) : leave_out(reader, row->name, "has no MetricExpr");
}

/* A newer perf may write more. In a user's file it is a typo, by which a scale or a threshold would be lost.
 */
static void note_odd_key(struct perf_listing *listing, json_t *object, size_t line)
{
    static const char used[] =
        "@(EventName|Encoding|Metric@(Name|Expr|Group|Threshold)|ScaleUnit|Unit|BriefDescription)";
    static const char others[] =
        "@(Event@(Alias|Type|Code)|PublicDescription|Topic|Deprecated|Experimental|MetricConstraint|"
        "MetricgroupNoGroup|"
        "DefaultMetricgroupName|PerPkg|Compat|ArchStdEvent|Counter|Filter|@(U|FC|Port)Mask)";
    const char *key;
    json_t *value;

    json_object_foreach(object, key, value)
    {
        const bool is_used = fnmatch(used, key, FNM_EXTMATCH | FNM_CASEFOLD) == 0;

        if (*listing->odd_key.text || json_is_null(value) ||
            (is_used ? json_is_string(value) : fnmatch(others, key, FNM_EXTMATCH | FNM_CASEFOLD) == 0))
            continue;
        reason_set(&listing->odd_key, 0, "%s, in the entry on line %zu, %s", reason_quote(key).text, line,
                   is_used ? "takes a text in quotes" : "is no key of perf's listing");
    }
}

static int take_object(void *context, json_t *object, size_t line)
{
    struct reader *reader = context;
    const bool is_metric = *text_in(object, "MetricName") || *text_in(object, "MetricExpr");
    AUTO_FREE char *name =
        entries_clean(text_in(object, is_metric ? "MetricName" : "EventName"), FIELD_BYTES);
    AUTO_FREE char *scale = entries_clean(text_in(object, "ScaleUnit"), DESCRIPTION_BYTES);
    AUTO_FREE char *description = entries_clean(text_in(object, "BriefDescription"), DESCRIPTION_BYTES);
    struct perf_row row = {name, "", "", scale, description, "", "", false};

    if (!reader->listing->is_perfs)
        note_odd_key(reader->listing, object, line);
    reader->listing->is_perfs = reader->listing->is_perfs || *text_in(object, "EventType");
    if (is_metric)
        return take_metric(reader, object, &row);
    if (!*name && !*text_in(object, "MetricGroup"))
        return reason_set(reader->why, -EINVAL,
                          "the entry on line %zu has neither an EventName nor a MetricName", line);
    return !*name || is_of_kernel(object) ? 0 : take_event(reader, object, row);
}

/* The codes that have more than 32 bits in some of perf's tables. */
static bool may_be_long(const struct perf_row *row)
{
    static const char of_any[] = "?(*,)@(offcore_rsp|config1)=*";
    static const char of_cha[] = "?(*,)umask=@(0|0x[!,][!,][!,][!,][!,][!,]+([!,]))?(,*)";

    return !row->is_metric &&
           (fnmatch(of_any, row->text, FNM_EXTMATCH) == 0 ||
            (text_after(row->pmu, "uncore_cha") && fnmatch(of_cha, row->text, FNM_EXTMATCH) == 0));
}

static bool has_long_code(const struct vec *all)
{
    vec_for_each (const struct gathered, gathered, all)
        for (const char *at = gathered->row->text; !gathered->row->is_metric && (at = strstr(at, "=0x"));)
            if (strtoull(++at, NULL, 16) > UINT32_MAX)
                return true;
    return false;
}

/* perf 6.3 counts with all 64 bits of a term, but lists only the low 32, which are another event's code. */
static void take_rows(struct perf_listing *listing, const struct vec *all)
{
    const bool is_cut = listing->is_perfs && !has_long_code(all);
    const char *first_cut = NULL;
    size_t cut = 0;

    vec_for_each (const struct gathered, gathered, all) {
        struct perf_row row = *gathered->row;

        if (is_cut && may_be_long(&row)) {
            first_cut = cut++ == 0 ? row.name : first_cut;
            continue;
        }
        /* Another machine of the model may have more boxes. */
        if (gathered->is_on_many_boxes)
            row.pmu[length_of_family(row.pmu)] = '\0';
        row.groups = gathered->groups;
        vec_append(&listing->rows, perf_row_copy(&row));
    }
    listing->events -= cut;
    if (first_cut)
        vec_append(
            &listing->left_out,
            alloc_format(
                "%zu events, such as %s, are left out: their codes may have more than 32 bits, and this "
                "perf lists no more of any; perf 6.12 does",
                cut, reason_quote(first_cut).text));
}

int perf_listing_parse(struct perf_listing *listing, const char *text, struct reason *why)
{
    struct reader reader = {.listing = listing, .why = why};
    const int error = entries_read(text_after_byte_order_mark(text), take_object, &reader, why);

    take_rows(listing, &reader.gathered);
    tree_clear(&reader.by_identity);
    vec_for_each (struct gathered, gathered, &reader.gathered) {
        free(gathered->identity);
        free(gathered->groups);
        free(gathered->row);
    }
    vec_free_items(&reader.gathered);
    return error;
}

void perf_listing_clear(struct perf_listing *listing)
{
    vec_free_items(&listing->rows);
    vec_free_items(&listing->left_out);
}
