/* The counting core on a made-up machine, with the fake kernel and clock. */
#pragma once

#include "unit.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../tools/fake_kernel.h"
#include "fake_clock.h"
#include "stat/aggr.h"
#include "stat/control.h"
#include "stat/problems.h"
#include "stat/reconcile.h"

enum {
    EVENT_COUNT = 26
};

/* Events go by letters. The one at index N has the config, and so the rate, N + 1. */
static struct operand operands[EVENT_COUNT][3];
static struct event events[EVENT_COUNT];
static char event_names[EVENT_COUNT][2];
static struct collector *collector;
static struct reason why;

static char sysfs[32];
static const char *const sysfs_folders[] = {"devices", "devices/system", "devices/system/cpu"};
static uint64_t call_time;

static inline void spend_call_time(void)
{
    fake_now += call_time;
}

static inline void set_online(const char *cpus)
{
    FILE *file = fopen("devices/system/cpu/online", "w");

    assert_non_null(file);
    fputs(cpus, file);
    fclose(file);
}

/* a to t take a hardware counter, u to x are software, y is a + b + c, and z is another name for a. */
static inline void make_events(void)
{
    for (size_t i = 0; i < EVENT_COUNT; i++) {
        const char letter = event_names[i][0] = (char)('a' + i);

        events[i] =
            (struct event){.index = i, .name = event_names[i], .kinds = UINT32_MAX, .operands = operands[i]};
        events[i].operand_count = letter == 'y' ? 3 : 1;
        for (size_t j = 0; j < events[i].operand_count; j++)
            operands[i][j] = (struct operand){
                .encoding = {.type = letter >= 'u' && letter <= 'x' ? PERF_TYPE_SOFTWARE : PERF_TYPE_RAW,
                             .mode = MODE_ALL,
                             .config = 1 + (letter >= 'y' ? j : i)},
                .weight = 1};
    }
}

static inline void start_machine(const char *cpus, size_t hardware_counters)
{
    struct host *host;

    snprintf(sysfs, sizeof(sysfs), "/tmp/pmdapapi.sysfs.XXXXXX");
    assert_true(mkdtemp(sysfs) && chdir(sysfs) == 0);
    for (size_t i = 0; i < 3; i++)
        assert_int_equal(mkdir(sysfs_folders[i], 0700), 0);
    set_online(cpus);
    assert_int_equal(host_open(&host, sysfs, &why), 0);
    make_events();
    call_time = 1;
    fake_kernel = (struct fake_kernel){
        .counters = hardware_counters, .descriptor_limit = 1 << 20, .at_each_call = spend_call_time};
    collector = collector_new(&perf_cpu_backend, host, (struct collector_settings){.multiplex = true});
    reconcile_start(collector);
}

/* The teardown of each test. */
static inline int stop_machine(UNUSED void **state)
{
    struct host *host = collector->env.host;

    reconcile_close_all(collector);
    collector_free(collector);
    host_close(host);
    unlink("devices/system/cpu/online");
    for (size_t i = 3; i-- > 0;)
        rmdir(sysfs_folders[i]);
    return rmdir(sysfs) < 0 || fake_kernel.open > 0;
}

#define MACHINE_TEST(name) cmocka_unit_test_teardown(name, stop_machine)

static inline const struct event *event_of(char letter)
{
    return &events[letter - 'a'];
}

/* Valid until the next call. It begins a request. */
static inline const struct vec *request_for(const char *letters)
{
    static void *items[EVENT_COUNT];
    static struct vec list = {.items = items};

    for (list.count = 0; *letters; letters++)
        items[list.count++] = &events[*letters - 'a'];
    reconcile_begin_request(collector);
    return &list;
}

static inline int try_enable(const char *letters)
{
    return collector_enable(collector, &(struct selection){.events = *request_for(letters)}, &why);
}

static inline void enable(const char *letters)
{
    assert_int_equal(try_enable(letters), 0);
}

static inline void disable(const char *letters)
{
    collector_disable(collector, request_for(letters));
}

/* As the daemon does between requests. */
static inline void idle_for(uint64_t duration)
{
    const uint64_t end = fake_now + duration;

    for (uint64_t next; (next = reconcile_idle(collector)) < end && fake_now < end;)
        fake_now = next > fake_now ? next : fake_now + 1;
    fake_now = end > fake_now ? end : fake_now;
}

static inline void begin_fetch(void)
{
    reconcile_begin_request(collector);
    reconcile_begin_reading(collector);
}

/* Within a fetch; -1 for no value. */
static inline long double total_of(char letter)
{
    long double total;

    return aggr_system(collector, event_of(letter), &total) ? total : -1;
}

static inline const char *state_of(char letter)
{
    begin_fetch();
    aggr_event_state(collector, event_of(letter), &why);
    return why.text;
}

/* Over the next second, each of the events is counted at its rate on each CPU, within a thousandth. */
static inline void assert_true_rates(const char *letters, size_t cpus)
{
    long double before[EVENT_COUNT];

    begin_fetch();
    for (size_t i = 0; letters[i]; i++)
        before[i] = total_of(letters[i]);
    idle_for(SECOND);
    begin_fetch();
    for (size_t i = 0; letters[i]; i++) {
        const uint64_t rate = letters[i] == 'y' ? 6 : event_of(letters[i])->operands[0].encoding.config;
        const uint64_t truth = rate * cpus * SECOND;

        assert_true(before[i] >= 0);
        assert_in_range((uint64_t)(total_of(letters[i]) - before[i]), truth - truth / 1000,
                        truth + truth / 1000);
    }
}
