#!/usr/bin/env bats
# Weighted sums in the config's [events].
# shellcheck source=qa/e2e/helper.bash
. "$BATS_TEST_DIRNAME/helper.bash"

# bats test_tags=targets
@test "fault_bytes is 4096 times the faults, for the machine and a process, on the counters of its operands" {
    define 'fault_bytes = 4096 * minor-faults + 4096 * major-faults'
    pmcd_start
    control enable minor-faults,major-faults
    before=$(open_counters)
    control enable fault_bytes
    assert_equal "$(open_counters)" "$before"
    count_faults 100000 papi.system.{fault_bytes,perf.MINOR.FAULTS,perf.MAJOR.FAULTS}
    assert_equal "${COUNTED[0]}" $((4096 * (COUNTED[1] + COUNTED[2])))
    assert_between "${COUNTED[0]}" $((4096 * 100000)) $((4096 * MACHINE_FAULTS))

    start_family 1 "$BUILD/workload" faults "${CPUS[0]}" 25000
    control attach "$FAMILY"
    finish_family "$FAMILY"
    assert_near "$(value papi.process.fault_bytes)" '4096 * 100000' 1
    assert_like "$(pminfo -dT papi.system.fault_bytes)" '*64-bit unsigned*it is 4096 * perf.MINOR.FAULTS + 4096 * perf.MAJOR.FAULTS.*'
    assert_equal "$(value papi.available.groups fault_bytes)" '4096 * perf.MINOR.FAULTS + 4096 * perf.MAJOR.FAULTS'
    assert_refused overflow fault_bytes=100000 "$NOT_SUPPORTED" '*is a formula*'
}

@test "sums nest, take alternatives, modes and fractions, and add tracepoints to other events" {
    with_tracefs
    define 'calls = syscalls:sys_enter_getsid * 3 - syscalls:sys_exit_getsid' 'none = NO_SUCH + cs | 2 * calls + emulation-faults' \
        'half = 0.25 * CALLS' 'twice = page-faults + page-faults'
    pmcd_start
    control enable 'calls none half twice:u page-faults:u'
    count_during papi.system.{calls,none,half,twice__u,perf.PAGE.FAULTS__u} -- "$BUILD/workload" getsid "${CPUS[0]}" 1001
    assert_equal "${COUNTED[*]:0:4}" "2002 4004 500.500000000 $((2 * COUNTED[4]))"
    assert_refused enable none:u "$NOT_SUPPORTED" '*a tracepoint is hit in the kernel'
    control reset 1
    eventually holds_no_counter
}

@test "a difference never falls, and rises again once it has made up for what it lost" {
    with_tracefs
    define 'whole = page-faults - 100 * syscalls:sys_enter_getsid' 'part = 0.3 * whole'
    pmcd_start
    control enable whole,part
    count_during papi.percpu.{whole,part} -- "$BUILD/workload" getsid "${CPUS[0]}" 1000
    assert_equal "${COUNTED[0]} ${COUNTED[${#CPUS[@]}]}" '0 0.000000000'
    count_during papi.percpu.whole -- "$BUILD/workload" faults "${CPUS[0]}" 20000
    assert_equal "${COUNTED[0]}" 0
    count_faults 200000 papi.percpu.whole
    assert_between "${COUNTED[0]}" 120000 "$MACHINE_FAULTS"
}

@test "a bad sum is a problem that names its line and its cause, and the other lines apply" {
    local i faults=(
        'cs + cpu-clock' 'perf.CS is in counts and perf.CPU.CLOCK is in ns*same units'
        'cycles - task-clock' '*same units'
        '2 * bad2 + cs' 'bad2 refers to itself*'
        'cs + 2 * page-fauts' "'page-fauts' is not an event; the nearest name is perf.PAGE.FAULTS"
        'cycles + nothing_of_the_kind' "'nothing_of_the_kind' is not an event*"
        'cs + os' 'os is a group*'
        'cs * faults' '*times an event is no counter*'
        'cs / 2' 'a sum cannot divide*'
        'cs + 1' "the number '1' multiplies no event*"
        'cs +' 'the sum ends in an operator*'
        'cs + faults migrations' "'migrations' has no operator before it*"
        '4096*faults' '*spaces around each operator*'
        '2 * (cs + faults)' '*no parentheses'
        '0 * cs' 'a weight is from*'
        '1e99 * cs' 'a weight is from*'
        'cs - 2 * cs' '*can never be more than 0*'
        '!cs + faults' 'a sum is a counter*'
        'cs + faults | cs faults' '*a sum in one alternative and a group in another*'
        'sched:* + cs' '*is not one event*'
        "$(printf 'cs + %.0s' {1..32})cs" 'a sum has at most 32 events'
    )
    define
    for ((i = 0; i < ${#faults[@]} / 2; i++)); do echo "bad$i = ${faults[2 * i]}"; done >>"$CONFIG"
    echo 'good = cs + faults' >>"$CONFIG"
    pmcd_start
    for ((i = 0; i < ${#faults[@]} / 2; i++)); do
        assert_like "$(value papi.control.problems $((i + 1)))" "*papi.conf' line $((i + 2)): ${faults[2 * i + 1]}"
    done
    control enable good
    assert_counts papi.system.good
    run -1 "$BUILD/pmdapapi" --check
}

@test "a sum of uncore events keeps their units, and takes no event of a CPU" {
    fake_sysfs "${CPUS[0]}"
    fake_boxes 2
    fake_pmu box 1 cpumask=0 events/ticks=event=2
    define 'traffic = imc/cas_count_read/ + imc/cas_count_write/' 'mixed = box/ticks/ + cs' 'less = box/ticks/ - imc/clockticks/' \
        'units = box/ticks/ + imc/cas_count_read/'
    echo event=0x02 | tee "$WORK"/sys/bus/event_source/devices/uncore_imc_?/events/clockticks
    pmcd_start
    control enable traffic,memory,page-faults
    count_faults 10000 papi.system.{traffic,memory_read_bytes,perf.PAGE.FAULTS}
    assert_equal "${COUNTED[*]:0:2}" "$((256 * COUNTED[2])) $((128 * COUNTED[2]))"
    assert_like "$(pminfo -d papi.system.traffic)" '*Units: byte'
    assert_like "$(pminfo -f papi.control.problems)" '*line 3: *on each socket*line 4: *different uncore PMUs*line 5: *is in bytes*'
}
