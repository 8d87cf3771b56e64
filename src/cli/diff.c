/* Reads two reports, and prints how they differ. */
#include <math.h>

#include "cli/changes.h"
#include "cli/input.h"
#include "cli/json.h"
#include "cli/verbs.h"

enum {
    /* A report with 16,000 threads has less. */
    REPORT_MEGABYTES = 64
};

static json_t *read_report(const char *path)
{
    AUTO_FREE char *whole = input_read_file(path, REPORT_MEGABYTES, "report");
    const char *text = text_after_byte_order_mark(whole);
    json_error_t error;
    json_t *report = json_loads(text, JSON_DISABLE_EOF_CHECK | JSON_DECODE_INT_AS_REAL, &error);

    if (!text[strspn(text, " \t\r\n")])
        output_fail("%s is empty; stat prints to stderr, so save its report with --json -o FILE",
                    reason_quote(path).text);
    if (!report)
        output_fail("%s is not JSON (line %d: %s); save a report with stat --json -o FILE",
                    reason_quote(path).text, error.line, error.text);
    if (!changes_is_report(report))
        output_fail("%s is not a report of stat --json or job --json", reason_quote(path).text);
    text += error.position;
    if (text[strspn(text, " \t\r\n")])
        output_fail("%s has more than one report, as from stat -I; keep one", reason_quote(path).text);
    return report;
}

static void print_figure(const struct change *change, double value)
{
    const double shown = value * change->factor;

    if (isnan(shown))
        printf("%18s ", "-");
    else
        printf("%'18.*f ",
               strcmp(change->unit, "s") == 0                               ? 6
               : !*change->unit && (shown == floor(shown) || shown >= 1000) ? 0
                                                                            : 2,
               shown);
}

static void print_change(const struct change *change)
{
    static const char *const verdicts[] = {[VERDICT_UNKNOWN] = "",
                                           [VERDICT_WITHIN_SPREAD] = "within the spread",
                                           [VERDICT_BEYOND_SPREAD] = "beyond the spread"};
    const double percent = change_percent(change);
    /* A share that was next to nothing would seem to change by thousands of percent. */
    const bool is_share = strcmp(change->unit, "%") == 0 && !change->why_none;
    AUTO_FREE char *shown =
        is_share ? alloc_format("%+.1f pt", change->factor * (change->after.value - change->before.value))
        : isfinite(percent) ? alloc_format("%+.1f%%", percent)
                            : alloc_text(isnan(percent) ? "-" : "from 0");

    print_figure(change, change->before.value);
    print_figure(change, change->after.value);
    output_line(stdout, "%-6s %9s  %-25s %s", change->unit, shown, change->label,
                change->why_none ? change->why_none : verdicts[change_verdict(change)]);
}

static void print_text(const struct changes *changes)
{
    printf("%18s %18s %16s\n", "before", "after", "change");
    vec_for_each (const struct change, change, &changes->events)
        print_change(change);
    putchar('\n');
    print_change(&changes->elapsed);
    vec_for_each (const struct change, change, &changes->answers)
        print_change(change);
    putchar('\n');
    output_line(stdout, "%s", changes->sentence);
    if (changes->has_other_cpu)
        puts("The reports are from different CPUs.");
}

static json_t *change_as_json(const struct change *change)
{
    const enum verdict verdict = change_verdict(change);

    return json_pack("{so so so so so so}", "before", json_from_number(change->before.value), "after",
                     json_from_number(change->after.value), "change",
                     json_from_number(change->why_none ? NAN : change->after.value - change->before.value),
                     "percent", json_from_number(change_percent(change)), "beyond_spread",
                     verdict == VERDICT_UNKNOWN ? json_null()
                                                : json_boolean(verdict == VERDICT_BEYOND_SPREAD),
                     "why_none", json_from_text(change->why_none));
}

static void print_json(const struct changes *changes)
{
    json_t *events = json_array();
    json_t *answers = json_object();

    vec_for_each (const struct change, change, &changes->events) {
        json_t *object = json_pack("{so so}", "event", json_from_text(change->name), "label",
                                   json_from_text(change->label));

        json_object_update_new(object, change_as_json(change));
        json_array_append_new(events, object);
    }
    vec_for_each (const struct change, change, &changes->answers)
        json_object_set_new(answers, change->name, change_as_json(change));
    json_print(json_pack("{so so so sb so}", "elapsed", change_as_json(&changes->elapsed), "events", events,
                         "answers", answers, "other_cpu", changes->has_other_cpu, "sentence",
                         json_from_text(changes->sentence)),
               stdout);
}

int verb_diff(const struct command *command)
{
    json_t *before = read_report(command->words.items[0]);
    json_t *after = read_report(command->words.items[1]);
    struct changes changes;

    changes_work_out(&changes, before, after);
    (command->json ? print_json : print_text)(&changes);
    changes_clear(&changes);
    json_decref(before);
    json_decref(after);
    return EXIT_SUCCESS;
}
