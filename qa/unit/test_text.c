#include "unit.h"

#include <regex.h>

#include "events/mode.h"
#include "events/name.h"
#include "sys/cpu_list.h"
#include "util/reason.h"
#include "util/text.h"

TEST(spellings_map_to_the_documented_names)
{
    static const char *const pairs[][2] = {
        {"PAPI_TOT_INS", "TOT_INS"},
        {"perf::BRANCH-LOADS", "perf.BRANCH.LOADS"},
        {"FP_ARITH:128B_PACKED_DOUBLE", "FP_ARITH__128B_PACKED_DOUBLE"},
        {"PAPI_TOT_INS:u", "TOT_INS__u"},
        {"perf_raw::r0011", "perf_raw.r0011"},
        {"perf::sched:sched_switch", "perf.sched__sched_switch"},
        {"net:::lo:rx:bytes", "net.lo.rx.bytes"},
        {"nvml:::Tesla V100:device_0:1/s", "nvml.Tesla.V100.device_0_1_s"},
    };

    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        assert_new_text(name_from_spelling(pairs[i][0]), pairs[i][1]);
}

TEST(any_spelling_gives_a_legal_name)
{
    regex_t legal;
    char spelling[24];

    regcomp(&legal, "^[A-Za-z][A-Za-z0-9_]*(\\.[A-Za-z][A-Za-z0-9_]*)*$", REG_EXTENDED | REG_NOSUB);
    for (int round = 0; round < ROUNDS; round++) {
        random_text(spelling, sizeof(spelling), round % 2 ? "aZ09_:::-. =" : NULL);

        char *name = name_from_spelling(spelling);
        assert_int_equal(regexec(&legal, name, 0, NULL, 0), 0);
        free(name);
    }
    regfree(&legal);
}

TEST(the_distance_of_names_is_a_metric)
{
    char a[8];
    char b[8];
    char c[8];

    assert_int_equal(name_distance("TOT_INSS", "tot_ins"), 1);
    assert_int_equal(name_distance("kitten", "sitting"), 3);
    for (int round = 0; round < ROUNDS; round++) {
        random_text(a, sizeof(a), "abAB");
        random_text(b, sizeof(b), "abAB");
        random_text(c, sizeof(c), "abAB");
        assert_int_equal(name_distance(a, b), name_distance(b, a));
        assert_int_equal(name_distance(a, b) == 0, strcasecmp(a, b) == 0);
        assert_true(name_distance(a, c) <= name_distance(a, b) + name_distance(b, c));
    }
}

TEST(modes_come_off_a_name)
{
    static const struct {
        const char *name;
        const char *rest;
        int mode;
    } cases[] = {
        {"E", "E", MODE_ALL},         {"E__U", "E", MODE_USER},   {"E__k__MASK", "E__MASK", MODE_KERNEL},
        {"E__u__k", "E", MODE_ALL},   {"E__k_0", "E", MODE_USER}, {"E__u_0__k_0", "E", 0},
        {"E__uk", "E__uk", MODE_ALL},
    };
    char name[32];

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        snprintf(name, sizeof(name), "%s", cases[i].name);
        assert_int_equal(mode_take(name), cases[i].mode);
        assert_string_equal(name, cases[i].rest);
    }
}

TEST(quoted_text_is_one_printable_line)
{
    char text[200];

    for (int round = 0; round < ROUNDS; round++) {
        random_text(text, sizeof(text), NULL);

        const struct quoted quoted = reason_quote(text);
        for (const char *at = quoted.text; *at; at++)
            assert_in_range(*at, ' ', '~');
        assert_ptr_equal(strchr(quoted.text + 1, '\''), quoted.text + strlen(quoted.text) - 1);
    }
}

