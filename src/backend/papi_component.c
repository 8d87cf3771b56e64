/* The one EventSet of a PAPI component other than the CPU's. Any change replaces it. */
#include <math.h>
#include <papi.h>

#include "backend/backend.h"
#include "events/components.h"

/* Energy registers wrap after some minutes. */
#define RENEW_AFTER (10 * SECOND)

struct binding {
    const struct evsel *evsel;
    size_t place; /* in `values`; aliases of one event share it */
    bool has_first;
    bool is_valid;
    long double first;
    long double last;
};

struct state {
    int handle;
    long long *values;
    struct table bindings; /* by slot */
    size_t count;
    struct quirks quirks;
    uint64_t started_at;
    uint64_t read_at;
    uint64_t generation;
    int status; /* PAPI's, of the last read */
};

static void destroy(struct state *state)
{
    components_destroy_set(state->handle);
    table_free_items(&state->bindings);
    free(state->values);
    free(state);
}

static int add_evsel(struct state *state, const struct evsel *evsel, size_t *places, struct reason *why)
{
    struct binding *binding = ALLOC(struct binding, .evsel = evsel, .place = *places);

    table_for_each (const struct binding, other, &state->bindings)
        if (other->evsel->event->code == evsel->event->code)
            binding->place = other->place;
    table_put(&state->bindings, evsel->slot, binding);
    if (binding->place < *places)
        return 0;
    (*places)++;

    const int status = PAPI_add_event(state->handle, evsel->event->code);
    if (status == PAPI_OK)
        return 0;
    return reason_set(why, status == PAPI_ECNFLCT || status == PAPI_ECOUNT ? -ENOSPC : -EOPNOTSUPP,
                      "PAPI cannot add %s to its component's EventSet (%s)", evsel->event->name,
                      PAPI_strerror(status));
}

/* A stopped set. Destroy it also after a failure. */
static int build(struct state **built, const struct vec *evsels, struct reason *why)
{
    const struct event *first = ((const struct evsel *)evsels->items[0])->event;
    struct state *state = *built = alloc_array(1, sizeof(*state));
    const int status = components_new_set(first->component, &state->handle);
    size_t places = 0;
    int error = 0;

    state->values = alloc_array(evsels->count, sizeof(*state->values));
    state->count = evsels->count;
    state->quirks = first->quirks;
    if (status != PAPI_OK)
        return reason_set(why, -EOPNOTSUPP, "PAPI cannot make the EventSet of %s (%s)", first->name,
                          PAPI_strerror(status));
    for (size_t i = 0; i < evsels->count && error == 0; i++)
        error = add_evsel(state, evsels->items[i], &places, why);
    return error;
}

static bool decode(long long bits, const struct event *event, long double *value)
{
    double real;

    memcpy(&real, &bits, sizeof(real));
    if (event->number == NUMBER_REAL)
        *value = real;
    else
        *value = event->number == NUMBER_SIGNED ? (long double)bits : (long double)(uint64_t)bits;
    return isfinite(*value) && (bits == 0 || bits != event->quirks.failure_value);
}

static double take_difference(struct binding *binding, long double reading)
{
    const struct event *event = binding->evsel->event;

    if (!binding->has_first)
        binding->first = reading;
    if (event->quirks.raw_until_changed && reading == binding->first)
        reading = 0;

    const long double difference = binding->has_first ? reading - binding->last : 0;
    binding->has_first = true;
    binding->last = reading;
    return (double)difference;
}

static void read_set(struct counter_set *set)
{
    struct state *state = set->state;
    const uint64_t before = state->read_at;

    state->status = PAPI_read(state->handle, state->values);
    state->read_at = clock_now();
    state->generation = set->env->generation;
    table_for_each (struct binding, binding, &state->bindings) {
        const struct event *event = binding->evsel->event;
        struct difference difference = {.enabled = state->read_at - before,
                                        .running = state->read_at - before};
        long double reading = 0;

        binding->is_valid =
            state->status == PAPI_OK && decode(state->values[binding->place], event, &reading);
        if (binding->is_valid && event->instant)
            difference.latest = &reading;
        else if (binding->is_valid)
            difference.value = take_difference(binding, reading);
        set->report(set, binding->evsel, 0, difference);
    }
}

