/* libFuzzer's entry point, for targets that take text. */
#pragma once

#include <assert.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "events/catalog.h"
#include "events/components.h"
#include "util/alloc.h"

/* Each target defines it, and may change the text. */
static void fuzz(char *text);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = memcpy(alloc_array(size + 1, 1), data, size);

    fuzz(text);
    free(text);
    return 0;
}

static inline void assert_one_printable_line(const char *text)
{
    for (assert(*text); *text; text++)
        assert(*text >= ' ' && *text <= '~');
}

/* This machine's, or that of the tree in $PMDAPAPI_SYSFS. */
static inline struct catalog *new_catalog(void)
{
    static struct host *host;
    struct vec warnings = {0};
    const char *sysfs = getenv("PMDAPAPI_SYSFS");
    struct reason why;

    if (!host && (components_start(&why) < 0 || host_open(&host, sysfs ? sysfs : "/sys", &why) < 0))
        abort();

    struct catalog *catalog = catalog_new(host, &warnings);
    vec_free_items(&warnings);
    return catalog;
}
