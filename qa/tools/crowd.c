/*
 * What crowds a machine.
 *
 *   crowd cgroups FOLDER DEPTH NAME_BYTES COUNT [COMMAND...]
 *       makes a chain of DEPTH cgroups, and COUNT more in its last, where the command then runs
 *   crowd chain COUNT      each process is the child of the last
 *   crowd sleepers COUNT   all are children of this one
 *
 * The last two print a line when all are there, and end them all at SIGTERM.
 */
#include <err.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    STACK_BYTES = 4096
};

static char *stacks;
static long total;
static int is_chain;
static int ready[2], life[2];

static const char *name_of(char letter, long number, long bytes)
{
    static char name[PATH_MAX];
    const int length = snprintf(name, sizeof(name), "%c%ld", letter, number);

    for (long i = length; i < bytes && i < PATH_MAX - 1; i++)
        memcpy(&name[i], "x", 2);
    return name;
}

static void make_cgroups(char **words)
{
    const long depth = strtol(words[1], NULL, 10);
    const long bytes = strtol(words[2], NULL, 10);

    if (chdir(words[0]) < 0)
        err(EXIT_FAILURE, "%s", words[0]);
    for (long i = 0; i < depth; i++)
        if (mkdir(name_of('d', 0, bytes), 0755) < 0 || chdir(name_of('d', 0, bytes)) < 0)
            err(EXIT_FAILURE, "at depth %ld", i);
    for (long i = strtol(words[3], NULL, 10); i > 0; i--)
        if (mkdir(name_of('c', i, bytes), 0755) < 0)
            err(EXIT_FAILURE, "cgroup %ld", i);
    if (!words[4])
        return;
    if (write(open("cgroup.procs", O_WRONLY | O_CLOEXEC), "0", 1) != 1 || chdir("/") < 0)
        err(EXIT_FAILURE, "cgroup.procs");
    execvp(words[4], &words[4]);
    err(EXIT_FAILURE, "%s", words[4]);
}

static int sleep_as(void *stack);

/* They share their memory and descriptors, so that 30,000 start in a second. */
static void start(long number)
{
    char *stack = stacks + number * STACK_BYTES;

    if (clone(sleep_as, stack + STACK_BYTES, CLONE_VM | CLONE_FILES | SIGCHLD, stack) < 0)
        err(EXIT_FAILURE, "process %ld", number);
}

static int sleep_as(void *stack)
{
    const long number = ((char *)stack - stacks) / STACK_BYTES;
    char byte;

    if (is_chain && number + 1 < total)
        start(number + 1);
    if (number + 1 == total && write(ready[1], "", 1) != 1)
        return EXIT_FAILURE;
    return (int)read(life[0], &byte, 1);
}

static void keep_processes(void)
{
    sigset_t end;
    char byte;

    sigemptyset(&end);
    sigaddset(&end, SIGTERM);
    sigprocmask(SIG_BLOCK, &end, NULL);
    stacks = calloc((size_t)total, STACK_BYTES);
    /* The first call of a function takes more stack than they have. */
    if (!stacks || pipe(ready) < 0 || pipe(life) < 0 || write(ready[1], "", 1) != 1 ||
        read(ready[0], &byte, 1) != 1)
        err(EXIT_FAILURE, "start");
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    for (long i = 0; i < (is_chain ? 1 : total); i++)
        start(i);
    if (read(ready[0], &byte, 1) != 1)
        err(EXIT_FAILURE, "read");
    puts("ready");
    fflush(stdout);
    sigwaitinfo(&end, NULL);
    close(life[1]);
    while (wait(NULL) > 0)
        continue;
}

int main(int argc, char **argv)
{
    if (argc >= 6 && strcmp(argv[1], "cgroups") == 0) {
        make_cgroups(&argv[2]);
    } else if (argc == 3 && (total = strtol(argv[2], NULL, 10)) > 0) {
        is_chain = strcmp(argv[1], "chain") == 0;
        keep_processes();
    } else {
        errx(
            EXIT_FAILURE,
            "usage: crowd cgroups FOLDER DEPTH NAME_BYTES COUNT [COMMAND...], or crowd chain|sleepers COUNT");
    }
    return EXIT_SUCCESS;
}
