#!/usr/bin/env bats
# bats file_tags=targets
# shellcheck source=qa/e2e/helper.bash
. "$BATS_TEST_DIRNAME/helper.bash"

OF_CGROUP=papi.cgroup.perf.PAGE.FAULTS

start_counting() {
    need_cgroups
    pmcd_start
    control enable page-faults
}

holds_descriptors() {
    assert_equal "$(open_descriptors)" "$1"
}

@test "a cgroup made after the attach counts within 100 ms, with its descendants and no stranger" {
    local stranger
    start_counting
    control attach "$CGROUP/job*"
    mkdir -p "$CGROUP_FOLDER"/{job1/step,other}
    start_family 1 in_cgroup other "$BUILD/workload" faults "${CPUS[-1]}" 25000
    stranger=$FAMILY
    sleep 0.1
    start_family 1 in_cgroup job1/step "$BUILD/workload" faults "${CPUS[0]}" 25000
    finish_family "$FAMILY" "$stranger"
    echo "# the cgroup reads $(value $OF_CGROUP) faults" >&3
    assert_near "$(value $OF_CGROUP)" 100000 1
    assert_equal "$(instances $OF_CGROUP) $(label $OF_CGROUP cgroup)" "$CGROUP/job1 $CGROUP/job1"
}

# The agent watches the root too, where other tests make their cgroups.
# bats test_tags=alone
@test "watching for cgroups does not wake the agent" {
    local before
    start_counting
    control attach "$CGROUP/*/*"
    sleep 0.3
    before=$(grep ctxt_switches "/proc/$AGENT_PID/status")
    sleep 1.2
    assert_equal "$(grep ctxt_switches "/proc/$AGENT_PID/status")" "$before"
    mkdir -p "$CGROUP_FOLDER/user/job"
    assert_equal "$(instances papi.attached.cgroups)" "$CGROUP/user/job"
}

@test "a removed cgroup keeps its count and closes its descriptors, and goes on if it is made again" {
    local descriptors total
    start_counting
    control attach "$CGROUP/*"
    descriptors=$(open_descriptors)
    mkdir "$CGROUP_FOLDER/a"
    assert_equal "$(value $OF_CGROUP)" 0
    (in_cgroup a "$BUILD/workload" faults "${CPUS[0]}" 100000)
    rmdir "$CGROUP_FOLDER/a"
    eventually holds_descriptors "$descriptors"
    total=$(value $OF_CGROUP)
    assert_near "$total" 100000 1
    assert_equal "$(value papi.attached.cgroups)" removed
    mkdir "$CGROUP_FOLDER/a"
    assert_equal "$(value papi.attached.cgroups) $(value $OF_CGROUP)" "counting $total"
}

@test "the config attaches, and a cgroup's instance id is the same after a restart" {
    local first
    need_cgroups
    mkdir "$CGROUP_FOLDER"/{b,c}
    printf '[start]\nevents = page-faults\nattach = %s/*, /not/yet\n' "$CGROUP" >"$CONFIG"
    pmcd_start
    first=$(pminfo -f $OF_CGROUP | grep '/c"')
    assert_clean_exit
    mkdir "$CGROUP_FOLDER/a"
    pmcd_start
    assert_equal "$(pminfo -f $OF_CGROUP | grep '/c"')$(value papi.control.problems)" "${first:?}"
    assert_equal "$(value papi.control.attach)" "$CGROUP/*,/not/yet"
}

@test "a missing path is refused, and detach takes what was attached" {
    local descriptors
    start_counting
    descriptors=$(open_descriptors)
    mkdir "$CGROUP_FOLDER/a"
    assert_refused attach "$CGROUP/a $CGROUP/b" 'No such file' "there is no cgroup '$CGROUP/b'*"
    assert_refused attach "$CGROUP/../.." "$BAD_INPUT" '*..*'
    eventually holds_descriptors "$descriptors"
    control attach "$CGROUP_FOLDER/*/"
    assert_refused detach "$CGROUP/a" 'No such file' '*is attached only through*'
    control detach "$CGROUP/*"
    assert_equal "$(instances $OF_CGROUP)$(value papi.control.attach)" ''
    eventually holds_descriptors "$descriptors"
}

