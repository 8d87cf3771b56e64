#include "cli/metrics/plan.h"

#include "cli/events.h"
#include "cli/output.h"
#include "cli/store.h"

int plan_open(struct plan *plan, enum scope scope, struct window window, struct reason *why)
{
    *plan = (struct plan){
        .solver = {.machine = &plan->machine, .inputs = {.library = &plan->machine.library, .scope = scope}}};
    return machine_open(&plan->machine, window, why);
}

void plan_close(struct plan *plan)
{
    vec_for_each (struct wanted, wanted, &plan->wanted) {
        vec_clear(&wanted->inputs);
        vec_clear(&wanted->of_threshold);
        free(wanted->refusal);
        free(wanted->name);
    }
    vec_free_items(&plan->wanted);
    inputs_clear(&plan->solver.inputs);
    machine_close(&plan->machine);
}

static struct question of_threshold(struct question question)
{
    question.expr = question.metric->threshold;
    return question;
}

/* Takes over the name. */
static void add_wanted(struct plan *plan, struct question question, char *name, bool is_named)
{
    struct reason why;

    vec_for_each (struct wanted, other, &plan->wanted) {
        if (strcmp(other->name, name) == 0) {
            other->is_named = other->is_named || is_named;
            free(name);
            return;
        }
    }

    struct wanted *wanted = ALLOC(struct wanted, .question = question, .name = name, .is_named = is_named);
    if (solver_list_needs(&plan->solver, question, &wanted->inputs, &why) < 0)
        wanted->refusal = alloc_text(why.text);
    else if (question.metric->threshold)
        wanted->has_threshold =
            solver_list_needs(&plan->solver, of_threshold(question), &wanted->of_threshold, &why) == 0;
    vec_append(&plan->wanted, wanted);
}

void plan_add_metric(struct plan *plan, const struct perf_metric *metric, bool is_named)
{
    if (metric->kinds == ANY_KIND)
        add_wanted(plan, (struct question){metric, metric->formula, ANY_KIND}, alloc_text(metric->name),
                   is_named);
    vec_for_each (const char, core, &plan->machine.library.cores)
        if (metric->kinds != ANY_KIND && metric->kinds >> core_index & 1)
            add_wanted(plan, (struct question){metric, metric->formula, 1U << core_index},
                       alloc_format("%s/%s", core, metric->name), is_named);
}

static bool works_on_other_kind(const struct plan *plan, const struct wanted *wanted)
{
    vec_for_each (const struct wanted, other, &plan->wanted)
        if (!other->refusal && strcmp(other->question.metric->name, wanted->question.metric->name) == 0)
            return true;
    return false;
}

/* A group may have members that do not work here, but not only such. */
static void check(const struct plan *plan)
{
    bool has_any = false;

    vec_for_each (const struct wanted, wanted, &plan->wanted)
        has_any = has_any || !wanted->refusal;
    vec_for_each (const struct wanted, wanted, &plan->wanted)
        if (wanted->refusal && (!has_any || (wanted->is_named && !works_on_other_kind(plan, wanted))))
            output_fail("%s has no value here: %s", wanted->name, wanted->refusal);
}

void plan_choose(struct plan *plan, const char *list, enum scope scope, struct window window)
{
    AUTO_FREE char *text = alloc_text(list ? list : "");
    AUTO_CLEAR struct vec words = {0};
    struct reason why;

    *plan = (struct plan){0};
    if (!list)
        return;
    if (plan_open(plan, scope, window, &why) < 0)
        output_fail("%s", why.text);
    text_split(text, &words);
    if (words.count == 0)
        output_fail("-M names no metric");
    vec_for_each (const char, word, &words) {
        AUTO_CLEAR struct vec named = {0};
        AUTO_CLEAR struct vec members = {0};

        /* perf has both a metric and a group Retire. */
        library_find(&plan->machine.library, word, &named);
        library_find_group(&plan->machine.library, word, &members);
        if (named.count + members.count == 0)
            output_fail("%s is no metric or group of the tables for %s; pcp papi list WORD finds them",
                        reason_quote(word).text, plan->machine.model);
        vec_for_each (const struct perf_metric, metric, &named)
            plan_add_metric(plan, metric, members.count == 0);
        vec_for_each (const struct perf_metric, metric, &members)
            plan_add_metric(plan, metric, false);
    }
    check(plan);
}

void plan_copy(struct plan *plan, const struct plan *other, enum scope scope)
{
    *plan = (struct plan){.solver = {.machine = &other->machine,
                                     .inputs = {.library = &other->machine.library, .scope = scope}}};
    vec_for_each (const struct wanted, wanted, &other->wanted)
        add_wanted(plan, wanted->question, alloc_text(wanted->name), false);
}

static const struct input *find_uncounted(const struct vec *inputs, const struct vec *events)
{
    vec_for_each (const struct input, input, inputs)
        if (!events_find(events, input->event))
            return input;
    return NULL;
}

void plan_keep_counted(struct plan *plan, const struct vec *events, const char *cause)
{
    vec_for_each (struct wanted, wanted, &plan->wanted) {
        const struct input *input = find_uncounted(&wanted->inputs, events);

        if (input && !wanted->refusal)
            wanted->refusal = alloc_format("%s is not being counted, and %s", input->word, cause);
        if (find_uncounted(&wanted->of_threshold, events))
            wanted->has_threshold = false;
    }
    check(plan);
}

static void include_events(const struct vec *inputs, struct vec *events)
{
    vec_for_each (const struct input, input, inputs)
        events_include(events, input->event);
}

/* Those of one metric are neighbours, so that they stay in one group if they fit. */
void plan_list_events(const struct plan *plan, struct vec *events)
{
    vec_for_each (const struct wanted, wanted, &plan->wanted)
        if (!wanted->refusal)
            include_events(&wanted->inputs, events);
    vec_for_each (const struct wanted, wanted, &plan->wanted)
        if (!wanted->refusal && wanted->has_threshold)
            include_events(&wanted->of_threshold, events);
}

void plan_enable(const struct plan *plan)
{
    AUTO_FREE_ITEMS struct vec events = {0};

    plan_list_events(plan, &events);

    AUTO_FREE char *list = text_join(&events, " ");
    if (events.count > 0)
        store_or_fail("papi.client.enable", list);
}

void plan_print_refusals(const struct plan *plan)
{
    vec_for_each (const struct wanted, wanted, &plan->wanted)
        if (wanted->refusal)
            output_line(stderr, "pcp papi: %s has no value here: %s", wanted->name, wanted->refusal);
}

void plan_work_out(struct plan *plan, struct report *report)
{
    report_clear_metrics(report);
    vec_for_each (const struct wanted, wanted, &plan->wanted) {
        struct metric_value *shown =
            ALLOC(struct metric_value, .name = wanted->name, .stddev = NAN, .past = NAN);
        const double factor = perf_row_scale(wanted->question.metric->row, &shown->unit);
        struct reason why;

        shown->value =
            wanted->refusal ? NAN : factor * solver_value(&plan->solver, wanted->question, report, &why);
        if (isnan(shown->value))
            shown->why_none = alloc_text(wanted->refusal ? wanted->refusal : why.text);
        else if (wanted->has_threshold)
            shown->past = solver_value(&plan->solver, of_threshold(wanted->question), report, &why);
        if (fabs(shown->past) > 0)
            shown->past = 1;
        vec_append(&report->metrics, shown);
    }
}
