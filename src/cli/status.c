#include "cli/json.h"
#include "cli/verbs.h"

/* A metric, with its title and its key in JSON. */
struct line {
    const char *metric;
    const char *title;
    const char *key;
    void (*print)(const pmResult *result, const struct line *line, json_t *json);
};

static void print_flag(const pmResult *result, const struct line *line, json_t *json)
{
    const bool is_on = result_number(result, source_need(line->metric), 0) > 0;

    if (json)
        json_object_set_new(json, line->key, json_boolean(is_on));
    else
        output_line(stdout, "%-21s%s", line->title, is_on ? "yes" : "no");
}

static void print_number(const pmResult *result, const struct line *line, json_t *json)
{
    const long double number = result_number(result, source_need(line->metric), 0);

    if (json)
        json_object_set_new(json, line->key, json_from_number(number));
    else
        output_line(stdout, "%-21s%.0Lf", line->title, number);
}

static void print_list(const pmResult *result, const struct line *line, json_t *json)
{
    AUTO_FREE char *list = result_text(result, source_need(line->metric), 0);
    AUTO_CLEAR struct vec words = {0};

    if (list)
        text_split(list, &words);
    if (!json) {
        AUTO_FREE char *spaced = text_join(&words, " ");

        output_line(stdout, "%-21s%s", line->title, words.count > 0 ? spaced : "none");
        return;
    }
    json_object_set_new(json, line->key, json_from_texts(&words));
}

static void print_states(const pmResult *result, const struct line *line, json_t *json)
{
    const struct metric *metric = source_need(line->metric);
    AUTO_FREE_ITEMS struct vec instances = {0};
    size_t width = 0;

    source_instances(metric, &instances);
    vec_for_each (const struct instance, instance, &instances)
        width = MAX(width, strlen(instance->name));
    if (json)
        json_object_set_new(json, line->key, json_object());
    else if (instances.count > 0)
        printf("\n%s\n", line->title);
    vec_for_each (const struct instance, instance, &instances) {
        AUTO_FREE char *state = result_text(result, metric, instance->id);

        if (state && json)
            json_object_set_new(json_object_get(json, line->key), instance->name, json_from_text(state));
        else if (state)
            output_line(stdout, "  %-*s  %s", (int)MIN(width, 50), instance->name, state);
    }
}

static const struct line lines[] = {
    {"papi.control.enable", "Enabled", "enabled", print_list},
    {"papi.control.attach", "Attached", "attached", print_list},
    {"papi.control.hold", "Holds", "holds", print_list},
    {"papi.control.overflow", "Thresholds", "thresholds", print_list},
    {"papi.control.pause", "Paused", "paused", print_flag},
    {"papi.control.multiplex", "Multiplex", "multiplex", print_flag},
    {"papi.control.auto_enable", "Auto-enable seconds", "auto_enable", print_number},
    {"papi.available.num_counters", "Hardware counters", "hardware_counters", print_number},
    {"papi.event.state", "Events", "events", print_states},
    {"papi.attached.processes", "Processes", "processes", print_states},
    {"papi.attached.cgroups", "Cgroups", "cgroups", print_states},
    {"papi.overflow.state", "Recording", "recording", print_states},
    {"papi.control.problems", "Problems", "problems", print_states},
};

int verb_status(const struct command *command)
{
    json_t *json = command->json ? json_object() : NULL;
    AUTO_CLEAR struct vec metrics = {0};

    for (size_t i = 0; i < COUNT_OF(lines); i++)
        vec_append(&metrics, source_need(lines[i].metric));

    AUTO_FREE_RESULT pmResult *result = source_fetch(&metrics);
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        lines[i].print(result, &lines[i], json);
    if (json)
        json_print(json, stdout);
    return EXIT_SUCCESS;
}
