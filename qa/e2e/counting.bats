#!/usr/bin/env bats
# shellcheck source=qa/e2e/helper.bash
. "$BATS_TEST_DIRNAME/helper.bash"

@test "300,000 faults of another process are in its CPU and in the total, as perf stat counts them" {
    local inside counted
    pmcd_start
    control enable perf::PAGE-FAULTS
    # One perf stat runs between the two fetches, and another around them.
    perf stat -a -A -x, -e page-faults -o "$WORK/around" -- "$BUILD/growth" papi.percpu.perf.PAGE.FAULTS "$FAULTS" -- \
        perf stat -a -A -x, -e page-faults -o "$WORK/inside" -- "$BUILD/workload" faults "${CPUS[-1]}" 300000 >"$WORK/growth"
    read -ra counted <"$WORK/growth"

    perf_count() { awk -F, "/^$2.*page-faults/"' { sum += $2 } END { print sum }' "$WORK/$1"; }
    assert_between "$(perf_count inside "CPU${CPUS[-1]},")" 300000 "${counted[-2]}"
    assert_between "${counted[-2]}" 300000 "$(perf_count around "CPU${CPUS[-1]},")"
    inside=$(perf_count inside CPU)
    assert_between "${counted[-1]}" "$inside" "$(perf_count around CPU)"
    echo "# the agent counts ${counted[-1]} faults, and perf stat $inside inside and $(perf_count around CPU) around it" >&3
}

@test "every listed event can be enabled, and has a value, help text and a legal name" {
    local metric
    pmcd_start
    assert_between "$(pminfo papi.system | wc -l)" 10 16000
    for metric in $(pminfo papi.system); do
        [[ $metric =~ ^papi(\.[A-Za-z][A-Za-z0-9_]*)+$ ]]
        control enable "$metric"
        eventually assert_has_number "$metric"
        assert_like "$(pminfo -t "$metric")" "$metric \[?*\]"
        control disable "$metric"
    done
    assert_equal "$(pminfo -T papi 2>&1 | grep -c '^Help:')" "$(pminfo papi | wc -l)"
}

@test "presets and their formulas give known counts" {
    need_papi_cpu_events
    use_software_presets
    pmcd_start
    assert_formulas
    assert_like "$(pminfo -T papi.system.FP_OPS)" '*Formula: perf::PAGE-FAULTS + 4 \* perf::MINOR-FAULTS*'
    assert_refused enable DP_OPS "$NOT_SUPPORTED" 'DP_OPS cannot be counted here*not a sum of counts*'
}

@test "user and kernel mode add up to the whole" {
    pmcd_start
    control enable page-faults,page-faults:u,page-faults:k
    count_faults 50000 "$FAULTS"{,__u,__k}
    assert_between "${COUNTED[1]}" 50000 "$MACHINE_FAULTS"
    assert_near $((COUNTED[1] + COUNTED[2])) "${COUNTED[0]}" 0.1
    assert_refused enable cpu-clock:u "$NOT_SUPPORTED" '*clocks do not tell user from kernel*'
}

@test "a clock is in nanoseconds, also when it joins running events" {
    pmcd_start
    control enable page-faults
    control enable cpu-clock
    assert_like "$(pminfo -d papi.percpu.perf.CPU.CLOCK)" '*64-bit unsigned int*counter*Units: nanosec*'
    count_during papi.system.perf.CPU.CLOCK papi.event.time_enabled -- sleep 0.3
    assert_near "${COUNTED[0]}" "${COUNTED[2]}" 10
}

@test "with no PMU, TOT_INS is not listed and says why it cannot count" {
    pmcd_start
    need_no_pmu
    assert_equal "$(pminfo papi.system | grep -c TOT_INS)" 0
    assert_refused enable TOT_INS "$NOT_SUPPORTED" 'TOT_INS cannot be counted here: the kernel offers no hardware PMU*'
    assert_refused enable all "$NOT_SUPPORTED" '*no hardware PMU*'
    assert_like "$(pminfo -ft papi.system.TOT_INS)" '*no hardware PMU*No value*'
}

@test "with no PMU, the eventset engine says why it cannot count" {
    printf '[agent]\nengine = eventset\n' >"$CONFIG"
    pmcd_start
    need_no_pmu
    assert_refused enable page-faults "$NOT_SUPPORTED" 'the eventset engine cannot count here*no hardware PMU*engine = perf'
}

