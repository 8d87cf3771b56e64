#include "config/state_file.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>

#include "config/problem.h"

#define FORMAT_LINE "pmdapapi state 1"

/* Above what the limits on events, targets and holds allow. */
enum {
    BYTE_LIMIT = 64 << 20,
    ENTRY_LIMIT = 16384,
};

enum {
    BOOT_ID_SIZE = 64
};

static const char *const kinds[STATE_KIND_COUNT] = {"setting", "hold",      "event",
                                                    "target",  "threshold", "began"};

/* The folder may be on a disk, as in a container, so the file says which boot it is of. */
static int read_boot_id(char id[BOOT_ID_SIZE])
{
    const int error = file_read(id, BOOT_ID_SIZE, "/proc/sys/kernel/random/boot_id");

    id[strcspn(id, "\n")] = '\0';
    return error;
}

void state_file_print(FILE *out, enum state_kind kind, const char *name, uint64_t first, uint64_t second)
{
    fprintf(out, "%s %s %" PRIu64 " %" PRIu64 "\n", kinds[kind], name, first, second);
}

static int add_head(const char *lines, char **text)
{
    char boot[BOOT_ID_SIZE];
    const int error = read_boot_id(boot);

    *text = alloc_format(FORMAT_LINE "\nboot %s\n%s", boot, lines);
    return error;
}

static int replace_file(const char *path, const char *lines)
{
    AUTO_FREE char *text = NULL;
    const int error = add_head(lines, &text);

    return error < 0 ? error : file_replace(path, text, 0600, false);
}

/* On a read-only file system, unlink() fails even for a file that is not there. */
static int remove_file(const char *path)
{
    struct stat status;

    if (lstat(path, &status) < 0 && errno == ENOENT)
        return 0;
    return unlink(path) < 0 ? -errno : 0;
}

int state_file_write(const char *path, const char *lines, struct reason *why)
{
    const int error = *lines ? replace_file(path, lines) : remove_file(path);

    if (error < 0)
        reason_set(why, error, "what was stored will not outlive a restart, as %s cannot be written (%s)",
                   reason_quote(path).text, strerror(-error));
    return error;
}

static struct state_entry *parse_entry(const char *line)
{
    AUTO_FREE char *copy = alloc_text(line);
    AUTO_CLEAR struct vec words = {0};
    struct state_entry head = {0};

    text_split(copy, &words);
    while (words.count == 4 && head.kind < STATE_KIND_COUNT && strcmp(kinds[head.kind], words.items[0]) != 0)
        head.kind++;
    if (words.count != 4 || head.kind == STATE_KIND_COUNT || !text_to_u64(words.items[2], &head.numbers[0]) ||
        !text_to_u64(words.items[3], &head.numbers[1]))
        return NULL;

    const size_t size = strlen(words.items[1]) + 1;
    struct state_entry *entry = alloc_array(1, sizeof(*entry) + size);
    *entry = head;
    memcpy(entry->name, words.items[1], size);
    return entry;
}

void state_file_parse(const char *path, char *text, struct vec *entries, struct vec *problems)
{
    char this_boot[BOOT_ID_SIZE];
    const char *format = strsep(&text, "\n");
    const char *boot = text ? strsep(&text, "\n") : "";
    struct reason why;

    if (strcmp(format, FORMAT_LINE) != 0 || !text || !text_after(boot, "boot ")) {
        problem_report(problems, path, 1,
                       "the file is damaged or of another version, so nothing of it applies");
        return;
    }
    read_boot_id(this_boot);
    if (strcmp(text_after(boot, "boot "), this_boot) != 0)
        return;
    for (int number = 3; text && number < ENTRY_LIMIT; number++) {
        const char *line = strsep(&text, "\n");
        /* A last line with no end has been cut short. */
        struct state_entry *entry = text ? parse_entry(line) : NULL;

        if (entry) {
            entry->line = number;
            vec_append(entries, entry);
        } else if (*line) {
            reason_set(&why, 0, "%s is damaged, and is skipped", reason_quote(line).text);
            problem_report(problems, path, number, why.text);
        }
    }
}

