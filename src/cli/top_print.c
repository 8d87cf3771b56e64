#include <math.h>

#include "cli/events.h"
#include "cli/top.h"

enum {
    COLUMN_WIDTH = 14
};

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

void top_print_table(const struct top *top, const struct vec *rows, const char *trouble, time_t time,
                     struct winsize window)
{
    AUTO_FREE char *header = NULL;
    int widths[COLUMN_LIMIT];
    char clock[32];

    vec_for_each (const char, name, &top->events) {
        AUTO_FREE char *label = events_label(name);

        alloc_append(&label, source_is_nanoseconds(top->metrics.items[name_index]) ? " %%" : "/s");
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
            append_number(&line, widths[i], source_is_nanoseconds(top->metrics.items[i]),
                          row->rates[i] *
                              (source_is_nanoseconds(top->metrics.items[i]) ? 100.0 / SECOND : 1));
        append_number(&line, 5, 2, row->ipc);
        alloc_append(&line, " ");
        print_line(line, row->instance->name, top->command->cgroups, window.ws_col);
    }
    if (trouble)
        print_line("", trouble, false, window.ws_col);
}

void top_print_json(const struct top *top, const struct vec *rows, const char *trouble, double time)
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
