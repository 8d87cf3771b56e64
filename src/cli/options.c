#include "cli/options.h"

#include "util/sampler.h"

#define LEAST_INTERVAL 0.01
#define MOST_INTERVAL 86400

enum {
    /* As for perf. */
    DEFAULT_STACK_BYTES = 8192,
    /* A number of -I with no unit is perf's milliseconds from here on, and PCP's seconds below. */
    LEAST_MILLISECONDS = 100,
};

static pmLongOptions long_options[] = {
    PMAPI_OPTIONS_HEADER("Options"),
    PMOPT_HOST,
    {"archive", 1, 'a', "FILE", "job, jobs, top: read an archive, or a folder of them or of nodes"},
    {"start", 1, 'S', "TIME", "job, jobs, top: the start of the time window"},
    {"finish", 1, 'T', "TIME", "job, jobs, top: its end"},
    {"origin", 1, 'O', "TIME", "job, jobs, top: start at this offset in it"},
    PMOPT_TIMEZONE,
    PMOPT_HOSTZONE,
    {"event", 1, 'e', "LIST", "stat, top, hot: the events"},
    {"metrics", 1, 'M', "LIST", "stat, top, job, enable, disable: perf's metrics, or their groups"},
    {"json", 0, 'j', NULL, "print JSON"},
    {"output", 1, 'o', "FILE", "stat, job, hot: print to FILE; job draws FILE.html, and hot FILE.svg"},
    {"pid", 1, 'p', "PID", "stat, hot, top: the target is that process"},
    {"cgroup", 1, 'G', "CGROUP", "stat, hot: the target is that path, unit, job or NAMESPACE/POD"},
    {"system", 0, 0, NULL, "stat, hot: the target is the whole machine"},
    {"threads", 0, 0, NULL, "stat, top: show each thread"},
    {"repeat", 1, 0, "N", "stat: run the command N times; also -r N"},
    {"interval-print", 1, 'I', "DELTA", "stat: print a line for each interval"},
    {"cgroups", 0, 'C', NULL, "top: show cgroups, not processes"},
    {"interval", 1, 't', "DELTA", "top: the time between two tables (1 s)"},
    {"samples", 1, 's', "N", "top: stop after N tables"},
    {"rows", 1, 'r', "N", "top, hot: show N rows"},
    {"user", 1, 0, "USER", "jobs: only those of that user"},
    {"sort", 1, 0, "COLUMN", "jobs: sort by that column, not by idle CPU-hours"},
    {"count", 1, 'c', "N", "hot: take one record for every N events"},
    {"call-graph", 0, 'g', NULL, "hot: take the call stacks"},
    {"folded", 0, 0, NULL, "hot: print the stacks as folded lines"},
    {"stack", 1, 0, "BYTES", "hot: copy this much of each stack to unwind it (8192)"},
    PMOPT_HELP,
    PMAPI_OPTIONS_END,
};

/* From OPTION_SYSTEM on. */
static const char *const without_letters[] = {"system", "threads", "folded", "stack",
                                              "user",   "sort",    "repeat"};

pmOptions options = {.short_options = "a:c:Ce:gG:h:I:jM:o:O:p:r:s:S:t:T:zZ:?", .long_options = long_options};

/* For libpcp's callback. */
static const char *verb_name;
static const char *verb_letters;

static const pmLongOptions *find_option(int letter, const char *name)
{
    for (const pmLongOptions *option = long_options; option->long_opt; option++)
        if (name ? strcmp(option->long_opt, name) == 0 : option->short_opt == letter)
            return option;
    return NULL;
}

const char *options_take_verb(int *argc, char **argv)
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

static uint64_t parse_count(const char *option, uint64_t least, uint64_t limit)
{
    uint64_t count;

    if (!text_to_u64(options.optarg, &count) || count < least)
        output_fail("%s takes a whole number from %u, not %s", option, (unsigned int)least,
                    reason_quote(options.optarg).text);
    if (count > limit)
        output_fail("%s takes at most %llu, not %s", option, (unsigned long long)limit, options.optarg);
    return count;
}

double options_parse_interval(const char *text)
{
    const size_t length = strlen(text);
    AUTO_FREE char *spelt =
        alloc_format(length > 2 && strcasecmp(text + length - 2, "ms") == 0 ? "%sec" : "%s", text);
    __typeof__(options.interval) interval;
    char *error = NULL;
    double number;

    if (text_to_double(text, &number))
        return number >= LEAST_MILLISECONDS ? number / 1000 : number;
    if (pmParseInterval(spelt, &interval, &error) >= 0)
        return source_seconds(&interval);
    free(error);
    return 0;
}

