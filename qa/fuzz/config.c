/* Any file gives a config, and problems that are fit for a log. */
#include "fuzz.h"

#include <sys/mman.h>
#include <unistd.h>

#include "config/config.h"
#include "events/definitions.h"

static void fuzz(char *text)
{
    const int fd = memfd_create("config", 0);
    char *path = alloc_format("/proc/self/fd/%d", fd);
    struct vec problems = {0};
    struct config config;

    if (write(fd, text, strlen(text)) < 0)
        abort();
    config_read(&config, path, true, &problems);
    vec_for_each (const char, problem, &problems)
        assert_one_printable_line(problem);
    assert(config.grants.count == 0 || strcasestr(text, "access"));

    if (config.definitions.all.count > 0) {
        resolve_definitions(&config.definitions, new_catalog());
        vec_for_each (const struct definition, definition, &config.definitions.all)
            assert(definition->refusal || definition->formula || definition->selection.events.count > 0);
        catalog_free(config.definitions.catalog);
    }
    vec_free_items(&problems);
    config_clear(&config);
    free(path);
    close(fd);
}
