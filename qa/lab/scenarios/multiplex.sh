# shellcheck shell=bash
# 14 events on 7 counters, for 400 one-second samples. The guest idles, which takes no host time, so each
# event is a form of cycles: the truth is 1e9 a second. The PMU ignores a raw code's upper bits.
events=(TOT_CYC perf_raw.r{1,2,3,4,5,6,7,8,9,a,b,c,d}0011)
pmcd_start
control enable "${events[*]}"
assert_equal "$(open_counters)" 14
for event in TOT_CYC perf_raw.rc0011; do assert_between "$(share $event)" 0.45 0.55; done
log_rates 400 "${events[@]}"
assert_rates 1e9 "${events[@]}"
