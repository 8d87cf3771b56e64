/*
 * Users and groups, without waiting for NSS, behind which a directory server may be down. Local ones come
 * from /etc/passwd and /etc/group. A thread looks up the others.
 */
#pragma once

#include "util/util.h"

enum account_state {
    ACCOUNT_PENDING,
    ACCOUNT_FOUND,
    ACCOUNT_MISSING,
};

struct account {
    _Atomic int users;
    _Atomic enum account_state state;
    uint32_t id; /* once it is found */
    bool is_group;
    char name[];
};

/* It is pending unless it is local. */
struct account *account_new(const char *name, bool is_group);
void account_release(struct account *account);
/* Returns at once. */
void accounts_look_up(const struct vec *pending);
/* By the local files. */
bool accounts_is_member(uid_t uid, gid_t gid);

/* What /proc tells of a process. */
struct credentials {
    bool is_known;
    char command[16];
    uid_t uid; /* the effective one */
    size_t group_count;
    gid_t *groups; /* for the caller to free */
};

struct credentials accounts_of_process(pid_t pid);
