/* The config's [access]: who has which role. With no grants, only root has any. */
#pragma once

#include "util/util.h"

/* Each may do all that the ones before it may. */
enum role {
    ROLE_ANYONE,
    ROLE_READER,
    ROLE_CONTROLLER,
};

struct identity {
    bool has_uid;
    bool has_gid;
    uint32_t uid;
    uint32_t gid;
};

/* `who` is a user, @group or, for readers, "all". The caller frees the items. */
int grants_add(struct vec *grants, const char *who, enum role role, struct reason *why);
/* One line for each. */
void grants_print(const struct vec *grants, FILE *out);
enum role grants_role(const struct vec *grants, const struct identity *client);
