#include "cli/target.h"

#include <fcntl.h>
#include <fts.h>
#include <poll.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "cli/output.h"
#include "cli/pod_names.h"
#include "util/cgroup_files.h"
#include "util/managers.h"

enum {
    /* A longer command is not repeated in a sentence. */
    COMMAND_BYTES = 200,
    SHORT_CONTAINER_ID = 12,
};

static void find_process(struct target *target)
{
    target->fd = (int)syscall(SYS_pidfd_open, target->pid, 0);
    if (target->fd < 0 && (errno == EINVAL || errno == ENOENT))
        output_fail("%d is a thread; give its process, and add --threads to see each thread", target->pid);
    if (target->fd < 0)
        output_fail("there is no process %d", target->pid);
    if (target_is_gone(target))
        output_fail("process %d has exited", target->pid);
}

static bool is_folder(const char *root, const char *name)
{
    AUTO_FREE char *path = cgroups_path(root, name);
    struct stat status;

    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

/* A path may be as the agent shows it, or as the file system has it. */
static char *find_path(const char *root, const char *word)
{
    const char *below = text_after(word, root);
    AUTO_FREE char *path = alloc_text(below && (!*below || *below == '/') ? below : word);
    AUTO_FREE char *raw = NULL;

    for (char *rest = path, *part; (part = strsep(&rest, "/"));) {
        if (strcmp(part, "..") == 0)
            return NULL;
        if (*part && strcmp(part, ".") != 0)
            alloc_append(&raw, "/%s", part);
    }

    char *name = escape_text(raw ? raw : "/", "");
    if (!is_folder(root, name)) {
        AUTO_FREE char *undone = escape_undo(raw ? raw : "/");

        free(name);
        name = escape_text(undone, "");
    }
    if (is_folder(root, name))
        return name;
    free(name);
    return NULL;
}

static bool has_name(const char *name, const char *folder, const char *word)
{
    AUTO_FREE char *job = managers_job(name);
    AUTO_FREE char *container = strlen(word) >= SHORT_CONTAINER_ID ? managers_container(name) : NULL;
    const size_t length = strlen(word);

    if (strncmp(folder, word, length) == 0 && (!folder[length] || strcmp(folder + length, ".service") == 0))
        return true;
    return (job && strcmp(job, word) == 0) || (container && text_after(container, word));
}

/* A pod's name stands for the pod's own cgroup, and not for each container in it. */
static bool has_pod_name(const char *root, const char *name, const char *word)
{
    return pod_names_match(pod_names_read(root, name), word) &&
           pod_names_has_container(word) == (managers_judge_name(name).kind == MANAGED_CONTAINER);
}

/* Any user can give a cgroup of their own any name, so those are not searched. */
static void find_by_name(char *root, const char *word, struct vec *found)
{
    FTS *tree =
        alloc_checked(fts_open((char *const[]){root, NULL}, FTS_PHYSICAL | FTS_NOCHDIR | FTS_NOSTAT, NULL));
    AUTO_FREE_ITEMS struct vec enclosed = {0};
    struct stat status;

    for (FTSENT *entry; (entry = fts_read(tree));) {
        if (entry->fts_info != FTS_D || entry->fts_level == 0)
            continue;

        AUTO_FREE char *name = escape_text(entry->fts_path + strlen(root), "");
        if (has_pod_name(root, name, word))
            vec_append(found, alloc_text(name));
        else if (has_name(name, entry->fts_name, word))
            vec_append(managers_judge_name(name).kind != MANAGED_NONE ? found : &enclosed, alloc_text(name));
        if (stat(entry->fts_path, &status) < 0 || status.st_uid != 0)
            fts_set(tree, entry, FTS_SKIP);
    }
    fts_close(tree);
    /* The host's own service comes before a container's of that name. */
    if (found->count == 0)
        text_append_copies(found, &enclosed);
    vec_sort(found, text_compare_items);
}

static void fail_for_several(const char *word, const struct vec *found)
{
    const char *titles[2] = {pod_names_title(found->items[0]), pod_names_title(found->items[1])};
    const bool differ = strcmp(titles[0], titles[1]) != 0;

    output_fail("%s could be %s or %s%s; give the path%s", word,
                differ ? titles[0] : (const char *)found->items[0],
                differ ? titles[1] : (const char *)found->items[1], found->count > 2 ? ", or others" : "",
                differ && pod_names_of(found->items[0]) ? ", or NAMESPACE/POD" : "");
}

static void find_cgroup(struct target *target)
{
    const struct quoted word = reason_quote(target->word);
    AUTO_FREE_ITEMS struct vec found = {0};
    struct reason why;

    if (cgroups_find_root(&target->root, &why) < 0)
        output_fail("%s", why.text);
    if (strchr(target->word, '/'))
        target->cgroup = find_path(target->root, target->word);
    if (!target->cgroup && *target->word && *target->word != '/')
        find_by_name(target->root, target->word, &found);
    if (found.count > 1)
        fail_for_several(word.text, &found);
    if (found.count == 1)
        target->cgroup = alloc_text(found.items[0]);
    if (!target->cgroup && cgroups_check_view(target->root, &why) < 0)
        output_fail("%s", why.text);
    if (!target->cgroup)
        output_fail("there is no cgroup, running unit or running job %s, nor such a pod", word.text);
    pod_names_read(target->root, target->cgroup);

    AUTO_FREE char *path = cgroups_path(target->root, target->cgroup);
    target->fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (target->fd < 0)
        output_fail("the cgroup %s cannot be opened (%s)", target->cgroup, strerror(errno));
}

void target_find(struct target *target)
{
    target->fd = -1;
    if (target->form == OF_PROCESS)
        find_process(target);
    else if (target->form == OF_CGROUP)
        find_cgroup(target);
    if (!target->root)
        cgroups_find_root(&target->root, &(struct reason){""});
}

bool target_is_gone(const struct target *target)
{
    if (target->form == OF_CGROUP)
        return faccessat(target->fd, "cgroup.procs", F_OK, 0) < 0 && errno == ENOENT;
    return target->form == OF_PROCESS && poll(&(struct pollfd){target->fd, POLLIN, 0}, 1, 0) > 0;
}

void target_close(struct target *target)
{
    if (target->fd >= 0)
        close(target->fd);
    free(target->cgroup);
    free(target->root);
}

static void append_for_shell(char **text, const char *word)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=:,./@%";
    AUTO_FREE char *safe = output_safe(word);
    const bool is_printable = strcmp(safe, word) == 0;

    if (*word && !word[strspn(word, plain)]) {
        alloc_append(text, " %s", word);
        return;
    }
    alloc_append(text, is_printable ? " '" : " $'");
    for (; *word; word++) {
        if (is_printable && *word == '\'')
            alloc_append(text, "'\\''");
        else
            alloc_append(text, is_printable || strchr(plain, *word) ? "%c" : "\\x%02x", (unsigned char)*word);
    }
    alloc_append(text, "'");
}

char *target_words(const struct target *target, const struct vec *command)
{
    if (target->form == OF_PROCESS)
        return alloc_format("-p %d", target->pid);
    if (target->form == OF_MACHINE)
        return alloc_text("--system");

    char *text = alloc_text(target->form == OF_CGROUP ? "-G" : "--");
    if (target->form == OF_CGROUP) {
        append_for_shell(&text, target->word && pod_names_match(pod_names_of(target->cgroup), target->word)
                                    ? target->word
                                    : target->cgroup);
        return text;
    }

    AUTO_FREE char *whole = text_join(command, " ");
    vec_for_each (const char, word,
                  command->count > 0 && strlen(whole) <= COMMAND_BYTES ? command : &VEC_OF("COMMAND"))
        append_for_shell(&text, word);
    return text;
}
