#include "cli/launcher.h"

#include <alloca.h>
#include <sched.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "cli/output.h"
#include "cli/proc.h"

static int become_command(void *words)
{
    child_become(words);
}

/* A run shares this memory until its exec, which is much quicker than a copy of it. */
__attribute__((noreturn)) static void serve(int socket, const struct vec *words)
{
    /* For the arguments, and the copy that execvp() makes for a script. */
    const size_t size = (1 << 18) + 32 * words->count;
    char *stack = alloca(size);

    for (char request; read(socket, &request, 1) == 1;) {
        const int pid = clone(become_command, stack + size, CLONE_PARENT | CLONE_VM | SIGCHLD, (void *)words);
        const int answer = pid < 0 ? -errno : pid;

        send(socket, &answer, sizeof(answer), MSG_NOSIGNAL);
    }
    _exit(EXIT_SUCCESS);
}

void launcher_start(struct launcher *launcher, const struct vec *words)
{
    int sockets[2];

    child_block_signals();
    launcher->pid = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) < 0 ? -1 : fork();
    if (launcher->pid < 0)
        output_fail("the command cannot be started (%s)", strerror(errno));
    close(sockets[launcher->pid == 0 ? 0 : 1]);
    if (launcher->pid == 0)
        serve(sockets[1], words);
    launcher->socket = sockets[0];
}

bool launcher_start_child(const struct launcher *launcher, struct child *child)
{
    struct proc_stat stat;
    int pid = -EPIPE;

    if (send(launcher->socket, "", 1, MSG_NOSIGNAL) < 0 ||
        recv(launcher->socket, &pid, sizeof(pid), MSG_WAITALL) < 0 || pid < 0)
        output_fail("the command cannot be started (%s)", strerror(-pid));

    const bool is_ready = child_adopt(child, pid);
    /* Nothing of the launcher's own may fall into the run. */
    while (proc_read_stat(launcher->pid, 0, &stat) && stat.state == 'R')
        usleep(50);
    return is_ready;
}

void launcher_stop(const struct launcher *launcher)
{
    if (launcher->pid == 0)
        return;
    close(launcher->socket);
    waitpid(launcher->pid, NULL, 0);
}
