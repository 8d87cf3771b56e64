/* Reads the counters of the CPU that it runs on. */
#include "backend/bpf/shared.h"
#include "sys/bpf_counters.h"

/* The kernel lends its counters only to programs with a licence that the GPL accepts. */
char licence[] SEC("license") = "Dual MIT/GPL";

/* Some kernels allow only the helper that gives no times. */
const volatile int has_read_value;

struct snapshot snapshot;

/* By descriptor. The agent sets its size. */
struct {
    __uint(type, BPF_MAP_TYPE_PERF_EVENT_ARRAY);
    __type(key, __u32);
    __type(value, __u32);
} counters SEC(".maps");

struct {
    __uint(type, BPF_MAP_TYPE_PROG_ARRAY);
    __uint(max_entries, 1);
    __type(key, __u32);
    __type(value, __u32);
} follower SEC(".maps");

/* The time of the CPU's counters, or 0. Reading a clock leaves the kernel's own time in it. */
static __always_inline __u64 find_time(__u64 map)
{
    const struct perf_event *clock = event_in_map(map, snapshot.clock_fd);

    if (!clock || BPF_CORE_READ(clock, state) != PERF_EVENT_STATE_ACTIVE ||
        (__s64)bpf_perf_event_read(&counters, snapshot.clock_fd) < 0)
        return 0;
    return peek(&clock->hw.prev_count) + BPF_CORE_READ(clock, ctx, timeoffset);
}

/* The kernel has a counter's times as of its last change. */
static __always_inline int read_without_helper(struct snapshot_place *place, __u64 map, __u64 now)
{
    const struct perf_event *event = event_in_map(map, place->fd);
    const int state = BPF_CORE_READ(event, state);

    if (now == 0 || !event || state < PERF_EVENT_STATE_INACTIVE)
        return 0;

    const __u64 since = now - BPF_CORE_READ(event, tstamp);
    place->value = bpf_perf_event_read(&counters, place->fd);
    place->enabled = BPF_CORE_READ(event, total_time_enabled) + since;
    place->running =
        BPF_CORE_READ(event, total_time_running) + (state == PERF_EVENT_STATE_ACTIVE ? since : 0);
    return (__s64)place->value >= 0 && (__s64)since >= 0;
}

/* A read of its own would be of a later moment than its leader's, and take six more accesses to the PMU. */
static __always_inline int read_share(struct snapshot_place *place, __u64 map)
{
    const struct perf_event *event = event_in_map(map, place->fd);

    return event && bpf_probe_read_kernel(&place->value, sizeof(place->value), &event->count) == 0;
}

struct moment {
    __u64 map;
    __u64 time;
};

static long read_place(__u32 index, const struct moment *moment)
{
    struct snapshot_place *place = &snapshot.places[index & (SNAPSHOT_LIMIT - 1)];

    if (place->is_share)
        place->is_read = read_share(place, moment->map) != 0;
    else if (has_read_value)
        place->is_read = bpf_perf_event_read_value(&counters, place->fd, (void *)&place->value,
                                                   sizeof(struct bpf_perf_event_value)) == 0;
    else
        place->is_read = read_without_helper(place, moment->map, moment->time) != 0;
    return 0;
}

SEC("raw_tp")
int take(void *context)
{
    struct moment moment = {address_of_map(&counters), 0};

    if (!has_read_value)
        moment.time = find_time(moment.map);
    bpf_loop(snapshot.count, read_place, &moment, 0);
    snapshot.was_followed = 1;
    bpf_tail_call(context, &follower, 0);
    snapshot.was_followed = 0;
    return 0;
}
