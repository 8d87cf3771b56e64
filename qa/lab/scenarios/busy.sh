# shellcheck shell=bash
# 14 events on 7 counters while a loop keeps the CPU busy in user mode. SAMPLES sets the seconds.
events=("${INSTRUCTIONS[@]}" "${CYCLES[@]}" "${IDLE[@]:0:2}")
pmcd_start
control enable "${events[*]}"
assert_equal "$(open_counters)" 14
control enable TOT_INS:u,TOT_CYC:u
assert_between "$(share TOT_INS__u)" 0.3 0.6

"$BUILD/workload" instructions 0 1000000000000000 &
log_rates "${SAMPLES:-3}" "${events[@]}"
kill $!
assert_rates $((1000000000 >> ${SHIFT:-0})) TOT_INS perf_raw.r{1,2}0008
assert_rates 1e9 TOT_CYC perf_raw.r{1,2}0011

ratio=$(awk -v per_cycle=$((1 << ${SHIFT:-0})) '{ sum[$1] += $2 }
    END { printf "%.5f", sum["TOT_INS__u"] * per_cycle / sum["TOT_CYC__u"] }' "$RATES")
figure "user-mode TOT_INS / TOT_CYC is $ratio of the truth"
assert_near "$ratio" 1 0.5
