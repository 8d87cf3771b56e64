/* For perf_cpu.c: which of a set's open counters stand for each event, and reporting their growth. */
#pragma once

#include "backend/perf_group.h"

/* Which counters count one event. */
struct binding {
    const struct evsel *evsel;
    size_t needed; /* the operands that count on this CPU */
    size_t bound;  /* a formula is reported only while all of those are */
    struct bound_operand {
        struct counter *counter;
        struct reading last;
    } operands[];
};

/* The state of the set. */
struct cpu_counters {
    struct vec groups;
    struct table bindings; /* by slot */
    struct witness witness;
};

/* False also for NULL. */
bool binding_is_complete(const struct binding *binding);
/* Reports what the member's earlier counter has counted, and goes on with this one. */
void bindings_bind(struct counter_set *set, const struct member *member, struct counter *counter);
/* Reports and drops those that `wanted`, which may be NULL, has no use for. It may return -EINPROGRESS. */
int bindings_drop_unwanted(struct counter_set *set, const struct evlist *wanted);

/* As the operations of a back end. */
bool bindings_is_counting(const struct counter_set *set, const struct evsel *evsel);
int bindings_read(struct counter_set *set, const struct evsel *evsel, struct reason *why);
void bindings_prefetch(const struct sets *sets, int cpu, const struct evsel *evsel);
