# shellcheck shell=bash
# What 100 enables and disables of another event cost a running counter. The truth is one cycle in each
# nanosecond of the kernel's cpu-clock, which runs beside it and is never on the PMU.
pmcd_start
control enable TOT_CYC,perf::CPU-CLOCK

count_during papi.system.{TOT_CYC,perf.CPU.CLOCK} -- bash -ec '
    for _ in {1..100}; do
        pmstore papi.control.enable TOT_INS
        pmstore papi.control.disable TOT_INS
    done >/dev/null'

figure "across 100 enables and disables, a running counter reads $(calculate "${COUNTED[0]} / ${COUNTED[1]}") of the truth"
if [[ $ENGINE == perf ]]; then
    assert_near "${COUNTED[0]}" "${COUNTED[1]}" 0.1
    assert_equal "$(pminfo -f papi.event.time_{enabled,running} | awk '/TOT_CYC/ { print $NF }' | uniq | wc -l)" 1
else
    assert_near "${COUNTED[0]}" "${COUNTED[1]}" 3
fi
