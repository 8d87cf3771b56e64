#include "events/terms.h"

#include <ctype.h>
#include <fnmatch.h>

const char *const config_names[CONFIG_COUNT] = {"config", "config1", "config2"};

/* Some bits of one config. */
struct field {
    size_t config;
    uint64_t bits;
};

void terms_split(char *text, struct vec *terms)
{
    bool is_quoted = false;
    char *start = text;
    char *out = text;

    for (const char *in = text;; in++) {
        const char c = *in;

        is_quoted = is_quoted != (c == '\'');
        if (c && (c != ',' || is_quoted)) {
            if (!isspace((unsigned char)c))
                *out++ = c;
            continue;
        }
        *out++ = '\0';
        if (*start)
            vec_append(terms, start);
        if (!c)
            return;
        start = out;
    }
}

bool terms_is_ignored(const char *term)
{
    return fnmatch("@(name=*|period=*|freq=*|metric-id=*|percore?(=*))", term, FNM_EXTMATCH | FNM_CASEFOLD) ==
           0;
}

static size_t config_index(const char *name)
{
    size_t index = 0;

    while (index < CONFIG_COUNT && strcmp(config_names[index], name) != 0)
        index++;
    return index;
}

/* A file of `format` is like "config:0-7,32-35". */
static bool read_field(const struct pmu *pmu, const char *name, struct field *field)
{
    struct cpu_list bits;

    *field = (struct field){config_index(name), UINT64_MAX};
    if (field->config < CONFIG_COUNT || !pmu_format(pmu, name))
        return field->config < CONFIG_COUNT;

    AUTO_FREE char *text = alloc_text(pmu_format(pmu, name));
    char *ranges = text;
    field->config = config_index(strsep(&ranges, ":"));
    if (field->config == CONFIG_COUNT || !ranges || cpu_list_parse(&bits, ranges) < 0 || bits.end > 64)
        return false;
    field->bits = bits.bits[0];
    return true;
}

/* As in perf, it is hexadecimal after 0x and decimal otherwise. */
static int parse_value(const char *text, uint64_t *value)
{
    const char *hex = text_after(text, "0x");
    const char *digits = hex ? hex : text;

    if (!*digits || digits[strspn(digits, hex ? "0123456789abcdef" : "0123456789")])
        return -EINVAL;
    errno = 0;
    *value = strtoull(digits, NULL, hex ? 16 : 10);
    return -errno;
}

/* The value's lowest bit goes to the field's lowest, and so on. False if some are left over. */
static bool spread(uint64_t value, uint64_t field, uint64_t *bits)
{
    for (*bits = 0; field; field &= field - 1, value >>= 1)
        *bits |= value & 1 ? field & -field : 0;
    return value == 0;
}

static int explain_unknown(const struct pmu *pmu, const char *name, struct reason *why)
{
    AUTO_FREE char *folder = alloc_format("%s/format", pmu->folder);
    AUTO_FREE_ITEMS struct vec names = {0};

    file_list_files(folder, &names);
    vec_sort(&names, text_compare_items);
    vec_append(&names, alloc_text("config"));

    AUTO_FREE char *known = text_join(&names, ", ");
    return reason_set(why, -ENOENT, "the PMU %s has no event or term %s; its terms are %s", pmu->name,
                      reason_quote(name).text, known);
}

/* A term with no value is 1, and one like r1a8 is a whole config. */
static int add(struct terms *terms, const struct pmu *pmu, const char *term, bool is_typed,
               struct reason *why)
{
    AUTO_FREE char *name = text_in_lower_case(term);
    char *text = name;
    struct field field;
    uint64_t value = 1;
    uint64_t bits;

    strsep(&text, "=");

    AUTO_FREE char *raw = alloc_format("0x%s", name + (text_after(name, "r0x") ? 3 : *name == 'r'));
    if (!read_field(pmu, name, &field)) {
        /* Some PMUs have an event "read". On the others it must not pass for the code 0xead. */
        if (text || *name != 'r' || strcmp(name, "read") == 0 || parse_value(raw, &value) == -EINVAL)
            return explain_unknown(pmu, name, why);
        field = (struct field){0, UINT64_MAX};
        text = raw;
    }
    if (!is_typed && text && strcmp(text, "?") == 0) {
        terms->needed[field.config] |= field.bits;
        return 0;
    }

    const int error = text ? parse_value(text, &value) : 0;
    if (error == -EINVAL)
        return reason_set(why, error, "the value of %s is not a number, in decimal or after 0x",
                          reason_quote(term).text);
    if (error < 0 || !spread(value, field.bits, &bits))
        return reason_set(why, -EINVAL, "the value of %s is too wide for its field, which has %d bits on %s",
                          reason_quote(term).text, __builtin_popcountll(field.bits), pmu->name);

    /* A whole config replaces a named event's, and adds to other terms. */
    const uint64_t claimed = field.bits == UINT64_MAX ? bits : field.bits;
    uint64_t *config = &terms->configs[field.config];
    uint64_t *typed = &terms->typed[field.config];
    if ((*config ^ bits) & *typed & claimed)
        return reason_set(why, -EINVAL, "%s contradicts an earlier term", reason_quote(term).text);
    if (is_typed) {
        *config &= *typed | ~field.bits;
        *typed |= claimed;
        terms->needed[field.config] &= ~field.bits;
    }
    *config |= bits;
    return 0;
}

int terms_add_named(struct terms *terms, const struct pmu *pmu, const char *text, struct reason *why)
{
    AUTO_FREE char *copy = alloc_text(text);
    AUTO_CLEAR struct vec list = {0};
    int error = 0;

    terms_split(copy, &list);
    vec_for_each (const char, term, &list)
        if (error == 0 && !terms_is_ignored(term))
            error = add(terms, pmu, term, false, why);
    return error;
}

int terms_add_typed(struct terms *terms, const struct pmu *pmu, const char *term, struct reason *why)
{
    return add(terms, pmu, term, true, why);
}

bool terms_are_all_ignored(const char *text)
{
    AUTO_FREE char *copy = alloc_text(text);
    AUTO_CLEAR struct vec list = {0};

    terms_split(copy, &list);
    vec_for_each (const char, term, &list)
        if (!terms_is_ignored(term))
            return false;
    return true;
}
