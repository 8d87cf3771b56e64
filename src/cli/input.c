#include "cli/input.h"

#include <sys/stat.h>

#include "cli/output.h"

char *input_read(FILE *file, const char *title, unsigned int megabytes, const char *kind)
{
    const size_t limit = (size_t)megabytes << 20;
    struct stat status;
    size_t length = fstat(fileno(file), &status) == 0 && status.st_size > (off_t)limit ? limit + 1 : 0;
    char *text = NULL;

    for (size_t size = 1 << 16; length <= limit && (!text || !feof(file)); size = MIN(2 * size, limit + 1)) {
        text = alloc_resize(text, size + 1, 1);
        length += fread(text + length, 1, size - length, file);
        text[length] = '\0';
        if (ferror(file))
            output_fail("%s cannot be read (%s)", title, strerror(errno));
    }
    if (length > limit)
        output_fail("%s has more than %u MB, so it is no %s", title, megabytes, kind);
    if (strlen(text) < length)
        output_fail("%s is no text in UTF-8, so it is no %s", title, kind);
    return text;
}

char *input_read_file(const char *path, unsigned int megabytes, const char *kind)
{
    FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "re");

    if (!file)
        output_fail("%s cannot be read (%s)", reason_quote(path).text, strerror(errno));

    char *text = input_read(file, reason_quote(path).text, megabytes, kind);
    fclose(file);
    return text;
}
