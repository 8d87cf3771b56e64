/* pcp-papi: a client of the agent. */
#include <locale.h>

#include "cli/verbs.h"

enum {
    EXIT_USAGE = 2,
    /* As for env and timeout, so that it differs from what the command is likely to give. */
    EXIT_STAT_FAILED = 125,
};

static const struct verb {
    const char *name;
    int (*run)(const struct command *command);
    const char *options; /* the letters that it takes, besides -h */
    size_t least_words;
    size_t most_words;
    const char *usage;
    const char *purpose;
} verbs[] = {
    {"list", verb_list, "j", 0, 1, "[WORD]", "what counts here"},
    {"status", verb_status, "j", 0, 0, "", "what is on, attached and held"},
    {"enable", verb_control, "", 1, SIZE_MAX, "EVENT...", "count events or groups"},
    {"disable", verb_control, "", 1, SIZE_MAX, "EVENT...", "stop them"},
    {"attach", verb_control, "", 1, SIZE_MAX, "TARGET...", "count for PIDs, cgroups, services, jobs, ..."},
    {"detach", verb_control, "", 1, SIZE_MAX, "TARGET...", "stop that"},
    {"hold", verb_control, "", 1, SIZE_MAX, "NAME...", "leave the CPU's counters to other tools"},
    {"release", verb_control, "", 1, SIZE_MAX, "NAME...", "end a hold"},
    {"reload", verb_control, "", 0, 0, "", "apply papi.conf again"},
    {"stat", verb_stat, "ejo", 1, SIZE_MAX, "[-e LIST] -- COMMAND", "count one command, like perf stat"},
    {"top", verb_top, "aejCrstSTO", 0, 0, "[-e EVENT] [--cgroups]", "the busiest processes or cgroups"},
    {"job", verb_job, "ajSTO", 1, 1, "[-a ARCHIVE] ID|PATH", "a job's totals, and what bounds it"},
    {"hot", verb_hot, "cejr", 0, 1, "[-e EVENT] [SECONDS]", "the functions in which an event happens"},
    {0},
};

static pmLongOptions long_options[] = {
    PMAPI_OPTIONS_HEADER("Options"),
    PMOPT_HOST,
    {"archive", 1, 'a', "FILE", "job, top: read an archive, or a folder of them"},
    {"start", 1, 'S', "TIME", "job, top: the start of the time window"},
    {"finish", 1, 'T', "TIME", "job, top: its end"},
    {"origin", 1, 'O', "TIME", "job, top: start at this offset in it"},
    PMOPT_TIMEZONE,
    PMOPT_HOSTZONE,
    {"event", 1, 'e', "LIST", "stat, top, hot: the events"},
    {"json", 0, 'j', NULL, "print JSON"},
    {"output", 1, 'o', "FILE", "stat: print to FILE, not to stderr"},
    {"cgroups", 0, 'C', NULL, "top: show cgroups, not processes"},
    {"interval", 1, 't', "DELTA", "top: the time between two tables (1 s)"},
    {"samples", 1, 's', "N", "top: stop after N tables"},
    {"rows", 1, 'r', "N", "top, hot: show N rows"},
    {"count", 1, 'c', "N", "hot: take one record for every N events"},
    PMOPT_HELP,
    PMAPI_OPTIONS_END,
};

static struct command command;
static pmOptions options = {.short_options = "a:c:Ce:h:jo:O:r:s:S:t:T:zZ:?", .long_options = long_options};

static int print_usage(int status)
{
    char *usage = alloc_text("VERB [options]\n");

    for (const struct verb *verb = verbs; verb->name; verb++)
        alloc_append(&usage, "\n  %-8s%-24s%s", verb->name, verb->usage, verb->purpose);
    options.short_usage = usage;
    pmUsageMessage(&options);
    free(usage);
    return status;
}

static const pmLongOptions *find_option(int letter, const char *name)
{
    for (const pmLongOptions *option = long_options; option->long_opt; option++)
        if (name ? strcmp(option->long_opt, name) == 0 : option->short_opt == letter)
            return option;
    return NULL;
}

/* Takes the verb out of the arguments, as it decides how the rest is parsed. Options may come before it. */
static const char *take_verb(int *argc, char **argv)
{
    for (int i = 1; i < *argc; i++) {
        const char *word = argv[i];

        if (strcmp(word, "--help") == 0 || strcmp(word, "-?") == 0)
            return "help";
        if (*word != '-') {
            memmove(argv + i, argv + i + 1, (size_t)((*argc)-- - i) * sizeof(*argv));
            return word;
        }

        const pmLongOptions *option = strlen(word) == 2
                                          ? find_option(word[1], NULL)
                                          : find_option(0, text_after(word, "--") ? word + 2 : "-");
        i += option && option->has_arg;
    }
    return NULL;
}

