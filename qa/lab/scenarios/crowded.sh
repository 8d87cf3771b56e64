# shellcheck shell=bash
# Another tool pins counters, as the NMI watchdog does.
pmcd_start
seven="TOT_CYC ${IDLE[*]:0:6}"

# The kernel accepts these seven as a group, and beside the other tool never runs it.
hold_counters 1
control enable "$seven"
sleep 1
assert_equal "$(instances papi.event.state)" "$seven"
assert_equal "$(pminfo -f papi.event.state | grep -c '"counting')" 7
assert_between "$(share TOT_CYC)" 0.4 0.95

# With multiplexing off, what does not fit beside the other tool is refused.
control reset 1
control multiplex 0
control enable "${IDLE[*]:0:5}"
assert_refused enable "${IDLE[5]}" "$NO_ROOM" '*another tool holds counters*'
assert_equal "$(instances papi.event.state)" "${IDLE[*]:0:5}"
assert_equal "$(share "${IDLE[0]}")" 1.0000
release_counters

# A group that has run is split too, when the other tool comes later.
control reset 1
control multiplex 1
control enable "$seven"
sleep 0.2
hold_counters 1
for _ in 1 2 3; do
    value papi.system.TOT_CYC >/dev/null
    sleep 0.5
done
assert_counts papi.system.TOT_CYC
release_counters

# With every counter taken there is no value, never a 0, and the state says why.
control reset 1
control enable TOT_INS
assert_counts papi.system.TOT_INS
hold_counters 6
control enable LD_INS
value papi.system.TOT_INS >/dev/null
sleep 0.5
for event in TOT_INS LD_INS; do
    assert_equal "$(value papi.system.$event)$(value papi.percpu.$event)" ''
    assert_like "$(value papi.event.state $event)" 'gets no time on the PMU of cpu0*'
done
assert_like "$(value papi.control.status)" '*TOT_INS(-1): no value*'
release_counters
sleep 0.1
assert_counts papi.system.TOT_INS

# Crowding that is over must not go on to inflate the counts, as scaling by the lifetime share would.
control enable TOT_CYC,perf::CPU-CLOCK
count_loop 0 200000000 papi.system.TOT_INS papi.system.TOT_CYC papi.system.perf.CPU.CLOCK
assert_near "${COUNTED[0]}" 2e8 2
assert_near "${COUNTED[1]}" "${COUNTED[2]}" 1
