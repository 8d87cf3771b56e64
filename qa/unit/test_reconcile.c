/* Deadlines, refusals and retries, and long times. */
#include "machine.h"

#include <signal.h>
#include <sys/wait.h>

#include "util/alloc.h"

#define DAY (86400 * SECOND)

/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-*): the sanitizers' */
size_t __sanitizer_get_current_allocated_bytes(void) __attribute__((weak));

static uint64_t total_after(uint64_t duration)
{
    fake_now += duration;
    begin_fetch();
    assert_true(total_of('e') >= 0);
    return (uint64_t)total_of('e');
}

TEST(a_year_at_5_ghz_on_1024_cpus_keeps_rates_exact_and_wraps)
{
    long double on_one_cpu;
    int wraps = 0;

    start_machine("0-1023", 4);
    enable("e");
    call_time = 0;

    uint64_t last = total_after(SECOND);
    for (int day = 0; day < 365; day++) {
        const uint64_t moment = 1 + random_below(SECOND);
        const uint64_t total = total_after(DAY - moment);

        assert_int_equal(total - last, 5 * (DAY - moment) * 1024);
        wraps += total < last;
        last = total_after(moment);
        assert_int_equal(last - total, 5 * moment * 1024);
    }
    /* 1.6e20 events in all, and 2^64 is 1.8e19. */
    assert_int_equal(wraps, 8);
    assert_true(aggr_cpu(collector, event_of('e'), 1023, &on_one_cpu));
    assert_in_range((uint64_t)on_one_cpu, 5 * (365 * DAY + SECOND), 5 * (365 * DAY + SECOND) + 100);
}

TEST(a_slow_store_returns_after_one_more_descriptor_and_is_applied_whole_later)
{
    start_machine("0-3", 4);
    call_time = 200 * MILLISECOND;

    const uint64_t start = fake_now;
    enable("uvwx");
    assert_in_range(fake_now - start, 500 * MILLISECOND, 600 * MILLISECOND + 3 * call_time);
    assert_non_null(strstr(state_of('x'), "still being opened"));
    assert_true(total_of('u') < 0);

    idle_for(60 * SECOND);
    call_time = 1;
    assert_int_equal(fake_kernel.open, 4 * 5);
    assert_true_rates("uvwx", 4);
    assert_int_equal(reconcile_idle(collector), NEVER);
}

TEST(a_reset_takes_effect_at_once_however_slow_the_closing)
{
    start_machine("0-15", 4);
    enable("uvw");
    idle_for(DAY);
    call_time = 200 * MILLISECOND;
    reconcile_begin_request(collector);
    collector_reset(collector);
    assert_true(fake_kernel.open > 32);

    const uint64_t reset_at = fake_now;
    enable("u");
    for (int fetch = 0; fetch < 200; fetch++) {
        long double value;

        begin_fetch();
        if (aggr_cpu(collector, event_of('u'), 15, &value))
            assert_true(value <= 21 * (fake_now - reset_at));
    }
    call_time = 1;
    assert_int_equal(fake_kernel.open, 16 * 2);
    assert_true_rates("u", 16);
    assert_true(total_of('u') <= (long double)((fake_now - reset_at) * 21 * 16));
}

static size_t count_problems(void)
{
    struct vec sentences = {0};

    problems_list(collector, &sentences);

    const size_t count = sentences.count;
    vec_free_items(&sentences);
    return count;
}

TEST(what_the_kernel_refuses_later_shows_harms_no_other_event_and_is_retried)
{
    start_machine("0-1", 4);
    enable("a");
    fake_kernel.refused_config = event_of('v')->operands[0].encoding.config;
    enable("uvw");
    assert_string_equal(state_of('v'),
                        "cpu0 has no counters: v cannot be counted: the kernel is out of memory "
                        "for counters");
    assert_int_equal(count_problems(), 1);
    assert_true_rates("auw", 2);

    fake_kernel.refused_config = 0;
    disable("a");
    assert_string_equal(state_of('v'), "counting");
    assert_int_equal(count_problems(), 0);
    assert_true_rates("uvw", 2);
    assert_int_equal(reconcile_idle(collector), NEVER);
}

TEST(a_refusal_is_also_retried_by_the_clock_but_not_often)
{
    start_machine("0", 4);
    fake_kernel.refused_config = event_of('v')->operands[0].encoding.config;
    enable("v");

    const size_t opens = fake_kernel.opens;
    idle_for(80 * SECOND);
    assert_in_range(fake_kernel.opens - opens, 10, 13);
    fake_kernel.refused_config = 0;
    idle_for(8 * SECOND);
    assert_true_rates("v", 1);
}

TEST(a_store_past_a_limit_is_refused_and_changes_nothing)
{
    start_machine("0-8191", 32);
    enable("u");
    fake_kernel.descriptor_limit = 20000;
    assert_int_equal(try_enable("a"), -EMFILE);
    fake_kernel.descriptor_limit = 1 << 20;
    for (int letter = 'a'; letter <= 't'; letter++)
        operands[letter - 'a'][0].encoding.type = PERF_TYPE_SOFTWARE;
    enable("v");
    enable("w");
    enable("x");
    enable("a");
    assert_int_equal(fake_kernel.open, 10 * 8192);
    assert_int_equal(try_enable("bcdefghijklmnopqrsty"), -ENOSPC);
    assert_non_null(strstr(why.text, "more than 262144 counters"));
    assert_int_equal(collector->evlist.evsels.count, 5);
    assert_int_equal(fake_kernel.open, 10 * 8192);
}

