# shellcheck shell=bash
# With -U pcp the agent counts kernel mode too, or says why it cannot count.
pmcd_start -U pcp
if [[ $ENGINE == eventset ]]; then
    assert_refused enable TOT_INS "$NOT_SUPPORTED" '*kernel mode*'
elif ((PARANOID > 2)); then
    assert_refused enable TOT_INS "$NOT_SUPPORTED" '*perf_event_paranoid is 3*'
else
    control enable TOT_INS:k
    count_during papi.system.TOT_INS__k -- "$BUILD/workload" faults 0 10000
    # A fault takes some thousand instructions.
    assert_between "${COUNTED[0]}" 1e7 1e8
fi
