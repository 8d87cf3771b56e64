#!/usr/bin/env bats
# shellcheck source=qa/e2e/helper.bash
. "$BATS_TEST_DIRNAME/helper.bash"

@test "a tracepoint resolves unlisted, counts system calls exactly, and is listed once enabled" {
    with_tracefs
    pmcd_start
    assert_like "$(pminfo -d papi.system.$CALLS)" '*counter*'
    assert_equal "$(pminfo papi.system | grep -c syscalls)" 0
    control enable perf::syscalls:sys_enter_getsid
    count_during papi.system.$CALLS -- "$BUILD/workload" getsid "${CPUS[0]}" 123456
    assert_equal "${COUNTED[0]}" 123456
    assert_equal "$(pminfo papi.system | grep syscalls)" papi.system.$CALLS
    control enable SCHED:sched_switch
    assert_refused enable perf::sched:no_such_point "$BAD_INPUT" '*is not an event*'
    control reset 1
    eventually holds_no_counter
}

@test "without tracefs a tracepoint says what to mount" {
    with_mounts 'mount -t tmpfs none /sys/kernel/tracing'
    pmcd_start
    assert_refused enable perf::sched:sched_switch "$NOT_SUPPORTED" '*mount -t tracefs*'
}

@test "a glob enables each tracepoint that it matches, and none past the limit" {
    with_tracefs
    pmcd_start
    control enable 'syscalls:sys_*_GETSI?:k'
    assert_value papi.control.enable "${CALLS}__k,${CALLS/enter/exit}__k"
    count_during papi.system.{"$CALLS","${CALLS/enter/exit}"}__k -- "$BUILD/workload" getsid "${CPUS[0]}" 1234
    assert_equal "${COUNTED[*]}" '1234 1234'
    control disable 'perf::sys*:*getsid:k'
    assert_refused enable 'cs syscalls:* syscalls:*' "$BAD_INPUT" "'syscalls:*' takes the list past its limit of 1024 events"
    assert_refused enable 'cs sched:nothing*' "$BAD_INPUT" '*matches no tracepoint'
    assert_value papi.control.enable ''
}
