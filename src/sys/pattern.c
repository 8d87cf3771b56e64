#include "sys/pattern.h"

#include <fnmatch.h>
#include <limits.h>

#define WILDCARDS "*?["

static const char *const words[MANAGED_COUNT] = {
    [MANAGED_SERVICE] = "services", [MANAGED_CONTAINER] = "containers", [MANAGED_JOB] = "jobs"};

enum managed pattern_word(const char *pattern)
{
    for (enum managed kind = MANAGED_SERVICE; kind < MANAGED_COUNT; kind++)
        if (strcasecmp(words[kind], pattern) == 0)
            return kind;
    return MANAGED_NONE;
}

bool pattern_is_meant(const char *word)
{
    return *word == '/' || pattern_word(word) != MANAGED_NONE;
}

/* Each stretch between wildcards gets the one spelling that names have. Returns false for a bad part. */
static bool append_part(char **end, const char *part)
{
    const char *added = *end;
    bool good = true;

    *end = stpcpy(*end, "/");
    while (*part) {
        const size_t length = strcspn(part, WILDCARDS);
        AUTO_FREE char *stretch = alloc_format("%.*s", (int)length, part);
        AUTO_FREE char *raw = escape_undo(stretch);
        AUTO_FREE char *escaped = escape_text(raw, "");

        good = good && !strchr(raw, '/');
        *end += sprintf(*end, "%s%.1s", escaped, part + length);
        part += part[length] ? length + 1 : length;
    }
    return good && strcmp(added, "/.") != 0 && strcmp(added, "/..") != 0;
}

char *pattern_parse(const char *root, const char *word, struct reason *why)
{
    const size_t root_length = strlen(root);
    const bool in_full = strncmp(word, root, root_length) == 0 && strchr("/", word[root_length]);

    if (pattern_word(word) != MANAGED_NONE)
        return alloc_text(words[pattern_word(word)]);
    if (strlen(word) >= PATH_MAX) {
        reason_set(why, -EINVAL, "%s is longer than the %d bytes of a path", reason_quote(word).text,
                   PATH_MAX - 1);
        return NULL;
    }

    AUTO_FREE char *copy = alloc_text(in_full ? word + root_length : word);
    AUTO_FREE char *pattern = alloc_array(3 * strlen(word) + sizeof("//"), 1);
    char *end = pattern;

    for (char *rest = copy, *part; (part = strsep(&rest, "/"));) {
        if (*part && !append_part(&end, part)) {
            reason_set(why, -EINVAL, "%s is not a plain path below the cgroup root", reason_quote(word).text);
            return NULL;
        }
    }
    /* Only there does a slash at the end mean something. */
    if (!*pattern || (fnmatch("*/[*][*]", pattern, 0) == 0 && word[strlen(word) - 1] == '/'))
        *end = '/';
    return alloc_text(pattern);
}

bool pattern_has_wildcard(const char *text)
{
    return strpbrk(text, WILDCARDS) != NULL;
}

bool pattern_is_glob(const char *pattern)
{
    return pattern_word(pattern) != MANAGED_NONE || pattern_has_wildcard(pattern);
}