TEST(a_read_opens_nothing_and_a_stopped_cpu_is_reopened_afterwards)
{
    start_machine("0-1", 4);
    enable("ab");
    idle_for(SECOND);
    fake_kernel_stop_cpu(1);
    assert_string_equal(state_of('a'), "counting");

    const size_t opens = fake_kernel.opens;
    assert_non_null(strstr(state_of('a'), "cpu1 have stopped"));
    assert_int_equal(fake_kernel.opens, opens);
    idle_for(SECOND);
    assert_true_rates("ab", 2);
}

TEST(all_counters_are_reopened_after_a_suspend)
{
    start_machine("0-1", 4);
    enable("au");
    idle_for(SECOND);
    fake_kernel_stop_cpu(0);
    fake_kernel_stop_cpu(1);
    fake_suspended += 2 * SECOND;
    assert_true_rates("au", 2);
    assert_in_range((uint64_t)total_of('a'), 4 * SECOND - 1000, 4 * SECOND + 1000);
}

TEST(a_cpu_that_leaves_keeps_its_part_of_the_total)
{
    start_machine("0-2", 4);
    enable("a");
    idle_for(SECOND);
    set_online("0,2");
    assert_true_rates("a", 2);
    assert_int_equal(fake_kernel.open, 2);
    assert_in_range((uint64_t)total_of('a'), 5 * SECOND - 1000, 5 * SECOND + 1000);
}

static void attach_and_outlive_a_process(void)
{
    const pid_t child = fork();

    if (child == 0)
        _exit(pause());

    char *word = alloc_format("%d", child);
    reconcile_begin_request(collector);

    const int error = collector_attach(collector, word, ASKER_STORE, true, NULL, &why);
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
    free(word);
    assert_int_equal(error, 0);
    reconcile_idle(collector);
}

TEST(processes_that_have_ended_leave_no_memory_after_two_minutes)
{
    size_t after_first_round = 0;

    start_machine("0", 4);
    if (!__sanitizer_get_current_allocated_bytes)
        skip();
    for (int round = 0; round < 3; round++) {
        for (int i = 0; i < 100; i++)
            attach_and_outlive_a_process();
        fake_now += 119 * SECOND;
        assert_int_equal(reconcile_idle(collector), fake_now + SECOND);
        assert_int_equal(collector->targets.pools[POOL_HOST].ended_count, 100);
        fake_now += SECOND;
        assert_int_equal(reconcile_idle(collector), NEVER);
        assert_int_equal(collector->targets.pools[POOL_HOST].ended_count, 0);
        if (round == 0)
            after_first_round = __sanitizer_get_current_allocated_bytes();
        assert_int_equal(__sanitizer_get_current_allocated_bytes(), after_first_round);
    }
}

static void zens_memory_counters_last_for_a_month_in_which_nobody_reads_them(UNUSED void **state)
{
    static const char *const folders[] = {"bus", "bus/event_source", "bus/event_source/devices",
                                          "bus/event_source/devices/amd_umc_0"};
    const uint64_t month = SECOND * 3600 * 24 * 30;

    start_machine("0-1", 4);
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        assert_int_equal(mkdir(folders[i], 0700), 0);
    host_find_new_pmus(collector->env.host);
    for (size_t i = COUNT_OF(folders); i-- > 0;)
        rmdir(folders[i]);
    operands[0][0].pmu = host_pmus(collector->env.host)->all.items[0];
    ((struct pmu *)operands[0][0].pmu)->class = PMU_UNCORE;
    fake_kernel.stops_at = UINT64_C(1) << 48;

    enable("a");
    idle_for(month);
    begin_fetch();
    assert_in_range((uint64_t)total_of('a'), 2 * month - MILLISECOND, 2 * month + MILLISECOND);
    assert_int_equal(fake_kernel.open, 2);
    assert_true_rates("a", 2);

    /* No other event wakes the agent. */
    disable("a");
    enable("b");
    idle_for(SECOND);
    assert_int_equal(reconcile_idle(collector), NEVER);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MACHINE_TEST(a_year_at_5_ghz_on_1024_cpus_keeps_rates_exact_and_wraps),
        MACHINE_TEST(a_slow_store_returns_after_one_more_descriptor_and_is_applied_whole_later),
        MACHINE_TEST(a_reset_takes_effect_at_once_however_slow_the_closing),
        MACHINE_TEST(what_the_kernel_refuses_later_shows_harms_no_other_event_and_is_retried),
        MACHINE_TEST(a_refusal_is_also_retried_by_the_clock_but_not_often),
        MACHINE_TEST(a_store_past_a_limit_is_refused_and_changes_nothing),
        MACHINE_TEST(a_read_opens_nothing_and_a_stopped_cpu_is_reopened_afterwards),
        MACHINE_TEST(all_counters_are_reopened_after_a_suspend),
        MACHINE_TEST(zens_memory_counters_last_for_a_month_in_which_nobody_reads_them),
        MACHINE_TEST(a_cpu_that_leaves_keeps_its_part_of_the_total),
        MACHINE_TEST(processes_that_have_ended_leave_no_memory_after_two_minutes),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
