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

static int replace_file(const char *path, const char *lines)
{
    char boot[BOOT_ID_SIZE];
    const int error = read_boot_id(boot);
    AUTO_FREE char *text = alloc_format(FORMAT_LINE "\nboot %s\n%s", boot, lines);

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