/* Before that time PAPI would only repeat its last reading. */
static uint64_t fresh_at(const struct state *state)
{
    return state->quirks.cached_for ? state->read_at + state->quirks.cached_for + 1000 : 0;
}

static bool is_counting(const struct counter_set *set, const struct evsel *evsel)
{
    return table_get(&((const struct state *)set->state)->bindings, evsel->slot) != NULL;
}

static int read_evsel(struct counter_set *set, const struct evsel *evsel, struct reason *why)
{
    const struct state *state = set->state;
    const struct binding *binding = table_get(&state->bindings, evsel->slot);

    /* A client that comes before PAPI's cache has expired stays one read behind. */
    if (state->generation != set->env->generation && fresh_at(state) > clock_now())
        set->update_at = fresh_at(state);
    else if (state->generation != set->env->generation)
        read_set(set);
    if (state->status != PAPI_OK)
        return reason_set(why, -EIO, "PAPI cannot read its EventSet (%s)", PAPI_strerror(state->status));
    return !binding || binding->is_valid ? 0 : reason_set(why, -ENODATA, "PAPI cannot read this sensor");
}

static bool needs_new_set(const struct counter_set *set, const struct vec *evsels)
{
    const struct state *state = set->state;

    if (!state)
        return evsels->count > 0;
    vec_for_each (const struct evsel, evsel, evsels)
        if (!is_counting(set, evsel))
            return true;
    return state->count != evsels->count ||
           (state->quirks.wraps && clock_now() >= state->started_at + RENEW_AFTER);
}

/* The old set runs on while the new one is built. Only one set of a component can run. */
static int replace_set(struct counter_set *set, const struct vec *evsels, struct reason *why)
{
    struct state *state = NULL;
    int error = evsels->count > 0 ? build(&state, evsels, why) : 0;

    if (error < 0) {
        destroy(state);
        return error;
    }
    if (set->state) {
        read_set(set);
        destroy(set->state);
    }
    set->state = NULL;

    const int status = state ? PAPI_start(state->handle) : PAPI_OK;
    if (status != PAPI_OK) {
        destroy(state);
        return reason_set(why, -EOPNOTSUPP, "PAPI cannot start the EventSet of %s (%s)",
                          components_name(set->component), PAPI_strerror(status));
    }
    if (state) {
        set->state = state;
        state->started_at = state->read_at = clock_now();
        read_set(set);
    }
    return 0;
}

static int update(struct counter_set *set, const struct evlist *wanted, struct reason *why)
{
    AUTO_CLEAR struct vec evsels = {0};
    int error = 0;

    backend_select(set, wanted, &evsels);

    const bool is_cached = set->state && fresh_at(set->state) > clock_now();
    const bool was_asked_for = set->update_at > 0;
    const bool changes = needs_new_set(set, &evsels);
    set->update_at = 0;
    /* What PAPI has not shown yet would be missing from the events that go on. */
    if (is_cached && evsels.count > 0 && (changes || was_asked_for))
        set->update_at = fresh_at(set->state);
    else if (changes)
        error = replace_set(set, &evsels, why);
    else if (was_asked_for && set->state)
        read_set(set);

    const struct state *state = set->state;
    if (error == 0 && state && state->quirks.wraps)
        set->update_at = state->started_at + RENEW_AFTER;
    return error;
}

static int check(const struct counter_set *set, const struct evlist *wanted, struct reason *why)
{
    AUTO_CLEAR struct vec evsels = {0};
    struct state *trial = NULL;

    backend_select(set, wanted, &evsels);

    const int error = evsels.count > 0 ? build(&trial, &evsels, why) : 0;
    if (trial)
        destroy(trial);
    return error;
}

const struct backend papi_component_backend = {
    .check = check, .update = update, .is_counting = is_counting, .read = read_evsel};
