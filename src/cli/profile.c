#include "cli/profile.h"

#include <inttypes.h>

#include "cli/events.h"
#include "cli/json.h"

struct function {
    struct place place;
    uint64_t records;
    char command[];
};

static int compare_places(const void *a, const void *b)
{
    const struct function *left = a;
    const struct function *right = b;
    int order = strcmp(left->place.function, right->place.function);

    order = order ? order : strcmp(left->place.object, right->place.object);
    return order ? order : strcmp(left->command, right->command);
}

void profile_add(struct profile *profile, pid_t pid, const char *command, uint64_t address)
{
    profile->received++;
    /* A clock also ticks while a CPU has nothing to do. */
    if (pid == 0 && text_after(profile->event, "perf.") && strstr(profile->event, "CLOCK")) {
        profile->idle++;
        return;
    }

    struct function *key = alloc_array(1, sizeof(*key) + strlen(command) + 1);
    key->place = symbols_find(&profile->symbols, pid, command, address);
    memcpy(key->command, command, strlen(command) + 1);

    struct function *function = tree_add(&profile->by_place, key, compare_places);
    function->records++;
    profile->unknown += *function->place.function == '[';
    if (function == key)
        vec_append(&profile->functions, key);
    else
        free(key);
}

static void add_notes(struct profile *profile)
{
    struct vec *notes = &profile->notes;

    if (profile->throttles > 0)
        vec_append(notes,
                   alloc_format("Recording stopped %" PRIu64
                                " times, as overflows came too fast. Those are not among the lost; raise -c.",
                                profile->throttles));
    if (profile->idle > 0)
        vec_append(notes, alloc_format("%" PRIu64 " records of idle CPUs are left out.", profile->idle));
    if (profile->symbols.kernel_is_hidden)
        vec_append(notes, alloc_text("The kernel hides its addresses in /proc/kallsyms from this user."));
    if (profile->unknown > 0)
        vec_append(notes, alloc_text("[unknown] is code with no symbols, or of a process that had gone or "
                                     "that this user may not read."));
}

static int compare_records(const void *a, const void *b)
{
    const struct function *left = *(const struct function *const *)a;
    const struct function *right = *(const struct function *const *)b;

    return left->records == right->records  ? compare_places(left, right)
           : left->records < right->records ? 1
                                            : -1;
}

static double percent_of(const struct profile *profile, const struct function *function)
{
    return 100 * (double)function->records / (double)(profile->received - profile->idle);
}

static void print_text(const struct profile *profile, const struct vec *shown)
{
    AUTO_FREE char *label = events_label(profile->event);

    output_line(stdout,
                "%s, one record for every %" PRIu64 ", for %.1f s: %" PRIu64 " records, %" PRIu64 " lost",
                label, profile->period, profile->seconds, profile->received, profile->lost);
    printf("\n%7s %8s  %-15s  %-32s  %s\n", "share", "records", "command", "function", "object");
    vec_for_each (const struct function, function, shown) {
        AUTO_FREE char *share = alloc_format("%.1f%%", percent_of(profile, function));

        output_line(stdout, "%7s %8" PRIu64 "  %-15s  %-32s  %s", share, function->records, function->command,
                    function->place.function, function->place.object);
    }
    if (profile->notes.count > 0)
        putchar('\n');
    vec_for_each (const char, note, &profile->notes)
        output_line(stdout, "%s", note);
}

static void print_json(const struct profile *profile, const struct vec *shown)
{
    json_t *functions = json_array();

    vec_for_each (const struct function, function, shown)
        json_array_append_new(functions, json_pack("{so so so so so}", "function",
                                                   json_from_text(function->place.function), "object",
                                                   json_from_text(function->place.object), "command",
                                                   json_from_text(function->command), "records",
                                                   json_from_number(function->records), "percent",
                                                   json_from_number(percent_of(profile, function))));
    json_print(json_pack("{so so so so so so so so so}", "event", json_from_text(profile->event), "period",
                         json_from_number(profile->period), "seconds", json_from_number(profile->seconds),
                         "records", json_from_number(profile->received), "lost",
                         json_from_number(profile->lost), "throttled", json_from_number(profile->throttles),
                         "idle", json_from_number(profile->idle), "functions", functions, "notes",
                         json_from_texts(&profile->notes)),
               stdout);
}

void profile_print(struct profile *profile, size_t rows, bool as_json)
{
    const struct vec shown = {.items = profile->functions.items,
                              .count = MIN(profile->functions.count, rows)};

    add_notes(profile);
    vec_sort(&profile->functions, compare_records);
    (as_json ? print_json : print_text)(profile, &shown);
}

void profile_clear(struct profile *profile)
{
    vec_free_items(&profile->notes);
    tree_clear(&profile->by_place);
    vec_free_items(&profile->functions);
    symbols_clear(&profile->symbols);
    free(profile->event);
}
