#include "cli/top_interval.h"

#include "cli/pod_names.h"

#define ABOUT_ONE 1.02

static void free_row(struct row *row)
{
    tally_clear(&row->tally);
    free(row->name);
    free(row);
}

void interval_clear(struct interval *interval)
{
    vec_for_each (struct row, row, &interval->rows)
        free_row(row);
    vec_clear(&interval->rows);
    free(interval->trouble);
    *interval = (struct interval){.start = NAN};
}

/* A container is shown only once it has its names, and may by then have the counts of many intervals. */
static struct row *new_row(const struct top *top, const struct interval *interval, int id,
                           const struct sample *sample)
{
    struct row *row = ALLOC(struct row, .id = id);

    tally_init(&row->tally, &top->query.columns, isnan(interval->start) ? INFINITY : interval->start);
    row->tally.is_watched =
        !isnan(interval->start) && !(sample->elapsed > ABOUT_ONE * (sample->time - interval->start));
    return row;
}

/* The agent is asked for thousands of sentences only when one is needed. */
static char *describe_trouble(const struct top *top, const pmResult *result, const struct instance *instance)
{
    AUTO_CLEAR_STATE struct state state = state_read(result, top->query.state, instance->id);
    AUTO_FREE_RESULT pmResult *texts =
        state.text || source_is_archive() ? NULL : source_fetch(&VEC_OF(top->query.state.text));

    if (texts)
        state.text = result_text(texts, top->query.state.text, instance->id);
    return alloc_format("%s has no value: %s", pod_names_title(instance->name), state_words(&state));
}

/* Another cgroup can have the same id, and another process the same PID. */
static bool is_same_target(const struct top *top, const struct row *row, const struct sample *sample,
                           const char *name)
{
    const bool has_same_name = strcmp(row->name, name) == 0;

    if (top->command->cgroups)
        return has_same_name;
    if (!isnan(sample->serial))
        return sample->serial == row->tally.last->serial;
    /* In an older archive, only the end of the first one tells. */
    return !row->tally.has_ended || (sample->has_ended && has_same_name);
}

static void take_targets(const struct top *top, struct interval *interval, const pmResult *result)
{
    AUTO_FREE_ITEMS struct vec instances = {0};
    AUTO_CLEAR struct vec earlier = interval->rows;
    void *by_id = NULL;
    size_t kept = 0;

    interval->rows = (struct vec){0};
    vec_for_each (struct row, row, &earlier)
        tree_add(&by_id, row, tree_by_number);
    source_instances(query_of_targets(&top->query), &instances);
    vec_for_each (const struct instance, instance, &instances) {
        AUTO_FREE struct sample *sample = query_sample(&top->query, result, instance->id);
        const bool has_name = query_has_name(&top->query, result, instance);
        const char *name = has_name ? instance->name : "(a cgroup whose name the archive lacks)";
        struct row *row = tree_find(&by_id, instance, tree_by_number);

        if (!sample->is_there ||
            (top->command->threads && result_number(result, top->query.pid, instance->id) != top->target.pid))
            continue;
        if (row && is_same_target(top, row, sample, name)) {
            tdelete(row, &by_id, tree_by_number);
            kept++;
        } else {
            row = new_row(top, interval, instance->id, sample);
        }
        query_take_pod(&top->query, result, instance);
        free(row->name);
        row->name = alloc_text(name);
        tally_take(&row->tally, sample);
        vec_append(&interval->rows, row);
        interval->has_values = interval->has_values || !isnan(sample->events[0].total);
        if (!interval->trouble && isnan(sample->events[0].total) && sample->has_state && !sample->has_ended)
            interval->trouble = describe_trouble(top, result, instance);
    }
    interval->was_restarted =
        interval->was_restarted || (!top->command->cgroups && !isnan(interval->start) && kept == 0);
    vec_for_each (struct row, row, &earlier)
        if (tree_find(&by_id, row, tree_by_number)) {
            tdelete(row, &by_id, tree_by_number);
            free_row(row);
        }
}

void interval_take(struct top *top, struct interval *interval, const pmResult *result)
{
    AUTO_FREE struct sample *machine = query_sample(&top->machine_query, result, 0);

    free(interval->trouble);
    interval->trouble = NULL;
    take_targets(top, interval, result);
    if (isnan(interval->start))
        tally_skip(&top->machine, machine);
    else
        tally_take(&top->machine, machine);
    interval->end = machine->time;
    interval->idle[1] = result_number(result, top->idle, 0);
    interval->missed[1] = result_number(result, top->query.missed, 0);
}

void interval_begin_next(struct top *top, struct interval *interval)
{
    vec_for_each (struct row, row, &interval->rows)
        tally_restart(&row->tally);
    tally_restart(&top->machine);
    interval->start = interval->end;
    interval->was_restarted = interval->has_values = false;
    interval->idle[0] = interval->idle[1];
    interval->missed[0] = interval->missed[1];
}
