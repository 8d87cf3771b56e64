#include "target/bpf/programs.h"

#include <bpf/bpf.h>
#include <malloc.h>
#include <sys/mman.h>

#include "sys/bpf_log.h"
#include "sys/capabilities.h"

/* The analyzer takes it that no function of a system header frees its argument. */
#ifdef __clang_analyzer__
#define bpf_object__destroy_skeleton free
#endif
#include <attribution.skel.h>

enum {
    /* More than the ring holds. libbpf would go on for as long as new ones come. */
    RECORDS_AT_ONCE = 1 << 16
};

struct loaded {
    struct programs programs; /* first, so that it leads here */
    struct attribution_bpf *skeleton;
    struct ring_buffer *ring;
    struct vec *records; /* while they are being taken */
    struct vec rows[ROW_KINDS];
};

static const struct attribution_bpf *skeleton_of(const struct programs *programs)
{
    return ((const struct loaded *)programs)->skeleton;
}

/* With the ways. */
static uint32_t count_rows(const struct programs *programs, enum row_kind kind)
{
    return ROW_OF_WAY(kind, programs->cpu_count, 0);
}

static int make_rows(const struct programs *programs, enum row_kind kind)
{
    const struct bpf_map_create_opts options = {.sz = sizeof(options), .map_flags = BPF_F_MMAPABLE};

    return bpf_map_create(BPF_MAP_TYPE_ARRAY, "rows", sizeof(uint32_t), sizeof(struct block_counts),
                          count_rows(programs, kind), &options);
}

static struct bpf_map *blocks_of(const struct programs *programs, enum row_kind kind)
{
    const struct attribution_bpf *skeleton = skeleton_of(programs);
    struct bpf_map *const maps[ROW_KINDS] = {skeleton->maps.target_blocks, skeleton->maps.process_blocks,
                                             skeleton->maps.thread_blocks};

    return maps[kind];
}

static void *map_array(int fd, size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

    return memory == MAP_FAILED ? NULL : memory;
}

static int take_record(void *context, void *data, size_t size)
{
    struct record *record = alloc_array(1, size + 1);
    struct vec *records = ((struct loaded *)context)->records;

    vec_append(records, memcpy(record, data, size));
    return records->count < RECORDS_AT_ONCE ? 0 : -EAGAIN;
}

static int load(struct loaded *loaded)
{
    struct attribution_bpf *skeleton = loaded->skeleton = attribution_bpf__open();
    const int cpus = libbpf_num_possible_cpus();

    if (!skeleton)
        return -errno;
    if (cpus < 0)
        return cpus;
    skeleton->rodata->has_read_value = !loaded->programs.needs_clocks;
    skeleton->bss->shared.first_unused_row[STOCK_HOST] = ROOT_ROW + 1;
    skeleton->bss->shared.first_unused_row[STOCK_DELEGATED] = HOST_ROWS;
    skeleton->bss->shared.first_unused_row[STOCK_PROCESS] = NO_ROW + 1;
    skeleton->bss->shared.first_unused_row[STOCK_THREAD] = NO_ROW + 1;
    bpf_map__set_max_entries(skeleton->maps.counters, (uint32_t)cpus * BLOCK_LIMIT * BLOCK_DESCRIPTORS);
    bpf_map__set_max_entries(skeleton->maps.cpu_states, (uint32_t)cpus);
    loaded->programs.cpu_count = (uint32_t)cpus;

    /* The kernel takes the size of each block's rows from these. */
    int models[ROW_KINDS];
    int error = 0;
    for (enum row_kind kind = 0; kind < ROW_KINDS; kind++) {
        models[kind] = make_rows(&loaded->programs, kind);
        error = models[kind] < 0 ? models[kind] : error;
        bpf_map__set_inner_map_fd(blocks_of(&loaded->programs, kind), models[kind]);
    }
    if (error == 0)
        error = attribution_bpf__load(skeleton);
    for (enum row_kind kind = 0; kind < ROW_KINDS; kind++)
        if (models[kind] >= 0)
            close(models[kind]);
    return error;
}

