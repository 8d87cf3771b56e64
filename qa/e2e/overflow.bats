#!/usr/bin/env bats
# shellcheck source=qa/e2e/helper.bash
. "$BATS_TEST_DIRNAME/helper.bash"

RECORDS=papi.overflow.records

# records_of FILE PID
records_of() {
    grep -c "param.pid $2\$" "$1"
}

has_records() {
    assert_equal "$(records_of "$WORK/$1" "$2")" "$3"
}

@test "300,000 calls at a threshold of 1,000 give each client 300 records that name the process" {
    local culprit
    with_tracefs
    pmcd_start
    control enable $CALLS
    control overflow ' Syscalls:Sys_Enter_Getsid = 1000 '
    assert_value papi.control.overflow $CALLS=1000
    follow fast 0.05
    follow slow 1
    count_during papi.system.$CALLS papi.overflow.{count,lost} -- "$BUILD/workload" getsid "${CPUS[0]}" 300000
    assert_equal "${COUNTED[*]}" '300000 300 0'

    "$BUILD/workload" getsid "${CPUS[0]}" 300000 &
    culprit=$!
    wait $culprit
    eventually has_records fast "$culprit" 300
    eventually has_records slow "$culprit" 300
    assert_like "$(grep -m1 -B3 -A2 "param.pid $culprit\$" "$WORK/fast" | xargs)" \
        "[0-2][0-9]:*event $CALLS *cpu ${CPUS[0]} *pid $culprit *command workload *address [1-9]*"
}

@test "pmlogger archives the records, and only a controller gets them" {
    pmcd_start
    control overflow page-faults=1000
    assert_like "$(as_user pcp pminfo -f $RECORDS papi.overflow.count)" "*$NO_PERMISSION*value [0-9]*"
    assert_clean_exit

    printf '[access]\ncontrol = pcp\n' >"$CONFIG"
    with_tracefs
    pmcd_start
    control overflow $CALLS=1000
    make_faults() { call_getsid "$1"; }
    record archive papi.overflow
    assert_equal "$(pmevent -a "$WORK/log/archive" $RECORDS | grep -c "event \"$CALLS\"")" 20
}

@test "a threshold survives changes of the set and pause, and 0 removes it" {
    with_tracefs
    pmcd_start
    control overflow $CALLS=1000
    control enable $CALLS,cs
    control disable $CALLS,cs
    control pause 1
    eventually holds_no_counter
    assert_value papi.overflow.state paused
    control pause 0
    count_during papi.overflow.count -- "$BUILD/workload" getsid "${CPUS[0]}" 100000
    assert_equal "${COUNTED[0]}" 100
    control overflow $CALLS=0
    assert_value papi.control.overflow ''
    holds_no_counter
}

@test "a flood is throttled visibly, and the event's own count stays true" {
    pmcd_start
    control enable page-faults
    control overflow page-faults=1
    follow slow 2
    count_faults 1000000 "$FAULTS" papi.overflow.{count,throttled}
    assert_between "${COUNTED[0]}" 1000000 "$MACHINE_FAULTS"
    assert_between "${COUNTED[1]}" 1 500000
    assert_between "${COUNTED[2]}" 1 1000
}

@test "a client that falls behind is told how many records it missed" {
    pmcd_start
    outrun_a_follower page-faults=1 40000
}

@test "a bad threshold changes none" {
    pmcd_start
    control overflow cs=500
    assert_refused overflow 'cs=7,page-faults' "$BAD_INPUT" "'page-faults' is not EVENT=N*"
    assert_refused overflow 'cs=7,cs=8' "$BAD_INPUT" '*twice'
    assert_refused overflow 'cs=1e6' "$BAD_INPUT" '*N in digits*'
    assert_refused overflow 'cs=99999999999999999999' "$BAD_INPUT" '*below 2^63'
    assert_refused overflow 'os=1000' "$BAD_INPUT" "'os' is a group*"
    assert_refused overflow 'cs=7,cpu-clock=100' "$BAD_INPUT" '*would flood the machine; use at least 10000'
    assert_value papi.control.overflow perf.CS=500
}

@test "in a PID namespace, records have its PIDs, and none for a process outside" {
    local inside
    with_tracefs
    start_in_pid_namespace
    control overflow syscalls:sys_enter_getsid=1000
    follow all 0.05
    call_getsid 20000
    # shellcheck disable=SC2016 # for that shell
    inside=$(beside_agent sh -c 'echo $$; exec "$@"' - "$BUILD/workload" getsid "${CPUS[0]}" 10000)
    eventually has_records all "$inside" 10
    assert_equal "$(grep -c param.cpu "$WORK/all") $(grep -c param.pid "$WORK/all")" '30 10'
    assert_equal "$(grep -c swapper "$WORK/all")" 0
}
