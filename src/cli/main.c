/* pcp-papi: a client of the agent. */
#include <locale.h>

#include "cli/options.h"

enum {
    EXIT_USAGE = 2,
    /* As for env and timeout, so that it differs from what the command is likely to give. */
    EXIT_STAT_FAILED = 125,
};

static const struct verb {
    const char *name;
    int (*run)(const struct command *command);
    void (*check)(const struct command *command); /* or NULL */
    const char *options;                          /* the letters that it takes, besides -h */
    size_t least_words;
    size_t most_words;
    const char *usage;
    const char *purpose;
} verbs[] = {
    {"list", verb_list, NULL, "j", 0, 1, "[WORD]", "what counts here"},
    {"status", verb_status, NULL, "j", 0, 0, "", "what is on, attached and held"},
    {"enable", verb_control, check_control, "M", 0, SIZE_MAX, "EVENT...",
     "count events or groups, or what -M needs"},
    {"disable", verb_control, check_control, "M", 0, SIZE_MAX, "EVENT...", "stop them"},
    {"attach", verb_control, NULL, "", 1, SIZE_MAX, "TARGET...",
     "count for PIDs, cgroups, services, jobs, ..."},
    {"detach", verb_control, NULL, "", 1, SIZE_MAX, "TARGET...", "stop that"},
    {"hold", verb_control, NULL, "", 1, SIZE_MAX, "NAME...", "leave the CPU's counters to other tools"},
    {"release", verb_control, NULL, "", 1, SIZE_MAX, "NAME...", "end a hold"},
    {"reload", verb_control, NULL, "", 0, 0, "", "apply papi.conf again"},
    {"stat", verb_stat, check_stat, "ejorIpGM" OPTION_SYSTEM OPTION_THREADS OPTION_REPEAT, 0, SIZE_MAX,
     "[TARGET] [-- COMMAND]", "count a command, process, cgroup or the machine"},
    {"top", verb_top, check_top, "aejCrstSTOpM" OPTION_THREADS, 0, 0, "[-e EVENT] [--cgroups]",
     "the busiest processes, cgroups or threads"},
    {"job", verb_job, NULL, "ajoSTOM", 1, 1, "[-a ARCHIVE] ID|POD|PATH",
     "a job's totals, and what bounds it"},
    {"jobs", verb_jobs, check_jobs, "ajSTO" OPTION_USER OPTION_SORT, 0, 0, "[-a ARCHIVES]",
     "all jobs, the most wasteful first"},
    {"hot", verb_hot, check_hot, "cejorgpG" OPTION_SYSTEM OPTION_FOLDED OPTION_STACK, 0, 1,
     "[-g] [TARGET] [SECONDS]", "the functions and calls in which an event happens"},
    {"diff", verb_diff, NULL, "j", 2, 2, "BEFORE.json AFTER.json", "what has changed between two reports"},
    {"import", verb_import, NULL, "", 0, 1, "[FILE]", "take the events and metrics of perf's tables"},
    {0},
};

static struct command command;

static int print_usage(int status)
{
    char *usage = alloc_text("VERB [options]\n");

    for (const struct verb *verb = verbs; verb->name; verb++)
        alloc_append(&usage, "\n  %-8s%-24s%s", verb->name, verb->usage, verb->purpose);
    alloc_append(&usage, "\n\nA TARGET is -p PID, -G CGROUP or --system.");
    options.short_usage = usage;
    pmUsageMessage(&options);
    free(usage);
    return status;
}

static struct window open_source(const struct verb *verb)
{
    if (options.context == PM_CONTEXT_ARCHIVE && !strchr(verb->options, 'a'))
        output_fail("%s needs a running pmcd; only job, jobs and top read archives", verb->name);
    if (options.context == PM_CONTEXT_ARCHIVE)
        return source_open(PM_CONTEXT_ARCHIVE, options.archives[0], &options);
    return source_open(PM_CONTEXT_HOST, options.nhosts > 0 ? options.hosts[0] : "local:", &options);
}

/* hot's own word may come before its options, so only -- tells where a command starts. Returns that place. */
static int take_program(int argc, char **argv)
{
    int end = 1;

    while (end < argc && strcmp(argv[end], "--") != 0)
        end++;
    for (int i = end + 1; i < argc; i++)
        vec_append(&command.program, argv[i]);
    return end;
}

int main(int argc, char **argv)
{
    const struct verb *verb = verbs;

    pmSetProgname(argv[0]);
    command.verb = options_take_verb(&argc, argv);
    while (verb->name && (!command.verb || strcmp(verb->name, command.verb) != 0))
        verb++;

    output_failure_status = EXIT_USAGE;
    if (command.verb && (strcmp(command.verb, "help") == 0 || (argc == 2 && strcmp(argv[1], "--help") == 0)))
        return print_usage(EXIT_SUCCESS);
    if (command.verb && !verb->name)
        output_fail("%s is not a verb; pcp papi --help lists them", reason_quote(command.verb).text);
    options.flags = verb->run == verb_stat ? PM_OPTFLAG_POSIX : PM_OPTFLAG_BOUNDARIES;
    options_parse(&command, verb->options, verb->run == verb_hot ? take_program(argc, argv) : argc, argv);
    if (options.errors || !verb->name)
        return print_usage(EXIT_USAGE);
    if (command.words.count < verb->least_words || command.words.count > verb->most_words)
        output_fail("usage: pcp papi %s %s%s", verb->name, verb->usage,
                    verb->run == verb_hot ? ", or -- COMMAND in place of SECONDS" : "");
    if (verb->check)
        verb->check(&command);

    output_failure_status = verb->run == verb_stat ? EXIT_STAT_FAILED : EXIT_FAILURE;
    if (!command.json)
        setlocale(LC_NUMERIC, "");
    if (verb->run != verb_diff)
        command.window = open_source(verb);

    const int status = verb->run(&command);
    output_flush();
    return status;
}
