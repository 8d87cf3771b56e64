#include "cli/symbols.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>

#include "cli/command_name.h"
#include "cli/elf_file.h"

#define UNKNOWN "[unknown]"

struct object {
    char *key; /* its device, inode and path, as a container's file may have the path of another */
    char *path;
    struct vec functions; /* by start */
    bool was_read;
};

struct mapping {
    uint64_t start;
    uint64_t end;
    uint64_t offset;
    struct object *object; /* once it has been needed */
    char key[];            /* the rest of its line in maps */
};

struct process {
    int pid;
    uint64_t round; /* in which it was read */
    char *command;
    struct vec mappings; /* those with code */
};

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

static const char *find_function(const struct object *object, uint64_t address)
{
    size_t low = 0;

    for (size_t high = object->functions.count; low < high;) {
        const size_t middle = low + (high - low) / 2;

        if (((const struct symbol *)object->functions.items[middle])->start <= address)
            low = middle + 1;
        else
            high = middle;
    }

    const struct symbol *symbol = low > 0 ? object->functions.items[low - 1] : NULL;
    return symbol && address - symbol->start < symbol->size ? symbol->name : UNKNOWN;
}

/* The kernel's image is seldom on the disk with its symbols, and this list has the modules too. */
static struct object *read_kernel(void)
{
    struct object *kernel = ALLOC(struct object, .path = alloc_text("[kernel]"));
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
        symbol_add(&kernel->functions, address, 1 << 20, rest);
    }
    if (file)
        fclose(file);
    vec_sort(&kernel->functions, compare_symbols);
    return kernel;
}

static struct mapping *parse_mapping(char *line)
{
    char *rest = line;
    const uint64_t start = strtoull(rest, &rest, 16);
    const uint64_t end = *rest == '-' ? strtoull(rest + 1, &rest, 16) : 0;

    if (strlen(rest) < strlen(" r-xp ") || rest[3] != 'x')
        return NULL;

    const uint64_t offset = strtoull(rest + strlen(" r-xp "), &rest, 16);
    rest[strcspn(rest, "\n")] = '\0';

    struct mapping *mapping = alloc_array(1, sizeof(*mapping) + strlen(rest) + 1);
    *mapping = (struct mapping){start, end, offset, NULL};
    memcpy(mapping->key, rest, strlen(rest) + 1);
    return mapping;
}

/* Leaves one that has gone as it was. */
static void read_process(struct process *process)
{
    AUTO_FREE char *path = alloc_format("/proc/%d/maps", process->pid);
    AUTO_FREE char *line = NULL;
    struct vec mappings = {0};
    FILE *file = fopen(path, "re");

    if (!file)
        return;
    for (size_t size = 0; getline(&line, &size, file) > 0;) {
        const struct mapping *mapping = parse_mapping(line);

        if (mapping)
            vec_append(&mappings, mapping);
    }
    fclose(file);

    char *command = mappings.count > 0 ? command_name_of(process->pid) : NULL;
    if (!command) {
        vec_free_items(&mappings);
        return;
    }
    free(process->command);
    vec_free_items(&process->mappings);
    process->command = command;
    process->mappings = mappings;
}

static const struct process *find_process(struct symbols *symbols, pid_t pid)
{
    struct process *process = tree_find(&symbols->processes, &pid, tree_by_number);

    if (process && process->round == symbols->round)
        return process;
    if (!process)
        process = tree_add(&symbols->processes, ALLOC(struct process, .pid = pid), tree_by_number);
    process->round = symbols->round;
    read_process(process);
    return process;
}

/* The first link also leads to a file that has been replaced, but only root may follow it. */
static int open_mapped_file(pid_t pid, const struct mapping *mapping, const char *path)
{
    AUTO_FREE char *by_address =
        alloc_format("/proc/%d/map_files/%" PRIx64 "-%" PRIx64, pid, mapping->start, mapping->end);
    AUTO_FREE char *by_path = alloc_format("/proc/%d/root%s", pid, path);
    const char *link = geteuid() == 0 ? by_address : by_path;
    struct stat status;

    return stat(link, &status) == 0 && S_ISREG(status.st_mode) ? open(link, O_RDONLY | O_NONBLOCK | O_CLOEXEC)
                                                               : -1;
}

static struct object *object_of(struct symbols *symbols, pid_t pid, struct mapping *mapping)
{
    struct object *object = tree_find(&symbols->objects, &(struct object){.key = mapping->key}, tree_by_name);
    const char *path = strpbrk(mapping->key, "/[");

    if (!object) {
        object = ALLOC(struct object, .key = alloc_text(mapping->key),
                       .path = alloc_text(path ? path : "[anonymous]"));
        tree_add(&symbols->objects, object, tree_by_name);
    }

    /* A process that has just exited must not cost the others their names. */
    const int fd =
        *object->path == '/' && !object->was_read ? open_mapped_file(pid, mapping, object->path) : -1;
    if (fd >= 0) {
        elf_read_functions(fd, object->path, &object->functions);
        vec_sort(&object->functions, compare_symbols);
        object->was_read = true;
    }
    return object;
}

struct place symbols_find(struct symbols *symbols, pid_t pid, const char *command, uint64_t address)
{
    if (address >> 63) {
        if (!symbols->kernel)
            symbols->kernel = read_kernel();
        symbols->kernel_is_hidden = symbols->kernel->functions.count == 0;
        return (struct place){symbols->kernel->path, find_function(symbols->kernel, address)};
    }

    const struct process *process = pid > 0 ? find_process(symbols, pid) : NULL;
    if (!process || !process->command || strcmp(process->command, command) != 0)
        return (struct place){UNKNOWN, UNKNOWN};
    vec_for_each (struct mapping, mapping, &process->mappings) {
        if (address < mapping->start || address >= mapping->end)
            continue;
        if (!mapping->object)
            mapping->object = object_of(symbols, pid, mapping);
        return (struct place){mapping->object->path,
                              find_function(mapping->object, address - mapping->start + mapping->offset)};
    }
    return (struct place){UNKNOWN, UNKNOWN};
}

static void free_process(void *item)
{
    struct process *process = item;

    vec_free_items(&process->mappings);
    free(process->command);
    free(process);
}

void symbols_expire(struct symbols *symbols)
{
    symbols->round++;
}

static void free_object(void *item)
{
    struct object *object = item;

    vec_free_items(&object->functions);
    free(object->path);
    free(object->key);
    free(object);
}

void symbols_clear(struct symbols *symbols)
{
    tdestroy(symbols->processes, free_process);
    tdestroy(symbols->objects, free_object);
    if (symbols->kernel)
        free_object(symbols->kernel);
}
