/*
 * known_loop KIND CPU SECONDS METRIC: runs a loop whose count is known, and prints that count and how much
 * the metric grew, for that CPU if it has instances.
 *
 * It runs under "perf stat -D -1 --control fd:3,4", and has perf count for the same time as the agent.
 */
#include <inttypes.h>

#include "client.h"
#include "work.h"

enum {
    ROUNDS = 1 << 22,
    LINE_BYTES = 64,
    PERF_COMMANDS = 3,
    PERF_ANSWERS = 4,
};

typedef double two_doubles __attribute__((vector_size(16)));

static volatile char *memory;
static size_t memory_bytes;

/* Each of these returns how much it has done. */
static uint64_t instructions(void)
{
    run_instructions(2 * (uint64_t)ROUNDS);
    return 2 * (uint64_t)ROUNDS;
}

static uint64_t branches(void)
{
    return instructions() / 2;
}

/* A scalar and a vector, so that their weights must be right too. */
static uint64_t flops(void)
{
    double scalar = 0;
    two_doubles vector = {0, 0};

    for (int i = 0; i < ROUNDS; i++) {
#if defined(__aarch64__)
        __asm__ volatile("fadd %d0, %d0, %d0\n fmul %1.2d, %1.2d, %1.2d" : "+w"(scalar), "+w"(vector));
#else
        __asm__ volatile("addsd %0, %0\n mulpd %1, %1" : "+x"(scalar), "+x"(vector));
#endif
    }
    return 3 * (uint64_t)ROUNDS;
}

static uint64_t read_memory(void)
{
    for (size_t i = 0; i < memory_bytes; i += LINE_BYTES)
        (void)memory[i];
    return memory_bytes;
}

static uint64_t write_memory(void)
{
    for (size_t i = 0; i < memory_bytes; i += LINE_BYTES)
        memory[i] = 1;
    return memory_bytes;
}

/* Far more than any cache holds. Pages that were never written would all be the same page. */
static void fill_memory(void)
{
    const size_t most = (size_t)4 << 30;
    const size_t half_of_free = (size_t)sysconf(_SC_AVPHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE) / 2;

    memory_bytes = half_of_free < most ? half_of_free : most;
    memory = malloc(memory_bytes);
    if (!memory)
        err(EXIT_FAILURE, "%zu bytes", memory_bytes);
    write_memory();
}

static void tell_perf(const char *command)
{
    char answer[sizeof("ack\n")];

    if (dprintf(PERF_COMMANDS, "%s\n", command) < 0 || read(PERF_ANSWERS, answer, sizeof(answer)) <= 0)
        err(EXIT_FAILURE, "perf does not answer");
}

static uint64_t fetch_count(pmID *pmid, int cpu)
{
    pmResult *result = fetch_values(1, pmid);
    const pmValueSet *values = result->vset[0];
    int index = 0;

    while (index + 1 < values->numval && values->vlist[index].inst != cpu)
        index++;

    const uint64_t count = value_of(values, index);
    pmFreeResult(result);
    return count;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        uint64_t (*run)(void);
    } kinds[] = {{"instructions", instructions},
                 {"branches", branches},
                 {"flops", flops},
                 {"read", read_memory},
                 {"write", write_memory}};
    uint64_t (*run)(void) = NULL;
    uint64_t truth = 0;

    for (size_t i = 0; i < sizeof(kinds) / sizeof(*kinds) && argc == 5; i++)
        if (strcmp(argv[1], kinds[i].name) == 0)
            run = kinds[i].run;
    if (!run)
        errx(EXIT_FAILURE, "usage: known_loop instructions|branches|flops|read|write CPU SECONDS METRIC");

    const int cpu = (int)strtol(argv[2], NULL, 10);
    move_to((uint64_t)cpu);
    if (run == read_memory || run == write_memory)
        fill_memory();

    pmID *pmid = connect_and_look_up(1, argv + 4);
    /* The first request of each is slower, and would count for only one of the two. */
    fetch_count(pmid, cpu);
    tell_perf("ping");

    const uint64_t before = fetch_count(pmid, cpu);
    tell_perf("enable");
    for (const double end = nanoseconds() + strtod(argv[3], NULL) * 1e9; nanoseconds() < end;)
        truth += run();

    const uint64_t after = fetch_count(pmid, cpu);
    tell_perf("disable");
    printf("%" PRIu64 " %" PRIu64 "\n", truth, after - before);
    free(pmid);
    return EXIT_SUCCESS;
}
