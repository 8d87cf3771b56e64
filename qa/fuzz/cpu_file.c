/* Any file for a CPU gives counters that count or say why not, and problems that are fit for a log. */
#include "fuzz.h"

#include <unistd.h>

#include "config/cpu_folder.h"
#include "config/problem.h"
#include "events/cpu_files.h"

static void fuzz(char *text)
{
    char folder[] = "/tmp/pmdapapi.fuzz.XXXXXX";
    AUTO_FREE char *path = alloc_format("%s/cpu.conf", mkdtemp(folder));
    AUTO_FREE_ITEMS struct vec problems = {0};
    AUTO_CLEAR struct vec cpu_files = {0};
    struct catalog *catalog = new_catalog();
    FILE *file = fopen(path, "w");

    if (!file || fputs(text, file) < 0 || fclose(file) != 0)
        abort();
    cpu_folder_read(folder, &cpu_files, &problems);
    unlink(path);
    rmdir(folder);

    cpu_files_apply(&cpu_files, catalog, problem_report, &problems);
    vec_for_each (const char, problem, &problems)
        assert_one_printable_line(problem);
    vec_for_each (const struct event, event, &catalog->events)
        assert(!event->is_portable || event->refusal || event->operand_count > 0);
    vec_for_each (struct cpu_file, cpu_file, &cpu_files)
        cpu_file_free(cpu_file);
    catalog_free(catalog);
}
