#include "pmda/scopes.h"

/* A scope too many does not compile: its place is past the id's last, or its constant here exists already. */
#define CHECK_PLACE(constant, folder, indom, measure, id_kind, place)                                        \
    _Static_assert((place) < SCOPES_PER_ID, folder " needs a new kind of id");                               \
    enum {                                                                                                   \
        TAKEN_##id_kind##_##place                                                                            \
    };
SCOPES(CHECK_PLACE)

#define ROW(constant, folder, indom, measure, id_kind, place)                                                \
    {INDOM_##indom, MEASURE_##measure, ID_##id_kind, place},
const struct scope_row scopes[SCOPE_COUNT] = {SCOPES(ROW)};

enum scope scopes_find(enum id_kind id_kind, unsigned int place)
{
    enum scope scope = 0;

    while (scope < SCOPE_COUNT && (scopes[scope].id_kind != id_kind || scopes[scope].place != place))
        scope++;
    return scope;
}

bool scopes_have(enum scope scope, const struct event *event)
{
    if (scope == SCOPE_COUNT)
        return false;
    if (indoms_is_of_targets(scopes[scope].indom))
        return event_follows_tasks(event) || event->is_core_wide;
    return scopes[scope].indom == INDOM_NONE || event->origin != ORIGIN_COMPONENT;
}

bool scopes_is_folder(const char *name)
{
    const size_t length = strlen(name);

    for (enum scope scope = 0; scope < SCOPE_COUNT; scope++)
        if (strncmp(scope_prefix(scope), name, length) == 0 && scope_prefix(scope)[length] == '.')
            return true;
    return false;
}
