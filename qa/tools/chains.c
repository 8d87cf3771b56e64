/*
 * chains THREADS CALLS: each of that many threads starts a successor and exits, again and again. After
 * SIGUSR1 they make CALLS calls of getsid in all, one each, and then stop. The process prints "done" and
 * waits.
 */
#include <err.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static atomic_long calls_left;
static atomic_long chains_left;
static atomic_bool has_begun;

static void *pass_on(void *unused);

static void start_thread(void)
{
    pthread_t thread;

    if (pthread_create(&thread, NULL, pass_on, NULL) != 0)
        errx(EXIT_FAILURE, "cannot start a thread");
}

static void *pass_on(void *unused)
{
    const bool calls = has_begun;

    pthread_detach(pthread_self());
    if (calls && calls_left-- <= 0) {
        if (--chains_left == 0 && write(STDOUT_FILENO, "done\n", 5) < 0)
            abort();
        return unused;
    }
    if (calls)
        getsid(0);
    start_thread();
    return unused;
}

int main(int argc, char **argv)
{
    sigset_t go;

    if (argc != 3)
        errx(EXIT_FAILURE, "usage: chains THREADS CALLS");
    sigemptyset(&go);
    sigaddset(&go, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &go, NULL);
    chains_left = strtol(argv[1], NULL, 10);
    calls_left = strtol(argv[2], NULL, 10);
    for (long i = chains_left; i > 0; i--)
        start_thread();
    dprintf(STDOUT_FILENO, "ready\n");
    sigwaitinfo(&go, NULL);
    has_begun = true;
    return pause();
}
