/*
 * Work whose count is known: workload KIND CPU COUNT [THREADS]
 *
 * With THREADS it starts that many and waits for SIGUSR1. Then they, the main thread, one new thread and one
 * child each do the work.
 */
#include <err.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/vec.h"
#include "work.h"

struct job {
    void (*work)(uint64_t count);
    uint64_t count;
    pthread_barrier_t start;
};

static void call_getsid(uint64_t count)
{
    for (uint64_t i = 0; i < count; i++)
        getsid(0);
}

static void switch_context(uint64_t count)
{
    switch_with_child(count, NULL);
}

/* Goes to that CPU and back at once, and then stays busy. */
static void visit(uint64_t cpu)
{
    const int home = sched_getcpu();

    move_to(cpu);
    move_to((uint64_t)home);
    run_instructions(UINT64_MAX);
}

/* For ever: nearly every slot retires in the first, and nearly none in the second. */
static void run_nops(UNUSED uint64_t count)
{
    for (;;)
        __asm__ volatile(".rept 256\n nop\n .endr");
}

static void run_divisions(UNUSED uint64_t count)
{
    for (volatile double number = 3;;)
        number = 7 / (7 / (7 / (7 / number)));
}

static void *work_now(void *context)
{
    const struct job *job = context;

    job->work(job->count);
    return NULL;
}

static void *work_at_start(void *job)
{
    pthread_barrier_wait(&((struct job *)job)->start);
    return work_now(job);
}

static void work_as_family(struct job *job, unsigned int early)
{
    pthread_t *threads = calloc(early + 1, sizeof(*threads));
    sigset_t go;

    sigemptyset(&go);
    sigaddset(&go, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &go, NULL);
    pthread_barrier_init(&job->start, NULL, early + 1);
    for (unsigned int i = 0; i < early; i++)
        if (pthread_create(&threads[i], NULL, work_at_start, job) != 0)
            errx(EXIT_FAILURE, "cannot start thread %u", i);
    sigwaitinfo(&go, NULL);

    const pid_t child = fork();
    if (child == 0)
        _exit(work_now(job) != NULL);
    pthread_create(&threads[early], NULL, work_now, job);
    work_at_start(job);
    for (unsigned int i = 0; i <= early; i++)
        pthread_join(threads[i], NULL);
    waitpid(child, NULL, 0);
    free(threads);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*work)(uint64_t count);
    } kinds[] = {{"faults", make_faults},
                 {"instructions", run_instructions},
                 {"getsid", call_getsid},
                 {"switches", switch_context},
                 {"visit", visit},
                 {"nops", run_nops},
                 {"divisions", run_divisions}};
    struct job job = {0};

    for (size_t i = 0; i < sizeof(kinds) / sizeof(*kinds) && argc >= 4; i++)
        if (strcmp(argv[1], kinds[i].name) == 0)
            job.work = kinds[i].work;
    if (!job.work)
        errx(EXIT_FAILURE,
             "usage: workload faults|instructions|getsid|switches|visit|nops|divisions CPU COUNT [THREADS]");
    move_to(strtoull(argv[2], NULL, 10));

    job.count = strtoull(argv[3], NULL, 10);
    if (argc > 4)
        work_as_family(&job, (unsigned int)strtoul(argv[4], NULL, 10));
    else
        work_now(&job);
    return EXIT_SUCCESS;
}
