/*
 * growth METRIC... -- COMMAND...: prints how much each value grows while the command runs. The machine's
 * count includes its clients, and starting pminfo twice would add 1% to a loop of 2e9 instructions.
 *
 * For a derived metric, which is a rate or ratio over that time already, it prints the values, or "none".
 */
#include <spawn.h>
#include <sys/wait.h>

#include "client.h"

static void run(char **command)
{
    pid_t child;
    int status;

    if (posix_spawnp(&child, command[0], NULL, NULL, command, environ) != 0 ||
        waitpid(child, &status, 0) < 0 || status != 0)
        errx(EXIT_FAILURE, "%s failed", command[0]);
}

static void print_growth(const pmValueSet *before, const pmValueSet *after, int index, int type)
{
    pmAtomValue first;
    pmAtomValue last;

    if (type != PM_TYPE_DOUBLE) {
        printf("%" PRId64 " ", (int64_t)(value_of(after, index) - value_of(before, index)));
        return;
    }
    checked(pmExtractValue(before->valfmt, &before->vlist[index], type, &first, type));
    checked(pmExtractValue(after->valfmt, &after->vlist[index], type, &last, type));
    printf("%.9f ", last.d - first.d);
}

static void print_derived(const pmValueSet *values, int type)
{
    pmAtomValue value;

    if (values->numval <= 0)
        printf("none ");
    for (int i = 0; i < values->numval; i++) {
        checked(pmExtractValue(values->valfmt, &values->vlist[i], type, &value, PM_TYPE_DOUBLE));
        printf("%.9f ", value.d);
    }
}

int main(int argc, char **argv)
{
    int count = 0;

    while (count + 1 < argc && strcmp(argv[count + 1], "--") != 0)
        count++;
    if (count == 0 || count + 2 >= argc)
        errx(EXIT_FAILURE, "usage: growth METRIC... -- COMMAND...");

    pmID *pmids = connect_and_look_up(count, argv + 1);
    pmResult *before = fetch_values(count, pmids);
    run(argv + count + 2);
    pmResult *after = fetch_values(count, pmids);

    for (int i = 0; i < count; i++)
        if (!IS_DERIVED(pmids[i]) && before->vset[i]->numval != after->vset[i]->numval)
            errx(EXIT_FAILURE, "the instances of metric %d that have a value have changed", i + 1);
    for (int i = 0; i < count; i++) {
        pmDesc desc;

        checked(pmLookupDesc(pmids[i], &desc));
        if (IS_DERIVED(pmids[i]))
            print_derived(after->vset[i], desc.type);
        for (int j = 0; j < before->vset[i]->numval && !IS_DERIVED(pmids[i]); j++)
            print_growth(before->vset[i], after->vset[i], j, desc.type);
    }
    putchar('\n');
    pmFreeResult(after);
    pmFreeResult(before);
    free(pmids);
    return EXIT_SUCCESS;
}
