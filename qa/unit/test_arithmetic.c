#include "unit.h"

#include <math.h>

#include "events/alternatives.h"
#include "events/formula.h"
#include "events/sum.h"
#include "stat/totals.h"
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

    for (size_t i = 0; i < COUNT_OF(no_sums); i++)
        assert_int_equal(formula_weights("DERIVED_POSTFIX", no_sums[i], 2, weights), -EDOM);
    assert_int_equal(formula_weights("DERIVED_PS", "", 2, weights), -EDOM);
    assert_int_equal(formula_weights("DERIVED_POSTFIX", "N2|", 2, weights), -EINVAL);
    for (int round = 0; round < ROUNDS; round++) {
        random_text(junk, round % 2 ? sizeof(junk) : 8, "NN0012|||+-*/#");

        const int error = formula_weights("DERIVED_POSTFIX", junk, 2, weights);
        assert_true(error == -EINVAL || error == -EDOM || (isfinite(weights[0]) && isfinite(weights[1])));
    }
}

/* Each word is an event that happens as often as its config says, and words come more than once. */
TEST(a_sum_as_typed_has_the_value_of_its_text)
{
    static const char *const words[] = {"a", "b-c", "d/e=1,f/u", "g:h"};
    struct operand operands[4];
    struct event events[4];
    struct reason why;

    for (size_t i = 0; i < 4; i++) {
        operands[i] = (struct operand){.encoding.config = 1 + 1000 * i * i, .native = "", .weight = 2};
        events[i] = (struct event){.name = "", .kinds = 1, .operand_count = 1, .operands = &operands[i]};
    }
    for (int round = 0; round < ROUNDS; round++) {
        struct alternatives parsed = {0};
        AUTO_FREE char *text = alloc_text("4096 * a");
        double value = 4096 * 2;
        struct event *sum;

        for (uint64_t steps = random_below(SUM_LIMIT); steps > 0; steps--) {
            const uint64_t word = random_below(4);
            const double weight = (double)(1 + random_below(100)) / 4;
            const int sign = random_below(2) ? 1 : -1;

            alloc_append(&text, random_below(2) ? " %1$c %2$g * %3$s" : "\t%1$c  %3$s * %2$g",
                         sign > 0 ? '+' : '-', weight, words[word]);
            value += sign * weight * 2 * (double)operands[word].encoding.config;
        }
        assert_int_equal(alternatives_parse(&parsed, text, false, &why), 0);

        const struct vec *addends = &((const struct alternative *)parsed.all.items[0])->addends;
        vec_for_each (struct addend, addend, addends)
            for (size_t i = 0; i < 4; i++)
                addend->event = strcmp(addend->word, words[i]) == 0 ? &events[i] : addend->event;
        assert_int_equal(sum_make(addends, "weighted_sum", &sum, &why), 0);
        assert_in_range(sum->operand_count, 1, 4);
        for (size_t i = 0; i < sum->operand_count; i++)
            value -= sum->operands[i].weight * (double)sum->operands[i].encoding.config;
        assert_true(value == 0);
        event_free(sum);
        alternatives_clear(&parsed);
    }
}

TEST(any_text_is_a_sum_of_events_or_is_refused)
{
    struct reason why;
    char junk[40];

    for (int round = 0; round < 10 * ROUNDS; round++) {
        struct alternatives parsed = {0};

        random_text(junk, round % 2 ? sizeof(junk) : 10, "      ab019.e+-**/|");
        if (alternatives_parse(&parsed, junk, true, &why) == 0)
            vec_for_each (const struct alternative, alternative, &parsed.all)
                vec_for_each (const struct addend, addend, &alternative->addends)
                    assert_true(addend->word && isfinite(addend->weight) && addend->weight != 0);
        alternatives_clear(&parsed);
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
        assert_true(total.fraction == (double)(highest % 4) / 4);
    }
}

static struct operand only = {.weight = 1};
static const struct event event = {.operand_count = 1, .operands = &only};
static const struct evsel evsel = {.event = &event};
static struct target target;
static bool has_ended;

static void report(uint64_t value, uint64_t enabled, uint64_t running)
{
    totals_report(&target, &evsel, 0, (struct difference){(double)value, enabled, running, NULL});
}

static void assert_count(enum count_state state, uint64_t total)
{
    long double value;

    assert_int_equal(totals_settle(&target, &evsel, has_ended, &value), state);
    assert_in_range((uint64_t)value, total > 0 ? total - 1 : 0, total);
}

static void clear_target(void)
{
    totals_free(&target);
    has_ended = false;
}

