/* The arithmetic and the output of pcp-papi. */
#include "unit.h"

#include <inttypes.h>
#include <math.h>

#include "cli/answers.h"
#include "cli/measured.h"

static struct metric counter;

static void add(struct totals *totals, const char *event, long double value)
{
    totals_add(totals, event, &counter)->value = value;
}

static char *answers_of(const struct totals *totals)
{
    char *text = NULL;
    size_t size;
    struct json json = {.out = open_memstream(&text, &size)};

    json_open(&json, NULL, '{');
    answers_print_json(totals, &json);
    json_close(&json, '}');
    fclose(json.out);
    return text;
}

/* NAN for null. */
static double answer_of(const struct totals *totals, const char *key)
{
    AUTO_FREE char *text = answers_of(totals);
    AUTO_FREE char *mark = alloc_format("\"%s\": ", key);
    const char *value = strstr(text, mark) + strlen(mark);

    return *value == 'n' ? NAN : strtod(value, NULL);
}

TEST(the_sentence_names_the_largest_loss_of_slots)
{
    static const char *const events[] = {"topdown_bad_speculation", "topdown_frontend_bound",
                                         "topdown_backend_bound"};
    static const char *const causes[] = {"by bad speculation", "by the front end", "by the back end"};

    for (int round = 0; round < ROUNDS; round++) {
        const uint64_t retiring = random_below(3000);
        struct totals totals = {.elapsed = 1};
        uint64_t slots = retiring;
        uint64_t most = 0;
        size_t largest = 0;

        for (size_t i = 0; i < 3; i++) {
            const uint64_t lost = 3 * random_below(300) + i + 1;

            add(&totals, events[i], lost);
            slots += lost;
            largest = lost > most ? i : largest;
            most = MAX(most, lost);
        }
        add(&totals, "topdown_retiring", retiring);
        add(&totals, "topdown_slots", slots);

        char *text = answers_of(&totals);
        assert_non_null(strstr(text, 2 * retiring >= slots ? "by its own work" : causes[largest]));
        assert_float_equal(answer_of(&totals, "topdown.retiring"), (float)retiring / (float)slots, 1e-6);
        free(text);
        totals_clear(&totals);
    }
}

TEST(a_ratio_needs_totals_that_cover_the_same_time_and_a_rate_all_of_it)
{
    for (int round = 0; round < ROUNDS; round++) {
        const bool is_partial[] = {random_below(2), random_below(2)};
        const uint64_t enabled[] = {1000, 1000 + 500 * random_below(2)};
        struct totals totals = {.elapsed = 4};
        char *measured =
            alloc_format("other=1/2,TOT_INS=500/%" PRIu64 "%s,TOT_CYC=1/%" PRIu64 "%s,FP_OPS=1/1%s",
                         enabled[0], is_partial[0] ? ":partial" : "", enabled[1],
                         is_partial[1] ? ":partial" : "", is_partial[0] ? ":partial" : "");

        add(&totals, "TOT_INS", 300);
        add(&totals, "TOT_CYC", 200);
        add(&totals, "FP_OPS", 1000);
        measured_take(&totals, measured);
        assert_int_equal(answer_of(&totals, "ipc") == 1.5,
                         is_partial[0] == is_partial[1] && (!is_partial[0] || enabled[0] == enabled[1]));
        assert_true(is_partial[0] ? isnan(answer_of(&totals, "flops")) : answer_of(&totals, "flops") == 250);
        assert_false(totals.is_late);
        free(measured);
        totals_clear(&totals);
    }
}

TEST(any_text_for_the_measured_times_is_survived)
{
    char text[40];

    for (int round = 0; round < ROUNDS; round++) {
        struct totals totals = {0};

        add(&totals, "a", 1);
        random_text(text, sizeof(text), "a=/:,19");
        measured_take(&totals, text);
        assert_true(totals_find(&totals, "a")->enabled == 0 || strstr(text, "a="));
        totals_clear(&totals);
    }
}

TEST(any_bytes_stay_one_printable_line_and_one_json_string)
{
    char text[40];

    for (int round = 0; round < ROUNDS; round++) {
        char *output = NULL;
        size_t size;
        struct json json = {.out = open_memstream(&output, &size)};

        random_text(text, sizeof(text), round % 2 ? NULL : "\"\\a");
        json_text(&json, NULL, text);
        output_line(json.out, "|%s", text);
        fclose(json.out);

        const char *at = output + 1;
        while (*at != '"')
            at += *at == '\\' ? 2 : 1;
        assert_int_equal(at[1], '|');
        for (size_t i = 0; i + 1 < size; i++)
            assert_in_range((unsigned char)output[i], ' ', '~');
        free(output);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_sentence_names_the_largest_loss_of_slots),
        cmocka_unit_test(a_ratio_needs_totals_that_cover_the_same_time_and_a_rate_all_of_it),
        cmocka_unit_test(any_text_for_the_measured_times_is_survived),
        cmocka_unit_test(any_bytes_stay_one_printable_line_and_one_json_string),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
