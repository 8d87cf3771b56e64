/*
 * Counting for targets with BPF. It opens no counter for any of them: the machine's groups are lent to the
 * programs of src/bpf, which add to a row for each cgroup, lineage and process. Like the other back ends it
 * keeps no totals. It takes the sums out of the rows, and reports them to their owners.
 */
#pragma once

#include "backend/backend.h"
#include "bpf/programs.h"

typedef void bpf_report(void *owner, const struct evsel *evsel, size_t operand, struct difference difference);

struct bpf {
    struct programs *programs;
    struct backend_env *env;
    bpf_report *report;

    /* bpf_blocks.c */
    struct vec blocks;
    struct table lent_by_cpu;
    struct table counted_in; /* by slot: for each kind of row, the round in which all CPUs had the event */
    uint64_t closed_in;      /* the round */
    int close_error;         /* of that round */

    /* bpf_cgroups.c */
    bool lacks_cgroups;   /* some have no row */
    struct table cgroups; /* by row */
    void *cgroups_by_id;
    struct vec removed_cgroups[2]; /* in the last two batches of records */
    struct vec unannounced;        /* records that the programs came too late to send */
    uint64_t cgroups_read_in;

    /* bpf_lineages.c */
    struct vec lineages;
    uint32_t last_lineage;
    uint64_t lineages_read_in;
};
