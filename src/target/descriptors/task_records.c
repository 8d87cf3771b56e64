#include "target/descriptors/task_records.h"

#include "sys/perf_explain.h"
#include "sys/ring.h"

/* Room for 1,600 records. The agent wakes when a quarter of it is used. */
enum {
    RING_BYTES = 65536
};

/* The last word of each is the time. */
union raw_record {
    struct perf_event_header header;
    struct {
        struct perf_event_header header;
        pid_t pid, parent, thread, parent_thread;
    } task;
    struct {
        struct perf_event_header header;
        pid_t pid, thread;
        char command[COMMAND_SIZE];
    } comm;
    uint64_t words[5];
};

static void take_record(struct task_records *records, const union raw_record *raw, uint64_t time)
{
    const uint32_t type = raw->header.type;

    records->gaps += type == PERF_RECORD_LOST;
    if (type != PERF_RECORD_FORK && type != PERF_RECORD_EXIT && type != PERF_RECORD_COMM)
        return;

    struct task_record *record = ALLOC(struct task_record, .time = time, .type = type, .pid = raw->task.pid);
    if (type == PERF_RECORD_COMM) {
        record->is_main_thread = raw->comm.thread == raw->comm.pid;
        record->is_exec = raw->header.misc & PERF_RECORD_MISC_COMM_EXEC;
        snprintf(record->command, COMMAND_SIZE, "%.*s", COMMAND_SIZE - 1, raw->comm.command);
    } else {
        record->is_main_thread = raw->task.thread == raw->task.pid;
        record->parent = raw->task.parent;
    }
    vec_append(&records->taken, record);
}

static void take_ring(struct task_records *records, const struct ring *ring, uint64_t until)
{
    union raw_record raw;

    records->gaps += ring_is_full(ring, 2 * sizeof(raw));
    while (ring_peek(ring, &raw.header, sizeof(raw))) {
        const uint64_t time = raw.header.size <= sizeof(raw) ? raw.words[raw.header.size / 8 - 1] : 0;

        if (time > until)
            return;
        take_record(records, &raw, time);
        ring_pop(ring, &raw.header);
    }
}

static int update(struct counter_set *set, const struct evlist *wanted, struct reason *why)
{
    struct task_records *records = set->owner;
    struct ring ring;

    if (!wanted && set->state) {
        take_ring(records, set->state, clock_now());
        ring_close(set->state);
        free(set->state);
        set->state = NULL;
    }
    if (!wanted || set->state)
        return 0;

    int error =
        ring_open(&ring, perf_open_task_records(set->cpu, RING_BYTES / 4), RING_BYTES, set->env->rings_fd);
    if (error < 0) {
        error = perf_explain(error, &perf_dummy, set->cpu, why);
        return reason_set(why, error, "the agent cannot follow new threads: %s", why->text);
    }
    set->state = ALLOC_COPY(ring);
    records->gaps++;
    return 0;
}

void task_records_init(struct task_records *records, struct backend_env *env)
{
    static const struct backend backend = {.per_cpu = true, .update = update};

    *records = (struct task_records){.sets.model = {.backend = &backend, .env = env, .owner = records}};
}

bool task_records_are_open(const struct task_records *records)
{
    cpu_list_for_each (cpu, host_online(records->sets.model.env->host)) {
        const struct counter_set *set = table_get(&records->sets.by_cpu, (size_t)cpu);

        if (!set || !set->state)
            return false;
    }
    return true;
}

static int compare_times(const void *a, const void *b)
{
    const uint64_t left = (*(const struct task_record *const *)a)->time;
    const uint64_t right = (*(const struct task_record *const *)b)->time;

    return COMPARE(left, right);
}

void task_records_take(struct task_records *records)
{
    /* A later record waits for the next call, as what led to it may be in a ring that was read before. */
    const uint64_t until = records->sets.by_cpu.slots.count > 0 ? clock_now() : 0;

    table_for_each (const struct counter_set, set, &records->sets.by_cpu)
        if (set->state)
            take_ring(records, set->state, until);
    vec_sort(&records->taken, compare_times);
}
