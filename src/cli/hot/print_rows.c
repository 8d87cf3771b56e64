/* A profile as a table or as JSON, with a row for each thread and function. */
#include <inttypes.h>
#include <math.h>

#include "cli/events.h"
#include "cli/hot/lines.h"
#include "cli/hot/print.h"
#include "cli/json.h"
#include "cli/pod_names.h"

/* Of a row, for a stack to be in the table. */
#define LEAST_PART 0.1

enum {
    STACKS_IN_TEXT = 3,
    STACKS_IN_JSON = 10,
    CALLERS_IN_TEXT = 12,
};

struct row {
    const struct place *place;
    const struct owner *owner;
    uint64_t records;
    double events;
    struct vec sums;
};

static int compare_places(const void *a, const void *b)
{
    return tree_by_address(((const struct row *)a)->place, ((const struct row *)b)->place);
}

static int compare_rows(const void *a, const void *b)
{
    const struct row *left = *(const struct row *const *)a;
    const struct row *right = *(const struct row *const *)b;
    const int order = strcmp(left->place->function, right->place->function);

    if (left->events != right->events)
        return left->events < right->events ? 1 : -1;
    return order ? order : COMPARE(left->owner->tid, right->owner->tid);
}

static void add_rows(const struct owner *owner, struct vec *rows)
{
    AUTO_CLEAR struct vec sums = {0};
    void *by_place = NULL;

    tree_list(owner->sums, &sums);
    vec_for_each (const struct stack_sum, sum, &sums) {
        const struct row key = {.place = place_final(sum->call->place), .owner = owner};
        struct row *row = tree_find(&by_place, &key, compare_places);

        if (!row)
            vec_append(rows, row = tree_add(&by_place, ALLOC_COPY(key), compare_places));
        row->records += sum->records;
        row->events += sum->events;
        vec_append(&row->sums, sum);
    }
    tree_clear(&by_place);
}

/* The busiest first. */
static void list_rows(const struct profile *profile, struct vec *rows)
{
    AUTO_CLEAR struct vec owners = {0};

    tree_list(profile->owners, &owners);
    vec_for_each (const struct owner, owner, &owners)
        add_rows(owner, rows);
    vec_sort(rows, compare_rows);
}

static void free_rows(struct vec *rows)
{
    vec_for_each (struct row, row, rows)
        vec_clear(&row->sums);
    vec_free_items(rows);
}

static int compare_events(const void *a, const void *b)
{
    const double left = (*(const struct line *const *)a)->events;
    const double right = (*(const struct line *const *)b)->events;

    return COMPARE(right, left);
}

static void list_stacks(const struct row *row, struct lines *lines)
{
    vec_for_each (const struct stack_sum, sum, &row->sums)
        lines_add(lines, row->owner, sum, false);
    lines_merge(lines);
    vec_sort(&lines->all, compare_events);
}

static double percent_of(const struct profile *profile, double events)
{
    return profile->events > 0 ? 100 * events / profile->events : 0;
}

/* The kernel's own calls are left out, but for the nearest, so that the program's are in sight. */
static void print_callers(const struct profile *profile, const struct line *line, FILE *out)
{
    AUTO_FREE char *share = alloc_format("%.1f%%", percent_of(profile, line->events));
    AUTO_FREE char *callers = NULL;
    const bool has_program = line->labels[0]->code != CODE_KERNEL;
    bool is_skipping = false;
    size_t shown = 0;

    for (size_t i = line->count - 1; i-- > 0;) {
        const struct label *label = line->labels[i];
        const bool skips = (shown >= CALLERS_IN_TEXT && label->code != CODE_NONE) ||
                           (has_program && label->code == CODE_KERNEL && shown >= 2);

        if (!skips || !is_skipping)
            alloc_append(&callers, " < %s", skips ? "..." : label->text);
        is_skipping = skips;
        shown += !skips;
        if (strcmp(label->text, "main") == 0)
            break;
    }
    if (callers)
        output_line(out, "%16s%s", share, callers);
}

/* As the agent spells it. The caller frees it. */
static char *name_of(const char *raw)
{
    return strcmp(raw, UNKNOWN) == 0 ? alloc_text(raw) : escape_text(raw, " ,");
}

