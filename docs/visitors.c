/*
 * The slow program of slow-service.md: visitors [LOGS]
 *
 * It counts the different addresses in each of so many made-up logs of a web server. -DWITH_TABLE is the fix.
 */
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* So that the example has the same stacks with every compiler. */
#define NOT_INLINED __attribute__((noinline))

enum {
    LINES = 100000,
    ADDRESSES = 2000,
};

static char seen[ADDRESSES][16];
static size_t seen_count;

NOT_INLINED static int is_known(const char *address)
{
#ifdef WITH_TABLE
    return hsearch((ENTRY){(char *)address, NULL}, FIND) != NULL;
#else
    for (size_t i = 0; i < seen_count; i++)
        if (strcmp(seen[i], address) == 0)
            return 1;
    return 0;
#endif
}

NOT_INLINED static void count_visit(const char *line)
{
    char address[sizeof(*seen)];

    if (sscanf(line, "%15s", address) != 1 || is_known(address))
        return;
    memcpy(seen[seen_count], address, sizeof(address));
    hsearch((ENTRY){seen[seen_count++], NULL}, ENTER);
}

NOT_INLINED static void next_line(char *line, size_t size)
{
    const long visitor = random() % ADDRESSES;

    snprintf(line, size, "10.0.%ld.%ld GET /page/%ld", visitor / 250, visitor % 250, random() % 100);
}

NOT_INLINED static size_t count_visitors(void)
{
    char line[80];

    seen_count = 0;
    hcreate(2 * (size_t)ADDRESSES);
    for (int i = 0; i < LINES; i++) {
        next_line(line, sizeof(line));
        count_visit(line);
    }
    hdestroy();
    return seen_count;
}

int main(int argc, char **argv)
{
    for (long logs = argc > 1 ? strtol(argv[1], NULL, 10) : 1; logs > 0; logs--)
        printf("%zu visitors\n", count_visitors());
    return EXIT_SUCCESS;
}
