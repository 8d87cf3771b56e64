#include "cli/child.h"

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

/* libpcp ignores SIGPIPE once it has connected, and the command must not inherit that. */
__attribute__((constructor)) static void save_pipe_action(void)
{
    sigaction(SIGPIPE, NULL, &first_pipe_action);
}

static sigset_t watched_signals(void)
{
    sigset_t signals;

    sigemptyset(&signals);
    for (const int *number = (const int[]){SIGCHLD, SIGINT, SIGQUIT, SIGTERM, SIGHUP, 0}; *number; number++)
        sigaddset(&signals, *number);
    return signals;
}

/*
 * A traced process stops after its exec. But only root can trace without taking the rights of a set-user-ID
 * program away, so for others it stops just before.
 */
__attribute__((noreturn)) static void become_command(char *const *argv, sigset_t *mask)
{
    sigdelset(mask, SIGTRAP);
    sigaction(SIGPIPE, &first_pipe_action, NULL);
    sigprocmask(SIG_SETMASK, mask, NULL);
    if (geteuid() != 0 || ptrace(PTRACE_TRACEME, 0, NULL, NULL) < 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        raise(SIGSTOP);
        prctl(PR_SET_PDEATHSIG, 0);
    }
    execvp(argv[0], argv);

    const int error = errno;
    output_line(stderr, "pcp papi: %s cannot be run (%s)", reason_quote(argv[0]).text, strerror(error));
    _exit(error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}

bool child_start(struct child *child, const struct vec *words)
{
    const sigset_t signals = watched_signals();
    AUTO_CLEAR struct vec argv = {0};
    sigset_t mask;

    vec_append_all(&argv, words);
    vec_append(&argv, NULL);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &signals, &mask);
    *child = (struct child){.pid = fork()};
    if (child->pid < 0)
        output_fail("the command cannot be started (%s)", strerror(errno));
    if (child->pid == 0)
        become_command((char *const *)argv.items, &mask);

    /* Tracing also stops it for a signal, which is then passed on. */
    while (waitpid(child->pid, &child->status, WUNTRACED) > 0 && WIFSTOPPED(child->status)) {
        const intptr_t number = WSTOPSIG(child->status);

        child->is_traced = number == SIGTRAP;
        if (number == SIGTRAP || number == SIGSTOP || ptrace(PTRACE_CONT, child->pid, NULL, number) < 0)
            return true;
    }
    return false;
}

void child_run(struct child *child)
{
    const sigset_t signals = watched_signals();
    const uint64_t start = clock_now();
    siginfo_t signal;

    if (child->is_traced)
        ptrace(PTRACE_DETACH, child->pid, NULL, NULL);
    else
        kill(child->pid, SIGCONT);
    /* The terminal sends its signals to the command too. */
    while (wait4(child->pid, &child->status, WNOHANG, &child->usage) == 0)
        if (sigwaitinfo(&signals, &signal) > 0 && signal.si_signo != SIGCHLD && signal.si_code != SI_KERNEL)
            kill(child->pid, signal.si_signo);
    child->elapsed = (double)(clock_now() - start) / SECOND;
}

void child_kill(struct child *child)
{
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
