#include "util/pid_namespace.h"

#include <sys/stat.h>

#include "util/util.h"

/* The kernel's PROC_PID_INIT_INO. */
#define FIRST_NAMESPACE 0xEFFFFFFCU

uint64_t pid_namespace_id(void)
{
    struct stat status;

    return stat("/proc/self/ns/pid", &status) == 0 ? status.st_ino : 0;
}

bool pid_namespace_is_first(void)
{
    const uint64_t id = pid_namespace_id();

    return id == 0 || id == FIRST_NAMESPACE;
}

bool pid_namespace_has_proc(void)
{
    char link[16] = "";

    return readlink("/proc/self", link, sizeof(link) - 1) > 0 && strtol(link, NULL, 10) == getpid();
}
