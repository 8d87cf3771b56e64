/* Which events share a group and a counter. */
#include "machine.h"

/* As "ab|cd": the events of each group, with a formula's letter once for each operand. */
static const char *groups(void)
{
    static char text[128];
    char *end = text;

    vec_for_each (const struct group, group, &collector->evlist.groups) {
        if (end > text)
            *end++ = '|';
        vec_for_each (const struct member, member, &group->members)
            *end++ = *member->evsel->event->name;
    }
    *end = '\0';
    return text;
}

TEST(the_events_of_a_store_share_a_group_if_they_fit)
{
    start_machine("0-1", 4);
    enable("abuv");
    enable("cdefgh");
    assert_string_equal(groups(), "ab|uv|cdef|gh");
    assert_int_equal(fake_kernel.open, 2 * (8 + 2 + 1));
    idle_for(SECOND);
    assert_true_rates("abcdefghuv", 2);
}

TEST(equal_encodings_share_a_counter_and_a_formula_joins_its_operands)
{
    start_machine("0", 4);
    enable("a");
    enable("z");
    enable("b");
    enable("c");
    assert_string_equal(groups(), "az|b|c");
    enable("y");
    assert_string_equal(groups(), "yyyazbc");
    assert_int_equal(fake_kernel.open, 3);
    assert_true_rates("abcyz", 1);
}

TEST(a_group_leaves_room_for_the_watchdog)
{
    start_machine("0", 4);
    fake_kernel.has_watchdog = true;
    enable("abcd");
    assert_string_equal(groups(), "abc|d");
    idle_for(10 * MILLISECOND);
    assert_true_rates("abcd", 1);
}

TEST(a_formula_that_does_not_fit_takes_turns_with_itself)
{
    start_machine("0", 2);
    enable("y");
    assert_string_equal(groups(), "yy|y");
    idle_for(SECOND);
    assert_true_rates("y", 1);
}

TEST(a_group_goes_on_without_its_leader)
{
    start_machine("0", 4);
    enable("abc");
    idle_for(SECOND);
    disable("a");
    assert_int_equal(fake_kernel.open, 2);
    idle_for(SECOND);
    begin_fetch();
    assert_in_range((uint64_t)total_of('b'), 4 * SECOND - 1000, 4 * SECOND + 1000);
}

TEST(a_group_that_another_tool_keeps_off_the_pmu_is_split_between_events)
{
    start_machine("0-1", 4);
    fake_kernel.pinned = 1;
    enable("dy");
    assert_string_equal(groups(), "dyyy");
    idle_for(SECOND);
    assert_string_equal(groups(), "d|yyy");
    assert_true_rates("dy", 2);
    assert_int_equal(reconcile_idle(collector), NEVER);
}

static int enable_with_braces(const char *letters, const char *together)
{
    AUTO_CLEAR_SELECTION struct selection selection = {0};

    vec_append_all(selection_add_set(&selection.braces), request_for(together));
    vec_append_all(&selection.events, request_for(letters));
    return collector_enable(collector, &selection, &why);
}

TEST(events_in_braces_stay_together_or_have_no_value)
{
    start_machine("0", 4);
    fake_kernel.pinned = 1;
    assert_int_equal(enable_with_braces("abcd", "bd"), 0);
    idle_for(SECOND);
    assert_string_equal(groups(), "a|bdc");
    assert_true_rates("abcd", 1);

    assert_int_equal(enable_with_braces("defg", "defg"), -ENOSPC);
    assert_string_equal(groups(), "a|bdc");
    assert_int_equal(enable_with_braces("def", "def"), 0);
    idle_for(SECOND);
    assert_string_equal(groups(), "a|c|bdef");
    assert_non_null(strstr(state_of('e'), "gets no time"));
    idle_for(SECOND);
    assert_int_equal(reconcile_idle(collector), NEVER);

    disable("b");
    idle_for(SECOND);
    assert_true_rates("acdef", 1);
}

TEST(a_named_group_stays_together_when_the_store_does_not_fit)
{
    AUTO_CLEAR_SELECTION struct selection selection = {0};

    start_machine("0", 4);
    vec_append_all(selection_add_set(&selection.groups), request_for("abc"));
    vec_append_all(selection_add_set(&selection.groups), request_for("def"));
    vec_append_all(&selection.events, request_for("abcdefg"));
    assert_int_equal(collector_enable(collector, &selection, &why), 0);
    assert_string_equal(groups(), "abc|defg");
    idle_for(SECOND);
    assert_true_rates("abcdefg", 1);
}

/* It comes last, as the agent does not forget that a PMU needs this. */
TEST(a_pmu_that_counts_no_guests_is_opened_without_them)
{
    start_machine("0", 4);
    fake_kernel.refuses_guests = true;
    enable("abu");
    assert_true_rates("abu", 1);
    assert_string_equal(state_of('a'), "counting, with guests left out");
    assert_string_equal(state_of('u'), "counting");
}