TEST(splitting_keeps_every_other_character)
{
    char text[40];

    for (int round = 0; round < ROUNDS; round++) {
        struct vec words = {0};
        size_t letters = 0;

        random_text(text, sizeof(text), "aa, \t\r\n");
        for (const char *at = text; *at; at++)
            letters += *at == 'a';
        text_split(text, &words);
        vec_for_each (const char, word, &words) {
            assert_true(*word && strspn(word, "a") == strlen(word));
            letters -= strlen(word);
        }
        assert_int_equal(letters, 0);
        vec_clear(&words);
    }
}

TEST(numbers_are_whole_and_in_range)
{
    static const char *const bad[] = {"",    "-1",   "+1",         " 1",
                                      "1.5", "0x10", "4294967296", "99999999999999999999"};
    uint32_t number;

    assert_true(text_to_u32("4294967295", &number) && number == UINT32_MAX);
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_false(text_to_u32(bad[i], &number));
}

TEST(the_hash_is_fnv_1a)
{
    assert_int_equal(text_hash("a"), 0xe40c292c);
    assert_int_equal(text_hash("foobar"), 0xbf9cf968);
}

/* A second hash that is much like the first fails for about one of ten such pairs. */
TEST(the_second_hash_tells_apart_what_the_first_does_not)
{
    enum {
        SLOTS = 1 << 18
    };
    char text[32];
    char other[32];

    for (unsigned int prefix = 0; prefix < 64; prefix++) {
        AUTO_FREE uint32_t *earlier = alloc_array(SLOTS, sizeof(*earlier));
        uint32_t *slot = earlier;
        uint32_t number = 0;

        do {
            *slot = number;
            number = 1 + (uint32_t)random_below(1000000000);
            snprintf(text, sizeof(text), "/%u/job_%u", prefix, number);
            slot = &earlier[text_hash(text) % SLOTS];
            snprintf(other, sizeof(other), "/%u/job_%u", prefix, *slot);
        } while (*slot == number || text_hash(text) != text_hash(other));
        assert_int_not_equal(text_second_hash(text), text_second_hash(other));
    }
}

TEST(a_printed_cpu_list_parses_back)
{
    for (int round = 0; round < ROUNDS; round++) {
        struct cpu_list cpus = {0};
        struct cpu_list parsed;
        char text[128] = "";

        for (uint64_t ranges = 1 + random_below(8); ranges > 0; ranges--) {
            const int first = (int)random_below(CPU_LIMIT - 4);
            const int last = first + (int)random_below(4);

            sprintf(text + strlen(text), first == last ? "%s%d" : "%s%d-%d", *text ? "," : "", first, last);
            for (int cpu = first; cpu <= last; cpu++)
                cpu_list_add(&cpus, cpu);
        }
        assert_int_equal(cpu_list_parse(&parsed, text), 0);
        assert_true(memcmp(parsed.bits, cpus.bits, sizeof(cpus.bits)) == 0 && parsed.end == cpus.end);
    }
}

TEST(a_bad_cpu_list_changes_nothing)
{
    static const char *const bad[] = {"3-1", "0,", "-1", "0-", "8192", "0 1", "x"};
    struct cpu_list cpus = {0};

    cpu_list_add(&cpus, 5);
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        assert_int_equal(cpu_list_parse(&cpus, bad[i]), -EINVAL);
        assert_int_equal(cpu_list_next(&cpus, 0), 5);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(spellings_map_to_the_documented_names),
        cmocka_unit_test(any_spelling_gives_a_legal_name),
        cmocka_unit_test(the_distance_of_names_is_a_metric),
        cmocka_unit_test(modes_come_off_a_name),
        cmocka_unit_test(quoted_text_is_one_printable_line),
        cmocka_unit_test(splitting_keeps_every_other_character),
        cmocka_unit_test(numbers_are_whole_and_in_range),
        cmocka_unit_test(the_hash_is_fnv_1a),
        cmocka_unit_test(the_second_hash_tells_apart_what_the_first_does_not),
        cmocka_unit_test(a_printed_cpu_list_parses_back),
        cmocka_unit_test(a_bad_cpu_list_changes_nothing),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
