#include <malloc.h>
#include <pwd.h>
#include <signal.h>
#include <sys/capability.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>

#include "../domain.h"
#include "pmda/dispatch.h"

/* One descriptor for each event and CPU soon passes the usual soft limit of 1,024. */
static void raise_descriptor_limit(void)
{
    struct rlimit files;

    if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
        files.rlim_cur = files.rlim_max;
        setrlimit(RLIMIT_NOFILE, &files);
    }
}

/* It comes before PAPI can start a thread, which would get the signal otherwise. */
static int watch_for_hangup(void)
{
    sigset_t signals;

    sigemptyset(&signals);
    sigaddset(&signals, SIGHUP);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    return signalfd(-1, &signals, SFD_NONBLOCK | SFD_CLOEXEC);
}

static int keep_capabilities(const char *list)
{
    cap_t kept = cap_from_text(list);
    const int error = cap_set_proc(kept) < 0 ? -errno : 0;

    cap_free(kept);
    return error;
}

/* Keeps only the capabilities to count the whole machine and, if it has that one, to load BPF programs. */
static int become_user(const char *name)
{
    const struct passwd *user = getpwnam(name);

    if (!user) {
        pmNotifyErr(LOG_ERR, "there is no user %s", reason_quote(name).text);
        return -ENOENT;
    }
    if (user->pw_uid == geteuid())
        return 0;

    prctl(PR_SET_KEEPCAPS, 1);
    pmSetProcessIdentity(name);

    const int error =
        keep_capabilities("cap_perfmon,cap_bpf=ep") < 0 ? keep_capabilities("cap_perfmon=ep") : 0;
    if (error < 0)
        pmNotifyErr(LOG_ERR, "cannot keep CAP_PERFMON as %s (%s); leave out -U", reason_quote(name).text,
                    strerror(-error));
    return error;
}

int main(int argc, char **argv)
{
    pmLongOptions long_options[] = {
        PMDA_OPTIONS_HEADER("Options"),
        {"config", 1, 'c', "FILE", "read FILE, not $PCP_SYSCONF_DIR/papi/papi.conf"},
        {"check", 0, 'C', NULL, "check the config against this machine, and exit"},
        PMOPT_DEBUG,
        PMDAOPT_DOMAIN,
        PMDAOPT_HELPTEXT,
        PMDAOPT_LOGFILE,
        PMDAOPT_USERNAME,
        PMOPT_HELP,
        PMDA_OPTIONS_END,
    };
    pmdaOptions options = {.short_options = "c:CD:d:h:l:U:?", .long_options = long_options};
    static pmdaInterface dispatch;
    const char *config_path = NULL;
    const uid_t first_user = geteuid();
    bool only_check = false;

    pmSetProgname(argv[0]);
    pmdaDaemon(&dispatch, PMDA_INTERFACE_7, pmGetProgname(), PAPI, AGENT_NAME ".log", NULL);
    for (int option; (option = pmdaGetOptions(argc, argv, &options, &dispatch)) != EOF;) {
        if (option == 'c')
            config_path = options.optarg;
        else if (option == 'C')
            only_check = true;
    }
    if (options.errors || options.optind < argc) {
        pmdaUsageMessage(&options);
        return EXIT_FAILURE;
    }

    if (!only_check)
        pmdaOpenLog(&dispatch);
    raise_descriptor_limit();
    /*
     * Left to itself, malloc raises these after a storm of overflow records, and then keeps their memory. The
     * result of a fetch for 10,000 processes stays below them, and so takes no page faults.
     */
    mallopt(M_MMAP_THRESHOLD, 512 << 10);
    mallopt(M_TRIM_THRESHOLD, 1 << 20);
    if (options.username && become_user(options.username) < 0)
        return EXIT_FAILURE;
    if (only_check)
        return check_config((unsigned int)dispatch.domain, config_path);

    const int signal_fd = watch_for_hangup();
    /* pmcd waits only 3 s for the connection, so that comes before any look at the machine. */
    pmdaSetCommFlags(&dispatch, PMDA_FLAG_AUTHORIZE);
    pmdaConnect(&dispatch);
    if (dispatch.status < 0 || dispatch_start(&dispatch, config_path, true) < 0)
        return EXIT_FAILURE;
    if (geteuid() != first_user && !dispatch_can_use_bpf())
        keep_capabilities("cap_perfmon=ep");
    dispatch_serve(&dispatch, signal_fd);
    return EXIT_SUCCESS;
}
