/* cmocka, and seeded random input for the property tests. */
#pragma once

#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define TEST(name) static void name(__attribute__((unused)) void **state)

enum {
    ROUNDS = 2000
};

/* xorshift64, from a fixed seed. */
static inline uint64_t random_below(uint64_t limit)
{
    static uint64_t state = 20261225;

    state ^= state << 13;
    state ^= state >> 7;
    state ^= state << 17;
    return state % limit;
}

/* Fills `text` with up to size - 1 characters of the alphabet, or of any byte but NUL if that is NULL. */
static inline void random_text(char *text, size_t size, const char *alphabet)
{
    const size_t length = random_below(size);

    for (size_t i = 0; i < length; i++)
        text[i] = (char)(alphabet ? alphabet[random_below(strlen(alphabet))] : (char)(1 + random_below(255)));
    text[length] = '\0';
}

/* Frees `actual`. */
static inline void assert_new_text(char *actual, const char *expected)
{
    assert_string_equal(actual, expected);
    free(actual);
}
