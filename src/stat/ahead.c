#include "stat/ahead.h"

#include <math.h>

#include "stat/read.h"
#include "util/prefetch.h"

enum {
    /* Fewer values stay in the cache in any order. */
    LEAST_VALUES = 512
};

struct row {
    uint64_t generation;
    const struct evsel *evsel;
    const struct sets *sets;
    int end;
    long double values[]; /* by CPU; NAN for none */
};

/* Unless the event does not count, or has been added already. */
static void add_row(struct collector *collector, const struct event *event, int end, struct vec *rows)
{
    const struct evsel *evsel = evsels_find(&collector->evsels, event);
    struct row *row = evsel ? table_get(&collector->ahead, evsel->slot) : NULL;

    if (!evsel || evsel->counting_since == 0 || (row && row->generation == collector->env.generation))
        return;
    if (!row || row->end != end)
        row = table_put(&collector->ahead, evsel->slot,
                        alloc_resize(row, 1, sizeof(*row) + (size_t)end * sizeof(*row->values)));
    *row =
        (struct row){collector->env.generation, evsel, collector_machine_sets(collector, evsel->event), end};
    vec_append(rows, row);
}

/* What the next CPUs need arrives while this one is read. */
HINT void prefetch_next(const struct counts *counts, const struct row *row, int cpu)
{
    const struct backend *backend = row->sets->model.backend;
    const struct table *later = table_get(&counts->by_cpu, (size_t)cpu + 2);

    if (later)
        prefetch_slot(later, row->evsel->slot);
    prefetch(counts_find(counts, cpu + 1, row->evsel), sizeof(struct count) + sizeof(struct scaler));
    if (backend->prefetch)
        backend->prefetch(row->sets, cpu, row->evsel);
}

bool ahead_pays(const struct collector *collector, size_t events)
{
    return events > 1 && events * (size_t)host_online(collector->env.host)->end >= LEAST_VALUES;
}

void ahead_read(struct collector *collector, const struct vec *events)
{
    const struct host *host = collector->env.host;
    const int end = host_online(host)->end;
    AUTO_CLEAR struct vec rows = {0};
    struct reason why;

    vec_for_each (const struct event, event, events)
        add_row(collector, event, end, &rows);
    for (int cpu = 0; cpu < end; cpu++) {
        vec_for_each (struct row, row, &rows) {
            prefetch_next(&collector->counts, row, cpu);
            if (!event_covers(row->evsel->event, host, cpu) ||
                read_cpu(collector, row->sets, row->evsel, cpu, &row->values[cpu], &why) != STATE_COUNTING)
                row->values[cpu] = NAN;
        }
    }
}

bool ahead_find(const struct collector *collector, const struct evsel *evsel, int cpu, long double *value)
{
    const struct row *row = table_get(&collector->ahead, evsel->slot);

    if (!row || row->generation != collector->env.generation || cpu >= row->end || isnan(row->values[cpu]))
        return false;
    *value = row->values[cpu];
    return true;
}

void ahead_clear(struct collector *collector)
{
    table_free_items(&collector->ahead);
}
