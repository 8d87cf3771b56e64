/*
 * A process with its descendants: each thread that exists gets a counter, which those that it starts inherit.
 *
 * A counter cannot be moved without losing its inherited copies, so there are no groups here. That also lets
 * it use whatever the machine's own counters, which the kernel serves first, leave free.
 */

#include "backend/backend.h"
#include "backend/process_tree.h"

/* A thread that starts while counters are being opened may have inherited one or not, so we start over. */
enum {
    ATTEMPT_LIMIT = 20
};

struct thread_counter {
    int fd;
    size_t operand;
    struct reading last;
};

/* The counters of one event. */
struct opened {
    const struct evsel *evsel;
    enum {
        CLOSED,
        OPENING,
        COUNTING,
        CLOSING,  /* and reporting */
        DROPPING, /* closing after an attempt that failed */
    } stage;
    struct thread_ids threads; /* while it is opening */
    size_t next;
    uint64_t changes; /* of the process, when those were listed */
    uint64_t setuid_execs;
    int attempts;
    bool was_interrupted;
    char *failure; /* why it will not count until it is wanted anew */

    struct thread_counter *counters;
    size_t count;
    uint64_t round;
};

static struct opened *opened_of(const struct counter_set *set, const struct evsel *evsel)
{
    return table_get(set->state, evsel->slot);
}

static bool is_counting(const struct counter_set *set, const struct evsel *evsel)
{
    const struct opened *opened = opened_of(set, evsel);

    return opened && opened->stage == COUNTING && opened->setuid_execs == set->process->setuid_execs;
}

size_t perf_thread_descriptors(const struct counter_set *set, const struct evsel *evsel)
{
    return is_counting(set, evsel) ? opened_of(set, evsel)->count : 0;
}

static bool read_counter(const struct counter_set *set, const struct opened *opened,
                         struct thread_counter *counter)
{
    struct reading now;

    if (!perf_read(counter->fd, &now))
        return false;
    set->report(set, opened->evsel, counter->operand, backend_advance(&counter->last, now));
    return true;
}

static int read_evsel(struct counter_set *set, const struct evsel *evsel, struct reason *why)
{
    struct opened *opened = opened_of(set, evsel);

    if (!opened || opened->round == set->env->round ||
        (opened->stage != COUNTING && opened->stage != CLOSING))
        return 0;
    for (size_t i = 0; i < opened->count; i++) {
        if (!backend_has_time(set->env))
            return -EINPROGRESS;
        if (!read_counter(set, opened, &opened->counters[i]))
            return reason_set(why, -EIO, "the kernel does not read its counters");
    }
    opened->round = set->env->round;
    return 0;
}

static int close_counters(struct counter_set *set, struct opened *opened)
{
    opened->stage = opened->stage == COUNTING || opened->stage == CLOSING ? CLOSING : DROPPING;
    for (; opened->count > 0; opened->count--) {
        struct thread_counter *counter = &opened->counters[opened->count - 1];

        if (!backend_has_time(set->env))
            return -EINPROGRESS;
        if (opened->stage == CLOSING)
            read_counter(set, opened, counter);
        perf_sys_close(counter->fd);
    }
    free(opened->counters);
    free(opened->threads.ids);
    opened->counters = NULL;
    opened->threads = (struct thread_ids){0};
    opened->stage = CLOSED;
    return 0;
}

static int list_threads(struct counter_set *set, struct opened *opened, struct reason *why)
{
    const size_t operands = opened->evsel->event->operand_count;

    if (!backend_has_time(set->env))
        return -EINPROGRESS;

    const int error = process_list_threads(set->process, &opened->threads, &opened->changes, why);
    opened->setuid_execs = set->process->setuid_execs;
    opened->stage = OPENING;
    opened->next = 0;
    opened->counters = alloc_array(opened->threads.count * operands, sizeof(*opened->counters));
    return error;
}

