#include "events/cpu_file.h"

#include <fnmatch.h>

#include "events/imported.h"
#include "events/sum.h"
#include "events/word.h"

bool cpu_file_matches(const struct cpu_file *cpu_file, const char *model)
{
    vec_for_each (const char, glob, &cpu_file->models)
        if (fnmatch(glob, model, FNM_CASEFOLD) == 0)
            return true;
    return false;
}

const char *cpu_file_sentence(const struct vec *lines, const char *name)
{
    vec_for_each (const struct cpu_file_line, line, lines)
        if (fnmatch(line->name, name, FNM_CASEFOLD) == 0)
            return line->text;
    return NULL;
}

bool cpu_file_uses(const struct cpu_file *cpu_file, const struct cpu_file_line *line)
{
    vec_for_each (const struct cpu_file_line, later, &cpu_file->events)
        vec_for_each (const struct alternative, alternative, &later->alternatives.all)
            vec_for_each (const char, word, &alternative->words)
                if (later->number > line->number && strcasecmp(word, line->name) == 0)
                    return true;
    return false;
}

static void free_lines(struct vec *lines)
{
    vec_for_each (struct cpu_file_line, line, lines) {
        alternatives_clear(&line->alternatives);
        free(line->name);
        free(line->text);
    }
    vec_free_items(lines);
}

void cpu_file_free(struct cpu_file *cpu_file)
{
    free_lines(&cpu_file->events);
    free_lines(&cpu_file->missing);
    free_lines(&cpu_file->notes);
    vec_free_items(&cpu_file->models);
    vec_free_items(&cpu_file->marks);
    free(cpu_file->path);
    free(cpu_file);
}

const struct outcome *cpu_file_outcome(const struct evaluation *evaluation, const char *name)
{
    vec_for_each (const struct outcome, outcome, &evaluation->outcomes)
        if (strcasecmp(outcome->line->name, name) == 0)
            return outcome;
    return NULL;
}

/* In these files cpu/.../ is the PMU of the core, whatever the kernel calls it. */
static int look_up(const struct cpu_file *cpu_file, struct catalog *catalog, int cpu, struct addend *addend,
                   struct reason *why)
{
    const struct pmu *core = host_core_pmu(catalog->host, cpu);
    const char *terms = core ? text_after(addend->word, "cpu/") : NULL;
    AUTO_FREE char *word = terms ? alloc_format("%s/%s", core->name, terms) : alloc_text(addend->word);
    /* What is built in means the same with any table. */
    const int error =
        (cpu_file->is_built_in ? word_lookup : imported_word_lookup)(catalog, word, &addend->event, why);

    if (error < 0 || addend->event->refusal || addend->event->origin == ORIGIN_UNCORE ||
        (addend->event->kinds & host_kind_of(catalog->host, cpu)))
        return error;
    return reason_set(why, -ENOENT, "cpu%d does not have %s", cpu, addend->event->name);
}

static int try_alternative(const struct evaluation *evaluation, struct catalog *catalog, int cpu,
                           const struct alternative *alternative, struct outcome *outcome, struct reason *why)
{
    int error = 0;

    outcome->uses.count = 0;
    for (size_t i = 0; i < alternative->addends.count && error == 0; i++) {
        struct addend *addend = alternative->addends.items[i];
        const struct outcome *earlier = cpu_file_outcome(evaluation, addend->word);

        if (!earlier) {
            error = look_up(evaluation->cpu_file, catalog, cpu, addend, why);
        } else if (!earlier->event) {
            error = reason_set(why, earlier->error, "%s", earlier->why.text);
        } else {
            addend->event = earlier->event;
            vec_include(&outcome->uses, earlier);
            vec_for_each (const struct outcome, behind, &earlier->uses)
                vec_include(&outcome->uses, behind);
        }
    }
    if (error < 0)
        return error;
    error = sum_make(&alternative->addends, outcome->line->name, &outcome->event, why);
    if (error < 0)
        return error;
    outcome->formula = outcome->line->is_zero ? alloc_text("0") : sum_describe(&alternative->addends);
    if (outcome->line->is_zero) {
        /* It keeps its counters, so that it has a value just when the other operands have one. */
        operand_for_each (struct operand, operand, outcome->event)
            operand->weight = 0;
        outcome->uses.count = 0;
    }
    return 0;
}

void cpu_file_evaluate(struct evaluation *evaluation, struct catalog *catalog, int cpu)
{
    vec_for_each (const struct cpu_file_line, line, &evaluation->cpu_file->events) {
        struct outcome *outcome = ALLOC(struct outcome, .line = line);
        struct reason why;

        for (size_t i = 0; i < line->alternatives.all.count && !outcome->event; i++) {
            const int error =
                try_alternative(evaluation, catalog, cpu, line->alternatives.all.items[i], outcome, &why);

            /* The refusal of an event that the machine has says more than that it lacks another. */
            if (error < 0 && (outcome->error == 0 || (outcome->error == -ENOENT && error != -ENOENT)))
                outcome->error = reason_set(&outcome->why, error, "%s", why.text);
        }
        vec_append(&evaluation->outcomes, outcome);
    }
}

void cpu_file_clear_evaluation(struct evaluation *evaluation)
{
    vec_for_each (struct outcome, outcome, &evaluation->outcomes) {
        if (outcome->event)
            event_free(outcome->event);
        vec_clear(&outcome->uses);
        free(outcome->formula);
    }
    vec_free_items(&evaluation->outcomes);
}
