/* collide PREFIX: prints two numbers that give the same instance id when they follow the prefix in a path. */
#include <err.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    SLOT_BITS = 22
};

/* Far apart, as paths that differ only in a few digits seldom collide. */
static uint32_t number_of(uint32_t index)
{
    return index * 2654435761U % 1000000007U;
}

static uint32_t id_of(const char *prefix, uint32_t index)
{
    char path[4096];
    uint32_t hash = 2166136261U;

    snprintf(path, sizeof(path), "%s%u", prefix, number_of(index));
    for (const char *at = path; *at; at++)
        hash = (hash ^ (unsigned char)*at) * 16777619U;
    return hash & INT32_MAX;
}

int main(int argc, char **argv)
{
    static uint32_t earlier[1 << SLOT_BITS];

    if (argc != 2)
        errx(EXIT_FAILURE, "usage: collide PREFIX");
    for (uint32_t index = 1; index < UINT32_MAX; index++) {
        const uint32_t id = id_of(argv[1], index);
        uint32_t *slot = &earlier[id % (1U << SLOT_BITS)];

        if (*slot && number_of(*slot) != number_of(index) && id_of(argv[1], *slot) == id)
            return printf("%u %u\n", number_of(*slot), number_of(index)) < 0;
        *slot = index;
    }
    return EXIT_FAILURE;
}
