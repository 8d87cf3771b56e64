/* Descriptors that tell when a process exits. */
#pragma once

#include "sys/threads.h"

/* Returns one that has joined the epoll set with the PID as its data, or an error. */
int pidfd_watch(pid_t pid, struct process_stat *stat, int epoll_fd);
/* It may be -1, and is afterwards. */
void pidfd_unwatch(int *pidfd, int epoll_fd);
bool pidfd_has_exited(int pidfd);
