#include "util/scopes.h"

#include "util/util.h"

#define SCOPE_PREFIX(constant, folder, ...) "papi." folder ".",

const char *scope_prefix(enum scope scope)
{
    static const char *const prefixes[SCOPE_COUNT] = {SCOPES(SCOPE_PREFIX)};

    return prefixes[scope];
}

enum scope scope_of_name(const char *name)
{
    enum scope scope = 0;

    while (scope < SCOPE_COUNT && !text_after(name, scope_prefix(scope)))
        scope++;
    return scope;
}

const char *scope_after_prefix(const char *name)
{
    const enum scope scope = scope_of_name(name);

    return scope == SCOPE_COUNT ? name : name + strlen(scope_prefix(scope));
}