static int start(struct loaded *loaded)
{
    struct attribution_bpf *skeleton = loaded->skeleton;
    struct programs *programs = &loaded->programs;

    programs->shared = &skeleton->bss->shared;
    programs->records_fd = bpf_map__fd(skeleton->maps.records);
    programs->tasks[ROW_OF_THREAD] =
        map_array(bpf_map__fd(skeleton->maps.threads), THREAD_ROWS * sizeof(struct task_info));
    programs->tasks[ROW_OF_PROCESS] =
        map_array(bpf_map__fd(skeleton->maps.processes), PROCESS_ROWS * sizeof(struct task_info));
    programs->cpus =
        map_array(bpf_map__fd(skeleton->maps.cpu_states), programs->cpu_count * sizeof(struct cpu_state));
    programs->command_fd = bpf_program__fd(skeleton->progs.command);
    if (!programs->tasks[ROW_OF_PROCESS] || !programs->tasks[ROW_OF_THREAD] || !programs->cpus)
        return -errno;
    loaded->ring = ring_buffer__new(programs->records_fd, take_record, loaded, NULL);
    if (!loaded->ring)
        return -errno;

    const int error = programs_command(programs, COMMAND_START, -1);
    return error < 0 ? error : attribution_bpf__attach(skeleton);
}

static const char *name_lack(void)
{
    if (!capabilities_allow(CAP_BPF))
        return capabilities_allow(CAP_PERFMON) ? "it lacks CAP_BPF" : "it lacks CAP_BPF and CAP_PERFMON";
    if (!capabilities_allow(CAP_PERFMON))
        return "it lacks CAP_PERFMON";
    return "it has the capabilities, so let the system call bpf through seccomp, SELinux or AppArmor";
}

static int explain(int error, struct reason *why)
{
    if (error == -EMFILE || error == -ENFILE || error == -ENOMEM)
        return reason_set(why, error, "the BPF programs cannot be loaded now (%s)", strerror(-error));
    if (error == -EPERM)
        return reason_set(why, -EOPNOTSUPP, "the kernel does not let uid %u load BPF programs: %s", geteuid(),
                          name_lack());
    if (access("/sys/kernel/btf/vmlinux", R_OK) < 0)
        return reason_set(why, -EOPNOTSUPP, "the kernel has no BTF: /sys/kernel/btf/vmlinux cannot be read");
    return reason_set(why, -EOPNOTSUPP,
                      "the kernel refuses the BPF programs (%s); they need Linux 5.18 or later, with "
                      "tracepoints and without lockdown=confidentiality",
                      strerror(-error));
}

static int load_and_start(struct programs **programs, bool needs_clocks)
{
    struct loaded *loaded = ALLOC(struct loaded, .programs.needs_clocks = needs_clocks);
    int error = load(loaded);

    if (error == 0)
        error = start(loaded);
    if (error < 0)
        programs_unload(&loaded->programs);
    else
        *programs = &loaded->programs;
    return error;
}

int programs_load(struct programs **loaded, struct reason *why)
{
    static bool needs_clocks;
    const libbpf_print_fn_t print = bpf_log_silence();
    int error = load_and_start(loaded, needs_clocks);
    /* Debian's 6.12 refuses bpf_perf_event_read_value, and libbpf 1.1's probe misreads that answer. */
    if (error == -EINVAL && !needs_clocks) {
        error = load_and_start(loaded, true);
        needs_clocks = error == 0;
    }
    libbpf_set_print(print);
    /* libbpf has just freed its copy of the kernel's types. */
    malloc_trim(0);
    return error < 0 ? explain(error, why) : 0;
}

void programs_unload(struct programs *programs)
{
    struct loaded *loaded = (struct loaded *)programs;

    for (enum row_kind kind = 0; kind < ROW_KINDS; kind++) {
        vec_for_each (void, rows, &loaded->rows[kind])
            munmap(rows, count_rows(programs, kind) * sizeof(struct block_counts));
        vec_clear(&loaded->rows[kind]);
        if (programs->tasks[kind])
            munmap(programs->tasks[kind], ROWS_OF_KIND(kind) * sizeof(struct task_info));
    }
    if (programs->cpus)
        munmap(programs->cpus, programs->cpu_count * sizeof(struct cpu_state));
    ring_buffer__free(loaded->ring);
    attribution_bpf__destroy(loaded->skeleton);
    free(loaded);
}

int programs_command(const struct programs *programs, enum command command, int cpu)
{
    const uint64_t argument = command;
    struct bpf_test_run_opts options = {.sz = sizeof(options),
                                        .ctx_in = &argument,
                                        .ctx_size_in = sizeof(argument),
                                        .flags = cpu < 0 ? 0 : BPF_F_TEST_RUN_ON_CPU,
                                        .cpu = (uint32_t)MAX(cpu, 0)};

    return bpf_prog_test_run_opts(programs->command_fd, &options);
}

int programs_set_counter(const struct programs *programs, int cpu, uint32_t block, size_t place, int fd)
{
    const uint32_t key = ((uint32_t)cpu * BLOCK_LIMIT + block) * BLOCK_DESCRIPTORS + (uint32_t)place;
    const int map = bpf_map__fd(skeleton_of(programs)->maps.counters);

    return fd < 0 ? bpf_map_delete_elem(map, &key) : bpf_map_update_elem(map, &key, &fd, BPF_ANY);
}

