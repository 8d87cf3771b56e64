#include "cli/job/series.h"

#include "cli/answers.h"

enum {
    /* A chart is about as many pixels wide. */
    POINT_LIMIT = 256
};

struct point {
    double start;
    double end;
    double seconds; /* of that time in which the target was there */
    double growths[];
};

static void absorb(struct point *point, struct point *next, size_t columns)
{
    point->end = next->end;
    point->seconds += next->seconds;
    for (size_t i = 0; i < columns; i++)
        point->growths[i] += next->growths[i];
    free(next);
}

static void halve(struct series *series, size_t columns)
{
    void **points = series->points.items;

    series->points.count /= 2;
    for (size_t i = 0; i < series->points.count; i++) {
        absorb(points[2 * i], points[2 * i + 1], columns);
        points[i] = points[2 * i];
    }
    series->halvings++;
}

void series_take(struct series *series, const struct tally *tally, double start, double end)
{
    const size_t columns = tally->columns->count;
    struct point *point = alloc_array(1, sizeof(*point) + columns * sizeof(*point->growths));

    *point = (struct point){start, end, end - start};
    for (size_t i = 0; i < columns; i++)
        point->growths[i] = tally->marks[i].growth;
    if (series->points.count > 0 && series->in_last < 1U << series->halvings) {
        absorb(series->points.items[series->points.count - 1], point, columns);
        series->in_last++;
        return;
    }
    if (series->points.count == POINT_LIMIT)
        halve(series, columns);
    vec_append(&series->points, point);
    series->in_last = 1;
}

void series_finish(struct series *series, const struct vec *columns, struct vec *moments)
{
    static const char *const names[COURSE_COUNT] = {"cpus",
                                                    "ipc",
                                                    "topdown.retiring",
                                                    "topdown.bad_speculation",
                                                    "topdown.frontend_bound",
                                                    "topdown.backend_bound",
                                                    "flops",
                                                    "memory_read",
                                                    "memory_write",
                                                    "power_package"};
    struct report report;

    report_init(&report, columns);
    vec_for_each (const struct point, point, &series->points) {
        struct moment *moment = ALLOC(struct moment, .start = point->start, .end = point->end);

        report.elapsed = point->seconds;
        vec_for_each (struct total, total, &report.totals)
            total->value = point->growths[total_index];
        for (enum course course = 0; course < COURSE_COUNT; course++)
            moment->values[course] = answers_compute(&report, formula_named(names[course]));
        vec_append(moments, moment);
    }
    report_clear(&report);
    vec_free_items(&series->points);
}
