/* Sets a threshold for this client only, and takes its records. */
#include <inttypes.h>
#include <math.h>
#include <signal.h>

#include "cli/elf_file.h"
#include "cli/events.h"
#include "cli/profile.h"
#include "cli/verbs.h"

enum {
    DEFAULT_SECONDS = 5,
    MOST_SECONDS = 86400,
    DEFAULT_ROWS = 20,
    /* The records a second to aim at, well below the rates at which the agent throttles. */
    RATE_OF_CPU = 1000,
    RATE_OF_MACHINE = 20000,
    /* Often, as a process's mappings can be read only while it lives. */
    POLL_NANOSECONDS = 50000000,
    TRIAL_MICROSECONDS = 200000,
};

struct hot {
    struct profile profile;
    int instance; /* of the threshold */
    struct metric *records, *count, *throttled;
    struct state_metrics state;
    struct metric *pid, *command, *address; /* in a record */
    struct vec metrics;
};

/* `rate` is the busiest CPU's. An odd period does not keep step with a loop as easily. */
static uint64_t period_for(double rate, double total_rate)
{
    return (uint64_t)MAX(rate / RATE_OF_CPU, total_rate / RATE_OF_MACHINE) | 1;
}

/* Nothing else tells how often an event happens. */
static uint64_t measure_period(const char *list)
{
    AUTO_FREE_ITEMS struct vec names = {0};
    double most = 0;
    double sum = 0;

    source_store("papi.client.enable", list);
    events_list_own(&names);
    if (names.count != 1)
        output_fail("%s is %zu events, and hot takes one", reason_quote(list).text, names.count);

    const struct metric *metric = source_find("papi.percpu.%s", (const char *)names.items[0]);
    if (!metric)
        return 1;

    AUTO_FREE_RESULT pmResult *before = source_fetch(&VEC_OF(metric));
    usleep(TRIAL_MICROSECONDS);

    AUTO_FREE_RESULT pmResult *after = source_fetch(&VEC_OF(metric));
    const pmValueSet *values = source_values(after, metric);
    const double seconds = source_seconds(&after->timestamp) - source_seconds(&before->timestamp);
    for (int i = 0; values && i < values->numval; i++) {
        const int cpu = values->vlist[i].inst;
        const double rate =
            (double)(source_number(after, metric, cpu) - source_number(before, metric, cpu)) / seconds;

        most = rate > most ? rate : most;
        sum += rate > 0 ? rate : 0;
    }
    return period_for(most, sum);
}

static int try_threshold(const char *event, uint64_t period, struct reason *why)
{
    AUTO_FREE char *word = alloc_format("%s=%" PRIu64, event, period);

    return source_try_store("papi.client.overflow", word, why);
}

/* The default is cycles, or the clock where cycles cannot be recorded. */
static void set_threshold(const struct command *command)
{
    const double cpus = (double)sysconf(_SC_NPROCESSORS_ONLN);
    const uint64_t given = command->period;
    struct reason why;
    int error;

    if (command->events) {
        error = try_threshold(command->events, given ? given : measure_period(command->events), &why);
    } else {
        AUTO_FREE char *holds = source_fetch_text("papi.control.hold");

        error =
            *holds ? -EBUSY : try_threshold("cycles", given ? given : period_for(2.5e9, 2.5e9 * cpus), &why);
        if (error < 0 && error != PM_ERR_PERMISSION)
            error = try_threshold("cpu-clock", given ? given : period_for(1e9, 1e9 * cpus), &why);
    }
    if (error < 0)
        output_fail("%s", why.text);
}

static void prepare(struct hot *hot, const struct command *command)
{
    set_threshold(command);
    source_need_this_machine();

    /* An event that had a threshold has kept it. */
    hot->profile.event = source_fetch_text("papi.client.overflow");
    char *equals = strchr(hot->profile.event, '=');
    if (!equals || !text_to_u64(equals + 1, &hot->profile.period))
        output_fail("hot takes one event, and the agent records %s", reason_quote(hot->profile.event).text);
    *equals = '\0';

    vec_append(&hot->metrics, hot->records = source_need("papi.overflow.records"));
    vec_append(&hot->metrics, hot->count = source_need("papi.overflow.count"));
    vec_append(&hot->metrics, hot->throttled = source_need("papi.overflow.throttled"));
    hot->state =
        state_open(source_need("papi.overflow.state_code")->name, "papi.overflow.state", &hot->metrics);
    hot->pid = source_need("papi.overflow.param.pid");
    hot->command = source_need("papi.overflow.param.command");
    hot->address = source_need("papi.overflow.param.address");
    hot->instance = pmLookupInDom(hot->records->desc.indom, hot->profile.event);
    source_only_instance(hot->records, hot->instance);
}

