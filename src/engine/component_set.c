#include "engine/component_set.h"

#include <errno.h>
#include <math.h>
#include <papi.h>
#include <stdlib.h>
#include <string.h>

#include "events/components.h"
#include "util/alloc.h"

struct component_set {
    int handle;
    size_t *positions; /* in `values`, by place in the list */
    long long *values;
};

static int fill(struct component_set *set, const struct vec *events, struct reason *why)
{
    size_t count = 0;

    vec_for_each (const struct event, event, events) {
        size_t same = 0;

        while (((const struct event *)events->items[same])->code != event->code)
            same++;
        set->positions[event_index] = same < event_index ? set->positions[same] : count++;

        const int error = same < event_index ? PAPI_OK : PAPI_add_event(set->handle, event->code);
        if (error != PAPI_OK)
            return reason_set(why, error == PAPI_ECNFLCT || error == PAPI_ECOUNT ? -ENOSPC : -EOPNOTSUPP,
                              "PAPI cannot add %s to its component's EventSet (%s)", event->name,
                              PAPI_strerror(error));
    }
    return 0;
}

int component_set_start(struct component_set **started, const struct vec *events, struct reason *why)
{
    const struct event *first = events->items[0];
    struct component_set *set = alloc_array(1, sizeof(*set));

    *set = (struct component_set){
        .positions = alloc_array(events->count, sizeof(*set->positions)),
        .values = alloc_array(events->count, sizeof(*set->values)),
    };

    int status = components_new_set(first->component, &set->handle);
    int error = status == PAPI_OK ? fill(set, events, why) : 0;
    if (error == 0 && (status != PAPI_OK || (status = PAPI_start(set->handle)) != PAPI_OK))
        error = reason_set(why, -EOPNOTSUPP, "PAPI cannot start the EventSet of %s (%s)", first->name,
                           PAPI_strerror(status));
    if (error < 0)
        component_set_destroy(set);
    else
        *started = set;
    return error;
}

void component_set_destroy(struct component_set *set)
{
    if (set->handle != PAPI_NULL) {
        PAPI_stop(set->handle, NULL);
        PAPI_cleanup_eventset(set->handle);
        PAPI_destroy_eventset(&set->handle);
    }
    free(set->values);
    free(set->positions);
    free(set);
}

int component_set_read(struct component_set *set, struct reason *why)
{
    const int status = PAPI_read(set->handle, set->values);

    return status == PAPI_OK
               ? 0
               : reason_set(why, -EIO, "PAPI cannot read its EventSet (%s)", PAPI_strerror(status));
}

bool component_set_value(const struct component_set *set, size_t place, const struct event *event,
                         long double *value)
{
    const long long bits = set->values[set->positions[place]];
    double real;

    memcpy(&real, &bits, sizeof(real));
    if (event->number == NUMBER_REAL)
        *value = real;
    else
        *value = event->number == NUMBER_SIGNED ? (long double)bits : (long double)(uint64_t)bits;
    return isfinite(*value) && (bits == 0 || bits != event->quirks.failure_value);
}
