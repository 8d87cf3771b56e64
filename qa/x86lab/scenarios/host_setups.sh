# shellcheck shell=bash
# Setups that a test may not make on the host.

# An agent in a PID namespace of its own, where it has the PID that a client has outside.
mkfifo /tmp/go
bash -c 'read -r </tmp/go; exec setpriv --reuid nobody --regid nogroup --clear-groups pminfo -f papi.control.status' \
    >/tmp/answer &
client=$!
printf '#!/bin/bash\nexec unshare --pid --fork bash -c %q - "$@"\n' \
    "echo $((client - 1)) >/proc/sys/kernel/ns_last_pid; $BUILD/pmdapapi \"\$@\"; exit" >/tmp/wrapper
chmod +x /tmp/wrapper
AGENT=/tmp/wrapper pmcd_start
grep -qx "NSpid:.[0-9]*.$client" "/proc/$(pgrep -P "$(pgrep -P "$AGENT_PID")")/status"
echo >/tmp/go
wait $client
assert_like "$(</tmp/answer)" '*No permission*'
assert_like "$(pminfo -h "127.0.0.1:$PMCD_PORT" -f papi.control.status)" '*No permission*'
control enable cs
assert_clean_exit

# The perf_event controller stays with cgroup v1 after an unmount, if that hierarchy has a cgroup.
mkdir /tmp/v1
if [[ -n ${OPTIONS:-} ]]; then
    assert_like "$(mount -t cgroup -o perf_event none /tmp/v1 2>&1 || echo refused)" '*refused'
    ATTRIBUTION=perf pmcd_start
    control attach /
else
    mount -t cgroup -o perf_event none /tmp/v1
    mkdir /tmp/v1/job
    umount /tmp/v1
    # BPF does not need the controller.
    pmcd_start
    control enable cs
    control attach /
    assert_counts papi.cgroup.perf.CS
    assert_clean_exit
    ATTRIBUTION=perf pmcd_start
    assert_refused attach / "$NOT_SUPPORTED" '*bound to cgroup v1; boot with cgroup_no_v1=perf_event'
fi
