#include "cli/metrics/solver.h"

#include "cli/answers.h"
#include "cli/events.h"
#include "util/perf_word.h"

struct frame {
    struct solver *solver;
    struct question question;
};

/* So that a metric that many refer to is worked out once. */
struct known_value {
    const struct perf_metric *metric;
    double value;
};

static int compare_metrics(const void *a, const void *b)
{
    return tree_by_address(((const struct known_value *)a)->metric, ((const struct known_value *)b)->metric);
}

static double value_of(void *context, const struct expr *named);

/* The first cause stands. */
static double fail(struct solver *solver, const char *cause)
{
    if (!*solver->why.text)
        reason_set(&solver->why, 0, "%s", cause);
    return NAN;
}

static double fail_for(struct solver *solver, const char *before, const char *name, const char *after)
{
    AUTO_FREE char *cause = alloc_format("%s%s%s", before, name, after);

    return fail(solver, cause);
}

/* Intel's formula for power is written for the registers, whose unit is 61 microjoules. The kernel's is 2^-32
 * J. */
static bool misreads_energy(const struct perf_metric *metric)
{
    return !metric->is_own && strstr(metric->row->text, "energy\\-pkg@ * 61 ");
}

static double evaluate(struct solver *solver, struct question question)
{
    const struct perf_metric *metric = question.metric;
    AUTO_CLEAR struct vec namesakes = {0};
    size_t for_kind = 0;

    library_find(&solver->machine->library, metric->name, &namesakes);
    vec_for_each (const struct perf_metric, other, &namesakes)
        for_kind += (other->kinds & question.kind) != 0;
    if (for_kind > 1)
        return fail_for(solver, "the table has several formulas for ", metric->name,
                        ", and does not say which is for this CPU");
    if (!question.expr)
        return fail_for(solver, metric->name, " cannot be read: ", metric->fault);
    if (misreads_energy(metric))
        return fail_for(solver, "perf's formula for ", metric->name,
                        " takes energy in another unit than the kernel gives; use -e energy");
    return expr_evaluate(question.expr, value_of, &(struct frame){solver, question});
}

static double value_of_metric(const struct frame *frame, const struct vec *metrics)
{
    struct solver *solver = frame->solver;
    struct known_value wanted = {0};

    vec_for_each (const struct perf_metric, metric, metrics)
        if (metric->kinds & frame->question.kind)
            wanted.metric = metric;
    if (!wanted.metric)
        return fail_for(solver, "it needs ", ((const struct perf_metric *)metrics->items[0])->name,
                        ", which is for another kind of core");

    const struct known_value *known = tree_find(&solver->values, &wanted, compare_metrics);
    if (known)
        return known->value;
    wanted.value =
        evaluate(solver, (struct question){wanted.metric, wanted.metric->formula, frame->question.kind});
    tree_add(&solver->values, ALLOC_COPY(wanted), compare_metrics);
    return wanted.value;
}

static bool is_of_cores(const struct library *library, const char *name)
{
    AUTO_CLEAR_WORD struct perf_word word = {0};

    if (library->cores.count == 0 || strchr(name, '/') || !perf_word_parse(&word, name) || !word.key)
        return false;
    if (library_find_event(library, word.key))
        return !text_after(name, "unc_");
    return text_after(name, "topdown") || strcasecmp(word.key, "slots") == 0 ||
           strcasecmp(word.key, "cycles") == 0 || strcasecmp(word.key, "instructions") == 0;
}

/* Where there are P and E cores, a formula for one kind must not get the counts of both. NULL after a
 * failure. */
static const struct input *find_input(const struct frame *frame, const char *name)
{
    const struct library *library = &frame->solver->machine->library;
    const uint32_t kind = frame->question.kind;
    const size_t length = strcspn(name, ":");

    if (!frame->question.metric->is_own && !(library_kind_of_event(library, name) & kind)) {
        fail_for(frame->solver, "it needs ", name, ", which is for another kind of core");
        return NULL;
    }
    if (!is_of_cores(library, name) || (kind == ANY_KIND && frame->question.metric->is_own))
        return inputs_get(&frame->solver->inputs, name);
    if (kind == ANY_KIND) {
        fail(frame->solver,
             "the table does not say which kind of core it is for; import that of a newer perf");
        return NULL;
    }

    AUTO_FREE char *word = alloc_format("%s/%.*s/%s", (const char *)library->cores.items[__builtin_ctz(kind)],
                                        (int)length, name, name + length + (name[length] == ':'));
    return inputs_get(&frame->solver->inputs, word);
}