@test "a total goes on after disable and pause, and only reset zeroes it" {
    with_tracefs
    pmcd_start
    control auto_enable 0
    control enable $CALLS
    call_getsid 1000
    control disable $CALLS
    assert_equal "$(value papi.system.$CALLS)$(instances papi.percpu.$CALLS)" ''
    call_getsid 200
    control enable $CALLS
    call_getsid 30
    control pause 1
    assert_equal "$(value papi.system.$CALLS) $(value papi.event.state)" ' paused'
    eventually holds_no_counter
    call_getsid 4
    control pause 0
    assert_value papi.system.$CALLS 1030

    control reset 1
    assert_equal "$(value papi.control.status)" 'Papi is stopped, has multiplexing enabled'
    control enable $CALLS
    assert_value papi.system.$CALLS 0
}

@test "enabling and disabling one event leaves another's counters alone" {
    pmcd_start
    control enable page-faults
    strace -qq -e trace=close,ioctl -o "$WORK/calls" -p "$AGENT_PID" 3>&- &
    local tracer=$! held
    held=$(find "/proc/$AGENT_PID/fd" -lname '*perf_event*' -printf '%f\n' | paste -sd'|')
    eventually grep -q 'TracerPid:.[1-9]' "/proc/$AGENT_PID/status"
    control enable context-switches
    control disable context-switches
    kill "$tracer"
    wait "$tracer" || true
    grep -q '^close' "$WORK/calls"
    assert_equal "$(grep -cE "^[a-z]+\(($held)[,)]" "$WORK/calls")" 0
}

@test "with nothing enabled the agent holds no counter and never wakes" {
    local before
    pmcd_start
    control enable page-faults
    control disable page-faults
    holds_no_counter
    sleep 0.3
    before=$(grep ctxt_switches "/proc/$AGENT_PID/status")
    sleep 2
    assert_equal "$(grep ctxt_switches "/proc/$AGENT_PID/status")" "$before"
}

@test "out of descriptors, a store fails whole and the running counters go on" {
    pmcd_start
    prlimit --pid "$AGENT_PID" --nofile=$(($(open_descriptors) + 4 + 4 * ${#CPUS[@]}))
    control enable page-faults
    assert_refused enable "$(printf '%s ' {page,minor,major}-faults:{u,k} {context-switches,cpu-migrations}{,:u,:k})" \
        'Too many open files' '*out of file descriptors*'
    assert_equal "$(value papi.control.enable) $(open_counters)" "perf.PAGE.FAULTS $((2 * ${#CPUS[@]}))"
    assert_counts_faults
}

@test "a CPU that sysfs no longer lists leaves, and returns with its total" {
    ((${#CPUS[@]} > 1)) || skip "it takes two CPUs"
    local second=cpu${CPUS[1]} each=papi.percpu.perf.PAGE.FAULTS before
    fake_sysfs "${CPUS[0]},${CPUS[1]}"
    pmcd_start
    before=$(kernel_count pgfault)
    control enable page-faults
    "$BUILD/workload" faults "${CPUS[1]}" 50000
    echo "${CPUS[0]}" >"$ONLINE_FILE"
    assert_equal "$(instances $each)" "cpu${CPUS[0]}"
    assert_between "$(value "$FAULTS")" 50000 $(($(kernel_count pgfault) - before))
    echo "${CPUS[0]},${CPUS[1]}" >"$ONLINE_FILE"
    assert_between "$(value $each "$second")" 50000 $(($(kernel_count pgfault) - before))
}

@test "pmlogger records as pcp, and pmval replays" {
    pmcd_start
    control enable page-faults
    record archive "$FAULTS" papi.percpu.perf.PAGE.FAULTS "$SWITCHES"
    assert_equal "$(value papi.control.status | grep -c SWITCHES)" 0
    assert_between "$(pmval -r -U "$WORK/log/archive" "$FAULTS" |
        awk '/^[0-9:.]+ +[0-9]+$/ { if (!count++) first = $2; last = $2 } END { print last - first }')" 20000 1e9
    assert_like "$(pminfo -a "$WORK/log/archive" -lt papi.percpu.perf.PAGE.FAULTS)" '*\[?*\]*"event":"perf::PAGE-FAULTS"*'
}
