#include "sys/cgroup_tree.h"

static size_t bytes_of(const struct cgroup *cgroup)
{
    return cgroup->standing.is_delegated ? sizeof(*cgroup) + strlen(cgroup->part) : 0;
}

bool cgroup_has_name(const struct cgroup *cgroup)
{
    return cgroup->length < CGROUP_NAME_LIMIT;
}

bool cgroup_tree_has_room(const struct cgroup_tree *tree)
{
    return tree->delegated < DELEGATED_LIMIT && tree->delegated_bytes < DELEGATED_BYTE_LIMIT;
}

struct cgroup *cgroup_new(struct cgroup_tree *tree, struct cgroup *parent, const char *raw_part, uint64_t id,
                          bool is_delegated)
{
    AUTO_FREE char *part = escape_text(raw_part, "");
    struct cgroup head = {.id = id, .users = 1, .handle = -1};

    if (parent) {
        head.parent = cgroup_use(parent);
        head.depth = parent->depth + 1;
        head.length = MIN(parent->length + 1 + strlen(part), CGROUP_NAME_LIMIT);
        head.standing = managers_judge(parent->standing, parent->part, part, is_delegated);
    }
    if (head.standing.is_delegated && !cgroup_tree_has_room(tree)) {
        head.length = CGROUP_NAME_LIMIT;
        *part = '\0';
    }

    struct cgroup *cgroup = alloc_array(1, sizeof(*cgroup) + strlen(part) + 1);
    *cgroup = head;
    cgroup->part = memcpy(cgroup + 1, part, strlen(part) + 1);
    tree->delegated_bytes += bytes_of(cgroup);
    return cgroup;
}

struct cgroup *cgroup_use(struct cgroup *cgroup)
{
    cgroup->users++;
    return cgroup;
}

void cgroup_release(struct cgroup_tree *tree, struct cgroup *cgroup)
{
    while (cgroup && --cgroup->users == 0) {
        struct cgroup *parent = cgroup->parent;

        tree->delegated_bytes -= bytes_of(cgroup);
        match_release(cgroup->match);
        free(cgroup);
        cgroup = parent;
    }
}

char *cgroup_name(const struct cgroup *cgroup)
{
    if (!cgroup_has_name(cgroup))
        return NULL;
    if (!cgroup->parent)
        return alloc_text("/");

    char *name = alloc_array(cgroup->length + 1, 1);
    for (; cgroup->parent; cgroup = cgroup->parent) {
        const size_t start = cgroup->parent->length;

        name[start] = '/';
        memcpy(name + start + 1, cgroup->part, cgroup->length - start - 1);
    }
    return name;
}

struct cgroup *cgroup_find_child(const struct cgroup *parent, const char *raw_part)
{
    AUTO_FREE char *part = escape_text(raw_part, "");

    return tree_find(&parent->children, &(struct cgroup){.part = part}, tree_by_name);
}

void cgroup_tree_insert(struct cgroup_tree *tree, struct cgroup *cgroup)
{
    struct cgroup *earlier =
        *cgroup->part ? tree_find(&cgroup->parent->children, cgroup, tree_by_name) : NULL;

    if (earlier)
        cgroup_tree_remove(tree, earlier);
    if (*cgroup->part)
        tree_add(&cgroup->parent->children, cgroup, tree_by_name);
    if (!cgroup->parent)
        tree->root = cgroup;
    cgroup->seen_in = tree->search;
    tree->delegated += cgroup->standing.is_delegated;
    tree->nameless += !cgroup_has_name(cgroup);
}

void cgroup_tree_remove(struct cgroup_tree *tree, struct cgroup *cgroup)
{
    AUTO_CLEAR struct vec all = {0};

    if (cgroup->is_gone)
        return;
    vec_append(&all, cgroup);
    vec_for_each (const struct cgroup, below, &all)
        tree_list(below->children, &all);
    /* Children first, as the kernel would have told it. */
    while (all.count > 0) {
        struct cgroup *last = all.items[--all.count];

        last->is_gone = true;
        tree->listener.remove(tree->listener.context, last);
        tree->source->forget(tree->source_context, last);
        if (*last->part)
            tdelete(last, &last->parent->children, tree_by_name);
        tree->delegated -= last->standing.is_delegated;
        tree->nameless -= !cgroup_has_name(last);
        cgroup_release(tree, last);
    }
}

static const struct match *match_of(struct cgroup_tree *tree, struct cgroup *cgroup)
{
    struct matcher *matcher = tree->listener.matcher;
    AUTO_CLEAR struct vec stale = {0};

    for (struct cgroup *above = cgroup; above && above->match_version != matcher->version;
         above = above->parent)
        vec_append(&stale, above);
    while (stale.count > 0) {
        struct cgroup *next = stale.items[--stale.count];

        match_release(next->match);
        next->match = next->parent ? matcher_descend(matcher, next->parent->match, next->part,
                                                     next->standing.is_delegated)
                                   : matcher_start(matcher);
        next->match_version = matcher->version;
    }
    return cgroup->match;
}

void cgroup_tree_owners(struct cgroup_tree *tree, struct cgroup *cgroup, struct vec *owners)
{
    if (cgroup_has_name(cgroup))
        matcher_owners(tree->listener.matcher, match_of(tree, cgroup), cgroup->standing.kind, owners);
}

void cgroup_tree_match(struct cgroup_tree *tree, struct cgroup *cgroup)
{
    AUTO_CLEAR struct vec owners = {0};

    cgroup_tree_owners(tree, cgroup, &owners);
    if (owners.count > 0)
        tree->listener.match(tree->listener.context, cgroup, &owners);
    cgroup->is_new = false;
}

bool cgroup_tree_goes_on(struct cgroup_tree *tree, struct cgroup *cgroup)
{
    return cgroup_has_name(cgroup) &&
           matcher_goes_on(tree->listener.matcher, match_of(tree, cgroup), cgroup->standing);
}
