#include "cli/job/node.h"

#include "cli/answers.h"
#include "cli/events.h"
#include "cli/job/part_names.h"
#include "cli/output.h"
#include "util/managers.h"

/* A list of thousands of jobs has no room for the others, and reads faster without them. */
static bool is_in_answers(const char *event)
{
    for (enum answer answer = 0; answer < ANSWER_WAITING_CPU; answer++) {
        AUTO_CLEAR struct vec events = {0};

        formula_list_events(formula_named(answer_forms[answer].name), &events);
        if (events_find(&events, event))
            return true;
    }
    return false;
}

static void open_machine(struct node *node)
{
    AUTO_FREE_ITEMS struct vec events = {0};

    query_open(&node->machine_query, SCOPE_SYSTEM, &node->metrics);
    if (node->name)
        events_list_on("papi.system", &events);
    for (const struct formula *formula = formulas; formula->name; formula++)
        if (formula->is_of_machine && events_find(&events, formula->above))
            query_add(&node->machine_query, formula->above, false);
    tally_init(&node->machine, &node->machine_query.columns, INFINITY);
}

void node_check_window(struct window window)
{
    if (!source_is_archive() && window_is_chosen(window))
        output_fail("the agent keeps only a job's totals, so -S and -T need an archive; give it with -a");
}

void node_open(struct node *node, double from)
{
    if (node->history)
        source_use_history(node->history, fmax(from, node->window.start));
    query_open(&node->query, SCOPE_CGROUP, &node->metrics);
    events_list_on("papi.cgroup", &node->events);
    vec_for_each (const char, event, &node->events)
        if (node->name || is_in_answers(event))
            query_add(&node->query, event, false);
    query_add_times(&node->query);
    query_add_allocation(&node->query);
    open_machine(node);
    meter_open(&node->meter, &node->metrics);
}

void node_close(struct node *node)
{
    tree_clear(&node->by_path);
    vec_for_each (struct part, part, &node->parts)
        part_free(part);
    vec_clear(&node->parts);
    vec_clear(&node->present);
    vec_clear(&node->running);
    meter_close(&node->meter);
    vec_free_items(&node->moments);
    vec_free_items(&node->series.points);
    tally_clear(&node->machine);
    query_close(&node->machine_query);
    query_close(&node->query);
    vec_free_items(&node->events);
    vec_clear(&node->metrics);
    free(node->times.all);
}

/* NULL for a cgroup that is neither a job nor chosen. Any user can give a cgroup of their own a job's name.
 */
static struct part *find_part(struct node *node, const pmResult *result, const struct instance *cgroup)
{
    struct part *part = tree_find(&node->by_path, &(const char *){cgroup->name}, tree_by_name);
    const bool is_delegated = result_number(result, node->query.delegated, cgroup->id) > 0;

    if (is_delegated && !(node->name && !node->name->job))
        return NULL;
    if (part)
        return part;
    if (node->name)
        query_take_pod(&node->query, result, cgroup);

    char *id = !is_delegated && strstr(cgroup->name, "slurmstepd.scope/") ? managers_job(cgroup->name) : NULL;
    const bool is_chosen = node->name ? job_name_matches(node->name, cgroup->name, id) : id != NULL;
    if (!id && !is_chosen)
        return NULL;
    part = part_new(cgroup->name, id, &node->query, node->window.start);
    part->claim.is_chosen = is_chosen;
    vec_append(&node->parts, part);
    return tree_add(&node->by_path, part, tree_by_name);
}

/* A later sample still has only counts of the window if the job had ended by then. */
static bool is_in_window(const struct node *node, const struct sample *sample)
{
    return sample->time <= node->window.finish || tally_end_of(sample) <= node->window.finish;
}

