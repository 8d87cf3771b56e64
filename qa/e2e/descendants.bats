#!/usr/bin/env bats
# Processes whose counters are hard to open or to keep.
# bats file_tags=targets
# shellcheck source=qa/e2e/helper.bash
. "$BATS_TEST_DIRNAME/helper.bash"

OF_PROCESS=papi.process.perf.PAGE.FAULTS

# start_script COMMANDS: a shell that runs them once "$WORK/go" is written to. It sets SCRIPT.
start_script() {
    mkfifo "$WORK"/{go,gate,done}
    WORK=$WORK WORKLOAD="$BUILD/workload faults ${CPUS[0]}" bash -c "read -r <\"\$WORK/go\"; $1" 3>&- &
    SCRIPT=$!
    WAITING+=("$SCRIPT")
    eventually grep -qx bash "/proc/$SCRIPT/comm"
    pmcd_start
    control enable page-faults
    control attach "$SCRIPT"
}

# copy_privileged MODE: a workload that changes its user or group.
copy_privileged() {
    ! findmnt -no OPTIONS -T "$WORK" | grep -qw nosuid || skip "$WORK is mounted nosuid"
    grep -q 'NoNewPrivs:.0' /proc/self/status || skip "this process may gain no privileges"
    install -o nobody -g "$(id -g nobody)" -m "$1" "$BUILD/workload" "$WORK/privileged"
}

# assert_true_or_absent STATE: BPF counts a privileged workload's 1,000 faults, where descriptors give that state.
assert_true_or_absent() {
    if uses_bpf; then
        assert_between "$(value $OF_PROCESS)" 1000 1300
    else
        assert_equal "$(value $OF_PROCESS)" ''
        assert_like "$(value papi.attached.processes)" "$1"
    fi
}

# shellcheck disable=SC2016 # for the script's shell
ORPHAN='( (read -r <"$WORK/gate"; $WORKLOAD 100000; echo >"$WORK/done") & ); echo >"$WORK/done"; read -r <"$WORK/go"'

assert_orphan_counts() {
    # shellcheck disable=SC2016
    count_during "$1" -- bash -c 'echo >"$0/gate"; read -r <"$0/done"' "$WORK"
    assert_near "${COUNTED[0]}" 100000 1
}

@test "a descendant whose parent has exited counts after a pause" {
    start_script "$ORPHAN"
    echo >"$WORK/go"
    read -r <"$WORK/done"
    control pause 1
    holds_no_counter
    control pause 0
    assert_orphan_counts $OF_PROCESS
}

@test "a descendant whose parent has exited counts for an event that is enabled later, and after a reset" {
    start_script "$ORPHAN"
    echo >"$WORK/go"
    read -r <"$WORK/done"
    control reset 1
    control enable minor-faults
    assert_orphan_counts papi.process.perf.MINOR.FAULTS
}

@test "threads that come and go too fast give the true count, or no value and the reason" {
    local chains count
    with_tracefs
    pmcd_start
    control enable syscalls:sys_enter_getsid
    mkfifo "$WORK/news"
    "$BUILD/chains" 200 20000 >"$WORK/news" 3>&- &
    chains=$!
    WAITING+=("$chains")
    {
        read -r
        control attach $chains
        kill -USR1 $chains
        read -r
    } <"$WORK/news"
    # By now a retry would have succeeded, and have missed the calls.
    sleep 1.2
    count=$(value papi.process.perf.syscalls__sys_enter_getsid)
    [[ $count == 20000 ]] && return
    assert_equal "$count" ''
    assert_like "$(value papi.attached.processes)" '*threads come and go faster*attach its cgroup'
    assert_like "$(value papi.control.problems)" "process $chains: its threads come and go*"

    control attach $chains
    assert_equal "$(value papi.attached.processes)$(value papi.control.problems)" counting
}

@test "a process that runs a set-user-ID program counts with BPF, and otherwise once it is attached again" {
    copy_privileged 4755
    # shellcheck disable=SC2016
    start_script 'exec "$WORK/privileged" faults 0 25000 1'
    echo >"$WORK/go"
    eventually grep -qx 'Threads:.2' "/proc/$SCRIPT/status"
    if ! uses_bpf; then
        assert_equal "$(value $OF_PROCESS)" ''
        assert_like "$(value papi.attached.processes)" "*stopped counting process $SCRIPT when it ran a set-user-ID*"
        control attach "$SCRIPT"
    fi
    finish_family "$SCRIPT"
    assert_near "$(value $OF_PROCESS)" 100000 1
}

@test "one that runs a set-group-ID program and exits unseen has its true final count, or none" {
    copy_privileged 2755
    # shellcheck disable=SC2016
    start_script 'exec "$WORK/privileged" faults 0 1000'
    kill -STOP "$AGENT_PID"
    echo >"$WORK/go"
    wait "$SCRIPT"
    kill -CONT "$AGENT_PID"
    assert_true_or_absent 'exited with no final count: *set-group-ID program*'
}

@test "a descendant that runs a set-user-ID program counts or takes the value, and a stranger does neither" {
    copy_privileged 4755
    # shellcheck disable=SC2016
    start_script '"$WORK/privileged" faults 0 1000; echo >"$WORK/done"; read -r <"$WORK/go"'
    "$WORK/privileged" faults "${CPUS[0]}" 1000
    assert_value papi.attached.processes counting
    echo >"$WORK/go"
    read -r <"$WORK/done"
    assert_true_or_absent '*set-user-ID*'
}

@test "the name follows an exec, also during a pause and just before the exit" {
    cp "$(command -v bash)" "$WORK/second"
    cp "$(command -v bash)" "$WORK/third"
    # shellcheck disable=SC2016
    {
        echo 'read -r <"$WORK/gate"; exec "$WORK/third" "$WORK/third.sh"' >"$WORK/second.sh"
        echo 'read -r <"$WORK/done"; exec $WORKLOAD 1000' >"$WORK/third.sh"
        start_script 'exec "$WORK/second" "$WORK/second.sh"'
    }
    has_name() { assert_equal "$(pmprobe -I papi.attached.processes)" "$(printf 'papi.attached.processes 1 "%06d %s"' "$SCRIPT" "$1")"; }
    has_name bash
    echo >"$WORK/go"
    eventually has_name second
    assert_equal "$(label $OF_PROCESS command)" second
    control pause 1
    echo >"$WORK/gate"
    eventually has_name third
    control pause 0
    echo >"$WORK/done"
    wait "$SCRIPT"
    has_name workload
}
