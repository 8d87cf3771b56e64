#include "events/alternatives.h"

#include "events/list.h"
#include "events/sum.h"

static int check_word(const char *word, struct reason *why)
{
    const int error = list_check_word(word, why);

    if (error < 0 && strpbrk(word, "+*()") && !strpbrk(word, "{:"))
        reason_set(why, error, "%s; a sum has spaces around each operator, and no parentheses", why->text);
    return error;
}

static int parse_one(char *text, bool only_sums, struct alternative *alternative, struct reason *why)
{
    struct vec *words = &alternative->words;

    text += strspn(text, " \t");
    alternative->instant = *text == '!';

    int error = list_split(alternative->instant ? text + 1 : text, words, why);
    if (error < 0)
        return error;
    if (words->count == 0)
        return reason_set(why, -EINVAL, "an alternative is empty; write EVENT... | EVENT...");
    if (only_sums || sum_has_operator(words)) {
        if (alternative->instant)
            return reason_set(why, -EINVAL, "a sum is a counter, so ! cannot mark it as a reading");
        error = sum_parse(words, &alternative->addends, why);
        words->count = 0;
        vec_for_each (const struct addend, addend, &alternative->addends)
            vec_append(words, addend->word);
    }
    for (size_t i = 0; i < words->count && error == 0; i++)
        error = check_word(words->items[i], why);
    return error;
}

int alternatives_parse(struct alternatives *alternatives, const char *text, bool only_sums,
                       struct reason *why)
{
    int error = 0;

    alternatives->text = alloc_text(text);
    for (char *rest = alternatives->text, *piece; error == 0 && (piece = strsep(&rest, "|"));) {
        struct alternative *alternative = alloc_array(1, sizeof(*alternative));

        vec_append(&alternatives->all, alternative);
        error = parse_one(piece, only_sums, alternative, why);
    }
    return error;
}

void alternatives_clear(struct alternatives *alternatives)
{
    vec_for_each (struct alternative, alternative, &alternatives->all) {
        vec_clear(&alternative->words);
        vec_free_items(&alternative->addends);
    }
    vec_free_items(&alternatives->all);
    free(alternatives->text);
}
