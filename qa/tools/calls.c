/*
 * Work whose calls are known: calls KIND MILLISECONDS [WORD]
 *
 * Each kind runs below main, outer and middle, for that much time on a CPU.
 */
#include <err.h>
#include <inttypes.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

#include "util/vec.h"

/* Each keeps its own frame, name and code. */
#ifdef __clang__
#define KEPT __attribute__((noinline))
#else
#define KEPT __attribute__((noipa))
#endif
#define NO_TAIL_CALL() __asm__ volatile("")
#define SPIN(rounds)                                                                                         \
    for (volatile int round = 0; round < (rounds); round++)                                                  \
    continue

enum {
    ROUNDS = 100000,
    /* Of 256 bytes each, so that they are far more than hot copies. */
    DEEP_FRAMES = 100,
};

static const char *word = "";

static uint64_t now(clockid_t clock)
{
    struct timespec time;

    clock_gettime(clock, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

KEPT static void leaf(void)
{
    SPIN(ROUNDS);
}

#define PART(name, parts)                                                                                    \
    KEPT static void name(void)                                                                              \
    {                                                                                                        \
        SPIN((parts)*ROUNDS / 7);                                                                            \
    }
PART(first, 7)
PART(second, 5)
PART(third, 4)
PART(fourth, 3)
PART(fifth, 1)

/* In no fixed order, or the samples could keep step with them. */
KEPT static void five(void)
{
    static void (*const parts[])(void) = {first, second, third, fourth, fifth};

    for (int i = 0; i < 5; i++)
        parts[random() % 5]();
}

/* The C library has no frame pointers. */
KEPT static void measure(void)
{
    static char text[1 << 20];
    static char *volatile start = text;

    if (!*text)
        memset(text, 'x', sizeof(text) - 1);
    for (int i = 0; i < 10; i++)
        if (strlen(start) != sizeof(text) - 1)
            abort();
}

/* A page fault in the PLT's stub, where a timer seldom stops some CPUs. The PLT follows _init, on another
 * page than this. */
KEPT __attribute__((aligned(4096))) static void fault_in_stub(void)
{
    extern char init[] __asm__("_init");

    madvise(init - (uintptr_t)init % 4096, 4096, MADV_DONTNEED);
    getppid();
    NO_TAIL_CALL();
}

KEPT static void descend(int depth)
{
    volatile char room[256];

    room[0] = (char)depth;
    depth > 0 ? descend(depth - 1) : leaf();
    room[1] = room[0];
}

static void deep(void)
{
    descend(DEEP_FRAMES);
}

KEPT static void handler(UNUSED int number)
{
    leaf();
    NO_TAIL_CALL();
}

KEPT static void in_handler(void)
{
    signal(SIGUSR1, handler);
    raise(SIGUSR1);
    NO_TAIL_CALL();
}

/* shop::Cart<int>::total(int) const, and a name that doubles 40 times as it is demangled. */
KEPT static void of_cplusplus(void) __asm__("_ZNK4shop4CartIiE5totalEi");
KEPT static void bomb(void) __asm__(
    "_Z4bomb1AIiiES_IS0_S0_ES_IS1_S1_ES_IS2_S2_ES_IS3_S3_ES_IS4_S4_ES_IS5_S5_ES_IS6_S6_ES_IS7_S7_ES_IS8_S8_E"
    "S_IS9_S9_ES_ISA_SA_ES_ISB_SB_ES_ISC_SC_ES_ISD_SD_ES_ISE_SE_ES_ISF_SF_ES_ISG_SG_ES_ISH_SH_ES_ISI_SI_ES_"
    "ISJ_SJ_E"
    "S_ISK_SK_ES_ISL_SL_ES_ISM_SM_ES_ISN_SN_ES_ISO_SO_ES_ISP_SP_ES_ISQ_SQ_ES_ISR_SR_ES_ISS_SS_ES_IST_ST_ES_"
    "ISU_SU_E"
    "S_ISV_SV_ES_ISW_SW_ES_ISX_SX_ES_ISY_SY_ES_ISZ_SZ_ES_IS10_S10_ES_IS11_S11_ES_IS12_S12_E");

static void of_cplusplus(void)
{
    SPIN(ROUNDS);
}

static void bomb(void)
{
    of_cplusplus();
    NO_TAIL_CALL();
}

/* As a JIT does: a loop with a frame pointer in memory that has no file. A map names it WORD, unless that is
 * empty. */
KEPT static void compiled(void)
{
#ifdef __aarch64__
    static const uint32_t code[] = {0xa9bf7bfd, 0x910003fd, 0xd2a00080, 0xf1000400,
                                    0x54ffffe1, 0xa8c17bfd, 0xd65f03c0};
#else
    static const uint8_t code[] = {0x55, 0x48, 0x89, 0xe5, 0xb9, 0,    0,   4,
                                   0,    0xff, 0xc9, 0x75, 0xfc, 0x5d, 0xc3};
#endif
    static char *memory;
    char path[32];

    if (!memory) {
        memory =
            mmap(NULL, sizeof(code), PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        memcpy(memory, code, sizeof(code));
        __builtin___clear_cache(memory, memory + sizeof(code));
        snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());

        FILE *map = *word ? fopen(path, "w") : NULL;
        if (map) {
            fprintf(map, "%" PRIxPTR " %zx %s\n", (uintptr_t)memory, sizeof(code), word);
            fclose(map);
        }
    }
    ((void (*)(void))memory)();
    NO_TAIL_CALL();
}

static void *be_brief(UNUSED void *nothing)
{
    prctl(PR_SET_NAME, *word ? word : "brief");
    for (int i = 0; i < 10; i++)
        getsid(0);
    leaf();
    return NULL;
}

/* Each calls getsid ten times. */
static void start_thread_and_wait(void)
{
    pthread_t thread;

    pthread_create(&thread, NULL, be_brief, NULL);
    pthread_join(thread, NULL);
}

/* Prints the nanoseconds that each interruption of over a microsecond has taken from it. */
KEPT static void gaps(void)
{
    static uint32_t found[1 << 16];
    size_t count = 0;

    for (uint64_t last = now(CLOCK_MONOTONIC), end = last + 100000000;
         last < end && count < COUNT_OF(found);) {
        const uint64_t time = now(CLOCK_MONOTONIC);

        if (time - last > 1000)
            found[count++] = (uint32_t)(time - last);
        last = time;
    }
    for (size_t i = 0; i < count; i++)
        printf("%u\n", found[i]);
}

KEPT static void middle(void (*work)(void))
{
    work();
    NO_TAIL_CALL();
}

KEPT static void outer(void (*work)(void), uint64_t milliseconds)
{
    uint64_t used = now(CLOCK_PROCESS_CPUTIME_ID);
    const uint64_t end = used + milliseconds * 1000000;

    /* The clock of CPU time takes a system call, whose records would be outside of the known calls. */
    do {
        const uint64_t soonest = now(CLOCK_MONOTONIC) + (end - used);

        do
            middle(work);
        while (now(CLOCK_MONOTONIC) < soonest);
        used = now(CLOCK_PROCESS_CPUTIME_ID);
    } while (used < end);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*work)(void);
    } kinds[] = {{"leaf", leaf},         {"five", five},
                 {"strlen", measure},    {"deep", deep},
                 {"signal", in_handler}, {"c++", bomb},
                 {"jit", compiled},      {"threads", start_thread_and_wait},
                 {"gaps", gaps},         {"stub", fault_in_stub}};

    word = argc > 3 ? argv[3] : "";
    for (size_t i = 0; i < COUNT_OF(kinds) && argc >= 3; i++) {
        if (strcmp(argv[1], kinds[i].name) == 0) {
            outer(kinds[i].work, strtoull(argv[2], NULL, 10));
            return EXIT_SUCCESS;
        }
    }
    errx(EXIT_FAILURE,
         "usage: calls leaf|five|strlen|deep|signal|c++|jit|threads|gaps|stub MILLISECONDS [WORD]");
}