static void take_part(struct node *node, struct part *part, const pmResult *result, int id)
{
    AUTO_FREE struct sample *sample = query_sample(&node->query, result, id);
    const size_t count = node->times.count;
    const bool had_run = part->has_run;

    if (!sample->is_there)
        return;
    part->seen_in = count;
    vec_append(&node->present, part);
    part->tally.is_watched = part->tally.is_watched || count > 1;
    if (is_in_window(node, sample) &&
        part_take(part, &node->query, result, id, sample, count > 1 ? node->times.all[count - 2] : NAN,
                  node->keeps_series && part->claim.is_chosen) &&
        !had_run)
        vec_append(&node->running, part);
}

static void take_cgroups(struct node *node, const pmResult *result)
{
    const double time = source_seconds(&result->timestamp);
    AUTO_FREE_ITEMS struct vec cgroups = {0};
    AUTO_CLEAR struct vec earlier = node->present;

    node->present = (struct vec){0};
    sample_times_add(&node->times, time);
    source_instances(query_of_targets(&node->query), &cgroups);
    vec_for_each (const struct instance, cgroup, &cgroups) {
        struct part *part = find_part(node, result, cgroup);

        if (part && query_has_name(&node->query, result, cgroup))
            take_part(node, part, result, cgroup->id);
    }
    vec_for_each (struct part, part, &earlier)
        if (part->seen_in != node->times.count && time <= node->window.finish)
            part_take_absence(part);
}

static void take_machine(struct node *node, const pmResult *result, bool has_run)
{
    AUTO_FREE struct sample *sample = query_sample(&node->machine_query, result, 0);
    const bool is_first = !node->machine.has_samples;
    const double last = node->machine.last->time;

    if (has_run && is_first)
        tally_mark(&node->machine, LACKS_START);
    if (has_run)
        tally_take(&node->machine, sample);
    else
        tally_skip(&node->machine, sample);
    if (has_run && !is_first && node->keeps_series)
        series_take(&node->series, &node->machine, last, sample->time);
}

/* A chosen cgroup can be inside a job or hold some, and their cycles must not count twice. */
static bool overlaps_chosen(const struct node *node, const struct part *part)
{
    vec_for_each (const struct part, other,
                  node->name && !part->claim.is_chosen ? &node->running : &(struct vec){0})
        if (other->claim.is_chosen && !other->facts.id &&
            (cgroups_is_below(other->path, part->path) || cgroups_is_below(part->path, other->path)))
            return true;
    return false;
}

/* Ends the interval in which those of `running` ran. */
static void take_node(struct node *node, const pmResult *result)
{
    AUTO_CLEAR struct vec claims = {0};
    bool has_chosen = false;

    vec_for_each (struct part, part, &node->running) {
        has_chosen = has_chosen || part->claim.is_chosen;
        if (!overlaps_chosen(node, part))
            vec_append(&claims, &part->claim);
    }
    if (node->name)
        take_machine(node, result, has_chosen);

    const struct energy_account account = meter_take(&node->meter, result, &claims);
    const double cycles = meter_cycles(&node->meter);
    if (has_chosen || (!node->name && source_seconds(&result->timestamp) <= node->window.finish))
        account_add(&node->account, account);
    vec_for_each (struct part, part, &node->running) {
        part->facts.was_alone = part->facts.was_alone && claims.count == 1;
        part->cycles += isnan(cycles + part->claim.cycles) ? 0 : part->claim.cycles;
        part->of_node += isnan(cycles + part->claim.cycles) ? 0 : cycles;
        part->claim.cycles = 0;
        part->has_run = false;
    }
    node->running.count = 0;
}

static void read_archives(struct node *node, double until)
{
    for (bool is_over = false; !is_over;) {
        AUTO_FREE_RESULT pmResult *result = source_fetch(&node->metrics);

        if (!result)
            break;
        if (query_is_in(&node->query, result)) {
            take_cgroups(node, result);
            is_over = source_seconds(&result->timestamp) > fmin(until, node->window.finish);
        }
        if (query_is_in(&node->machine_query, result) || meter_is_in(&node->meter, result))
            take_node(node, result);
    }
    vec_for_each (const struct part, part, &node->running)
        if (part->claim.is_chosen)
            tally_mark(&node->machine, LACKS_END);
}

