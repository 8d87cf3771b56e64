#include <math.h>
#include <sys/ioctl.h>

#include "cli/events.h"
#include "cli/verbs.h"

enum {
    ROWS_IN_PIPE = 20,
    COLUMN_LIMIT = 8,
    COLUMN_WIDTH = 14,
};

struct top {
    const struct command *command;
    const char *scope;
    struct vec events;  /* the names of the columns; the first sorts */
    struct vec metrics; /* theirs, and then the next three, which may be NULL */
    struct metric *instructions;
    struct metric *cycles;
    struct metric *state;
    struct reason no_ipc;
};

struct row {
    const struct instance *instance;
    double rates[COLUMN_LIMIT]; /* a second */
    double ipc;
};

static struct metric *find_first(const struct top *top, const struct vec *names, const char *const *wanted)
{
    for (; *wanted; wanted++)
        vec_for_each (const char, name, names)
            if (strcmp(name, *wanted) == 0)
                return source_find("%s.%s", top->scope, name);
    return NULL;
}

/* Without the agent to ask, a word stands for the event whose name or label reads the same. */
static const char *match_event(const struct vec *names, const char *word)
{
    AUTO_FREE char *wanted = events_simplify(word);

    vec_for_each (const char, name, names) {
        AUTO_FREE char *label = events_label(name);
        AUTO_FREE char *simple_label = events_simplify(label);
        AUTO_FREE char *simple_name = events_simplify(name);

        if (strcmp(wanted, simple_label) == 0 || strcmp(wanted, simple_name) == 0)
            return name;
    }
    return NULL;
}

/* For a reader or an archive. `refusal` says why the events could not be turned on. */
static void choose_among(struct top *top, const struct vec *names, const char *refusal)
{
    AUTO_FREE char *list =
        alloc_text(top->command->events ? top->command->events : "task-clock TOT_CYC cycles");
    AUTO_CLEAR struct vec words = {0};

    text_split(list, &words);
    vec_for_each (const char, word, &words) {
        const char *name = match_event(names, word);

        if (name && (top->command->events || top->events.count == 0))
            vec_append(&top->events, alloc_text(name));
        else if (!name && top->command->events)
            output_fail("%s is not being counted, and %s", reason_quote(word).text, refusal);
    }
    for (size_t i = 0; i < names->count && top->events.count == 0; i++)
        if (source_find("%s.%s", top->scope, (const char *)names->items[i]))
            vec_append(&top->events, alloc_text(names->items[i]));
    if (top->events.count == 0)
        output_fail("no event is being counted for %s, and %s", top->scope, refusal);
}

/* What an administrator has attached comes first. On a machine with none of the usual ones, all are shown. */
static void attach_cgroups(const struct top *top)
{
    for (const char *const *list = (const char *const[]){"services containers jobs", "/**/*", NULL}; *list;
         list++) {
        AUTO_FREE_ITEMS struct vec cgroups = {0};

        source_instances(top->state, false, &cgroups);
        if (cgroups.count == 0)
            source_store("papi.client.attach", *list);
    }
}

static void choose_events(struct top *top)
{
    AUTO_FREE_ITEMS struct vec names = {0};
    struct reason why = {"an archive has only what was recorded"};
    const char *list = top->command->events ? top->command->events : "task-clock";
    const int error = source_is_archive() ? PM_ERR_PERMISSION : events_try_enable(list, &why);

    if (error == PM_ERR_PERMISSION) {
        events_list_on(top->scope, &names);
        choose_among(top, &names, why.text);
    } else if (error < 0) {
        output_fail("%s", why.text);
    } else {
        events_list_own(&top->events);
        events_try_enable("ipc", &top->no_ipc);
        events_list_own(&names);
        if (top->command->cgroups)
            attach_cgroups(top);
        else
            source_store("papi.client.attach", "processes");
    }
    top->instructions = find_first(top, &names, events_instructions);
    top->cycles = find_first(top, &names, events_cycles);
    if (!*top->no_ipc.text && (!top->instructions || !top->cycles))
        reason_set(&top->no_ipc, 0, "the group ipc is not being counted");
}

