/* perf's formulas, its words for events, and its listing. */
#include "unit.h"

#include <math.h>

#include "cli/metrics/library.h"
#include "cli/metrics/listing.h"
#include "util/perf_word.h"

enum {
    /* How tightly the parts bind: a choice, then the operators, then an operand. */
    OF_CHOICE = 0,
    OF_OPERAND = 7,
};

static const char *const spellings[] = {"A.B", "cpu@c\\-d\\,cmask\\=1@u", "iffy:k", "#minimum"};
static const char *const names[] = {"A.B", "cpu/c-d,cmask=1/u", "iffy:k", "minimum"};

static double value_of(void *values, const struct expr *named)
{
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(names[i], named->name) == 0)
            return ((const double *)values)[i];
    fail_msg("the name %s", named->name);
    return NAN;
}

static double write_formula(char **text, int depth, int least, const double *values);

static double write_operand(char **text, const double *values)
{
    const uint64_t choice = random_below(COUNT_OF(names) + 2);
    const double number = (double)random_below(8) / 2;

    if (choice < COUNT_OF(names))
        alloc_append(text, "%s", spellings[choice]);
    else
        alloc_append(text, choice == COUNT_OF(names) ? "%g" : "%.2e", number);
    return choice < COUNT_OF(names) ? values[choice] : number;
}

static double write_call(char **text, int depth, const double *values)
{
    const uint64_t function = random_below(3);

    alloc_append(text, "%s(", (const char *[]){"min", "max", "d_ratio"}[function]);

    const double a = write_formula(text, depth, 1, values);
    alloc_append(text, ",");

    const double b = write_formula(text, depth, 1, values);
    alloc_append(text, ")");
    if (isnan(a) || isnan(b))
        return NAN;
    return function == 2 ? (b == 0 ? 0 : a / b) : (a < b) == (function == 0) ? a : b;
}

static double write_choice(char **text, int depth, const double *values)
{
    const double value = write_formula(text, depth, 1, values);
    alloc_append(text, " if ");

    const double condition = write_formula(text, depth, 1, values);
    alloc_append(text, " else ");

    const double other = write_formula(text, depth, OF_CHOICE, values);
    return isnan(condition) ? NAN : condition != 0 ? value : other;
}

static double write_operation(char **text, int depth, size_t sign, int level, const double *values)
{
    const double a = write_formula(text, depth, level, values);
    alloc_append(text, random_below(2) ? " %c " : "%c", "|^&<>+-*/"[sign]);

    const double b = write_formula(text, depth, level + 1, values);
    const double results[] = {
        a != 0 || b != 0,    (a != 0) != (b != 0), a != 0 && b != 0, a<b, a> b, a + b, a - b, a * b,
        b == 0 ? NAN : a / b};
    return isnan(a) || isnan(b) ? NAN : results[sign];
}

/* With only the parentheses that it needs where something of the level `least` belongs. Returns its value. */
static double write_formula(char **text, int depth, int least, const double *values)
{
    static const int levels[] = {1, 2, 3, 4, 4, 5, 5, 6, 6, OF_CHOICE, OF_OPERAND, OF_OPERAND};
    const size_t form = random_below(COUNT_OF(levels));
    double value;

    if (depth == 0)
        return write_operand(text, values);
    alloc_append(text, "%s", levels[form] < least ? "(" : "");
    if (levels[form] == OF_CHOICE) {
        value = write_choice(text, depth - 1, values);
    } else if (levels[form] < OF_OPERAND) {
        value = write_operation(text, depth - 1, form, levels[form], values);
    } else if (form % 2) {
        value = write_call(text, depth - 1, values);
    } else {
        alloc_append(text, "-");
        value = 0 - write_formula(text, depth - 1, OF_OPERAND, values);
    }
    alloc_append(text, "%s", levels[form] < least ? ")" : "");
    return value;
}

