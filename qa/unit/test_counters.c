/* The counting layer over long times, with a clock of its own and the fake engine. */
#include "unit.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../tools/fake_engine.h"
#include "counting/counters.h"
#include "util/alloc.h"

#define DAY (86400 * SECOND)

enum {
    CPU_COUNT = 1024
};

/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-*): the sanitizers' */
size_t __sanitizer_get_current_allocated_bytes(void) __attribute__((weak));

static uint64_t now = SECOND;

/* How long each look at the clock takes, which makes all work slow. */
static uint64_t slowness;

static uint64_t tell_time(void)
{
    return now += slowness;
}

static void pass_time(uint64_t duration)
{
    now += duration;
}

static const struct clock own_clock = {tell_time, pass_time};
static const char *const sysfs_folders[] = {"devices", "devices/system", "devices/system/cpu"};
static char sysfs[] = "/tmp/pmdapapi.sysfs.XXXXXX";
static struct operand operand = {.weight = 1};
static const struct event event = {
    .name = "E", .kinds = UINT32_MAX, .operand_count = 1, .operands = &operand};
static const struct vec events = {.items = (void *[]){(void *)&event}, .count = 1};
static struct host *host;
static struct counters *counters;

static int make_machine(__attribute__((unused)) void **state)
{
    struct reason why;
    int failed = !mkdtemp(sysfs) || chdir(sysfs) < 0;

    for (size_t i = 0; i < 3 && !failed; i++)
        failed = mkdir(sysfs_folders[i], 0700);

    const int fd = failed ? -1 : creat("devices/system/cpu/online", 0600);
    if (fd < 0 || dprintf(fd, "0-%d\n", CPU_COUNT - 1) < 0 || close(fd) < 0 ||
        host_open(&host, sysfs, &why) < 0)
        return -1;
    fake_engine_clock = &own_clock;
    counters = counters_new(&perf_engine, host, &own_clock, (struct counters_settings){.multiplex = true});
    return 0;
}

static int remove_machine(__attribute__((unused)) void **state)
{
    counters_free(counters);
    host_close(host);
    unlink("devices/system/cpu/online");
    for (size_t i = 3; i-- > 0;)
        rmdir(sysfs_folders[i]);
    return rmdir(sysfs);
}

static uint64_t total_after(uint64_t duration)
{
    long double total;

    pass_time(duration);
    counters_refresh(counters);
    assert_true(counters_value(counters, &event, &total));
    return (uint64_t)total;
}

TEST(a_year_at_5_ghz_on_1024_cpus_keeps_rates_exact_and_wraps)
{
    struct reason why;
    uint64_t last = 0;
    uint64_t on_one_cpu;
    int wraps = 0;

    assert_int_equal(counters_enable(counters, &events, &why), 0);
    for (int day = 0; day < 365; day++) {
        const uint64_t moment = 2 * (1 + random_below(SECOND));
        const uint64_t total = total_after(DAY - moment);

        assert_int_equal(total - last, 5 * (DAY - moment) * CPU_COUNT);
        wraps += total < last;
        last = total_after(moment);
        assert_int_equal(last - total, 5 * moment * CPU_COUNT);
    }
    /* 1.6e20 events in all, and 2^64 is 1.8e19. */
    assert_int_equal(wraps, 8);
    assert_true(counters_cpu_value(counters, &event, CPU_COUNT - 1, &on_one_cpu));
    assert_int_equal(on_one_cpu, 5 * (365 * DAY));
    counters_reset(counters);
}

TEST(work_that_would_outlast_pmcds_timeout_goes_on_between_requests)
{
    const uint64_t start = now;
    struct reason why;
    long double total;

    slowness = 10 * MILLISECOND;
    assert_int_equal(counters_enable(counters, &events, &why), 0);
    slowness = 0;
    assert_in_range(now - start, SECOND, 2 * SECOND);
    assert_false(counters_value(counters, &event, &total));
    counters_describe(counters, &event, &why);
    assert_non_null(strstr(why.text, "still being opened"));

    assert_int_equal(counters_tend(counters), NEVER);
    assert_true(total_after(SECOND) >= 5 * SECOND * CPU_COUNT);
    counters_reset(counters);
}

static void attach_and_outlive_a_process(void)
{
    const pid_t child = fork();
    struct reason why;

    if (child == 0)
        _exit(pause());

    char *word = alloc_format("%d", child);
    const int error =
        counters_attach(counters, &(struct vec){.items = (void *[]){word}, .count = 1}, true, &why);

    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
    free(word);
    assert_int_equal(error, 0);
    counters_tend(counters);
}

TEST(processes_that_have_ended_leave_no_memory_after_two_minutes)
{
    size_t after_first_round = 0;

    if (!__sanitizer_get_current_allocated_bytes)
        skip();
    for (int round = 0; round < 3; round++) {
        for (int i = 0; i < 100; i++)
            attach_and_outlive_a_process();
        pass_time(119 * SECOND);
        assert_int_equal(counters_tend(counters), now + SECOND);
        assert_int_equal(counters_targets(counters)->ended.count, 100);
        pass_time(SECOND);
        assert_int_equal(counters_tend(counters), NEVER);
        assert_int_equal(counters_targets(counters)->ended.count, 0);
        if (round == 0)
            after_first_round = __sanitizer_get_current_allocated_bytes();
        assert_int_equal(__sanitizer_get_current_allocated_bytes(), after_first_round);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_year_at_5_ghz_on_1024_cpus_keeps_rates_exact_and_wraps),
        cmocka_unit_test(work_that_would_outlast_pmcds_timeout_goes_on_between_requests),
        cmocka_unit_test(processes_that_have_ended_leave_no_memory_after_two_minutes),
    };

    return cmocka_run_group_tests(tests, make_machine, remove_machine);
}