static void prepare(struct top *top)
{
    top->scope = top->command->cgroups ? "papi.cgroup" : "papi.perproc";
    top->state = source_find(top->command->cgroups ? "papi.attached.cgroups" : "papi.attached.perproc");
    choose_events(top);
    if (top->events.count == 0 || top->events.count > COLUMN_LIMIT)
        output_fail("-e names %zu events, and top shows 1 to %d", top->events.count, COLUMN_LIMIT);
    vec_for_each (const char, name, &top->events) {
        const struct metric *metric = source_find("%s.%s", top->scope, name);

        if (!metric)
            output_fail("%s belongs to the whole machine, so no process or cgroup has a count of it", name);
        vec_append(&top->metrics, metric);
    }
    vec_append(&top->metrics, top->instructions);
    vec_append(&top->metrics, top->cycles);
    vec_append(&top->metrics, top->state);
}

/* One that is new, or has taken the PID of another, started from 0. */
static double growth(const struct top *top, const struct metric *metric, int id, const pmResult *before,
                     const pmResult *after)
{
    const long double first = source_number(before, metric, id);
    const long double last = source_number(after, metric, id);

    if (isnan(first)) {
        AUTO_FREE char *state = source_text(before, top->state, id);

        return state ? NAN : (double)last;
    }
    return (double)(last >= first ? last - first : last);
}

static int compare_rows(const void *a, const void *b)
{
    const struct row *left = *(const struct row *const *)a;
    const struct row *right = *(const struct row *const *)b;

    if (left->rates[0] != right->rates[0])
        return left->rates[0] < right->rates[0] ? 1 : -1;
    return strcmp(left->instance->name, right->instance->name);
}

static void make_rows(const struct top *top, const struct vec *instances, const pmResult *before,
                      const pmResult *after, struct vec *rows)
{
    const double seconds = source_seconds(&after->timestamp) - source_seconds(&before->timestamp);

    vec_for_each (const struct instance, instance, instances) {
        const double cycles = growth(top, top->cycles, instance->id, before, after);
        struct row row = {.instance = instance};

        for (size_t i = 0; i < top->events.count; i++)
            row.rates[i] = growth(top, top->metrics.items[i], instance->id, before, after) / seconds;
        row.ipc = cycles > 0 ? growth(top, top->instructions, instance->id, before, after) / cycles : NAN;
        if (row.rates[0] > 0)
            vec_append(rows, memcpy(alloc_array(1, sizeof(row)), &row, sizeof(row)));
    }
    vec_sort(rows, compare_rows);
}

/* Why some have no row though they may be busy, or NULL. */
static char *find_trouble(const struct top *top, const struct vec *instances, const pmResult *after)
{
    if (instances->count == 0)
        return alloc_format("no %s attached", top->command->cgroups ? "cgroup is" : "processes are");
    vec_for_each (const struct instance, instance, instances) {
        if (!isnan(source_number(after, top->metrics.items[0], instance->id)))
            continue;

        AUTO_FREE char *state = source_text(after, top->state, instance->id);
        if (state && !text_after(state, "exited") && !text_after(state, "removed"))
            return alloc_format("%s has no value: %s", instance->name, state);
    }
    return NULL;
}

static bool is_time(const struct top *top, size_t column)
{
    const pmUnits units = ((const struct metric *)top->metrics.items[column])->desc.units;

    return units.dimTime == 1 && units.scaleTime == PM_TIME_NSEC;
}

static void append_number(char **line, int width, int decimals, double number)
{
    if (isnan(number))
        alloc_append(line, "%*s ", width, "-");
    else
        alloc_append(line, "%*.*f ", width, decimals, number);
}

/* In a terminal no line may wrap. `keeps_end` is for a name whose end tells most. */
static void print_line(const char *start, const char *name, bool keeps_end, size_t width)
{
    AUTO_FREE char *safe = output_safe(name);
    const size_t room = width > strlen(start) + strlen("...") ? width - strlen(start) : SIZE_MAX;
    const bool is_cut = keeps_end && strlen(safe) > room;
    AUTO_FREE char *line = alloc_format("%s%s%s", start, is_cut ? "..." : "",
                                        is_cut ? safe + strlen(safe) - room + strlen("...") : safe);

    output_line(stdout, "%.*s", width > 0 ? (int)width : (int)strlen(line), line);
}

static void print_table(const struct top *top, const struct vec *rows, const char *trouble, time_t time,
                        struct winsize window)
{
    AUTO_FREE char *header = NULL;
    int widths[COLUMN_LIMIT];
    char clock[32];

