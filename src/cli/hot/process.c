#include "cli/hot/process.h"

#include <elf.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#define VDSO "[vdso]"

/* The first mapping that ends above the address. */
static size_t first_above(const struct process *process, uint64_t address)
{
    size_t low = 0;

    for (size_t high = process->mapping_count; low < high;) {
        const size_t middle = low + (high - low) / 2;

        if (process->mappings[middle].end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void insert(struct process *process, struct mapping mapping)
{
    const size_t first = first_above(process, mapping.start);
    struct mapping pieces[3];
    size_t count = 0;
    size_t end = first;

    while (end < process->mapping_count && process->mappings[end].start < mapping.end)
        end++;
    if (end > first && process->mappings[first].start < mapping.start) {
        pieces[count] = process->mappings[first];
        pieces[count++].end = mapping.start;
    }
    pieces[count++] = mapping;
    if (end > first && process->mappings[end - 1].end > mapping.end) {
        pieces[count] = process->mappings[end - 1];
        pieces[count].offset = mapping_offset_of(&pieces[count], mapping.end);
        pieces[count++].start = mapping.end;
    }

    const size_t after = process->mapping_count - end;
    process->mappings = alloc_resize(process->mappings, process->mapping_count + count, sizeof(mapping));
    memmove(process->mappings + first + count, process->mappings + end, after * sizeof(mapping));
    memcpy(process->mappings + first, pieces, count * sizeof(mapping));
    process->mapping_count = first + count + after;
}

static bool has_file(const char *path)
{
    for (const char *const *start =
             (const char *const[]){"//anon", "/dev/zero", "/anon_hugepage", "/SYSV", NULL};
         *start; start++)
        if (text_after(path, *start))
            return false;
    return *path == '/' || strcmp(path, VDSO) == 0;
}

void process_map(struct process *process, struct mapping mapping, uint64_t device, uint64_t inode,
                 const char *path)
{
    /* A program of 32 bits has another vDSO than this one. */
    const bool is_foreign = strcmp(path, VDSO) == 0 && mapping.end <= UINT32_MAX;

    mapping.object =
        has_file(path) ? objects_get(process->objects, device, inode, is_foreign ? "[vdso32]" : path) : NULL;
    if (mapping.end > mapping.start)
        insert(process, mapping);
}

static void take_line(struct process *process, char *line)
{
    struct mapping mapping = {0};
    unsigned int major;
    unsigned int minor;
    uint64_t inode;
    char rights[5];
    int path;

    line[strcspn(line, "\n")] = '\0';
    if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %x:%x %" SCNu64 " %n", &mapping.start,
               &mapping.end, rights, &mapping.offset, &major, &minor, &inode, &path) == 7 &&
        strchr(rights, 'x'))
        process_map(process, mapping, makedev(major, minor), inode, line + path);
}

/* The main thread may have exited, and then has no mappings. */
void process_read(struct process *process, pid_t thread)
{
    const pid_t number = proc_number_of(process->pid);
    AUTO_FREE char *path =
        alloc_format("/proc/%d/task/%d/maps", number, number == process->pid ? thread : number);
    AUTO_FREE char *line = NULL;
    struct proc_stat stat;

    if (!proc_read_stat(number, number, &stat))
        return;
    memcpy(process->command, stat.name, sizeof(stat.name));

    FILE *file = fopen(path, "re");
    if (!file)
        return;
    for (size_t size = 0; getline(&line, &size, file) > 0;)
        take_line(process, line);
    fclose(file);
}

void process_copy_mappings(struct process *process, const struct process *from)
{
    for (size_t i = 0; i < from->mapping_count; i++) {
        struct mapping mapping = from->mappings[i];

        mapping.was_tried = false;
        insert(process, mapping);
    }
}

void process_unmap_all(struct process *process)
{
    if (process->jit)
        jit_close(process->jit);
    free(process->mappings);
    process->jit = NULL;
    process->mappings = NULL;
    process->mapping_count = 0;
}

static bool leads_to(const char *link, const char *path)
{
    char target[PATH_MAX] = "";

    return readlink(link, target, sizeof(target) - 1) > 0 && strlen(target) >= strlen(path) &&
           strcmp(target + strlen(target) - strlen(path), path) == 0;
}

/*
 * The path is anyone's choice, so only a plain file with that inode is opened. overlayfs may give a file
 * other upper bits, or another number altogether.
 */
static int open_file(const char *path, const struct object *object, bool is_link_of_mapping)
{
    const int found = open(path, O_PATH | O_CLOEXEC);
    struct stat status;

    if (found < 0)
        return -1;

    AUTO_FREE char *again = alloc_format("/proc/self/fd/%d", found);
    const bool is_it = fstat(found, &status) == 0 && S_ISREG(status.st_mode) &&
                       ((uint32_t)status.st_ino == (uint32_t)object->inode ||
                        (is_link_of_mapping && leads_to(path, object->path)));
    const int fd = is_it ? open(again, O_RDONLY | O_NONBLOCK | O_CLOEXEC) : -1;
    close(found);
    return fd;
}

/* Every process has the same one. */
static int open_vdso(void)
{
    const Elf64_Ehdr *header =
        (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR); /* NOLINT(performance-no-int-to-ptr) */
    const int fd = header ? memfd_create(VDSO, MFD_CLOEXEC) : -1;

    if (fd < 0 || write(fd, header, header->e_shoff + (size_t)header->e_shnum * header->e_shentsize) > 0)
        return fd;
    close(fd);
    return -1;
}

/*
 * The first link also leads to a file that has been replaced, but only root may follow it. A process that has
 * gone most likely had the root of its parent.
 */
static int open_object(const struct process *process, const struct mapping *mapping)
{
    const struct object *object = mapping->object;
    const pid_t number = proc_number_of(process->pid);
    AUTO_FREE_ITEMS struct vec paths = {0};
    int fd = -1;

    if (*object->path != '/')
        return strcmp(object->path, VDSO) == 0 ? open_vdso() : -1;
    vec_append(&paths,
               alloc_format("/proc/%d/map_files/%" PRIx64 "-%" PRIx64, number, mapping->start, mapping->end));
    vec_append(&paths, alloc_format("/proc/%d/root%s", number, object->path));
    vec_append(&paths, alloc_format("/proc/%d/root%s", proc_number_of(process->parent), object->path));
    vec_append(&paths, alloc_text(object->path));
    for (size_t i = 0; i < paths.count && fd < 0; i++)
        fd = open_file(paths.items[i], object, i == 0);
    return fd;
}

const struct mapping *process_find_mapping(struct process *process, uint64_t address)
{
    const size_t place = first_above(process, address);

    if (place == process->mapping_count || process->mappings[place].start > address)
        return NULL;

    struct mapping *mapping = &process->mappings[place];
    /* A process that has just exited must not cost the others their names. */
    const int fd = mapping->object && !mapping->object->was_read && !mapping->was_tried
                       ? open_object(process, mapping)
                       : -1;
    mapping->was_tried = true;
    if (fd >= 0) {
        objects_read(process->objects, mapping->object, fd);
        close(fd);
    }
    return mapping;
}

const struct place *process_find_place(struct process *process, const struct mapping *mapping,
                                       uint64_t address)
{
    if (!mapping)
        return places_get(&process->objects->places, UNKNOWN, UNKNOWN, CODE_NATIVE);
    /* .NET keeps its code in a memfd. */
    if (mapping->object &&
        (mapping->object->functions.count > 0 || !text_after(mapping->object->path, "/memfd:")))
        return objects_find(process->objects, mapping->object, mapping_offset_of(mapping, address));
    if (!process->jit)
        process->jit = jit_open(process->jits, process->pid, proc_number_of(process->pid));
    return jit_find(process->jit, address);
}
