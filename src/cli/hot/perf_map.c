#include "cli/hot/perf_map.h"

#include <ctype.h>

enum {
    CHUNK_BYTES = 65536
};

static int compare(const void *a, const void *b)
{
    const struct symbol *left = a;
    const struct symbol *right = b;

    return left->start + left->size <= right->start ? -1 : right->start + right->size <= left->start;
}

/* Java writes 0x before them. */
static bool take_number(char **rest, uint64_t *number)
{
    *rest += strspn(*rest, " \t");
    if (!isxdigit((unsigned char)**rest))
        return false;
    *number = strtoull(*rest, rest, 16);
    return **rest == ' ' || **rest == '\t';
}

static void add_line(struct perf_map *map, char *line)
{
    uint64_t start;
    uint64_t size;

    if (!take_number(&line, &start) || !take_number(&line, &size) || size == 0 || size > UINT64_MAX - start)
        return;
    line += strspn(line, " \t");

    size_t length = strnlen(line, PERF_MAP_NAME_BYTES);
    while (length > 0 && isspace((unsigned char)line[length - 1]))
        length--;
    if (length == 0)
        return;
    line[length] = '\0';

    struct symbol *symbol = symbol_new(start, size, line);
    for (struct symbol *earlier; (earlier = tree_add(&map->symbols, symbol, compare)) != symbol;
         free(earlier)) {
        tdelete(earlier, &map->symbols, compare);
        map->count--;
    }
    map->count++;
}

/* A line that is longer than a chunk is taken in pieces. */
bool perf_map_read(struct perf_map *map, int fd, size_t most)
{
    AUTO_FREE char *chunk = alloc_array(CHUNK_BYTES + 1, 1);

    while (map->taken < (off_t)PERF_MAP_MEGABYTES << 20 && map->count < most) {
        const ssize_t length = pread(fd, chunk, CHUNK_BYTES, map->taken);
        char *line = chunk;

        for (char *end; length > 0 && (end = memchr(line, '\n', (size_t)(chunk + length - line)));
             line = end + 1) {
            *end = '\0';
            add_line(map, line);
        }
        if (line == chunk && length < CHUNK_BYTES)
            return true;
        if (line == chunk)
            add_line(map, line);
        map->taken += line == chunk ? length : line - chunk;
    }
    return map->count < most;
}

struct symbol *perf_map_find(const struct perf_map *map, uint64_t address)
{
    return address == UINT64_MAX ? NULL
                                 : tree_find(&map->symbols, &(struct symbol){address, 1, NULL}, compare);
}

void perf_map_clear(struct perf_map *map)
{
    tdestroy(map->symbols, free);
    *map = (struct perf_map){0};
}
