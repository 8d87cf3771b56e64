/* Any file for a CPU gives counters that count or say why not, and problems that are fit for a log. */
#include "fuzz.h"

#include <unistd.h>

#include "config/family_files.h"
#include "config/problem.h"
#include "events/families.h"

static void fuzz(char *text)
{
    char folder[] = "/tmp/pmdapapi.fuzz.XXXXXX";
    AUTO_FREE char *path = alloc_format("%s/cpu.conf", mkdtemp(folder));
    AUTO_FREE_ITEMS struct vec problems = {0};
    AUTO_CLEAR struct vec families = {0};
    struct catalog *catalog = new_catalog();
    FILE *file = fopen(path, "w");

    if (!file || fputs(text, file) < 0 || fclose(file) != 0)
        abort();
    family_files_read(folder, &families, &problems);
    unlink(path);
    rmdir(folder);

    families_apply(&families, catalog, problem_report, &problems);
    vec_for_each (const char, problem, &problems)
        assert_one_printable_line(problem);
    vec_for_each (const struct event, event, &catalog->events)
        assert(!event->is_portable || event->refusal || event->operand_count > 0);
    vec_for_each (struct family, family, &families)
        family_free(family);
    catalog_free(catalog);
}
