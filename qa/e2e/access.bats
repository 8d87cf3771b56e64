#!/usr/bin/env bats
# shellcheck source=qa/e2e/helper.bash
. "$BATS_TEST_DIRNAME/helper.bash"
# shellcheck source=qa/lib/prometheus.sh
. "$SOURCE/qa/lib/prometheus.sh"

# role_of PREFIX...: what a client may do whose commands start that way. Nothing that it tries stays on.
role_of() {
    if "$@" pmstore papi.control.multiplex 1 >/dev/null 2>&1; then
        echo controller
    elif "$@" pminfo -f papi.control.status | grep -q 'Papi is'; then
        echo reader
    else
        echo nobody
    fi
}

over_tcp() {
    "$1" -h "127.0.0.1:$PMCD_PORT" "${@:2}"
}

assert_shut_out() {
    assert_equal "$("$@" pminfo -f "$FAULTS" papi.percpu.perf.CS papi.control.status papi.event.state |
        grep -c "$NO_PERMISSION")" 4
    assert_equal "$(role_of "$@")" nobody
    assert_like "$("$@" pminfo -dtf papi.available.version)" '*\[Version of*string*value "[0-9]*'
    holds_no_counter
}

@test "an ordinary user and a TCP client are refused and start nothing, also on the slot that root has left" {
    pmcd_start
    for _ in 1 2 3; do
        control multiplex 1
        assert_shut_out as_user nobody
        control multiplex 1
        assert_shut_out over_tcp
    done
}

@test "a refused store changes nothing, not even the error" {
    pmcd_start
    control enable page-faults
    # pmstore gives up when its first fetch is refused, so this takes a client that may read.
    run ! as_user pcp pmstore papi.control.reset 1
    assert_like "$output" "*pmStore: $NO_PERMISSION*"
    assert_equal "$(value papi.control.enable)/$(value papi.control.error)" perf.PAGE.FAULTS/
}

@test "the pcp account reads, and its fetch starts nothing" {
    pmcd_start
    assert_like "$(as_user pcp pminfo -f "$FAULTS")" '*No value*'
    holds_no_counter
    control enable page-faults
    assert_like "$(as_user pcp pminfo -f "$FAULTS")" '* value [0-9]*'
}

@test "group 0 controls" {
    pmcd_start
    assert_equal "$(role_of setpriv --reuid nobody --regid 0 --clear-groups)" controller
}

@test "the config names readers and controllers" {
    printf '[access]\nread = nobody\ncontrol = @%s\n' "$(id -gn daemon)" >"$CONFIG"
    pmcd_start
    assert_equal "$(role_of as_user nobody) $(role_of as_user daemon) $(role_of as_user pcp) $(role_of over_tcp)" \
        'reader controller nobody nobody'
}

@test "read = all lets a TCP client read, and no more" {
    printf '[access]\nread = all\n' >"$CONFIG"
    pmcd_start
    assert_equal "$(role_of over_tcp)" reader
}

@test "a fault in [access] grants nothing" {
    printf '[access]\ncontrol = all, @no_such_group\nread = no_such_user\n' >"$CONFIG"
    pmcd_start
    assert_equal "$(role_of over_tcp) $(role_of as_user nobody) $(role_of as_user pcp)" 'nobody nobody nobody'
    assert_like "$(<"$AGENT_LOG")" "*line 3: there is no user 'no_such_user'*"
}

# bats test_tags=targets
@test "with -U the agent keeps only CAP_PERFMON, and CAP_BPF if it uses that, and counts kernel mode" {
    local kept=0000004000000000 before
    (($(</proc/sys/kernel/perf_event_paranoid) < 3)) || skip "at paranoid 3 only root may count"
    # LeakSanitizer cannot inspect a process that has changed its user.
    AGENT_PRELUDE="export ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0"
    pmcd_start -U pcp
    ! uses_bpf || kept=000000c000000000
    assert_like "$(<"/proc/$AGENT_PID/status")" "*Uid:?$(id -u pcp)*CapPrm:?$kept*"
    assert_like "$("$BUILD/pmdapapi" --check)" "*($(value papi.available.attribution))*"
    control enable context-switches:k
    before=$(kernel_count ctxt)
    count_during "${SWITCHES}__k" -- "$BUILD/workload" switches "${CPUS[0]}" 10000
    assert_between "${COUNTED[0]}" 10000 $(($(kernel_count ctxt) - before))
    uses_bpf || return 0
    control attach "processes $BASHPID"
    before=$(kernel_count ctxt)
    count_during papi.process.perf.CONTEXT.SWITCHES__k -- "$BUILD/workload" switches "${CPUS[0]}" 10000
    assert_between "${COUNTED[0]}" 10000 $(($(kernel_count ctxt) - before))
    assert_counts papi.perproc.perf.CONTEXT.SWITCHES__k $BASHPID
}

# bats test_tags=targets
@test "only readers see which processes are attached" {
    pmcd_start
    control enable cs
    control attach "$PMCD_PID"
    ask() { as_user "$1" sh -c 'pminfo -fl papi.process.perf.CS; pminfo -l papi.attached; pmprobe -I papi.attached' 2>&1; }
    assert_like "$(ask pcp)" "*$PMCD_PID pmcd*\"pid\":$PMCD_PID*"
    assert_equal "$(ask nobody | grep -cw "0*$PMCD_PID")" 0
}

