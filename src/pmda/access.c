#include "pmda/access.h"

#include "pmda/pcp.h"

/* libpcp_pmda says -1 where there is no pmcd. */
static size_t slot_of(int context)
{
    return context < 0 ? 0 : (size_t)context;
}

struct client *access_client(struct access *access, int context)
{
    const size_t slot = slot_of(context);
    struct client *client = table_get(&access->clients, slot);

    return client ? client : table_put(&access->clients, slot, alloc_array(1, sizeof(*client)));
}

/* At once, as the process that has connected may leave the connection to a child. */
static void note_process(struct client *client, pid_t pid)
{
    free(client->identity.process.groups);
    client->identity.process = accounts_of_process(pid);
}

void access_note_attribute(struct access *access, int context, int attribute, const char *value)
{
    struct client *client = access_client(access, context);
    uint32_t pid;

    if (!value)
        return;
    if (attribute == PMDA_ATTR_USERID)
        client->identity.has_uid = text_to_u32(value, &client->identity.uid);
    else if (attribute == PMDA_ATTR_GROUPID)
        client->identity.has_gid = text_to_u32(value, &client->identity.gid);
    else if (attribute == PMDA_ATTR_PROCESSID && text_to_u32(value, &pid) && pid <= INT32_MAX)
        note_process(client, (pid_t)pid);
    client->has_role = false;
}

void access_forget(struct access *access, int context)
{
    struct client *client = access_client(access, context);

    vec_clear(&client->events);
    vec_free_items(&client->targets);
    vec_clear(&client->thresholds);
    free(client->identity.process.groups);
    free(client);
    table_put(&access->clients, slot_of(context), NULL);
}

enum role access_role(struct access *access, int context)
{
    struct client *client = access_client(access, context);

    if (client->has_role)
        return client->role;
    if (access->local) {
        client->identity = (struct identity){true, true, getuid(), getgid(), client->identity.process};
        note_process(client, getpid());
    }
    if (!client->identity.process.is_known && !access->has_warned &&
        grants_is_proxy(access->grants, &client->identity)) {
        pmNotifyErr(LOG_WARNING,
                    "a client with uid %u counts as anyone, as /proc does not show whether it is pmproxy",
                    client->identity.uid);
        access->has_warned = true;
    }
    client->role = grants_role(access->grants, &client->identity);
    client->is_user = client->role < ROLE_CONTROLLER && grants_may_measure(access->grants, &client->identity);
    client->has_role = true;
    return client->role;
}

void access_forget_roles(struct access *access)
{
    table_for_each (struct client, client, &access->clients)
        client->has_role = false;
}

void access_clear(struct access *access)
{
    table_for_each (struct client, client, &access->clients)
        access_forget(access, (int)client_index);
    table_clear(&access->clients);
}
