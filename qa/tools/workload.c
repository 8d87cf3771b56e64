/* Work whose count is known: workload faults|instructions CPU COUNT */
#include <err.h>
#include <sched.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static void make_faults(uint64_t count)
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

static void run_instructions(uint64_t count)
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

int main(int argc, char **argv)
{
    cpu_set_t cpus;

    if (argc != 4)
        errx(EXIT_FAILURE, "usage: workload faults|instructions CPU COUNT");
    CPU_ZERO(&cpus);
    CPU_SET(strtoul(argv[2], NULL, 10), &cpus);
    if (sched_setaffinity(0, sizeof(cpus), &cpus) < 0)
        err(EXIT_FAILURE, "cpu%s", argv[2]);
    (strcmp(argv[1], "faults") == 0 ? make_faults : run_instructions)(strtoull(argv[3], NULL, 10));
    return EXIT_SUCCESS;
}
