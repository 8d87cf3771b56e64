#!/usr/bin/env bats
# Large jobs, and too few descriptors.
# shellcheck source=qa/e2e/helper.bash
. "$BATS_TEST_DIRNAME/helper.bash"

OF_CGROUP=papi.cgroup.perf.PAGE.FAULTS

# count_states STATE: of cgroups.
count_states() {
    pminfo -f papi.attached.cgroups | grep -c "$1" || true
}

@test "out of descriptors, resuming works with the machine first, and missed cgroups count once there is room" {
    local counting
    need_cgroups
    AGENT_PRELUDE="ulimit -n $((300 * ${#CPUS[@]}))"
    ATTRIBUTION=perf pmcd_start
    control enable page-faults
    control attach "$CGROUP/*"
    mkdir "$CGROUP_FOLDER"/{1..200}
    all_seen() { assert_equal "$(count_states 'counting\|out of file descriptors')" 200; }
    eventually all_seen
    counting=$(count_states '"counting"')
    assert_between "$counting" 100 150
    assert_value papi.attached.missed $((200 - counting))
    assert_like "$(value papi.control.problems)" "cgroup '$CGROUP/*': the agent is out of file descriptors*"

    control pause 1
    holds_no_counter
    control pause 0
    assert_counts "$FAULTS"
    assert_equal "$(count_states '"counting"') $(value papi.attached.missed)" "$counting $((200 - counting))"

    rmdir "$CGROUP_FOLDER"/{1..100}
    # shellcheck disable=SC2317 # eventually calls it
    all_count() { assert_equal "$(count_states '"counting"')$(value papi.control.problems)" 100; }
    eventually all_count
    (in_cgroup 200 "$BUILD/workload" faults "${CPUS[0]}" 100000)
    assert_near "$(value $OF_CGROUP "$CGROUP/200")" 100000 1
}

@test "a cgroup that found no descriptors counts when the limit is raised" {
    need_cgroups
    ATTRIBUTION=perf pmcd_start
    control enable page-faults
    control attach "$CGROUP/*"
    # Enough to find the cgroup, but not to count it. How many the agent inherits depends on who starts the tests.
    prlimit --pid "$AGENT_PID" --nofile=$(($(open_descriptors) + 2)):
    mkdir "$CGROUP_FOLDER/a"
    assert_like "$(value papi.attached.cgroups)" '*out of file descriptors*'
    prlimit --pid "$AGENT_PID" --nofile="$(ulimit -Hn)":
    eventually assert_value papi.attached.cgroups counting
}

# bats test_tags=once
@test "200 events on 5,000 threads are refused at the limit on counters, as an attach and as an enable" {
    local counters
    with_tracefs
    ATTRIBUTION=perf pmcd_start
    start_family 5000 "$BUILD/workload" faults "${CPUS[0]}" 1
    control enable cs
    control pause 1
    control enable "$(tracepoints 200)"
    assert_refused attach "$FAMILY" 'No space left' "process $FAMILY: more than 262144 counters*"
    control reset 1
    control pause 0
    control enable cs
    control attach "$FAMILY"
    eventually assert_value papi.attached.processes counting
    counters=$(open_counters)
    assert_refused enable "$(tracepoints 200)" 'No space left' 'more than 262144 counters*'
    assert_equal "$(open_counters) $(value papi.attached.processes)" "$counters counting"
}

# bats test_tags=once
@test "a reset takes effect at once when closing outlasts the request" {
    local tracer shell=$BASHPID
    ATTRIBUTION=perf pmcd_start
    control enable page-faults
    start_family 100 "$BUILD/workload" faults "${CPUS[0]}" 1
    control attach "$FAMILY $shell"
    make_faults 100000
    strace -qq -o /dev/null -e trace=close -e inject=close:delay_enter=30000 -p "$AGENT_PID" 3>&- &
    tracer=$!
    eventually grep -q 'TracerPid:.[1-9]' "/proc/$AGENT_PID/status"
    control reset 1
    assert_between "$(open_counters)" 20 200
    kill -STOP "$AGENT_PID"
    kill "$tracer"
    wait "$tracer" || true
    kill -CONT "$AGENT_PID"
    control enable page-faults
    eventually assert_counts papi.process.perf.PAGE.FAULTS $shell
    assert_between "$(value papi.process.perf.PAGE.FAULTS $shell)" 0 50000
}

# bats test_tags=once,targets
@test "a fetch of 16,000 copies for 2,000 cgroups is refused, and one of 2,000 paths is detached" {
    need_cgroups
    (($(ulimit -Hn) > 4100 * ${#CPUS[@]})) || skip "the hard limit on descriptors is too low"
    mkdir "$CGROUP_FOLDER"/{1..2000}
    pmcd_start
    control enable page-faults
    control attach "$(seq -f "$CGROUP/%g" 1000)"
    control attach "$(seq -f "$CGROUP/%g" 1001 2000)"
    assert_like "$("$BUILD/pry" "127.0.0.1:$PMCD_PORT" copies 16000 $OF_CGROUP)" "$NO_PERMISSION*"
    assert_like "$("$BUILD/pry" local: copies 16000 $OF_CGROUP)" 'Result size exceeded*'
    assert_between "$(awk '/^VmPeak:/ { print $2 }' "/proc/$AGENT_PID/status")" 0 200000
    control detach "$CGROUP/7"
    all_count() { assert_equal "$(count_states '"counting"')" 1999; }
    eventually all_count
}

# bats test_tags=once
@test "at exit the agent leaves the slow closing of its tracepoints to a child" {
    local agent
    with_tracefs
    pmcd_start
    control enable "$(tracepoints 60)"
    agent=$AGENT_PID
    strace -qq -T -e trace=close -o "$WORK/calls" -p "$agent" 3>&- &
    eventually grep -q 'TracerPid:.[1-9]' "/proc/$agent/status"
    pmcd_stop
    wait $!
    # It would have been killed by pmcd before it came to the last of them.
    assert_between "$(grep -c '^close' "$WORK/calls")" $((60 * (${#CPUS[@]} + 1))) 1e6
}

# bats test_tags=once
@test "memory goes back after a storm of overflows" {
    local memory
    pmcd_start
    assert_has_number papi.available.num_counters
    memory=$(resident_kb)
    outrun_a_follower page-faults=1,minor-faults=1,page-faults:u=1,minor-faults:u=1 17000
    control reset 1
    has_shrunk() { assert_between "$(resident_kb)" 0 $((memory + 1024)); }
    eventually has_shrunk
}
