/* The arithmetic and the output of pcp-papi. */
#include "unit.h"

#include <inttypes.h>
#include <math.h>

#include "cli/answers.h"
#include "cli/bound.h"
#include "cli/changes.h"
#include "cli/json.h"
#include "cli/measured.h"
#include "cli/options.h"
#include "cli/repeats.h"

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
    static const char *const commands[] = {"pcp papi hot -g -e misses_branch -p 1", "pcp papi hot -g -p 1",
                                           "pcp papi hot -g -e misses_llc -p 1"};

    for (int round = 0; round < ROUNDS; round++) {
        const uint64_t retiring = random_below(3000);
        struct report report = {.elapsed = 1, .hot_target = alloc_text("-p 1")};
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
        add(&report, "TOT_INS", 1000);
        add(&report, "misses_llc", 2);
        add(&report, "perf.TASK.CLOCK", SECOND);
        answers_work_out(&report);
        bound_work_out(&report);
        assert_non_null(strstr(report.bound, 2 * retiring >= slots ? "by its own work" : causes[largest]));
        assert_string_equal(strstr(report.bound, "pcp papi"), 2 * retiring >= slots
                                                                  ? "pcp papi hot -g -e instructions -p 1"
                                                                  : commands[largest]);
        assert_float_equal(report.answers[ANSWER_RETIRING], (float)retiring / (float)slots, 1e-6);
        report_clear(&report);
    }
}

/* Skylake's operands, in which the product is not that of any one counter. */
static void add_deeper(struct report *report, double memory, const uint64_t *stalls)
{
    static const char *const ones[] = {"stalled_l2_part", "stalled_l2_extra", "stalled_l2_extra_part",
                                       "stalled_l2_extra_whole"};
    static const char *const levels[] = {"stalled_l1", "stalled_l2", "stalled_l3", "stalled_dram",
                                         "stalled_store"};

    add(report, "topdown2_memory_part", memory * 1000);
    add(report, "topdown2_memory_whole", 900);
    add(report, "topdown2_memory_extra", 1000);
    add(report, "stalled_cycles", 1000);
    for (size_t i = 0; i < COUNT_OF(ones); i++)
        add(report, ones[i], 7);
    for (size_t i = 0; i < COUNT_OF(levels); i++)
        add(report, levels[i], stalls[i]);
}

