/* Preloaded, a directory server that answers once the file $SLOW_NSS exists. It knows the user "far". */
#include <grp.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    FAR_UID = 54321
};

static void wait_for_server(void)
{
    const char *path = getenv("SLOW_NSS");

    while (path && access(path, F_OK) < 0)
        usleep(10000);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,readability-non-const-parameter): libc's */
int getpwnam_r(const char *name, struct passwd *user, char *buffer __attribute__((unused)),
               size_t size __attribute__((unused)), struct passwd **found)
{
    wait_for_server();
    *user = (struct passwd){.pw_uid = FAR_UID};
    *found = strcmp(name, "far") == 0 ? user : NULL;
    return 0;
}

struct passwd *getpwnam(const char *name __attribute__((unused)))
{
    wait_for_server();
    return NULL;
}

struct passwd *getpwuid(uid_t uid __attribute__((unused)))
{
    wait_for_server();
    return NULL;
}

struct group *getgrnam(const char *name __attribute__((unused)))
{
    wait_for_server();
    return NULL;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name,readability-non-const-parameter) */
