/* For BPF programs: the kernel's own record of a counter that is in a map. No register is read for it. */
#pragma once

#include <linux/bpf.h>

#include <bpf/bpf_core_read.h>
#include <bpf/bpf_helpers.h>

/* libbpf finds the offsets in the running kernel. A wrapper stands for any struct that is one number. */
#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)

struct wrapper {
    __u64 number;
};

struct perf_event_context {
    __u64 timeoffset;
};

struct hw_perf_event {
    struct wrapper prev_count;
};

enum perf_event_state {
    PERF_EVENT_STATE_OFF = -1,
    PERF_EVENT_STATE_INACTIVE,
    PERF_EVENT_STATE_ACTIVE,
};

struct perf_event {
    enum perf_event_state state;
    struct wrapper count;
    __u64 total_time_enabled;
    __u64 total_time_running;
    __u64 tstamp;
    struct hw_perf_event hw;
    struct perf_event_context *ctx;
};

struct bpf_event_entry {
    struct perf_event *event;
};

struct bpf_array {
    void *ptrs[1];
};

#pragma clang attribute pop

/* 0 for an error. */
static __always_inline __u64 peek(const void *address)
{
    __u64 number = 0;

    bpf_probe_read_kernel(&number, sizeof(number), address);
    return number;
}

/* As a plain number, since the verifier allows no arithmetic on a map. */
static __always_inline __u64 address_of_map(const void *map)
{
    return peek(&map);
}

/* NULL if the place is empty. */
static __always_inline const struct perf_event *event_in_map(__u64 map, __u64 place)
{
    const struct bpf_event_entry *entry = (const void *)peek(
        (const void *)(map + bpf_core_field_offset(struct bpf_array, ptrs) + place * sizeof(void *)));

    return entry ? BPF_CORE_READ(entry, event) : NULL;
}