# bats test_tags=targets
@test "a client with no rights sees no event, target or problem, and grows no log" {
    local log
    printf '[agent]\nnonsense\n' >"$CONFIG"
    pmcd_start
    control enable cs
    control overflow cs=100000
    control attach "$PMCD_PID"
    log=$(cat "$WORK"/log/*.log)
    assert_equal "$("$BUILD/pry" local: indoms)" '0 1 2 3 4 5 7 8 9 '
    assert_equal "$("$BUILD/pry" "127.0.0.1:$PMCD_PORT" indoms)" '0 1 3 8 9 '
    assert_equal "$(cat "$WORK"/log/*.log)" "$log"
}

@test "no request waits for a directory server, and its names apply when it answers" {
    printf '[access]\nread = far, gone, pcp\ncontrol = @%s\n' "$(id -gn daemon)" >"$CONFIG"
    AGENT_PRELUDE="export SLOW_NSS=$WORK/answers LD_PRELOAD=$BUILD/slow_nss.so"
    as_far() { setpriv --reuid 54321 --regid 54321 --clear-groups "$@"; }
    as_far_member() { setpriv --reuid 54322 --regid 54322 --groups "$(id -g daemon)" "$@"; }
    pmcd_start
    control reload 1
    assert_equal "$(role_of as_user pcp) $(role_of as_user daemon) $(role_of as_far_member) $(role_of as_far)" \
        'reader controller controller nobody'
    assert_like "$(value papi.control.problems)" "'far' under ?access? is still being looked up*"

    touch "$WORK/answers"
    is_missing() { assert_like "$(value papi.control.problems)" "*line 2: there is no user 'gone'"; }
    eventually is_missing
    rm "$WORK/answers"
    control reload 1
    assert_equal "$(role_of as_far)" reader
    touch "$WORK/answers"
}

# proxy_reads METRIC [HOSTSPEC]: how many values an HTTP client gets, of a pmproxy that it tells to connect locally.
proxy_reads() {
    get -G "$PROXY/metrics" --data-urlencode "hostspec=${2:-local:}" -d "names=$1" | awk '/^papi/ { count++ } END { print count + 0 }'
}

@test "pmproxy is anyone, as root or as pcp and whatever its client claims, while pmlogger and pmie read" {
    local users
    printf '[access]\ncontrol = pcp\n[start]\nevents = page-faults\nattach = 1\n' >"$CONFIG"
    AGENT_PRELUDE="export ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0"
    for users in root:root root:pcp pcp:pcp; do
        pmcd_start -U "${users%:*}"
        start_pmproxy "${users#*:}"
        assert_equal "$(proxy_reads papi.available.num_counters) $(proxy_reads "$FAULTS") $(proxy_reads papi.process.perf.PAGE.FAULTS)" '1 0 0'
        assert_equal "$(proxy_reads "$FAULTS" "local:?processid=$$")$(proxy_reads "$FAULTS" "unix:$PMCD_SOCKET?userid=0")" 00
        assert_like "$(echo "$FAULTS;" | as_user pcp pmie -v -t 0.1 -T 0.25 2>/dev/null)" '*: [0-9]*'
        stop_pmproxy
        pmcd_stop
    done

    printf '[access]\nread = all\n' >>"$CONFIG"
    pmcd_start
    start_pmproxy pcp
    assert_equal "$(proxy_reads "$FAULTS") $(proxy_reads papi.process.perf.PAGE.FAULTS)" '1 1'
    record archive "$FAULTS"
    assert_like "$(pminfo -fa "$WORK/log/archive" "$FAULTS")" '* value [0-9]*'
}

@test "with hidepid, an agent that is not root still takes pmproxy for anyone, and pmlogger for a reader" {
    printf '[start]\nevents = page-faults\n' >"$CONFIG"
    AGENT_PRELUDE="export ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0"
    with_mounts 'mount -t proc -o hidepid=2 proc /proc'
    pmcd_start -U pcp
    start_pmproxy pcp
    assert_equal "$(proxy_reads papi.available.num_counters) $(proxy_reads "$FAULTS")" '1 0'
    assert_equal "$(role_of as_user pcp)" reader
}

# bats test_tags=targets
@test "what a client turns on for itself, only controllers see" {
    local own=(papi.system.perf.MINOR.FAULTS papi.{process,cgroup,perproc}.perf.CS papi.attached.{processes,cgroups,perproc}
        papi.coverage.cgroup.lacks.perf.CS papi.overflow.count) words
    need_cgroups
    pmcd_start
    words=("$PMCD_PID" "$CGROUP")
    ! uses_bpf || words+=(processes)
    control enable cs
    as_reader() { as_user pcp pminfo -fl "${own[@]}" papi.control.{status,attach,overflow} papi.event.state | sed 's/: [0-9]*"/"/' && as_user pcp pminfo papi; }
    as_reader >"$WORK/before"

    connect
    assert_equal "$(ask papi.client.enable minor-faults,cs:u)$(ask papi.client.attach "${words[*]}")$(ask papi.client.overflow cs=100000)" okokok
    as_reader | diff "$WORK/before" -
    assert_equal "$(as_user pcp "$(public pry)" local: indoms)" '0 1 2 3 8 9 '
    assert_equal "$(pminfo -f papi.process.perf.CS papi.cgroup.perf.CS papi.overflow.count papi.event.state | grep -c ' value ')" 6

    # What a store also wants is for all readers.
    control attach "$CGROUP"
    assert_equal "$(as_user pcp pminfo -f "${own[@]}" | grep -c ' value ')" 3
    assert_equal "$(as_user pcp pminfo -f papi.attached.cgroup_measured papi.coverage.cgroup.lacks.perf.MINOR.FAULTS | grep -c 'MINOR.*=\|value [0-9]')" 0
    disconnect
}
