#include "cli/verbs.h"

/* The values of the controls, with their titles and their keys in JSON. */
static const struct line {
    const char *metric;
    const char *title;
    const char *key;
} settings[] =
    {
        {"papi.control.pause", "Paused", "paused"},
        {"papi.control.multiplex", "Multiplex", "multiplex"},
        {"papi.control.auto_enable", "Auto-enable seconds", "auto_enable"},
        {"papi.available.num_counters", "Hardware counters", "hardware_counters"},
        {0},
},
  lists[] =
      {
          {"papi.control.enable", "Enabled", "enabled"},
          {"papi.control.attach", "Attached", "attached"},
          {"papi.control.hold", "Holds", "holds"},
          {"papi.control.overflow", "Thresholds", "thresholds"},
          {0},
},
  states[] = {
      {"papi.event.state", "Events", "events"},
      {"papi.attached.processes", "Processes", "processes"},
      {"papi.attached.cgroups", "Cgroups", "cgroups"},
      {"papi.overflow.state", "Recording", "recording"},
      {"papi.control.problems", "Problems", "problems"},
      {0},
};

static void print_setting(const pmResult *result, const struct line *line, struct json *json)
{
    const long double number = source_number(result, source_need(line->metric), 0);
    const bool is_flag = line < settings + 2;

    if (json && is_flag)
        json_flag(json, line->key, number > 0);
    else if (json)
        json_number(json, line->key, number);
    else if (is_flag)
        output_line(stdout, "%-21s%s", line->title, number > 0 ? "yes" : "no");
    else
        output_line(stdout, "%-21s%.0Lf", line->title, number);
}

static void print_list(const pmResult *result, const struct line *line, struct json *json)
{
    AUTO_FREE char *list = source_text(result, source_need(line->metric), 0);
    AUTO_CLEAR struct vec words = {0};

    if (list)
        text_split(list, &words);
    if (!json) {
        AUTO_FREE char *spaced = text_join(&words, " ");

        output_line(stdout, "%-21s%s", line->title, words.count > 0 ? spaced : "none");
        return;
    }
    json_texts(json, line->key, &words);
}

static void print_states(const pmResult *result, const struct line *line, struct json *json)
{
    const struct metric *metric = source_need(line->metric);
    AUTO_FREE_ITEMS struct vec instances = {0};
    size_t width = 0;

    source_instances(metric, false, &instances);
    vec_for_each (const struct instance, instance, &instances)
        width = MAX(width, strlen(instance->name));
    if (json)
        json_open(json, line->key, '{');
    else if (instances.count > 0)
        printf("\n%s\n", line->title);
    vec_for_each (const struct instance, instance, &instances) {
        AUTO_FREE char *state = source_text(result, metric, instance->id);

        if (state && json)
            json_text(json, instance->name, state);
        else if (state)
            output_line(stdout, "  %-*s  %s", (int)MIN(width, 50), instance->name, state);
    }
    if (json)
        json_close(json, '}');
}

int verb_status(const struct command *command)
{
    static const struct {
        const struct line *lines;
        void (*print)(const pmResult *result, const struct line *line, struct json *json);
    } parts[] = {{lists, print_list}, {settings, print_setting}, {states, print_states}};
    const size_t count = sizeof(parts) / sizeof(*parts);
    struct json json = {.out = stdout};
    AUTO_CLEAR struct vec metrics = {0};

    for (size_t i = 0; i < count; i++)
        for (const struct line *line = parts[i].lines; line->metric; line++)
            vec_append(&metrics, source_need(line->metric));

    AUTO_FREE_RESULT pmResult *result = source_fetch(&metrics);
    if (command->json)
        json_open(&json, NULL, '{');
    for (size_t i = 0; i < count; i++)
        for (const struct line *line = parts[i].lines; line->metric; line++)
            parts[i].print(result, line, command->json ? &json : NULL);
    if (command->json)
        json_close(&json, '}');
    return EXIT_SUCCESS;
}
