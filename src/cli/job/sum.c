#include "cli/job/sum.h"

#include <pwd.h>

#include "cli/answers.h"
#include "cli/events.h"
#include "cli/job/remarks.h"

/* Parts that are further apart are runs of their own. Slurm requeues no sooner. */
#define SAME_RUN 30

struct span {
    struct window time;
    double elapsed;
    double cpus;
    unsigned int runs;
    const char *host;    /* of the part */
    const char *machine; /* as its archives have it */
    long double serial;
    double open_at; /* the time of its last sample, if it still ran then; or NAN */
    bool has_ended;
};

struct summed {
    struct total total; /* first, so that it leads here */
    size_t count;       /* of the reports that had a value */
};

/* Thousands of sums share these, and outlast the nodes that they are from. */
static void *texts, *columns, *users;

static const char *keep_text(const char *text)
{
    const char *kept = tree_find(&texts, text, tree_by_text);

    return kept ? kept : tree_add(&texts, alloc_text(text), tree_by_text);
}

static int compare_columns(const void *a, const void *b)
{
    const struct column *left = a;
    const struct column *right = b;

    if (left->is_of_machine != right->is_of_machine)
        return left->is_of_machine ? 1 : -1;
    return strcmp(left->event, right->event) ? strcmp(left->event, right->event)
                                             : strcmp(left->unit, right->unit);
}

static const struct column *keep_column(const struct column *column)
{
    struct column *kept = tree_find(&columns, column, compare_columns);

    if (kept)
        return kept;
    kept = ALLOC_COPY(*column);
    kept->event = alloc_text(column->event);
    kept->unit = alloc_text(column->unit);
    return tree_add(&columns, kept, compare_columns);
}

static const char *name_user(double uid)
{
    struct user {
        int uid; /* first, for tree_by_number() */
        char *name;
    } key = {(int)(uint32_t)uid, NULL};
    const struct user *known = tree_find(&users, &key, tree_by_number);

    if (known)
        return known->name;

    const struct passwd *account = getpwuid((uid_t)uid);
    key.name = account ? alloc_text(account->pw_name) : alloc_format("%.0f", uid);
    tree_add(&users, ALLOC_COPY(key), tree_by_number);
    return key.name;
}

struct sum *sum_new(const char *id)
{
    struct sum *sum = ALLOC(struct sum, .facts = facts_unknown());

    sum->facts.id = id ? alloc_text(id) : NULL;
    sum->facts.given = sum->facts.used = 0;
    report_init(&sum->report, &(struct vec){0});
    report_init(&sum->machines, &(struct vec){0});
    sum->report.job = &sum->facts;
    return sum;
}

void sum_free(struct sum *sum)
{
    report_clear(&sum->report);
    report_clear(&sum->machines);
    vec_free_items(&sum->spans);
    remarks_clear(&sum->remarks);
    vec_clear(&sum->facts.hosts);
    vec_clear(&sum->facts.parts);
    vec_clear(&sum->facts.unseen);
    free(sum->facts.imbalance);
    free(sum->facts.id);
    free(sum);
}

bool sum_fits(const struct sum *sum, const struct part *part)
{
    return !(sum->facts.uid > 0 && part->facts.uid > 0) || sum->facts.uid == part->facts.uid;
}

static bool has_value_of(const struct report *report, const char *event)
{
    vec_for_each (const struct total, total, &report->totals)
        if (!isnan(total->value) && strcmp(total->column->event, event) == 0)
            return true;
    return false;
}

/* One node may count an event as instructions, and another as TOT_INS. */
static struct summed *find_summed(struct report *sums, const struct report *report,
                                  const struct column *column)
{
    const char *const *names = events_names_of(column->event);
    struct summed *synonym = NULL;

    vec_for_each (struct summed, summed, &sums->totals) {
        const char *event = summed->total.column->event;

        if (summed->total.column == column)
            return summed;
        if (names && events_names_of(event) == names && summed->count > 0 && !has_value_of(report, event))
            synonym = summed;
    }
    if (synonym)
        return synonym;
    vec_append(&sums->totals, ALLOC(struct summed, .total = {.column = column, .value = NAN}));
    return sums->totals.items[sums->totals.count - 1];
}

