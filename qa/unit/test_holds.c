/* Holds, and events that last while a client is connected. */
#include "machine.h"

static int try_hold(const char *list)
{
    reconcile_begin_request(collector);
    return collector_hold(collector, list, &why);
}

static int try_release(const char *list)
{
    reconcile_begin_request(collector);
    return collector_release(collector, list, &why);
}

TEST(hardware_events_count_exactly_while_no_hold_is_left_and_keep_their_totals)
{
    static const char *const names[] = {"x", "y", "z"};
    bool is_held[3] = {false};
    uint64_t free_time = 0;

    start_machine("0-1", 4);
    enable("abu");

    const size_t all_open = fake_kernel.open;
    for (int round = 0; round < 200; round++) {
        const size_t which = random_below(3);
        const bool holds = random_below(3) == 0;

        assert_int_equal((holds ? try_hold : try_release)(names[which]),
                         holds || is_held[which] ? 0 : -ENOENT);
        is_held[which] = holds;
        idle_for(SECOND);
        begin_fetch();
        assert_true(total_of('u') >= 2.0L * 21 * SECOND * (round + 1));
        if (is_held[0] || is_held[1] || is_held[2]) {
            assert_true(total_of('a') < 0 && total_of('b') < 0);
            assert_non_null(text_after(state_of('a'), "held by "));
            assert_int_equal(fake_kernel.open, all_open - 4);
        } else {
            free_time += SECOND;
            assert_in_range((uint64_t)total_of('a'), 2 * free_time, 2 * free_time + MILLISECOND);
        }
    }
}

TEST(a_list_of_holds_applies_wholly_or_not_at_all)
{
    char *many = alloc_text("");

    start_machine("0", 4);
    assert_int_equal(try_hold("one"), 0);
    assert_int_equal(try_hold("two 0"), -ESRCH);
    assert_int_equal(try_hold(" , "), -EINVAL);
    assert_int_equal(try_hold("two %31"), -EINVAL);
    assert_int_equal(try_release("one two"), -ENOENT);
    for (int i = 0; i < HOLD_LIMIT; i++)
        alloc_append(&many, "h%d ", i);
    assert_int_equal(try_hold(many), -ENOSPC);
    assert_int_equal(collector->holds.all.count, 1);
    free(many);
}

TEST(any_name_of_a_hold_is_shown_as_text_that_releases_it)
{
    char name[40] = "n";

    start_machine("0", 4);
    for (int round = 0; round < ROUNDS; round++) {
        random_text(name + 1, sizeof(name) - 1, "%2F0a\x1b\xff'\"*\\");
        assert_int_equal(try_hold(name), 0);

        char *shown = alloc_text(((const struct hold *)collector->holds.all.items[0])->name);
        assert_null(strpbrk(shown, "\x1b\xff'\""));
        assert_int_equal(try_release(round % 2 ? name : shown), 0);
        free(shown);
    }
}

TEST(a_hold_waits_60_seconds_for_its_cgroup)
{
    start_machine("0", 4);
    enable("a");
    if (try_hold("/pmdapapi.never/job_*") == -EOPNOTSUPP)
        skip();
    idle_for(59 * SECOND);
    assert_string_equal(state_of('a'), "held by /pmdapapi.never/job_*");
    idle_for(2 * SECOND);
    assert_int_equal(collector->holds.all.count, 0);
    assert_true_rates("a", 1);
}

TEST(an_event_of_a_client_ends_with_it_unless_something_else_wants_it)
{
    start_machine("0", 4);
    enable("a");
    assert_int_equal(collector_enable_for_client(
                         collector, &(struct selection){.events = *request_for("abc")}, false, &why),
                     0);
    vec_for_each (struct evsel, evsel, &collector->evlist.evsels)
        evsel->clients++;
    idle_for(1000 * SECOND);
    assert_true_rates("abc", 1);

    enable("c");
    vec_for_each (struct evsel, evsel, &collector->evlist.evsels)
        evsel->clients--;
    idle_for(1);
    assert_true_rates("ac", 1);
    assert_true(total_of('b') < 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MACHINE_TEST(hardware_events_count_exactly_while_no_hold_is_left_and_keep_their_totals),
        MACHINE_TEST(a_list_of_holds_applies_wholly_or_not_at_all),
        MACHINE_TEST(any_name_of_a_hold_is_shown_as_text_that_releases_it),
        MACHINE_TEST(a_hold_waits_60_seconds_for_its_cgroup),
        MACHINE_TEST(an_event_of_a_client_ends_with_it_unless_something_else_wants_it),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
