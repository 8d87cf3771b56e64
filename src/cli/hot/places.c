#include "cli/hot/places.h"

#include <sys/time.h>
#include <sys/wait.h>

enum {
    /* Of the CPU's time for one name. A short name can stand for gigabytes. */
    DEMANGLE_MICROSECONDS = 50000,
    NAME_BYTES = 4096,
    /* After so many names that took too long, the rest stay as they are. */
    FAILURE_LIMIT = 20,
};

/* The C++ runtime's. */
char *demangle(const char *name, char *buffer, size_t *size, int *status) __asm__("__cxa_demangle");

static int compare(const void *a, const void *b)
{
    const struct place *left = a;
    const struct place *right = b;
    const int order = strcmp(left->function, right->function);

    return order ? order : strcmp(left->object, right->object);
}

const struct place *places_get(struct places *places, const char *object, const char *function,
                               enum code code)
{
    struct place *place =
        tree_find(&places->by_name, &(struct place){object, (char *)function, code, NULL}, compare);

    if (place)
        return place;
    place = ALLOC(struct place, object, alloc_text(function), code, NULL);
    vec_append(&places->all, place);
    return tree_add(&places->by_name, place, compare);
}

struct place *places_add_unnamed(struct places *places, const char *object)
{
    struct place *place = ALLOC(struct place, object, alloc_text(UNKNOWN), CODE_JIT, NULL);

    vec_append(&places->all, place);
    return place;
}

/* Writes each name with a NUL, or dies of one. */
__attribute__((noreturn)) static void write_demangled(const struct vec *mangled, size_t first, int fd)
{
    for (size_t i = first; i < mangled->count; i++) {
        const char *name = ((const struct place *)mangled->items[i])->function;
        int status;

        setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_usec = DEMANGLE_MICROSECONDS}, NULL);

        const char *ending = strchrnul(name, '@');
        AUTO_FREE char *bare = alloc_format("%.*s", (int)(ending - name), name);
        AUTO_FREE char *plain = demangle(bare, NULL, NULL, &status);
        dprintf(fd, "%s%s%c", plain && strlen(plain) < NAME_BYTES ? plain : bare, ending, '\0');
    }
    _exit(EXIT_SUCCESS);
}

/* The names are anyone's choice, so a child does the work. Returns the first that it has not done. */
static size_t demangle_from(const struct vec *mangled, size_t next)
{
    int fds[2];
    const pid_t child = pipe(fds) < 0 ? -1 : fork();

    if (child < 0)
        return mangled->count;
    if (child == 0)
        write_demangled(mangled, next, fds[1]);
    close(fds[1]);

    FILE *names = alloc_checked(fdopen(fds[0], "r"));
    AUTO_FREE char *name = NULL;
    for (size_t size = 0; next < mangled->count && getdelim(&name, &size, '\0', names) > 0 && !feof(names);) {
        struct place *place = mangled->items[next++];

        free(place->function);
        place->function = alloc_text(name);
    }
    fclose(names);
    waitpid(child, NULL, 0);
    return next;
}

void places_demangle(struct places *places)
{
    AUTO_CLEAR struct vec mangled = {0};

    tree_clear(&places->by_name);
    vec_for_each (const struct place, place, &places->all)
        if (strncmp(place->function, "_Z", strlen("_Z")) == 0)
            vec_append(&mangled, place);
    for (size_t next = 0, failures = 0; next < mangled.count && failures < FAILURE_LIMIT; failures++)
        next = demangle_from(&mangled, next) + 1;
}

void places_clear(struct places *places)
{
    tree_clear(&places->by_name);
    vec_for_each (struct place, place, &places->all)
        free(place->function);
    vec_free_items(&places->all);
}
