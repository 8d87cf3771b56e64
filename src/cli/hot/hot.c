/* Samples a target or a command, and adds up the records by function and by stack. */
#include <inttypes.h>

#include "cli/child.h"
#include "cli/hot/notes.h"
#include "cli/hot/print.h"
#include "cli/hot/samplers.h"
#include "cli/hot/tasks.h"
#include "cli/state.h"
#include "cli/verbs.h"
#include "util/pid_namespace.h"

#define DRAIN_GAP (20 * MILLISECOND)
/* Between two questions to the agent about a hold or a pause. */
#define STATE_GAP (100 * MILLISECOND)

enum {
    DEFAULT_SECONDS = 5,
    MOST_SECONDS = 86400,
    DEFAULT_ROWS = 20,
    /* Records a second. A prime does not keep step with a timer as easily. */
    RATE_OF_CPU = 997,
    RATE_OF_MACHINE = 20000,
};

struct hot {
    const struct command *command;
    struct target target;
    double seconds; /* unless there is a command */
    bool draws;
    FILE *file; /* of -o, or NULL */
    struct vec metrics;
    struct state_metrics state;
    bool is_recording;
    struct child child;
    struct samplers samplers;
    struct tasks tasks;
    struct profile profile;
};

void check_hot(const struct command *command)
{
    if (command->words.count > 0 && command->program.count > 0)
        output_fail("hot takes either SECONDS or a command");
    if (command->folded && command->json)
        output_fail("hot prints either --folded or --json");
}

static void take_options(struct hot *hot)
{
    const struct command *command = hot->command;
    const char *ending = command->output_path ? strrchr(command->output_path, '.') : NULL;

    if (!elf_is_supported())
        output_fail("hot needs libdw, and this program was built without it; install libdw-dev or "
                    "elfutils-devel, and build again");
    if (command->words.count > 0 && (!text_to_double(command->words.items[0], &hot->seconds) ||
                                     hot->seconds <= 0 || hot->seconds > MOST_SECONDS))
        output_fail("SECONDS is a number above 0 and up to %d, not %s; a command comes after --",
                    MOST_SECONDS, reason_quote(command->words.items[0]).text);
    if (hot->target.form == OF_COMMAND && command->program.count == 0)
        hot->target.form = OF_MACHINE;
    hot->draws = ending && strcasecmp(ending, ".svg") == 0;
    hot->profile.has_calls = command->calls || command->folded || hot->draws;
}

/* Whether the agent lets the event be recorded now. If not, it gives the agent's words. */
static bool may_record(const struct hot *hot, struct reason *why)
{
    AUTO_FREE_RESULT pmResult *result = source_fetch(&hot->metrics);
    AUTO_CLEAR_STATE struct state state = state_read(result, hot->state, 0);

    if (!state.is_known)
        output_fail("the agent has started again; so must hot");
    reason_set(why, 0, "%s", state_words(&state));
    return state.code == STATE_COUNTING;
}

static int try_event(struct hot *hot, const char *event, struct reason *why)
{
    samplers_close(&hot->samplers);

    const int error = samplers_choose(&hot->samplers, event, why);
    if (error < 0 || may_record(hot, why))
        return error;
    return reason_set(why, -EBUSY, "%s cannot be recorded now: it is %s", hot->samplers.event, why->text);
}

/* The default is cycles, or the clock where cycles cannot be recorded. */
static void choose_event(struct hot *hot)
{
    const char *given = hot->command->events;
    struct reason why;

    hot->state =
        state_open(source_need("papi.client.sampler_code")->name, "papi.client.sampler_state", &hot->metrics);

    int error = try_event(hot, given ? given : "cycles", &why);
    if (error < 0 && !given && error != PM_ERR_PERMISSION)
        error = try_event(hot, "cpu-clock", &why);
    if (error < 0)
        output_fail("%s", why.text);
    source_need_this_machine();
    hot->profile.event = alloc_text(hot->samplers.event);
}

/* An administrator who has set a threshold knows what suits the event. 0 if there is none. */
static uint64_t period_of_threshold(const char *event)
{
    AUTO_FREE char *list = source_fetch_text("papi.control.overflow");
    AUTO_FREE char *start = alloc_format("%s=", event);
    AUTO_CLEAR struct vec words = {0};
    uint64_t period;

    text_split(list, &words);
    vec_for_each (const char, word, &words)
        if (strncmp(word, start, strlen(start)) == 0 && text_to_u64(word + strlen(start), &period))
            return period;
    return 0;
}

/* With no period, the kernel adjusts one so that a busy CPU keeps the rate. */
static void make_plan(struct hot *hot)
{
    struct samplers *samplers = &hot->samplers;
    const uint64_t given = hot->command->period || source_is_confined()
                               ? hot->command->period
                               : period_of_threshold(samplers->event);
    const bool is_on_all_cpus = hot->target.form == OF_MACHINE || hot->target.form == OF_CGROUP;
    const long allowed = file_number(RATE_OF_CPU, "/proc/sys/kernel", "perf_event_max_sample_rate");
    const long wanted = is_on_all_cpus ? RATE_OF_MACHINE / (long)MAX(samplers->cpu_count, 1) : RATE_OF_CPU;

    hot->profile.period = given ? MAX(given, samplers->least_period) : 0;
    samplers->plan = (struct sampler_plan){
        given ? hot->profile.period : (uint64_t)MAX(MIN(MIN(wanted, RATE_OF_CPU), allowed), 1),
        (given ? 0U : SAMPLER_HAS_RATE) | (hot->profile.has_calls ? SAMPLER_HAS_CALLS : 0U),
        hot->profile.has_calls && SAMPLER_REGISTERS ? hot->command->stack_bytes : 0};
}

