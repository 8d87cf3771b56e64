/*
 * Preloaded, it makes PAPI's example component do what those that need special hardware do. EXAMPLE_CONSTANT
 * becomes a double, 42.5 W, and reading a set that starts with it fails while $FAKE_SENSOR_FAULT exists.
 */
#include <dlfcn.h>
#include <papi.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define REAL(function) ((__typeof__(function) *)dlsym(RTLD_NEXT, #function))

int PAPI_get_event_info(int EventCode, PAPI_event_info_t *info)
{
    const int status = REAL(PAPI_get_event_info)(EventCode, info);

    if (status == PAPI_OK && strstr(info->symbol, "EXAMPLE_CONSTANT")) {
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

    if (status != PAPI_OK || *values != 42)
        return status;
    memcpy(values, &reading, sizeof(reading));
    return fault && access(fault, F_OK) == 0 ? PAPI_ESYS : PAPI_OK;
}
