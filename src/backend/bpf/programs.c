#include "backend/bpf/programs.h"

#include <bpf/bpf.h>
#include <malloc.h>

#include "sys/bpf_log.h"

/* The analyzer takes it that no function of a system header frees its argument. */
#ifdef __clang_analyzer__
#define bpf_object__destroy_skeleton free
#endif
#include <snapshot.skel.h>

struct loaded {
    struct snapshot_program program; /* first, so that it leads here */
    struct snapshot_bpf *skeleton;
};

static struct snapshot_bpf *skeleton_of(const struct snapshot_program *program)
{
    return ((const struct loaded *)program)->skeleton;
}

static struct snapshot_program *load(int fd_limit, bool needs_clock)
{
    struct snapshot_bpf *skeleton = snapshot_bpf__open();

    if (!skeleton)
        return NULL;
    skeleton->rodata->has_read_value = !needs_clock;
    bpf_map__set_max_entries(skeleton->maps.counters, (uint32_t)fd_limit);
    if (snapshot_bpf__load(skeleton) == 0)
        return &ALLOC(struct loaded, {&skeleton->bss->snapshot, fd_limit, needs_clock}, skeleton)->program;
    snapshot_bpf__destroy(skeleton);
    return NULL;
}

struct snapshot_program *snapshot_program_load(int fd_limit)
{
    const libbpf_print_fn_t print = bpf_log_silence();
    struct snapshot_program *program = load(fd_limit, false);

    if (!program)
        program = load(fd_limit, true);
    libbpf_set_print(print);
    /* libbpf has just freed its copy of the kernel's types. */
    malloc_trim(0);
    return program;
}

void snapshot_program_unload(struct snapshot_program *program)
{
    snapshot_bpf__destroy(skeleton_of(program));
    free(program);
}

int snapshot_program_lend(const struct snapshot_program *program, int fd, bool lends)
{
    const int map = bpf_map__fd(skeleton_of(program)->maps.counters);

    return lends ? bpf_map_update_elem(map, &fd, &fd, BPF_ANY) : bpf_map_delete_elem(map, &fd);
}

void snapshot_program_set_follower(const struct snapshot_program *program, int fd)
{
    const int map = bpf_map__fd(skeleton_of(program)->maps.follower);
    const uint32_t first = 0;

    if (fd < 0)
        bpf_map_delete_elem(map, &first);
    else
        bpf_map_update_elem(map, &first, &fd, BPF_ANY);
}

int snapshot_program_run(const struct snapshot_program *program, int cpu)
{
    const uint64_t argument = 0;
    struct bpf_test_run_opts options = {.sz = sizeof(options),
                                        .ctx_in = &argument,
                                        .ctx_size_in = sizeof(argument),
                                        .flags = BPF_F_TEST_RUN_ON_CPU,
                                        .cpu = (uint32_t)cpu};

    return bpf_prog_test_run_opts(bpf_program__fd(skeleton_of(program)->progs.take), &options);
}
