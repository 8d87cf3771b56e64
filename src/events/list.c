#include "events/list.h"

#include "events/mode.h"
#include "events/name.h"

#define SEPARATORS ", \t\r\n"
#define WILDCARDS "*?["
#define NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_.:=-"

/* More than any PMU has counters. */
enum {
    BRACES_LIMIT = 64
};

/* A name='...' may have a slash in it. */
const char *list_closing_slash(const char *word)
{
    const char *slash = word + strcspn(word, "/");
    bool is_quoted = false;

    for (size_t i = 1; *slash && slash[i] && i <= NAME_BYTE_LIMIT; i++) {
        is_quoted = is_quoted != (slash[i] == '\'');
        if (slash[i] == '/' && !is_quoted)
            return slash + i;
    }
    return NULL;
}

/* What is not closed ends as a plain word does, so that the config's other words still apply. */
static size_t word_length(const char *word, const char *last_brace)
{
    const char *at = word + strcspn(word, SEPARATORS "{/");
    const char *end = *at == '/'                      ? list_closing_slash(at)
                      : *at == '{' && last_brace > at ? strchr(at, '}')
                                                      : NULL;

    at = end ? end : at;
    return (size_t)(at - word) + strcspn(at, SEPARATORS);
}

/* VampirTrace puts colons between presets. */
static void append_word(char *word, struct vec *words)
{
    const bool is_presets = text_after(word, "PAPI_") && !strpbrk(word, "{/");

    vec_append(words, word);
    for (char *colon = word; is_presets && (colon = strchr(colon, ':')); colon++) {
        if (text_after(colon, ":PAPI_")) {
            *colon = '\0';
            vec_append(words, colon + 1);
        }
    }
}

int list_split(char *text, struct vec *words, struct reason *why)
{
    const char *last_brace = strrchr(text, '}');
    char *word = (char *)text_after_byte_order_mark(text);

    while (*(word += strspn(word, SEPARATORS))) {
        char *end = word + word_length(word, last_brace ? last_brace : text);
        char *next = *end ? end + 1 : end;

        *end = '\0';
        append_word(word, words);
        word = next;
    }
    return list_check_count(words, why);
}

int list_check_count(const struct vec *words, struct reason *why)
{
    if (words->count > LIST_LIMIT)
        return reason_set(why, -EINVAL, "the list has %zu names, and the limit is %d", words->count,
                          LIST_LIMIT);
    return 0;
}

bool list_is_braces(const char *word)
{
    return strchr(word, '{') != NULL;
}

bool list_is_glob(const char *word)
{
    return strpbrk(word, WILDCARDS) && !strpbrk(word, "{/");
}

static int check_characters(const char *word, size_t length, const char *allowed, struct reason *why)
{
    const size_t plain = strspn(word, allowed);

    if (plain >= length)
        return 0;
    return reason_set(why, -EINVAL, "%s is not an event name: it has the character %s",
                      reason_quote(word).text, reason_quote((const char[]){word[plain], '\0'}).text);
}

static int check_modifiers(const char *word, const char *modifiers, struct reason *why)
{
    if (mode_of_letters(modifiers))
        return 0;
    return reason_set(why, -EINVAL, "%s ends in %s, and of perf's modifiers the agent takes u, k and p",
                      reason_quote(word).text, reason_quote(modifiers).text);
}

static int check_slashes(const char *word, struct reason *why)
{
    const char *closing = list_closing_slash(word);
    const int error = check_characters(word, strcspn(word, "/"), NAME_CHARACTERS "*", why);

    if (error == 0 && (!closing || *word == '/'))
        return reason_set(why, -EINVAL,
                          "%s is not an event name: a PMU's event has two slashes, as in msr/tsc/",
                          reason_quote(word).text);
    return error < 0 ? error : check_modifiers(word, closing + 1, why);
}

static int check_event(const char *word, struct reason *why)
{
    static const char *const sampling[] = {":period", ":freq", ":precise"};
    const size_t length = strlen(word);

    if (length > NAME_BYTE_LIMIT)
        return reason_set(why, -EINVAL, "%s is %zu bytes long, and an event name has at most %d",
                          reason_quote(word).text, length, NAME_BYTE_LIMIT);
    if (*word == '!')
        return reason_set(why, -EINVAL,
                          "%s has a !, which only starts an alternative of an alias in [events]",
                          reason_quote(word).text);
    if (strchr(word, '/'))
        return check_slashes(word, why);

    for (size_t i = 0; i < COUNT_OF(sampling); i++) {
        const char *found = strcasestr(word, sampling[i]);

        if (found && found[strlen(sampling[i])] == '=')
            return reason_set(why, -EINVAL, "%s asks for sampling, and the agent counts; leave out %s=",
                              reason_quote(word).text, sampling[i]);
    }
    return check_characters(word, length,
                            strchr(word, ':') ? NAME_CHARACTERS WILDCARDS "]!" : NAME_CHARACTERS, why);
}

/* As in perf, a name may stand before the braces, and the mode after them adds to each event's. */
int list_open_braces(const char *word, struct vec *words, struct reason *why)
{
    const char *open = strchr(word, '{');
    const char *close = strchr(open, '}');

    if (!close)
        return reason_set(why, -EINVAL, "%s has a { and no }", reason_quote(word).text);
    if (strchr(open + 1, '{'))
        return reason_set(why, -EINVAL, "%s has a { inside braces; close the first with }",
                          reason_quote(word).text);

    AUTO_FREE char *inside = alloc_format("%.*s", (int)(close - open - 1), open + 1);
    AUTO_CLEAR struct vec plain = {0};
    int error = check_characters(word, (size_t)(open - word), NAME_CHARACTERS, why);

    if (error < 0)
        return error;
    error = check_modifiers(word, close + 1, why);
    if (error < 0)
        return error;
    error = list_split(inside, &plain, why);
    if (error < 0)
        return error;
    if (plain.count == 0 || plain.count > BRACES_LIMIT)
        return reason_set(why, -EINVAL, "%s has %zu events, and braces take 1 to %d", reason_quote(word).text,
                          plain.count, BRACES_LIMIT);
    for (size_t i = 0; i < plain.count && error == 0; i++) {
        error = check_event(plain.items[i], why);
        vec_append(words, mode_add_letters(plain.items[i], close + 1));
    }
    return error;
}

int list_check_word(const char *word, struct reason *why)
{
    AUTO_FREE_ITEMS struct vec words = {0};

    return list_is_braces(word) ? list_open_braces(word, &words, why) : check_event(word, why);
}

int list_check_syntax(const char *text, struct reason *why)
{
    AUTO_FREE char *copy = alloc_text(text);
    AUTO_CLEAR struct vec words = {0};
    int error = list_split(copy, &words, why);

    for (size_t i = 0; i < words.count && error == 0; i++)
        error = list_check_word(words.items[i], why);
    return error;
}