/* Returns -EAGAIN if threads have come or gone since they were listed. */
static int open_counters(struct counter_set *set, struct opened *opened, struct reason *why)
{
    const struct event *event = opened->evsel->event;

    if (opened->changes != process_changes(set->process))
        return -EAGAIN;
    for (; opened->next < opened->threads.count * event->operand_count; opened->next++) {
        const size_t operand = opened->next % event->operand_count;
        const struct encoding *encoding = &event->operands[operand].encoding;

        if (!backend_has_time(set->env))
            return -EINPROGRESS;

        const int fd = perf_open_thread(encoding, opened->threads.ids[opened->next / event->operand_count]);
        if (fd >= 0)
            opened->counters[opened->count++] = (struct thread_counter){.fd = fd, .operand = operand};
        else if (fd != -ESRCH)
            return event_blame(event, perf_explain(fd, encoding, host_first_cpu(set->env->host), why), why);
    }
    return opened->changes == process_changes(set->process) ? 0 : -EAGAIN;
}

static int attempt_to_open(struct counter_set *set, struct opened *opened, struct reason *why)
{
    int error = opened->stage == CLOSED ? list_threads(set, opened, why) : 0;

    if (error == 0)
        error = open_counters(set, opened, why);
    if (error == 0)
        opened->stage = COUNTING;
    else if (error != -EINPROGRESS)
        opened->stage = DROPPING;
    return error;
}

/* Once the store has returned, a later start would pass for one that counted everything since. */
static void note_failed_attempt(const struct counter_set *set, struct opened *opened)
{
    if (++opened->attempts < ATTEMPT_LIMIT && !opened->was_interrupted)
        return;
    table_for_each (struct opened, other, (const struct table *)set->state)
        if (other->stage != COUNTING && !other->failure)
            other->failure = alloc_text("its threads come and go faster than their counters can be opened; "
                                        "attach it again when it is quieter, or attach its cgroup");
}

/* A thread's hardware counter belongs to one kind of core, and its time on others would pass for waiting. */
static bool spans_kinds(const struct counter_set *set, const struct event *event)
{
    for (size_t i = 0; i < event->operand_count; i++)
        if (!encoding_is_software(&event->operands[i].encoding))
            return __builtin_popcount(host_online_kinds(set->env->host)) > 1;
    return false;
}

static int open_evsel(struct counter_set *set, struct opened *opened, struct reason *why)
{
    int error = -EAGAIN;

    if (opened->stage == CLOSED && spans_kinds(set, opened->evsel->event))
        return reason_set(why, -ECANCELED,
                          "a process moves between this machine's kinds of core; attach its cgroup instead");
    if (opened->stage == COUNTING && !is_counting(set, opened->evsel)) {
        opened->failure = process_explain_setuid(set->process);
        opened->stage = CLOSING;
    }
    while (opened->stage != COUNTING) {
        if ((opened->stage > COUNTING || opened->failure) && close_counters(set, opened) < 0)
            return -EINPROGRESS;
        if (opened->failure)
            return reason_set(why, -ECANCELED, "%s", opened->failure);
        if (error != -EAGAIN)
            return error;
        error = attempt_to_open(set, opened, why);
        if (error == -EAGAIN)
            note_failed_attempt(set, opened);
    }
    return 0;
}

static int open_all(struct counter_set *set, const struct vec *evsels, struct reason *why)
{
    int result = 0;

    vec_for_each (const struct evsel, evsel, evsels)
        if (!opened_of(set, evsel))
            table_put(set->state, evsel->slot, ALLOC(struct opened, .evsel = evsel));
    vec_for_each (const struct evsel, evsel, evsels) {
        struct opened *opened = opened_of(set, evsel);
        const int error = open_evsel(set, opened, why);

        if (error == -EINPROGRESS) {
            opened->was_interrupted = opened->attempts > 0 || opened->stage == OPENING;
            return error;
        }
        result = error < 0 ? error : result;
    }
    return result;
}

static int update(struct counter_set *set, const struct evlist *wanted, struct reason *why)
{
    AUTO_CLEAR struct vec evsels = {0};

    if (!set->state)
        set->state = alloc_array(1, sizeof(struct table));

    struct table *by_slot = set->state;
    table_for_each (struct opened, opened, by_slot) {
        if (wanted && opened->evsel->on)
            continue;
        if (close_counters(set, opened) < 0)
            return -EINPROGRESS;
        table_put(by_slot, opened_index, NULL);
        free(opened->failure);
        free(opened);
    }

    backend_select(set, wanted, &evsels);
    const int error = open_all(set, &evsels, why);
    if (evsels.count == 0) {
        table_clear(by_slot);
        free(by_slot);
        set->state = NULL;
    }
    return error;
}

const struct backend perf_thread_backend = {.update = update, .is_counting = is_counting, .read = read_evsel};
