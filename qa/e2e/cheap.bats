#!/usr/bin/env bats
# What counting asks of the other CPUs. The x86 lab counts the interrupts themselves.
# shellcheck source=qa/e2e/helper.bash
. "$BATS_TEST_DIRNAME/helper.bash"

# The reads of kernel counters, and the calls of BPF on a CPU, that a command makes the agent do.
reads_for() {
    strace -qq -y -e trace=read,bpf -o "$WORK/calls" -p "$AGENT_PID" 3>&- &
    eventually grep -q 'TracerPid:.[1-9]' "/proc/$AGENT_PID/status"
    "$@" >/dev/null
    kill $!
    wait $! || true
    grep -cE '\[perf_event]|BPF_PROG_TEST_RUN' "$WORK/calls" || true
}

@test "a fetch reads each group once, and only on the CPUs that it asks for" {
    pmcd_start
    control enable page-faults,context-switches
    control enable cpu-migrations
    # The first time, the agent tries BPF to find this out.
    value papi.available.attribution
    assert_equal "$(reads_for pminfo -f "$FAULTS" papi.system.perf.CONTEXT.SWITCHES papi.percpu.perf.PAGE.FAULTS)" ${#CPUS[@]}
    assert_equal "$(reads_for pmval -r -s 1 -i "cpu${CPUS[0]}" papi.percpu.perf.PAGE.FAULTS)" 1
    assert_equal "$(reads_for pminfo -f papi.control.enable papi.available)" 0
}

# bats test_tags=once
@test "a fetch makes one call for each CPU, however many groups and targets it asks for" {
    local events=(perf.{PAGE.FAULTS,CPU.CLOCK,CONTEXT.SWITCHES}) event
    need_cgroups
    pmcd_start
    need_bpf
    for event in "${events[@]}"; do control enable "$event"; done
    sleep 0.3
    assert_equal "$(reads_for "$BUILD/fetch_loop" 100 "${events[@]/#/papi.percpu.}")" $((100 * ${#CPUS[@]}))
    assert_counts_faults

    control attach "$CGROUP $BASHPID"
    sleep 0.3
    assert_equal "$(reads_for "$BUILD/fetch_loop" 100 "${events[@]/#/papi.cgroup.}" "${events[@]/#/papi.process.}" "${events[@]/#/papi.system.}")" \
        $((100 * ${#CPUS[@]}))
    control detach "$CGROUP $BASHPID"
    control reset 1
    assert_equal "$(find "/proc/$AGENT_PID/fd" -lname '*bpf*' | wc -l)" 0
}

# The sum of what has been added to the 24,576 rows that all CPUs share, from the agent's map of them.
in_shared_rows() {
    local range bytes=$((24576 * 64))
    while read -r range _; do
        ((0x${range#*-} - 0x${range%-*} < bytes || 0x${range#*-} - 0x${range%-*} >= 32768 * 64)) ||
            dd if="/proc/$AGENT_PID/mem" bs=64k iflag=skip_bytes,count_bytes skip=$((0x${range%-*})) count=$bytes status=none
    done < <(grep bpf-map "/proc/$AGENT_PID/maps") | od -An -tu8 -w8 | awk '{ sum += $1 } END { if (NR > 0) print sum + 0 }'
}

# bats test_tags=alone,once
@test "CPUs that switch between the same cgroups write to no row that they share, and the counts are all there" {
    local cpu switches=papi.cgroup.perf.CONTEXT.SWITCHES
    need_cgroups
    mkdir "$CGROUP_FOLDER"/{1,2}
    pmcd_start
    need_bpf
    control enable context-switches
    control attach "$CGROUP/*"
    for cpu in "${CPUS[@]:0:2}"; do taskset -c "$cpu" "$BUILD/jobs" switches 50000 "$CGROUP_FOLDER"/{1,2} >/dev/null; done
    assert_between "$(in_shared_rows)" 0 1000
    assert_near "$(($(value $switches "$CGROUP/1") + $(value $switches "$CGROUP/2")))" $((50000 * (${#CPUS[@]} > 1 ? 2 : 1))) 2
}
