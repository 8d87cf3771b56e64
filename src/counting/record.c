#include "counting/record.h"

#include <stdlib.h>

#include "counting/total.h"
#include "util/alloc.h"

struct cell {
    struct gauge *gauge;
    struct total total;
};

struct record *record_new(const struct event *event)
{
    struct record *record = alloc_array(1, sizeof(*record));

    record->event = event;
    return record;
}

void record_free(struct record *record)
{
    vec_for_each (struct cell, cell, &record->cells)
        if (cell)
            free(cell->gauge);
    vec_free_items(&record->cells);
    free(record);
}

static struct cell *cell_of(struct record *record, int cpu)
{
    struct cell *cell = vec_get(&record->cells, (size_t)cpu);

    if (!cell) {
        cell = alloc_array(1, sizeof(*cell));
        cell->gauge = gauge_new(record->event);
        vec_put(&record->cells, (size_t)cpu, cell);
    }
    return cell;
}

struct gauge *record_gauge(struct record *record, int cpu)
{
    return cell_of(record, cpu)->gauge;
}

static uint64_t cell_total(struct cell *cell)
{
    total_add(&cell->total, gauge_take(cell->gauge));
    return cell->total.value;
}

uint64_t record_cpu_total(struct record *record, int cpu)
{
    return cell_total(cell_of(record, cpu));
}

uint64_t record_total(struct record *record)
{
    uint64_t sum = 0;

    vec_for_each (struct cell, cell, &record->cells)
        if (cell)
            sum += cell_total(cell);
    return sum;
}

struct reading record_times(const struct record *record)
{
    struct reading sum = {0};

    vec_for_each (const struct cell, cell, &record->cells) {
        const struct reading times = cell ? gauge_times(cell->gauge) : (struct reading){0};

        sum.enabled += times.enabled;
        sum.running += times.running;
    }
    return sum;
}

void record_zero(struct record *record)
{
    vec_for_each (struct cell, cell, &record->cells) {
        if (cell) {
            gauge_zero(cell->gauge);
            cell->total = (struct total){0};
        }
    }
}
