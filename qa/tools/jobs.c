/*
 * Work in many processes and cgroups.
 *
 *   jobs short COUNT FAULTS [PREFIX]    children, one at a time, each in a new cgroup PREFIX + N
 *   jobs switches COUNT FOLDER FOLDER   switches between two cgroups; prints ns for each
 *   jobs move COUNT FOLDER FOLDER       COUNT faults in the first cgroup, and twice that in the second
 *   jobs spin COUNT                     makes COUNT faults, prints a line, and then runs on without any
 */
#include <string.h>
#include <sys/stat.h>

#include "work.h"

static pid_t start_child(void)
{
    const pid_t child = fork();

    if (child < 0)
        err(EXIT_FAILURE, "fork");
    return child;
}

static void run_short(uint64_t count, uint64_t faults, const char *prefix)
{
    char folder[PATH_MAX];

    for (uint64_t i = 0; i < count; i++) {
        snprintf(folder, sizeof(folder), "%s%llu", prefix ? prefix : "", (unsigned long long)i);
        if (prefix && mkdir(folder, 0755) < 0)
            err(EXIT_FAILURE, "%s", folder);

        const pid_t child = start_child();
        if (child == 0 && prefix)
            enter_cgroup(folder);
        if (child == 0) {
            make_faults(faults);
            _exit(EXIT_SUCCESS);
        }
        if (waitpid(child, NULL, 0) < 0 || (prefix && rmdir(folder) < 0))
            err(EXIT_FAILURE, "%s", folder);
    }
}

static void run_switches(uint64_t count, const char *first, const char *second)
{
    enter_cgroup(first);
    printf("%.0f\n", switch_with_child(count, second) / (double)(count - 2));
}

int main(int argc, char **argv)
{
    const char *kind = argc > 2 ? argv[1] : "";
    const uint64_t count = argc > 2 ? strtoull(argv[2], NULL, 10) : 0;

    if (strcmp(kind, "short") == 0 && argc > 3) {
        run_short(count, strtoull(argv[3], NULL, 10), argv[4]);
    } else if (strcmp(kind, "switches") == 0 && argc == 5) {
        run_switches(count, argv[3], argv[4]);
    } else if (strcmp(kind, "move") == 0 && argc == 5) {
        /* Where a sandbox hides a switch, the faults of the start could go along. A sleep settles them. */
        usleep(1000);
        enter_cgroup(argv[3]);
        make_faults(count);
        enter_cgroup(argv[4]);
        make_faults(2 * count);
    } else if (strcmp(kind, "spin") == 0) {
        make_faults(count);
        puts("ready");
        fflush(stdout);
        run_instructions(UINT64_MAX);
    } else {
        errx(EXIT_FAILURE, "usage: see the top of qa/tools/jobs.c");
    }
    return EXIT_SUCCESS;
}
