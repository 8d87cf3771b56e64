/* Preloaded, it fails PAPI_start or PAPI_add_event once for each byte of that file in $FAKE_PAPI. */
#include <dlfcn.h>
#include <limits.h>
#include <papi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define REAL(function) ((__typeof__(function) *)dlsym(RTLD_NEXT, #function))

static bool fails(const char *function)
{
    char path[PATH_MAX];
    struct stat status;

    snprintf(path, sizeof(path), "%s/%s", getenv("FAKE_PAPI"), function);
    return stat(path, &status) == 0 && status.st_size > 0 && truncate(path, status.st_size - 1) == 0;
}

int PAPI_start(int EventSet)
{
    return fails(__func__) ? PAPI_ESYS : REAL(PAPI_start)(EventSet);
}

int PAPI_add_event(int EventSet, int Event)
{
    return fails(__func__) ? PAPI_ECNFLCT : REAL(PAPI_add_event)(EventSet, Event);
}
