/*
 * Whose work some counts are. The BPF programs include this too.
 *
 * A task is a user's while all of its uids are that user's, and it has gained no rights at an exec.
 */
#pragma once

/* A uid plus 1, or one of the two below. */
typedef unsigned int owner_id;

#define OWNER_UNSEEN 0U
#define OWNER_MIXED 0xffffffffU
#define OWNER_OF_UID(uid) ((owner_id)(uid) + 1)

/* Of the counts of both together. */
static inline owner_id owner_join(owner_id a, owner_id b)
{
    return a == OWNER_UNSEEN || a == b ? b : b == OWNER_UNSEEN ? a : OWNER_MIXED;
}