static void add_totals(struct report *sums, const struct report *report)
{
    AUTO_CLEAR struct vec added = {0};

    vec_for_each (const struct total, total, &report->totals) {
        if (!total_is_shown(total))
            continue;

        struct summed *summed = find_summed(sums, report, keep_column(total->column));
        struct total *sum = &summed->total;
        if (total->why_none && !sum->why_none)
            sum->why_none = alloc_text(total->why_none);
        if (isnan(total->value) || vec_has(&added, summed))
            continue;
        vec_append(&added, summed);
        sum->value = (summed->count++ > 0 ? sum->value : 0) + total->value;
        sum->lacks |= total->lacks;
        sum->enabled += total->enabled;
        sum->running += total->running;
    }
}

/* What an answer is a share of. The parts of a formula can differ between CPUs, so they cannot be added up.
 */
static double weight_of(const struct report *report, enum answer answer, bool is_of_pod)
{
    /* A container weighs as much as it wanted to run, so the sandbox does not make the pod seem blocked. */
    if (answer >= ANSWER_WAITING_CPU && is_of_pod)
        return isnan(report->answers[answer]) ? report->answers[ANSWER_CPUS] * report->elapsed
                                              : report->waiting.running + report->waiting.runnable;
    if (answer >= ANSWER_WAITING_CPU)
        return isnan(report->answers[answer]) ? NAN : report->waiting.lived;

    const char *event = formula_named(answer_forms[answer].name)->below;
    const struct total *below = event ? answers_find_total(report, event) : NULL;
    return !event ? report->elapsed : below ? (double)below->value : NAN;
}

static void add_facts(struct job_facts *sums, const struct job_facts *facts, bool is_first)
{
    const struct estimate before = sums->energy;

    sums->uid = facts->uid > 0 || isnan(sums->uid) ? facts->uid : sums->uid;
    sums->given += facts->given;
    sums->used += facts->used;
    sums->is_running = sums->is_running || facts->is_running;
    sums->lacks_time = sums->lacks_time || facts->lacks_time;
    if (!isnan(facts->energy.joules))
        sums->energy.joules = fmax(before.joules, 0) + facts->energy.joules;
    sums->energy.is_partial = before.is_partial || facts->energy.is_partial || isnan(facts->energy.joules) ||
                              (!is_first && isnan(before.joules));
}

bool sum_add(struct sum *sum, const struct node *node, const struct part *part)
{
    const struct report *report = &part->tally.report;
    const struct span span = {{report->start, report->end},
                              report->elapsed,
                              part->facts.cpus,
                              report->runs,
                              keep_text(part->facts.title),
                              node->history ? keep_text(node->history->host) : NULL,
                              part->tally.last->serial,
                              part->facts.is_running ? part->tally.last->time : NAN,
                              part->tally.has_ended};

    /* A copy of a host's archives has the same parts. Its nodes then have other titles, and its containers
     * the same. */
    vec_for_each (const struct span, other, &sum->spans)
        if (other->machine == span.machine && other->serial == span.serial &&
            (other->host == span.host) == (sum->facts.pod != NULL))
            return false;
    add_facts(&sum->facts, &part->facts, sum->spans.count == 0);
    vec_append(&sum->spans, ALLOC_COPY(span));
    vec_include(&sum->facts.hosts, span.host);
    add_totals(&sum->report, report);
    for (enum answer answer = 0; answer < ANSWER_COUNT; answer++) {
        const double weight = weight_of(report, answer, sum->facts.pod != NULL);

        sum->weighted[answer] += weight == 0 ? 0 : weight * report->answers[answer];
        sum->weights[answer] += weight;
    }
    vec_for_each (const char, note, &report->notes)
        remarks_add(&sum->remarks, keep_text(note), span.host);
    if (!sum->report.name || part->facts.is_running) {
        free(sum->report.name);
        free(sum->report.state);
        sum->report.name = alloc_text(report->name);
        sum->report.state = report->state ? alloc_text(report->state) : NULL;
    }
    if (!sum->report.waiting.why_none)
        sum->report.waiting.why_none = report->waiting.why_none;
    sum->report.is_window = report->is_window;
    return true;
}

void sum_add_machine(struct sum *sum, const struct node *node)
{
    add_totals(&sum->machines, &node->machine.report);
    if (!isnan(node->machine.report.elapsed))
        sum->machines.elapsed = fmax(sum->machines.elapsed, 0) + node->machine.report.elapsed;
    sum->machine_count++;
    account_add(&sum->facts.account, node->account);
}

struct window sum_span(const struct sum *sum)
{
    struct window whole = {NAN, NAN};

    vec_for_each (const struct span, span, &sum->spans)
        whole = (struct window){fmin(whole.start, span->time.start), fmax(whole.finish, span->time.finish)};
    return whole;
}

