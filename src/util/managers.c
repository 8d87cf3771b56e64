#include "util/managers.h"

#include <fnmatch.h>

#define HEX "0123456789abcdef"

enum {
    FULL_ID = 64,
    SHORT_ID = 12,
};

static bool is_like(const char *glob, const char *part)
{
    return fnmatch(glob, part, FNM_NOESCAPE) == 0;
}

static bool ends_with(const char *part, const char *suffix)
{
    const size_t length = strlen(part);

    return length >= strlen(suffix) && strcmp(part + length - strlen(suffix), suffix) == 0;
}

/* Takes the last part off the name, and returns it. It is "" at the root. */
static char *cut_last(char *name)
{
    char *slash = strrchr(name, '/');

    if (!slash)
        return name;
    *slash = '\0';
    return slash + 1;
}

/* The id in PREFIX + ID, or in PREFIX + ID + ".scope", or NULL. */
static char *id_after(const char *prefix, const char *part, size_t least)
{
    if (strncmp(part, prefix, strlen(prefix)) != 0)
        return NULL;

    const char *id = part + strlen(prefix);
    const size_t length = strspn(id, HEX);
    if (length < least || length > FULL_ID ||
        (id[length] && (!*prefix || strcmp(id + length, ".scope") != 0)))
        return NULL;
    return alloc_format("%.*s", (int)length, id);
}

static char *container_id(const char *parent, const char *part)
{
    /* The monitors are libpod-conmon-ID and crio-conmon-ID, where no id follows the prefix. */
    static const char *const prefixes[] = {"docker-", "libpod-",  "libpod-payload-", "cri-containerd-",
                                           "crio-",   "nerdctl-", "containerd-"};
    char *id = NULL;

    for (size_t i = 0; i < COUNT_OF(prefixes) && !id; i++)
        id = id_after(prefixes[i], part, SHORT_ID);
    /* SLICE:RUNTIME:ID is what containerd makes of a kubelet with the other cgroup driver. */
    if (!id && is_like("*.slice:*:*", part))
        id = id_after("", strrchr(part, ':') + 1, SHORT_ID);
    /* Under the cgroupfs driver the id stands alone. So does that of Podman's pods. */
    if (!id && strcmp(parent, "libpod_parent") != 0)
        id = id_after("", part, strcmp(parent, "docker") == 0 ? SHORT_ID : FULL_ID);
    return id;
}

char *managers_container(const char *name)
{
    AUTO_FREE char *rest = alloc_text(name);
    const char *part = cut_last(rest);

    return container_id(cut_last(rest), part);
}

/* The UID after the last `mark`. In the name of a slice its dashes are underscores. */
static char *uid_after(const char *mark, const char *part)
{
    const char *start = part;

    for (const char *next; (next = strstr(start, mark));)
        start = next + strlen(mark);

    char *uid = alloc_format("%.*s", (int)strspn(start, HEX "-_"), start);

    for (char *underscore = uid; (underscore = strchr(underscore, '_'));)
        *underscore = '-';
    return uid;
}

char *managers_kubernetes_pod(const char *name)
{
    if (!strstr(name, "kubepods"))
        return NULL;

    AUTO_FREE char *container = managers_container(name);
    AUTO_FREE char *rest = alloc_text(name);
    const char *part = cut_last(rest);
    const char *folder = container && !strchr(part, ':') ? cut_last(rest) : part;

    if (is_like("*kubepods*-pod[0-9a-f]*.slice*", folder))
        return uid_after("-pod", folder);
    return is_like("pod[0-9a-f]*", folder) && strstr(rest, "kubepods") ? uid_after("pod", folder) : NULL;
}

char *managers_pod(const char *name)
{
    AUTO_FREE char *container = managers_container(name);
    AUTO_FREE char *rest = alloc_text(name);

    if (!container)
        return NULL;
    cut_last(rest);

    const char *parent = cut_last(rest);
    if (is_like("*libpod_pod_[0-9a-f]*.slice", parent))
        return uid_after("libpod_pod_", parent);
    if (strcmp(cut_last(rest), "libpod_parent") == 0)
        return id_after("", parent, SHORT_ID);
    return managers_kubernetes_pod(name);
}

static bool is_job(const char *parent, const char *part)
{
    /* From Slurm 26.05 the folder has the job's SLUID: an s and 13 digits of base 32. */
    enum {
        SLUID_DIGITS = 13
    };
    uint32_t number;

    if (strcmp(parent, "slurmstepd.scope") != 0 && !ends_with(parent, "_slurmstepd.scope"))
        return false;
    if (is_like("job_*", part))
        return text_to_u32(part + strlen("job_"), &number);
    return *part == 's' && strlen(part + 1) == SLUID_DIGITS &&
           strspn(part + 1, "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ") == SLUID_DIGITS;
}

struct standing managers_judge(struct standing above, const char *parent, const char *part, bool is_delegated)
{
    AUTO_FREE char *container = container_id(parent, part);
    const bool is_service = ends_with(part, ".service");
    struct standing standing = {
        .is_enclosed = above.encloses,
        /* LXC's guests are in lxc.payload.NAME, and Proxmox's in lxc/ID. */
        .encloses = above.encloses || container || is_service || ends_with(part, ".scope") ||
                    strcmp(part, "lxc") == 0 || is_like("lxc.payload*", part),
        .is_containers = above.is_containers || container,
        .is_delegated = is_delegated || above.is_delegated || is_like("user@*.service", parent)};

    if (container)
        standing.kind = above.is_containers ? MANAGED_NONE : MANAGED_CONTAINER;
    else if (standing.is_delegated)
        standing.kind = MANAGED_NONE;
    else if (is_service && strcmp(part, ".service") != 0 && !above.encloses &&
             (!*parent || ends_with(parent, ".slice")))
        standing.kind = MANAGED_SERVICE;
    else if (!above.is_enclosed && is_job(parent, part))
        standing.kind = MANAGED_JOB;
    return standing;
}

struct standing managers_judge_name(const char *name)
{
    AUTO_FREE char *copy = alloc_text(name);
    struct standing standing = {0};
    const char *parent = "";

    for (char *rest = copy, *part; (part = strsep(&rest, "/")); parent = part)
        if (*part)
            standing = managers_judge(standing, parent, part, false);
    return standing;
}

char *managers_container_around(const char *name)
{
    AUTO_FREE char *copy = alloc_text(name);
    const char *parent = "";

    for (char *rest = copy, *part; (part = strsep(&rest, "/")); parent = part) {
        AUTO_FREE char *id = container_id(parent, part);

        if (id)
            return alloc_format("%.*s", (int)(part + strlen(part) - copy), name);
    }
    return NULL;
}

char *managers_unit(const char *name)
{
    if (managers_judge_name(name).kind != MANAGED_SERVICE)
        return NULL;

    /* systemd puts an underscore before a name that could pass for a controller's file. */
    const char *part = strrchr(name, '/') + 1;
    return alloc_text(part + (*part == '_'));
}

char *managers_job(const char *name)
{
    uint32_t number;

    if (managers_judge_name(name).kind != MANAGED_JOB)
        return NULL;

    const char *part = strrchr(name, '/') + 1;
    return *part == 'j' && text_to_u32(part + strlen("job_"), &number) ? alloc_format("%u", number)
                                                                       : alloc_text(part);
}
