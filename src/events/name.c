#include "events/name.h"

#include <ctype.h>

/* For a name that starts with a digit, and so has no part before it to join. */
static const char lead_in[] = "event_";

static bool is_letter(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

/* The length of the separator of two parts at `at`, or 0. */
static size_t separator_length(const char *at, bool in_component)
{
    if (*at == '-' || *at == ' ')
        return 1;

    const size_t colons = strspn(at, ":");
    return colons > 1 || in_component ? colons : 0;
}

char *name_from_spelling(const char *spelling)
{
    const char *preset = text_after(spelling, "PAPI_");
    const char *in = preset ? preset : spelling;
    const bool in_component = strstr(in, ":::") != NULL;
    char *name = alloc_array(sizeof(lead_in) + strlen(in) * strlen(NAME_MASK_JOINT), 1);
    char *out = is_letter(*in) ? name : stpcpy(name, lead_in);

    while (*in) {
        const size_t separator = separator_length(in, in_component);

        if (separator > 0) {
            in += separator;
            *out++ = is_letter(*in) ? '.' : '_';
        } else if (*in == ':') {
            in++;
            out = stpcpy(out, NAME_MASK_JOINT);
        } else {
            *out++ = (char)(is_letter(*in) || isdigit((unsigned char)*in) ? *in : '_');
            in++;
        }
    }
    return name;
}

/* Letters and digits, with one underscore for each run of anything else. */
static char *part_from_sysfs(const char *text)
{
    char *part = alloc_array(sizeof(lead_in) + strlen(text), 1);
    char *out = is_letter(*text) ? part : stpcpy(part, lead_in);

    for (; *text; text++) {
        if (is_letter(*text) || isdigit((unsigned char)*text))
            *out++ = *text;
        else if (out[-1] != '_')
            *out++ = '_';
    }
    return part;
}

char *name_from_sysfs(const char *pmu, const char *event)
{
    AUTO_FREE char *folder = part_from_sysfs(pmu);
    AUTO_FREE char *leaf = event ? part_from_sysfs(event) : alloc_text("");

    return alloc_format(NAME_OF_PMUS "%s.%s", folder, leaf);
}

bool name_is_part_for(const char *a, const char *b)
{
    AUTO_FREE char *left = part_from_sysfs(a);
    AUTO_FREE char *right = part_from_sysfs(b);

    return strcasecmp(left, right) == 0;
}

size_t name_distance(const char *a, const char *b)
{
    const size_t length = strlen(b);
    AUTO_FREE size_t *row = alloc_array(length + 1, sizeof(*row));

    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (; *a; a++) {
        size_t diagonal = row[0]++;

        for (size_t j = 1; j <= length; j++) {
            const bool same = tolower((unsigned char)*a) == tolower((unsigned char)b[j - 1]);
            const size_t replaced = same ? diagonal : diagonal + 1;

            diagonal = row[j];
            row[j] = MIN(replaced, MIN(row[j], row[j - 1]) + 1);
        }
    }

    return row[length];
}
