#include "sys/pattern.h"

#include <fnmatch.h>
#include <limits.h>

#define WILDCARDS "*?["

/* Each stretch between wildcards gets the one spelling that names have. Returns false for a bad part. */
static bool append_part(char **pattern, const char *part)
{
    bool good = true;

    alloc_append(pattern, "/");
    while (*part) {
        const size_t length = strcspn(part, WILDCARDS);
        AUTO_FREE char *stretch = alloc_format("%.*s", (int)length, part);
        AUTO_FREE char *raw = escape_undo(stretch);
        AUTO_FREE char *escaped = escape_text(raw, "");

        good = good && !strchr(raw, '/');
        alloc_append(pattern, "%s%.1s", escaped, part + length);
        part += part[length] ? length + 1 : length;
    }

    const char *added = strrchr(*pattern, '/');
    return good && strcmp(added, "/.") != 0 && strcmp(added, "/..") != 0;
}

char *pattern_parse(const char *root, const char *word, struct reason *why)
{
    const size_t root_length = strlen(root);
    const bool in_full = strncmp(word, root, root_length) == 0 && strchr("/", word[root_length]);

    if (strlen(word) >= PATH_MAX) {
        reason_set(why, -EINVAL, "%s is longer than the %d bytes of a path", reason_quote(word).text,
                   PATH_MAX - 1);
        return NULL;
    }

    AUTO_FREE char *copy = alloc_text(in_full ? word + root_length : word);
    char *pattern = NULL;
    bool good = true;

    for (char *rest = copy, *part; good && (part = strsep(&rest, "/"));)
        good = !*part || append_part(&pattern, part);
    if (good)
        return pattern ? pattern : alloc_text("/");
    free(pattern);
    reason_set(why, -EINVAL, "%s is not a plain path below the cgroup root", reason_quote(word).text);
    return NULL;
}

bool pattern_is_glob(const char *pattern)
{
    return strpbrk(pattern, WILDCARDS) != NULL;
}

bool pattern_matches(const char *pattern, const char *name)
{
    /* The root has no part for a wildcard to stand for. */
    if (strcmp(name, "/") == 0)
        return strcmp(pattern, name) == 0;
    return fnmatch(pattern, name, FNM_PATHNAME | FNM_NOESCAPE) == 0;
}
