#include "pmda/ids.h"

#include <fcntl.h>

/* Far above the names of any machine, and far below IDS_END, so that a free id is always near. */
enum {
    FILE_LINE_LIMIT = 200000
};

struct binding {
    char *name;
    uint32_t id;
    bool kept;
};

struct ids {
    char *path;
    struct vec kept; /* bindings, in the order of the file */
    void *by_name;
    void *by_id;
    bool unsaved;
};

static int compare_ids(const void *a, const void *b)
{
    return COMPARE(((const struct binding *)a)->id, ((const struct binding *)b)->id);
}

static struct binding *find_name(const struct ids *ids, const char *name)
{
    return tree_find(&ids->by_name, &(struct binding){.name = (char *)name}, tree_by_name);
}

const char *ids_name(const struct ids *ids, uint32_t id)
{
    const struct binding *binding = tree_find(&ids->by_id, &(struct binding){.id = id}, compare_ids);

    return binding ? binding->name : NULL;
}

static struct binding *insert(struct ids *ids, const char *name, uint32_t id)
{
    struct binding *binding = ALLOC(struct binding, .name = alloc_text(name), .id = id);

    tree_add(&ids->by_name, binding, tree_by_name);
    return tree_add(&ids->by_id, binding, compare_ids);
}

static void keep(struct ids *ids, struct binding *binding)
{
    binding->kept = true;
    vec_append(&ids->kept, binding);
}

static void take_line(struct ids *ids, char *line)
{
    AUTO_CLEAR struct vec words = {0};
    uint32_t id;

    text_split(line, &words);
    if (words.count == 2 && text_to_u32(words.items[0], &id) && id >= IDS_FIRST && id < IDS_END &&
        !ids_name(ids, id) && !find_name(ids, words.items[1]))
        keep(ids, insert(ids, words.items[1], id));
}

/* The pcp account owns the folder and the agent is root, so it follows no link and waits on no pipe. */
static void merge_file(struct ids *ids)
{
    const int fd = open(ids->path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    FILE *file = fd < 0 ? NULL : fdopen(fd, "r");
    char line[1024];

    if (!file)
        return;
    for (size_t count = 0; count < FILE_LINE_LIMIT && fgets(line, sizeof(line), file); count++)
        if (strchr(line, '\n') && ids->kept.count < FILE_LINE_LIMIT)
            take_line(ids, line);
    fclose(file);
}

struct ids *ids_load(const char *path)
{
    struct ids *ids = ALLOC(struct ids, .path = alloc_text(path));

    merge_file(ids);
    return ids;
}

static void free_name(void *binding)
{
    free(((struct binding *)binding)->name);
}

void ids_free(struct ids *ids)
{
    tdestroy(ids->by_name, free_name);
    tdestroy(ids->by_id, free);
    vec_clear(&ids->kept);
    free(ids->path);
    free(ids);
}

static struct binding *binding_of(struct ids *ids, const char *name)
{
    struct binding *binding = find_name(ids, name);

    if (binding)
        return binding;

    uint32_t offset = text_hash(name) % (IDS_END - IDS_FIRST);
    while (ids_name(ids, IDS_FIRST + offset))
        offset = (offset + 1) % (IDS_END - IDS_FIRST);
    return insert(ids, name, IDS_FIRST + offset);
}

uint32_t ids_of(struct ids *ids, const char *name)
{
    return binding_of(ids, name)->id;
}

void ids_forget(struct ids *ids, const char *name)
{
    struct binding *binding = find_name(ids, name);

    if (!binding || binding->kept)
        return;
    tdelete(binding, &ids->by_name, tree_by_name);
    tdelete(binding, &ids->by_id, compare_ids);
    free(binding->name);
    free(binding);
}

void ids_keep(struct ids *ids, const char *name)
{
    struct binding *binding = binding_of(ids, name);

    if (binding->kept)
        return;
    keep(ids, binding);
    ids->unsaved = true;
}

static char *print_bindings(const struct ids *ids)
{
    char *text = NULL;
    size_t size;
    FILE *out = alloc_checked(open_memstream(&text, &size));

    fputs("# pmdapapi metric ids, format 1. Archives depend on them: do not edit.\n", out);
    vec_for_each (const struct binding, binding, &ids->kept)
        fprintf(out, "%u %s\n", binding->id, binding->name);
    fclose(out);
    return alloc_checked(text);
}

int ids_save(struct ids *ids, struct reason *why)
{
    if (!ids->unsaved)
        return 0;
    merge_file(ids); /* the DSO and the daemon share it */

    AUTO_FREE char *text = print_bindings(ids);
    const int error = file_replace(ids->path, text, 0644, true);
    ids->unsaved = error < 0;
    if (error < 0)
        return reason_set(why, error, "the metric ids cannot be saved in %s (%s)",
                          reason_quote(ids->path).text, strerror(-error));
    return 0;
}
