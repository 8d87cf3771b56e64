# shellcheck shell=bash
# With COUNTERS general counters. The NMI watchdog holds the fixed one for cycles.
mapfile -t codes < <(seq -f 'r%02gb1' 1 $((COUNTERS + 1)))
fitting=("${codes[@]:0:COUNTERS}")

assert_none_takes_turns() {
    local half
    count_during papi.event.time_{enabled,running} -- sleep 1
    half=$((${#COUNTED[@]} / 2))
    assert_equal "${COUNTED[*]:half}" "${COUNTED[*]:0:half}"
}

pmcd_start
control multiplex 0
control enable "cpu-clock TOT_INS ${fitting[*]}"
assert_none_takes_turns
assert_refused enable "${codes[-1]}" "$NO_ROOM" '*keep papi.control.multiplex at 1'
# This would fit an empty PMU.
assert_refused enable TOT_CYC "$NO_ROOM" '*NMI watchdog*'
assert_none_takes_turns

control disable "${codes[0]}"
control enable TOT_CYC
assert_none_takes_turns
measure 2 papi.percpu.TOT_{INS,CYC}
assert_near "${RATES[0]}" "$INSTRUCTION_RATE" 1
assert_near "${RATES[2]}" "$CYCLE_RATE" 1

# A set that takes turns is refused, and is taken as soon as it fits.
control multiplex 1
control enable "${codes[0]}"
assert_refused multiplex 0 "$NO_ROOM" '*keep papi.control.multiplex at 1'
control disable TOT_CYC
control multiplex 0
assert_none_takes_turns
