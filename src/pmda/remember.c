#include "pmda/remember.h"

#include "config/state_file.h"
#include "pmda/agent.h"
#include "target/attach.h"

static void print_settings(const struct agent *agent, FILE *out)
{
    const struct collector_settings *settings = &agent->collector->settings;

    if (settings->lease_seconds != agent->config.lease_seconds)
        state_file_print(out, STATE_SETTING, "auto_enable", settings->lease_seconds,
                         agent->config.lease_seconds);
    if (settings->multiplex != agent->config.multiplex)
        state_file_print(out, STATE_SETTING, "multiplex", settings->multiplex, agent->config.multiplex);
}

static void print_events(const struct collector *collector, FILE *out)
{
    const struct evlist *evlist = &collector->evlist;
    AUTO_FREE size_t *groups = alloc_array(collector->evsels.count + 1, sizeof(*groups));
    AUTO_FREE size_t *braces = alloc_array(collector->evsels.count + 1, sizeof(*braces));

    vec_for_each (const struct group, group, &evlist->groups)
        vec_for_each (const struct member, member, &group->members)
            if (member_is_of_core_pmu(member))
                groups[member->evsel->slot] = group_index + 1;
    vec_for_each (const struct vec, together, &evlist->braces)
        vec_for_each (const struct evsel, evsel, together)
            braces[evsel->slot] = together_index + 1;
    vec_for_each (const struct evsel, evsel, &evlist->evsels)
        if (evsel->is_stored)
            state_file_print(out, STATE_EVENT, evsel->named->name, groups[evsel->slot], braces[evsel->slot]);
}

static void print_targets(const struct agent *agent, FILE *out)
{
    const struct targets *targets = &agent->collector->targets;
    AUTO_FREE_ITEMS struct vec words = {0};

    attach_list(targets, ASKER_STORE, &words);
    vec_for_each (const char, word, &words)
        state_file_print(out, STATE_TARGET, word, attach_start_time_of(targets, word), 0);
}

static char *print_state(const struct agent *agent)
{
    char *lines = NULL;
    size_t size;
    FILE *out = alloc_checked(open_memstream(&lines, &size));

    print_settings(agent, out);
    vec_for_each (const struct hold, hold, &agent->collector->holds.all) {
        state_file_print(out, STATE_HOLD, hold->name, hold->start_time, hold->waits_until);
        state_file_print(out, STATE_BEGAN, hold->name, hold->began, 0);
    }
    print_events(agent->collector, out);
    print_targets(agent, out);
    vec_for_each (const struct threshold, threshold, &agent->collector->thresholds)
        if (threshold->is_stored)
            state_file_print(out, STATE_THRESHOLD, threshold->event->name, threshold->period, 0);
    fclose(out);
    return alloc_checked(lines);
}

/* With no store, each of these numbers can only fall. */
static uint64_t signature_of(const struct collector *collector)
{
    uint64_t sum = collector->targets.live_processes + watches_count_live(&collector->targets.watches);

    vec_for_each (const struct hold, hold, &collector->holds.all)
        sum += hold->waits_until > 0 ? 2 : 1;
    return sum;
}

int remember_save(struct agent *agent, struct reason *undone)
{
    struct remember *remember = &agent->remember;
    struct reason why;

    remember->signature = signature_of(agent->collector);
    /* The file has more than has been restored yet. */
    if (!remember->path || agent->start.remembered.count > 0)
        return 0;

    AUTO_FREE char *lines = agent->config.remembers ? print_state(agent) : alloc_text("");
    const bool has_changed = !remember->lines || strcmp(lines, remember->lines) != 0;
    if (!has_changed && !remember->trouble)
        return 0;

    const bool has_failed = state_file_write(remember->path, lines, &why) < 0;
    if (has_failed && !remember->trouble)
        pmNotifyErr(LOG_WARNING, "%s", why.text);
    remember->retry_at = remember->trouble ? clock_now() + SECOND : 0;
    free(remember->lines);
    free(remember->trouble);
    remember->lines = alloc_text(lines);
    remember->trouble = has_failed ? alloc_text(why.text) : NULL;
    return has_failed && has_changed ? state_file_strike(remember->path, lines, undone) : 0;
}

void remember_follow(struct agent *agent)
{
    const struct remember *remember = &agent->remember;

    if (remember->signature != signature_of(agent->collector) ||
        (remember->trouble && clock_now() >= remember->retry_at))
        remember_save(agent, &(struct reason){""});
}

void remember_clear(struct remember *remember)
{
    free(remember->trouble);
    free(remember->lines);
    free(remember->path);
}
