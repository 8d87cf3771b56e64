#include "unit.h"

#include <fnmatch.h>

#include "sys/matcher.h"

static bool pattern_matches(char *pattern, const char *name)
{
    struct matcher matcher = {0};
    AUTO_CLEAR struct vec owners = {0};

    matcher_add(&matcher, pattern, pattern);
    matcher_owners_of_name(&matcher, name, managers_judge_name(name).kind, &owners);
    matcher_remove(&matcher, pattern);
    return owners.count > 0;
}

/* The definition, by trying every way. */
static bool matches_somehow(const char *pattern, const char *name)
{
    const char *name_rest = *name ? strchrnul(name + 1, '/') : name;

    if (strncmp(pattern, "/**/", strlen("/**/")) == 0)
        return matches_somehow(pattern + strlen("/**"), name) ||
               (*name && matches_somehow(pattern, name_rest));
    if (!*pattern || strcmp(pattern, "/") == 0 || !*name)
        return !*name && strlen(pattern) <= 1;

    const char *pattern_rest = strchrnul(pattern + 1, '/');
    AUTO_FREE char *part = alloc_format("%.*s", (int)(pattern_rest - pattern), pattern);
    AUTO_FREE char *folder = alloc_format("%.*s", (int)(name_rest - name), name);
    return fnmatch(part, folder, 0) == 0 && matches_somehow(pattern_rest, name_rest);
}

static char *random_path(const char *const *parts, size_t count, uint64_t longest)
{
    char *path = alloc_text("");

    for (uint64_t left = random_below(longest + 1); left > 0; left--)
        alloc_append(&path, "/%s", parts[random_below(count)]);
    return path;
}

TEST(a_glob_matches_as_its_definition_says)
{
    static const char *const parts[] = {"a", "b", "ab", "**", "**", "*", "a**", "?"};
    struct reason why;
    int matches = 0;

    for (int round = 0; round < 20 * ROUNDS; round++) {
        AUTO_FREE char *typed = random_path(parts, COUNT_OF(parts), 5);
        AUTO_FREE char *name = random_path(parts, 3, 6);

        alloc_append(&typed, !*typed || random_below(4) == 0 ? "/" : "");

        AUTO_FREE char *pattern = pattern_parse("/sys/fs/cgroup", typed, &why);
        const bool expected = matches_somehow(typed, name);
        assert_int_equal(pattern_matches(pattern, *name ? name : "/"), expected);
        assert_new_text(pattern_parse("/sys/fs/cgroup", pattern, &why), pattern);
        matches += expected;
    }
    assert_in_range(matches, ROUNDS, 19 * ROUNDS);
}

TEST(patterns_that_share_a_matcher_match_as_each_does_alone_while_others_come_and_go)
{
    static const char *const parts[] = {"a", "b", "ab", "**", "*", "a*", "?"};
    struct matcher matcher = {0};
    char *patterns[20] = {0};
    size_t matches = 0;

    for (int round = 0; round < 5 * ROUNDS; round++) {
        char **changed = &patterns[random_below(COUNT_OF(patterns))];
        AUTO_FREE char *typed = random_path(parts, COUNT_OF(parts), 4);
        AUTO_FREE char *name = random_path(parts, 3, 5);
        AUTO_CLEAR struct vec owners = {0};
        char *pattern = pattern_parse("/sys/fs/cgroup", *typed ? typed : "/", &(struct reason){""});
        bool is_new = true;
        size_t expected = 0;

        if (*changed)
            matcher_remove(&matcher, *changed);
        free(*changed);
        *changed = NULL;
        for (size_t i = 0; i < COUNT_OF(patterns); i++)
            is_new = is_new && (!patterns[i] || strcmp(patterns[i], pattern) != 0);
        if (is_new)
            matcher_add(&matcher, *changed = pattern, pattern);
        else
            free(pattern);
        matcher_owners_of_name(&matcher, *name ? name : "/", MANAGED_NONE, &owners);
        for (size_t i = 0; i < COUNT_OF(patterns); i++) {
            const bool is_match = patterns[i] && matches_somehow(patterns[i], name);

            assert_int_equal(vec_has(&owners, patterns[i]), is_match);
            expected += is_match;
        }
        assert_int_equal(owners.count, expected);
        matches += expected;
    }
    assert_true(matches > ROUNDS);
    for (size_t i = 0; i < COUNT_OF(patterns); i++) {
        if (patterns[i])
            matcher_remove(&matcher, patterns[i]);
        free(patterns[i]);
    }
    assert_null(matcher.root);
}

/* Trying every way would take 10^58 steps. */
TEST(many_double_stars_end)
{
    AUTO_FREE char *pattern = NULL;
    AUTO_FREE char *name = NULL;

    for (int i = 0; i < 100; i++) {
        alloc_append(&pattern, "/**/a");
        alloc_append(&name, "/a/a");
    }
    assert_true(pattern_matches(pattern, name));
    alloc_append(&pattern, "b");
    assert_false(pattern_matches(pattern, name));
}

TEST(a_cgroup_is_at_most_one_thing_and_a_service_has_none_inside)
{
    static const char *const parts[] = {"a.service",
                                        ".service",
                                        "_.service",
                                        "a.slice",
                                        "a.scope",
                                        "docker",
                                        "0123456789ab",
                                        "docker-0123456789ab.scope",
                                        "crio-conmon-0123456789ab",
                                        "libpod_parent",
                                        "libpod-0123456789ab",
                                        "kubepods",
                                        "pod1",
                                        "kubepods-pod1_2.slice",
                                        "kubepods-pod1.slice:x:0123456789ab",
                                        "a.slice::",
                                        "libpod_pod_.slice",
                                        "slurmstepd.scope",
                                        "job_",
                                        "job_7",
                                        "s0123456789ABC"};
    int found[4] = {0};

    for (int round = 0; round < 20 * ROUNDS; round++) {
        AUTO_FREE char *name = random_path(parts, COUNT_OF(parts), 4);
        AUTO_FREE char *unit = managers_unit(name);
        AUTO_FREE char *container = managers_container(name);
        AUTO_FREE char *pod = managers_pod(name);
        AUTO_FREE char *job = managers_job(name);
        const char *const all[] = {unit, container, pod, job};

        assert_true(!!unit + !!container + !!job <= 1 && (container || !pod));
        for (size_t i = 0; i < 4; i++) {
            assert_true(!all[i] || *all[i]);
            found[i] += all[i] != NULL;
        }
        alloc_append(&name, "/b.slice/b.service");
        assert_false((unit || container || job) && pattern_matches("services", name));
    }
    for (size_t i = 0; i < 4; i++)
        assert_true(found[i] > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_glob_matches_as_its_definition_says),
        cmocka_unit_test(patterns_that_share_a_matcher_match_as_each_does_alone_while_others_come_and_go),
        cmocka_unit_test(many_double_stars_end),
        cmocka_unit_test(a_cgroup_is_at_most_one_thing_and_a_service_has_none_inside),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
