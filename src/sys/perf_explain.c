#include "sys/perf_explain.h"

#include "sys/capabilities.h"
#include "sys/host.h"

/* Debian's and Ubuntu's kernels have levels above 2, at which CAP_PERFMON is not enough. */
static int explain_no_rights(struct reason *why)
{
    const int level = host_sysctl("perf_event_paranoid");
    const char *remedy =
        "it has the capabilities, so let perf_event_open through seccomp, SELinux or AppArmor";

    if (level > 2 && !capabilities_allow(CAP_SYS_ADMIN))
        remedy = "it lacks CAP_SYS_ADMIN, which that level takes; run the agent as root, and in a container "
                 "add that capability";
    else if (!capabilities_allow(CAP_PERFMON))
        remedy = "it lacks CAP_PERFMON; run the agent as root, and in a container add that capability";
    return reason_set(
        why, -EOPNOTSUPP,
        "the kernel does not let uid %u count the whole machine (perf_event_paranoid is %d): %s", geteuid(),
        level, remedy);
}

int perf_explain_box(int error, int cpu, struct reason *why)
{
    switch (error) {
    case -EMFILE:
    case -ENFILE:
        return reason_set(
            why, -EMFILE,
            "the agent is out of file descriptors (its limit is %zu, and each event takes one "
            "on each CPU and thread that it counts on); disable or detach something, or raise pmcd's limit",
            perf_sys_descriptor_limit());
    case -EACCES:
    case -EPERM:
        return explain_no_rights(why);
    case -ENOMEM:
        return reason_set(why, -ENOMEM, "the kernel is out of memory for counters");
    case -ENOSYS:
        return reason_set(why, -EOPNOTSUPP, "the kernel has no perf_event support");
    default:
        return reason_set(why, -EOPNOTSUPP, "the kernel does not accept it on cpu%d (%s)", cpu,
                          strerror(-error));
    }
}

int perf_explain(int error, const struct encoding *encoding, int cpu, struct reason *why)
{
    const bool is_refusal = error != -EMFILE && error != -ENFILE && error != -EACCES && error != -EPERM &&
                            error != -ENOMEM && error != -ENOSYS;
    const int of_cycles =
        is_refusal && !encoding_is_software(encoding) ? perf_try_group(&VEC_OF(&perf_cycles), cpu) : 0;

    if (of_cycles < 0 && of_cycles != -EMFILE && of_cycles != -ENFILE)
        return reason_set(why, -EOPNOTSUPP,
                          "the kernel offers no hardware PMU (a virtual machine?); only software events such "
                          "as perf.PAGE.FAULTS count");
    return perf_explain_box(error, cpu, why);
}
