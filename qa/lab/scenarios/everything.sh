# shellcheck shell=bash
# Every listed event at once.
pmcd_start
mapfile -t listed < <(pminfo papi.system)
assert_between ${#listed[@]} 100 1000
control enable "${listed[*]}"
sleep 2
pminfo -f papi.system >/tmp/values
assert_equal "$(grep -c ' value ' /tmp/values)" ${#listed[@]}
assert_equal "$(pminfo -t papi.system | grep -c ' \[..*\]$')" ${#listed[@]}
assert_equal "$(printf '%s\n' "${listed[@]}" | grep -cE '^[a-z]+(\.[A-Za-z][A-Za-z0-9_]*)+$')" ${#listed[@]}

control disable all
# Each of the others needs a turn.
sleep 2
assert_equal "$(value papi.system.TOT_INS)" ''
assert_counts papi.system.INST_RETIRED
control reset 1
assert_equal "$(open_counters)" 0

# The PMU says which of Arm's common events it has. A raw code is the user's own word.
assert_refused enable BR_MSP "$NOT_SUPPORTED" 'BR_MSP cannot be counted here: the PMU * says that it lacks the event *'
control enable perf_raw::r0010,inst_retired
sleep 0.3
assert_like "$(value papi.event.state perf_raw.r0010)" 'counting, but it has stayed at 0 *hypervisor may filter it*'
assert_equal "$(value papi.event.state INST_RETIRED)" counting
count_loop 0 200000000 "$(pminfo papi.system.pmu | grep -m1 inst_retired)" papi.system.INST_RETIRED
# The emulated CPUs share one count of instructions.
assert_between "${COUNTED[0]}" 2e8 $((${SMP:-1} * 240000000))
assert_equal "${COUNTED[0]}" "${COUNTED[1]}"
