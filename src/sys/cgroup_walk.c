#include "sys/cgroup_walk.h"

#include <fcntl.h>
#include <sys/stat.h>

/* In place of a search's number: it has not been listed, and all that is in it is new. */
#define NEW_FOLDER UINT64_MAX
#define FOLDER_FLAGS (O_RDONLY | O_DIRECTORY | O_CLOEXEC)

static void visit_later(struct cgroup_tree *tree, struct cgroup *cgroup)
{
    vec_append(&tree->to_visit[cgroup->standing.is_delegated], cgroup_use(cgroup));
}

static void stop(struct cgroup_tree *tree)
{
    for (size_t i = 0; i < COUNT_OF(tree->to_visit); i++) {
        vec_for_each (struct cgroup, cgroup, &tree->to_visit[i])
            cgroup_release(tree, cgroup);
        vec_clear(&tree->to_visit[i]);
    }
    cgroup_release(tree, tree->listing);
    tree->listing = NULL;
}

void cgroup_walk_restart(struct cgroup_tree *tree)
{
    stop(tree);
    visit_later(tree, tree->root);
}

void cgroup_walk_search(struct cgroup_tree *tree)
{
    tree->search++;
    tree->error = 0;
    tree->lacks_delegated = false;
    cgroup_walk_restart(tree);
}

bool cgroup_walk_should_search(const struct cgroup_tree *tree)
{
    return tree->error < 0 || (tree->lacks_delegated && cgroup_tree_has_room(tree));
}

bool cgroup_walk_is_done(const struct cgroup_tree *tree)
{
    return !tree->listing && tree->to_visit[0].count + tree->to_visit[1].count == 0;
}

int cgroup_walk_open(struct cgroup_tree **opened, const struct cgroup_source *source, void *source_context,
                     struct cgroup_listener listener, struct reason *why)
{
    struct cgroup_tree tree = {
        .source = source, .source_context = source_context, .listener = listener, .search = 1};
    struct stat status;
    int error = cgroups_find_root(&tree.folder, why);

    if (error < 0)
        return error;

    const bool exists = stat(tree.folder, &status) == 0;
    struct cgroup *root = exists ? cgroup_new(&tree, NULL, "", status.st_ino, false) : NULL;
    error = root ? source->admit(source_context, root, -1, "") : -errno;
    if (!root || error < 0) {
        cgroup_release(&tree, root);
        free(tree.folder);
        return reason_set(why, error, "the agent cannot look for cgroups (%s)", strerror(-error));
    }
    cgroup_tree_insert(&tree, root);
    visit_later(&tree, root);
    *opened = ALLOC_COPY(tree);
    return 0;
}

void cgroup_walk_rest(struct cgroup_tree *tree)
{
    if (!tree->open)
        return;
    close(tree->fd);
    cgroup_release(tree, tree->open);
    tree->open = NULL;
}

void cgroup_walk_close(struct cgroup_tree *tree)
{
    stop(tree);
    cgroup_walk_rest(tree);
    cgroup_tree_remove(tree, tree->root);
    free(tree->folder);
    free(tree);
}

/* Replaces `fd`, which may be AT_FDCWD, by the folder at that path from it. */
static int move(int fd, const char *path)
{
    const int next = openat(fd, path, FOLDER_FLAGS);
    const int error = -errno;

    if (fd >= 0)
        close(fd);
    return next < 0 ? error : next;
}

/* Returns its descriptor. It starts from the open folder, so that a walk looks up each folder once. */
static int open_folder(struct cgroup_tree *tree, struct cgroup *cgroup)
{
    const struct cgroup *from = tree->open ? tree->open : tree->root;
    AUTO_FREE_ITEMS struct vec route = {0};
    AUTO_CLEAR struct vec down = {0};
    char path[PATH_MAX] = ".";

    if (tree->open == cgroup)
        return tree->fd;
    for (const struct cgroup *to = cgroup; to != from;) {
        if (to->depth > from->depth) {
            vec_append(&down, to);
            to = to->parent;
        } else {
            vec_append(&route, alloc_text(".."));
            from = from->parent;
        }
    }
    while (down.count > 0)
        vec_append(&route, escape_undo(((const struct cgroup *)down.items[--down.count])->part));

    int fd = tree->open ? tree->fd : move(AT_FDCWD, tree->folder);
    cgroup_release(tree, tree->open);
    for (size_t i = 0, length = 0; i < route.count && fd >= 0; i++) {
        length += (size_t)snprintf(path + length, sizeof(path) - length, "%s%s", length ? "/" : "",
                                   (const char *)route.items[i]);
        if (i + 1 == route.count || length + 1 + strlen(route.items[i + 1]) >= sizeof(path)) {
            fd = move(fd, path);
            length = 0;
        }
    }
    tree->open = fd < 0 ? NULL : cgroup_use(cgroup);
    return tree->fd = fd;
}

/* Another try would not help with these. */
static void note_error(struct cgroup_tree *tree, int error)
{
    if (error < 0 && error != -ENOENT && error != -ENODEV && error != -EACCES && error != -EEXIST)
        tree->error = error;
}

/* systemd makes a unit's folder as root and gives it to the user. Only what is made inside is theirs. */
static bool lets_users_in(const struct stat *folder)
{
    return folder->st_uid != 0 || (folder->st_mode & (S_IWGRP | S_IWOTH));
}

