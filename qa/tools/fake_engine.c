#include "fake_engine.h"

#include <stdlib.h>

#include "engine/engine.h"
#include "util/alloc.h"

const struct clock *fake_engine_clock = &monotonic_clock;

struct state {
    struct reading sample; /* of all its terms */
    uint64_t round;
};

static void fake_read(struct meter *meter, struct reading *source)
{
    struct state *state = meter->state;

    if (state->round == meter->round)
        return;

    const uint64_t half = fake_engine_clock->now() / 2;
    *source = (struct reading){.value = 5 * half, .enabled = 2 * half, .running = half};
    state->round = meter->round;
}

static int fake_arrange(struct meter *meter, const struct vec *together, struct reason *why)
{
    (void)why;
    if (meter->gauges.count == 0) {
        free(meter->state);
        meter->state = NULL;
        return 0;
    }
    if (!meter->state)
        meter->state = alloc_array(1, sizeof(struct state));
    meter->round++;
    fake_read(meter, meter->state);
    vec_for_each (struct gauge, gauge, together)
        for (size_t i = 0; i < gauge->event->operand_count; i++)
            gauge_bind(gauge, i, meter->state);
    return 0;
}

const struct engine perf_engine = {
    .name = "perf", .counts_cgroups = true, .arrange = fake_arrange, .read = fake_read};