/* So that the agent need not read thousands of other cgroups. Returns whether there is any. */
static bool ask_only_for_chosen(struct node *node)
{
    const struct query *query = &node->query;
    const struct vec of_names = {(void *[]){query->state.code, query->delegated, query->hash, query->pod}, 4,
                                 0};
    AUTO_FREE_RESULT pmResult *result = source_fetch(&of_names);
    AUTO_FREE_ITEMS struct vec cgroups = {0};
    size_t count = 0;

    source_instances(query_of_targets(query), &cgroups);

    AUTO_FREE int *ids = alloc_array(cgroups.count + 1, sizeof(*ids));
    vec_for_each (const struct instance, cgroup, &cgroups) {
        const struct part *part = find_part(node, result, cgroup);

        if (part && part->claim.is_chosen)
            ids[count++] = cgroup->id;
    }
    if (count > 0)
        source_only_instances(query_of_targets(query), ids, count);
    return count > 0;
}

static void read_agent(struct node *node)
{
    bool is_running = false;

    if (!ask_only_for_chosen(node))
        return;

    AUTO_FREE_RESULT pmResult *first = source_fetch(&node->metrics);
    take_cgroups(node, first);
    vec_for_each (const struct part, part, &node->present)
        is_running = is_running || !part->tally.has_ended;
    /* The agent keeps no past of the node's counters. */
    if (is_running && node->machine_query.columns.count > 0) {
        take_machine(node, first, false);
        sleep(1);

        AUTO_FREE_RESULT pmResult *second = source_fetch(&node->metrics);
        take_cgroups(node, second);
        take_machine(node, second, true);
    }
}

void node_read(struct node *node, double until)
{
    if (query_of_targets(&node->query) && node->history)
        read_archives(node, until);
    else if (query_of_targets(&node->query))
        read_agent(node);
    sample_times_finish(&node->times);
    tally_finish(&node->machine);
    series_finish(&node->series, &node->machine_query.columns, &node->moments);
    part_names_give(&node->parts, node->history ? node->history->name : source_host(),
                    node->name && node->name->is_of_pod);

    /* One host's own archives may go on with other metrics, or at a slow pace. */
    const double due_by = source_histories()->count < 2 ? 0
                                                        : fmin(source_span().finish, node->window.finish) -
                                                              sample_times_slack(&node->times);
    vec_for_each (struct part, part, &node->parts) {
        if (!part->claim.is_chosen || !part->tally.has_samples)
            continue;
        part->facts.of_machine = &node->moments;
        part->tally.report.node = node->name ? &node->machine.report : NULL;
        part->tally.report.is_window = window_is_chosen(node->window);
        if (part_has_figures(part))
            part_finish(part, &node->query, due_by);
    }
}

static bool has_all_names(const struct query *query, const pmResult *result)
{
    const pmValueSet *values = result_values(result, query->state.code);
    AUTO_FREE_ITEMS struct vec cgroups = {0};
    int named = 0;

    source_instances(query_of_targets(query), &cgroups);
    vec_for_each (const struct instance, cgroup, &cgroups)
        named += !isnan(result_number(result, query->state.code, cgroup->id));
    return !values || named >= values->numval;
}

bool node_has_sample(struct history *history, struct window time)
{
    AUTO_CLEAR struct vec metrics = {0};
    struct query query;

    source_use_history(history, time.start);
    query_open(&query, SCOPE_CGROUP, &metrics);
    for (;;) {
        AUTO_FREE_RESULT pmResult *result = source_fetch(&metrics);

        if (!result || source_seconds(&result->timestamp) > time.finish)
            return false;
        if (result_values(result, query.missed) || query_is_in(&query, result))
            return !query_of_targets(&query) || has_all_names(&query, result);
    }
}
