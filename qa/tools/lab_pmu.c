/*
 * Talks to the x86 lab's PMU, from inside the guest.
 *
 *   lab_pmu phase 0|1|2                   changes the work of every CPU
 *   lab_pmu factor CODE|rest FACTOR       one event of Intel's, as 0x19c, counts so many times its rate
 *   lab_pmu accesses CPU                  prints the accesses to its registers so far
 *   lab_pmu switches COUNT FOLDER FOLDER  switches between two cgroups; prints the accesses for each
 */
#include <string.h>

#include "../x86lab/leaves.h"
#include "work.h"

/* Returns the sum of EAX, EBX and ECX. */
static uint32_t ask(uint32_t leaf, uint32_t number, float real)
{
#ifdef __x86_64__
    uint32_t second;

    __asm__ volatile("cpuid" : "+a"(leaf), "=b"(second), "+c"(number), "+d"(real));
    return leaf + second + number;
#else
    errx(EXIT_FAILURE, "no leaf %x for %u and %g on this architecture", leaf, number, real);
#endif
}

static uint32_t accesses_of(uint32_t cpu)
{
    move_to(cpu);
    return ask(LEAF_ACCESSES, 0, 0);
}

static void run_switches(uint32_t count, const char *first, const char *second)
{
    move_to(1);
    enter_cgroup(first);

    const uint32_t before = ask(LEAF_ACCESSES, 0, 0);
    switch_with_child(count, second);
    printf("%.1f\n", (double)(ask(LEAF_ACCESSES, 0, 0) - before) / count);
}

int main(int argc, char **argv)
{
    const char *kind = argc > 2 ? argv[1] : "";
    const uint32_t number = argc > 2 ? (uint32_t)strtoul(argv[2], NULL, 0) : 0;

    if (strcmp(kind, "phase") == 0)
        ask(LEAF_SET_PHASE, number, 0);
    else if (strcmp(kind, "factor") == 0 && argc == 4)
        ask(LEAF_SET_FACTOR, strcmp(argv[2], "rest") == 0 ? CODE_OF_THE_REST : number, strtof(argv[3], NULL));
    else if (strcmp(kind, "accesses") == 0)
        printf("%u\n", accesses_of(number));
    else if (strcmp(kind, "switches") == 0 && argc == 5)
        run_switches(number, argv[3], argv[4]);
    else
        errx(EXIT_FAILURE, "usage: see the top of qa/tools/lab_pmu.c");
    return EXIT_SUCCESS;
}
