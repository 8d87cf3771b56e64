#include "cli/metrics/inputs.h"

#include <fnmatch.h>

#include "cli/events.h"
#include "util/perf_word.h"

static bool reads_as(const char *name, const char *wanted)
{
    AUTO_FREE char *simple = events_simplify(name);

    return strcmp(simple, wanted) == 0;
}

/* Whether the agent would take a word that no table has for that event. */
static bool is_spelling_of(const struct perf_word *word, const char *event)
{
    AUTO_FREE char *name = perf_word_name(word);
    AUTO_FREE char *with_pmu = events_simplify(name + strlen(NAME_OF_TABLES));
    AUTO_FREE char *alone = events_simplify(strrchr(name, '.') + 1);
    AUTO_FREE char *label = events_label(event);

    if (text_after(event, "pmu."))
        return reads_as(word->pmu ? event + strlen("pmu.") : strrchr(event, '.'), with_pmu);
    return (!word->pmu || strcmp(word->pmu, "cpu") == 0 || strcmp(word->pmu, "software") == 0) &&
           reads_as(label, alone);
}

static char *find_archived(struct inputs *inputs, const struct perf_word *word, const char *name,
                           bool is_in_table)
{
    AUTO_FREE char *folder =
        alloc_format("%.*s", (int)strlen(scope_prefix(inputs->scope)) - 1, scope_prefix(inputs->scope));

    if (inputs->archived.count == 0)
        events_list_on(folder, &inputs->archived);
    vec_for_each (const char, event, &inputs->archived)
        if (strcmp(event, name) == 0 || (!is_in_table && is_spelling_of(word, event)))
            return alloc_text(event);
    vec_for_each (const char, event, &inputs->archived)
        for (const char *const *other = events_names_of(event); other && *other; other++)
            if (strcmp(*other, name) == 0 || (!is_in_table && is_spelling_of(word, *other)))
                return alloc_text(event);
    return NULL;
}

/* Also for one of the agent's own names. */
static void ask_agent(const struct inputs *inputs, struct input *input, const char *name)
{
    const struct metric *metric = source_find("papi.system.%s", name);

    if (!metric) {
        input->refusal = alloc_format(
            "it needs %s, which is no event here; perf lists only those whose PMU the kernel has",
            input->word);
        return;
    }
    if (source_label(metric, LABEL_UNSUPPORTED) > 0) {
        AUTO_FREE char *summary = source_summary(metric);

        input->refusal = alloc_text(summary ? summary : "one of its events cannot be counted here");
        return;
    }

    AUTO_FREE char *in_full = source_own_name(metric);
    input->event = alloc_text(in_full + strlen("papi.system."));
    input->boxes = source_label(metric, LABEL_BOXES);
    if (!source_find("%s%s", scope_prefix(inputs->scope), input->event))
        input->refusal =
            alloc_format("it needs %s, which only the whole machine has; use stat --system", input->word);
    else if (inputs->scope != SCOPE_SYSTEM && source_label(metric, LABEL_CORE_WIDE) > 0)
        input->refusal = alloc_format(
            "it needs %s, which with SMT on counts for a whole core; use stat --system", input->word);
}

/* 0 if the row lacks the term, which is given as umask=0x1. */
static unsigned long long value_in_row(const struct perf_row *row, const char *term)
{
    AUTO_FREE char *all = alloc_format(",%s", row->text);
    AUTO_FREE char *start = alloc_format(",%.*s=", (int)strcspn(term, "="), term);
    const char *found = strstr(all, start);

    return found ? strtoull(found + strlen(start), NULL, 0) : 0;
}

static bool clears_bits(const struct library *library, const struct perf_word *word)
{
    vec_for_each (const struct perf_row, row, library_find_event(library, word->key)) {
        if (word->pmu && !(library_kind_of(library, row->pmu) & library_kind_of(library, word->pmu)))
            continue;
        vec_for_each (const char, term, &word->terms)
            if (value_in_row(row, term) & ~strtoull(strchr(term, '=') + 1, NULL, 16))
                return true;
    }
    return false;
}

static void resolve(struct inputs *inputs, struct input *input)
{
    AUTO_CLEAR_WORD struct perf_word word = {0};
    const bool is_word = perf_word_parse(&word, input->word);
    const bool is_in_table = is_word && word.key && library_find_event(inputs->library, word.key);
    const bool is_name =
        !is_in_table && !strpbrk(input->word, "/:-") &&
        source_find("%s%s", scope_prefix(source_is_archive() ? inputs->scope : SCOPE_SYSTEM), input->word);
    AUTO_FREE char *name = is_name ? alloc_text(input->word) : is_word ? perf_word_name(&word) : NULL;

    input->clears_bits = is_in_table && word.terms.count > 0 && clears_bits(inputs->library, &word);
    if (fnmatch("*[/:]R", input->word, 0) == 0)
        input->refusal =
            alloc_format("it needs %s, which is a latency from samples, and no count", input->word);
    else if (fnmatch("@(user|system)_time", input->word, FNM_EXTMATCH) == 0)
        input->refusal = alloc_format("it needs %s, which perf measures itself", input->word);
    else if (!name)
        input->refusal =
            alloc_format("it needs %s, whose terms or modifiers the agent does not have", input->word);
    else if (!source_is_archive())
        ask_agent(inputs, input, name);
    else if (!(input->event = is_name ? alloc_text(name) : find_archived(inputs, &word, name, is_in_table)))
        input->refusal = alloc_format("it needs %s, which the archive does not have for this target; pcp "
                                      "papi enable -M turns on what a metric needs",
                                      input->word);
}

const struct input *inputs_get(struct inputs *inputs, const char *word)
{
    struct input *input = tree_find(&inputs->by_word, &(struct input){.word = (char *)word}, tree_by_name);

    if (input)
        return input;
    input = ALLOC(struct input, .word = alloc_text(word), .boxes = NAN);
    resolve(inputs, input);
    vec_append(&inputs->all, input);
    return tree_add(&inputs->by_word, input, tree_by_name);
}

void inputs_clear(struct inputs *inputs)
{
    tree_clear(&inputs->by_word);
    vec_for_each (struct input, input, &inputs->all) {
        free(input->word);
        free(input->event);
        free(input->refusal);
    }
    vec_free_items(&inputs->all);
    vec_free_items(&inputs->archived);
}