@test "a name with quotes, spaces and invalid UTF-8 stays text, and can be stored as it is shown" {
    local shown='a%22b%20c%2C\x2d%FF%09%27'
    start_counting
    mkdir "$CGROUP_FOLDER/"$'a"b c,\\x2d\xff\t\''
    control attach "$CGROUP/$shown"
    assert_equal "$(value $OF_CGROUP "$CGROUP/$shown") $(label $OF_CGROUP cgroup)" "0 $CGROUP/$shown"
    assert_refused attach $'/no\x1bc\xff' 'No such file' '+([ -~])'
}

@test "the eventset engine says why it counts no cgroup" {
    printf '[agent]\nengine = eventset\n' >"$CONFIG"
    pmcd_start
    assert_refused attach '/*' "$NOT_SUPPORTED" '*PAPI knows no cgroups; set engine = perf'
}

# bats test_tags=once
@test "a glob that outgrows the limit shows it, and a store past the limit fails whole" {
    local descriptors
    need_cgroups
    pmcd_start
    (($(ulimit -Hn) > 5000)) || skip "the hard limit on descriptors is below 5,000"
    control attach "$CGROUP/*"
    descriptors=$(open_descriptors)
    mkdir "$CGROUP_FOLDER"/{1..4100}
    eventually assert_value papi.attached.missed 4
    control detach "$CGROUP/*"
    assert_refused attach "$CGROUP/*" 'No space left' 'more than 4096 *'
    assert_between "$(open_descriptors)" 0 "$descriptors"
}

