#include "target/descriptors/process_tree.h"

#include <fcntl.h>

enum {
    /* Of processes that have been looked at before, in one drain. A parent can keep thousands as zombies. */
    SECOND_LOOKS = 64
};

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
    uint64_t checked_in; /* the drain, or 0 since its last record of an exit */
    TAILQ_ENTRY(node) link;
};

struct scanned {
    pid_t pid;
    pid_t parent;
    size_t threads;
    uint64_t start_time;
    bool is_of_record; /* so its start time is a little late */
};

struct scan {
    off_t place; /* in /proc */
    uint64_t gaps;
    struct vec all; /* of struct scanned */
    bool is_late;   /* it has taken more than one call */
};

void process_tree_init(struct process_tree *tree, struct backend_env *env)
{
    task_records_init(&tree->records, env);
    TAILQ_INIT(&tree->exiting);
}

static struct node *find(const struct process_tree *tree, pid_t pid)
{
    return tree_find(&tree->by_pid, &(struct node){.pid = pid}, tree_by_number);
}

/* NULL unless that is new. */
static struct node *add_member(struct process *owner, pid_t pid, uint64_t seen_at)
{
    struct node *node = find(owner->tree, pid);

    if (!node)
        node = tree_add(&owner->tree->by_pid,
                        ALLOC(struct node, .pid = pid, .seen_at = seen_at, .threads = 1), tree_by_number);
    if (tree_find(&owner->members, node, tree_by_number))
        return NULL;
    vec_append(&node->owners, owner);
    return tree_add(&owner->members, node, tree_by_number);
}

static void stop_exiting(struct process_tree *tree, struct node *node)
{
    if (node->is_exiting)
        TAILQ_REMOVE(&tree->exiting, node, link);
    node->is_exiting = false;
}

static void note_exiting(struct process_tree *tree, struct node *node)
{
    stop_exiting(tree, node);
    TAILQ_INSERT_HEAD(&tree->exiting, node, link);
    node->is_exiting = true;
    node->checked_in = 0;
}

static void forget(struct process_tree *tree, struct node *node)
{
    if (!node)
        return;
    vec_for_each (struct process, owner, &node->owners)
        tdelete(node, &owner->members, tree_by_number);
    stop_exiting(tree, node);
    tdelete(node, &tree->by_pid, tree_by_number);
    vec_clear(&node->owners);
    free(node);
}

struct process *process_new(struct process_tree *tree, pid_t pid, uint64_t start_time)
{
    struct process *process = ALLOC(struct process, .tree = tree, .pid = pid, .threads = 1);

    process_tree_drain(tree);

    struct node *node = find(tree, pid);
    if (node && node->seen_at < start_time)
        forget(tree, node);
    add_member(process, pid, start_time);
    return tree_add(&tree->processes, process, tree_by_address);
}

