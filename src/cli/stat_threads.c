#include "cli/stat_threads.h"

#include "cli/answers.h"
#include "cli/events.h"

struct row {
    int id; /* first, for tree_by_number() */
    long double serial;
    struct tally tally;
};

static struct row *row_of(struct stat_threads *threads, int id, long double serial)
{
    struct row *row = tree_find(&threads->by_id, &id, tree_by_number);

    if (row && row->serial == serial)
        return row;
    tdelete(&id, &threads->by_id, tree_by_number);
    row = ALLOC(struct row, .id = id, .serial = serial);
    tally_init(&row->tally, &threads->query->columns, threads->from > 0 ? threads->from : INFINITY);
    row->tally.is_watched = threads->from > 0;
    row->tally.report.id = id;
    vec_append(&threads->rows, row);
    return tree_add(&threads->by_id, row, tree_by_number);
}

void stat_threads_take(struct stat_threads *threads, const pmResult *result)
{
    const struct query *query = threads->query;
    AUTO_FREE_ITEMS struct vec instances = {0};

    source_instances(query->pid, &instances);
    vec_for_each (const struct instance, instance, &instances) {
        if (result_number(result, query->pid, instance->id) != threads->pid)
            continue;

        AUTO_FREE struct sample *sample = query_sample(query, result, instance->id);
        /* It had ended before the start. */
        if (threads->from == 0 && sample->has_ended)
            row_of(threads, instance->id, sample->serial)->tally.report.id = 0;

        struct tally *tally = &row_of(threads, instance->id, sample->serial)->tally;
        tally_take(tally, sample);
        free(tally->report.name);
        tally->report.name = alloc_text(instance->name);
    }
    if (threads->from == 0)
        threads->from = source_seconds(&result->timestamp);
}

static void note_rest(const struct ranking *ranking, struct report *whole)
{
    const struct column *column = ranking->columns->items[0];
    const struct total *total = answers_find_total(whole, column->event);
    AUTO_FREE char *label = events_label(column->event);
    long double rest = total ? total->value : NAN;

    vec_for_each (const struct report, row, &ranking->rows)
        rest -= fmaxl(((const struct total *)row->totals.items[0])->value, 0);
    if (total && rest > total->value / 100)
        vec_append(&whole->notes, alloc_format("The threads lack %.0Lf%% of %s: that is in child processes, "
                                               "or in threads for which the agent had no room.",
                                               100 * rest / total->value, label));
}

void stat_threads_finish(struct stat_threads *threads, struct report *whole)
{
    threads->ranking = (struct ranking){.columns = &threads->query->columns,
                                        .rows_of = ROWS_OF_THREADS,
                                        .shows_totals = true,
                                        .seconds = whole->elapsed};
    vec_for_each (struct row, row, &threads->rows) {
        struct report *report = &row->tally.report;

        if (report->id == 0)
            continue;
        tally_finish(&row->tally);
        vec_for_each (struct total, total, &report->totals)
            if (isnan(total->value))
                total->why_none = alloc_text("it had no value for this thread at the start or at the end");
        report->elapsed = whole->elapsed;
        answers_work_out(report);
        vec_append(&threads->ranking.rows, report);
    }
    vec_sort(&threads->ranking.rows, report_compare_rows);
    note_rest(&threads->ranking, whole);
}

void stat_threads_clear(struct stat_threads *threads)
{
    tree_clear(&threads->by_id);
    vec_for_each (struct row, row, &threads->rows)
        tally_clear(&row->tally);
    vec_free_items(&threads->rows);
    vec_clear(&threads->ranking.rows);
}
