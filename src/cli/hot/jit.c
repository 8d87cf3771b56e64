#include "cli/hot/jit.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "cli/proc.h"

#define JIT_OBJECT "[jit]"
/* The start of a process is known to a tick, and the clock may have been set since. */
#define TIME_SLACK (2 * SECOND)

enum {
    UNNAMED_LIMIT = 1 << 16,
    /* Of all maps, at about 100 bytes each. */
    NAME_LIMIT = 1000000,
    ALL_MAPS_MEGABYTES = 4 * PERF_MAP_MEGABYTES,
};

struct unnamed {
    uint64_t address;
    struct place *place;
};

struct jit {
    struct jits *jits;
    pid_t pid;
    int folder; /* its /tmp, which outlasts it; or -1 */
    char *name;
    uid_t owner;
    uint64_t began_on;
    struct perf_map map;
    off_t bytes_read; /* with those of the files that were replaced */
    ino_t inode;      /* that the map was read from, or 0 */
    uint64_t read_in; /* the round, plus 1 */
    void *unnamed;
};

/* The last number of a line of the process's status. */
static long last_number(const char *status, const char *key, long otherwise)
{
    const char *line = strstr(status, key);
    const char *end = line ? strchrnul(line + 1, '\n') : NULL;
    const char *tab = line ? memrchr(line, '\t', (size_t)(end - line)) : NULL;

    return tab ? strtol(tab, NULL, 10) : otherwise;
}

struct jit *jit_open(struct jits *jits, pid_t pid, pid_t number)
{
    AUTO_FREE char *path = alloc_format("/proc/%d/root/tmp", number);
    struct proc_stat stat = {0};
    char status[16384];

    file_read(status, sizeof(status), "/proc/%d/status", number);
    proc_read_stat(number, 0, &stat);
    /* A link would lead out of a container. */
    return ALLOC(struct jit, .jits = jits, .pid = pid,
                 .folder = *status ? open(path, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC) : -1,
                 .name = alloc_format("perf-%ld.map", last_number(status, "\nNSpid:", pid)),
                 .owner = (uid_t)last_number(status, "\nUid:", 0),
                 .began_on = clock_now() + clock_epoch_offset() - clock_since_boot() + stat.start);
}

/* Why the file is not to be read, or NULL. Any user can leave one with that name. */
static const char *judge(const struct jit *jit, const struct stat *status)
{
    if (!S_ISREG(status->st_mode))
        return "it is no plain file";
    if (status->st_uid != jit->owner && status->st_uid != 0)
        return "it belongs to another user";
    if ((uint64_t)status->st_mtim.tv_sec * SECOND + TIME_SLACK < jit->began_on)
        return "it is older than the process";
    if (status->st_size > (off_t)PERF_MAP_MEGABYTES << 20)
        return "it has more than 64 MB";
    if (jit->jits->bytes - jit->map.taken + status->st_size > (off_t)ALL_MAPS_MEGABYTES << 20)
        return "the maps of all processes have more than 256 MB";
    if (jit->bytes_read > (off_t)ALL_MAPS_MEGABYTES << 20)
        return "it has been written anew too often";
    return NULL;
}
_Static_assert(PERF_MAP_MEGABYTES == 64 && ALL_MAPS_MEGABYTES == 256, "as the sentences say");

static void refuse(const struct jit *jit, const char *how, const char *why)
{
    if (!jit->jits->refusal)
        jit->jits->refusal =
            alloc_format("The %s of process %d was not read%s, as %s.", jit->name, jit->pid, how, why);
}

static void drop_map(struct jit *jit)
{
    jit->jits->bytes -= jit->map.taken;
    jit->jits->names -= jit->map.count;
    perf_map_clear(&jit->map);
}

static void take_file(struct jit *jit, int found, const struct stat *status, bool is_last)
{
    AUTO_FREE char *path = alloc_format("/proc/self/fd/%d", found);
    const int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    struct jits *jits = jit->jits;

    if (fd < 0)
        return;
    /* Java writes the whole file again each time that it is asked to. */
    if (is_last || status->st_ino != jit->inode || status->st_size < jit->map.taken)
        drop_map(jit);

    const struct perf_map before = jit->map;
    if (!perf_map_read(&jit->map, fd, before.count + NAME_LIMIT - MIN(jits->names, NAME_LIMIT)))
        refuse(jit, " whole", "the maps have more than a million names");
    jits->names += jit->map.count - before.count;
    jits->bytes += jit->map.taken - before.taken;
    jit->bytes_read += jit->map.taken - before.taken;
    jit->inode = status->st_ino;
    close(fd);
}

/* O_PATH opens no device and waits for no pipe. */
static void read_map(struct jit *jit, bool is_last)
{
    const int found = jit->folder < 0 ? -1 : openat(jit->folder, jit->name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
    struct stat status;

    jit->read_in = jit->jits->round + 1;
    if (found < 0)
        return;

    const char *refusal = fstat(found, &status) < 0 ? "it cannot be looked at" : judge(jit, &status);
    if (!refusal && (is_last || status.st_size != jit->map.taken || status.st_ino != jit->inode))
        take_file(jit, found, &status, is_last);
    else if (refusal)
        refuse(jit, "", refusal);
    close(found);
}

static const struct place *find_named(const struct jit *jit, uint64_t address)
{
    struct symbol *symbol = perf_map_find(&jit->map, address);

    if (symbol && !symbol->place)
        symbol->place = places_get(jit->jits->places, JIT_OBJECT, symbol->name, CODE_JIT);
    return symbol ? symbol->place : NULL;
}

static int compare_addresses(const void *a, const void *b)
{
    const uint64_t left = ((const struct unnamed *)a)->address;
    const uint64_t right = ((const struct unnamed *)b)->address;

    return COMPARE(left, right);
}

const struct place *jit_find(struct jit *jit, uint64_t address)
{
    struct jits *jits = jit->jits;

    if (jit->read_in != jits->round + 1)
        read_map(jit, false);

    const struct place *named = find_named(jit, address);
    const struct unnamed *unnamed =
        named ? NULL : tree_find(&jit->unnamed, &(struct unnamed){address, NULL}, compare_addresses);
    if (named || unnamed)
        return named ? named : unnamed->place;
    if (jits->unnamed == UNNAMED_LIMIT)
        return places_get(jits->places, JIT_OBJECT, UNKNOWN, CODE_JIT);
    jits->unnamed++;
    unnamed =
        tree_add(&jit->unnamed, ALLOC(struct unnamed, address, places_add_unnamed(jits->places, JIT_OBJECT)),
                 compare_addresses);
    return unnamed->place;
}

void jit_close(struct jit *jit)
{
    struct jits *jits = jit->jits;
    AUTO_FREE_ITEMS struct vec all = {0};

    tree_list(jit->unnamed, &all);
    tree_clear(&jit->unnamed);
    if (all.count > 0)
        read_map(jit, true);
    vec_for_each (struct unnamed, unnamed, &all) {
        const struct place *named = find_named(jit, unnamed->address);

        unnamed->place->later = named ? named : places_get(jits->places, JIT_OBJECT, UNKNOWN, CODE_JIT);
    }
    jits->lacks_map = jits->lacks_map || jit->inode == 0;
    drop_map(jit);
    if (jit->folder >= 0)
        close(jit->folder);
    free(jit->name);
    free(jit);
}
