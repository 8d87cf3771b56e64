/*
 * Requests that no stock client makes, to the pmcd at HOST.
 *
 *   pry HOST copies N METRIC   one fetch of that many copies; prints the answer and the milliseconds
 *   pry HOST all METRIC...     one fetch of all; prints how many values each has, or its error
 *   pry HOST slowest METRIC    fetches it 50 times a second; at SIGTERM prints the slowest's milliseconds
 *   pry HOST indoms            all requests for known and unknown ids; prints the domains with instances
 */
#include <signal.h>

#include "client.h"

enum {
    DOMAIN = 426,
    SERIAL_END = 20,
};

static void fetch_copies(int count, const char *name)
{
    pmID *pmids = calloc((size_t)count, sizeof(*pmids));
    pmResult *result;

    checked(pmLookupName(1, &name, pmids));
    for (int i = 1; i < count; i++)
        pmids[i] = pmids[0];

    const double start = microseconds();
    checked(pmFetch(count, pmids, &result));

    const int answer = result->vset[count - 1]->numval;
    printf("%s, %.0f ms\n", answer < 0 ? pmErrStr(answer) : "values", (microseconds() - start) / 1000);
    pmFreeResult(result);
    free(pmids);
}

static void fetch_all(int count, char **names)
{
    pmID *pmids = calloc((size_t)count, sizeof(*pmids));
    pmResult *result;

    for (int i = 0; i < count; i++)
        checked(pmLookupName(1, (const char **)&names[i], &pmids[i]));
    checked(pmFetch(count, pmids, &result));
    for (pmValueSet *const *values = result->vset; values < result->vset + count; values++)
        if ((*values)->numval < 0)
            puts(pmErrStr((*values)->numval));
        else
            printf("%d\n", (*values)->numval);
    pmFreeResult(result);
    free(pmids);
}

static void find_slowest(const char *name)
{
    double most = 0;
    sigset_t end;
    pmID pmid;

    sigemptyset(&end);
    sigaddset(&end, SIGTERM);
    sigprocmask(SIG_BLOCK, &end, NULL);
    checked(pmLookupName(1, &name, &pmid));
    do {
        const double start = microseconds();

        pmFreeResult(fetch_values(1, &pmid));

        const double took = microseconds() - start;
        most = took > most ? took : most;
    } while (sigtimedwait(&end, NULL, &(struct timespec){.tv_nsec = 20000000}) < 0);
    printf("%.0f\n", most / 1000);
}

/* The process ends at once, so the answers are not freed. */
static void ask_for(unsigned int serial)
{
    const pmInDom indom = pmInDom_build(DOMAIN, serial);
    pmID pmid = pmID_build(DOMAIN, 7, serial);
    pmLabelSet *labels;
    pmResult *result;
    pmDesc desc;
    char **names;
    char *text;
    int *instances;

    if (pmGetInDom(indom, &instances, &names) > 0 || pmGetInstancesLabels(indom, &labels) > 0)
        printf("%u ", serial);
    pmGetInstancesLabels(indom, &labels);
    pmGetInDomLabels(indom, &labels);
    pmLookupInDom(indom, "name");
    pmNameInDom(indom, 1, &text);
    pmLookupInDomText(indom, PM_TEXT_HELP, &text);
    pmGetClusterLabels(pmid, &labels);
    pmGetItemLabels(pmid, &labels);
    pmLookupDesc(pmid, &desc);
    pmLookupText(pmid, PM_TEXT_HELP, &text);
    pmNameID(pmid, &text);
    checked(pmFetch(1, &pmid, &result));
}

int main(int argc, char **argv)
{
    if (argc < 3)
        errx(EXIT_FAILURE, "usage: pry HOST copies N METRIC|all METRIC...|slowest METRIC|indoms");
    checked(pmNewContext(PM_CONTEXT_HOST, argv[1]));
    if (strcmp(argv[2], "all") == 0)
        fetch_all(argc - 3, &argv[3]);
    else if (argc == 4)
        find_slowest(argv[3]);
    else if (argc == 5)
        fetch_copies((int)strtol(argv[3], NULL, 10), argv[4]);
    for (unsigned int serial = 0; argc == 3 && serial < SERIAL_END; serial++)
        ask_for(serial);
    return EXIT_SUCCESS;
}
