#include "cli/archives.h"

#include <dirent.h>
#include <fnmatch.h>
#include <sys/stat.h>

#include "cli/crash.h"
#include "cli/output.h"

/* Of an archive's files, compressed or not. A log's old copies end in numbers too, but not in 0. */
#define SUFFIXES "*.@(meta|index|0)?(.xz|.zst|.gz|.bz2|.bz|.lzma|.Z|.z)"

enum {
    /* Below the given folder: a node's, and in it a year's, a month's and a day's. */
    LEVELS = 4
};

struct entries {
    struct vec archives; /* their paths with no suffix */
    struct vec folders;
};

static bool is_folder(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static void cut_suffixes(char *path)
{
    while (fnmatch("*.@(meta|index|0)", path, FNM_EXTMATCH) != 0)
        *strrchr(path, '.') = '\0';
    *strrchr(path, '.') = '\0';
}

static bool is_new(void *path, void *last)
{
    const bool is_other = !*(char **)last || strcmp(path, *(char **)last) != 0;

    if (is_other)
        *(char **)last = path;
    else
        free(path);
    return is_other;
}

/* Some network file systems do not say which entries are folders. */
static int list_entries(const char *folder, struct entries *entries)
{
    DIR *listing = opendir(folder);

    if (!listing)
        return -errno;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        char *path = alloc_format("%s/%s", folder, entry->d_name);

        if (*entry->d_name != '.' && entry->d_type != DT_REG && is_folder(path)) {
            vec_append(&entries->folders, path);
        } else if (*entry->d_name != '.' && fnmatch(SUFFIXES, entry->d_name, FNM_EXTMATCH) == 0) {
            cut_suffixes(path);
            vec_append(&entries->archives, path);
        } else {
            free(path);
        }
    }
    closedir(listing);
    vec_sort(&entries->folders, text_compare_items);
    vec_sort(&entries->archives, text_compare_items);
    vec_filter(&entries->archives, is_new, &(char *){NULL});
    return 0;
}

static const char *last_part(const char *path)
{
    const char *slash = strrchr(path, '/');

    return slash && slash[1] ? slash + 1 : path;
}

/* The archives of one folder, which may be of several hosts. */
struct batch {
    const char *folder;
    struct vec histories;
    struct vec damages;
};

static struct history *history_of(struct batch *batch, const char *host)
{
    vec_for_each (struct history, history, &batch->histories)
        if (strcmp(history->host, host) == 0)
            return history;

    struct history *history =
        ALLOC(struct history, .host = alloc_text(host), .folder = alloc_text(batch->folder));
    vec_append(&batch->histories, history);
    return history;
}

static void add_archive(struct batch *batch, const char *path)
{
    crash_blame(path);

    const int context = pmNewContext(PM_CONTEXT_ARCHIVE, path);
    if (context < 0) {
        vec_append(&batch->damages,
                   alloc_format("the archive %s cannot be read (%s)", path, pmErrStr(context)));
    } else {
        history_add(history_of(batch, pmGetContextHostName(context)), path);
        pmDestroyContext(context);
    }
    crash_blame(NULL);
}

/* Appends the folders in it. */
static void add_folder(struct batch *batch, const char *folder, struct vec *below)
{
    struct entries entries = {.folders = *below};
    const int error = list_entries(folder, &entries);

    if (error < 0)
        vec_append(&batch->damages,
                   alloc_format("the folder %s cannot be read (%s)", folder, strerror(-error)));
    vec_for_each (const char, path, &entries.archives)
        add_archive(batch, path);
    vec_free_items(&entries.archives);
    *below = entries.folders;
}

/* What cannot be read is taken for its neighbours' host, or else for the one that the folder is named after.
 */
static void end_batch(struct batch *batch, struct vec *histories)
{
    if (batch->damages.count > 0) {
        struct history *history = batch->histories.count == 1 ? batch->histories.items[0]
                                                              : history_of(batch, last_part(batch->folder));

        vec_append_all(&history->damages, &batch->damages);
    }
    vec_append_all(histories, &batch->histories);
    vec_clear(&batch->histories);
    vec_clear(&batch->damages);
}

