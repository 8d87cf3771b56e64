/* perf's syntax: lists, and the terms of a PMU in a made-up sysfs. */
#include "unit.h"

#include <ftw.h>
#include <inttypes.h>
#include <sys/stat.h>

#include "events/list.h"
#include "events/sysfs.h"

static char sysfs[] = "/tmp/pmdapapi.sysfs.XXXXXX";
static struct host *host;
static struct pmu_match box;
static struct reason why;

static void put(const char *path, const char *text)
{
    for (const char *slash = path; (slash = strchr(slash, '/')); slash++) {
        AUTO_FREE char *folder = alloc_format("%.*s", (int)(slash - path), path);

        mkdir(folder, 0700);
    }

    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fprintf(file, "%s\n", text);
    fclose(file);
}

#define BOX "bus/event_source/devices/uncore_box/"

static int make_sysfs(UNUSED void **state)
{
    assert_true(mkdtemp(sysfs) && chdir(sysfs) == 0);
    put("devices/system/cpu/online", "0");
    put(BOX "type", "20");
    put(BOX "cpumask", "0");
    put(BOX "format/event", "config:0-7,32-35");
    put(BOX "format/inv", "config:23");
    put(BOX "format/filter", "config1:4-63");
    put(BOX "format/match", "config2:0-15");
    put(BOX "events/lines", "event=0x104,filter=3");
    put(BOX "events/lines.scale", "6.103515625e-5");
    put(BOX "events/lines.unit", "MiB");
    put(BOX "events/hits", "event=2,match=?");
    assert_int_equal(host_open(&host, sysfs, &why), 0);
    return !sysfs_match(host, "BOX", &box);
}

static int remove_entry(const char *path, UNUSED const struct stat *status, UNUSED int type,
                        UNUSED struct FTW *place)
{
    return remove(path);
}

static int remove_sysfs(UNUSED void **state)
{
    vec_clear(&box.pmus);
    host_close(host);
    return nftw(sysfs, remove_entry, 8, FTW_DEPTH);
}

/* Returns the name, for the caller to free. */
static char *assert_reads_back(const char *terms, struct encoding expected, double weight)
{
    struct event *typed = sysfs_make(&box, terms, &why);
    assert_non_null(typed);

    struct event *named = sysfs_make_by_name(&box, typed->name + strlen("pmu.uncore_box."), &why);
    assert_non_null(named);
    assert_string_equal(named->name, typed->name);
    assert_true(encoding_equal(&typed->operands[0].encoding, &expected));
    assert_true(encoding_equal(&named->operands[0].encoding, &expected));
    assert_true(typed->operands[0].weight == weight && named->operands[0].weight == weight);

    char *name = alloc_text(typed->name);
    event_free(typed);
    event_free(named);
    return name;
}

static uint64_t random_field(int bits)
{
    return random_below(3) == 0 ? 0 : random_below(UINT64_C(1) << bits);
}

TEST(each_encoding_has_one_name_that_reads_back_to_it)
{
    for (int round = 0; round < ROUNDS; round++) {
        const uint64_t event = random_field(12);
        const uint64_t inv = random_field(1);
        const uint64_t filter = random_field(60);
        const uint64_t match = random_field(16);
        const struct encoding expected = {20, MODE_ALL, (event & 0xff) | event >> 8 << 32 | inv << 23,
                                          filter << 4, match};
        AUTO_FREE char *terms =
            alloc_format("event=0x%" PRIx64 ",inv=%" PRIu64 ",filter=%" PRIu64 ",match=%" PRIu64, event, inv,
                         filter, match);
        AUTO_FREE char *other =
            alloc_format("MATCH = 0X%" PRIX64 ", name='a,b',,r%" PRIx64 ",period=9,config1=%" PRIu64, match,
                         expected.config, filter << 4);
        AUTO_FREE char *scaled = alloc_format("lines,%s", terms);
        AUTO_FREE char *name = assert_reads_back(terms, expected, 1);

        assert_new_text(assert_reads_back(other, expected, 1), name);
        free(assert_reads_back(scaled, expected, 64));
    }
}

TEST(terms_override_those_of_a_named_event_and_fill_in_its_parameters)
{
    assert_new_text(
        assert_reads_back("Lines,filter=3", (struct encoding){20, MODE_ALL, 0x100000004, 0x30, 0}, 64),
        "pmu.uncore_box.lines");
    assert_new_text(
        assert_reads_back("filter=0,lines,inv", (struct encoding){20, MODE_ALL, 0x100800004, 0, 0}, 64),
        "pmu.uncore_box.lines__config_0x100800004__config1_0x0");
    assert_new_text(assert_reads_back("hits,match=0", (struct encoding){20, MODE_ALL, 2, 0, 0}, 1),
                    "pmu.uncore_box.config_0x2");
}

TEST(bad_terms_are_refused_with_their_cause)
{
    static const char *const cases[][2] = {
        {"event=0x1000", "too wide for its field, which has 12 bits"},
        {"inv=2", "too wide"},
        {"config=0x10000000000000000", "too wide"},
        {"event=-1", "not a number"},
        {"event=", "not a number"},
        {"event=1,event=2", "contradicts"},
        {"umask=1", "no event or term 'umask'; its terms are event, filter, inv, match, config"},
        {"hits,inv", "needs a value"},
        {"name=x", "no event or term between"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_null(sysfs_make(&box, cases[i][0], &why));
        assert_non_null(strstr(why.text, cases[i][1]));
    }
}

TEST(a_list_splits_into_the_words_that_it_was_made_of)
{
    static const char *const samples[] = {"cs",       "PAPI_TOT_INS:u",    "cpu/event=1, umask=2/u",
                                          "msr/tsc/", "{a, b}:k",          "{cpu/a,b/,c}",
                                          "sched:*",  "cpu/name='a/b,c'/", "net:::lo:rx:bytes"};
    static const char *const gaps[] = {",", " ", ", ", "\r\n", "\t,,"};

    for (int round = 0; round < ROUNDS; round++) {
        AUTO_CLEAR struct vec put_in = {0};
        AUTO_CLEAR struct vec words = {0};
        AUTO_FREE char *text = alloc_text(round % 2 ? "\xef\xbb\xbf" : " ");

        for (uint64_t count = random_below(8); count > 0; count--) {
            const char *word = samples[random_below(COUNT_OF(samples))];

            vec_append(&put_in, word);
            alloc_append(&text, "%s%s", word, gaps[random_below(COUNT_OF(gaps))]);
        }
        assert_int_equal(list_split(text, &words, &why), 0);
        assert_int_equal(words.count, put_in.count);
        vec_for_each (const char, word, &words) {
            assert_string_equal(word, put_in.items[word_index]);
            assert_int_equal(list_check_word(word, &why), 0);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_encoding_has_one_name_that_reads_back_to_it),
        cmocka_unit_test(terms_override_those_of_a_named_event_and_fill_in_its_parameters),
        cmocka_unit_test(bad_terms_are_refused_with_their_cause),
        cmocka_unit_test(a_list_splits_into_the_words_that_it_was_made_of),
    };

    return cmocka_run_group_tests(tests, make_sysfs, remove_sysfs);
}
