/* Applies the config's [start]. */
#include "config/state_file.h"
#include "events/list.h"
#include "pmda/agent.h"
#include "stat/reconcile.h"

static int enable(struct agent *agent, const char *text, struct reason *why)
{
    return agent_enable(agent, text, false, why);
}

static int attach(struct agent *agent, const char *text, struct reason *why)
{
    return agent_attach(agent, text, ATTACH_CONFIGURED, why);
}

static int split_targets(char *text, struct vec *words, struct reason *why)
{
    text_split(text, words);
    return list_check_count(words, why);
}

static void apply_line(struct agent *agent, const struct start_line *line,
                       int (*split)(char *text, struct vec *words, struct reason *why),
                       int (*apply)(struct agent *agent, const char *text, struct reason *why))
{
    AUTO_CLEAR struct vec words = {0};
    AUTO_CLEAR struct vec good_words = {0};
    struct reason why;

    reconcile_begin_request(agent->collector);
    if (apply(agent, line->text, &why) == 0)
        return;

    AUTO_FREE char *copy = alloc_text(line->text);
    if (split(copy, &words, &why) < 0) {
        config_report(&agent->config, &agent->problems, line->number, why.text);
        words.count = 0;
    }
    vec_for_each (const char, word, &words) {
        if (apply(agent, word, &why) < 0)
            config_report(&agent->config, &agent->problems, line->number, why.text);
        else
            vec_append(&good_words, word);
    }

    /* The events of one line are scheduled together. */
    AUTO_FREE char *good = text_join(&good_words, " ");
    reconcile_begin_request(agent->collector);
    apply(agent, good, &why);
}

static bool apply_lines(struct agent *agent, size_t end, uint64_t until)
{
    const struct vec *events = &agent->config.start_events;
    const struct vec *targets = &agent->config.start_targets;

    for (size_t *next = &agent->started_lines; *next < end; ++*next) {
        if (clock_now() >= until)
            return true;
        if (*next < events->count)
            apply_line(agent, events->items[*next], list_split, enable);
        else
            apply_line(agent, targets->items[*next - events->count], split_targets, attach);
        agent->collector->problems_version++;
    }
    return false;
}

bool start_counting(struct agent *agent, uint64_t until)
{
    return apply_lines(agent, agent->config.start_events.count + agent->config.start_targets.count, until);
}

/*
 * All events come before any target, so that they cover the same time of each. Targets can also leave much to
 * open, which would slow each later step while pmcd waits.
 */
static void start_with(struct agent *agent, const struct vec *remembered)
{
    restore_holds_and_settings(agent, remembered);
    apply_lines(agent, agent->config.start_events.count, NEVER);
    restore_events(agent, remembered);
    start_counting(agent, NEVER);
    restore_targets(agent, remembered);
}

void start_serving(struct agent *agent, bool is_daemon)
{
    AUTO_FREE_ITEMS struct vec remembered = {0};

    agent->serves = true;
    agent->is_daemon = is_daemon;
    if (is_daemon)
        agent->remember.path = alloc_format("%s/hwpapi.state", pmGetConfig("PCP_RUN_DIR"));
    if (is_daemon && agent->config.remembers)
        state_file_read(agent->remember.path, &remembered, &agent->problems);
    if (remembered.count > 0)
        start_with(agent, &remembered);
    else
        start_counting(agent, NEVER);

    metrics_save_ids(agent->metrics, &(struct vec){0}, true);
    remember_save(agent);
    indoms_init(agent);
    agent_take_changes(agent);
    if (agent->problems.count > 0)
        reason_set(&agent->error, 0, "%s", (const char *)agent->problems.items[0]);
}

void start_again(struct agent *agent)
{
    agent->started_lines = 0;
    agent->collector->problems_version++;
    start_counting(agent, agent->is_daemon ? clock_now() + SECOND / 2 : NEVER);
}
