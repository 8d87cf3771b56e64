#include "events/table_index.h"

#include <sys/stat.h>

#include "util/perf_word.h"

struct place {
    uint32_t hash; /* of the key */
    uint32_t offset;
};

struct indexed_file {
    char *path;
    struct place *places;
    size_t count;
};

struct table_index {
    char *folder;
    char *model;
    uint32_t stamp; /* of the files */
    struct vec files;
    struct reason trouble;
};

struct table_index *table_index_new(const char *sysconf_folder, const char *model)
{
    return ALLOC(struct table_index, .folder = perf_table_folder(sysconf_folder, model),
                 .model = alloc_text(model));
}

static void forget_files(struct table_index *index)
{
    vec_for_each (struct indexed_file, file, &index->files) {
        free(file->places);
        free(file->path);
    }
    vec_free_items(&index->files);
    *index->trouble.text = '\0';
}

void table_index_free(struct table_index *index)
{
    if (!index)
        return;
    forget_files(index);
    free(index->folder);
    free(index->model);
    free(index);
}

uint32_t table_index_stamp(const struct table_index *index)
{
    AUTO_FREE_ITEMS struct vec paths = {0};
    AUTO_FREE char *text = NULL;
    struct stat status;

    perf_table_list(index->folder, &paths);
    vec_for_each (const char, path, &paths)
        if (path_index <= PERF_TABLE_FILE_LIMIT && stat(path, &status) == 0)
            alloc_append(&text, "%s %ju %jd %jd.%ld\n", path, (uintmax_t)status.st_ino,
                         (intmax_t)status.st_size, (intmax_t)status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
    return text ? text_hash(text) | 1 : 0;
}

static void take_row(void *context, const struct perf_row *row, uint32_t offset)
{
    struct indexed_file *file = context;

    if (row->is_metric)
        return;

    AUTO_FREE char *key = perf_word_key(row->name);
    if ((file->count & (file->count - 1)) == 0)
        file->places = alloc_resize(file->places, MAX(2 * file->count, 1), sizeof(*file->places));
    file->places[file->count++] = (struct place){text_hash(key), offset};
}

static void read_files(struct table_index *index)
{
    AUTO_FREE_ITEMS struct vec paths = {0};

    forget_files(index);
    perf_table_list(index->folder, &paths);
    if (paths.count > PERF_TABLE_FILE_LIMIT) {
        reason_set(&index->trouble, 0, "%s has more than %d tables", reason_quote(index->folder).text,
                   PERF_TABLE_FILE_LIMIT);
        return;
    }
    vec_for_each (const char, path, &paths) {
        struct indexed_file *file = ALLOC(struct indexed_file, .path = alloc_text(path));
        struct reason why;

        vec_append(&index->files, file);
        if (perf_table_read(path, index->model, take_row, file, &why) < 0) {
            file->count = 0;
            index->trouble = why;
        }
    }
}

static void find_in_file(const struct indexed_file *file, const char *key, struct vec *rows)
{
    const uint32_t hash = text_hash(key);

    for (size_t i = 0; i < file->count; i++) {
        struct perf_row *row =
            file->places[i].hash == hash ? perf_table_read_row(file->path, file->places[i].offset) : NULL;
        AUTO_FREE char *its_key = row ? perf_word_key(row->name) : NULL;

        if (row && !row->is_metric && strcmp(its_key, key) == 0)
            vec_append(rows, row);
        else
            free(row);
    }
}

const char *table_index_find(struct table_index *index, const char *key, struct vec *rows)
{
    const uint32_t stamp = table_index_stamp(index);

    if (stamp != index->stamp)
        read_files(index);
    index->stamp = stamp;
    for (size_t i = 0; i < index->files.count && rows->count == 0; i++)
        find_in_file(index->files.items[i], key, rows);
    return *index->trouble.text ? index->trouble.text : NULL;
}
