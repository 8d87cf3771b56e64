#!/usr/bin/env bats
# bats file_tags=targets
# shellcheck source=qa/e2e/helper.bash
. "$BATS_TEST_DIRNAME/helper.bash"

OF_PROCESS=papi.process.perf.PAGE.FAULTS

@test "a process counts with its threads, old and new, and its child, and not with a stranger" {
    local stranger
    pmcd_start
    control enable page-faults
    start_family 1 "$BUILD/workload" faults "${CPUS[-1]}" 25000
    stranger=$FAMILY
    start_family 1 "$BUILD/workload" faults "${CPUS[0]}" 25000
    control attach "$FAMILY"
    assert_equal "$(value papi.control.attach) $(value $OF_PROCESS "$FAMILY")" "$FAMILY 0"
    finish_family "$FAMILY" "$stranger"
    echo "# the process reads $(value $OF_PROCESS) faults" >&3
    assert_near "$(value $OF_PROCESS "$FAMILY")" 100000 1
    assert_equal "$(instances $OF_PROCESS)" "$(printf '%06d workload' "$FAMILY")"
    assert_equal "$(value papi.attached.processes)/$(value papi.control.attach)" exited/
    assert_like "$(pminfo -l $OF_PROCESS)" "*\"command\":\"workload\"*\"pid\":$FAMILY*"
    assert_like "$(pmval -r -s1 -i "$FAMILY" $OF_PROCESS)" "* $(value $OF_PROCESS)*"
}

@test "an event that is enabled later applies to an attached process, and to the children it has" {
    pmcd_start
    mkfifo "$WORK/gate"
    (
        (read -r <"$WORK/gate" && exec "$BUILD/workload" faults "${CPUS[0]}" 100000)
        true
    ) 3>&- &
    eventually pgrep -P $! >/dev/null
    control attach $!
    assert_equal "$(value papi.attached.processes)" 'no CPU event is on'
    control enable page-faults
    echo >"$WORK/gate"
    wait $!
    assert_near "$(value $OF_PROCESS)" 100000 1
}

@test "a process with 1,000 threads works" {
    pmcd_start
    control enable page-faults,cs
    start_family 1000 "$BUILD/workload" faults "${CPUS[0]}" 1000
    control attach "$FAMILY"
    finish_family "$FAMILY"
    assert_near "$(value $OF_PROCESS)" 1003000 1
}

@test "a process's total goes on over pause, disable and detach" {
    local total
    pmcd_start
    control enable page-faults
    control attach $BASHPID
    make_faults 50000
    total=$(value $OF_PROCESS)
    control pause 1
    holds_no_counter
    assert_equal "$(value $OF_PROCESS)/$(value papi.attached.processes)" /paused
    control pause 0
    control disable page-faults
    control enable page-faults
    control detach $BASHPID
    assert_equal "$(instances $OF_PROCESS)" ''
    control attach $BASHPID
    assert_between "$(value $OF_PROCESS)" "$total" $((total + 20000))
}

@test "a bad target fails the whole store" {
    local before
    pmcd_start
    control enable page-faults
    before=$(open_descriptors)
    assert_refused attach "$$ 4194305" 'No such process' 'there is no process 4194305'
    assert_refused attach "$$ sshd" "$BAD_INPUT" "'sshd' is neither a PID nor*"
    assert_refused attach "$(seq 5000)" "$BAD_INPUT" '*the limit is 4096'
    assert_refused detach $$ 'No such process' '*is not attached'
    assert_equal "$(value papi.control.attach)$(instances $OF_PROCESS) $(open_descriptors)" " $before"
}

@test "a store that fails leaves the final count of a process that has exited" {
    local final
    pmcd_start
    control enable page-faults
    start_family 1 "$BUILD/workload" faults "${CPUS[0]}" 25000
    control attach "$FAMILY"
    finish_family "$FAMILY"
    final=$(value $OF_PROCESS)
    assert_near "$final" 100000 1
    assert_refused attach "$$ $FAMILY" 'No such process' "there is no process $FAMILY"
    assert_refused detach "$FAMILY $$" 'No such process' '*is not attached'
    assert_equal "$(value $OF_PROCESS) $(value papi.attached.processes)" "$final exited"
}

@test "out of descriptors, an attach fails whole and leaks nothing" {
    local before
    AGENT_PRELUDE="ulimit -n $((200 + 2 * ${#CPUS[@]}))"
    pmcd_start
    control enable page-faults
    start_family 300 "$BUILD/workload" faults "${CPUS[0]}" 1
    before=$(open_descriptors)
    if uses_bpf; then
        prlimit --pid "$AGENT_PID" --nofile=$((before + 10)):
        assert_refused attach "$FAMILY" 'Too many open files' 'the BPF programs cannot be loaded now*'
    else
        assert_refused attach "$FAMILY" 'Too many open files' "process $FAMILY: *descriptors*"
    fi
    assert_equal "$(open_descriptors)" "$before"
    assert_counts "$FAULTS"
}

@test "a command with quotes, a newline and invalid UTF-8 stays text" {
    local odd=$'a"b \\\n\xff\'c'
    cp "$BUILD/workload" "$WORK/$odd"
    pmcd_start
    control enable page-faults
    start_family 1 "$WORK/$odd" faults "${CPUS[0]}" 1
    control attach "$FAMILY"
    assert_like "$(pminfo -f $OF_PROCESS)" '* a%22b \\%0A%FF%27c"] value 0'
    assert_equal "$(label $OF_PROCESS command)" 'a%22b \%0A%FF%27c'
}

# bats test_tags=once
@test "2,000 short-lived processes leave no descriptor behind, and little memory while they stay" {
    local descriptors memory round pids
    pmcd_start
    control enable page-faults,cs
    # The first attach brings in libbpf's code.
    control attach $$
    control detach $$
    descriptors=$(open_descriptors) memory=$(resident_kb)
    for ((round = 0; round < 20; round++)); do
        pids=()
        while ((${#pids[@]} < 100)); do
            sleep 60 3>&- &
            pids+=($!)
        done
        control attach "${pids[*]}"
        kill "${pids[@]}"
        wait "${pids[@]}" || true
    done
    assert_equal "$(pminfo -f papi.attached.processes | grep -c exited) $(open_descriptors)" "2000 $descriptors"
    assert_between "$(resident_kb)" 0 $((memory + 2500))
}
