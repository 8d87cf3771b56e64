/* Any state file gives entries that can be written back, and problems that are fit for a log. */
#include "fuzz.h"

#include "config/state_file.h"

static void fuzz(char *text)
{
    char boot[64];
    struct vec entries = {0};
    struct vec problems = {0};

    file_read(boot, sizeof(boot), "/proc/sys/kernel/random/boot_id");

    char *whole = alloc_format("pmdapapi state 1\nboot %s%s", boot, text);
    state_file_parse("state", *text == '!' ? text + 1 : whole, &entries, &problems);
    vec_for_each (const char, problem, &problems)
        assert_one_printable_line(problem);
    vec_for_each (const struct state_entry, entry, &entries)
        assert(entry->kind < STATE_KIND_COUNT && *entry->name && !strpbrk(entry->name, " ,\n"));
    vec_free_items(&entries);
    vec_free_items(&problems);
    free(whole);
}
