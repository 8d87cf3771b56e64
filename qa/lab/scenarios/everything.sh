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
