/*
 * Matches many patterns at once, one folder at a time. Patterns share the steps that they start with, and a
 * folder's match follows from its parent's, so the work for a cgroup does not grow with its depth.
 */
#pragma once

#include "sys/pattern.h"

/* Zeroed, it is empty. Each pattern has an owner, which is what a match gives. */
struct matcher {
    struct step *root;
    void *words[MANAGED_COUNT];
    uint64_t version; /* a match of an earlier one may only be released */
    uint64_t stamp;
    bool spares_delegated; /* a glob for any number of folders matches none that is a user's */
};

/* How far the patterns have come at one folder. Folders share it where it is the same. */
struct match;

/* The pattern must be new. */
void matcher_add(struct matcher *matcher, const char *pattern, void *owner);
void matcher_remove(struct matcher *matcher, const char *pattern);

/* These give a match for match_release(). It is NULL where no path or glob can match, also further down. */
struct match *matcher_start(struct matcher *matcher);
struct match *matcher_descend(struct matcher *matcher, struct match *above, const char *part,
                              bool is_delegated);
void match_release(struct match *match);

/* Appends the owners of the patterns that match there. */
void matcher_owners(const struct matcher *matcher, const struct match *match, enum managed kind,
                    struct vec *owners);
/* The same for a whole name. */
void matcher_owners_of_name(struct matcher *matcher, const char *name, enum managed kind, struct vec *owners);
/* Whether a pattern can match further down. */
bool matcher_goes_on(const struct matcher *matcher, const struct match *match, struct standing standing);