int programs_add_rows(struct programs *programs, enum row_kind kind, uint32_t block,
                      struct block_counts **rows)
{
    const int fd = make_rows(programs, kind);

    if (fd < 0)
        return fd;

    int error = bpf_map_update_elem(bpf_map__fd(blocks_of(programs, kind)), &block, &fd, BPF_ANY);
    if (error == 0) {
        *rows = map_array(fd, count_rows(programs, kind) * sizeof(**rows));
        error = *rows ? 0 : -errno;
    }
    if (error == 0)
        vec_append(&((struct loaded *)programs)->rows[kind], *rows);
    close(fd);
    return error;
}

static int free_rows_of(const struct programs *programs, enum row_stock stock)
{
    const struct attribution_bpf *skeleton = skeleton_of(programs);
    const struct bpf_map *const maps[STOCK_COUNT] = {
        skeleton->maps.free_host_rows, skeleton->maps.free_delegated_rows, skeleton->maps.free_process_rows,
        skeleton->maps.free_thread_rows};

    return bpf_map__fd(maps[stock]);
}

uint32_t programs_take_target_row(const struct programs *programs, enum row_stock stock)
{
    uint32_t row;

    if (bpf_map_lookup_and_delete_elem(free_rows_of(programs, stock), NULL, &row) == 0)
        return row;

    const uint64_t unused =
        __atomic_fetch_add(&programs->shared->first_unused_row[stock], 1, __ATOMIC_RELAXED);
    return unused < (stock == STOCK_HOST ? HOST_ROWS : TARGET_ROWS) ? (uint32_t)unused : NO_ROW;
}

void programs_free_process_rows(const struct programs *programs)
{
    __u64 *first_unused = &programs->shared->first_unused_row[STOCK_PROCESS];
    uint32_t row;

    while (bpf_map_lookup_and_delete_elem(free_rows_of(programs, STOCK_PROCESS), NULL, &row) == 0)
        continue;
    memset(programs->tasks[ROW_OF_PROCESS], 0, MIN(*first_unused, PROCESS_ROWS) * sizeof(struct task_info));
    *first_unused = NO_ROW + 1;
}

void programs_free_row(const struct programs *programs, enum row_stock stock, uint32_t row)
{
    bpf_map_update_elem(free_rows_of(programs, stock), NULL, &row, BPF_ANY);
}

int programs_add_key(const struct programs *programs, uint64_t key, uint32_t row)
{
    return bpf_map_update_elem(bpf_map__fd(skeleton_of(programs)->maps.target_rows), &key, &row, BPF_NOEXIST);
}

uint32_t programs_find_key(const struct programs *programs, uint64_t key)
{
    uint32_t row = NO_ROW;

    bpf_map_lookup_elem(bpf_map__fd(skeleton_of(programs)->maps.target_rows), &key, &row);
    return row;
}

bool programs_remove_key(const struct programs *programs, uint64_t key)
{
    return bpf_map_delete_elem(bpf_map__fd(skeleton_of(programs)->maps.target_rows), &key) == 0;
}

int programs_set_membership(const struct programs *programs, uint32_t pid,
                            const struct membership *membership)
{
    const int map = bpf_map__fd(skeleton_of(programs)->maps.new_memberships);

    return membership ? bpf_map_update_elem(map, &pid, membership, BPF_ANY) : bpf_map_delete_elem(map, &pid);
}

int programs_set_watch_change(const struct programs *programs, uint32_t pid,
                              const struct watch_change *change)
{
    const int map = bpf_map__fd(skeleton_of(programs)->maps.watch_changes);

    return change ? bpf_map_update_elem(map, &pid, change, BPF_ANY) : bpf_map_delete_elem(map, &pid);
}

int programs_list_processes(const struct programs *programs, struct vec *listed)
{
    const int fd = bpf_iter_create(bpf_link__fd(skeleton_of(programs)->links.list_processes));
    struct listed_process process;

    if (fd < 0)
        return fd;

    FILE *stream = fdopen(fd, "r");
    if (!stream) {
        close(fd);
        return -ENOMEM;
    }
    while (fread(&process, sizeof(process), 1, stream) == 1)
        vec_append(listed, ALLOC_COPY(process));

    const int error = ferror(stream) ? -errno : 0;
    fclose(stream);
    return error;
}

void programs_take_records(struct programs *programs, struct vec *records)
{
    struct loaded *loaded = (struct loaded *)programs;

    loaded->records = records;
    ring_buffer__consume(loaded->ring);
}