static double count_of(struct solver *solver, const struct input *input)
{
    if (input->refusal)
        return fail(solver, input->refusal);
    if (!solver->report) {
        vec_include(solver->needed, input);
        return NAN;
    }

    const char *const *names = events_names_of(input->event);
    const struct total *total = answers_find_total(solver->report, names ? *names : input->event);
    if (!total)
        return fail_for(solver, "", input->word, " has no value");
    /* A formula need not be a ratio, so it is no help if all its events lack the same time. */
    if (total->lacks & LACKS_STRETCH)
        return fail_for(solver, "", input->word, " was not counted for all of the time");
    return (double)total->value;
}

static double value_of_constant(struct solver *solver, const struct expr *named)
{
    const bool is_machine = solver->inputs.scope == SCOPE_SYSTEM;
    struct reason why;

    if (named->kind == EXPR_CONSTANT && (strcasecmp(named->name, "target_cpu") == 0 ||
                                         (!is_machine && strcasecmp(named->name, "core_wide") == 0)))
        return is_machine;

    const double value = (named->kind == EXPR_CONSTANT ? machine_constant
                                                       : machine_is_cpu)(solver->machine, named->name, &why);
    return isnan(value) ? fail(solver, why.text) : value;
}

static double elapsed_time(struct solver *solver)
{
    if (solver->report && !(solver->report->elapsed > 0))
        return fail(solver, "the elapsed time is not known");
    solver->is_timed = true;
    return solver->report ? solver->report->elapsed : NAN;
}

static double value_of(void *context, const struct expr *named)
{
    const struct frame *frame = context;
    struct solver *solver = frame->solver;
    AUTO_CLEAR struct vec metrics = {0};

    if (named->kind == EXPR_CONSTANT || named->kind == EXPR_IS_CPU)
        return value_of_constant(solver, named);
    if (named->kind == EXPR_NAME && strcasecmp(named->name, "duration_time") == 0)
        return elapsed_time(solver);
    /* A threshold takes its own metric's value. */
    if (named->kind == EXPR_NAME && frame->question.expr == frame->question.metric->threshold &&
        strcasecmp(named->name, frame->question.metric->name) == 0)
        vec_append(&metrics, frame->question.metric);
    else if (named->kind == EXPR_NAME)
        library_follow(&solver->machine->library, frame->question.metric, named->name, &metrics);
    if (metrics.count > 0)
        return value_of_metric(frame, &metrics);

    const struct input *input = find_input(frame, named->name);
    if (!input)
        return NAN;
    if (input->clears_bits && !frame->question.metric->is_own)
        return fail_for(solver, "it needs ", input->word,
                        ", whose term replaces the event's for the vendor and adds to it for perf; a metric "
                        "of your own can name the code that you mean");
    /* What an archive lacks, its machine may have had. */
    if (named->kind == EXPR_HAS_EVENT && (input->event || !source_is_archive()))
        return input->event != NULL;
    if (named->kind == EXPR_NAME || input->refusal)
        return count_of(solver, input);
    return isnan(input->boxes) ? fail_for(solver, "the number of boxes behind ", input->word,
                                          " is not known, or differs between the sockets")
                               : input->boxes;
}

static double solve(struct solver *solver, struct question question)
{
    *solver->why.text = '\0';
    solver->is_timed = false;

    const double value = evaluate(solver, question);
    tdestroy(solver->values, free);
    solver->values = NULL;
    return value;
}

int solver_list_needs(struct solver *solver, struct question question, struct vec *inputs, struct reason *why)
{
    AUTO_CLEAR struct vec needed = {0};

    solver->report = NULL;
    solver->needed = &needed;
    if (isnan(solve(solver, question)) && needed.count == 0 && !solver->is_timed)
        fail(solver, "its formula gives no number on this machine");
    solver->needed = NULL;
    if (*solver->why.text)
        return reason_set(why, -EOPNOTSUPP, "%s", solver->why.text);
    vec_for_each (const struct input, input, &needed)
        vec_include(inputs, input);
    return 0;
}

double solver_value(struct solver *solver, struct question question, const struct report *report,
                    struct reason *why)
{
    solver->report = report;

    const double value = solve(solver, question);
    if (isfinite(value))
        return value;
    reason_set(why, 0, "%s", *solver->why.text ? solver->why.text : "its formula divides by 0");
    return NAN;
}