/* The pcp account may write to the folder, and must not get a controller's rights that way. */
static char *read_if_ours(int fd, struct reason *why)
{
    struct stat status;

    if (fstat(fd, &status) < 0 || !S_ISREG(status.st_mode) || status.st_size > BYTE_LIMIT) {
        reason_set(why, 0, "it is no plain file of at most %d bytes", BYTE_LIMIT);
        return NULL;
    }
    if (status.st_uid != geteuid() || (status.st_mode & (S_IWGRP | S_IWOTH))) {
        reason_set(why, 0, "another user can write to it");
        return NULL;
    }

    char *text = alloc_array((size_t)status.st_size + 1, 1);
    const ssize_t length = read(fd, text, (size_t)status.st_size);
    /* A NUL spoils its line, and must not hide the rest. */
    for (ssize_t i = 0; i < length; i++)
        if (!text[i])
            text[i] = '\x7f';
    return text;
}

void state_file_read(const char *path, struct vec *entries, struct vec *problems)
{
    const int fd = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    struct reason why;

    if (fd < 0 && errno == ENOENT)
        return;
    reason_set(&why, 0, "%s", strerror(errno));

    AUTO_FREE char *text = fd < 0 ? NULL : read_if_ours(fd, &why);
    if (fd >= 0)
        close(fd);
    if (text)
        state_file_parse(path, text, entries, problems);
    else
        vec_append(problems, alloc_format("%s is not read: %s", reason_quote(path).text, why.text));
}

/* The numbers of an event and a hold change with others, or by themselves. */
static char *key_of(const struct state_entry *entry)
{
    const bool has_numbers = entry->kind != STATE_EVENT && entry->kind != STATE_HOLD;

    return alloc_format("%d %s %" PRIu64, entry->kind, entry->name, has_numbers ? entry->numbers[0] : 0);
}

/* Returns whether it has left out any. */
static bool print_common(FILE *out, const struct vec *entries, const char *lines)
{
    AUTO_FREE char *copy = alloc_text(lines);
    AUTO_FREE_ITEMS struct vec keys = {0};
    void *wanted = NULL;
    bool lacks_any = false;

    for (char *rest = copy; rest;) {
        AUTO_FREE struct state_entry *entry = parse_entry(strsep(&rest, "\n"));

        if (entry)
            vec_append(&keys, key_of(entry));
    }
    vec_for_each (const char, key, &keys)
        tree_add(&wanted, key, tree_by_text);
    vec_for_each (const struct state_entry, entry, entries) {
        AUTO_FREE char *key = key_of(entry);

        if (tree_find(&wanted, key, tree_by_text))
            state_file_print(out, entry->kind, entry->name, entry->numbers[0], entry->numbers[1]);
        else
            lacks_any = true;
    }
    tree_clear(&wanted);
    return lacks_any;
}

static int overwrite(const char *path, const char *lines)
{
    const int fd = open(path, O_WRONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    AUTO_FREE char *text = NULL;
    struct stat status;

    if (fd < 0)
        return -errno;

    /* The pcp account could have put a link to another file there meanwhile. */
    const bool is_done = add_head(lines, &text) == 0 && fstat(fd, &status) == 0 && status.st_nlink == 1 &&
                         write(fd, text, strlen(text)) == (ssize_t)strlen(text) &&
                         ftruncate(fd, (off_t)strlen(text)) == 0;
    close(fd);
    return is_done ? 0 : -EIO;
}

int state_file_strike(const char *path, const char *lines, struct reason *why)
{
    AUTO_FREE_ITEMS struct vec entries = {0};
    AUTO_FREE_ITEMS struct vec problems = {0};
    AUTO_FREE char *common = NULL;
    size_t size;
    FILE *out = alloc_checked(open_memstream(&common, &size));

    state_file_read(path, &entries, &problems);

    /* A file that the agent cannot read now may still be read after a restart. */
    const bool is_unread = entries.count == 0 && problems.count > 0;
    const bool lacks_any = print_common(out, &entries, lines);
    fclose(out);
    if (is_unread)
        remove_file(path);
    if (!lacks_any || overwrite(path, common) == 0)
        return 0;

    const int error = remove_file(path);
    if (error < 0)
        reason_set(why, error, "it applies now, but a restart would undo it, as %s cannot be written (%s)",
                   reason_quote(path).text, strerror(-error));
    return error;
}
