# shellcheck shell=bash
# With CPU=adl SMP=4. The even CPUs are P cores, and the odd ones E cores.
pmcd_start
control enable 'ipc branch cpu-clock'
eventually all_count
measure 3 papi.percpu.{TOT_INS,TOT_CYC,BR_INS}
truths=("$INSTRUCTION_RATE" "$CYCLE_RATE" "$BRANCH_RATE")
assert_equal ${#RATES[@]} 12
for i in "${!RATES[@]}"; do assert_near "${RATES[i]}" "${truths[i / 4]} * (1 + $i % 4 / 10)" 1; done

# The E cores have no event for loads that miss L1. It leads its group on the P cores only.
control enable L1-dcache-load-misses,TOT_INS
assert_equal "$(instances papi.percpu.perf.L1.DCACHE.LOAD.MISSES)" 'cpu0 cpu2'
assert_like "$(pminfo -T papi.system.perf.L1.DCACHE.LOAD.MISSES)" '*Only the cpu_core cores*'
measure 2 papi.system.TOT_INS
assert_near "${RATES[0]}" "$INSTRUCTION_RATE * 4.6" 1

control attach $$
assert_equal "$(value papi.process.TOT_INS)" ''
assert_like "$(value papi.attached.processes)" '*kinds of core; attach its cgroup instead'
assert_counts papi.process.perf.CPU.CLOCK
