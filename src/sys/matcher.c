#include "sys/matcher.h"

#include <fnmatch.h>

/* One folder of some patterns. */
struct step {
    char *part; /* first, for tree_by_name() */
    struct step *parent;
    void *children;       /* by part; the one for any number of folders is not here */
    struct vec wildcards; /* those of them that have one */
    struct step *any;     /* or NULL */
    bool is_past_any;
    void *owner; /* of the pattern that ends here, or NULL */
    uint64_t stamp;
};

struct match {
    size_t users;
    struct vec steps;
};

static struct step *find_child(const struct step *step, const char *part)
{
    return tree_find(&step->children, &(struct step){.part = (char *)part}, tree_by_name);
}

static struct step *get_child(struct step *step, const char *part, bool is_any)
{
    struct step *child = is_any ? step->any : find_child(step, part);

    if (child)
        return child;
    child = ALLOC(struct step, .part = alloc_text(part), .parent = step,
                  .is_past_any = is_any || step->is_past_any);
    if (is_any)
        return step->any = child;
    if (pattern_has_wildcard(part))
        vec_append(&step->wildcards, child);
    return tree_add(&step->children, child, tree_by_name);
}

static struct step *get_last_step(struct matcher *matcher, const char *pattern)
{
    AUTO_FREE char *copy = alloc_text(pattern);

    if (!matcher->root)
        matcher->root = ALLOC(struct step, 0);

    struct step *step = matcher->root;
    for (char *rest = copy, *part; (part = strsep(&rest, "/"));)
        if (*part)
            step = get_child(step, part, rest && strcmp(part, "**") == 0);
    return step;
}

void matcher_add(struct matcher *matcher, const char *pattern, void *owner)
{
    matcher->version++;
    if (pattern_word(pattern) != MANAGED_NONE)
        matcher->words[pattern_word(pattern)] = owner;
    else
        get_last_step(matcher, pattern)->owner = owner;
}

static void unlink_step(struct matcher *matcher, const struct step *step)
{
    if (!step->parent) {
        matcher->root = NULL;
    } else if (step->parent->any == step) {
        step->parent->any = NULL;
    } else {
        tdelete(step, &step->parent->children, tree_by_name);
        vec_remove(&step->parent->wildcards, step);
    }
}

void matcher_remove(struct matcher *matcher, const char *pattern)
{
    matcher_add(matcher, pattern, NULL);

    struct step *step = pattern_word(pattern) == MANAGED_NONE ? get_last_step(matcher, pattern) : NULL;
    while (step && !step->owner && !step->children && !step->any) {
        struct step *parent = step->parent;

        unlink_step(matcher, step);
        vec_clear(&step->wildcards);
        free(step->part);
        free(step);
        step = parent;
    }
}

/* With the steps that stand for no folder after it. The stamp keeps any from coming twice. */
static void reach(const struct matcher *matcher, struct step *step, bool is_delegated, struct vec *steps)
{
    for (; step && step->stamp != matcher->stamp; step = step->any) {
        if (step->is_past_any && is_delegated && matcher->spares_delegated)
            return;
        step->stamp = matcher->stamp;
        vec_append(steps, step);
    }
}

struct match *matcher_start(struct matcher *matcher)
{
    struct vec steps = {0};

    matcher->stamp++;
    reach(matcher, matcher->root, false, &steps);
    return steps.count > 0 ? ALLOC(struct match, 1, steps) : NULL;
}

struct match *matcher_descend(struct matcher *matcher, struct match *above, const char *part,
                              bool is_delegated)
{
    struct vec steps = {0};

    if (!above)
        return NULL;
    matcher->stamp++;
    vec_for_each (struct step, step, &above->steps) {
        if (step->parent && step->parent->any == step)
            reach(matcher, step, is_delegated, &steps);
        reach(matcher, find_child(step, part), is_delegated, &steps);
        vec_for_each (struct step, child, &step->wildcards)
            if (fnmatch(child->part, part, FNM_NOESCAPE) == 0)
                reach(matcher, child, is_delegated, &steps);
    }
    if (!vec_equal(&steps, &above->steps))
        return steps.count > 0 ? ALLOC(struct match, 1, steps) : NULL;
    vec_clear(&steps);
    above->users++;
    return above;
}

void match_release(struct match *match)
{
    if (!match || --match->users > 0)
        return;
    vec_clear(&match->steps);
    free(match);
}

void matcher_owners(const struct matcher *matcher, const struct match *match, enum managed kind,
                    struct vec *owners)
{
    if (matcher->words[kind])
        vec_append(owners, matcher->words[kind]);
    if (!match)
        return;
    vec_for_each (const struct step, step, &match->steps)
        if (step->owner)
            vec_append(owners, step->owner);
}

void matcher_owners_of_name(struct matcher *matcher, const char *name, enum managed kind, struct vec *owners)
{
    AUTO_FREE char *copy = alloc_text(name);
    struct match *match = *name == '/' ? matcher_start(matcher) : NULL;

    for (char *rest = copy, *part; match && (part = strsep(&rest, "/"));) {
        if (!*part)
            continue;

        struct match *below = matcher_descend(matcher, match, part, false);
        if (below == match)
            match->users--;
        else
            match_release(match);
        match = below;
    }
    matcher_owners(matcher, match, kind, owners);
    match_release(match);
}

bool matcher_goes_on(const struct matcher *matcher, const struct match *match, struct standing standing)
{
    if (matcher->words[MANAGED_CONTAINER])
        return true;
    if ((matcher->words[MANAGED_SERVICE] || matcher->words[MANAGED_JOB]) && !standing.is_enclosed &&
        !standing.is_delegated)
        return true;
    for (size_t i = 0; match && i < match->steps.count; i++) {
        const struct step *step = match->steps.items[i];

        if (step->children || (step->parent && step->parent->any == step))
            return true;
    }
    return false;
}
