# shellcheck shell=bash
# perf's names give the derived metrics their operands, and an event takes one counter on each of the 2 CPUs.
export PCP_DERIVED_CONFIG=$BUILD/derived.conf
pmcd_start
control enable cycles,instructions
assert_equal "$(open_counters)" 4
assert_equal "$(value papi.control.enable)/$(instances papi.event.state)" 'perf.CYCLES,perf.INSTRUCTIONS/perf.CYCLES perf.INSTRUCTIONS'
count_during papi.derived.ipc papi.system.{TOT_CYC,perf.CYCLES} -- sleep 1
assert_near "${COUNTED[0]}" 1.5 1
assert_near "${COUNTED[1]}" "${COUNTED[2]}" 0.001
assert_like "$(PATH=/usr/bin:$PATH pmrep -c "$SOURCE/etc/pmrep/hwpapi.conf" -s 2 :papi-stat | tail -n1)" '* 5+([0-9]) *7+([0-9]) *1.50 *'

control enable 'TOT_INS r003c cpu_clk_unhalted.thread'
assert_equal "$(open_counters)" 4
assert_no_fall papi.system.TOT_CYC

# TOT_INS is on in its own right now, and TOT_CYC for as long as any of its other names is.
control disable cycles,instructions,r003c
assert_counts papi.system.TOT_INS
assert_no_fall papi.system.TOT_CYC
control disable cpu_clk_unhalted.thread
assert_equal "$(value papi.system.TOT_CYC)/$(value papi.system.perf.INSTRUCTIONS)/$(open_counters)" //2
control enable cycles
assert_no_fall papi.system.TOT_CYC
control disable TOT_CYC
assert_equal "$(value papi.system.TOT_CYC)" ''
assert_counts papi.system.perf.CYCLES