static int compare_starts(const void *a, const void *b)
{
    return COMPARE((*(const struct span *const *)a)->time.start,
                   (*(const struct span *const *)b)->time.start);
}

/* Parts that overlap are one run, which lasts as long as the longest and has the CPUs of all. */
static void add_up_runs(struct sum *sum)
{
    struct report *report = &sum->report;
    struct span run = {.time.finish = -INFINITY, .elapsed = NAN};

    vec_sort(&sum->spans, compare_starts);
    for (size_t i = 0; i <= sum->spans.count; i++) {
        const struct span *span = i < sum->spans.count ? sum->spans.items[i] : NULL;

        if (i > 0 && (!span || span->time.start > run.time.finish + (sum->facts.pod ? 0 : SAME_RUN))) {
            report->elapsed = isnan(report->elapsed) ? run.elapsed : report->elapsed + run.elapsed;
            report->runs += run.runs;
            sum->facts.cpus = isnan(run.cpus) ? NAN : fmax(sum->facts.cpus, run.cpus);
            run = (struct span){.elapsed = NAN};
        }
        if (span)
            run = (struct span){.time.finish = fmax(run.time.finish, span->time.finish),
                                .elapsed = fmax(run.elapsed, span->elapsed),
                                .cpus = run.cpus + span->cpus,
                                .runs = MAX(run.runs, span->runs)};
    }
    report->start = sum_span(sum).start;
    report->end = sum_span(sum).finish;
}

/* A job ends on all nodes together, so a node that was last sampled before that lacks the end. */
static unsigned int check_ends(struct sum *sum)
{
    double ended_at = NAN;
    unsigned int lacks = 0;

    vec_for_each (const struct span, span, &sum->spans)
        ended_at = span->has_ended ? fmax(ended_at, span->time.finish) : ended_at;
    vec_for_each (const struct span, span, &sum->spans) {
        if (span->open_at < ended_at) {
            remarks_add(&sum->remarks,
                        "The archive lacks its end: its last sample is from before the job ended elsewhere.",
                        span->host);
            lacks = LACKS_END;
        }
    }
    return lacks;
}

static void finish_totals(struct report *sums, size_t count, bool has_several_machines, unsigned int lacks)
{
    vec_for_each (struct summed, summed, &sums->totals) {
        struct total *total = &summed->total;
        const bool is_code = strstr(total->column->event, "config_0x") != NULL;

        if (has_several_machines &&
            (is_code || total->column->is_instant || events_is_of_fraction(total->column->event))) {
            free(total->why_none);
            total->why_none =
                is_code ? alloc_text("a raw code can mean another event on each node; --json has each node's")
                        : NULL;
            total->value = NAN;
        }
        total->lacks |= lacks | (summed->count < count ? LACKS_ON_NODE : 0);
    }
}

static bool has_several_machines(const struct sum *sum)
{
    vec_for_each (const struct span, span, &sum->spans)
        if (span->machine != ((const struct span *)sum->spans.items[0])->machine)
            return true;
    return false;
}

void sum_finish(struct sum *sum)
{
    struct report *report = &sum->report;
    struct job_facts *facts = &sum->facts;
    const unsigned int lacks = check_ends(sum) | (facts->may_lack_nodes ? LACKS_NODE : 0);

    add_up_runs(sum);
    finish_totals(report, sum->spans.count, has_several_machines(sum), lacks);
    finish_totals(&sum->machines, sum->machine_count, false, 0);
    sum->machines.elapsed /= (double)sum->machine_count;
    report->node = sum->machine_count > 0 ? &sum->machines : NULL;
    for (enum answer answer = 0; answer < ANSWER_COUNT; answer++) {
        const bool is_rate = answer < ANSWER_WAITING_CPU && !formula_named(answer_forms[answer].name)->below;
        const double divisor = is_rate ? report->elapsed : sum->weights[answer];

        report->answers[answer] = divisor > 0 ? sum->weighted[answer] / divisor : NAN;
    }
    facts->user = isnan(facts->uid) ? NULL : name_user(facts->uid);
    facts->lacks_time = facts->lacks_time || lacks & LACKS_END;
    facts->energy.is_partial = facts->energy.is_partial || lacks;
    remarks_list(&sum->remarks, facts->hosts.count, &report->notes);
    if (report->runs > 1 && !facts->pod)
        vec_append(&report->notes,
                   alloc_format("The figures are the sum of %u runs: a cgroup of this path was made "
                                "again, as for a job that is requeued.",
                                report->runs));
}