TEST(a_formula_has_the_value_of_the_tree_that_it_was_written_from)
{
    for (int round = 0; round < ROUNDS; round++) {
        double values[] = {(double)random_below(4), (double)random_below(1000), random_below(8) ? 3 : NAN,
                           (double)random_below(2)};
        AUTO_FREE char *text = NULL;
        const double expected = write_formula(&text, (int)random_below(6), OF_CHOICE, values);
        struct expr *expr;

        assert_int_equal(expr_parse(text, &expr, &(struct reason){""}), 0);

        const double value = expr_evaluate(expr, value_of, values);
        if (isnan(expected) ? !isnan(value) : value != expected)
            fail_msg("%s is %g, not %g", text, value, expected);
        expr_free(expr);
    }
}

static char *repeat(const char *start, const char *middle, const char *end, size_t count)
{
    char *text = alloc_text("");

    for (size_t i = 0; i < count; i++)
        alloc_append(&text, "%s", start);
    alloc_append(&text, "%s", middle);
    for (size_t i = 0; i < count; i++)
        alloc_append(&text, "%s", end);
    return text;
}

TEST(bad_syntax_and_every_way_to_nest_too_deeply_are_refused)
{
    static const char *const bad[] = {"",       "a b",    "a +",       "(a", "a)",
                                      "min(a)", "a if b", "avg(a, b)", "#",  "has_event(1 + 2)",
                                      "a $ b",  "a\\b"};
    static const char *const nests[][2] = {
        {"(", ")"}, {"min(1, ", ")"}, {"1 if 1 else ", ""}, {"", "+1"}, {"-(", ")"}};
    struct reason why;
    struct expr *expr;

    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_int_equal(expr_parse(bad[i], &expr, &why), -EINVAL);
    for (size_t i = 0; i < COUNT_OF(nests); i++) {
        AUTO_FREE char *deep = repeat(nests[i][0], "1", nests[i][1], EXPR_DEPTH_LIMIT - 1);
        AUTO_FREE char *deeper = repeat(nests[i][0], "1", nests[i][1], EXPR_DEPTH_LIMIT + 1);

        assert_int_equal(expr_parse(deeper, &expr, &why), -E2BIG);
        assert_int_equal(expr_parse(deep, &expr, &why), 0);
        expr_free(expr);
    }
}

/* NULL if it is no word. */
static char *name_of(const char *text)
{
    AUTO_CLEAR_WORD struct perf_word word = {0};

    return perf_word_parse(&word, text) ? perf_word_name(&word) : NULL;
}

TEST(a_word_has_one_name_which_reads_back_as_itself)
{
    assert_new_text(name_of("cpu/uops_decoded.dec0,cmask=1/u"), "table.cpu.UOPS_DECODED__DEC0__cmask_0x1__u");
    assert_new_text(name_of("UNC_X.Y/umask=0xFF,name=Z.ANY,edge/"), "table.UNC_X__Y__umask_0xff__edge_0x1");
    assert_new_text(name_of("cha_0/event=0/"), "table.cha_0.event_0x0");
    assert_new_text(name_of("page-faults:kpp"), "table.PAGE_FAULTS__k");
    assert_new_text(name_of("table.a__b:u"), "table.A__B__u");
    assert_null(name_of("msr/tsc,cpu=cpu_atom/"));
    assert_null(name_of("cpu/a/R"));
    assert_null(name_of("cpu/a,b_0xc=1/"));
    assert_null(name_of("a.u.name_0x"));
    for (int round = 0; round < 100 * ROUNDS; round++) {
        static const char *const pieces[] = {"a", "U", "k", "_", "0x",   "_0X", "1",  ".",    ":",
                                             "/", ",", "=", "-", "cpu/", "=1/", ",b", "name", NAME_OF_TABLES};
        AUTO_FREE char *text = alloc_text("");

        for (uint64_t left = random_below(9); left > 0; left--)
            alloc_append(&text, "%s", pieces[random_below(COUNT_OF(pieces))]);

        AUTO_FREE char *name = name_of(text);
        if (name)
            assert_new_text(name_of(name), name);
    }
}