    vec_for_each (const char, name, &top->events) {
        AUTO_FREE char *label = events_label(name);

        alloc_append(&label, is_time(top, name_index) ? " %%" : "/s");
        widths[name_index] = MAX((int)strlen(label), COLUMN_WIDTH);
        alloc_append(&header, "%*s ", widths[name_index], label);
    }
    alloc_append(&header, "%5s  ", "IPC");
    strftime(clock, sizeof(clock), *top->no_ipc.text ? "%T  No IPC: " : "%T", localtime(&time));
    print_line(clock, top->no_ipc.text, false, window.ws_col);
    print_line(header, top->command->cgroups ? "cgroup" : "PID    command", false, window.ws_col);
    vec_for_each (const struct row, row, rows) {
        AUTO_FREE char *line = NULL;

        for (size_t i = 0; i < top->events.count; i++)
            append_number(&line, widths[i], is_time(top, i),
                          row->rates[i] * (is_time(top, i) ? 100.0 / SECOND : 1));
        append_number(&line, 5, 2, row->ipc);
        alloc_append(&line, " ");
        print_line(line, row->instance->name, top->command->cgroups, window.ws_col);
    }
    if (trouble)
        print_line("", trouble, false, window.ws_col);
}

static void print_json(const struct top *top, const struct vec *rows, const char *trouble, double time)
{
    struct json json = {.out = stdout};

    json_open(&json, NULL, '{');
    json_number(&json, "time", time);
    json_open(&json, "rows", '[');
    vec_for_each (const struct row, row, rows) {
        const char *name = row->instance->name;

        json_open(&json, NULL, '{');
        if (top->command->cgroups) {
            json_text(&json, "cgroup", name);
        } else {
            json_number(&json, "pid", row->instance->id);
            json_text(&json, "command", strchr(name, ' ') ? strchr(name, ' ') + 1 : name);
        }
        json_open(&json, "per_second", '{');
        vec_for_each (const char, event, &top->events)
            json_number(&json, event, row->rates[event_index]);
        json_close(&json, '}');
        json_number(&json, "ipc", row->ipc);
        json_close(&json, '}');
    }
    json_close(&json, ']');
    json_text(&json, "why_no_ipc", *top->no_ipc.text ? top->no_ipc.text : NULL);
    json_text(&json, "problem", trouble);
    json_close(&json, '}');
}

static void show(const struct top *top, const pmResult *before, const pmResult *after)
{
    const bool redraws = !top->command->json && !source_is_archive() && isatty(STDOUT_FILENO);
    const double time = source_seconds(&after->timestamp);
    AUTO_FREE_ITEMS struct vec instances = {0};
    AUTO_FREE_ITEMS struct vec rows = {0};
    struct winsize window = {0};

    source_instances(top->metrics.items[0], false, &instances);
    make_rows(top, &instances, before, after, &rows);
    if (redraws) {
        ioctl(STDOUT_FILENO, TIOCGWINSZ, &window);
        fputs("\033[H\033[J", stdout);
    }

    /* The time, the header, a problem and the cursor take a line each. */
    const size_t room = window.ws_row > 4 ? window.ws_row - 4U : ROWS_IN_PIPE;
    const struct vec shown = {.items = rows.items,
                              .count = MIN(rows.count, top->command->rows ? top->command->rows : room)};
    AUTO_FREE char *trouble = find_trouble(top, &instances, after);
    if (top->command->json)
        print_json(top, &shown, trouble, time);
    else
        print_table(top, &shown, trouble, (time_t)time, window);
    if (!redraws && !top->command->json)
        putchar('\n');
    output_flush();
}

int verb_top(const struct command *command)
{
    const double interval = command->interval > 0 ? command->interval : 1;
    const struct timespec pause = {(time_t)interval, (long)(fmod(interval, 1) * SECOND)};
    struct top top = {.command = command};
    AUTO_FREE_RESULT pmResult *before = NULL;
    uint32_t shown = 0;

    /* One write for each table, so that a terminal does not flicker. */
    setvbuf(stdout, NULL, _IOFBF, 1 << 16);
    prepare(&top);
    while (command->samples == 0 || shown < command->samples) {
        if (before && !source_is_archive())
            nanosleep(&pause, NULL);

        pmResult *after = source_fetch(&top.metrics);
        if (!after)
            break;
        /* A gap in the archives is a result with no metrics. */
        if (before && (!source_is_archive() || (source_values(before, top.metrics.items[0]) &&
                                                source_values(after, top.metrics.items[0])))) {
            show(&top, before, after);
            shown++;
        }
        source_free_result(&before);
        before = after;
    }
    if (shown == 0)
        output_fail("the archive has no two samples of %s",
                    ((const struct metric *)top.metrics.items[0])->name);
    vec_free_items(&top.events);
    vec_clear(&top.metrics);
    return EXIT_SUCCESS;
}
