#include "util/perf_table.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <math.h>
#include <sys/stat.h>

#define TITLE "pmdapapi table, format "
#define AGAIN "; run pcp papi import again"

enum {
    EVENT_FIELDS = 5,
    METRIC_FIELDS = 7,
};

#define FIELDS_OF(row)                                                                                       \
    {                                                                                                        \
        &(row)->name, &(row)->pmu, &(row)->text, &(row)->scale, &(row)->description, &(row)->groups,         \
            &(row)->threshold                                                                                \
    }

char *perf_table_folder(const char *sysconf_folder, const char *model)
{
    return alloc_format("%s/papi/tables%s%s", sysconf_folder, *model ? "/" : "", model);
}

void perf_table_list(const char *folder, struct vec *paths)
{
    AUTO_FREE_ITEMS struct vec names = {0};
    bool has_perfs = false;

    file_list_files(folder, &names);
    file_list_folders(folder, &names); /* for symbolic links */
    vec_sort(&names, text_compare_items);
    vec_for_each (const char, name, &names) {
        if (strcmp(name, PERF_TABLE_OF_PERF) == 0)
            has_perfs = true;
        else if (fnmatch("*" PERF_TABLE_SUFFIX, name, FNM_PERIOD) == 0)
            vec_append(paths, alloc_format("%s/%s", folder, name));
    }
    if (has_perfs)
        vec_append(paths, alloc_format("%s/" PERF_TABLE_OF_PERF, folder));
}

bool perf_table_is_own(const char *path)
{
    return strcmp(basename(path), PERF_TABLE_OF_PERF) != 0;
}

/* It waits on no pipe. */
static FILE *open_table(const char *path)
{
    const int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    struct stat status;

    if (fd < 0)
        return NULL;
    if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode) && status.st_size <= PERF_TABLE_MEGABYTES << 20)
        return alloc_checked(fdopen(fd, "r"));
    close(fd);
    errno = EFBIG;
    return NULL;
}

/* Without its end, which is CRLF in a file that has been through Windows. */
static bool read_line(FILE *file, char **line, size_t *size)
{
    if (getline(line, size, file) < 0)
        return false;
    (*line)[strcspn(*line, "\r\n")] = '\0';
    return true;
}

static bool split_row(char *line, struct perf_row *row)
{
    char **const fields[] = FIELDS_OF(row);

    for (const char *at = line; *at; at++)
        if (*at != '\t' && (*at < ' ' || *at > '~'))
            return false;

    const char *kind = strsep(&line, "\t");
    *row = (struct perf_row){.groups = "", .threshold = "", .is_metric = strcmp(kind, "metric") == 0};
    for (size_t i = 0; i < (row->is_metric ? METRIC_FIELDS : EVENT_FIELDS); i++)
        if (!(*fields[i] = strsep(&line, "\t")))
            return false;
    return !line && (row->is_metric || strcmp(kind, "event") == 0);
}

static int read_head(FILE *file, const char *model, struct reason *why)
{
    AUTO_FREE char *line = NULL;
    size_t size = 0;

    if (!read_line(file, &line, &size) || !text_after(line, TITLE))
        return reason_set(why, -EINVAL,
                          "is no table that pcp papi import has stored; import it, or remove it");
    if (strcmp(line, TITLE "1") != 0)
        return reason_set(why, -EINVAL, "has format %s, and this version knows only 1" AGAIN,
                          reason_quote(text_after(line, TITLE)).text);
    if (!read_line(file, &line, &size) || !text_after(line, "model\t"))
        return reason_set(why, -EINVAL, "names no model" AGAIN);
    if (strcmp(text_after(line, "model\t"), model) != 0)
        return reason_set(why, -EINVAL, "is for the CPU %s, and this is %s; remove it",
                          reason_quote(text_after(line, "model\t")).text, model);
    return 0;
}

static int read_rows(FILE *file, void (*take)(void *context, const struct perf_row *row, uint32_t offset),
                     void *context, struct reason *why)
{
    AUTO_FREE char *line = NULL;
    size_t size = 0;
    struct perf_row row;

    for (size_t number = 3;; number++) {
        const long offset = ftell(file);

        if (!read_line(file, &line, &size) || (feof(file) && strcmp(line, "end") != 0))
            return reason_set(why, -EINVAL, "is cut short" AGAIN);
        if (strcmp(line, "end") == 0)
            return 0;
        if (!split_row(line, &row))
            return reason_set(why, -EINVAL, "is damaged on line %zu" AGAIN, number);
        take(context, &row, (uint32_t)offset);
    }
}

int perf_table_read(const char *path, const char *model,
                    void (*take)(void *context, const struct perf_row *row, uint32_t offset), void *context,
                    struct reason *why)
{
    FILE *file = open_table(path);
    int error =
        file ? read_head(file, model, why) : reason_set(why, -EINVAL, "cannot be read (%s)", strerror(errno));

    if (error == 0)
        error = read_rows(file, take, context, why);
    if (file)
        fclose(file);
    return error < 0 ? reason_set(why, error, "%s %s", reason_quote(path).text, why->text) : 0;
}

struct perf_row *perf_table_read_row(const char *path, uint32_t offset)
{
    FILE *file = open_table(path);
    AUTO_FREE char *line = NULL;
    size_t size = 0;
    struct perf_row row;

    if (!file)
        return NULL;

    const bool is_row =
        fseek(file, offset, SEEK_SET) == 0 && read_line(file, &line, &size) && split_row(line, &row);
    fclose(file);
    return is_row ? perf_row_copy(&row) : NULL;
}

char *perf_table_print(const char *model, const struct vec *rows)
{
    char *text = NULL;
    size_t size;
    FILE *out = alloc_checked(open_memstream(&text, &size));

    fprintf(out, TITLE "1\nmodel\t%s\n", model);
    vec_for_each (const struct perf_row, row, rows) {
        char *const *const fields[] = FIELDS_OF(row);

        fputs(row->is_metric ? "metric" : "event", out);
        for (size_t i = 0; i < (row->is_metric ? METRIC_FIELDS : EVENT_FIELDS); i++)
            fprintf(out, "\t%s", *fields[i]);
        fputc('\n', out);
    }
    fputs("end\n", out);
    fclose(out);
    return alloc_checked(text);
}

struct perf_row *perf_row_copy(const struct perf_row *row)
{
    char *const *const fields[] = FIELDS_OF(row);
    size_t size = sizeof(*row);

    for (size_t i = 0; i < COUNT_OF(fields); i++)
        size += strlen(*fields[i]) + 1;

    struct perf_row *copy = alloc_array(1, size);
    char **const copies[] = FIELDS_OF(copy);
    char *next = (char *)(copy + 1);
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        *copies[i] = next;
        next = stpcpy(next, *fields[i]) + 1;
    }
    copy->is_metric = row->is_metric;
    return copy;
}

double perf_row_scale(const struct perf_row *row, const char **unit)
{
    double factor;

    *unit = text_after_double(row->scale, &factor);
    if (*unit && isfinite(factor) && factor > 0)
        return factor;
    *unit = row->scale;
    return 1;
}
