/* Preloaded in the lab, it fails the next PAPI_start or PAPI_add_event whenever /tmp has a file of that name.
 */
#include <dlfcn.h>
#include <papi.h>
#include <unistd.h>

#define REAL(function) ((__typeof__(function) *)dlsym(RTLD_NEXT, #function))

int PAPI_start(int EventSet)
{
    return unlink("/tmp/PAPI_start") == 0 ? PAPI_ESYS : REAL(PAPI_start)(EventSet);
}

int PAPI_add_event(int EventSet, int Event)
{
    return unlink("/tmp/PAPI_add_event") == 0 ? PAPI_ECNFLCT : REAL(PAPI_add_event)(EventSet, Event);
}