TEST(a_pair_adds_up_to_its_parent_and_the_sentence_follows_the_larger_one_down)
{
    static const char *const levels[] = {"L1", "L2", "L3", "DRAM", "stores"};

    for (int round = 0; round < ROUNDS; round++) {
        const double memory = (double)(1 + 2 * random_below(600)) / 1000;
        struct report report = {.elapsed = 1};
        uint64_t stalls[COUNT_OF(levels)];
        double shares[COUNT_OF(levels)];
        size_t largest = 0;

        for (size_t i = 0; i < COUNT_OF(levels); i++)
            shares[i] = (double)(stalls[i] = 20 * random_below(10) + (uint64_t[]){1, 4, 5, 7, 13}[i]);
        shares[1] /= 2;
        shares[3] += shares[1];
        for (size_t i = 0; i < COUNT_OF(levels); i++)
            largest = shares[i] > shares[largest] ? i : largest;
        add(&report, "topdown_slots", 100);
        add(&report, "topdown_retiring", 10);
        add(&report, "topdown_bad_speculation", 8);
        add(&report, "topdown_frontend_bound", 20);
        add(&report, "topdown_backend_bound", 62);
        add(&report, "perf.TASK.CLOCK", SECOND);
        add_deeper(&report, memory, stalls);
        answers_work_out(&report);
        bound_work_out(&report);

        const double *answers = report.answers;
        AUTO_FREE char *path =
            memory < 0.5
                ? alloc_format("back end 62%%, core %.0f%% of the slots.", 100 * answers[ANSWER_CORE_BOUND])
                : alloc_format("back end 62%%, memory %.0f%%, %s %.0f%% of the cycles.",
                               100 * answers[ANSWER_MEMORY_BOUND], levels[largest],
                               100 * answers[ANSWER_STALLED_L1 + largest]);
        assert_true(fabs(answers[ANSWER_MEMORY_BOUND] - 0.62 * fmin(memory, 1)) < 1e-9);
        assert_true(fabs(answers[ANSWER_MEMORY_BOUND] + answers[ANSWER_CORE_BOUND] - 0.62) < 1e-9);
        for (size_t i = 0; i < COUNT_OF(levels); i++)
            assert_true(fabs(answers[ANSWER_STALLED_L1 + i] - shares[i] / 1000) < 1e-9);
        assert_true(isnan(answers[ANSWER_FETCH_LATENCY]));
        assert_non_null(strstr(report.bound, path));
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
        bound_work_out(&report);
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

/* One thread on each of some CPUs, whose times are whole hundredths of a second. */
TEST(a_cgroups_times_give_back_the_shares_and_the_sentence_names_the_largest)
{
    static const char *const words[] = {"waiting for a CPU", "throttled", "blocked"};

    for (int round = 0; round < ROUNDS; round++) {
        const double cpus = (double)(1 + random_below(8));
        const double running = (double)(2 + random_below(40));
        const double throttled = (double)random_below(100 - (uint64_t)running);
        /* The kernel's times cannot tell how many CPUs a cgroup that also sleeps has used. */
        const double blocked = cpus > 1 ? 0 : (double)random_below(100 - (uint64_t)(running + throttled));
        const double shares[] = {100 - running - throttled - blocked, throttled, blocked};
        const double waiting = (shares[0] + throttled) * 1e7;
        struct report report = {.elapsed = 1};

        report.waiting = waiting_of_cgroup(
            (const double[]){1e9, cpus * running * 1e7, waiting, waiting, cpus * throttled * 1e7}, 1);
        answers_work_out(&report);
        bound_work_out(&report);
        for (size_t i = 0; i < 3; i++) {
            assert_true(fabs(report.answers[ANSWER_WAITING_CPU + i] - shares[i] / 100) < 1e-6);
            if (shares[i] > shares[(i + 1) % 3] && shares[i] > shares[(i + 2) % 3])
                assert_non_null(strstr(report.bound, words[i]));
        }
        report_clear(&report);
    }
    assert_non_null(waiting_of_cgroup((const double[]){1e9, 0, 0, 0, 0}, 2.1).why_none);
}

TEST(threads_that_were_not_seen_never_pass_for_blocked_time)
{
    for (int round = 0; round < ROUNDS; round++) {
        const double seen = (double)random_below(101) / 100;
        struct waiting waiting = {.elapsed = 1, .running = seen / 2, .runnable = seen / 2, .lived = 1};

        waiting_complete(&waiting, 0.5);

        const struct waiting_shares shares = waiting_shares(&waiting);
        assert_true(seen < 0.5 ? isnan(shares.blocked) && waiting.why_none
                               : shares.blocked < 1e-9 && fabs(shares.cpu - 0.5) < 1e-9);
    }
}

TEST(the_spread_is_the_samples_standard_deviation_and_exactly_0_for_equal_counts)
{
    for (int round = 0; round < ROUNDS; round++) {
        const long double middle = (long double)random_below(UINT64_C(1) << 50);
        const long double step = (long double)random_below(3) * 1000;
        struct spread spread = {0};

        spread_add(&spread, middle + step);
        assert_true(isnan(spread_stddev(&spread)));
        spread_add(&spread, middle - step);
        spread_add(&spread, middle);
        assert_true(spread.mean == middle && spread_stddev(&spread) == step);
    }
}

TEST(an_interval_is_read_as_pcp_and_as_perf_write_it)
{
    static const struct {
        const char *text;
        double seconds;
    } cases[] = {{"2", 2},        {"0.5", 0.5},      {"1000", 1},   {"250ms", 0.25},
                 {"250MS", 0.25}, {"250msec", 0.25}, {"100s", 100}, {"2min", 120},
                 {"", 0},         {"ms", 0},         {"-1", 0},     {"soon", 0}};

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_float_equal(options_parse_interval(cases[i].text), cases[i].seconds, 1e-6);
}

static json_t *report_of(const char *cpu, const char *event, double count, double stddev)
{
    return json_pack("{ss si s{} s[{ss sf so} {ss sf}]}", "cpu", cpu, "elapsed", 1, "answers", "events",
                     "event", event, "count", count, "stddev", json_from_number(stddev), "event",
                     "perf_raw.r11", "count", count);
}

TEST(a_change_is_beyond_the_spread_either_way_round_and_a_name_holds_on_another_cpu)
{
    for (int round = 0; round < ROUNDS; round++) {
        const double counts[] = {(double)(100000 + random_below(50000)),
                                 (double)(100000 + random_below(50000))};
        const double stddev = round % 4 ? (double)random_below(10000) : NAN;
        json_t *reports[] = {report_of("one", "TOT_INS", counts[0], stddev),
                             report_of("other", "perf.INSTRUCTIONS", counts[1], NAN)};
        const bool is_beyond = fabs(counts[0] - counts[1]) > 2 * hypot(stddev, stddev);

        for (size_t first = 0; first < 2; first++) {
            struct changes changes;

            changes_work_out(&changes, reports[first], reports[!first]);
            assert_int_equal(changes.events.count, 2);

            const struct change *change = changes.events.items[0];
            assert_true(fabs(change_percent(change) - 100 * (counts[!first] / counts[first] - 1)) < 1e-9);
            assert_int_equal(change_verdict(change), isnan(stddev) ? VERDICT_UNKNOWN
                                                     : is_beyond   ? VERDICT_BEYOND_SPREAD
                                                                   : VERDICT_WITHIN_SPREAD);
            assert_int_equal(strstr(changes.sentence, "INS") != NULL,
                             (is_beyond || isnan(stddev)) && fabs(change_percent(change)) >= 2);
            assert_true(isnan(change_percent(changes.events.items[1])));
            changes_clear(&changes);
        }
        json_decref(reports[0]);
        json_decref(reports[1]);
    }
}

/* One shell reads them all back. */
TEST(the_command_in_the_sentence_gives_a_shell_the_same_words)
{
    char path[] = "/tmp/pmdapapi.words.XXXXXX";
    FILE *script = fdopen(mkstemp(path), "w");
    AUTO_FREE_ITEMS struct vec words = {0};
    AUTO_FREE char *read_back = NULL;
    char word[12];
    size_t size = 0;

    for (int round = 0; round < ROUNDS; round++) {
        random_text(word, sizeof(word), round % 2 ? NULL : "a '\"$`\\;#~*");

        AUTO_FREE char *text = target_words(&(struct target){.form = OF_COMMAND}, &VEC_OF(word));
        output_line(script, "printf '%%s\\0'%s", text + strlen("--"));
        vec_append(&words, alloc_text(word));
    }
    fclose(script);

    AUTO_FREE char *command = alloc_format("LC_ALL=C bash %s", path);
    FILE *shell = popen(command, "r");
    vec_for_each (const char, expected, &words) {
        assert_true(getdelim(&read_back, &size, '\0', shell) > 0);
        assert_string_equal(read_back, expected);
    }
    assert_int_equal(pclose(shell), 0);
    unlink(path);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_sentence_names_the_largest_loss_of_slots),
        cmocka_unit_test(a_pair_adds_up_to_its_parent_and_the_sentence_follows_the_larger_one_down),
        cmocka_unit_test(a_ratio_needs_totals_that_cover_the_same_time_and_a_rate_all_of_it),
        cmocka_unit_test(a_sleeper_mostly_waits_by_whatever_tells_its_time_and_is_never_called_bound),
        cmocka_unit_test(the_text_of_the_measured_times_is_read_and_any_other_is_survived),
        cmocka_unit_test(any_bytes_stay_one_printable_line_and_one_json_string),
        cmocka_unit_test(a_cgroups_times_give_back_the_shares_and_the_sentence_names_the_largest),
        cmocka_unit_test(threads_that_were_not_seen_never_pass_for_blocked_time),
        cmocka_unit_test(the_spread_is_the_samples_standard_deviation_and_exactly_0_for_equal_counts),
        cmocka_unit_test(an_interval_is_read_as_pcp_and_as_perf_write_it),
        cmocka_unit_test(a_change_is_beyond_the_spread_either_way_round_and_a_name_holds_on_another_cpu),
        cmocka_unit_test(the_command_in_the_sentence_gives_a_shell_the_same_words),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
