#include "config/grants.h"

#include <grp.h>
#include <pwd.h>

enum {
    GROUP_LIMIT = 65536
};

struct grant {
    enum {
        GRANT_ALL,
        GRANT_USER,
        GRANT_GROUP,
    } to;
    uint32_t id;
    enum role role;
};

int grants_add(struct vec *grants, const char *who, enum role role, struct reason *why)
{
    struct grant grant = {.to = GRANT_ALL, .role = role};

    if (strcasecmp(who, "all") == 0) {
        if (role == ROLE_CONTROLLER)
            return reason_set(why, -EINVAL, "all may be given only to read; name users or @groups");
    } else if (*who == '@') {
        const struct group *group = getgrnam(who + 1);

        if (!group)
            return reason_set(why, -EINVAL, "there is no group %s", reason_quote(who + 1).text);
        grant = (struct grant){.to = GRANT_GROUP, .id = group->gr_gid, .role = role};
    } else {
        const struct passwd *user = getpwnam(who);

        if (!user)
            return reason_set(why, -EINVAL, "there is no user %s", reason_quote(who).text);
        grant = (struct grant){.to = GRANT_USER, .id = user->pw_uid, .role = role};
    }
    vec_append(grants, ALLOC(struct grant, grant.to, grant.id, role));
    return 0;
}

void grants_print(const struct vec *grants, FILE *out)
{
    vec_for_each (const struct grant, grant, grants) {
        fputs(grant->role == ROLE_READER ? "read = " : "control = ", out);
        if (grant->to == GRANT_ALL)
            fputs("all\n", out);
        else
            fprintf(out, "%s %u\n", grant->to == GRANT_USER ? "uid" : "gid", grant->id);
    }
}

static bool is_member(const struct identity *client, gid_t gid)
{
    if (client->has_gid && client->gid == gid)
        return true;

    const struct passwd *user = client->has_uid ? getpwuid(client->uid) : NULL;
    if (!user)
        return false;

    AUTO_FREE gid_t *groups = alloc_array(GROUP_LIMIT, sizeof(*groups));
    int count = GROUP_LIMIT;
    bool found = false;

    if (getgrouplist(user->pw_name, user->pw_gid, groups, &count) >= 0)
        for (int i = 0; i < count; i++)
            found = found || groups[i] == gid;
    return found;
}

static bool grant_applies(const struct grant *grant, const struct identity *client)
{
    if (grant->to == GRANT_GROUP)
        return is_member(client, grant->id);
    return grant->to == GRANT_ALL || (client->has_uid && client->uid == grant->id);
}

enum role grants_role(const struct vec *grants, const struct identity *client)
{
    enum role role = ROLE_ANYONE;

    if ((client->has_uid && client->uid == 0) || (client->has_gid && client->gid == 0))
        return ROLE_CONTROLLER;
    vec_for_each (const struct grant, grant, grants)
        if (grant->role > role && grant_applies(grant, client))
            role = grant->role;
    return role;
}