static void take_target(struct target *target, enum target_form form)
{
    if (target->form != OF_COMMAND)
        output_fail("%s takes one target: -p PID, -G CGROUP or --system", verb_name);
    target->form = form;
    if (form == OF_PROCESS)
        target->pid = (pid_t)parse_count("-p", 1, INT32_MAX);
    else if (form == OF_CGROUP)
        target->word = options.optarg;
}

static void take_option(struct command *command, int letter)
{
    if (letter == 'e')
        alloc_append(&command->events, "%s%s", command->events ? "," : "", options.optarg);
    else if (letter == 'M')
        alloc_append(&command->metrics, "%s%s", command->metrics ? "," : "", options.optarg);
    else if (letter == 'o')
        command->output_path = options.optarg;
    else if (letter == *OPTION_USER)
        command->user = options.optarg;
    else if (letter == *OPTION_SORT)
        command->sort = options.optarg;
    else if (letter == 'c')
        command->period = parse_count("-c", 1, INT64_MAX);
    else if (letter == 'r' || letter == *OPTION_REPEAT)
        command->count = (uint32_t)parse_count("-r", 1, INT32_MAX);
    else if (letter == 'p' || letter == 'G' || letter == *OPTION_SYSTEM)
        take_target(&command->target, letter == 'p' ? OF_PROCESS : letter == 'G' ? OF_CGROUP : OF_MACHINE);
    else if (letter == *OPTION_STACK)
        command->stack_bytes = (uint32_t)parse_count("--stack", 0, SAMPLER_STACK_LIMIT) & ~7U;
    else if (letter == 'I')
        command->print_interval = options_parse_interval(options.optarg);
    if (letter == 'I' &&
        !(command->print_interval >= LEAST_INTERVAL && command->print_interval <= MOST_INTERVAL))
        output_fail("-I takes a time from 10ms to a day, such as 2s or 500ms, not %s",
                    reason_quote(options.optarg).text);
    command->json = command->json || letter == 'j';
    command->cgroups = command->cgroups || letter == 'C';
    command->threads = command->threads || letter == *OPTION_THREADS;
    command->folded = command->folded || letter == *OPTION_FOLDED;
    command->calls = command->calls || letter == 'g' || letter == *OPTION_STACK;
}

static void check_option(int letter)
{
    if (!verb_letters || strchr(verb_letters, letter))
        return;
    if (letter >= *OPTION_SYSTEM && letter <= *OPTION_REPEAT)
        output_fail("%s takes no --%s", verb_name, without_letters[letter - *OPTION_SYSTEM]);
    output_fail("%s takes no -%c (--%s)", verb_name, letter, find_option(letter, NULL)->long_opt);
}

/* libpcp asks this about each option. Those that it handles pass here too, and so all are checked. */
static int is_own_option(int letter, UNUSED pmOptions *parsed)
{
    if (letter != 0 && strchr("aejoCtsrcSTOpGgIM", letter))
        check_option(letter);
    return strchr("ejoCrcpGgIM", letter) != NULL;
}

static int letter_of_long_option(void)
{
    int letter = *OPTION_SYSTEM;

    while (letter < *OPTION_REPEAT &&
           strcmp(without_letters[letter - *OPTION_SYSTEM], long_options[options.index].long_opt) != 0)
        letter++;
    check_option(letter);
    return letter;
}

/* pcp(1) passes on those before the word papi in the environment. */
static void check_passed_options(const struct command *command)
{
    const bool is_given[] = {options.start_optarg, options.finish_optarg, options.origin_optarg,
                             command->samples > 0, command->interval > 0};

    for (size_t i = 0; i < COUNT_OF(is_given); i++)
        if (is_given[i])
            check_option("STOst"[i]);
    if (options.align_optarg)
        output_fail("%s takes no -A (--align)", verb_name);
}

void options_parse(struct command *command, const char *letters, int argc, char **argv)
{
    verb_name = command->verb ? command->verb : "a verb";
    verb_letters = letters;
    options.override = is_own_option;
    command->stack_bytes = DEFAULT_STACK_BYTES;
    for (int letter; (letter = pmGetOptions(argc, argv, &options)) != EOF;)
        take_option(command, letter ? letter : letter_of_long_option());
    for (int i = options.optind; i < argc; i++)
        vec_append(&command->words, argv[i]);
    command->samples = (uint32_t)MAX(options.samples, 0);
    command->interval = source_seconds(&options.interval);
    if (!options.errors)
        check_passed_options(command);
}
