#!/usr/bin/env bats
# papi.perthread, and the verbs that show threads.
# shellcheck source=qa/e2e/helper.bash
. "$BATS_TEST_DIRNAME/helper.bash"

PERTHREAD=papi.perthread.perf.PAGE.FAULTS

is_unloaded() {
    [[ -z $(find "/proc/$AGENT_PID/fd" -lname '*bpf*') && -z $(value papi.control.attach) ]]
}

@test "threads:PID counts each thread of that process alone, also across a restart, and leaves nothing loaded" {
    local other
    pmcd_start
    need_bpf
    start_family 1 "$BUILD/workload" faults "${CPUS[0]}" 1000
    other=$FAMILY
    start_family 2 "$BUILD/workload" faults "${CPUS[0]}" 5000
    control enable page-faults
    control attach "Threads:$FAMILY"
    assert_refused attach "threads:$other threads:x" "$BAD_INPUT" '*needs a PID right after the colon'
    assert_refused detach "threads:$other" 'No such file' '*is not attached'
    pmcd_stop
    pmcd_resume
    assert_value papi.control.attach "threads:$FAMILY"
    assert_equal "$(label $PERTHREAD pid) $(label $PERTHREAD thread) $(values $PERTHREAD | wc -l)" "$FAMILY workload 3"

    # The main thread, two that were there, and a new one; but not the child.
    finish_family "$FAMILY" "$other"
    assert_equal "$(values $PERTHREAD | awk '{ print int($2 / 100) }' | xargs)" '50 50 50 50'
    eventually is_unloaded
    assert_equal "$(values papi.attached.perthread_code | awk '{ print $2 }' | xargs)" '9 9 9 9'
    assert_like "$(instances $PERTHREAD)" "*$(printf %06d "$FAMILY") workload*"
    control detach "threads:$FAMILY"
    assert_equal "$(instances $PERTHREAD)" ''
}

@test "stat --threads has each short-lived thread by its name, and they add up to the process" {
    with_tracefs
    pmcd_start
    need_bpf
    papi stat --threads -j -o "$WORK/report" -e "$CALLS,task-clock" "$BUILD/calls" threads 300 $'a"\e;b'
    assert_equal "$(jq -c '[.threads[] | [.name, .events[0].count]] | unique' "$WORK/report")" '[["a%22%1B;b",10],["calls",0]]'
    assert_equal "$(jq '.events[0].count == 10 * (.threads | length - 1)' "$WORK/report")" true
    assert_near "$(jq '[.threads[].events[1].count] | add' "$WORK/report")" "$(jq '.events[1].count' "$WORK/report")" 1

    start_beside "$BUILD/calls" threads 100000
    eventually grep -qx calls "/proc/$BESIDE/comm"
    kill -STOP "$BESIDE"
    # It stands still during the fetches, which take a moment with thousands of threads.
    papi stat --threads -j -o "$WORK/report" -e task-clock -p "$BESIDE" sh -c "kill -CONT $BESIDE; sleep 0.2; kill -STOP $BESIDE; sleep 0.02"
    kill -CONT "$BESIDE"
    assert_near "$(jq '[.threads[].events[0].count] | add' "$WORK/report")" "$(jq '.events[0].count' "$WORK/report")" 1
    run -0 papi stat --threads -e page-faults sh -c "$BUILD/workload faults ${CPUS[0]} 5000; :"
    assert_like "$output" '*TID +( )thread*+([0-9]) sh*The threads lack 9?% of page-faults: that is in child processes*'
}

# bats test_tags=once
@test "a thread or process gets no row of an earlier one whose end the kernel did not trace" {
    with_tracefs
    add_prelude "export LD_PRELOAD=$BUILD/unseen_ends.so"
    pmcd_start
    need_bpf
    papi stat --threads -j -o "$WORK/report" -e "$CALLS" "$BUILD/calls" threads 300
    assert_equal "$(jq -c '[.threads[].events[0].count] | unique' "$WORK/report")" '[0,10]'
    assert_equal "$(jq '.events[0].count == 10 * (.threads | length - 1)' "$WORK/report")" true

    control enable "$CALLS"
    control attach processes
    for _ in {1..50}; do "$BUILD/workload" getsid "${CPUS[0]}" 10; done
    assert_equal "$(values "papi.perproc.$CALLS" | grep -c ' 10 .* workload$')" 50
}

# bats test_tags=once
@test "threads:PID ends with its process though the kernel traces no end, whichever thread exits last" {
    add_prelude "export LD_PRELOAD=$BUILD/unseen_ends.so"
    pmcd_start
    need_bpf
    control enable page-faults
    start_family 2 "$BUILD/workload" faults "${CPUS[0]}" 5000
    control attach "threads:$FAMILY"
    finish_family "$FAMILY"
    eventually is_unloaded
    assert_equal "$(values $PERTHREAD | awk '{ print int($2 / 100) }' | xargs)" '50 50 50 50'
    control detach "threads:$FAMILY"

    # On one CPU the main thread dies first, as the signal is for it.
    start_family 2 taskset -c "${CPUS[0]}" "$BUILD/workload" faults "${CPUS[0]}" 5000
    control attach "threads:$FAMILY"
    kill "$FAMILY"
    eventually is_unloaded
    assert_equal "$(values papi.attached.perthread_code | awk '{ print $2 }' | xargs)" '9 9 9'
}

@test "top --threads shows one process's threads, and only a controller sees what a client has turned on" {
    printf '[access]\nread = nobody\n' >"$CONFIG"
    pmcd_start
    need_bpf
    start_beside "$BUILD/calls" leaf 100000
    control attach "threads:$BESIDE"
    start_beside "$BUILD/calls" threads 100000 worker
    start_ready "$BUILD/pcp-papi" top --threads -p "$BESIDE" -t 0.1 -r 1000 --json
    assert_equal "$(head -n1 "$WORK/ready" | jq -c '[.rows[] | select(.name == "calls" and .tid <= '"$BESIDE"').tid], any(.rows[]; .name == "worker")' | xargs)" "[$BESIDE] true"
    assert_equal "$(as_user nobody pminfo -f papi.attached.perthread_pid | grep -c value)" 1
    run -1 as_user nobody "$(public pcp-papi)" top --threads -p "$BESIDE"
    assert_like "$output" '*are not being counted, and no permission*'
    run -2 papi top --threads
    kill "$BESIDE"
    wait "$READY"
}

# bats test_tags=once,beside
@test "without BPF, threads are refused with the reason" {
    ATTRIBUTION=perf pmcd_start
    assert_refused attach "threads:$$" "$NOT_SUPPORTED" 'only BPF can count each thread, and the config has attribution = perf'
    run -125 papi stat --threads true
}
