#include "sys/accounts.h"

#include <grp.h>
#include <pthread.h>
#include <pwd.h>

#define USERS "/etc/passwd"
#define GROUPS "/etc/group"

enum {
    /* A group of a large site has some 100,000 members. */
    ENTRY_BYTE_LIMIT = 64 << 20
};

static void close_file(FILE **file)
{
    if (*file)
        fclose(*file);
}

#define AUTO_CLOSE __attribute__((cleanup(close_file)))

/* By its name, or for NULL by its uid. It lasts until the next call. */
static const struct passwd *find_user(const char *name, uid_t uid)
{
    AUTO_CLOSE FILE *file = fopen(USERS, "re");
    const struct passwd *user = NULL;

    while (file && (user = fgetpwent(file)) &&
           (name ? strcmp(user->pw_name, name) != 0 : user->pw_uid != uid))
        continue;
    return user;
}

static const struct group *find_group(const char *name)
{
    AUTO_CLOSE FILE *file = fopen(GROUPS, "re");
    const struct group *group = NULL;

    while (file && (group = fgetgrent(file)) && strcmp(group->gr_name, name) != 0)
        continue;
    return group;
}

static void settle(struct account *account, const struct passwd *user, const struct group *group,
                   enum account_state otherwise)
{
    if (user || group)
        account->id = user ? user->pw_uid : group->gr_gid;
    account->state = user || group ? ACCOUNT_FOUND : otherwise;
}

struct account *account_new(const char *name, bool is_group)
{
    struct account *account = alloc_array(1, sizeof(*account) + strlen(name) + 1);

    account->users = 1;
    account->is_group = is_group;
    memcpy(account->name, name, strlen(name) + 1);
    /* A line that starts so stands for accounts of NIS, and has no id. */
    if (*name != '+' && *name != '-')
        settle(account, is_group ? NULL : find_user(name, 0), is_group ? find_group(name) : NULL,
               ACCOUNT_PENDING);
    return account;
}

void account_release(struct account *account)
{
    if (--account->users == 0)
        free(account);
}

static void ask_nss(struct account *account)
{
    int error = ERANGE;

    for (size_t size = 4096; error == ERANGE; size *= 4) {
        AUTO_FREE char *buffer = alloc_array(size, 1);
        struct passwd user, *found_user = NULL;
        struct group group, *found_group = NULL;

        error = account->is_group ? getgrnam_r(account->name, &group, buffer, size, &found_group)
                                  : getpwnam_r(account->name, &user, buffer, size, &found_user);
        if (size >= ENTRY_BYTE_LIMIT)
            error = 0;
        if (error != ERANGE)
            settle(account, found_user, found_group, ACCOUNT_MISSING);
    }
}

static void *ask_for_all(void *argument)
{
    AUTO_FREE struct vec *pending = argument;

    vec_for_each (struct account, account, pending) {
        /* Unless a reload has dropped it. */
        if (account->users > 1)
            ask_nss(account);
        account_release(account);
    }
    vec_clear(pending);
    return NULL;
}

void accounts_look_up(const struct vec *pending)
{
    struct vec *copy = alloc_array(1, sizeof(*copy));
    pthread_t thread;

    vec_append_all(copy, pending);
    vec_for_each (struct account, account, pending)
        account->users++;
    if (pthread_create(&thread, NULL, ask_for_all, copy) == 0) {
        pthread_detach(thread);
        return;
    }
    vec_for_each (struct account, account, pending) {
        account->state = ACCOUNT_MISSING;
        account->users--;
    }
    vec_clear(copy);
    free(copy);
}

bool accounts_is_member(uid_t uid, gid_t gid)
{
    const struct passwd *user = find_user(NULL, uid);

    if (!user || user->pw_gid == gid)
        return user != NULL;

    /* A long list of members may be split over lines with one gid. */
    AUTO_CLOSE FILE *file = fopen(GROUPS, "re");
    for (const struct group *group; file && (group = fgetgrent(file));)
        for (char *const *member = group->gr_mem; group->gr_gid == gid && *member; member++)
            if (strcmp(*member, user->pw_name) == 0)
                return true;
    return false;
}

static void take_status_line(struct credentials *process, char *line)
{
    AUTO_CLEAR struct vec words = {0};

    text_split(line, &words);
    if (words.count == 2 && strcmp(words.items[0], "Name:") == 0)
        snprintf(process->command, sizeof(process->command), "%s", (const char *)words.items[1]);
    if (words.count > 2 && strcmp(words.items[0], "Uid:") == 0)
        process->is_known = text_to_u32(words.items[2], &process->uid);
    if (words.count == 0 || strcmp(words.items[0], "Groups:") != 0)
        return;
    process->groups = alloc_array(words.count, sizeof(*process->groups));
    for (size_t i = 1; i < words.count; i++)
        process->group_count += text_to_u32(words.items[i], &process->groups[process->group_count]);
}

struct credentials accounts_of_process(pid_t pid)
{
    AUTO_FREE char *path = alloc_format("/proc/%d/status", pid);
    AUTO_CLOSE FILE *file = fopen(path, "re");
    AUTO_FREE char *line = NULL;
    struct credentials process = {0};
    size_t size = 0;

    while (file && !process.groups && getline(&line, &size, file) > 0)
        take_status_line(&process, line);
    return process;
}
