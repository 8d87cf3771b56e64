#include "events/cpu_files.h"

#include "events/portable.h"
#include "events/sum.h"
#include "sys/cpu_model.h"

struct kind {
    int cpu;
    char *cores; /* as " on the cpu_atom cores", or empty if there is one kind */
    struct vec evaluations;
};

/* A name as one file has it. */
struct answer {
    const struct cpu_file *cpu_file;
    const struct outcome *outcome; /* or NULL */
    const char *missing;           /* or NULL */
};

static struct kind *new_kind(const struct vec *cpu_files, struct catalog *catalog, int cpu)
{
    const struct host *host = catalog->host;
    AUTO_FREE char *model = cpu_model_name(host, cpu);
    AUTO_FREE char *name = host_name_kinds(host, host_kind_of(host, cpu));
    const bool is_alone = host_kinds_of(host, host_counted(host)) == host_kind_of(host, cpu);
    struct kind *kind = ALLOC(struct kind, .cpu = cpu,
                              .cores = is_alone ? alloc_text("") : alloc_format(" on the %s cores", name));

    vec_for_each (const struct cpu_file, cpu_file, cpu_files) {
        if (!cpu_file_matches(cpu_file, model))
            continue;

        struct evaluation *evaluation = ALLOC(struct evaluation, .cpu_file = cpu_file);
        cpu_file_evaluate(evaluation, catalog, cpu);
        vec_append(&kind->evaluations, evaluation);
    }
    return kind;
}

static struct answer ask(const struct kind *kind, const char *name)
{
    vec_for_each (const struct evaluation, evaluation, &kind->evaluations) {
        const struct answer answer = {evaluation->cpu_file, cpu_file_outcome(evaluation, name),
                                      cpu_file_sentence(&evaluation->cpu_file->missing, name)};

        if (answer.outcome || answer.missing)
            return answer;
    }
    return (struct answer){0};
}

static void add_kind(struct event *sum, const struct kind *kind, struct answer answer,
                     const struct host *host)
{
    const struct event *part = answer.outcome->event;
    const char *note = cpu_file_sentence(&answer.cpu_file->notes, part->name);
    const bool is_uncore = part->origin == ORIGIN_UNCORE;

    sum->origin = sum->operand_count == 0 || sum->origin == part->origin ? part->origin : ORIGIN_CORE;
    sum->unit = part->unit;
    if (part->unit_name && !sum->unit_name)
        sum->unit_name = alloc_text(part->unit_name);
    sum_add(sum, part, 1, is_uncore ? UINT32_MAX : host_kind_of(host, kind->cpu));
    sum->is_core_wide = event_counts_both_threads(sum);

    alloc_append(&sum->notes, "Formula%s: %s\n", is_uncore ? "" : kind->cores, answer.outcome->formula);
    vec_for_each (const struct outcome, used, &answer.outcome->uses)
        alloc_append(&sum->notes, "    %s = %s\n", used->event->name, used->formula);
    alloc_append(&sum->notes, "The formula is from %s.\n", reason_quote(answer.cpu_file->path).text);
    if (note)
        alloc_append(&sum->notes, "%s\n", note);
}

/* A preset keeps PAPI's reason unless a file has a better one. */
static void refuse(struct event *counter, const struct kind *kind, struct answer answer,
                   const struct catalog *catalog)
{
    const struct event *cycles = catalog_find(catalog, "perf.CYCLES");
    const bool is_unknown = !answer.outcome || answer.outcome->error == -ENOENT;
    const char *cause = answer.missing && is_unknown ? answer.missing : NULL;

    if (counter->origin == ORIGIN_CORE && cycles && cycles->refusal)
        cause = counter->is_portable ? cycles->refusal : NULL;
    else if (!cause && answer.outcome)
        cause = answer.outcome->why.text;
    if (!cause || !counter->refusal)
        return;
    free(counter->refusal);
    counter->refusal = *kind->cores && counter->origin == ORIGIN_CORE
                           ? alloc_format("%s, %s", kind->cores + 1, cause)
                           : alloc_text(cause);
}

