#include "events/list.h"
#include "pmda/agent.h"
#include "stat/control.h"
#include "stat/reconcile.h"

static int attach_patiently(struct agent *agent, const char *text, struct reason *why)
{
    return counters_attach(agent->counters, text, false, why);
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

    reconcile_begin_request(agent->counters);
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
    reconcile_begin_request(agent->counters);
    apply(agent, good, &why);
}

void start_counting(struct agent *agent)
{
    vec_for_each (const struct start_line, line, &agent->config.start_events)
        apply_line(agent, line, list_split, agent_enable);
    vec_for_each (const struct start_line, line, &agent->config.start_targets)
        apply_line(agent, line, split_targets, attach_patiently);
}

void start_serving(struct agent *agent)
{
    agent->serves = true;
    start_counting(agent);
    metrics_save_ids(agent->metrics, &(struct vec){0}, true);
    indoms_init(agent);

    vec_for_each (const char, problem, &agent->problems)
        pmNotifyErr(LOG_WARNING, "%s", problem);
    if (agent->problems.count > 0)
        reason_set(&agent->error, 0, "%s", (const char *)agent->problems.items[0]);
}