void process_forget_members(struct process *process)
{
    AUTO_CLEAR struct vec members = {0};

    tree_list(process->members, &members);
    tree_clear(&process->members);
    vec_for_each (struct node, node, &members) {
        vec_remove(&node->owners, process);
        if (node->owners.count == 0)
            forget(process->tree, node);
    }
    tdelete(process, &process->tree->processes, tree_by_address);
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
    /* The scan may yet find that its parent is a descendant. */
    if (is_new_process && tree->scan)
        vec_append(&tree->scan->all,
                   ALLOC(struct scanned, record->pid, record->parent, 1, threads_ticks_now(), true));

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

static void check_exit(struct process_tree *tree, struct node *node)
{
    struct process_stat stat;
    const int error = threads_stat(node->pid, &stat);

    node->is_gone = error == -ESRCH || (error == 0 && stat.start_time > node->seen_at);
    node->checked_in = tree->drains;
    TAILQ_REMOVE(&tree->exiting, node, link);
    TAILQ_INSERT_TAIL(&tree->exiting, node, link);
    if (error < 0 || node->is_gone || stat.main_thread_exits)
        return;
    if (node->has_execed && node->exits > 0)
        note_setuid_exec(tree, node);
    stop_exiting(tree, node);
}

/* A process that is gone stays for one more drain, which has the last of its records. */
static void check_exiting(struct process_tree *tree)
{
    size_t second_looks = 0;

    tree->drains++;
    for (struct node *node; (node = TAILQ_FIRST(&tree->exiting)) && node->checked_in != tree->drains;) {
        if (node->is_gone)
            forget(tree, node);
        else if (node->checked_in == 0 || second_looks++ < SECOND_LOOKS)
            check_exit(tree, node);
        else
            return;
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

static int compare_parents(const void *a, const void *b)
{
    return COMPARE((*(const struct scanned *const *)a)->parent, (*(const struct scanned *const *)b)->parent);
}

/* The place of the first child, or of the first with a later parent. */
static size_t find_children(const struct vec *by_parent, pid_t parent)
{
    size_t low = 0;

    for (size_t high = by_parent->count; low < high;) {
        const size_t middle = (low + high) / 2;

        if (((const struct scanned *)by_parent->items[middle])->parent < parent)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void add_descendants(struct process *process, const struct vec *by_parent)
{
    AUTO_CLEAR struct vec members = {0};

    tree_list(process->members, &members);
    vec_for_each (struct node, node, &members) {
        node->threads = 0;
        for (size_t i = find_children(by_parent, node->pid); i < by_parent->count; i++) {
            const struct scanned *child = by_parent->items[i];

            if (child->parent != node->pid)
                break;

            const struct node *added = add_member(process, child->pid, child->start_time);
            if (added)
                vec_append(&members, added);
        }
    }
}

static void count_threads(struct process *process)
{
    AUTO_CLEAR struct vec members = {0};

    tree_list(process->members, &members);
    process->threads = 0;
    vec_for_each (struct node, node, &members) {
        process->threads += node->threads;
        if (node->threads == 0 && !node->is_exiting)
            note_exiting(process->tree, node);
    }
}

static void apply_scan(struct process_tree *tree, struct vec *all)
{
    AUTO_CLEAR struct vec processes = {0};

    vec_for_each (const struct scanned, scanned, all) {
        struct node *node = find(tree, scanned->pid);

        if (node && !scanned->is_of_record && node->seen_at < scanned->start_time)
            forget(tree, node);
    }
    vec_sort(all, compare_parents);
    tree_list(tree->processes, &processes);
    vec_for_each (struct process, process, &processes)
        add_descendants(process, all);
    vec_for_each (const struct scanned, scanned, all) {
        struct node *node = find(tree, scanned->pid);

        if (node)
            node->threads = MAX(node->threads, scanned->threads);
    }
    vec_for_each (struct process, process, &processes)
        count_threads(process);
}

/* Returns 1 if there are more. */
static int scan_some(struct scan *scan)
{
    AUTO_FREE_ITEMS struct vec names = {0};
    const int folder = open("/proc", O_RDONLY | O_DIRECTORY | O_CLOEXEC);

    if (folder < 0)
        return -errno;

    const int has_more = file_list_some_folders(folder, &scan->place, &names);
    close(folder);
    vec_for_each (const char, name, &names) {
        struct process_stat stat;
        uint32_t pid;
        const int error = text_to_u32(name, &pid) ? threads_stat((pid_t)pid, &stat) : -ESRCH;

        if (error == 0)
            vec_append(&scan->all,
                       ALLOC(struct scanned, (pid_t)pid, stat.parent, stat.threads, stat.start_time, false));
        /* With hidepid, /proc shows processes that cannot be read. */
        else if (error != -ESRCH && error != -EPERM && error != -EACCES)
            return error;
    }
    return has_more;
}

static void end_scan(struct process_tree *tree)
{
    if (tree->scan)
        vec_free_items(&tree->scan->all);
    free(tree->scan);
    tree->scan = NULL;
}

int process_tree_scan(struct process_tree *tree, struct reason *why)
{
    int result;

    if (!tree->processes) {
        end_scan(tree);
        return 0;
    }
    process_tree_drain(tree);
    if (!tree->scan)
        tree->scan = ALLOC(struct scan, .gaps = tree->records.gaps);
    while ((result = scan_some(tree->scan)) > 0) {
        if (!backend_has_time(tree->records.sets.model.env)) {
            tree->scan->is_late = true;
            return -EINPROGRESS;
        }
    }
    if (result == 0) {
        apply_scan(tree, &tree->scan->all);
        tree->gaps_at_scan = tree->scan->gaps;
        tree->has_changes = tree->has_changes || tree->scan->is_late;
    }
    end_scan(tree);
    return result < 0 ? reason_set(why, result, "the processes cannot be listed (%s)", strerror(-result)) : 0;
}

int process_list_members(struct process *process, struct thread_ids *pids, uint64_t *changes,
                         struct reason *why)
{
    struct process_tree *tree = process->tree;
    AUTO_CLEAR struct vec members = {0};

    if (!task_records_are_open(&tree->records))
        return reason_set(why, -ENOMEM, "the agent cannot follow new threads; see papi.control.problems");
    process_tree_drain(tree);
    if (tree->scan || tree->gaps_at_scan != tree->records.gaps) {
        const int error = process_tree_scan(tree, why);

        if (error < 0)
            return error;
    }
    *changes = process->changes + tree->gaps_at_scan;
    tree_list(process->members, &members);
    pids->ids = alloc_resize(pids->ids, members.count, sizeof(*pids->ids));
    vec_for_each (const struct node, node, &members)
        if (!node->is_gone)
            pids->ids[pids->count++] = node->pid;
    return 0;
}

void process_tree_clear(struct process_tree *tree)
{
    vec_free_items(&tree->records.taken);
    end_scan(tree);
}
