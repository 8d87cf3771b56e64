/* Small files of sysfs and procfs, and folders. */
#pragma once

#include <stddef.h>
#include <sys/types.h>

#include "util/vec.h"

/* These end the text with a NUL, and return 0 or a negative errno. */
int file_reread(int fd, char *text, size_t size);
int file_read(char *text, size_t size, const char *path_format, ...) __attribute__((format(printf, 3, 4)));

/* In one step. With `syncs`, the new text also outlasts a power cut. */
int file_replace(const char *path, const char *text, mode_t mode, bool syncs);

/* The number that the file starts with. */
long file_number(long if_missing, const char *folder, const char *name);

/* Appends a copy of the name of each folder, or of each file, in the folder. */
int file_list_folders(const char *folder, struct vec *names);
int file_list_files(const char *folder, struct vec *names);
/* The same for the next few folders from *place, which starts at 0. Returns 1 if there may be more. */
int file_list_some_folders(int folder, off_t *place, struct vec *names);
/* Only the first few hundred. */
int file_list_first_folders(const char *folder, struct vec *names);
