/* The config's [access]: who has which role. With no grants, only root has any. */
#pragma once

#include "sys/accounts.h"

/* Each may fetch all that the ones before it may. */
enum role {
    ROLE_ANYONE,
    ROLE_USER, /* who may measure their own work; a reader may only if they have this role too */
    ROLE_READER,
    ROLE_CONTROLLER,
};

struct identity {
    bool has_uid;
    bool has_gid;
    uint32_t uid;
    uint32_t gid;
    struct credentials process;
};

/* `who` is a user, @group or, for readers and users, "all". Line 0 is PCP's own account, which may have no
 * role. */
int grants_add(struct vec *grants, const char *who, enum role role, int line, struct reason *why);
void grants_clear(struct vec *grants);

/* Has the names that are not local looked up. Until then they mean what they did in `earlier`, or nobody. */
void grants_look_up(const struct vec *grants, const struct vec *earlier);
/* Takes the answers that have come, with a problem for each missing name. Returns whether any had come. */
bool grants_take_answers(const struct vec *grants, const char *path, struct vec *problems);
/* The first name that has no answer yet, or NULL. */
const char *grants_find_pending(const struct vec *grants);

/* One line for each. */
void grants_print(const struct vec *grants, FILE *out);
enum role grants_role(const struct vec *grants, const struct identity *client);
/* Whether it has ROLE_USER, whatever else it has. */
bool grants_may_measure(const struct vec *grants, const struct identity *client);
/* Whether it is pmproxy, or may be. */
bool grants_is_proxy(const struct vec *grants, const struct identity *client);