/* A count of only some kinds of core would pass for the machine's. */
static void fill(struct event *counter, const struct vec *kinds, struct catalog *catalog)
{
    struct event *sum = event_new(counter->spelling, NULL);
    struct reason why;

    vec_for_each (const struct kind, kind, kinds) {
        const struct answer answer = ask(kind, counter->name);

        if (!answer.outcome || !answer.outcome->event ||
            (kind_index > 0 && answer.outcome->event->origin == ORIGIN_UNCORE)) {
            refuse(counter, kind, answer, catalog);
            event_free(sum);
            return;
        }
        add_kind(sum, kind, answer, catalog->host);
        if (sum->origin == ORIGIN_UNCORE)
            break;
    }
    if (portable_adapt(sum, counter, &why) < 0)
        sum->refusal = alloc_text(why.text);
    if (!counter->refusal && (sum->refusal || sum->operand_count >= counter->operand_count)) {
        event_free(sum);
        return;
    }
    operand_for_each (struct operand, operand, sum)
        operand->is_for_machine = sum->origin != ORIGIN_UNCORE;
    sum->from_kernel = true;
    sum->is_portable = counter->is_portable;
    catalog_replace(catalog, counter, sum);
}

static bool is_counter(const struct event *event)
{
    return event && (event->is_portable || event->preset >= 0);
}

/* What is wrong with a line that is not built in, or NULL. */
static const char *find_fault(const struct cpu_file *cpu_file, const struct outcome *outcome,
                              const struct catalog *catalog)
{
    const char *name = outcome->line->name;

    if (!is_counter(catalog_find(catalog, name)) && !cpu_file_uses(cpu_file, outcome->line))
        return "this name is no portable counter or preset, and no later line uses it";
    if (outcome->event || outcome->error == -EOPNOTSUPP ||
        (outcome->error == -ENOENT && cpu_file_sentence(&cpu_file->missing, name)))
        return NULL;
    return outcome->why.text;
}

void cpu_files_apply(const struct vec *cpu_files, struct catalog *catalog,
                     void (*report)(void *context, const char *path, int line, const char *sentence),
                     void *context)
{
    const int driver = perf_hold_driver(host_first_cpu(catalog->host));
    AUTO_FREE_ITEMS struct vec kinds = {0};
    struct cpu_list cpus;

    host_one_of_each_kind(catalog->host, &cpus);
    cpu_list_for_each (cpu, &cpus)
        vec_append(&kinds, new_kind(cpu_files, catalog, cpu));
    perf_sys_close(driver);

    /* PAPI 7.1 takes eight counters for Intel's FP_OPS, where five do. */
    vec_for_each (struct event, event, &catalog->events)
        if (is_counter(event) && (event->refusal || strcmp(event->name, "FP_OPS") == 0))
            fill(event, &kinds, catalog);

    vec_for_each (struct kind, kind, &kinds) {
        vec_for_each (struct evaluation, evaluation, &kind->evaluations) {
            const struct cpu_file *cpu_file = evaluation->cpu_file;

            vec_for_each (const struct outcome, outcome, &evaluation->outcomes) {
                const char *fault = cpu_file->is_built_in ? NULL : find_fault(cpu_file, outcome, catalog);

                if (fault)
                    report(context, cpu_file->path, outcome->line->number, fault);
            }
            cpu_file_clear_evaluation(evaluation);
        }
        vec_free_items(&kind->evaluations);
        free(kind->cores);
    }
}

char *cpu_files_describe(const struct vec *cpu_files, const struct host *host)
{
    char *text = alloc_text("");
    struct cpu_list cpus;

    host_one_of_each_kind(host, &cpus);
    cpu_list_for_each (cpu, &cpus) {
        AUTO_FREE char *model = cpu_model_name(host, cpu);

        alloc_append(&text, "The model of cpu%d is %s. Its files:", cpu, model);
        vec_for_each (const struct cpu_file, cpu_file, cpu_files)
            if (cpu_file_matches(cpu_file, model))
                alloc_append(&text, " %s",
                             cpu_file->is_built_in ? cpu_file->path : reason_quote(cpu_file->path).text);
        alloc_append(&text, "\n");
    }
    return text;
}

char *cpu_files_list_marks(const struct vec *cpu_files, const struct host *host)
{
    const int cpu = cpu_list_next(host_online(host), 0);
    AUTO_FREE char *model = cpu_model_name(host, cpu);

    vec_for_each (const struct cpu_file, cpu_file, cpu_files)
        if (host_core_pmu(host, cpu) && cpu_file->marks.count > 0 && cpu_file_matches(cpu_file, model))
            return text_join(&cpu_file->marks, ",");
    return alloc_text("");
}
