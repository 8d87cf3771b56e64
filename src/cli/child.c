#include "cli/child.h"

#include <alloca.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#include "cli/output.h"

/* As a shell has them. */
enum {
    EXIT_CANNOT_RUN = 126,
    EXIT_NOT_FOUND = 127,
};

static struct sigaction first_pipe_action;
static sigset_t first_mask;

/* libpcp ignores SIGPIPE once it has connected, and the command must not inherit that. */
__attribute__((constructor)) static void save_signals(void)
{
    sigprocmask(SIG_BLOCK, NULL, &first_mask);
    sigaction(SIGPIPE, NULL, &first_pipe_action);
}

static sigset_t watched_signals(void)
{
    struct sigaction hangup;
    sigset_t signals;

    sigemptyset(&signals);
    for (const int *number = (const int[]){SIGCHLD, SIGINT, SIGQUIT, SIGTERM, SIGHUP, 0}; *number; number++)
        sigaddset(&signals, *number);
    /* As under nohup. */
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler == SIG_IGN)
        sigdelset(&signals, SIGHUP);
    return signals;
}

void child_block_signals(void)
{
    const sigset_t signals = watched_signals();

    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &signals, NULL);
}

/*
 * A traced process stops after its exec. But only root can trace without taking the rights of a set-user-ID
 * program away, so for others it stops just before. ASan would leave its marks on the launcher's stack.
 */
__attribute__((no_sanitize_address)) void child_become(const struct vec *words)
{
    char **argv =
        memcpy(alloca((words->count + 1) * sizeof(*argv)), words->items, words->count * sizeof(*argv));

    argv[words->count] = NULL;
    sigdelset(&first_mask, SIGTRAP);
    sigaction(SIGPIPE, &first_pipe_action, NULL);
    sigprocmask(SIG_SETMASK, &first_mask, NULL);
    if (geteuid() != 0 || ptrace(PTRACE_TRACEME, 0, NULL, NULL) < 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        kill(getpid(), SIGSTOP);
        prctl(PR_SET_PDEATHSIG, 0);
    }
    execvp(argv[0], argv);

    const int error = errno;
    output_line(stderr, "pcp papi: %s cannot be run (%s)", reason_quote(argv[0]).text, strerror(error));
    _exit(error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}

bool child_adopt(struct child *child, pid_t pid)
{
    *child = (struct child){.pid = pid};
    /* Tracing also stops it for a signal, which is then passed on. */
    while (waitpid(child->pid, &child->status, WUNTRACED) > 0 && WIFSTOPPED(child->status)) {
        const intptr_t number = WSTOPSIG(child->status);

        child->is_traced = number == SIGTRAP;
        if (number == SIGTRAP || number == SIGSTOP || ptrace(PTRACE_CONT, child->pid, NULL, number) < 0)
            return true;
    }
    return false;
}

bool child_start(struct child *child, const struct vec *words)
{
    child_block_signals();

    const pid_t pid = fork();
    if (pid < 0)
        output_fail("the command cannot be started (%s)", strerror(errno));
    if (pid == 0)
        child_become(words);
    return child_adopt(child, pid);
}

void child_release(const struct child *child)
{
    if (child->is_traced)
        ptrace(PTRACE_DETACH, child->pid, NULL, NULL);
    else if (child->pid > 0)
        kill(child->pid, SIGCONT);
}

static bool has_ended(const struct child *child)
{
    siginfo_t info = {0};

    if (child->pid == 0)
        return child->is_interrupted;
    return waitid(P_PID, (id_t)child->pid, &info, WEXITED | WNOHANG | WNOWAIT) < 0 || info.si_pid != 0;
}

bool child_wait(struct child *child, uint64_t deadline)
{
    const sigset_t signals = watched_signals();
    siginfo_t signal;

    for (;;) {
        const bool is_over = has_ended(child);
        const uint64_t now = clock_now();
        const uint64_t left = is_over || now >= deadline ? 0 : MIN(deadline - now, 3600 * SECOND);
        const int number = sigtimedwait(&signals, &signal,
                                        &(struct timespec){(time_t)(left / SECOND), (long)(left % SECOND)});

        if (number < 0 && left == 0)
            return is_over;
        if (number < 0 || number == SIGCHLD)
            continue;
        child->is_interrupted = true;
        /* The terminal sends its signals to the command too. */
        if (child->pid > 0 && signal.si_code != SI_KERNEL)
            kill(child->pid, number);
    }
}

void child_reap(struct child *child)
{
    if (child->pid > 0)
        wait4(child->pid, &child->status, 0, &child->usage);
}

void child_keep_status(const struct child *child)
{
    siginfo_t info = {0};

    if (child->pid > 0 && waitid(P_PID, (id_t)child->pid, &info, WEXITED | WNOHANG | WNOWAIT) == 0 &&
        info.si_pid)
        output_failure_status = info.si_status + (info.si_code == CLD_EXITED ? 0 : 128);
}

void child_kill(struct child *child)
{
    if (child->pid == 0)
        return;
    kill(child->pid, SIGKILL);
    waitpid(child->pid, &child->status, 0);
}

int child_exit_status(const struct child *child)
{
    const int number = WTERMSIG(child->status);
    sigset_t only;

    if (!WIFSIGNALED(child->status))
        return WEXITSTATUS(child->status);
    fflush(NULL);
    prctl(PR_SET_DUMPABLE, 0);
    signal(number, SIG_DFL);
    sigemptyset(&only);
    sigaddset(&only, number);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    raise(number);
    return 128 + number;
}
