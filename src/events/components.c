#include "events/components.h"

#include <papi.h>

#define PCP_COMPONENT "pcp"

int components_start(struct reason *why)
{
    /* It is a client of pmcd, which would be waiting for the agent. */
    PAPI_disable_component_by_name(PCP_COMPONENT);

    const int version = PAPI_library_init(PAPI_VER_CURRENT);
    if (version == PAPI_VER_CURRENT)
        return 0;
    return reason_set(why, -EOPNOTSUPP,
                      "PAPI does not start (error %d); if it is no longer version %d.%d, rebuild the agent",
                      version, PAPI_VERSION_MAJOR(PAPI_VERSION), PAPI_VERSION_MINOR(PAPI_VERSION));
}

char *components_version(void)
{
    const int version = PAPI_get_opt(PAPI_LIB_VERSION, NULL);

    return alloc_format("%d.%d.%d.%d", PAPI_VERSION_MAJOR(version), PAPI_VERSION_MINOR(version),
                        PAPI_VERSION_REVISION(version), PAPI_VERSION_INCREMENT(version));
}

int components_count(void)
{
    return PAPI_num_components();
}

const char *components_name(int index)
{
    return PAPI_get_component_info(index)->name;
}

int components_find(const char *name)
{
    for (int index = 0; index < components_count(); index++)
        if (strcasecmp(components_name(index), name) == 0)
            return index;
    return -1;
}

const char *components_trouble(int index)
{
    const PAPI_component_info_t *component = PAPI_get_component_info(index);

    if (!component)
        return "PAPI was built without this component";
    /* A program that loads the DSO may have started PAPI itself, with this component on. */
    if (strcmp(component->name, PCP_COMPONENT) == 0)
        return "the agent switches it off: it fetches from pmcd, which would be waiting for the agent";
    if (!component->disabled)
        return NULL;
    return *component->disabled_reason ? component->disabled_reason : "PAPI gives no reason";
}

int components_cpu(void)
{
    return components_find("perf_event");
}

int components_new_set(int index, int *handle)
{
    *handle = PAPI_NULL;

    int status = PAPI_create_eventset(handle);
    /* Out of memory here, PAPI frees the set and keeps the handle, so any use of that would crash. */
    if (status == PAPI_OK && (status = PAPI_assign_eventset_component(*handle, index)) == PAPI_ENOMEM)
        *handle = PAPI_NULL;
    return status;
}

void components_destroy_set(int handle)
{
    if (handle == PAPI_NULL)
        return;
    PAPI_stop(handle, NULL);
    PAPI_cleanup_eventset(handle);
    PAPI_destroy_eventset(&handle);
}
