/*
 * Preloaded, it makes the Nth system call of a store fail. N is the size of the file "calls" in the folder
 * $SABOTAGE, and becomes 0 once it has struck. The size of "blocks" there tells how many blocks of memory
 * were in use when the last store began.
 */
#include <dlfcn.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define REAL(function) ((__typeof__(function) *)dlsym(RTLD_NEXT, #function))

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-*,readability-inconsistent-declaration-parameter-name) */
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);
void __libc_free(void *block);
int __pmDecodeResult(void *pdu, void *result);
int __pmSendError(int fd, int from, int code);

static int calls_fd;
static atomic_long calls_left; /* 0 outside a store */
static int blocks_fd;
static long blocks;
static atomic_int listener = -1;

static void *counted(void *block)
{
    blocks += block != NULL;
    return block;
}

void *malloc(size_t size)
{
    return counted(__libc_malloc(size));
}

void *calloc(size_t count, size_t size)
{
    return counted(__libc_calloc(count, size));
}

void *realloc(void *block, size_t size)
{
    if (!block)
        return malloc(size);
    return __libc_realloc(block, size);
}

void free(void *block)
{
    blocks -= block != NULL;
    __libc_free(block);
}

static long size_of(int fd)
{
    struct stat status;

    return fstat(fd, &status) == 0 ? status.st_size : 0;
}

static void set_size(int fd, long size)
{
    if (ftruncate(fd, size) < 0)
        abort();
}

/* libpcp_pmda calls these two before and after a store. */
int __pmDecodeResult(void *pdu, void *result)
{
    const int status = REAL(__pmDecodeResult)(pdu, result);

    set_size(blocks_fd, blocks);
    calls_left = size_of(calls_fd);
    return status;
}

int __pmSendError(int fd, int from, int code)
{
    set_size(calls_fd, atomic_exchange(&calls_left, 0));
    return REAL(__pmSendError)(fd, from, code);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-*,readability-inconsistent-declaration-parameter-name) */

static bool can_fail(int call)
{
    return call != SYS_close && call != SYS_munmap && call != SYS_brk && call != SYS_getpid &&
           call != SYS_geteuid && call != SYS_clock_gettime && call != SYS_prlimit64;
}

/* libbpf reads the kernel's types in over a thousand pieces, and two stand for them all. */
static bool reads_on(const struct seccomp_data *call)
{
    static uint64_t fd;
    static int reads;

    reads = call->nr != SYS_read ? 0 : call->args[0] == fd ? reads + 1 : 1;
    fd = call->args[0];
    return reads > 2;
}

static void *answer_calls(void *unused)
{
    while (listener < 0)
        usleep(100);
    for (;;) {
        struct seccomp_notif call = {0};

        if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &call) < 0)
            continue;

        const bool counts = !reads_on(&call.data) && can_fail(call.data.nr);
        const bool fails = counts && calls_left > 0 && --calls_left == 0;
        ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND,
              &(struct seccomp_notif_resp){call.id, 0, fails ? -ENOMEM : 0,
                                           fails ? 0 : SECCOMP_USER_NOTIF_FLAG_CONTINUE});
    }
    return unused;
}

static __attribute__((constructor)) void start(void)
{
    struct sock_filter ask_always = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF);
    const char *path = getenv("SABOTAGE");
    const int folder = path ? open(path, O_PATH) : -1;
    pthread_t thread;

    calls_fd = openat(folder, "calls", O_RDWR | O_CREAT, 0600);
    blocks_fd = openat(folder, "blocks", O_RDWR | O_CREAT, 0600);
    pthread_create(&thread, NULL, answer_calls, NULL);
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    listener = (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER,
                            &(struct sock_fprog){1, &ask_always});
    if (listener < 0)
        err(EXIT_FAILURE, "seccomp");
}
