/*
 * The samplers of `pcp papi hot`. Their records are too many to pass through pmcd, so the command reads them
 * itself. The agent tells it the counters, and opens them for a user whom the kernel would refuse.
 */
#pragma once

#include <linux/perf_event.h>

#include "util/util.h"

enum {
    SAMPLER_STACK_LIMIT = 65528,
    /* The kernel passes at most 253 descriptors in one message. */
    SAMPLERS_AT_ONCE = 250,
};

/* The registers that unwinding takes. Elsewhere there are only frame pointers. */
#if defined(__x86_64__)
#define SAMPLER_REGISTERS UINT64_C(0xff01ff)
#elif defined(__aarch64__)
#define SAMPLER_REGISTERS UINT64_C(0x1ffffffff)
#else
#define SAMPLER_REGISTERS UINT64_C(0)
#endif

/* One kernel counter of the event. */
struct sampler_counter {
    uint32_t type;
    uint64_t configs[3];
    uint32_t left_out; /* of enum sampler_mode */
    double weight;
};

enum sampler_mode {
    SAMPLER_USER = 1,
    SAMPLER_KERNEL = 2,
    SAMPLER_GUEST = 4,
};

enum sampler_flag {
    SAMPLER_HAS_RATE = 1, /* the period is a number of records a second */
    SAMPLER_HAS_CALLS = 2,
    SAMPLER_TELLS_OF_TASKS = 4, /* forks, names, mappings and exits */
};

struct sampler_plan {
    uint64_t period;
    uint32_t flags;
    uint32_t stack_bytes; /* to copy with each record */
};

/* What a store to papi.client.borrow asks for. */
struct sampler_loan {
    char socket[16]; /* its name in the abstract namespace */
    uint64_t token;  /* comes back with the descriptors, as anyone can send to that socket */
    uint64_t pid_namespace;
    uint32_t counter;
    struct sampler_plan plan;
    int32_t thread; /* or -1 */
    char *cgroup;   /* its name, or NULL */
    uint32_t cpu_count;
    uint32_t cpus[SAMPLERS_AT_ONCE];
};

/* It is stopped. A thread's also samples the threads and processes that it will start. */
struct perf_event_attr sampler_attr(const struct sampler_counter *counter, struct sampler_plan plan,
                                    bool is_of_thread);

/* The caller frees the texts. Parsing a counter returns what follows it, or NULL. */
char *sampler_print_counter(const struct sampler_counter *counter);
const char *sampler_parse_counter(const char *text, struct sampler_counter *counter);
char *sampler_print_loan(const struct sampler_loan *loan);
/* Cuts the text in place, and the cgroup's name points into it. */
bool sampler_parse_loan(char *text, struct sampler_loan *loan);
