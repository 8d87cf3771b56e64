#include "cli/hot/objects.h"

#include <inttypes.h>

static int compare_symbols(const void *a, const void *b)
{
    const struct symbol *left = *(const struct symbol *const *)a;
    const struct symbol *right = *(const struct symbol *const *)b;

    if (left->start != right->start)
        return left->start < right->start ? -1 : 1;
    /* Of several names for one function the last is found, and so the plainest. */
    if (strspn(left->name, "_") != strspn(right->name, "_"))
        return strspn(left->name, "_") > strspn(right->name, "_") ? -1 : 1;
    return strcmp(right->name, left->name);
}

struct object *objects_get(struct objects *objects, uint64_t device, uint64_t inode, const char *path)
{
    AUTO_FREE char *key = alloc_format("%" PRIx64 " %" PRIx64 " %s", device, inode, path);
    struct object *object = tree_find(&objects->by_key, &key, tree_by_name);

    return object ? object
                  : tree_add(&objects->by_key,
                             ALLOC(struct object, .key = alloc_text(key), .path = alloc_text(path),
                                   .inode = inode),
                             tree_by_name);
}

void objects_read(const struct objects *objects, struct object *object, int fd)
{
    elf_read_functions(fd, object->path, &object->functions);
    vec_sort(&object->functions, compare_symbols);
    object->tables = objects->unwinds ? elf_read_tables(fd) : NULL;
    object->was_read = true;
}

/* The kernel's image is seldom on the disk with its symbols, and this list has the modules too. */
bool objects_read_kernel(struct objects *objects)
{
    struct object *kernel = objects->kernel = objects_get(objects, 0, 0, "[kernel]");
    FILE *file = fopen("/proc/kallsyms", "re");
    char line[1024];

    while (file && fgets(line, sizeof(line), file)) {
        char *rest;
        const uint64_t address = strtoull(line, &rest, 16);

        if (address == 0 || strlen(rest) < strlen(" t x") || !strchr("tTwW", rest[1]))
            continue;
        rest += strlen(" t ");
        rest[strcspn(rest, "\t\n")] = '\0';
        /* It gives no sizes. No function has a megabyte. */
        vec_append(&kernel->functions, symbol_new(address, 1 << 20, rest));
    }
    if (file)
        fclose(file);
    vec_sort(&kernel->functions, compare_symbols);
    return kernel->functions.count > 0;
}

const struct place *objects_find(struct objects *objects, const struct object *object, uint64_t offset)
{
    const enum code code = object == objects->kernel ? CODE_KERNEL : CODE_NATIVE;
    size_t low = 0;

    for (size_t high = object->functions.count; low < high;) {
        const size_t middle = low + (high - low) / 2;

        if (((const struct symbol *)object->functions.items[middle])->start <= offset)
            low = middle + 1;
        else
            high = middle;
    }

    struct symbol *symbol = low > 0 ? object->functions.items[low - 1] : NULL;
    if (!symbol || offset - symbol->start >= symbol->size)
        return places_get(&objects->places, object->path, UNKNOWN, code);
    if (!symbol->place)
        symbol->place = places_get(&objects->places, object->path, symbol->name, code);
    return symbol->place;
}

static void free_object(void *item)
{
    struct object *object = item;

    if (object->tables)
        elf_free_tables(object->tables);
    vec_free_items(&object->functions);
    free(object->path);
    free(object->key);
    free(object);
}

void objects_clear(struct objects *objects)
{
    places_clear(&objects->places);
    tdestroy(objects->by_key, free_object);
}
