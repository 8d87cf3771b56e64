#include "unit.h"

#include <unistd.h>

#include "pmda/ids.h"

/* Enough for a dozen collisions. */
enum {
    NAME_COUNT = 5000
};

static char names[NAME_COUNT][16];
static uint32_t numbers[NAME_COUNT];
static char path[] = "/tmp/pmdapapi.ids.XXXXXX";

static int save_many(__attribute__((unused)) void **state)
{
    struct reason why;

    close(mkstemp(path));

    struct ids *ids = ids_load(path);
    for (size_t i = 0; i < NAME_COUNT; i++) {
        snprintf(names[i], sizeof(names[i]), "E%zu_%u", i, (unsigned int)random_below(100000));
        ids_keep(ids, names[i]);
        numbers[i] = ids_of(ids, names[i]);
    }

    const int error = ids_save(ids, &why);
    ids_free(ids);
    return error;
}

static int remove_file(__attribute__((unused)) void **state)
{
    return unlink(path);
}

/* Asks in the opposite order, which settles each collision the other way unless the file tells. */
static size_t count_changed(const char *file)
{
    struct ids *ids = ids_load(file);
    size_t changed = 0;

    for (size_t i = NAME_COUNT; i-- > 0;) {
        const uint32_t id = ids_of(ids, names[i]);

        assert_in_range(id, IDS_FIRST, IDS_END - 1);
        assert_string_equal(ids_name(ids, id), names[i]);
        changed += id != numbers[i];
    }
    ids_free(ids);
    return changed;
}

TEST(the_file_settles_collisions)
{
    assert_int_equal(count_changed(path), 0);
}

TEST(without_the_file_only_collisions_change)
{
    assert_in_range(count_changed("/nonexistent"), 2, NAME_COUNT / 50);
}

TEST(a_file_cut_anywhere_still_loads)
{
    for (off_t size = 60000; size > 0; size -= 1 + (off_t)random_below(10000)) {
        assert_int_equal(truncate(path, size), 0);
        assert_in_range(count_changed(path), 0, NAME_COUNT / 50);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_file_settles_collisions),
        cmocka_unit_test(without_the_file_only_collisions_change),
        cmocka_unit_test(a_file_cut_anywhere_still_loads),
    };

    return cmocka_run_group_tests(tests, save_many, remove_file);
}
