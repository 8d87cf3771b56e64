#include "cli/top.h"

#include <math.h>

enum {
    ROWS_IN_PIPE = 20
};

/* One that is new, or has taken the PID of another, started from 0. */
static double growth(const struct top *top, const struct metric *metric, int id, const pmResult *before,
                     const pmResult *after)
{
    const long double first = source_number(before, metric, id);
    const long double last = source_number(after, metric, id);

    if (isnan(first)) {
        AUTO_CLEAR_STATE struct state state = state_read(before, top->state, id);

        return state.is_known ? NAN : (double)last;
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
            vec_append(rows, ALLOC_COPY(row));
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

        AUTO_CLEAR_STATE struct state state = state_read(after, top->state, instance->id);
        if (!state.is_known || state_has_ended(state.code))
            continue;

        AUTO_FREE_RESULT pmResult *texts =
            state.text || source_is_archive() ? NULL : source_fetch(&VEC_OF(top->state.text));
        if (texts)
            state.text = source_text(texts, top->state.text, instance->id);
        return alloc_format("%s has no value: %s", instance->name, state_words(&state));
    }
    return NULL;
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
        top_print_json(top, &shown, trouble, time);
    else
        top_print_table(top, &shown, trouble, (time_t)time, window);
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
    top_choose_metrics(&top);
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
