/* For the benchmark: fetch_loop COUNT METRIC... prints the median microseconds of a fetch from pmcd. */
#include "client.h"

#include "util/vec.h"

static int compare_doubles(const void *a, const void *b)
{
    return COMPARE(*(const double *)a, *(const double *)b);
}

int main(int argc, char **argv)
{
    const size_t count = argc > 2 ? strtoul(argv[1], NULL, 10) : 0;

    if (count == 0)
        errx(EXIT_FAILURE, "usage: fetch_loop COUNT METRIC...");

    double *durations = calloc(count, sizeof(*durations));
    pmID *pmids = connect_and_look_up(argc - 2, argv + 2);

    for (size_t i = 0; i < count; i++) {
        const double start = microseconds();

        pmFreeResult(fetch_values(argc - 2, pmids));
        durations[i] = microseconds() - start;
    }
    qsort(durations, count, sizeof(*durations), compare_doubles);
    printf("%.1f\n", durations[count / 2]);
    free(pmids);
    free(durations);
    return EXIT_SUCCESS;
}
