/* The arithmetic of job and jobs, and the users' share of the agent's time. */
#include "unit.h"

#include "cli/job/gaps.h"
#include "cli/job/series.h"
#include "fake_clock.h"
#include "pmda/user_time.h"

static bool has_sample(const struct sample_times *times, struct window time)
{
    for (size_t i = 0; i < times->count; i++)
        if (times->all[i] >= time.start && times->all[i] <= time.finish)
            return true;
    return false;
}

TEST(a_job_may_be_unseen_exactly_if_some_node_has_no_sample_of_its_time)
{
    size_t unseen = 0;

    for (int round = 0; round < ROUNDS; round++) {
        struct sample_times nodes[4] = {0};
        struct blind_times blind = {0};
        const double start = (double)random_below(3000);
        const struct window time = gaps_time_of_job(start, start + (double)random_below(300));
        bool is_unseen = false;

        for (struct sample_times *node = nodes; node < nodes + COUNT_OF(nodes); node++) {
            for (uint64_t at = random_below(200); at < 3000; at += random_below(12) ? 60 : random_below(900))
                sample_times_add(node, (double)at);
            blind_times_add(&blind, node);
            is_unseen = is_unseen || !has_sample(node, time);
            free(node->all);
        }
        assert_int_equal(blind_times_cover(&blind, time), is_unseen);
        unseen += is_unseen;
        vec_free_items(&blind.all);
    }
    assert_in_range(unseen, ROUNDS / 10, ROUNDS * 9 / 10);
}

TEST(a_series_of_any_length_has_few_points_and_keeps_its_sum)
{
    const struct column clock = {.event = "perf.TASK.CLOCK", .is_time = true};
    const struct vec *columns = &VEC_OF(&clock);

    for (int round = 0; round < 50; round++) {
        const uint64_t count = 1 + random_below(3000);
        struct series series = {0};
        struct vec moments = {0};
        struct tally tally;
        double used = 0, end = 0;

        tally_init(&tally, columns, 0);
        for (uint64_t i = 0; i < count; i++) {
            tally.marks[0].growth = (double)(random_below(100) * SECOND);
            used += tally.marks[0].growth / SECOND;
            series_take(&series, &tally, 60 * (double)i, 60 * (double)(i + 1));
        }
        series_finish(&series, columns, &moments);
        assert_in_range(moments.count, MIN(count, 128), 256);
        vec_for_each (const struct moment, moment, &moments) {
            assert_true(moment->start == end);
            end = moment->end;
            used -= moment->values[COURSE_CPUS] * (moment->end - moment->start);
        }
        assert_true(end == 60 * (double)count && fabs(used) < 1e-6);
        vec_free_items(&moments);
        tally_clear(&tally);
    }
}

/* Of an hour in which so many users ask all the time. */
static double share_of(uint64_t users)
{
    const uint64_t end = fake_now + 3600 * SECOND;
    struct user_times times = {0};
    struct reason why;
    uint64_t taken = 0;

    while (fake_now < end) {
        const uint32_t uid = (uint32_t)random_below(users);
        const uint64_t began = fake_now;

        if (user_times_check(&times, uid, &why) < 0) {
            fake_now += MILLISECOND;
            continue;
        }
        fake_now += random_below(500) * MILLISECOND;
        taken += fake_now - began;
        user_times_charge(&times, uid, began);
    }
    user_times_clear(&times);
    return (double)taken / (3600 * SECOND);
}

TEST(a_user_gets_a_quarter_of_the_time_and_all_users_half)
{
    assert_true(fabs(share_of(1) - 0.25) < 0.005);
    assert_true(fabs(share_of(100) - 0.5) < 0.005);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_job_may_be_unseen_exactly_if_some_node_has_no_sample_of_its_time),
        cmocka_unit_test(a_series_of_any_length_has_few_points_and_keeps_its_sum),
        cmocka_unit_test(a_user_gets_a_quarter_of_the_time_and_all_users_half),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