TEST(a_target_has_totals_only_of_what_it_counted_and_freezing_keeps_them)
{
    struct evsel evsels[50];
    struct table by_slot = {0};

    for (size_t slot = 0; slot < COUNT_OF(evsels); slot++)
        memcpy(table_put(&by_slot, slot, &evsels[slot]), &(struct evsel){.event = &event, .slot = slot},
               sizeof(*evsels));
    for (int round = 0; round < ROUNDS; round++) {
        uint64_t truth[COUNT_OF(evsels)] = {0};
        uint32_t counted = 0;
        long double value;

        for (uint64_t reports = 1 + random_below(100); reports > 0; reports--) {
            const size_t slot = (size_t)random_below(COUNT_OF(evsels));
            const uint64_t count = 1 + random_below(1ULL << 40);

            counted += truth[slot] == 0;
            truth[slot] += count;
            totals_report(&target, &evsels[slot], 0, (struct difference){(double)count, 1, 1, NULL});
        }
        if (random_below(2))
            totals_freeze(&target, &by_slot);
        assert_int_equal(target.totals->count, counted);
        for (size_t slot = 0; slot < COUNT_OF(evsels); slot++) {
            assert_int_equal(totals_settle(&target, &evsels[slot], false, &value), COUNT_CURRENT);
            assert_int_equal((uint64_t)value, truth[slot]);
        }
        clear_target();
    }
    table_clear(&by_slot);
}

/* Its operands take turns, and a fetch comes after each turn. */
TEST(the_last_moments_of_a_target_are_estimated_from_those_before)
{
    report(2 * MILLISECOND, 4 * MILLISECOND, MILLISECOND);
    assert_count(COUNT_CURRENT, 8 * MILLISECOND);
    report(0, 3 * MILLISECOND, 0);
    assert_count(COUNT_CURRENT, 8 * MILLISECOND);
    has_ended = true;
    assert_count(COUNT_CURRENT, 14 * MILLISECOND);
    assert_count(COUNT_CURRENT, 14 * MILLISECOND);
    clear_target();

    report(0, 3 * MILLISECOND, 0);
    has_ended = true;
    assert_count(COUNT_WAITING, 0);
    clear_target();
}

TEST(a_difference_waits_for_both_its_operands)
{
    struct operand both[] = {{.weight = 1}, {.weight = -1}};
    const struct event difference = {.operand_count = 2, .operands = both};
    const struct evsel its = {.event = &difference, .slot = 1};
    struct counts counts = {0};
    const struct counter_set set = {.owner = &counts};

    for (uint64_t turn = 1; turn <= 100; turn++) {
        const uint64_t first = turn % 2 * MILLISECOND;

        counts_report(&set, &its, 0, (struct difference){10.0 * (double)first, MILLISECOND, first, NULL});
        counts_report(
            &set, &its, 1,
            (struct difference){9.0 * (double)(MILLISECOND - first), MILLISECOND, MILLISECOND - first, NULL});
        count_settle(counts_get(&counts, 0, &its), &difference);
        assert_int_equal(counts_get(&counts, 0, &its)->total.value, turn / 2 * 2 * MILLISECOND);
    }
    counts_clear(&counts);
}

TEST(each_interval_is_scaled_by_its_own_share)
{
    uint64_t truth = 0;

    for (int round = 0; round < ROUNDS; round++) {
        const uint64_t rate = random_below(5);
        const uint64_t running = 2 * MILLISECOND + random_below(998 * MILLISECOND);

        report(rate * running, SECOND, running);
        truth += rate * SECOND;
        if (random_below(2))
            assert_count(COUNT_CURRENT, truth);
    }
    clear_target();
}

TEST(an_interval_that_was_not_measured_gives_no_value_until_it_is)
{
    report(0, MILLISECOND, 0);
    assert_count(COUNT_WAITING, 0);
    report(1, SECOND - MILLISECOND, 1);
    assert_count(COUNT_STARVED, 0);
    report(100, SECOND, SECOND);
    assert_count(COUNT_CURRENT, 200);
    clear_target();
}

TEST(a_short_visit_to_a_cpu_with_no_turn_is_estimated_from_the_others)
{
    for (int cpu = 1; cpu <= 200; cpu++)
        report(0, MILLISECOND, 0);
    report(500, SECOND, SECOND / 2);
    assert_count(COUNT_CURRENT, 1200);
    clear_target();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_weights_of_a_formula_give_its_value),
        cmocka_unit_test(a_formula_that_is_no_sum_is_refused),
        cmocka_unit_test(a_sum_as_typed_has_the_value_of_its_text),
        cmocka_unit_test(any_text_is_a_sum_of_events_or_is_refused),
        cmocka_unit_test(the_last_moments_of_a_target_are_estimated_from_those_before),
        cmocka_unit_test(a_target_has_totals_only_of_what_it_counted_and_freezing_keeps_them),
        cmocka_unit_test(a_difference_waits_for_both_its_operands),
        cmocka_unit_test(a_total_follows_the_highest_sum_so_far),
        cmocka_unit_test(each_interval_is_scaled_by_its_own_share),
        cmocka_unit_test(an_interval_that_was_not_measured_gives_no_value_until_it_is),
        cmocka_unit_test(a_short_visit_to_a_cpu_with_no_turn_is_estimated_from_the_others),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
