/* The fields of the kernel that the BPF programs read. libbpf finds their offsets in the running kernel. */
#pragma once

#include "sys/bpf_counters.h"

#include <bpf/bpf_tracing.h>

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)

struct kernfs_node {
    const char *name;
    __u64 id;
};

struct cgroup_root {
    int hierarchy_id;
};

struct cgroup_subsys_state {
    struct cgroup *cgroup;
    struct cgroup_subsys_state *parent;
};

struct cgroup {
    struct cgroup_subsys_state self;
    struct kernfs_node *kn;
    struct cgroup_root *root;
};

struct css_set {
    struct cgroup *dfl_cgrp;
};

struct upid {
    int nr;
    struct pid_namespace *ns;
};

struct pid {
    unsigned int level;
    struct upid numbers[1];
};

struct signal_struct {
    struct {
        int counter;
    } live; /* the threads that have not begun to exit */
    int nr_threads;
};

struct cred {
    struct {
        unsigned int val;
    } uid, gid, suid, sgid, euid, egid, fsuid;
};

struct linux_binprm {
    unsigned int
        secureexec : 1; /* the program gains rights, by its mode, its capabilities or a security module */
};

struct task_struct {
    unsigned int __state; /* NOLINT(bugprone-reserved-identifier): it is the kernel's name */
    int pid;
    int tgid;
    __u64 start_time;
    struct task_struct *real_parent;
    struct task_struct *group_leader;
    struct pid *thread_pid;
    struct signal_struct *signal;
    struct css_set *cgroups;
    const struct cred *cred;
    char comm[16];
};

struct bpf_iter_meta {
    struct seq_file *seq;
};

struct bpf_iter__task {
    struct bpf_iter_meta *meta;
    struct task_struct *task;
};

#pragma clang attribute pop

enum {
    TASK_DEAD = 0x80
};
