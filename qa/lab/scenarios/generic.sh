# shellcheck shell=bash
# With CPU=max or PARANOID=3, where PAPI switches off its CPU events.
pmcd_start
assert_equal "$(pmid papi.system.TOT_INS) $(pmid papi.percpu.TOT_CYC)" '426.8.50 426.9.59'
assert_like "$(pminfo -T papi.system.TOT_INS)" "*Formula: perf::INSTRUCTIONS*kernel's generic events, because PAPI has*"
assert_like "$(value papi.available.components perf_event)" '*[eE]rror*' 2>/dev/null ||
    assert_like "$(value papi.available.components perf_event)" '*paranoid=3*'
assert_refused enable FP_OPS "$NOT_SUPPORTED" 'FP_OPS cannot be counted here: PAPI has switched off*no generic event*'

if [[ $ENGINE == eventset ]]; then
    assert_refused enable TOT_INS "$NOT_SUPPORTED" 'the eventset engine cannot count here: PAPI has switched*engine = perf'
else
    control enable TOT_INS,TOT_CYC,TOT_INS:u
    count_loop 0 2000000000 papi.system.{TOT_INS,TOT_CYC,TOT_INS__u}
    for count in "${COUNTED[@]}"; do assert_near "$count" 2e9 1; done
    figure "with generic events, a loop of 2e9 instructions reads ${COUNTED[0]}"
fi
assert_equal "$(</proc/sys/kernel/perf_event_paranoid)" "$PARANOID"
