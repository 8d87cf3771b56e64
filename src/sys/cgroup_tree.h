/*
 * The cgroups that the agent knows of. Each stores only its own folder's name. A source adds and removes them
 * as the kernel tells, and cgroup_walk.c finds those that were there before.
 *
 * Any user who owns a cgroup can make others in it without end. Those are delegated. They have limits of
 * their own, so that they take nothing from the host's.
 */
#pragma once

#include <limits.h>

#include "sys/cgroups.h"
#include "sys/matcher.h"

enum {
    /* Of a name. Every byte of a path may take three. */
    CGROUP_NAME_LIMIT = 3 * PATH_MAX,
    DELEGATED_LIMIT = 8192,
    DELEGATED_BYTE_LIMIT = 8 << 20,
};

struct cgroup {
    char *part; /* first, for tree_by_name(); escaped, and "" for the root and for one that found no room */
    struct cgroup *parent;
    void *children; /* by part */
    uint64_t id;    /* the inode of its folder, or 0 if that was gone */
    size_t users;
    size_t depth;
    size_t length; /* of its name; CGROUP_NAME_LIMIT if it has none, and so matches nothing */
    struct standing standing;
    bool is_gone;
    bool is_new;      /* it was made since its parent was listed, and has not been matched yet */
    uint64_t made_at; /* if the source knows, or else 0 */

    struct match *match;
    uint64_t match_version;
    /* The numbers of the searches in which it was last listed, and was seen in its parent. */
    uint64_t listed_in;
    uint64_t seen_in;

    int handle; /* the source's */
    /* The listener's. */
    void *target;
    void *waiting;
    bool was_missed;
};

/* What tells of the cgroups that are made and removed. No function may be null. */
struct cgroup_source {
    /* It needs every cgroup, and tells of each removal. Or else only the ways to a match are listed. */
    bool has_all;
    /* For one that a listing has found, before it joins the tree. `folder` is its parent's, or -1. */
    int (*admit)(void *context, struct cgroup *cgroup, int folder, const char *raw_part);
    /* Before a listing, so that no child is made unseen. */
    int (*watch)(void *context, struct cgroup *cgroup, int folder);
    void (*forget)(void *context, struct cgroup *cgroup);
};

/* No function may be null. */
struct cgroup_listener {
    struct matcher *matcher;
    /* For one that these patterns' owners match. It can come again for the same. */
    void (*match)(void *context, struct cgroup *cgroup, const struct vec *owners);
    void (*remove)(void *context, struct cgroup *cgroup);
    void *context;
};

struct cgroup_tree {
    char *folder; /* where they are mounted */
    struct cgroup *root;
    const struct cgroup_source *source;
    void *source_context;
    struct cgroup_listener listener;

    size_t delegated;
    size_t delegated_bytes; /* also of those that are gone and still have users */
    size_t nameless;
    /* Why some are missing. The next search clears them. */
    int error;
    bool lacks_delegated;

    /* cgroup_walk.c */
    uint64_t search;
    struct vec to_visit[2]; /* the host's, and the delegated ones */
    struct cgroup *listing; /* or NULL */
    off_t place;            /* in that listing */
    struct cgroup *open;    /* the one whose folder is `fd`, or NULL */
    int fd;
};

/* It is not in the tree yet, and has one user. The parent is NULL for the root. */
struct cgroup *cgroup_new(struct cgroup_tree *tree, struct cgroup *parent, const char *raw_part, uint64_t id,
                          bool is_delegated);
struct cgroup *cgroup_use(struct cgroup *cgroup);
/* It may be NULL. */
void cgroup_release(struct cgroup_tree *tree, struct cgroup *cgroup);
bool cgroup_has_name(const struct cgroup *cgroup);
/* NULL if it has none. The caller frees it. */
char *cgroup_name(const struct cgroup *cgroup);
/* NULL if there is none. */
struct cgroup *cgroup_find_child(const struct cgroup *parent, const char *raw_part);

/* Whether one more delegated cgroup fits. */
bool cgroup_tree_has_room(const struct cgroup_tree *tree);
/* Takes over a new one, in the place of any with its name. */
void cgroup_tree_insert(struct cgroup_tree *tree, struct cgroup *cgroup);
/* With its descendants. */
void cgroup_tree_remove(struct cgroup_tree *tree, struct cgroup *cgroup);

/* Appends the owners of the patterns that match it. */
void cgroup_tree_owners(struct cgroup_tree *tree, struct cgroup *cgroup, struct vec *owners);
/* Tells the listener if any does. */
void cgroup_tree_match(struct cgroup_tree *tree, struct cgroup *cgroup);
/* Whether a pattern can match below it. */
bool cgroup_tree_goes_on(struct cgroup_tree *tree, struct cgroup *cgroup);
