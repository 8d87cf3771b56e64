/* Which targets the client of a request may see. */
#pragma once

#include "target/targets.h"

struct viewer {
    bool is_controller;
    bool is_reader;
    /* Of one that may measure. */
    owner_id owner;          /* or OWNER_UNSEEN */
    const struct vec *words; /* that it has attached for itself */
};

/* A reader sees what at least this one has asked for. */
static inline enum asker viewer_least_asker(const struct viewer *viewer)
{
    return viewer->is_controller ? ASKER_USER : ASKER_CONFIG;
}

/* Whose all of its counts are. Of cgroups, only a job is anybody's. */
owner_id viewer_owner_of(struct targets *targets, struct target *target);
bool viewer_sees(const struct viewer *viewer, struct targets *targets, struct target *target);
/* Calls `visit` for those that it sees: the live ones of each pool, and then its ended ones. */
void viewer_visit(const struct viewer *viewer, struct targets *targets, enum target_kind kind,
                  void (*visit)(void *context, const struct target *target), void *context);
