#include "cli/job/part_names.h"

#include "cli/pod_names.h"
#include "util/managers.h"

/* The length of the path up to the job's folder. */
static int scope_length(const struct part *part)
{
    const char *scope = strstr(part->path, "slurmstepd.scope/");

    return scope ? (int)(scope - part->path) : 0;
}

static bool has_several_scopes(const struct vec *parts)
{
    const struct part *first = NULL;

    vec_for_each (const struct part, part, parts) {
        if (scope_length(part) == 0)
            continue;
        first = first ? first : part;
        if (strncmp(first->path, part->path, (size_t)MAX(scope_length(first), scope_length(part))) != 0)
            return true;
    }
    return false;
}

/* Several slurmd can share a machine, each with its node's name before that of its scope. */
static char *name_node(const struct part *part, const char *machine, bool has_several)
{
    AUTO_FREE char *start = alloc_format("%.*s", scope_length(part), part->path);
    const char *prefix = *start ? strrchr(start, '/') + 1 : "";

    if (has_several && strlen(prefix) > 1)
        return alloc_format("%.*s", (int)strlen(prefix) - 1, prefix);
    return alloc_text(machine);
}

/* Each restart has the same name, and another id. */
static char *name_container(const struct part *part)
{
    const char *name = pod_names_of(part->path)->container;
    AUTO_FREE char *id = managers_container(part->path);

    return alloc_format("%s%s%.12s", name ? name : "", name ? " " : "", id ? id : "");
}

void part_names_give(const struct vec *parts, const char *machine, bool are_of_pod)
{
    const bool has_several = has_several_scopes(parts);

    vec_for_each (struct part, part, parts) {
        if (!part->claim.is_chosen || !part->tally.has_samples)
            continue;
        part->facts.host = name_node(part, machine, has_several);
        part->facts.title = are_of_pod ? name_container(part) : alloc_text(part->facts.host);
    }
}
