#include "sample/threshold.h"

#include <inttypes.h>

#include "sys/perf_explain.h"
#include "sys/ring.h"
#include "util/pid_namespace.h"

enum {
    /* Below this a hardware event or a clock would interrupt a CPU all the time. */
    LEAST_FAST_PERIOD = 10000,
    /* Overflows in one second; past either, recording stops until the second is over. */
    CPU_RATE_LIMIT = 5000,
    RATE_LIMIT = 100000,
    /* Room for 1,024 records. */
    RING_BYTES = 32768,
    /* One block for the whole backlog would leave a large hole in the heap when a threshold goes. */
    CHUNK_RECORDS = 256,
};

/* The last look at a process is good for its records of the next moment, and for any after its exit. */
#define COMMAND_FRESH (5 * MILLISECOND)

/* The state of a counter set. */
struct sampler {
    struct ring ring;
    uint64_t period;
    uint64_t in_this_second;
    struct overflow_record last; /* the latest whose process was looked up */
};

union raw_record {
    struct perf_event_header header;
    struct {
        struct perf_event_header header;
        uint64_t address;
        pid_t pid, thread;
        uint64_t time;
    } sample;
    struct {
        struct perf_event_header header;
        uint64_t id, count;
    } lost;
};

static int explain(int error, const struct event *event, int cpu, struct reason *why)
{
    error = perf_explain(error, &event->operands[0].encoding, cpu, why);
    return reason_set(why, error, "%s can have no threshold: %s", event->name, why->text);
}

uint64_t threshold_least_period(const struct event *event)
{
    operand_for_each (const struct operand, operand, event)
        if (!encoding_is_software(&operand->encoding) || encoding_is_clock(&operand->encoding))
            return LEAST_FAST_PERIOD;
    return 1;
}

int threshold_check(const struct event *event, uint64_t period, const struct host *host, struct reason *why)
{
    if (!event_follows_tasks(event))
        return reason_set(why, -EOPNOTSUPP, "%s does not happen in a process, so it can have no threshold",
                          event->name);
    if (event->operand_count != 1 || event->operands[0].weight != 1)
        return reason_set(why, -EOPNOTSUPP,
                          "%s is a formula; set the threshold on one of its operands (see pminfo -T)",
                          event->name);

    const struct encoding *encoding = &event->operands[0].encoding;
    if (period < threshold_least_period(event))
        return reason_set(why, -EINVAL,
                          "a threshold of %" PRIu64 " on %s would flood the machine; use at least %d", period,
                          event->name, LEAST_FAST_PERIOD);

    /* Not every PMU can interrupt. */
    cpu_list_for_each (cpu, host_online(host)) {
        if (encoding_is_software(encoding) || !event_covers(event, host, cpu))
            continue;

        const int fd = perf_open_sampler(encoding, period, cpu);
        perf_sys_close(fd);
        return fd < 0 ? explain(fd, event, cpu, why) : 0;
    }
    return 0;
}

static void name_process(const struct threshold *threshold, struct sampler *sampler,
                         struct overflow_record *record)
{
    const bool is_same = sampler->last.time > 0 && sampler->last.pid == record->pid;
    struct process_stat stat = {.command = "swapper"};

    /* The kernel gives 0 for every process outside the agent's PID namespace too. */
    if (record->pid == 0 && !threshold->sees_all_pids)
        record->pid = -1;
    if (record->pid < 0 || !threshold->has_own_proc)
        return;
    if (is_same)
        memcpy(record->command, sampler->last.command, COMMAND_SIZE);
    if (is_same && record->time <= sampler->last.time + COMMAND_FRESH)
        return;
    if (record->pid == 0 || threads_stat(record->pid, &stat) == 0)
        memcpy(record->command, stat.command, COMMAND_SIZE);
    sampler->last = *record;
}

struct overflow_record *threshold_record(const struct threshold *threshold, uint64_t number)
{
    struct overflow_record *chunk = table_get(&threshold->chunks, number % THRESHOLD_BACKLOG / CHUNK_RECORDS);

    return &chunk[number % CHUNK_RECORDS];
}

static struct overflow_record *add_record(struct threshold *threshold)
{
    if (threshold->taken < THRESHOLD_BACKLOG && threshold->taken % CHUNK_RECORDS == 0)
        table_put(&threshold->chunks, threshold->taken / CHUNK_RECORDS,
                  alloc_array(CHUNK_RECORDS, sizeof(struct overflow_record)));
    return threshold_record(threshold, threshold->taken++);
}

