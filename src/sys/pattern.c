#include "sys/pattern.h"

#include <fnmatch.h>
#include <limits.h>

#include "util/managers.h"

#define WILDCARDS "*?["

static const struct word {
    const char *name;
    char *(*identify)(const char *name);
} words[] = {{"services", managers_unit}, {"containers", managers_container}, {"jobs", managers_job}};

static const struct word *find_word(const char *text)
{
    for (size_t i = 0; i < COUNT_OF(words) && *text != '/'; i++)
        if (strcasecmp(words[i].name, text) == 0)
            return &words[i];
    return NULL;
}

bool pattern_is_meant(const char *word)
{
    return *word == '/' || find_word(word);
}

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

    if (find_word(word))
        return alloc_text(find_word(word)->name);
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
    /* Only there does a slash at the end mean something. */
    if (good && pattern && fnmatch("*/[*][*]", pattern, 0) == 0 && word[strlen(word) - 1] == '/')
        alloc_append(&pattern, "/");
    if (good)
        return pattern ? pattern : alloc_text("/");
    free(pattern);
    reason_set(why, -EINVAL, "%s is not a plain path below the cgroup root", reason_quote(word).text);
    return NULL;
}

bool pattern_is_word(const char *pattern)
{
    return find_word(pattern) != NULL;
}

bool pattern_is_glob(const char *pattern)
{
    return pattern_is_word(pattern) || strpbrk(pattern, WILDCARDS) != NULL;
}

bool pattern_part_matches(const char *part, const char *folder)
{
    return fnmatch(part, folder, FNM_PATHNAME | FNM_NOESCAPE) == 0;
}

static void split(char *path, struct vec *parts)
{
    for (char *rest = path, *part; (part = strsep(&rest, "/"));)
        if (*part)
            vec_append(parts, part);
}

/* At a mismatch only the latest PATTERN_ANY_FOLDERS takes one more folder, so the time is never exponential.
 */
static bool matches_at_any_depth(const char *pattern, const char *name)
{
    AUTO_FREE char *pattern_copy = alloc_text(pattern);
    AUTO_FREE char *name_copy = alloc_text(name);
    AUTO_CLEAR struct vec parts = {0};
    AUTO_CLEAR struct vec folders = {0};
    size_t part = 0;
    size_t folder = 0;
    size_t retry_part = 0;
    size_t retry_folder = 0;

    split(pattern_copy, &parts);
    split(name_copy, &folders);

    const size_t before_slash = parts.count - (pattern[strlen(pattern) - 1] != '/');
    while (part < parts.count || folder < folders.count) {
        if (part < before_slash && part < parts.count && strcmp(parts.items[part], "**") == 0) {
            retry_part = ++part;
            retry_folder = folder;
        } else if (part < parts.count && folder < folders.count &&
                   pattern_part_matches(parts.items[part], folders.items[folder])) {
            part++;
            folder++;
        } else if (retry_part > 0 && retry_folder < folders.count) {
            part = retry_part;
            folder = ++retry_folder;
        } else {
            return false;
        }
    }
    return true;
}

bool pattern_matches(const char *pattern, const char *name)
{
    if (*name != '/')
        return false;
    if (pattern_is_word(pattern)) {
        AUTO_FREE char *identity = find_word(pattern)->identify(name);

        return identity != NULL;
    }
    if (strstr(pattern, PATTERN_ANY_FOLDERS))
        return matches_at_any_depth(pattern, name);
    /* The root has no part for a wildcard to stand for. */
    if (strcmp(name, "/") == 0)
        return strcmp(pattern, name) == 0;
    return pattern_part_matches(pattern, name);
}
