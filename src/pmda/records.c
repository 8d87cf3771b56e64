/*
 * papi.overflow.records. Each client gets every record once, from its first fetch on.
 *
 * The records are packed with libpcp_pmda's event arrays, but wait in the threshold's own backlog: with two
 * clients, PCP 6.0.3's event queues give the faster one duplicates and the slower one nothing.
 */
#include "pmda/requests.h"

static bool is_set(const struct agent *agent, uint64_t serial)
{
    vec_for_each (const struct threshold, threshold, &agent->collector->thresholds)
        if (threshold->serial == serial)
            return true;
    return false;
}

static struct cursor *cursor_of(const struct agent *agent, const struct threshold *threshold)
{
    struct cursor *cursors = agent->client->cursors;
    size_t spare = 0;

    for (size_t i = 0; i < THRESHOLD_LIMIT; i++) {
        if (cursors[i].serial == threshold->serial)
            return &cursors[i];
        if (!is_set(agent, cursors[i].serial))
            spare = i;
    }
    cursors[spare] =
        (struct cursor){threshold->serial, agent->client->follows_records ? 0 : threshold->taken};
    return &cursors[spare];
}

static struct timeval timeval_of(uint64_t time)
{
    return (struct timeval){(time_t)(time / SECOND), (suseconds_t)(time % SECOND / 1000)};
}

static int add_record(const struct agent *agent, int array, const struct event *event,
                      const struct overflow_record *record, uint64_t offset)
{
    AUTO_FREE char *command = escape_text(record->command, " ,");
    struct timeval time = timeval_of(record->time + offset);
    /* From PARAM_EVENT on. */
    pmAtomValue values[] = {{.cp = event->name},
                            {.ul = (uint32_t)record->cpu},
                            {.ul = (uint32_t)record->pid},
                            {.cp = command},
                            {.ull = record->address}};
    int error = pmdaEventAddRecord(array, &time, PM_EVENT_FLAG_POINT);

    for (enum fixed id = PARAM_EVENT; id <= PARAM_ADDRESS && error >= 0; id++)
        if (record->pid >= 0 || (id != PARAM_PID && id != PARAM_COMMAND))
            error = pmdaEventAddParam(array, fixed_desc(agent, &fixed_metrics[id]).pmid,
                                      fixed_metrics[id].type, &values[id - PARAM_EVENT]);
    return error;
}

static int pack(const struct agent *agent, int array, const struct threshold *threshold, uint64_t next)
{
    const uint64_t offset = clock_epoch_offset();
    int error = 0;

    if (threshold->taken - next > THRESHOLD_BACKLOG) {
        const uint64_t missed = threshold->taken - next - THRESHOLD_BACKLOG;
        struct timeval time =
            timeval_of(threshold_record(threshold, threshold->taken - THRESHOLD_BACKLOG)->time + offset);

        error = pmdaEventAddMissedRecord(array, &time, missed > INT32_MAX ? INT32_MAX : (int)missed);
        next += missed;
    }
    for (; next < threshold->taken && error >= 0; next++)
        error = add_record(agent, array, threshold->event, threshold_record(threshold, next), offset);
    return error;
}

int records_fetch(struct agent *agent, const struct threshold *threshold, pmAtomValue *value)
{
    struct cursor *cursor = cursor_of(agent, threshold);

    if (cursor->next == threshold->taken)
        return 0;

    const int array = pmdaEventNewArray();
    if (array < 0)
        return array;
    vec_append(&agent->record_arrays, ALLOC(int, array));

    const int error = pack(agent, array, threshold, cursor->next);
    if (error < 0)
        return error;
    cursor->next = threshold->taken;
    value->vbp = (pmValueBlock *)pmdaEventGetAddr(array);
    return 1;
}

void records_release(struct agent *agent)
{
    vec_for_each (const int, array, &agent->record_arrays)
        pmdaEventReleaseArray(*array);
    vec_free_items(&agent->record_arrays);
}