# bats test_tags=once
@test "2,000 short-lived cgroups leave no descriptor behind, and little memory while they stay" {
    local descriptors memory round
    start_counting
    control attach "$CGROUP/*"
    descriptors=$(open_descriptors) memory=$(resident_kb)
    for ((round = 0; round < 100; round++)); do
        mkdir "$CGROUP_FOLDER/$round."{1..20}
        assert_equal "$(value papi.attached.cgroups "$CGROUP/$round.20")" counting
        rmdir "$CGROUP_FOLDER/$round."{1..20}
    done
    assert_equal "$(pminfo -f papi.attached.cgroups | grep -c removed) $(open_descriptors)" "2000 $descriptors"
    assert_between "$(resident_kb)" 0 $((memory + 2500 + 100 * ${#CPUS[@]}))
}

@test "of 500 jobs of a few milliseconds, each has its full count, or without BPF says that it does not" {
    local full
    start_counting
    control attach "$CGROUP/*"
    "$BUILD/jobs" short 500 1000 "$CGROUP_FOLDER/job"
    values $OF_CGROUP | awk '$2 >= 1000 && $2 <= 1100 { print $1 }' >"$WORK/full"
    pminfo -f papi.attached.cgroups | sed -n 's/^ *inst \[\([0-9]*\) .*value "removed.*start was missed.*/\1/p' >"$WORK/marked"
    full=$(wc -l <"$WORK/full")
    echo "# $full jobs have their full count, and $(wc -l <"$WORK/marked") say that their start was missed" >&3
    assert_equal "$(sort -u "$WORK"/{full,marked} | wc -l)" 500
    ! uses_bpf || assert_equal "$full $(wc -l <"$WORK/marked") $(value papi.attached.missed)" '500 0 0'
}

@test "a cgroup that ran before the agent saw it has its count, or without BPF says that its start was missed" {
    start_counting
    control attach "$CGROUP/*"
    kill -STOP "$AGENT_PID"
    mkdir "$CGROUP_FOLDER"/{early,unused}
    (in_cgroup early "$BUILD/workload" faults "${CPUS[0]}" 100000)
    kill -CONT "$AGENT_PID"
    assert_equal "$(value papi.attached.cgroups "$CGROUP/unused")" counting
    if uses_bpf; then
        assert_equal "$(value papi.attached.cgroups "$CGROUP/early")" counting
        assert_near "$(value $OF_CGROUP "$CGROUP/early")" 100000 1
    else
        assert_like "$(value papi.attached.cgroups "$CGROUP/early")" 'counting, but its start was missed*'
    fi
}

# Another test's counters would keep those from being the last.
# bats test_tags=targets,alone
@test "a cgroup that ran while a CPU's last cgroup counters closed is not scaled up by the time that it idles there" {
    ((${#CPUS[@]} > 1)) || skip "it takes two CPUs"
    start_counting
    taskset -apc "${CPUS[1]}" "$AGENT_PID" >/dev/null
    mkdir "$CGROUP_FOLDER/a"
    control attach "$CGROUP/a"
    start_ready in_cgroup a taskset -c "${CPUS[0]}" "$BUILD/jobs" spin 1
    taskset -pc "${CPUS[1]}" $BASHPID >/dev/null
    control detach "$CGROUP/a"
    end_beside

    # The kernel adds that time at a read from the same CPU.
    taskset -apc "${CPUS[0]}" "$AGENT_PID" >/dev/null
    control attach "$CGROUP/a"
    (in_cgroup a "$BUILD/workload" faults "${CPUS[1]}" 100000)
    assert_near "$(value $OF_CGROUP)" 100000 1
    sleep 0.2
    assert_equal "$(value papi.attached.cgroups)" counting
}

@test "ancestors include their descendants, also removed ones" {
    start_counting
    mkdir -p "$CGROUP_FOLDER/a/b"
    control attach "$CGROUP $CGROUP/a/b"
    "$BUILD/jobs" short 10 10000 "$CGROUP_FOLDER/a/b/job"
    "$BUILD/jobs" short 10 10000 "$CGROUP_FOLDER/a/job"
    rmdir "$CGROUP_FOLDER"/a{/b,}
    assert_near "$(value $OF_CGROUP "$CGROUP/a/b")" 100000 1
    assert_near "$(value $OF_CGROUP "$CGROUP")" 200000 1
}

@test "the root cgroup includes the idle task" {
    need_whole_machine
    start_counting
    control enable cpu-clock
    control attach /
    count_during papi.{system,cgroup}.perf.CPU.CLOCK -- sleep 1
    assert_near "${COUNTED[1]}" "${COUNTED[0]}" 1
}

@test "a task takes no count along when it moves, or is moved while it runs" {
    # A sandbox may hide the switch back from init, so init must not get in before the move.
    local first=(chrt --fifo 1)
    "${first[@]}" true || first=()
    start_counting
    mkdir "$CGROUP_FOLDER"/{a,b,c,d}
    control attach "$CGROUP/*"
    "${first[@]}" "$BUILD/jobs" move 50000 "$CGROUP_FOLDER"/{a,b}
    assert_between "$(value $OF_CGROUP "$CGROUP/a")" 50000 50100
    assert_between "$(value $OF_CGROUP "$CGROUP/b")" 100000 100100

    control enable cpu-clock
    start_ready in_cgroup c taskset -c "${CPUS[-1]}" "$BUILD/jobs" spin 50000
    echo "$READY" >"$CGROUP_FOLDER/d/cgroup.procs"
    assert_between "$(value $OF_CGROUP "$CGROUP/c")" 50000 50500
    assert_between "$(value $OF_CGROUP "$CGROUP/d")" 0 10
    count_during papi.cgroup.perf.CPU.CLOCK -- sleep 0.2
    assert_equal "$(printf '%s\n' "${COUNTED[@]}" | grep -cvx 0)" 1
}
