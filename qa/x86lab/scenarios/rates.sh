# shellcheck shell=bash
# With CPU=skx or zen3: five groups take turns beside the NMI watchdog, and each event has its known rate on each CPU.

declare -A truth=([TOT_INS]=$INSTRUCTION_RATE [TOT_CYC]=$CYCLE_RATE [BR_INS]=$BRANCH_RATE)
perf_rates 0 cache-references cache-misses dTLB-loads dTLB-load-misses
truth+=([perf.CACHE.REFERENCES]=${PERF["cache-references"]} [perf.CACHE.MISSES]=${PERF["cache-misses"]}
    [perf.DTLB.LOADS]=${PERF["dTLB-loads"]} [perf.DTLB.LOAD.MISSES]=${PERF["dTLB-load-misses"]}
    [misses_dtlb]=${PERF["dTLB-load-misses"]} [misses_branch]=0.015)
if [[ $CPU == skx ]]; then
    perf_rates 0 r01c5 r0108 r0149 r0185 r{01,02,04,08,10,20,40,80}c7 r81d0 r82d0 r0151
    truth+=([L1_DCA]="${PERF[r81d0]} + ${PERF[r82d0]}" [L1_DCM]=${PERF[r0151]} [BR_MSP]=${PERF[r01c5]} [loads_retired]=${PERF[r81d0]}
        [TLB_DM]="${PERF[r0108]} + ${PERF[r0149]}" [TLB_IM]=${PERF[r0185]}
        [SP_OPS]="${PERF[r02c7]} + 4 * ${PERF[r08c7]} + 8 * ${PERF[r20c7]} + 16 * ${PERF[r80c7]}"
        [DP_OPS]="${PERF[r01c7]} + 2 * ${PERF[r04c7]} + 4 * ${PERF[r10c7]} + 8 * ${PERF[r40c7]}")
    truth[FP_OPS]="${truth[SP_OPS]} + ${truth[DP_OPS]}"
else
    perf_rates 0 re860 rff45 r0084 r0f85 r0f03
    truth+=([BR_MSP]=0.015 [L1_DCA]=1.5 [L1_DCM]=${PERF[re860]} [TLB_DM]=${PERF[rff45]}
        [TLB_IM]="${PERF[r0084]} + ${PERF[r0f85]}" [FP_OPS]=${PERF[r0f03]})
fi

pmcd_start
control enable 'ipc branch cache tlb flops'
events=("${!truth[@]}")
assert_equal "$(instances papi.event.state | xargs -n1 | sort)" "$(printf '%s\n' "${events[@]}" | sort)"
control enable cpu-clock
eventually all_count
assert_between "$(share BR_INS)" 0.05 0.9

measure 10 "${events[@]/#/papi.percpu.}"
for i in "${!RATES[@]}"; do
    event=${events[i / 2]}
    echo "$(calculate "${RATES[i]} / (${truth[$event]}) / (1 + $i % 2 / 10)") $event on cpu$((i % 2))"
done | sort -g | tee /tmp/ratios
read -r low _ </tmp/ratios
read -r high _ < <(tail -n1 /tmp/ratios)
figure "$CPU: the rates of ${#events[@]} events on 2 CPUs are $low to $high of the truth"
assert_near "$low" 1 2
assert_near "$high" 1 2

# PAPI maps a page of each counter exactly when it is going to use rdpmc, which reads the caller's own CPU.
assert_equal "$(grep -c perf_event "/proc/$AGENT_PID/maps")" 0
