/*
 * By default five clients can wait at pmcd's unix socket. libpcp sends the next over TCP, where pmcd does not
 * know who it is, and does not tell a socket that is full from one that is not there.
 */
#include "cli/connect.h"

#include <sys/socket.h>
#include <sys/un.h>

#include "cli/metric.h"

#define PATIENCE (30 * SECOND)
#define PAUSE (50 * MILLISECOND)

enum {
    /* If it fails so often while there is room, pmcd refuses this client. */
    TRIES_WITH_ROOM = 20
};

/* Returns -EAGAIN if it is full. */
static int knock(void)
{
    const char *given = getenv("PMCD_SOCKET");
    const int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    struct sockaddr_un address = {.sun_family = AF_UNIX};

    snprintf(address.sun_path, sizeof(address.sun_path), "%s%s", given ? given : pmGetConfig("PCP_RUN_DIR"),
             given ? "" : "/pmcd.socket");

    const int error =
        fd < 0 || connect(fd, (const struct sockaddr *)&address, sizeof(address)) < 0 ? -errno : 0;
    if (fd >= 0)
        close(fd);
    return error;
}

int connect_to_pmcd(const char *name)
{
    const uint64_t end = clock_now() + PATIENCE;

    for (int tries = 0; strcmp(name, "local:") == 0 && tries < TRIES_WITH_ROOM && clock_now() < end;) {
        const int context = pmNewContext(PM_CONTEXT_HOST, "unix:");

        if (context >= 0)
            return context;

        const int error = knock();
        if (error < 0 && error != -EAGAIN)
            break;
        tries += error == 0;
        usleep(PAUSE / 1000);
    }
    return pmNewContext(PM_CONTEXT_HOST, name);
}