/* Returns how many overflows it learnt of. A ring that fills as fast as it is read must not hold it up. */
static uint64_t drain_set(const struct counter_set *set)
{
    struct threshold *threshold = set->owner;
    struct sampler *sampler = set->state;
    const uint64_t before = threshold->taken + threshold->lost;
    union raw_record raw;

    for (int i = 0; i < CPU_RATE_LIMIT && ring_peek(&sampler->ring, &raw.header, sizeof(raw)); i++) {
        ring_pop(&sampler->ring, &raw.header);
        if (raw.header.type == PERF_RECORD_LOST) {
            threshold->lost += raw.lost.count;
        } else if (raw.header.type == PERF_RECORD_THROTTLE) {
            threshold->throttles++;
        } else if (raw.header.type == PERF_RECORD_SAMPLE) {
            struct overflow_record *record = add_record(threshold);

            *record =
                (struct overflow_record){raw.sample.time, raw.sample.address, raw.sample.pid, set->cpu, ""};
            name_process(threshold, sampler, record);
        }
    }
    return threshold->taken + threshold->lost - before;
}

static int update(struct counter_set *set, const struct evlist *wanted, struct reason *why)
{
    const struct threshold *threshold = set->owner;
    const bool is_wanted = wanted && event_covers(threshold->event, set->env->host, set->cpu);
    struct sampler *sampler = set->state;
    struct ring ring;

    if (sampler && (!is_wanted || sampler->period != threshold->period)) {
        drain_set(set);
        ring_close(&sampler->ring);
        free(sampler);
        set->state = NULL;
    }
    if (!is_wanted || set->state)
        return 0;

    const int fd = perf_open_sampler(&threshold->event->operands[0].encoding, threshold->period, set->cpu);
    int error = ring_open(&ring, fd, RING_BYTES, set->env->rings_fd);
    if (error < 0)
        return explain(error, threshold->event, set->cpu, why);
    error = perf_sys_enable(ring.fd, !threshold->throttled);
    if (error < 0) {
        ring_close(&ring);
        return explain(error, threshold->event, set->cpu, why);
    }
    set->state = ALLOC(struct sampler, .ring = ring, .period = threshold->period);
    return 0;
}

struct threshold *threshold_new(struct backend_env *env, const struct event *event, uint64_t serial)
{
    static const struct backend backend = {.per_cpu = true, .update = update};
    struct threshold *threshold = ALLOC(struct threshold, .event = event, .serial = serial);

    threshold->sees_all_pids = pid_namespace_is_first();
    threshold->has_own_proc = pid_namespace_has_proc();
    threshold->sets.model = (struct counter_set){.backend = &backend, .env = env, .owner = threshold};
    return threshold;
}

void threshold_free(struct threshold *threshold)
{
    table_free_items(&threshold->chunks);
    free(threshold);
}

static void set_throttled(struct threshold *threshold, bool throttled)
{
    threshold->throttled = throttled;
    table_for_each (struct counter_set, set, &threshold->sets.by_cpu)
        if (set->state)
            perf_sys_enable(((struct sampler *)set->state)->ring.fd, !throttled);
}

bool threshold_drain(struct threshold *threshold, uint64_t now)
{
    const bool is_new_second = now >= threshold->second_ends_at;
    bool floods = false;
    bool took = false;

    if (is_new_second) {
        threshold->second_ends_at = now + SECOND;
        threshold->in_this_second = 0;
    }
    if (is_new_second && threshold->throttled)
        set_throttled(threshold, false);
    table_for_each (const struct counter_set, set, &threshold->sets.by_cpu) {
        struct sampler *sampler = set->state;

        if (!sampler)
            continue;

        const uint64_t count = drain_set(set);
        sampler->in_this_second = count + (is_new_second ? 0 : sampler->in_this_second);
        threshold->in_this_second += count;
        floods = floods || sampler->in_this_second > CPU_RATE_LIMIT || threshold->in_this_second > RATE_LIMIT;
        took = took || count > 0;
    }
    if (floods && !threshold->throttled) {
        threshold->throttles++;
        set_throttled(threshold, true);
    }
    return took;
}

enum state_code threshold_describe(const struct threshold *threshold, struct reason *words)
{
    const char *trouble = NULL;
    struct reading sum = {0};

    table_for_each (const struct counter_set, set, &threshold->sets.by_cpu) {
        struct reading reading = {0};

        if (set->state)
            perf_read(((const struct sampler *)set->state)->ring.fd, &reading);
        sum.enabled += reading.enabled;
        sum.running += reading.running;
        trouble = set->error_text ? set->error_text : trouble;
    }
    if (!threshold->sets.wanted)
        return STATE_SAY(words, STATE_PAUSED, WORD_PAUSED);
    if (trouble)
        return STATE_SAY(words, STATE_FAILED, "%s", trouble);
    if (threshold->sets.pending)
        return STATE_SAY(words, STATE_OPENING, "its counters are still being opened");
    if (threshold->throttled)
        return STATE_SAY(words, STATE_THROTTLED,
                         WORD_THROTTLED
                         ": more than %d overflows a second on a CPU, or %d in all; raise the threshold",
                         CPU_RATE_LIMIT, RATE_LIMIT);
    if (sum.running < sum.enabled - sum.enabled / 100)
        return STATE_SAY(words, STATE_IN_PART,
                         WORD_RECORDING " for %" PRIu64 "%% of the time, as it shares the PMU",
                         sum.running / (sum.enabled / 100 + 1));
    return STATE_SAY(words, STATE_COUNTING, WORD_RECORDING);
}
