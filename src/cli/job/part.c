#include "cli/job/part.h"

#include "cli/answers.h"

/* Beside other work, the node's memory traffic is not the job's. */
#define MOST_CYCLES 0.9
/* task-clock and the kernel's time of a cgroup differ by no more, also for a job of many short processes. */
#define CLOCKS_AGREE 1.25
#define LEAST_SECONDS 0.1
#define MOSTLY_OBSERVED 0.98

struct part *part_new(const char *path, char *id, const struct query *query, double from)
{
    struct part *part = ALLOC(struct part, .path = alloc_text(path), .facts = facts_unknown());

    tally_init(&part->tally, &query->columns, from);
    part->tally.report.job = &part->facts;
    part->facts.id = id;
    part->facts.was_alone = true;
    part->claim.estimate = &part->facts.energy;
    return part;
}

void part_free(struct part *part)
{
    tally_clear(&part->tally);
    state_clear(&part->state);
    vec_free_items(&part->series.points);
    vec_free_items(&part->facts.moments);
    free(part->claim.cpus);
    free(part->facts.host);
    free(part->facts.title);
    free(part->facts.id);
    free(part->path);
    free(part);
}

static void take_allocation(struct part *part, const struct query *query, const pmResult *result, int id)
{
    const double uid = (double)result_number(result, query->uid, id);
    const double cpus = (double)result_number(result, query->cpus, id);
    char *list = result_text(result, query->cpu_list, id);

    /* A new agent may see only root's processes. */
    part->facts.uid = uid > 0 || isnan(part->facts.uid) ? uid : part->facts.uid;
    part->facts.cpus = isnan(cpus) ? part->facts.cpus : cpus;
    if (list) {
        free(part->claim.cpus);
        part->claim.cpus = list;
    }
}

/* Of the names of the cycles, one may have been on and another not. */
static double cycles_of_interval(const struct part *part, const struct query *query)
{
    double cycles = NAN;

    vec_for_each (const struct column, column, &query->columns)
        if (column->is_cycles && isnan(cycles))
            cycles = part->tally.marks[column_index].growth;
    return cycles;
}

/* The CPUs of the first samples may be known only later, and a requeued job may get others. */
static void add_cpu_time_given(struct part *part, double seconds)
{
    if (isnan(part->facts.given))
        part->facts.given = part->facts.cpus * part->tally.report.elapsed;
    else if (seconds > 0)
        part->facts.given += part->facts.cpus * seconds;
}

bool part_take(struct part *part, const struct query *query, const pmResult *result, int id,
               const struct sample *sample, double last, bool keeps_series)
{
    const struct report *report = &part->tally.report;
    const double before = fmax(report->elapsed, 0);
    const bool has_run = tally_take(&part->tally, sample);
    const double seconds = isnan(report->elapsed) ? sample->time - last : report->elapsed - before;

    if (sample->has_state) {
        state_clear(&part->state);
        part->state = state_read(result, query->state, id);
    }
    take_allocation(part, query, result, id);
    if (!has_run)
        return false;
    add_cpu_time_given(part, seconds);
    /* A first sample can have the counts of hours. */
    part->claim.cycles +=
        seconds <= sample->time - last + LONGEST_FETCH ? cycles_of_interval(part, query) : NAN;
    part->has_run = true;
    if (keeps_series && seconds > 0)
        series_take(&part->series, &part->tally, report->end - seconds, report->end);
    return true;
}

void part_take_absence(struct part *part)
{
    tally_take(&part->tally, &(struct sample){0});
}

bool part_has_figures(const struct part *part)
{
    return !isnan(part->tally.report.end);
}

static void add_notes(struct part *part, bool is_cut_short)
{
    const struct tally *tally = &part->tally;
    struct report *report = &part->tally.report;
    bool has_totals = false;

    if (part->facts.is_running)
        report_note(report, source_is_archive() ? "It was still running at the last sample."
                                                : "It is still running.");
    if (tally->was_restarted)
        report_note(report,
                    "The agent's counts for it started again from 0, as after a restart of either. The "
                    "figures are the sum of the parts that were sampled.");
    else if (report_lacks(report) & LACKS_START)
        report_note(report,
                    "It had run before it was attached, or before the agent last started. The figures "
                    "cover only the time since then.");
    if (is_cut_short)
        report_note(
            report,
            "The archive lacks its end: it stops while the job runs, and other nodes' archives go on.");
    if (tally->is_gone && !tally->has_ended)
        report_note(report,
                    "The archive lacks its end: it was detached, or the agent or pmlogger did not run then.");
    if (isnan(report->elapsed))
        report_note(report, "The archive lacks papi.attached, so it does not say how long the job ran, nor "
                            "whether all of it was counted.");
    vec_for_each (const struct total, total, &report->totals)
        has_totals = has_totals || total_is_shown(total);
    if (state_is_trouble(part->state.code))
        report_note(report, state_words(&part->state));
    else if (!has_totals)
        report_note(report, "No event was counted for it; enable some.");
}

/* The kernel's own count is of all CPUs, but ends at the agent's last look. */
static void find_cpu_time(struct part *part)
{
    struct report *report = &part->tally.report;
    const double counted = report->answers[ANSWER_CPUS] * report->elapsed;
    const double running = report->times[TIME_RUNNING] / SECOND;
    const double observed = report->times[TIME_OBSERVED] / SECOND;
    const bool lacks_cpus = running > counted * CLOCKS_AGREE + LEAST_SECONDS;

    part->facts.used = counted;
    if (lacks_cpus || isnan(counted))
        part->facts.used = observed >= MOSTLY_OBSERVED * report->elapsed ? running : NAN;
    if (!lacks_cpus)
        return;
    part->facts.energy.is_partial = true;
    report->answers[ANSWER_CPUS] = part->facts.used / report->elapsed;
    report_note(report,
                "It also ran on CPUs that the agent does not count, and its counts are of the others.");
}

void part_finish(struct part *part, const struct query *query, double due_by)
{
    struct report *report = &part->tally.report;
    struct job_facts *facts = &part->facts;
    const bool seems_running = part->state.is_known && !part->tally.has_ended && !part->tally.is_gone;
    const bool is_cut_short = seems_running && part->tally.last->time < due_by;

    facts->is_running = seems_running && !is_cut_short;
    tally_finish(&part->tally);
    if (is_cut_short)
        tally_mark(&part->tally, LACKS_END);
    report->name = alloc_text(part->path);
    report->state = part->state.is_known ? alloc_text(state_words(&part->state)) : NULL;
    if (!source_is_archive())
        query_explain(&part->state, report, "it was not on while the job ran");
    /* An archive that has none of the times is older than they are, or has left them out. */
    if (query->times[TIME_OBSERVED])
        report->waiting = waiting_of_cgroup(report->times, report->elapsed);
    answers_work_out(report);
    find_cpu_time(part);
    facts->lacks_time = report_lacks(report) & (LACKS_START | LACKS_END);
    facts->energy.is_partial = facts->energy.is_partial || part->has_run || facts->lacks_time;
    facts->was_alone = facts->was_alone && !(part->cycles < MOST_CYCLES * part->of_node);
    series_finish(&part->series, &query->columns, &facts->moments);
    add_notes(part, is_cut_short);
}
