/* For the benchmark: fetch_loop COUNT METRIC... prints the median microseconds of a fetch from pmcd. */
#include <err.h>
#include <pcp/pmapi.h>

static double microseconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static int compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static int checked(int status)
{
    if (status < 0)
        errx(EXIT_FAILURE, "%s", pmErrStr(status));
    return status;
}

int main(int argc, char **argv)
{
    const size_t count = argc > 2 ? strtoul(argv[1], NULL, 10) : 0;

    if (count == 0)
        errx(EXIT_FAILURE, "usage: fetch_loop COUNT METRIC...");

    double *durations = calloc(count, sizeof(*durations));
    pmID *pmids = calloc((size_t)argc, sizeof(*pmids));

    checked(pmNewContext(PM_CONTEXT_HOST, "local:"));
    checked(pmLookupName(argc - 2, (const char **)argv + 2, pmids));
    for (size_t i = 0; i < count; i++) {
        const double start = microseconds();
        pmResult *result;

        checked(pmFetch(argc - 2, pmids, &result));
        durations[i] = microseconds() - start;
        checked(result->vset[0]->numval);
        pmFreeResult(result);
    }
    qsort(durations, count, sizeof(*durations), compare_doubles);
    printf("%.0f\n", durations[count / 2]);
    free(pmids);
    free(durations);
    return EXIT_SUCCESS;
}