/* NULL if it has no place in the tree. One that is gone has one only if its source told of it. */
static struct cgroup *add_child(struct cgroup_tree *tree, struct cgroup *parent, int folder,
                                bool is_users_folder, const char *raw_part, bool was_heard)
{
    struct stat status;
    const int lookup = folder < 0 ? folder : fstatat(folder, raw_part, &status, 0) < 0 ? -errno : 0;

    note_error(tree, lookup);
    if (lookup < 0 && !(was_heard && lookup == -ENOENT))
        return NULL;

    struct cgroup *cgroup = cgroup_new(tree, parent, raw_part, lookup == 0 ? status.st_ino : 0,
                                       is_users_folder && (lookup < 0 || status.st_uid != 0));
    const int error =
        *cgroup->part ? tree->source->admit(tree->source_context, cgroup, folder, raw_part) : -EDQUOT;
    if (error == -EDQUOT)
        tree->lacks_delegated = true;
    else
        note_error(tree, error);
    if (error < 0) {
        cgroup_release(tree, cgroup);
        return NULL;
    }
    cgroup_tree_insert(tree, cgroup);
    return cgroup;
}

/* Returns the descriptor, or an error. */
static int open_parent(struct cgroup_tree *tree, struct cgroup *parent, bool *is_users_folder)
{
    const int folder = open_folder(tree, parent);
    struct stat status;

    *is_users_folder = false;
    if (folder < 0)
        return folder;
    if (fstat(folder, &status) < 0)
        return -errno;
    *is_users_folder = lets_users_in(&status);
    /* It has been made again, and its source will tell. */
    return status.st_ino == parent->id ? folder : -ENOENT;
}

void cgroup_walk_add(struct cgroup_tree *tree, struct cgroup *parent, const char *raw_part)
{
    bool is_users_folder;

    /* A listing that came after the watch has found it too. */
    if (cgroup_find_child(parent, raw_part))
        return;

    const int folder = open_parent(tree, parent, &is_users_folder);
    struct cgroup *cgroup = add_child(tree, parent, folder, is_users_folder, raw_part, true);
    if (!cgroup)
        return;
    cgroup->is_new = true;
    cgroup_tree_match(tree, cgroup);
    cgroup->listed_in = NEW_FOLDER;
    visit_later(tree, cgroup);
}

static void take_child(struct cgroup_tree *tree, int folder, bool is_users_folder, const char *raw_part)
{
    struct cgroup *parent = tree->listing;
    struct cgroup *child = cgroup_find_child(parent, raw_part);
    struct stat status;

    if (child &&
        (tree->source->has_all || fstatat(folder, raw_part, &status, 0) < 0 || status.st_ino == child->id)) {
        child->seen_in = tree->search;
        return;
    }
    child = add_child(tree, parent, folder, is_users_folder, raw_part, false);
    if (!child || parent->listed_in == 0)
        return;
    child->is_new = true;
    child->listed_in = child->listed_in ? child->listed_in : NEW_FOLDER;
}

/* Returns 1 if there is more. */
static int list_some(struct cgroup_tree *tree)
{
    AUTO_FREE_ITEMS struct vec raw_parts = {0};
    bool is_users_folder;
    const int folder = open_parent(tree, tree->listing, &is_users_folder);

    if (folder < 0)
        return folder;
    if (tree->listing->standing.is_delegated && !cgroup_tree_has_room(tree)) {
        tree->lacks_delegated = true;
        return -ENOENT;
    }

    const int error = tree->place == 0 ? tree->source->watch(tree->source_context, tree->listing, folder) : 0;
    if (error < 0)
        return error;

    const int has_more = file_list_some_folders(folder, &tree->place, &raw_parts);
    vec_for_each (const char, raw_part, &raw_parts)
        take_child(tree, folder, is_users_folder, raw_part);
    return has_more;
}

/* After a whole listing, those that it lacked are gone. */
static void visit_children(struct cgroup_tree *tree, const struct cgroup *parent, bool was_listed)
{
    AUTO_CLEAR struct vec children = {0};

    tree_list(parent->children, &children);
    while (children.count > 0) {
        struct cgroup *child = children.items[--children.count];

        if (was_listed && !tree->source->has_all && child->seen_in != tree->search)
            cgroup_tree_remove(tree, child);
        else
            visit_later(tree, child);
    }
}

static void go_on_listing(struct cgroup_tree *tree)
{
    struct cgroup *cgroup = tree->listing;
    const int result = cgroup->is_gone ? -ENOENT : list_some(tree);

    if (result > 0)
        return;
    note_error(tree, result);
    if (result == 0)
        cgroup->listed_in = tree->search;
    visit_children(tree, cgroup, result == 0);
    cgroup_release(tree, cgroup);
    tree->listing = NULL;
}

static void visit(struct cgroup_tree *tree, struct cgroup *cgroup)
{
    cgroup_tree_match(tree, cgroup);

    /* One that is watched already must stay true, though no pattern needs it now. */
    const bool is_needed = tree->source->has_all || cgroup->children || cgroup->handle >= 0;
    if (!cgroup_has_name(cgroup) || !(is_needed || cgroup_tree_goes_on(tree, cgroup)))
        return;
    if (cgroup->listed_in == tree->search) {
        visit_children(tree, cgroup, false);
    } else {
        tree->listing = cgroup_use(cgroup);
        tree->place = 0;
    }
}

void cgroup_walk_step(struct cgroup_tree *tree)
{
    struct vec *to_visit = &tree->to_visit[tree->to_visit[0].count == 0];

    if (tree->listing) {
        go_on_listing(tree);
    } else if (to_visit->count > 0) {
        struct cgroup *cgroup = to_visit->items[--to_visit->count];

        if (!cgroup->is_gone)
            visit(tree, cgroup);
        cgroup_release(tree, cgroup);
    }
}