static void print_row(const struct profile *profile, const struct row *row, FILE *out)
{
    const struct owner *owner = row->owner;
    AUTO_FREE char *share = alloc_format("%.1f%%", percent_of(profile, row->events));
    AUTO_FREE char *pid = owner->pid ? alloc_format("%d", owner->pid) : alloc_text("-");
    AUTO_FREE char *tid = owner->tid ? alloc_format("%d", owner->tid) : alloc_text("-");
    AUTO_FREE char *name = name_of(owner->command);
    AUTO_FREE char *thread = name_of(owner->thread);
    const bool shows_container =
        owner->container && !(profile->cgroup && strcmp(profile->cgroup, owner->container) == 0);
    struct lines lines = {0};

    if (strcmp(name, thread) != 0)
        alloc_append(&name, "/%s", thread);
    output_line(out, "%7s %8" PRIu64 " %7s %7s  %-15s  %-32s  %s%s%s", share, row->records, pid, tid, name,
                row->place->function, row->place->object, shows_container ? ", in " : "",
                shows_container ? pod_names_title(owner->container) : "");
    if (profile->has_calls)
        list_stacks(row, &lines);
    vec_for_each (const struct line, line, &lines.all)
        if (line_index == 0 || (line_index < STACKS_IN_TEXT && line->events >= LEAST_PART * row->events))
            print_callers(profile, line, out);
    lines_clear(&lines);
}

char *print_profile_title(const struct profile *profile)
{
    AUTO_FREE char *label = events_label(profile->event);
    char *title = alloc_text(label);

    if (pod_names_of(profile->cgroup))
        alloc_append(&title, " of %s", pod_names_title(profile->cgroup));
    if (profile_period(profile) > 0)
        alloc_append(&title, ", one record for every %.0f", profile_period(profile));
    alloc_append(&title, ", for %.1f s: %" PRIu64 " records, %" PRIu64 " lost", profile->seconds,
                 profile->records + profile->idle, profile->lost);
    return title;
}

void print_profile_text(const struct profile *profile, size_t rows, FILE *out)
{
    AUTO_FREE char *title = print_profile_title(profile);
    struct vec all = {0};

    list_rows(profile, &all);
    output_line(out, "%s", title);
    fprintf(out, "\n%7s %8s %7s %7s  %-15s  %-32s  %s\n", "share", "records", "PID", "TID", "command/thread",
            "function", "object");
    for (size_t i = 0; i < MIN(all.count, rows); i++)
        print_row(profile, all.items[i], out);
    if (profile->notes.count > 0)
        fputc('\n', out);
    vec_for_each (const char, note, &profile->notes)
        output_line(out, "%s", note);
    free_rows(&all);
}

static json_t *stacks_as_json(const struct profile *profile, const struct row *row)
{
    json_t *stacks = json_array();
    struct lines lines = {0};

    list_stacks(row, &lines);
    for (size_t i = 0; i < MIN(lines.all.count, STACKS_IN_JSON); i++) {
        const struct line *line = lines.all.items[i];
        const bool is_cut = line->labels[0]->code == CODE_NONE;
        json_t *calls = json_array();

        for (size_t j = is_cut; j < line->count; j++)
            json_array_append_new(calls, json_string(line->labels[j]->text));
        json_array_append_new(stacks, json_pack("{so sb so so}", "calls", calls, "cut", is_cut, "records",
                                                json_from_number(line->records), "percent",
                                                json_from_number(percent_of(profile, line->events))));
    }
    lines_clear(&lines);
    return stacks;
}

static json_t *row_as_json(const struct profile *profile, const struct row *row)
{
    const struct owner *owner = row->owner;
    AUTO_FREE char *command = name_of(owner->command);
    AUTO_FREE char *thread = name_of(owner->thread);
    json_t *object = json_pack(
        "{so so so so so so so so}", "function", json_from_text(row->place->function), "object",
        json_from_text(row->place->object), "command", json_from_text(command), "pid",
        owner->pid ? json_integer(owner->pid) : json_null(), "tid",
        owner->tid ? json_integer(owner->tid) : json_null(), "thread", json_from_text(thread), "records",
        json_from_number(row->records), "percent", json_from_number(percent_of(profile, row->events)));

    if (profile->has_calls)
        json_object_set_new(object, "stacks", stacks_as_json(profile, row));
    return json_add_pod(object, owner->container);
}

void print_profile_json(const struct profile *profile, size_t rows, FILE *out)
{
    const double period = round(profile_period(profile));
    json_t *functions = json_array();
    struct vec all = {0};

    list_rows(profile, &all);
    for (size_t i = 0; i < MIN(all.count, rows); i++)
        json_array_append_new(functions, row_as_json(profile, all.items[i]));
    json_print(
        json_add_pod(json_pack("{so so so so so so so so so so}", "event", json_from_text(profile->event),
                               "period", json_from_number(period > 0 ? period : NAN), "seconds",
                               json_from_number(profile->seconds), "records",
                               json_from_number(profile->records + profile->idle), "lost",
                               json_from_number(profile->lost), "throttled",
                               json_from_number(profile->throttles), "idle", json_from_number(profile->idle),
                               "cut", profile->has_calls ? json_from_number(profile->cut) : json_null(),
                               "functions", functions, "notes", json_from_texts(&profile->notes)),
                     profile->cgroup),
        out);
    free_rows(&all);
}
