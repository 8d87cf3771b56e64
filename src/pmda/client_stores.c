#include "pmda/client_stores.h"

#include "events/gather.h"
#include "events/list.h"
#include "pmda/users.h"
#include "target/attach.h"
#include "stat/control.h"
#include "stat/reconcile.h"

enum {
    CLIENT_TARGET_LIMIT = 64
};

bool client_has_event(const struct agent *agent, const struct client *client, const struct event *event)
{
    const struct evsels *evsels = &agent->collector->evsels;

    vec_for_each (const struct event, own, &client->events)
        if (evsels_find(evsels, own) == evsels_find(evsels, event))
            return true;
    return false;
}

int client_enable(struct agent *agent, struct client *client, const char *text, struct reason *why)
{
    AUTO_CLEAR_SELECTION struct selection selection = {0};
    int error = gather_text(&agent->config.definitions, text, &selection, why);

    if (error < 0)
        return error;
    error = client->is_user ? users_check_events(agent, &selection, why) : 0;
    if (error < 0)
        return error;
    error = agent_keep(agent, &selection.events, client->is_user, why);
    if (error < 0)
        return error;
    error = collector_enable_for_client(agent->collector, &selection, client->is_user, why);
    if (error < 0)
        return error;
    vec_for_each (const struct event, event, &selection.events) {
        if (vec_has(&client->events, event))
            continue;
        vec_append(&client->events, event);
        evsels_find(&agent->collector->evsels, event)->clients++;
    }
    agent_publish(agent, &selection.events);
    return 0;
}

static bool is_target_wanted(const struct agent *agent, const char *word)
{
    table_for_each (const struct client, client, &agent->access.clients)
        if (text_is_among(&client->targets, word))
            return true;
    return attach_asker_of(&agent->collector->targets, word) > ASKER_CLIENT;
}

/* One at a time, as a controller may have detached some. */
static void detach_unwanted(struct agent *agent, const struct vec *words)
{
    vec_for_each (const char, word, words)
        if (!is_target_wanted(agent, word))
            collector_detach(agent->collector, word, true, &(struct reason){""});
}

int client_attach(struct agent *agent, struct client *client, const char *text, struct reason *why)
{
    AUTO_FREE char *copy = alloc_text(text);
    AUTO_CLEAR struct vec typed = {0};
    AUTO_FREE_ITEMS struct vec words = {0};

    text_split(copy, &typed);
    if (client->targets.count + typed.count > CLIENT_TARGET_LIMIT)
        return reason_set(why, -ENOSPC, "one client may attach %d words for itself; use papi.control.attach",
                          CLIENT_TARGET_LIMIT);

    int error = client->is_user ? users_check_words(agent, &typed, why) : 0;
    if (error < 0)
        return error;
    error = collector_attach(agent->collector, text, client->is_user ? ASKER_USER : ASKER_CLIENT, true,
                             &words, why);
    for (size_t i = 0; i < words.count && client->is_user && error == 0; i++)
        error = users_check_target(agent, words.items[i], why);
    if (error < 0) {
        detach_unwanted(agent, &words);
        return error;
    }
    vec_for_each (const char, word, &words)
        if (!text_is_among(&client->targets, word))
            vec_append(&client->targets, alloc_text(word));
    return 0;
}

int client_set_thresholds(struct agent *agent, struct client *client, const struct vec *events,
                          const uint64_t *periods, struct reason *why)
{
    uint64_t new_periods[LIST_LIMIT];
    AUTO_CLEAR struct vec new_events = {0};

    vec_for_each (const struct event, event, events) {
        if (collector_find_threshold(agent->collector, event))
            continue;
        new_periods[new_events.count] = MAX(periods[event_index], threshold_least_period(event));
        vec_append(&new_events, event);
    }

    const int error = agent_set_thresholds(agent, &new_events, new_periods, false, why);
    for (size_t i = 0; i < events->count && error == 0; i++)
        vec_include(&client->thresholds, events->items[i]);
    return error;
}

static bool is_threshold_wanted(const struct agent *agent, const struct threshold *threshold)
{
    table_for_each (const struct client, client, &agent->access.clients)
        if (vec_has(&client->thresholds, threshold->event))
            return true;
    return threshold->is_stored;
}

void client_end(struct agent *agent, struct client *client)
{
    struct collector *collector = agent->collector;
    AUTO_CLEAR struct vec events = client->events;
    AUTO_FREE_ITEMS struct vec targets = client->targets;
    AUTO_CLEAR struct vec thresholds = client->thresholds;
    struct reason unused;

    client->sampled = NULL;
    client->has_stored_as_user = false;
    client->events = client->targets = client->thresholds = (struct vec){0};
    if (events.count + targets.count + thresholds.count == 0)
        return;
    vec_for_each (const struct event, event, &events)
        evsels_find(&collector->evsels, event)->clients--;
    /* That also ends the leases. */
    reconcile_begin_request(collector);

    detach_unwanted(agent, &targets);
    vec_for_each (const struct event, event, &thresholds) {
        const struct threshold *threshold = collector_find_threshold(collector, event);

        if (threshold && !is_threshold_wanted(agent, threshold))
            collector_set_thresholds(collector, &VEC_OF(event), &(uint64_t){0}, &unused);
    }
}

void client_end_former_users(struct agent *agent)
{
    table_for_each (struct client, client, &agent->access.clients)
        if (client->has_stored_as_user && access_role(&agent->access, (int)client_index) < ROLE_CONTROLLER &&
            !client->is_user)
            client_end(agent, client);
}
