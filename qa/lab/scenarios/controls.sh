# shellcheck shell=bash
# Pause and the multiplex switch.
pmcd_start
control enable TOT_CYC,TOT_INS:u
assert_no_fall papi.system.TOT_CYC

control multiplex 0
assert_no_fall papi.system.TOT_CYC
assert_refused enable "${IDLE[*]:0:6}" "$NO_ROOM" '*need 8 hardware counters*'
assert_equal "$(value papi.control.enable)" TOT_CYC,TOT_INS__u
control enable "${IDLE[*]:0:5} perf::PAGE-FAULTS"
assert_equal "$(share TOT_CYC)" 1.0000

control multiplex 1
control enable "${IDLE[*]}"
assert_no_fall papi.system.TOT_CYC
assert_refused multiplex 0 "$NO_ROOM" '*need 12 hardware counters*'
assert_like "$(value papi.control.status)" 'Papi is running, has multiplexing enabled, TOT_CYC(-1): [0-9]*'
assert_no_fall papi.system.TOT_CYC

# The number of perf's seven events that ran all the time: it adds a percentage to the others.
perf_runs_whole() {
    perf stat -a -x, -e "cycles$(printf ',instructions%.0s' 1 2 3 4 5 6)" -- sleep 0.2 2>&1 | grep -c ',100.00,' || true
}
assert_between "$(perf_runs_whole)" 0 6

enabled=$(value papi.control.enable)
assert_no_fall papi.system.TOT_CYC
control pause 1
assert_equal "$(open_counters)" 0
assert_equal "$(perf_runs_whole)" 7
assert_equal "$(value papi.system.TOT_CYC)" ''
assert_equal "$(value papi.event.state TOT_CYC)" paused
sleep 100
control pause 0
sleep 0.1
assert_equal "$(value papi.control.enable)" "$enabled"
# It goes on from its total, without the 1e11 cycles of the pause.
assert_between "$(value papi.system.TOT_CYC)" "${HIGHEST[papi.system.TOT_CYC]}" $((${HIGHEST[papi.system.TOT_CYC]} + 2000000000))

control disable "${IDLE[*]}"
control multiplex 0
assert_no_fall papi.system.TOT_CYC
assert_equal "$(share TOT_CYC)" 1.0000

# A resume always works. Beside another tool, the events then take turns.
control enable "${IDLE[*]:0:5}"
control pause 1
assert_refused enable "${IDLE[5]}" "$NO_ROOM" '*need 8 hardware counters*'
hold_counters 1
control pause 0
sleep 1
assert_between "$(share TOT_CYC)" 0.3 0.95
control multiplex 1
assert_refused multiplex 0 "$NO_ROOM" '*another tool holds counters*'
release_counters
control multiplex 0
assert_equal "$(share TOT_CYC)" 1.0000
assert_no_fall papi.system.TOT_CYC

# A fetch that starts an event gets a value even when the event must queue.
control multiplex 1
control enable "${IDLE[*]}"
control auto_enable 5
assert_has_number papi.system.TOT_CYC__k
