#include "backend/process_tree.h"

/* A process that is attached, or descends from one. */
struct node {
    pid_t pid;
    uint64_t seen_at; /* in ticks; a process with this PID that started later is another */
    struct vec owners;
    size_t threads;
    int exits; /* records of its main thread's exit since its last exec */
    bool has_execed;
    bool is_exiting;
    bool is_gone;
};

static struct node *find(const struct process_tree *tree, pid_t pid)
{
    return tree_find(&tree->by_pid, &(struct node){.pid = pid}, tree_by_number);
}

/* Returns whether that is new. */
static bool add_member(struct process *owner, pid_t pid, uint64_t seen_at)
{
    struct node *node = find(owner->tree, pid);

    if (!node)
        node = tree_add(&owner->tree->by_pid, ALLOC(struct node, .pid = pid, .seen_at = seen_at),
                        tree_by_number);
    if (vec_has(&node->owners, owner))
        return false;
    vec_append(&node->owners, owner);
    vec_append(&owner->members, node);
    return true;
}

static void forget(struct process_tree *tree, struct node *node)
{
    if (!node)
        return;
    vec_for_each (struct process, owner, &node->owners)
        vec_remove(&owner->members, node);
    if (node->is_exiting)
        vec_remove(&tree->exiting, node);
    tdelete(node, &tree->by_pid, tree_by_number);
    vec_clear(&node->owners);
    free(node);
}

static void note_exiting(struct process_tree *tree, struct node *node)
{
    if (!node->is_exiting)
        vec_append(&tree->exiting, node);
    node->is_exiting = true;
}

struct process *process_new(struct process_tree *tree, pid_t pid, const struct process_stat *stat)
{
    struct process *process = ALLOC(struct process, .tree = tree, .pid = pid, .start_time = stat->start_time);

    process_tree_drain(tree);

    struct node *node = find(tree, pid);
    if (node && node->seen_at < stat->start_time)
        forget(tree, node);
    memcpy(process->command, stat->command, COMMAND_SIZE);
    add_member(process, pid, stat->start_time);
    vec_append(&tree->processes, process);
    return process;
}

void process_forget_members(struct process *process)
{
    vec_for_each (struct node, node, &process->members) {
        vec_remove(&node->owners, process);
        if (node->owners.count == 0)
            forget(process->tree, node);
    }
    vec_clear(&process->members);
    vec_remove(&process->tree->processes, process);
}

void process_free(struct process *process)
{
    process_forget_members(process);
    free(process);
}

static void note_setuid_exec(struct process_tree *tree, struct node *node)
{
    vec_for_each (struct process, owner, &node->owners) {
        owner->setuid_execs++;
        owner->setuid_pid = node->pid;
    }
    node->has_execed = false;
    tree->has_changes = true;
}

char *process_explain_setuid(const struct process *process)
{
    return alloc_format("the kernel stopped counting process %d when it ran a set-user-ID or set-group-ID "
                        "program; attach it again, or attach its cgroup",
                        process->setuid_pid);
}

static void follow_record(struct process_tree *tree, const struct task_record *record)
{
    const bool is_new_process = record->type == PERF_RECORD_FORK && record->is_main_thread;

    if (is_new_process)
        forget(tree, find(tree, record->pid));

    struct node *node = find(tree, is_new_process ? record->parent : record->pid);
    if (!node)
        return;
    vec_for_each (struct process, owner, &node->owners) {
        /* An exec can give a thread the id of the main one. */
        owner->changes += record->type != PERF_RECORD_COMM || record->is_exec;
        if (is_new_process)
            add_member(owner, record->pid, threads_ticks_now());
        if (record->type == PERF_RECORD_COMM && record->is_main_thread && owner->pid == record->pid)
            memcpy(owner->command, record->command, COMMAND_SIZE);
    }
    if (record->is_exec) {
        node->has_execed = true;
        node->exits = 0;
    }
    /* The kernel records the loss of counters as an exit, so the real one is the second. */
    if (record->type == PERF_RECORD_EXIT && record->is_main_thread && ++node->exits > 1 && node->has_execed)
        note_setuid_exec(tree, node);
    if (record->type == PERF_RECORD_EXIT && node->exits > 0)
        note_exiting(tree, node);
}

