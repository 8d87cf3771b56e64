#include "config/state_file.h"
#include "events/list.h"
#include "pmda/agent.h"
#include "pmda/restore.h"
#include "stat/control.h"
#include "stat/reconcile.h"

/* A key of [start]. */
struct key {
    int (*split)(char *text, struct vec *words, struct reason *why);
    int (*apply)(struct agent *agent, const char *text, struct reason *why);
};

static int enable(struct agent *agent, const char *text, struct reason *why)
{
    return agent_enable(agent, text, false, why);
}

static int attach(struct agent *agent, const char *text, struct reason *why)
{
    return collector_attach(agent->collector, text, ASKER_CONFIG, false, NULL, why);
}

static int split_targets(char *text, struct vec *words, struct reason *why)
{
    text_split(text, words);
    return list_check_count(words, why);
}

static const struct key events = {list_split, enable};
static const struct key targets = {split_targets, attach};

/* `item` is the key, and `end` the line's number. */
static void apply_next_word(struct agent *agent, const struct step *step)
{
    const struct key *key = step->item;
    struct start *start = &agent->start;
    struct reason why;

    if (step->first < start->words.count) {
        if (key->apply(agent, start->words.items[step->first], &why) < 0)
            config_report(&agent->config, &agent->problems, (int)step->end, why.text);
        else
            vec_append(&start->good_words, start->words.items[step->first]);
        steps_push(start, (struct step){apply_next_word, key, step->first + 1, step->end});
        return;
    }

    /* The events of one line are scheduled together. */
    AUTO_FREE char *good = text_join(&start->good_words, " ");
    key->apply(agent, good, &why);
    vec_clear(&start->good_words);
    vec_free_items(&start->words);
}

/* It starts what can count here, and adds a problem for each word that cannot. */
static void apply_line(struct agent *agent, const struct step *step)
{
    const struct key *key = step->item;
    const struct start_line *line =
        (key == &events ? &agent->config.start_events : &agent->config.start_targets)->items[step->first];
    AUTO_FREE char *copy = alloc_text(line->text);
    AUTO_CLEAR struct vec words = {0};
    struct reason why;

    if (key->apply(agent, line->text, &why) == 0)
        return;
    if (key->split(copy, &words, &why) < 0) {
        config_report(&agent->config, &agent->problems, line->number, why.text);
        return;
    }
    text_append_copies(&agent->start.words, &words);
    steps_push(&agent->start, (struct step){apply_next_word, key, 0, (size_t)line->number});
}

static void push_lines(struct start *start, const struct key *key, size_t count)
{
    while (count-- > 0)
        steps_push(start, (struct step){apply_line, key, count, 0});
}

static void finish(struct agent *agent, UNUSED const struct step *step)
{
    steps_clear(&agent->start);
    if (!agent->serves)
        return;
    metrics_save_ids(agent->metrics, &(struct vec){0}, true);
    remember_save(agent, &(struct reason){""});
    agent_take_changes(agent);
    if (!agent->start.has_begun && agent->problems.count > 0)
        reason_set(&agent->error, 0, "%s", (const char *)agent->problems.items[0]);
    agent->start.has_begun = true;
    agent->started_at = agent->started_at ? agent->started_at : clock_now();
}

/* Backwards. All events come before any target, so that they cover the same time of each. */
static void push_all(struct agent *agent)
{
    struct start *start = &agent->start;
    const bool restores = start->remembered.count > 0;

    steps_push(start, (struct step){.take = finish});
    if (restores)
        steps_push(start, (struct step){.take = restore_targets});
    push_lines(start, &targets, agent->config.start_targets.count);
    if (restores)
        steps_push(start, (struct step){.take = restore_events});
    push_lines(start, &events, agent->config.start_events.count);
    if (restores)
        steps_push(start, (struct step){.take = restore_holds_and_settings});
}

bool start_work(struct agent *agent)
{
    struct vec *steps = &agent->start.steps;

    while (steps->count > 0) {
        AUTO_FREE struct step *step = steps->items[--steps->count];

        reconcile_begin_step(agent->collector);
        step->take(agent, step);
        /* The last only saves, and until then stores are refused. */
        if (steps->count > 1 && !reconcile_has_time_for_step(agent->collector))
            return true;
    }
    return false;
}

void start_begin_request(struct agent *agent)
{
    reconcile_begin_request(agent->collector);
    start_work(agent);
}

/* Only the daemon has time between requests. */
static void begin(struct agent *agent)
{
    push_all(agent);
    reconcile_begin_change(agent->collector);
    while (start_work(agent) && !agent->is_daemon)
        reconcile_begin_request(agent->collector);
}

void start_serving(struct agent *agent, bool is_daemon)
{
    agent->serves = true;
    agent->is_daemon = is_daemon;
    if (is_daemon)
        agent->remember.path = alloc_format("%s/hwpapi.state", pmGetConfig("PCP_RUN_DIR"));
    if (is_daemon && agent->config.remembers)
        state_file_read(agent->remember.path, &agent->start.remembered, &agent->problems);
    /* pmcd's first request may be waiting already, and has its own time for the steps. */
    if (is_daemon)
        push_all(agent);
    else
        begin(agent);
}

void start_again(struct agent *agent)
{
    steps_clear(&agent->start);
    agent->start.has_begun = true;
    begin(agent);
}

void start_trial(struct agent *agent)
{
    begin(agent);
    reconcile_finish(agent->collector);
}
