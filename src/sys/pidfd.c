#include "sys/pidfd.h"

#include <poll.h>
#include <sys/epoll.h>
#include <sys/syscall.h>

bool pidfd_has_exited(int pidfd)
{
    return poll(&(struct pollfd){.fd = pidfd, .events = POLLIN}, 1, 0) > 0;
}

/* If the pidfd's process still runs afterwards, /proc has told of that one. */
static int join_epoll(int pidfd, pid_t pid, struct process_stat *stat, int epoll_fd)
{
    const int error = threads_stat(pid, stat);

    if (error < 0)
        return error;
    if (pidfd_has_exited(pidfd))
        return -ESRCH;
    return epoll_ctl(epoll_fd, EPOLL_CTL_ADD, pidfd, &(struct epoll_event){EPOLLIN, {.fd = pid}}) < 0 ? -errno
                                                                                                      : 0;
}

int pidfd_watch(pid_t pid, struct process_stat *stat, int epoll_fd)
{
    const int fd = (int)syscall(SYS_pidfd_open, pid, 0);

    if (fd < 0)
        return -errno;

    const int error = join_epoll(fd, pid, stat, epoll_fd);
    if (error < 0)
        close(fd);
    return error < 0 ? error : fd;
}

void pidfd_unwatch(int *pidfd, int epoll_fd)
{
    if (*pidfd < 0)
        return;
    /* A child that PAPI or a program with the DSO has forked may hold the descriptor too. */
    epoll_ctl(epoll_fd, EPOLL_CTL_DEL, *pidfd, NULL);
    close(*pidfd);
    *pidfd = -1;
}