static const char listed[] =
    "[{\"EventName\": \"cs\", \"EventType\": \"Software event\"},\n"
    "{\"EventName\": \"slots\", \"EventAlias\": \"cpu/slots/\", \"Encoding\": \"cpu/event=0,umask=4/\"},\n"
    "{\"EventName\": \"unc_a\", \"Encoding\": \"uncore_cha_0/event=1/\"}, {\"EventName\": \"unc_a\", "
    "\"Encoding\": \"uncore_cha_1/event=1/\"},\n"
    "{\"EventName\": \"unc_clock\", \"Encoding\": \"uncore_cha_0/event=0xff/\", \"BriefDescription\": "
    "\"a\\n\\u001b\\tb\"},\n"
    "{\"MetricName\": \"m\", \"MetricExpr\": \"unc_a\", \"MetricGroup\": \"G\"}, {\"MetricName\": \"m\", "
    "\"MetricExpr\": \"unc_a\", \"MetricGroup\": \"H\"}]";

TEST(a_listing_gives_each_event_and_metric_once_and_any_part_of_it_is_cut_short)
{
    struct perf_listing listing = {0};
    struct reason why;

    assert_int_equal(perf_listing_parse(&listing, listed, &why), 0);
    assert_new_text(perf_table_print("M", &listing.rows),
                    "pmdapapi table, format 1\nmodel\tM\n"
                    "event\tunc_a\tuncore_cha\tevent=1\t\t\n"
                    "event\tunc_clock\tuncore_cha_0\tevent=0xff\t\ta ? b\n"
                    "metric\tm\t\tunc_a\t\t\tG;H\t\nend\n");
    perf_listing_clear(&listing);
    for (size_t length = 1; length < strlen(listed); length++) {
        AUTO_FREE char *part = alloc_format("%.*s", (int)length, listed);

        listing = (struct perf_listing){0};
        assert_int_equal(perf_listing_parse(&listing, part, &why), -EINVAL);
        assert_string_equal(why.text, "it is cut short");
        perf_listing_clear(&listing);
    }
}

enum {
    METRICS = 8
};

TEST(formulas_are_refused_just_when_they_are_circular)
{
    for (int round = 0; round < ROUNDS; round++) {
        bool leads_to[METRICS][METRICS] = {0};
        AUTO_FREE_ITEMS struct vec rows = {0};
        struct library library = {0};
        bool is_circular = false;

        for (size_t from = 0; from < METRICS; from++) {
            AUTO_FREE char *name = alloc_format("m%zu", from);
            AUTO_FREE char *formula = alloc_text("1");

            for (size_t to = 0; to < METRICS; to++)
                if ((leads_to[from][to] = random_below(12) == 0))
                    alloc_append(&formula, " + m%zu", to);
            vec_append(&rows, perf_row_copy(&(struct perf_row){name, "", formula, "", "", "", "", true}));
        }
        for (size_t via = 0; via < METRICS; via++)
            for (size_t pair = 0; pair < (size_t)METRICS * METRICS; pair++)
                leads_to[pair / METRICS][pair % METRICS] |=
                    leads_to[pair / METRICS][via] && leads_to[via][pair % METRICS];
        for (size_t i = 0; i < METRICS; i++)
            is_circular = is_circular || leads_to[i][i];
        assert_int_equal(library_add(&library, &rows, true, &(struct reason){""}), 0);
        assert_int_equal(library_check(&library, &(struct reason){""}), is_circular ? -ELOOP : 0);
        library_clear(&library);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_formula_has_the_value_of_the_tree_that_it_was_written_from),
        cmocka_unit_test(bad_syntax_and_every_way_to_nest_too_deeply_are_refused),
        cmocka_unit_test(a_word_has_one_name_which_reads_back_as_itself),
        cmocka_unit_test(a_listing_gives_each_event_and_metric_once_and_any_part_of_it_is_cut_short),
        cmocka_unit_test(formulas_are_refused_just_when_they_are_circular),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
