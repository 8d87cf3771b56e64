#include "cli/node.h"

#include <math.h>

#include "cli/events.h"

static const struct {
    const char *event;
    const char *rate; /* as papi.derived has it */
    double shown_factor;
    const char *shown_unit;
    const char *title;
} kinds[NODE_EVENT_COUNT] = {
    {"energy_package", "power_package", 1, "W", "CPU packages"},
    {"energy_dram", "power_dram", 1, "W", "memory"},
    {"memory_read_bytes", "memory_read", 1.0 / (1 << 20), "MiB/s", "read from memory"},
    {"memory_write_bytes", "memory_write", 1.0 / (1 << 20), "MiB/s", "written to memory"},
};

struct node_sample {
    size_t kind;
    double time;
    long double value;
};

struct stretch {
    double seconds; /* 0 if there is no true value */
    double growth;
};

void node_open(struct node *node, struct vec *metrics)
{
    AUTO_FREE_ITEMS struct vec names = {0};

    events_list_on("papi.system", &names);
    for (size_t kind = 0; kind < NODE_EVENT_COUNT; kind++) {
        vec_for_each (const char, name, &names)
            if (strcmp(name, kinds[kind].event) == 0)
                node->metrics[kind] = source_find("papi.system.%s", name);
        vec_append(metrics, node->metrics[kind]);
    }
}

bool node_has_events(const struct node *node)
{
    for (size_t kind = 0; kind < NODE_EVENT_COUNT; kind++)
        if (node->metrics[kind])
            return true;
    return false;
}

void node_take(struct node *node, const pmResult *result)
{
    for (size_t kind = 0; kind < NODE_EVENT_COUNT; kind++) {
        const long double value = source_number(result, node->metrics[kind], 0);

        if (!isnan(value))
            vec_append(&node->samples,
                       ALLOC(struct node_sample, kind, source_seconds(&result->timestamp), value));
    }
}

void node_clear(struct node *node)
{
    vec_free_items(&node->samples);
}

/* A counter that falls has been restarted, and that step is left out. */
static struct stretch measure(const struct node *node, size_t kind, double start, double end)
{
    const struct node_sample *last = NULL;
    struct stretch stretch = {0};

    vec_for_each (const struct node_sample, sample, &node->samples) {
        if (sample->kind != kind)
            continue;
        if (last && sample->time > start && last->time < end && sample->value >= last->value) {
            stretch.seconds += sample->time - last->time;
            stretch.growth += (double)(sample->value - last->value);
        }
        last = sample;
    }
    return stretch;
}

void node_print(const struct node *node, double start, double end, FILE *out)
{
    bool has_title = false;

    for (size_t kind = 0; kind < NODE_EVENT_COUNT; kind++) {
        const struct stretch stretch = measure(node, kind, start, end);

        if (stretch.seconds <= 0)
            continue;
        if (!has_title)
            fputs("\nThe whole node, with its other jobs:\n", out);
        has_title = true;
        fprintf(out, "%18.1f %-6s %-18s the node's",
                stretch.growth / stretch.seconds * kinds[kind].shown_factor, kinds[kind].shown_unit,
                kinds[kind].title);
        if (text_after(kinds[kind].event, "energy"))
            fprintf(out, ", %.0f joules of energy", stretch.growth);
        fprintf(out, " in %.1f s\n", stretch.seconds);
    }
}

void node_print_json(const struct node *node, double start, double end, struct json *json)
{
    json_open(json, "node", '{');
    for (size_t kind = 0; kind < NODE_EVENT_COUNT; kind++) {
        const struct stretch stretch = measure(node, kind, start, end);

        if (stretch.seconds <= 0)
            continue;
        json_open(json, kinds[kind].event, '{');
        json_number(json, "count", stretch.growth);
        json_number(json, "seconds", stretch.seconds);
        json_number(json, kinds[kind].rate, stretch.growth / stretch.seconds);
        json_close(json, '}');
    }
    json_close(json, '}');
}
