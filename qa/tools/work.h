/* The steps that the workloads share. */
#pragma once

#include <err.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static inline void make_faults(uint64_t count)
{
    const size_t pages = 256; /* less than a huge page */
    const size_t page_size = (size_t)sysconf(_SC_PAGESIZE);
    char *memory = mmap(NULL, pages * page_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (memory == MAP_FAILED)
        err(EXIT_FAILURE, "mmap");
    madvise(memory, pages * page_size, MADV_NOHUGEPAGE);
    for (uint64_t i = 0; i < count; i++) {
        if (i % pages == 0)
            madvise(memory, pages * page_size, MADV_DONTNEED);
        ((volatile char *)memory)[i % pages * page_size] = 1;
    }
}

/* Every second one is a branch. */
static inline void run_instructions(uint64_t count)
{
    uint64_t rounds = count / 2;

#if defined(__aarch64__)
    __asm__ volatile("1: subs %0, %0, #1\n b.ne 1b" : "+r"(rounds) : : "cc");
#elif defined(__x86_64__)
    __asm__ volatile("1: dec %0\n jnz 1b" : "+r"(rounds) : : "cc");
#else
    errx(EXIT_FAILURE, "no loop of %llu rounds for this architecture", (unsigned long long)rounds);
#endif
}

static inline void move_to(uint64_t cpu)
{
    cpu_set_t cpus;

    CPU_ZERO(&cpus);
    CPU_SET(cpu, &cpus);
    if (sched_setaffinity(0, sizeof(cpus), &cpus) < 0)
        err(EXIT_FAILURE, "cpu%llu", (unsigned long long)cpu);
}

static inline void enter_cgroup(const char *folder)
{
    const int cgroup = open(folder, O_PATH);
    const int fd = openat(cgroup, "cgroup.procs", O_WRONLY);

    if (fd < 0 || write(fd, "0", 1) != 1)
        err(EXIT_FAILURE, "%s", folder);
    close(fd);
    close(cgroup);
}

static inline double nanoseconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

/*
 * Two processes hand a byte to and fro, so each round is two context switches. The folder may be NULL.
 * Returns the nanoseconds from the end of the first round.
 */
static inline double switch_with_child(uint64_t count, const char *child_folder)
{
    int there[2];
    int back[2];
    char byte = 0;
    double start = 0;

    if (pipe(there) < 0 || pipe(back) < 0)
        err(EXIT_FAILURE, "pipe");

    const pid_t child = fork();
    if (child == 0 && child_folder)
        enter_cgroup(child_folder);
    for (uint64_t i = 0; i < count / 2; i++) {
        start = i == 1 ? nanoseconds() : start;
        if (child == 0 ? read(there[0], &byte, 1) != 1 || write(back[1], &byte, 1) != 1
                       : write(there[1], &byte, 1) != 1 || read(back[0], &byte, 1) != 1)
            err(EXIT_FAILURE, "pipe");
    }
    if (child == 0)
        _exit(EXIT_SUCCESS);

    const double end = nanoseconds();
    waitpid(child, NULL, 0);
    return end - start;
}
