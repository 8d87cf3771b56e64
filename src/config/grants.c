#include "config/grants.h"

#include "config/problem.h"

enum {
    GRANT_LIMIT = 1024
};

struct grant {
    struct account *account; /* NULL for all */
    enum role role;
    int line;
    bool is_pending;
    bool has_id;
    uint32_t id;
};

static void take_answer(struct grant *grant)
{
    const enum account_state state = grant->account->state;

    grant->is_pending = state == ACCOUNT_PENDING;
    if (grant->is_pending)
        return;
    grant->has_id = state == ACCOUNT_FOUND;
    grant->id = grant->account->id;
}

int grants_add(struct vec *grants, const char *who, enum role role, int line, struct reason *why)
{
    const bool is_all = strcasecmp(who, "all") == 0;

    if (is_all && role == ROLE_CONTROLLER)
        return reason_set(why, -EINVAL, "all may be given only to read and measure; name users or @groups");
    if (line > 0 && grants->count == GRANT_LIMIT)
        return reason_set(why, -EINVAL, "[access] has more than %d names; use a @group", GRANT_LIMIT);

    struct grant *grant = ALLOC(struct grant, .role = role, .line = line);
    vec_append(grants, grant);
    if (is_all)
        return 0;
    grant->account = account_new(who + (*who == '@'), *who == '@');
    take_answer(grant);
    return 0;
}

void grants_clear(struct vec *grants)
{
    vec_for_each (const struct grant, grant, grants)
        if (grant->account)
            account_release(grant->account);
    vec_free_items(grants);
}

void grants_look_up(const struct vec *grants, const struct vec *earlier)
{
    AUTO_CLEAR struct vec pending = {0};

    vec_for_each (struct grant, grant, grants) {
        if (!grant->is_pending)
            continue;
        vec_append(&pending, grant->account);
        vec_for_each (const struct grant, old, earlier) {
            if (old->has_id && old->account->is_group == grant->account->is_group &&
                strcmp(old->account->name, grant->account->name) == 0) {
                grant->has_id = true;
                grant->id = old->id;
            }
        }
    }
    if (pending.count > 0)
        accounts_look_up(&pending);
}

bool grants_take_answers(const struct vec *grants, const char *path, struct vec *problems)
{
    bool has_any = false;
    struct reason why;

    vec_for_each (struct grant, grant, grants) {
        if (!grant->is_pending || grant->account->state == ACCOUNT_PENDING)
            continue;
        take_answer(grant);
        has_any = true;
        if (grant->has_id || grant->line == 0)
            continue;
        reason_set(&why, 0, "there is no %s %s", grant->account->is_group ? "group" : "user",
                   reason_quote(grant->account->name).text);
        problem_report(problems, path, grant->line, why.text);
    }
    return has_any;
}

const char *grants_find_pending(const struct vec *grants)
{
    vec_for_each (const struct grant, grant, grants)
        if (grant->is_pending)
            return grant->account->name;
    return NULL;
}

void grants_print(const struct vec *grants, FILE *out)
{
    vec_for_each (const struct grant, grant, grants) {
        if (grant->role == ROLE_ANYONE || (grant->account && !grant->has_id))
            continue;
        fputs(grant->role == ROLE_USER     ? "measure = "
              : grant->role == ROLE_READER ? "read = "
                                           : "control = ",
              out);
        if (grant->account)
            fprintf(out, "%s %u\n", grant->account->is_group ? "gid" : "uid", grant->id);
        else
            fputs("all\n", out);
    }
}

/* In a container, the client's PID can be that of another process here. */
static bool knows_process(const struct identity *client)
{
    return client->process.is_known && client->has_uid && client->process.uid == client->uid;
}

/* A directory server's members got their groups when they logged in. */
static bool is_member(const struct identity *client, gid_t gid)
{
    if (client->has_gid && client->gid == gid)
        return true;
    for (size_t i = 0; i < client->process.group_count && knows_process(client); i++)
        if (client->process.groups[i] == gid)
            return true;
    return client->has_uid && accounts_is_member(client->uid, gid);
}

static bool grant_applies(const struct grant *grant, const struct identity *client)
{
    /* Nothing is the work of a client with no uid. */
    if (grant->role == ROLE_USER && !client->has_uid)
        return false;
    if (!grant->account)
        return true;
    if (!grant->has_id)
        return false;
    return grant->account->is_group ? is_member(client, grant->id)
                                    : client->has_uid && client->uid == grant->id;
}

bool grants_is_proxy(const struct vec *grants, const struct identity *client)
{
    if (knows_process(client))
        return strcmp(client->process.command, "pmproxy") == 0;
    /* With hidepid, an agent that is not root cannot see it. */
    vec_for_each (const struct grant, grant, grants)
        if (grant->line == 0 && grant_applies(grant, client))
            return true;
    return false;
}

enum role grants_role(const struct vec *grants, const struct identity *client)
{
    static const struct identity anyone;
    enum role role = ROLE_ANYONE;

    /* It connects for whoever reaches its port. */
    if (grants_is_proxy(grants, client))
        client = &anyone;
    if ((client->has_uid && client->uid == 0) || (client->has_gid && client->gid == 0))
        return ROLE_CONTROLLER;
    vec_for_each (const struct grant, grant, grants)
        if (grant->role > role && grant_applies(grant, client))
            role = grant->role;
    return role;
}

bool grants_may_measure(const struct vec *grants, const struct identity *client)
{
    vec_for_each (const struct grant, grant, grants)
        if (grant->role == ROLE_USER && grant_applies(grant, client))
            return !grants_is_proxy(grants, client);
    return false;
}