/* A process that is gone stays for one more drain, which has the last of its records. */
static void check_exiting(struct process_tree *tree)
{
    for (size_t i = tree->exiting.count; i-- > 0;) {
        struct node *node = tree->exiting.items[i];
        struct process_stat stat;

        if (node->is_gone) {
            forget(tree, node);
            continue;
        }

        const int error = threads_stat(node->pid, &stat);
        node->is_gone = error == -ESRCH || (error == 0 && stat.start_time > node->seen_at);
        if (error < 0 || node->is_gone || stat.main_thread_exits)
            continue;
        if (node->has_execed && node->exits > 0)
            note_setuid_exec(tree, node);
        node->is_exiting = false;
        vec_remove(&tree->exiting, node);
    }
}

void process_tree_drain(struct process_tree *tree)
{
    task_records_take(&tree->records);
    if (tree->records.taken.count == 0 && tree->records.sets.wanted)
        return;
    vec_for_each (const struct task_record, record, &tree->records.taken)
        follow_record(tree, record);
    vec_free_items(&tree->records.taken);
    check_exiting(tree);
}

uint64_t process_changes(struct process *process)
{
    process_tree_drain(process->tree);
    return process->changes + process->tree->records.gaps;
}

static void follow_stats(struct process_tree *tree, const struct thread_ids *pids,
                         const struct process_stat *stats)
{
    for (size_t i = 0; i < pids->count; i++) {
        struct node *node = find(tree, pids->ids[i]);

        if (node && node->seen_at < stats[i].start_time)
            forget(tree, node);
    }
    vec_for_each (struct process, process, &tree->processes)
        vec_for_each (struct node, node, &process->members)
            node->threads = 0;

    /* When PIDs have wrapped around, a child is listed before its parent. */
    for (bool grew = true; grew;) {
        grew = false;
        for (size_t i = 0; i < pids->count; i++) {
            const struct node *parent = find(tree, stats[i].parent);

            for (size_t j = 0; parent && j < parent->owners.count; j++)
                grew = add_member(parent->owners.items[j], pids->ids[i], stats[i].start_time) || grew;

            struct node *node = find(tree, pids->ids[i]);
            if (node)
                node->threads = stats[i].threads;
        }
    }
}

static void count_threads(struct process *process)
{
    process->threads = 0;
    vec_for_each (struct node, node, &process->members) {
        process->threads += node->threads;
        if (node->threads == 0)
            note_exiting(process->tree, node);
    }
}

int process_tree_scan(struct process_tree *tree, struct reason *why)
{
    struct thread_ids pids = {0};

    if (tree->processes.count == 0)
        return 0;
    process_tree_drain(tree);

    int error = threads_of_all_processes(&pids);
    AUTO_FREE struct process_stat *stats = alloc_array(pids.count, sizeof(*stats));
    for (size_t i = 0; i < pids.count && error == 0; i++) {
        error = threads_stat(pids.ids[i], &stats[i]);
        /* With hidepid, /proc shows processes that cannot be read. */
        if (error == -ESRCH || error == -EPERM || error == -EACCES)
            error = 0;
    }
    if (error == 0) {
        follow_stats(tree, &pids, stats);
        vec_for_each (struct process, process, &tree->processes)
            count_threads(process);
        tree->gaps_at_scan = tree->records.gaps;
    }
    free(pids.ids);
    return error < 0 ? reason_set(why, error, "the processes cannot be listed (%s)", strerror(-error)) : 0;
}

int process_list_threads(struct process *process, struct thread_ids *threads, uint64_t *changes,
                         struct reason *why)
{
    struct process_tree *tree = process->tree;

    if (!task_records_are_open(&tree->records))
        return reason_set(why, -ENOMEM, "the agent cannot follow new threads; see papi.control.problems");
    process_tree_drain(tree);
    if (tree->gaps_at_scan != tree->records.gaps) {
        const int error = process_tree_scan(tree, why);

        if (error < 0)
            return error;
    }
    *changes = process->changes + tree->gaps_at_scan;
    vec_for_each (const struct node, node, &process->members) {
        const int error = node->is_gone ? 0 : threads_of_process(threads, node->pid);

        if (error < 0)
            return reason_set(why, error, "its threads cannot be listed (%s)", strerror(-error));
    }
    return 0;
}

void process_tree_clear(struct process_tree *tree)
{
    vec_free_items(&tree->records.taken);
    vec_clear(&tree->processes);
    vec_clear(&tree->exiting);
}