static uint64_t parse_count(int letter, uint64_t limit)
{
    uint64_t count;

    if (!text_to_u64(options.optarg, &count) || count == 0 || count > limit)
        output_fail("-%c takes a whole number from 1, not %s", letter, reason_quote(options.optarg).text);
    return count;
}

static void take_option(int letter)
{
    if (letter == 'e')
        alloc_append(&command.events, "%s%s", command.events ? "," : "", options.optarg);
    else if (letter == 'o')
        command.output_path = options.optarg;
    else if (letter == 'c')
        command.period = parse_count(letter, INT64_MAX);
    else if (letter == 'r')
        command.rows = (uint32_t)parse_count(letter, INT32_MAX);
    command.json = command.json || letter == 'j';
    command.cgroups = command.cgroups || letter == 'C';
}

static void check_option(const struct verb *verb, int letter)
{
    if (!strchr(verb->options, letter))
        output_fail("%s takes no -%c (--%s)", verb->name, letter, find_option(letter, NULL)->long_opt);
}

/* libpcp asks this about each option. Those that it handles pass here too, and so all are checked. */
static int is_own_option(int letter, UNUSED pmOptions *parsed)
{
    for (const struct verb *verb = verbs; verb->name && command.verb; verb++)
        if (strcmp(verb->name, command.verb) == 0 && strchr("aejoCtsrcSTO", letter))
            check_option(verb, letter);
    return strchr("ejoCrc", letter) != NULL;
}

/* pcp(1) passes on those before the word papi in the environment. */
static void check_passed_options(const struct verb *verb)
{
    const bool is_given[] = {options.start_optarg, options.finish_optarg, options.origin_optarg,
                             command.samples > 0, command.interval > 0};

    for (size_t i = 0; i < COUNT_OF(is_given); i++)
        if (is_given[i])
            check_option(verb, "STOst"[i]);
    if (options.align_optarg)
        output_fail("%s takes no -A (--align)", verb->name);
}

static struct window open_source(const struct verb *verb)
{
    if (options.context == PM_CONTEXT_ARCHIVE && !strchr(verb->options, 'a'))
        output_fail("%s needs a running pmcd; only job and top read archives", verb->name);
    if (options.context == PM_CONTEXT_ARCHIVE)
        return source_open(PM_CONTEXT_ARCHIVE, options.archives[0], &options);
    return source_open(PM_CONTEXT_HOST, options.nhosts > 0 ? options.hosts[0] : "local:", &options);
}

int main(int argc, char **argv)
{
    const struct verb *verb = verbs;

    pmSetProgname(argv[0]);
    command.verb = take_verb(&argc, argv);
    while (verb->name && (!command.verb || strcmp(verb->name, command.verb) != 0))
        verb++;

    output_failure_status = EXIT_USAGE;
    if (command.verb && (strcmp(command.verb, "help") == 0 || (argc == 2 && strcmp(argv[1], "--help") == 0)))
        return print_usage(EXIT_SUCCESS);
    if (command.verb && !verb->name)
        output_fail("%s is not a verb; pcp papi --help lists them", reason_quote(command.verb).text);
    options.override = is_own_option;
    options.flags = verb->run == verb_stat ? PM_OPTFLAG_POSIX : PM_OPTFLAG_BOUNDARIES;
    for (int letter; (letter = pmGetOptions(argc, argv, &options)) != EOF;)
        take_option(letter);
    if (options.errors || !verb->name)
        return print_usage(EXIT_USAGE);

    for (int i = options.optind; i < argc; i++)
        vec_append(&command.words, argv[i]);
    if (command.words.count < verb->least_words || command.words.count > verb->most_words)
        output_fail("usage: pcp papi %s %s", verb->name, verb->usage);
    command.samples = (uint32_t)MAX(options.samples, 0);
    command.interval = source_seconds(&options.interval);
    check_passed_options(verb);

    output_failure_status = verb->run == verb_stat ? EXIT_STAT_FAILED : EXIT_FAILURE;
    if (!command.json)
        setlocale(LC_NUMERIC, "");
    command.window = open_source(verb);

    const int status = verb->run(&command);
    output_flush();
    return status;
}