TEST(with_multiplexing_off_only_what_runs_is_taken)
{
    for (size_t size = 4; size <= 8; size += 4) {
        start_machine("0-1", size);
        fake_kernel.has_watchdog = true;
        fake_kernel.pinned = 1;
        assert_int_equal(collector_set_multiplex(collector, false, &why), 0);
        enable(size == 4 ? "abuz" : "abcdefuz");
        assert_int_equal(try_enable("s"), -ENOSPC);
        assert_non_null(strstr(why.text, "another tool holds counters"));
        assert_int_equal(try_enable("st"), -ENOSPC);
        assert_non_null(strstr(why.text, "beside the NMI watchdog"));
        assert_int_equal(fake_kernel.open, 2 * size);
        if (size == 4)
            assert_int_equal(stop_machine(NULL), 0);
    }
}

static int calls_until_rotation;

/* Time passes before and after a rotation. */
static void rotate_in_time(void)
{
    spend_call_time();
    if (calls_until_rotation-- == 0)
        fake_kernel_rotate(0);
    spend_call_time();
    fake_kernel_catch_up();
}

TEST(a_rotation_at_any_moment_does_not_refuse_a_set_that_fits)
{
    start_machine("0", 4);
    enable("abcd");
    fake_kernel.at_each_call = rotate_in_time;
    for (int call = 0; calls_until_rotation <= 0; call++) {
        assert_int_equal(collector_set_multiplex(collector, true, &why), 0);
        calls_until_rotation = call;
        assert_int_equal(collector_set_multiplex(collector, false, &why), 0);
    }
}

TEST(a_rotation_at_any_moment_does_not_let_in_an_event_that_does_not_fit)
{
    start_machine("0", 4);
    fake_kernel.pinned = 1;
    assert_int_equal(collector_set_multiplex(collector, false, &why), 0);
    enable("abc");
    fake_kernel.at_each_call = rotate_in_time;
    calls_until_rotation = 0;
    for (int call = 0; calls_until_rotation <= 0; call++) {
        calls_until_rotation = call;
        assert_int_equal(try_enable("d"), -ENOSPC);
    }
}

/* Each operand that is on is in one group, each group fits, and the kernel holds nothing else. */
static void assert_sound(void)
{
    size_t members = 0;
    size_t descriptors = 0;

    vec_for_each (const struct group, group, &collector->evlist.groups) {
        struct vec encodings = {0};

        vec_for_each (const struct member, member, &group->members)
            encoding_include(&encodings, member_encoding(member));
        assert_true(group->leader == &perf_dummy ||
                    encoding_find(&encodings, group->leader) < encodings.count);
        assert_true(group->leader == &perf_dummy || encodings.count <= 3);
        descriptors += encodings.count + (group->leader == &perf_dummy);
        members += group->members.count;
        vec_clear(&encodings);
    }
    vec_for_each (const struct evsel, evsel, &collector->evlist.evsels)
        members -= evsel->event->operand_count;
    assert_int_equal(members, 0);
    assert_int_equal(fake_kernel.open, collector->paused ? 0 : 2 * descriptors);
    assert_int_equal(collector->cost.of_machine, 2 * descriptors);
}

TEST(random_stores_keep_the_groups_sound_and_the_totals_true)
{
    uint64_t time_on[EVENT_COUNT] = {0};
    char letters[8];

    start_machine("0-1", 4);
    fake_kernel.has_watchdog = true;
    for (int round = 0; round < ROUNDS; round++) {
        const uint64_t choice = random_below(20);
        size_t count = 0;

        for (char letter = 'a'; letter <= 'z' && count + 1 < sizeof(letters); letter++)
            if (random_below(8) == 0)
                letters[count++] = letter;
        letters[count] = '\0';
        reconcile_begin_request(collector);
        if (choice == 0)
            collector_set_paused(collector, !collector->paused);
        else
            (choice < 9 ? enable : disable)(letters);
        assert_sound();

        idle_for(SECOND);
        begin_fetch();
        vec_for_each (const struct evsel, evsel, &collector->evlist.evsels) {
            const char letter = *evsel->event->name;
            const uint64_t rate = letter == 'y' ? 6 : evsel->event->operands[0].encoding.config;
            const uint64_t truth =
                2 * rate * (time_on[evsel->event->index] += collector->paused ? 0 : SECOND);

            if (!collector->paused)
                assert_in_range((uint64_t)total_of(letter), truth - truth / 10000, truth + truth / 10000);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MACHINE_TEST(the_events_of_a_store_share_a_group_if_they_fit),
        MACHINE_TEST(equal_encodings_share_a_counter_and_a_formula_joins_its_operands),
        MACHINE_TEST(a_group_leaves_room_for_the_watchdog),
        MACHINE_TEST(a_formula_that_does_not_fit_takes_turns_with_itself),
        MACHINE_TEST(a_group_goes_on_without_its_leader),
        MACHINE_TEST(a_group_that_another_tool_keeps_off_the_pmu_is_split_between_events),
        MACHINE_TEST(events_in_braces_stay_together_or_have_no_value),
        MACHINE_TEST(with_multiplexing_off_only_what_runs_is_taken),
        MACHINE_TEST(a_rotation_at_any_moment_does_not_refuse_a_set_that_fits),
        MACHINE_TEST(a_rotation_at_any_moment_does_not_let_in_an_event_that_does_not_fit),
        MACHINE_TEST(random_stores_keep_the_groups_sound_and_the_totals_true),
        MACHINE_TEST(a_named_group_stays_together_when_the_store_does_not_fit),
        MACHINE_TEST(a_pmu_that_counts_no_guests_is_opened_without_them),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
