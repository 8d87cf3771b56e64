/* Reads a whole text that a user has named. These say what is wrong and exit. */
#pragma once

#include "util/util.h"

/* `title` names the file in a sentence, and `kind` what it should be, such as "report". The caller frees it.
 */
char *input_read(FILE *file, const char *title, unsigned int megabytes, const char *kind);
/* The same for a path, or for stdin if that is "-". */
char *input_read_file(const char *path, unsigned int megabytes, const char *kind);