static void add_node(const char *folder, bool must_have_some, struct vec *histories)
{
    struct batch batch = {.folder = folder};
    AUTO_FREE_ITEMS struct vec level = {0};

    vec_append(&level, alloc_text(folder));
    for (int depth = 0; depth < LEVELS; depth++) {
        AUTO_FREE_ITEMS struct vec folders = level;

        level = (struct vec){0};
        vec_for_each (const char, path, &folders)
            add_folder(&batch, path, &level);
    }
    if (must_have_some && batch.histories.count + batch.damages.count == 0)
        vec_append(&batch.damages, alloc_format("the folder %s has no archive", folder));
    end_batch(&batch, histories);
}

static void add_path(const char *word, struct vec *histories)
{
    AUTO_FREE char *path = text_without_last_slashes(word);
    AUTO_FREE_ITEMS struct vec nodes = {0};
    const bool is_archive = !is_folder(path);
    const char *slash = strrchr(path, '/');
    AUTO_FREE char *folder =
        is_archive && slash ? alloc_format("%.*s", (int)(slash - path), path) : alloc_text(path);
    struct batch batch = {.folder = folder};
    if (is_archive)
        add_archive(&batch, path);
    else
        add_folder(&batch, path, &nodes);

    const bool has_own = batch.histories.count + batch.damages.count > 0;
    if (!has_own && nodes.count == 0)
        vec_append(&batch.damages, alloc_format("the folder %s has no archive", path));
    end_batch(&batch, histories);
    vec_for_each (const char, node, &nodes)
        if (strcmp(last_part(node), "lost+found") != 0)
            add_node(node, !has_own, histories);
}

static int compare_histories(const void *a, const void *b)
{
    const struct history *left = *(const struct history *const *)a;
    const struct history *right = *(const struct history *const *)b;
    const int by_host = text_compare_items(&left->host, &right->host);

    return by_host != 0 ? by_host : text_compare_items(&left->folder, &right->folder);
}

/* Machines from one image can all be called localhost. Their archives then overlap, and are no copies. */
static bool is_other_machine(const struct history *history, const struct history *other)
{
    if (strcmp(history->host, other->host) != 0)
        return true;
    if (strcmp(history->folder, other->folder) == 0)
        return false;
    vec_for_each (const struct archive, one, &history->archives)
        vec_for_each (const struct archive, two, &other->archives)
            if (one->start != two->start && fmax(one->start, two->start) < fmin(one->end, two->end))
                return true;
    return false;
}

static bool has_namesake(const struct vec *histories, size_t index)
{
    struct history *const *all = (struct history *const *)histories->items;

    return (index > 0 && strcmp(all[index - 1]->host, all[index]->host) == 0) ||
           (index + 1 < histories->count && strcmp(all[index + 1]->host, all[index]->host) == 0);
}

void archives_find(const char *list, struct vec *histories)
{
    AUTO_FREE char *paths = alloc_text(list);
    AUTO_CLEAR struct vec found = {0};
    bool has_archives = false;

    for (char *rest = paths, *path; (path = strsep(&rest, ","));)
        add_path(path, &found);
    vec_sort(&found, compare_histories);
    vec_for_each (struct history, history, &found) {
        struct history *last = histories->count > 0 ? histories->items[histories->count - 1] : NULL;

        has_archives = has_archives || history->archives.count > 0;
        if (last && !is_other_machine(last, history))
            history_merge(last, history);
        else
            vec_append(histories, history);
    }
    vec_for_each (struct history, history, histories) {
        history->name =
            has_namesake(histories, history_index) ? alloc_text(last_part(history->folder)) : history->host;
        if (!has_archives)
            output_fail("%s", (const char *)history->damages.items[0]);
    }
}
