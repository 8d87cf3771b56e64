#include "unit.h"

#include <math.h>

#include "counting/total.h"
#include "engine/gauge.h"
#include "events/formula.h"
#include "util/alloc.h"
#include "util/clock.h"

/* Builds a linear formula step by step, along with its value for the counts of four operands. */
TEST(the_weights_of_a_formula_give_its_value)
{
    const double counts[] = {3, 50, 700, 11000};

    for (int round = 0; round < ROUNDS; round++) {
        char *postfix = alloc_text("N0|");
        double value = counts[0];
        double weights[EVENT_OPERAND_LIMIT];

        for (uint64_t steps = random_below(6); steps > 0; steps--) {
            const int operand = 1 + (int)random_below(3);
            const int factor = 1 + (int)random_below(8);
            const uint64_t kind = random_below(3);

            if (kind == 0)
                alloc_append(&postfix, "%d|/|", factor);
            else
                alloc_append(&postfix, kind == 1 ? "N%d|%d|*|+|" : "N%d|%d|*|-|", operand, factor);
            value = kind == 0 ? value / factor : value + (kind == 1 ? 1 : -1) * counts[operand] * factor;
        }
        assert_int_equal(formula_weights("DERIVED_POSTFIX", postfix, 4, weights), 0);
        for (size_t i = 0; i < 4; i++)
            value -= weights[i] * counts[i];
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

        total_add(&total, (long double)step / 4);
        quarters += step;
        highest = quarters > highest ? quarters : highest;
        assert_int_equal(total.value, highest / 4);
    }
}

static struct operand one_term = {.weight = 1};
static const struct event event = {.operand_count = 1, .operands = &one_term};

TEST(each_interval_is_scaled_by_its_own_share)
{
    struct gauge *gauge = gauge_new(&event);
    struct reading source = {.value = UINT64_MAX - SECOND}; /* it will wrap */

    gauge_bind(gauge, 0, &source);
    for (int round = 0; round < ROUNDS; round++) {
        const uint64_t rate = random_below(5);
        const uint64_t running = 2 * MILLISECOND + random_below(998 * MILLISECOND);

        source.enabled += SECOND;
        source.running += running;
        source.value += rate * running;
        gauge_advance(gauge);
        assert_true(fabsl(gauge_take(gauge) - (long double)(rate * SECOND)) < 0.01);
    }
    free(gauge);
}

TEST(an_interval_that_was_not_measured_gives_no_value_until_it_is)
{
    struct gauge *gauge = gauge_new(&event);
    struct reading source = {0};

    assert_int_equal(gauge_state(gauge), GAUGE_CLOSED);
    gauge_bind(gauge, 0, &source);
    source.enabled = MILLISECOND;
    gauge_advance(gauge);
    assert_int_equal(gauge_state(gauge), GAUGE_WAITING);

    source = (struct reading){.value = 1, .enabled = SECOND, .running = 1};
    gauge_advance(gauge);
    assert_int_equal(gauge_state(gauge), GAUGE_STARVED);
    assert_true(gauge_take(gauge) == 0);

    source = (struct reading){.value = 100, .enabled = 2 * SECOND, .running = SECOND};
    gauge_advance(gauge);
    assert_int_equal(gauge_state(gauge), GAUGE_COUNTING);
    assert_true(gauge_take(gauge) == 200);
    free(gauge);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_weights_of_a_formula_give_its_value),
        cmocka_unit_test(a_formula_that_is_no_sum_is_refused),
        cmocka_unit_test(a_total_follows_the_highest_sum_so_far),
        cmocka_unit_test(each_interval_is_scaled_by_its_own_share),
        cmocka_unit_test(an_interval_that_was_not_measured_gives_no_value_until_it_is),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
