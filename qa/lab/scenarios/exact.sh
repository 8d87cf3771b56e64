# shellcheck shell=bash
# A loop of known length, as a preset, a native event, a raw code and by mode.
pmcd_start
assert_equal "$(value papi.available.num_counters)" 7
control enable 'PAPI_TOT_INS, inst_retired, TOT_INS:u, tot_ins:K, perf_raw::r0008, perf_raw::r0011:u'
assert_like "$(pminfo papi.system | xargs)" '*papi.system.TOT_INS__u*'

count_loop 0 2000000000 papi.system.{TOT_INS,INST_RETIRED,TOT_INS__u,TOT_INS__k,perf_raw.r0008,perf_raw.r0011__u}
for i in 0 1 2 4 5; do assert_near "${COUNTED[i]}" 2e9 1; done
assert_between "${COUNTED[3]}" 1e5 2e7
assert_near $((COUNTED[2] + COUNTED[3])) "${COUNTED[0]}" 0.01
assert_equal "$(share TOT_INS)" 1.0000
figure "a loop of 2e9 instructions reads ${COUNTED[0]}, in user mode ${COUNTED[2]}"
