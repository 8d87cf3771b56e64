#!/usr/bin/env bats
# shellcheck source=qa/e2e/helper.bash
. "$BATS_TEST_DIRNAME/helper.bash"
# A count of the whole machine takes in whatever else runs on it.
export BATS_TEST_RETRIES=2

CALLS=perf.syscalls__sys_enter_getsid

# A memory controller that the kernel says to read on these CPUs. It counts their page faults.
start_with_uncore() {
    local pmu=$WORK/sys/bus/event_source/devices/uncore_imc_0
    need_x86
    mkdir -p "$pmu" "$WORK"/sys/devices/{system,uncore_imc_0}
    echo 4242 >"$pmu/type"
    echo 4 >"$pmu/perf_event_mux_interval_ms"
    echo "$1" >"$pmu/cpumask"
    AGENT_PRELUDE="export LIBPFM_FORCE_PMU=skx_unc_imc0 LD_PRELOAD=$BUILD/fake_pmu.so"
    with_mounts "mount --bind /sys/devices/system $WORK/sys/devices/system; mount --rbind $WORK/sys /sys"
    pmcd_start
    control enable skx_unc_imc0::UNC_M_CAS_COUNT:RD
}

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

@test "an uncore event is read only on the CPU that its cpumask names" {
    local event=skx_unc_imc0.UNC_M_CAS_COUNT__RD
    need_two_cpus
    start_with_uncore "${CPUS[1]}"
    assert_equal "$(instances papi.percpu.$event) $(open_counters)" "cpu${CPUS[1]} 1"
    count_during papi.system.$event -- "$BUILD/workload" faults "${CPUS[1]}" 100000
    assert_near "${COUNTED[0]}" 101500 1.5
    assert_like "$(pminfo papi.process.$event 2>&1)" '*Unknown metric name*'
    assert_refused overflow $event=100000 "$NOT_SUPPORTED" '*does not happen in a process*'
}

@test "the sockets of an uncore event add up" {
    local event=skx_unc_imc0.UNC_M_CAS_COUNT__RD
    need_two_cpus
    start_with_uncore "${CPUS[0]},${CPUS[1]}"
    count_during papi.{system,percpu}.$event -- "$BUILD/workload" faults "${CPUS[1]}" 100000
    assert_equal "${#COUNTED[@]} ${COUNTED[0]}" "3 $((COUNTED[1] + COUNTED[2]))"
}
