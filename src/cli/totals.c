#include "cli/totals.h"

#include <math.h>

#include "cli/events.h"

struct total *totals_add(struct totals *totals, const char *event, struct metric *metric)
{
    struct total *total = ALLOC(struct total, .event = alloc_text(event), .metric = metric, .value = NAN);

    vec_append(&totals->all, total);
    return total;
}

struct total *totals_find(const struct totals *totals, const char *event)
{
    vec_for_each (struct total, total, &totals->all)
        if (strcmp(total->event, event) == 0)
            return total;
    return NULL;
}

void totals_open_coverage(struct total *total, const char *scope, struct vec *metrics)
{
    vec_append(metrics,
               total->of_enabled = source_find("papi.coverage.%s.time_enabled.%s", scope, total->event));
    vec_append(metrics,
               total->of_running = source_find("papi.coverage.%s.time_running.%s", scope, total->event));
    vec_append(metrics, total->of_lacks = source_find("papi.coverage.%s.lacks.%s", scope, total->event));
}

bool totals_take_coverage(struct totals *totals, const pmResult *result, int instance)
{
    bool has_any = false;

    vec_for_each (struct total, total, &totals->all) {
        const long double enabled = source_number(result, total->of_enabled, instance);
        const long double running = source_number(result, total->of_running, instance);
        const long double lacks = source_number(result, total->of_lacks, instance);

        if (isnan(lacks))
            continue;
        has_any = true;
        if (!isnan(enabled + running)) {
            total->enabled = (uint64_t)enabled;
            total->running = (uint64_t)running;
        }
        total->is_partial = total->is_partial || (unsigned int)lacks & LACKS_STRETCH;
        totals->is_late = totals->is_late || (unsigned int)lacks & LACKS_START;
    }
    return has_any;
}

void totals_clear(struct totals *totals)
{
    vec_for_each (struct total, total, &totals->all) {
        free(total->event);
        free(total->why_none);
    }
    vec_free_items(&totals->all);
}

static double percent_measured(const struct total *total)
{
    return total->enabled > 0 ? 100 * (double)total->running / (double)total->enabled : 100;
}

static const char *unit_of(const struct total *total)
{
    const pmUnits units = total->metric->desc.units;

    if (text_after(total->event, "energy_") || strstr(total->event, "power.energy_"))
        return "joules";
    return units.dimTime == 0 && units.dimSpace == 0 ? "" : pmUnitsStr(&units);
}

static char *describe_value(const struct total *total)
{
    if (isnan(total->value))
        return alloc_text("<not counted>");
    if (source_is_nanoseconds(total->metric))
        return alloc_format("%'.2Lf", total->value / MILLISECOND);
    return alloc_format(total->value == floorl(total->value) ? "%'.0Lf" : "%'.2Lf", total->value);
}

static char *describe_remarks(const struct total *total)
{
    if (isnan(total->value))
        return alloc_text(total->why_none ? total->why_none : "");

    char *remarks = alloc_format("(%.2f%%)", floor(percent_measured(total) * 100) / 100);
    if (total->is_of_machine)
        alloc_append(&remarks, " the whole machine's");
    if (total->is_partial)
        alloc_append(&remarks, " too low: the event was off, paused or held for part of the time");
    return remarks;
}

void totals_print(const struct totals *totals, FILE *out)
{
    vec_for_each (const struct total, total, &totals->all) {
        AUTO_FREE char *value = describe_value(total);
        AUTO_FREE char *label = events_label(total->event);
        AUTO_FREE char *remarks = describe_remarks(total);
        AUTO_FREE char *rest = alloc_format(
            "%-6s %-25s %s", source_is_nanoseconds(total->metric) ? "msec" : unit_of(total), label, remarks);

        /* The locale's separator of thousands need not be ASCII. */
        fprintf(out, "%18s ", value);
        output_line(out, "%s", rest);
    }
}

void totals_print_json(const struct totals *totals, struct json *json)
{
    json_number(json, "elapsed", totals->elapsed);
    json_open(json, "events", '[');
    vec_for_each (const struct total, total, &totals->all) {
        AUTO_FREE char *label = events_label(total->event);

        json_open(json, NULL, '{');
        json_text(json, "event", total->event);
        json_text(json, "label", label);
        json_number(json, "count", total->value);
        json_text(json, "unit", unit_of(total));
        json_number(json, "percent_measured", isnan(total->value) ? NAN : percent_measured(total));
        json_flag(json, "partial", total->is_partial);
        json_flag(json, "whole_machine", total->is_of_machine);
        if (isnan(total->value))
            json_text(json, "why_none", total->why_none);
        json_close(json, '}');
    }
    json_close(json, ']');
}
