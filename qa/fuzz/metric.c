/* A formula of perf's is refused with a sentence, or has a value. A word of one keeps its name when that is
 * read back. */
#include "fuzz.h"

#include "cli/metrics/expr.h"
#include "util/perf_word.h"

static double value_of(UNUSED void *context, const struct expr *named)
{
    AUTO_CLEAR_WORD struct perf_word word = {0};
    AUTO_CLEAR_WORD struct perf_word read_back = {0};

    if (perf_word_parse(&word, named->name)) {
        AUTO_FREE char *name = perf_word_name(&word);
        const bool is_name = perf_word_parse(&read_back, name);

        assert(is_name);

        AUTO_FREE char *again = perf_word_name(&read_back);
        assert(strcmp(name, again) == 0);
    }
    return (double)(strlen(named->name) % 3);
}

static void fuzz(char *text)
{
    struct expr *expr;
    struct reason why;

    if (expr_parse(text, &expr, &why) < 0)
        assert_one_printable_line(why.text);
    else
        expr_evaluate(expr, value_of, NULL);
    expr_free(expr);
}
