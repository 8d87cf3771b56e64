#!/usr/bin/env bats
# pcp-papi stat.
# shellcheck source=qa/e2e/helper.bash
. "$BATS_TEST_DIRNAME/helper.bash"

count_in() {
    jq ".events[${2:-0}].count" "$WORK/$1"
}

snapshot() {
    pminfo -f papi.control.{enable,attach,overflow,pause,multiplex,auto_enable} papi.event.state papi.attached.processes
    open_counters
}

assert_as_found() {
    assert_equal "$(snapshot)" "$FOUND"
}

# start_stat NAME COMMAND...: returns once the command runs. Signals are as in a terminal, not as in a script's job.
start_stat() {
    start_ready env --default-signal "$BUILD/pcp-papi" stat -j -o "$WORK/$1" -e page-faults,cs -- sh -c 'echo; exec "$@"' sh "${@:2}"
}

# bats test_tags=targets
@test "stat of 100,000 faults is within 1% of perf stat, and exact from the first instruction" {
    local command=("$BUILD/workload" faults "${CPUS[0]}" 100000) calls
    with_tracefs
    pmcd_start
    perf stat -x, -e page-faults -o "$WORK/perf" -- "${command[@]}"
    papi stat -e page-faults -- "${command[@]}" >"$WORK/out" 2>"$WORK/report"
    assert_equal "$(<"$WORK/out")" ''
    assert_like "$(<"$WORK/report")" '* page-faults +( )(100.00%)* s +( )elapsed*'
    assert_near "$(awk '$2 == "page-faults" { print $1 }' "$WORK/report")" "$(awk -F, '/page-faults/ { print $1 }' "$WORK/perf")" 1

    # The loader's first call is brk, and the shell's child is the only one to exec.
    calls=$(echo syscalls:sys_enter_{getsid,execve,brk})
    papi stat --json -o "$WORK/calls" -e "$calls" sh -c "$BUILD/workload getsid ${CPUS[0]} 1234; :"
    assert_equal "$(count_in calls 0) $(count_in calls 1)" '1234 1'
    papi stat --json -o "$WORK/calls" -e "$calls" "$BUILD/workload" getsid "${CPUS[0]}" 1
    assert_equal "$(count_in calls 1)" 0
    assert_between "$(count_in calls 2)" 1 10
}

@test "stat exits as the command did, and gives it its input and signals" {
    printf '[access]\ncontrol = nobody\n' >"$CONFIG"
    pmcd_start
    run -7 papi stat -- sh -c 'exit 7'
    assert_like "$output" '*task-clock*page-faults*elapsed*CPUs in use*'
    run -139 papi stat -- sh -c 'kill -SEGV $$'
    run -127 papi stat -- "$WORK/none"
    run -126 papi stat -- "$CONFIG"
    run -125 papi stat -e nosuch -- touch "$WORK/ran"
    [[ ! -e $WORK/ran ]]
    assert_equal "$(echo in | papi stat -o /dev/null cat)" in
    assert_equal "$(papi stat -o /dev/null grep 'Sig[BI]' /proc/self/status)" "$(grep 'Sig[BI]' /proc/self/status)"

    run -0 as_user nobody "$(public pcp-papi)" stat -j -e page-faults "$(public workload)" faults "${CPUS[0]}" 20000
    assert_near "$(jq '.events[0].count' <<<"$output")" 20000 2
    run -0 papi stat sleep 0.5
    assert_like "$output" '*It mostly waits*'
}

# bats test_tags=targets
@test "stat leaves the agent as it found it: after Ctrl-C, kill -9, and when two run at once" {
    local first status=0
    pmcd_start
    control enable 'cs migrations'
    FOUND=$(snapshot)

    start_stat interrupted sleep 100
    kill -INT "$READY"
    wait "$READY" || status=$?
    assert_equal "$status" 130
    assert_between "$(count_in interrupted)" 1 1000
    assert_as_found

    start_stat killed tail --pid "$PMCD_PID" -s 0.1 -f /dev/null
    kill -KILL "$READY"
    wait "$READY" || true
    eventually assert_as_found

    mkfifo "$WORK"/go{1,2}
    start_stat first sh -c "cat $WORK/go1; $BUILD/workload faults ${CPUS[0]} 30000"
    first=$READY
    start_stat second sh -c "cat $WORK/go2; $BUILD/workload faults ${CPUS[0]} 60000"
    : >"$WORK/go1"
    wait "$first"
    : >"$WORK/go2"
    wait "$READY"
    assert_near "$(count_in first)" 30000 2
    assert_near "$(count_in second)" 60000 2
    assert_as_found
}

@test "stat says where a total is missing or too low" {
    pmcd_start
    papi stat -j -o "$WORK/gap" -e page-faults,cs sh -c 'pmstore papi.control.pause 1; pmstore papi.control.pause 0; pmstore papi.control.disable cs'
    assert_equal "$(jq -c '[.events[] | [.partial, .count > 0, .why_none != null]]' "$WORK/gap")" '[[true,true,false],[false,false,true]]'
    assert_equal "$(instances papi.event.state)" ''
    control pause 1
    run -0 papi stat -e page-faults true
    assert_like "$output" '*<not counted> +( )page-faults +( )paused*'
}

@test "stat does not count another process that has the same PID" {
    start_in_pid_namespace
    run -125 papi stat -- true
    assert_like "$output" "*does not see this program's PIDs*"
}

@test "stat says that a sleeper mostly waits, whichever events are named" {
    local list
    define_slow_cpu
    pmcd_start
    for list in topdown page-faults topdown,task-clock; do
        papi stat -j -o "$WORK/out" -e $list sleep 0.3
        assert_like "$(jq -r .bound "$WORK/out")" 'It mostly waits: * blocked, *% of one CPU. See where: pcp papi hot -g -e context-switches -- sleep 0.3'
    done
    papi stat -j -o "$WORK/out" -e page-faults true
    assert_equal "$(jq -r '.events[].label' "$WORK/out")" page-faults
}

@test "stat marks an event of the whole machine across a pause" {
    local pause='pmstore papi.control.pause 1; pmstore papi.control.pause 0'
    fake_sysfs 0
    fake_boxes 1
    pmcd_start
    papi stat -j -o "$WORK/whole" -e uncore_imc/clockticks/ true
    assert_equal "$(jq -c '.events[0] | [.whole_machine, .partial, .percent_measured]' "$WORK/whole")" '[true,false,100]'
    papi stat -j -o "$WORK/gap" -e uncore_imc/clockticks/ sh -c "$pause"
    assert_equal "$(jq -c '.events[0] | [.whole_machine, .partial, .percent_measured]' "$WORK/gap")" '[true,true,null]'
    assert_like "$(papi stat -e uncore_imc/clockticks/ sh -c "$pause" 2>&1)" "*the whole machine's, too low*"
}
