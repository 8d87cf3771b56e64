#include "pmda/access.h"

#include <errno.h>
#include <grp.h>
#include <pwd.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#include "pmda/pcp.h"
#include "util/alloc.h"
#include "util/text.h"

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

int access_grant(struct access *access, const char *who, enum role role, struct reason *why)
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

    struct grant *kept = alloc_array(1, sizeof(*kept));
    *kept = grant;
    vec_append(&access->grants, kept);
    return 0;
}

void access_print(const struct access *access, FILE *out)
{
    vec_for_each (const struct grant, grant, &access->grants) {
        fputs(grant->role == ROLE_READER ? "read = " : "control = ", out);
        if (grant->to == GRANT_ALL)
            fputs("all\n", out);
        else
            fprintf(out, "%s %u\n", grant->to == GRANT_USER ? "uid" : "gid", grant->id);
    }
}

void access_clear(struct access *access)
{
    vec_free_items(&access->grants);
    vec_free_items(&access->clients);
}

struct client *access_client(struct access *access, int context)
{
    /* libpcp_pmda says -1 where there is no pmcd. */
    const size_t slot = context < 0 ? 0 : (size_t)context;
    struct client *client = vec_get(&access->clients, slot);

    if (!client) {
        client = alloc_array(1, sizeof(*client));
        vec_put(&access->clients, slot, client);
    }
    return client;
}

void access_note_attribute(struct access *access, int context, int attribute, const char *value)
{
    struct client *client = access_client(access, context);
    uint32_t pid;

    if (!value)
        return;
    if (attribute == PMDA_ATTR_USERID)
        client->has_uid = text_to_u32(value, &client->uid);
    else if (attribute == PMDA_ATTR_GROUPID)
        client->has_gid = text_to_u32(value, &client->gid);
    /* A local context introduces its process once, and later asks under other context numbers too. */
    else if (attribute == PMDA_ATTR_PROCESSID && text_to_u32(value, &pid) && pid == (uint32_t)getpid())
        access->local = true;
    client->has_role = false;
}

void access_forget(struct access *access, int context)
{
    *access_client(access, context) = (struct client){0};
}

static bool is_member(const struct client *client, gid_t gid)
{
    if (client->has_gid && client->gid == gid)
        return true;

    const struct passwd *user = client->has_uid ? getpwuid(client->uid) : NULL;
    if (!user)
        return false;

    gid_t *groups = alloc_array(GROUP_LIMIT, sizeof(*groups));
    int count = GROUP_LIMIT;
    bool found = false;

    if (getgrouplist(user->pw_name, user->pw_gid, groups, &count) >= 0)
        for (int i = 0; i < count; i++)
            found = found || groups[i] == gid;
    free(groups);
    return found;
}

static bool grant_applies(const struct grant *grant, const struct client *client)
{
    if (grant->to == GRANT_GROUP)
        return is_member(client, grant->id);
    return grant->to == GRANT_ALL || (client->has_uid && client->uid == grant->id);
}

static enum role find_role(const struct access *access, const struct client *client)
{
    enum role role = ROLE_ANYONE;

    if ((client->has_uid && client->uid == 0) || (client->has_gid && client->gid == 0))
        return ROLE_CONTROLLER;
    vec_for_each (const struct grant, grant, &access->grants)
        if (grant->role > role && grant_applies(grant, client))
            role = grant->role;
    return role;
}

enum role access_role(struct access *access, int context)
{
    struct client *client = access_client(access, context);

    if (client->has_role)
        return client->role;
    if (access->local)
        *client = (struct client){.has_uid = true, .uid = getuid(), .has_gid = true, .gid = getgid()};
    client->role = find_role(access, client);
    client->has_role = true;
    return client->role;
}