/* A clock also ticks while a CPU has nothing to do. */
static void prepare_tasks(struct hot *hot)
{
    const char *event = hot->profile.event;

    hot->tasks = (struct tasks){
        .profile = &hot->profile,
        .cgroup_root = hot->target.root,
        .sample_type = sampler_attr(&(struct sampler_counter){0}, hot->samplers.plan, false).sample_type,
        .leaves_out_idle = text_after(event, "perf.") && strstr(event, "CLOCK"),
        .is_in_namespace = !pid_namespace_is_first()};
    const bool has_kernel = tasks_init(&hot->tasks);

    if (source_is_user())
        vec_append(&hot->profile.notes,
                   alloc_text("Only your own processes were recorded, and only outside the kernel."));
    else if (!has_kernel)
        vec_append(&hot->profile.notes,
                   alloc_text("The kernel hides its addresses in /proc/kallsyms from this user."));
}

/* The file comes last, so that a refusal leaves an earlier one as it was. */
static void start(struct hot *hot)
{
    const char *path = hot->command->output_path;
    AUTO_FREE_ITEMS struct vec pids = {0};
    struct reason why;
    int error = samplers_open(&hot->samplers, &hot->target,
                              hot->target.form == OF_COMMAND ? hot->child.pid : hot->target.pid, &pids, &why);

    if (error == 0 && path && !(hot->file = fopen(path, "we")))
        error = reason_set(&why, -EIO, "%s cannot be written (%s)", path, strerror(errno));
    if (error < 0) {
        child_kill(&hot->child);
        output_fail("%s", why.text);
    }
    samplers_enable(&hot->samplers, hot->is_recording = true);
    vec_for_each (const int, pid, &pids)
        tasks_meet(&hot->tasks, *pid);
}

static void follow_state(struct hot *hot, char **trouble)
{
    struct reason why;

    if (may_record(hot, &why) == hot->is_recording)
        return;
    samplers_enable(&hot->samplers, hot->is_recording = !hot->is_recording);
    hot->tasks.epoch++;
    if (!*trouble)
        *trouble = alloc_format("Not all of the time was recorded: %s", why.text);
}

static void drain(struct hot *hot)
{
    rings_drain(&hot->samplers.rings, tasks_take, &hot->tasks);
    tasks_end_round(&hot->tasks);
}

static void record(struct hot *hot)
{
    const uint64_t began = clock_now();
    const uint64_t end = hot->child.pid ? NEVER : began + (uint64_t)(hot->seconds * SECOND);
    uint64_t state_due = began + STATE_GAP;
    char *trouble = NULL;

    child_release(&hot->child);
    for (uint64_t now = began; now < end && !child_wait(&hot->child, MIN(now + DRAIN_GAP, end));
         now = clock_now()) {
        if (!hot->child.pid && target_is_gone(&hot->target))
            break;
        drain(hot);
        if (clock_now() < state_due)
            continue;
        follow_state(hot, &trouble);
        state_due = clock_now() + STATE_GAP;
    }
    samplers_enable(&hot->samplers, false);
    hot->profile.seconds = (double)(clock_now() - began) / SECOND;
    drain(hot);
    child_reap(&hot->child);
    tasks_finish(&hot->tasks);
    if (trouble)
        vec_append(&hot->profile.notes, trouble);
}

/* With a picture in the file, the table goes to stdout. */
static void print(const struct hot *hot)
{
    const struct command *command = hot->command;
    FILE *out = hot->file && !hot->draws ? hot->file : stdout;

    if (hot->file && hot->draws)
        print_profile_svg(&hot->profile, hot->file);
    if (command->folded)
        print_profile_folded(&hot->profile, out);
    else
        (command->json ? print_profile_json : print_profile_text)(
            &hot->profile, command->count ? command->count : DEFAULT_ROWS, out);
    if (hot->file && (ferror(hot->file) | fclose(hot->file)) != 0)
        output_fail("%s cannot be written (%s)", command->output_path, strerror(errno));
    if (command->folded && hot->profile.lost > 0)
        output_line(stderr, "pcp papi: %" PRIu64 " records were lost.", hot->profile.lost);
    for (size_t i = 0; i < hot->profile.notes.count && command->folded; i++)
        output_line(stderr, "pcp papi: %s", (const char *)hot->profile.notes.items[i]);
    output_flush();
}

int verb_hot(const struct command *command)
{
    struct hot hot = {.command = command, .target = command->target, .seconds = DEFAULT_SECONDS};

    take_options(&hot);
    if (hot.target.form == OF_MACHINE && source_is_user())
        output_fail("you may measure only your own work; give -p PID, -G JOB or -- COMMAND");
    target_find(&hot.target);
    hot.profile.cgroup = hot.target.cgroup;
    choose_event(&hot);
    make_plan(&hot);
    prepare_tasks(&hot);
    child_block_signals();
    if (command->program.count == 0 || child_start(&hot.child, &command->program)) {
        start(&hot);
        record(&hot);
        notes_add(&hot.profile, &hot.target, &hot.samplers, &hot.tasks);
        print(&hot);
    }
    samplers_close(&hot.samplers);
    profile_clear(&hot.profile);
    tasks_clear(&hot.tasks);
    target_close(&hot.target);
    vec_clear(&hot.metrics);
    return child_exit_status(&hot.child);
}
