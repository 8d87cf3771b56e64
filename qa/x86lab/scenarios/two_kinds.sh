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

# BPF follows a process from a P core to an E core.
taskset 1 "$BUILD/workload" visit 0 0 &
job=$!
control attach $job
for cpu in 0 1; do
    taskset -pc $cpu $job >/dev/null
    warm_up papi.process.TOT_INS
    count_during papi.process.{TOT_INS,perf.CPU.CLOCK} -- sleep 2
    assert_near "${COUNTED[0]}" "${COUNTED[1]} * $INSTRUCTION_RATE * (1 + $cpu / 10)" 2
done
kill $job
assert_clean_exit

ATTRIBUTION=perf pmcd_start
control enable TOT_INS,cpu-clock
control attach $$
assert_equal "$(value papi.process.TOT_INS)" ''
assert_like "$(value papi.attached.processes)" '*kinds of core; attach its cgroup instead'
assert_counts papi.process.perf.CPU.CLOCK
control reset 1
control detach $$

# A name of both kinds counts on both, each by its own code. A name or a code of one kind counts only there.
control enable 'topdown-retiring cpu-clock slots cpu_atom/event=0xc2/ cpu_core/cycles/ cpu_clk_unhalted.thread'
eventually all_count
measure 3 papi.percpu.{pmu.cpu.topdown_retiring,CPU_CLK_UNHALTED__THREAD}
truths=(6 '5 * 1.1' '6 * 1.2' '5 * 1.3' 2.5 '2.5 * 1.1' '2.5 * 1.2' '2.5 * 1.3')
for i in "${!truths[@]}"; do assert_near "${RATES[i]}" "${truths[i]}" 1; done
assert_equal "$(instances papi.percpu.pmu.cpu_core.slots)/$(instances papi.percpu.pmu.cpu_core.cycles)" 'cpu0 cpu2/cpu0 cpu2'
assert_equal "$(instances papi.percpu.pmu.cpu_atom.config_0xc2)" 'cpu1 cpu3'
assert_refused enable cpu/event=0xc2/ 'Bad input' '*name one PMU, such as cpu_atom*'
control reset 1
assert_every_sysfs_event_counts
assert_counters 12

# With only the P cores counted, the answers that the E cores lack are there too.
assert_clean_exit
echo 'cpus = 0,2' >>"$CONFIG"
pmcd_start
control enable flops,misses,topdown:u,cpu-clock
eventually all_count
assert_equal "$(instances papi.percpu.FP_OPS)/$(instances papi.percpu.misses_l1d)" 'cpu0 cpu2/cpu0 cpu2'
measure 3 papi.percpu.topdown_retiring__u
assert_near "${RATES[0]}" '6 * 0.75' 3