static void take_record(void *context, const pmResult *record)
{
    struct hot *hot = context;
    const long double address = source_number(record, hot->address, 0);
    const long double pid = source_number(record, hot->pid, 0);
    AUTO_FREE char *text = source_text(record, hot->command, 0);

    /* The record that tells of missed ones has no address. */
    if (!isnan(address))
        profile_add(&hot->profile, isnan(pid) ? -1 : (pid_t)pid, text && *text ? text : "[unknown]",
                    (uint64_t)address);
}

static void note_state(const struct hot *hot, const pmResult *result, char **trouble)
{
    AUTO_CLEAR_STATE struct state state = state_read(result, hot->state, hot->instance);

    if (!state.is_known)
        output_fail("a controller has removed the threshold of %s", hot->profile.event);
    if (!*trouble && state.code != STATE_COUNTING && state.code != STATE_THROTTLED &&
        state.code != STATE_OPENING)
        *trouble = alloc_format("Not all of the time was recorded: %s", state_words(&state));
}

/* Returns whether Ctrl-C has come. A handler for it would break off a request that libpcp is waiting for. */
static bool wait_for_records(void)
{
    sigset_t interrupt;

    sigemptyset(&interrupt);
    sigaddset(&interrupt, SIGINT);
    sigprocmask(SIG_BLOCK, &interrupt, NULL);
    return sigtimedwait(&interrupt, NULL, &(struct timespec){.tv_nsec = POLL_NANOSECONDS}) == SIGINT;
}

static void record(struct hot *hot, double seconds)
{
    AUTO_FREE_RESULT pmResult *first = source_fetch(&hot->metrics);
    AUTO_FREE_RESULT pmResult *last = NULL;
    AUTO_CLEAR_STATE struct state state = state_read(first, hot->state, hot->instance);
    const uint64_t end = clock_now() + (uint64_t)(seconds * SECOND);
    char *trouble = NULL;
    bool is_interrupted;

    if (state.code == STATE_HELD || state.code == STATE_PAUSED)
        output_fail("%s cannot be recorded now: it is %s", hot->profile.event, state_words(&state));
    do {
        is_interrupted = wait_for_records();
        source_free_result(&last);
        last = source_fetch(&hot->metrics);
        note_state(hot, last, &trouble);
        symbols_expire(&hot->profile.symbols);
        source_each_record(last, hot->records, take_record, hot);
    } while (clock_now() < end && !is_interrupted);

    const long double overflows =
        source_number(last, hot->count, hot->instance) - source_number(first, hot->count, hot->instance);
    const long double throttles = source_number(last, hot->throttled, hot->instance) -
                                  source_number(first, hot->throttled, hot->instance);
    hot->profile.seconds = source_seconds(&last->timestamp) - source_seconds(&first->timestamp);
    hot->profile.lost = overflows > hot->profile.received ? (uint64_t)overflows - hot->profile.received : 0;
    hot->profile.throttles = throttles > 0 ? (uint64_t)throttles : 0;
    if (trouble)
        vec_append(&hot->profile.notes, trouble);
}

int verb_hot(const struct command *command)
{
    double seconds = DEFAULT_SECONDS;
    struct hot hot = {0};

    if (!elf_is_supported())
        output_fail("hot needs libdw, and this program was built without it; install libdw-dev or "
                    "elfutils-devel, and build again");
    if (command->words.count > 0 &&
        (!text_to_double(command->words.items[0], &seconds) || seconds <= 0 || seconds > MOST_SECONDS))
        output_fail("SECONDS is a number above 0 and up to %d, not %s", MOST_SECONDS,
                    reason_quote(command->words.items[0]).text);
    prepare(&hot, command);
    record(&hot, seconds);
    profile_print(&hot.profile, command->rows ? command->rows : DEFAULT_ROWS, command->json);
    profile_clear(&hot.profile);
    vec_clear(&hot.metrics);
    return EXIT_SUCCESS;
}
