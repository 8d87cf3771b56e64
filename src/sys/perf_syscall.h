/* The calls to the kernel's perf_event. Unit tests link a fake kernel in place of this file. */
#pragma once

#include <linux/perf_event.h>

#include "util/util.h"

/* Errors are negative errnos. */
int perf_sys_open(struct perf_event_attr *attr, int pid, int cpu, int leader, unsigned long flags);
ssize_t perf_sys_read(int fd, void *buffer, size_t size);
int perf_sys_enable(int fd, bool enabled);
/* Does nothing for an error in place of a descriptor. */
void perf_sys_close(int fd);

/* Gives the counter the smallest ring, in which new records overwrite old ones. NULL for an error. */
void *perf_sys_map_sink(int fd);
void perf_sys_unmap_sink(void *memory);
/* Sends the counter's records to the ring of another one on its CPU. */
int perf_sys_redirect(int fd, int to);

size_t perf_sys_descriptor_limit(void);
/* Whether the NMI watchdog holds a counter of cycles on each CPU. */
bool perf_sys_has_watchdog(void);
