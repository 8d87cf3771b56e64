#!/usr/bin/env bats
# shellcheck source=qa/e2e/helper.bash
. "$BATS_TEST_DIRNAME/helper.bash"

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
    local kept=0000004000000000
    (($(</proc/sys/kernel/perf_event_paranoid) < 3)) || skip "at paranoid 3 only root may count"
    # LeakSanitizer cannot inspect a process that has changed its user.
    AGENT_PRELUDE="export ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0"
    pmcd_start -U pcp
    ! uses_bpf || kept=000000c000000000
    assert_like "$(<"/proc/$AGENT_PID/status")" "*Uid:?$(id -u pcp)*CapPrm:?$kept*"
    assert_like "$("$BUILD/pmdapapi" --check)" "*($(value papi.available.attribution))*"
    control enable context-switches:k
    count_during "${SWITCHES}__k" -- sleep 0.1
    assert_between "${COUNTED[0]}" 1 1e9
    uses_bpf || return 0
    control attach "processes $BASHPID"
    count_during papi.process.perf.CONTEXT.SWITCHES__k -- sleep 0.1
    assert_between "${COUNTED[0]}" 1 1e9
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
