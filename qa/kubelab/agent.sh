# shellcheck shell=bash
# The DaemonSet on the node of node.sh: what its pod may do, what it says when it cannot count, and how it ends.

# agent_pod FILTER: what jq makes of the one that is not being deleted.
agent_pod() {
    api /api/v1/namespaces/pmdapapi/pods | jq -er ".items[] | select(.metadata.deletionTimestamp | not) | $1"
}

# agent_is FILTER: of the DaemonSet's latest generation.
agent_is() {
    local generation
    generation=$(api /apis/apps/v1/namespaces/pmdapapi/daemonsets/pmdapapi | jq -r .metadata.generation)
    [[ $(agent_pod ".metadata.labels.\"pod-template-generation\" == \"$generation\" and ($1)") == true ]]
}

# install_agent FOLDER
install_agent() {
    kubectl apply -k "$SOURCE/kubernetes/$1"
    await 600 agent_is '.status.conditions[] | select(.type == "Ready").status == "True"'
}

in_agent() {
    kubectl -n pmdapapi exec ds/pmdapapi -- "$@" 2>&1
}

# rights_of PROGRAM: its uid, capabilities and seccomp mode.
rights_of() {
    awk '/^(Uid|CapBnd|Seccomp):/ { print $2 }' "/proc/$(pgrep -ox "$1")/status" | xargs
}

check_privileges() {
    assert_equal "$(rights_of pmdapapi)" '0 000000c000000000 2'
    assert_equal "$(rights_of nginx), $(rights_of pmproxy)" '65534 0000000000000000 2, 65534 0000000000000000 2'
    assert_like "$(in_agent pminfo -f papi.available.attribution papi.control.problems)" '*"bpf: *papi.control.problems?No value*'
    figure "$DRIVER: the agent's container takes $(memory_of pmdapapi) MB, and the other $(memory_of nginx)"
}

memory_of() {
    awk '{ printf "%.0f", $1 / 1e6 }' "/sys/fs/cgroup$(sed -n 's/^0:://p' "/proc/$(pgrep -ox "$1")/cgroup")/memory.peak"
}

check_port() {
    local address path port
    address=$(agent_pod .status.podIP)
    status_of() { curl -s --path-as-is -o "$WORK/answer" -w '%{http_code}' "${@:2}" "http://$address:44322$1"; }
    names_in_answer() { sed -n 's/{.*//p' "$WORK/answer" | sort -u; }

    assert_equal "$(status_of /metrics)" 200
    names_in_answer >"$WORK/names"
    grep -qx papi_cgroup_TOT_INS "$WORK/names"
    # Nothing listens on that port of the pod, so a pmproxy that tried it would answer with an error.
    for path in '/metrics?hostspec=127.0.0.1:9' '/metrics?names=pmcd,papi.attached' '/x/../metrics?context=1'; do
        assert_equal "$(status_of "$path")" 200
        names_in_answer | diff "$WORK/names" -
    done
    for path in '/pmapi/store?name=papi.control.reset&value=1' '/pmapi/context?hostspec=127.0.0.1:9' /metrics/../pmapi/fetch \
        /metrics/ /series/query /; do
        assert_equal "$(status_of "$path")" 404
    done
    assert_equal "$(status_of /metrics -d names=pmcd) $(status_of /metrics -X PUT)" '403 403'
    for port in 44321 44323; do
        assert_like "$(curl -sS "http://$address:$port/" 2>&1 || true)" '*Failed to connect*'
    done
}

has_said() {
    assert_like "$(api "/api/v1/namespaces/pmdapapi/events?fieldSelector=involvedObject.name=$(agent_pod .metadata.name)" |
        jq -r '.items[].message')" "*Readiness probe failed: No container is being counted.*$1*"
}

# assert_says PATCH SENTENCE_GLOB: with that change the pod is not ready, and its events say why.
assert_says() {
    kubectl -n pmdapapi patch daemonset pmdapapi --type json -p "[$1]"
    await 300 agent_is true
    await 400 has_said "$2"
}

check_lacks() {
    local agent=/spec/template/spec/containers/0
    assert_says "{op: remove, path: $agent/volumeMounts/2}" 'can see only its own cgroup in /sys/fs/cgroup'
    assert_says "{op: replace, path: $agent/securityContext/capabilities/add, value: []}" 'it lacks CAP_PERFMON'
    sysctl -q kernel.perf_event_paranoid=3
    assert_says "{op: replace, path: $agent/securityContext/capabilities/add, value: [PERFMON, BPF]}" 'it lacks CAP_SYS_ADMIN'
    install_agent sys-admin
}

# systemd has programs of its own, and gives some to each cgroup.
in_kernel() {
    { bpftool -j prog list && bpftool -j map list && bpftool -j link list; } | jq -r '.[].type | select(test("cgroup") | not)' | sort
    find /proc/[0-9]*/fd -lname '*perf_event*' 2>/dev/null || true
}

kernel_has() {
    assert_equal "$(in_kernel)" "$1"
}

# check_removal BEFORE: what in_kernel printed before the agent came.
check_removal() {
    local name
    assert_like "$(in_kernel)" '*ringbuf*tracing*/fd/*'
    name=$(agent_pod .metadata.name)
    api "/api/v1/namespaces/pmdapapi/pods?watch=1&fieldSelector=metadata.name=$name" -N >"$WORK/changes" &
    kubectl -n pmdapapi delete daemonset pmdapapi --cascade=foreground
    assert_equal "$(jq -sc 'last.object.status.containerStatuses | map(.state.terminated.exitCode)' "$WORK/changes")" '[0,0]'
    await 30 kernel_has "$1"
}
