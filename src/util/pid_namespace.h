/* The PID namespace of the calling process. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* It is 0 on a kernel that has none. */
uint64_t pid_namespace_id(void);
/* Whether it is the machine's, where every process has a PID, so that 0 stands only for the idle task. */
bool pid_namespace_is_first(void);
/* False if /proc is that of another one, where the same PID is another process. */
bool pid_namespace_has_proc(void);
