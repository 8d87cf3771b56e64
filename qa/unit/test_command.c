/* The arithmetic and the output of pcp-papi. */
#include "unit.h"

#include <inttypes.h>
#include <math.h>

#include "cli/answers.h"
#include "cli/json.h"
#include "cli/measured.h"

/* The totals of the tests stand for their columns too. */
struct test_total {
    struct total total;
    struct column column;
};

static struct total *add(struct report *report, const char *event, long double value)
{
    struct test_total *added = ALLOC(struct test_total, .total.value = value, .column.event = (char *)event,
                                     .column.is_time = strcmp(event, "perf.TASK.CLOCK") == 0);

    added->total.column = &added->column;
    vec_append(&report->totals, added);
    return &added->total;
}

TEST(the_sentence_names_the_largest_loss_of_slots)
{
    static const char *const events[] = {"topdown_bad_speculation", "topdown_frontend_bound",
                                         "topdown_backend_bound"};
    static const char *const causes[] = {"by bad speculation", "by the front end", "by the back end"};

    for (int round = 0; round < ROUNDS; round++) {
        const uint64_t retiring = random_below(3000);
        struct report report = {.elapsed = 1};
        uint64_t slots = retiring;
        uint64_t most = 0;
        size_t largest = 0;

        for (size_t i = 0; i < 3; i++) {
            const uint64_t lost = 3 * random_below(300) + i + 1;

            add(&report, events[i], lost);
            slots += lost;
            largest = lost > most ? i : largest;
            most = MAX(most, lost);
        }
        add(&report, "topdown_retiring", retiring);
        add(&report, "topdown_slots", slots);
        add(&report, "perf.TASK.CLOCK", SECOND);
        answers_work_out(&report);
        assert_non_null(strstr(report.bound, 2 * retiring >= slots ? "by its own work" : causes[largest]));
        assert_float_equal(report.answers[ANSWER_RETIRING], (float)retiring / (float)slots, 1e-6);
        report_clear(&report);
    }
}

TEST(a_sleeper_mostly_waits_by_whatever_tells_its_time_and_is_never_called_bound)
{
    for (int round = 0; round < ROUNDS; round++) {
        const uint64_t teller = random_below(4);
        const struct usage usage = {.user = 0.001};
        struct report report = {.elapsed = 10, .usage = teller == 0 ? &usage : NULL};

        add(&report, "topdown_slots", 10)->enabled = teller == 1 ? MILLISECOND : 0;
        add(&report, "topdown_retiring", 1);
        add(&report, "topdown_bad_speculation", 1);
        add(&report, "topdown_frontend_bound", 1);
        add(&report, "topdown_backend_bound", 7);
        if (teller == 2)
            add(&report, "perf.TASK.CLOCK", MILLISECOND);
        answers_work_out(&report);
        assert_non_null(text_after(report.bound, teller < 3 ? "It mostly waits" : "It may mostly wait"));
        assert_null(strstr(report.bound, "bound by"));
        report_clear(&report);
    }
}

TEST(a_ratio_needs_totals_that_cover_the_same_time_and_a_rate_all_of_it)
{
    for (int round = 0; round < ROUNDS; round++) {
        const bool is_partial[] = {random_below(2), random_below(2)};
        const uint64_t enabled[] = {1000, 1000 + 500 * random_below(2)};
        struct report report = {.elapsed = 4};

        add(&report, "TOT_INS", 300);
        add(&report, "TOT_CYC", 200);
        add(&report, "FP_OPS", 1000);
        vec_for_each (struct total, total, &report.totals) {
            total->enabled = enabled[total_index % 2];
            total->lacks = (is_partial[total_index % 2] ? LACKS_STRETCH : 0) | (round % 2 ? LACKS_START : 0);
        }
        answers_work_out(&report);
        assert_int_equal(report.answers[ANSWER_IPC] == 1.5,
                         is_partial[0] == is_partial[1] && (!is_partial[0] || enabled[0] == enabled[1]));
        assert_true(is_partial[0] ? isnan(report.answers[ANSWER_FLOPS])
                                  : report.answers[ANSWER_FLOPS] == 250);
        report_clear(&report);
    }
}

TEST(the_text_of_the_measured_times_is_read_and_any_other_is_survived)
{
    char text[40];

    for (int round = 0; round < ROUNDS; round++) {
        const uint64_t running = random_below(1000);
        AUTO_FREE char *measured =
            alloc_format("%sb=1/2:partial,a=%" PRIu64 "/1000%s", round & 2 ? "late," : "", running,
                         round & 1 ? ":partial" : "");
        struct event_sample sample = {0};

        measured_take(&sample, "a", measured);
        assert_true(sample.running == running && sample.enabled == 1000 && sample.lacks == (round & 3));

        sample.enabled = 0;
        random_text(text, sizeof(text), "a=/:,19");
        measured_take(&sample, "a", text);
        assert_true(sample.enabled == 0 || strstr(text, "a="));
    }
}

TEST(any_bytes_stay_one_printable_line_and_one_json_string)
{
    char text[40];

    for (int round = 0; round < ROUNDS; round++) {
        char *output = NULL;
        size_t size;
        FILE *out = open_memstream(&output, &size);

        random_text(text, sizeof(text), round % 2 ? NULL : "\"\\a");
        json_print(json_pack("[o]", json_from_text(text)), out);
        output_line(out, "|%s", text);
        fclose(out);

        const char *end = strchr(output, '\n');
        assert_string_equal(strchr(end + 1, '\n'), "\n");
        assert_memory_equal(end - 2, "\"]\n|", 4);
        for (const char *at = output; *at; at++)
            assert_true(*at == '\n' || (*at >= ' ' && *at <= '~'));
        free(output);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_sentence_names_the_largest_loss_of_slots),
        cmocka_unit_test(a_ratio_needs_totals_that_cover_the_same_time_and_a_rate_all_of_it),
        cmocka_unit_test(a_sleeper_mostly_waits_by_whatever_tells_its_time_and_is_never_called_bound),
        cmocka_unit_test(the_text_of_the_measured_times_is_read_and_any_other_is_survived),
        cmocka_unit_test(any_bytes_stay_one_printable_line_and_one_json_string),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
