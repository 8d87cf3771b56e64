#include "util/perf_word.h"

#include <ctype.h>
#include <fnmatch.h>

#define JOINT "__"

enum {
    BYTE_LIMIT = 256
};

static bool is_like(const char *pattern, const char *text)
{
    return fnmatch(pattern, text, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

char *perf_word_key(const char *event)
{
    char *key = alloc_array(strlen(event) * strlen(JOINT) + 1, 1);

    for (char *out = key; *event; event++) {
        if (*event == '.' || *event == ':')
            out = stpcpy(out, JOINT);
        else
            *out++ = (char)(*event == '-' ? '_' : toupper((unsigned char)*event));
    }
    return key;
}

/* Whether it can be a part of a metric's name. */
static bool is_part(const char *text)
{
    for (const char *at = text; *at; at++)
        if (!isascii(*at) || !(isalnum((unsigned char)*at) || *at == '_'))
            return false;
    return isalpha((unsigned char)*text);
}

/* p asks for precise samples, which changes no count. */
static bool take_mode(struct perf_word *word, const char *letters)
{
    const bool user = strpbrk(letters, "uU") != NULL;
    const bool kernel = strpbrk(letters, "kK") != NULL;

    if (letters[strspn(letters, "ukpUKP")])
        return false;
    if (user != kernel)
        word->mode = user ? 'u' : 'k';
    return true;
}

static bool add_term(struct perf_word *word, const char *name, const char *value)
{
    const char *hex = text_after(value, "0x");
    AUTO_FREE char *lower = text_in_lower_case(name);
    uint64_t number = hex ? strtoull(hex, NULL, 16) : 0;

    if (hex ? !*hex || strlen(hex) > 16 || hex[strspn(hex, "0123456789abcdefABCDEF")]
            : !text_to_u64(value, &number))
        return false;
    vec_append(&word->terms, alloc_format("%s=0x%llx", lower, (unsigned long long)number));
    /* In a metric's name these would end the term's name. */
    return is_part(lower) && !is_like("*@(" JOINT "*|_0x*|_)", lower);
}

/* A piece of a name is one of the key's, a term, or the mode. */
static bool take_pieces(struct perf_word *word, char *pieces)
{
    for (char *piece = pieces, *next; piece; piece = next) {
        char *joint = strstr(piece, JOINT);

        next = joint ? joint + strlen(JOINT) : NULL;
        if (joint)
            *joint = '\0';

        char *value = strcasestr(piece, "_0x");
        if (value) {
            *value = '\0';
            if (!add_term(word, piece, value + 1))
                return false;
        } else if (!next && piece != pieces && is_like("[uk]", piece)) {
            take_mode(word, piece);
        } else if (!*piece || piece[strlen(piece) - 1] == '_' || word->terms.count > 0) {
            return false;
        } else {
            alloc_append(&word->key, "%s%s", word->key ? JOINT : "", piece);
        }
    }
    return true;
}

static bool take_event(struct perf_word *word, const char *event)
{
    AUTO_FREE char *key = perf_word_key(event);

    return take_pieces(word, key);
}

static bool parse_name(struct perf_word *word, char *text)
{
    if (strchr(text, '.'))
        word->pmu = text_in_lower_case(strsep(&text, "."));
    return take_event(word, text);
}

/* Before the slashes stands a PMU, or an event that has only terms between them. */
static bool parse_slashes(struct perf_word *word, char *text)
{
    const char *before = strsep(&text, "/");
    char *inside = strsep(&text, "/");
    AUTO_FREE char *lower = text_in_lower_case(before);
    const bool starts_with_term = inside[strcspn(inside, ",=")] == '=';

    if (strchr(before, '.') || (starts_with_term && strcmp(lower, before) != 0)) {
        if (!take_event(word, before))
            return false;
    } else {
        word->pmu = alloc_text(lower);
        if (!starts_with_term && !take_event(word, strsep(&inside, ",")))
            return false;
    }
    for (char *value; (value = strsep(&inside, ","));) {
        const char *name = strsep(&value, "=");

        /* These change no count. */
        if (!is_like("@(name|period|freq|metric-id|percore)", name) &&
            !add_term(word, name, value ? value : "1"))
            return false;
    }
    return text && take_mode(word, text + (*text == ':'));
}

static bool parse_plain(struct perf_word *word, char *text)
{
    char *colon = strrchr(text, ':');

    if (colon && colon[1] && take_mode(word, colon + 1))
        *colon = '\0';
    return take_event(word, text);
}

bool perf_word_parse(struct perf_word *word, const char *text)
{
    const char *rest = text_after(text, NAME_OF_TABLES);
    AUTO_FREE char *copy = alloc_text(rest ? rest : text);
    char *colon = rest ? strrchr(copy, ':') : NULL;

    *word = (struct perf_word){0};
    text_close_up(copy, ',');
    text_close_up(copy, '=');
    if (colon && take_mode(word, colon + 1))
        *colon = '\0';
    if (strlen(copy) > BYTE_LIMIT ||
        !(rest                ? parse_name
          : strchr(copy, '/') ? parse_slashes
                              : parse_plain)(word, copy) ||
        (word->pmu && !is_part(word->pmu)) ||
        (word->key ? !is_part(word->key) : !word->pmu || word->terms.count == 0))
        return false;

    AUTO_FREE char *name = perf_word_name(word);
    return strlen(name) <= BYTE_LIMIT;
}

char *perf_word_name(const struct perf_word *word)
{
    char *name = alloc_format(NAME_OF_TABLES "%s%s%s", word->pmu ? word->pmu : "", word->pmu ? "." : "",
                              word->key ? word->key : "");

    vec_for_each (const char, term, &word->terms)
        alloc_append(&name, "%s%.*s_%s", word->key || term_index > 0 ? JOINT : "", (int)strcspn(term, "="),
                     term, strchr(term, '=') + 1);
    if (word->mode)
        alloc_append(&name, JOINT "%c", word->mode);
    return name;
}

void perf_word_clear(struct perf_word *word)
{
    free(word->pmu);
    free(word->key);
    vec_free_items(&word->terms);
    *word = (struct perf_word){0};
}
