#include "unit.h"

#include <math.h>

#include "events/formula.h"
#include "stat/counts.h"
#include "util/alloc.h"
#include "util/clock.h"

/* Builds a linear formula step by step, along with its value for the counts of four operands. */
TEST(the_weights_of_a_formula_give_its_value)
{
    const double values[] = {3, 50, 700, 11000};

    for (int round = 0; round < ROUNDS; round++) {
        char *postfix = alloc_text("N0|");
        double value = values[0];
        double weights[EVENT_OPERAND_LIMIT];

        for (uint64_t steps = random_below(6); steps > 0; steps--) {
            const int operand = 1 + (int)random_below(3);
            const int factor = 1 + (int)random_below(8);
            const uint64_t kind = random_below(3);

            if (kind == 0)
                alloc_append(&postfix, "%d|/|", factor);
            else
                alloc_append(&postfix, kind == 1 ? "N%d|%d|*|+|" : "N%d|%d|*|-|", operand, factor);
            value = kind == 0 ? value / factor : value + (kind == 1 ? 1 : -1) * values[operand] * factor;
        }
        assert_int_equal(formula_weights("DERIVED_POSTFIX", postfix, 4, weights), 0);
        for (size_t i = 0; i < 4; i++)
            value -= weights[i] * values[i];
        assert_true(fabs(value) < 1e-6);
        free(postfix);
    }
}

TEST(a_formula_that_is_no_sum_is_refused)
{
    static const char *const no_sums[] = {"N0|N1|/|", "N0|N1|*|", "N0|#|*|", "N0|1|+|", "N0|0|/|", "7|"};
    double weights[EVENT_OPERAND_LIMIT];
    char junk[80];

    for (size_t i = 0; i < sizeof(no_sums) / sizeof(*no_sums); i++)
        assert_int_equal(formula_weights("DERIVED_POSTFIX", no_sums[i], 2, weights), -EDOM);
    assert_int_equal(formula_weights("DERIVED_PS", "", 2, weights), -EDOM);
    assert_int_equal(formula_weights("DERIVED_POSTFIX", "N2|", 2, weights), -EINVAL);
    for (int round = 0; round < ROUNDS; round++) {
        random_text(junk, round % 2 ? sizeof(junk) : 8, "NN0012|||+-*/#");

        const int error = formula_weights("DERIVED_POSTFIX", junk, 2, weights);
        assert_true(error == -EINVAL || error == -EDOM || (isfinite(weights[0]) && isfinite(weights[1])));
    }
}

TEST(a_total_follows_the_highest_sum_so_far)
{
    struct total total = {0};
    int64_t quarters = 0;
    int64_t highest = 0;

    for (int round = 0; round < ROUNDS; round++) {
        const int64_t step = (int64_t)random_below(1000) - 400;

        total_add(&total, (double)step / 4);
        quarters += step;
        highest = quarters > highest ? quarters : highest;
        assert_int_equal(total.value, highest / 4);
    }
}

static struct operand only = {.weight = 1};
static const struct event event = {.operand_count = 1, .operands = &only};
static const struct evsel evsel = {.event = &event};
static struct counts counts;

static void report(int cpu, uint64_t value, uint64_t enabled, uint64_t running)
{
    counts_report(&(struct counter_set){.cpu = cpu, .owner = &counts}, &evsel, 0,
                  (struct difference){(double)value, enabled, running, NULL});
}

static void assert_count(enum count_state state, uint64_t total)
{
    struct count *count = counts_get(&counts, 0, &evsel);

    assert_int_equal(count_settle(count, &event), state);
    assert_in_range(count->total.value, total > 0 ? total - 1 : 0, total);
}

TEST(each_interval_is_scaled_by_its_own_share)
{
    uint64_t truth = 0;

    for (int round = 0; round < ROUNDS; round++) {
        const uint64_t rate = random_below(5);
        const uint64_t running = 2 * MILLISECOND + random_below(998 * MILLISECOND);

        report(0, rate * running, SECOND, running);
        truth += rate * SECOND;
        if (random_below(2))
            assert_count(COUNT_CURRENT, truth);
    }
    counts_clear(&counts);
}

TEST(an_interval_that_was_not_measured_gives_no_value_until_it_is)
{
    report(0, 0, MILLISECOND, 0);
    assert_count(COUNT_WAITING, 0);
    report(0, 1, SECOND - MILLISECOND, 1);
    assert_count(COUNT_STARVED, 0);
    report(0, 100, SECOND, SECOND);
    assert_count(COUNT_CURRENT, 200);
    counts_clear(&counts);
}

TEST(a_short_visit_to_a_cpu_with_no_turn_is_estimated_from_the_others)
{
    for (int cpu = 1; cpu <= 200; cpu++)
        report(cpu, 0, MILLISECOND, 0);
    report(0, 500, SECOND, SECOND / 2);
    assert_count(COUNT_CURRENT, 1200);
    counts_clear(&counts);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_weights_of_a_formula_give_its_value),
        cmocka_unit_test(a_formula_that_is_no_sum_is_refused),
        cmocka_unit_test(a_total_follows_the_highest_sum_so_far),
        cmocka_unit_test(each_interval_is_scaled_by_its_own_share),
        cmocka_unit_test(an_interval_that_was_not_measured_gives_no_value_until_it_is),
        cmocka_unit_test(a_short_visit_to_a_cpu_with_no_turn_is_estimated_from_the_others),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
