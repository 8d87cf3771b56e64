/* inih, with line numbers, with every bad line reported, and with no line cut short. */
#pragma once

#include "util/util.h"

enum {
    INI_BYTE_LIMIT = 8 << 20,
    INI_LINE_LIMIT = 1 << 16,
};

struct ini_reader {
    /* It ends with NULL. The keys under any other header, or under a broken one, are skipped. */
    const char *const *sections;
    /* `section` is one of `sections`, or "" before the first header. Quotes around a value are gone. */
    void (*pair)(void *context, int line, const char *section, const char *name, char *value);
    void (*problem)(void *context, int line, const char *sentence);
    void *context;
};

void ini_file_parse(const char *text, const struct ini_reader *reader);
/* Fails only if the file as a whole cannot be read. */
int ini_file_read(const char *path, const struct ini_reader *reader, struct reason *why);
