/*
 * Preloaded, it stands in for a PMU that neither the host nor the lab has: every hardware event counts page
 * faults. With FAKE_PMU_NO_STORES set it lacks the generic events for cache stores, as AMD's does.
 */
#include <dlfcn.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    ARGUMENT_COUNT = 6
};

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's is a reserved one */
long syscall(long number, ...)
{
    long (*const real_syscall)(long, ...) = (long (*)(long, ...))dlsym(RTLD_NEXT, "syscall");
    void *arguments[ARGUMENT_COUNT];
    struct perf_event_attr attr = {.size = PERF_ATTR_SIZE_VER0};
    va_list list;

    va_start(list, number);
    for (size_t i = 0; i < ARGUMENT_COUNT; i++)
        arguments[i] = va_arg(list, void *);
    va_end(list);

    const struct perf_event_attr *asked = arguments[0];
    if (number == SYS_perf_event_open && asked->type != PERF_TYPE_SOFTWARE) {
        if (asked->type == PERF_TYPE_HW_CACHE &&
            (asked->config >> 8 & 0xff) == PERF_COUNT_HW_CACHE_OP_WRITE && getenv("FAKE_PMU_NO_STORES")) {
            errno = ENOENT;
            return -1;
        }
        attr.type = PERF_TYPE_SOFTWARE;
        attr.config = PERF_COUNT_SW_PAGE_FAULTS;
        attr.disabled = asked->disabled;
        attr.read_format = asked->read_format;
        arguments[0] = &attr;
    }
    return real_syscall(number, arguments[0], arguments[1], arguments[2], arguments[3], arguments[4],
                        arguments[5]);
}
