/*
 * Preloaded, it makes PAPI's example component do what those that need special hardware do. EXAMPLE_CONSTANT
 * becomes a double, 42.5 W, and reading a set that starts with it fails while $FAKE_SENSOR_FAULT exists.
 * With $FAKE_SENSOR_NAMES, its events have those spellings instead, which are separated by spaces.
 */
#include <dlfcn.h>
#include <papi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define REAL(function) ((__typeof__(function) *)dlsym(RTLD_NEXT, #function))

static void rename_event(PAPI_event_info_t *info, const char *names)
{
    static const char *const own[] = {"_CONSTANT", "EXAMPLE_AUTOINC", "_GLOBAL_AUTOINC", "_ZERO"};

    for (size_t i = 0; i < sizeof(own) / sizeof(*own) && *names; i++) {
        const size_t length = strcspn(names, " ");

        if (strstr(info->symbol, own[i]))
            snprintf(info->symbol, sizeof(info->symbol), "%.*s", (int)length, names);
        names += length + (names[length] != '\0');
    }
}

int PAPI_get_event_info(int EventCode, PAPI_event_info_t *info)
{
    const int status = REAL(PAPI_get_event_info)(EventCode, info);
    const char *names = getenv("FAKE_SENSOR_NAMES");

    if (status == PAPI_OK && names && strstr(info->symbol, "EXAMPLE_")) {
        rename_event(info, names);
    } else if (status == PAPI_OK && strstr(info->symbol, "EXAMPLE_CONSTANT")) {
        info->data_type = PAPI_DATATYPE_FP64;
        memcpy(info->units, "W", sizeof("W"));
    }
    return status;
}

int PAPI_read(int EventSet, long long *values)
{
    const int status = REAL(PAPI_read)(EventSet, values);
    const char *fault = getenv("FAKE_SENSOR_FAULT");
    const double reading = 42.5;

    if (status != PAPI_OK || *values != 42 || getenv("FAKE_SENSOR_NAMES"))
        return status;
    memcpy(values, &reading, sizeof(reading));
    return fault && access(fault, F_OK) == 0 ? PAPI_ESYS : PAPI_OK;
}
