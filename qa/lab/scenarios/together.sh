# shellcheck shell=bash
# The perf engine's groups.
pmcd_start

# One encoding under three names is one counter.
control enable TOT_INS
control enable INST_RETIRED,perf_raw::r0008
assert_equal "$(open_counters)" 1

# A preset of two operands that are counted already joins their groups.
control enable L1_DCR
control enable L1_DCW
control enable L1_DCA
assert_equal "$(open_counters)" 3

# A group goes on without the counter that led it.
control enable TOT_CYC:u,TOT_CYC,perf::CPU-CLOCK
count_during papi.system.{TOT_CYC,perf.CPU.CLOCK} -- bash -c 'sleep 1; pmstore papi.control.disable TOT_CYC:u >/dev/null'
assert_near "${COUNTED[0]}" "${COUNTED[1]}" 0.1
control disable perf::CPU-CLOCK
assert_equal "$(open_counters)" 4
control reset 1
assert_equal "$(open_counters)" 0

# Under load, and with work in short bursts, only counters that run at the same moments give a true ratio.
control enable "${INSTRUCTIONS[*]} ${IDLE[*]:0:1}"
control enable "${CYCLES[*]} ${IDLE[*]:1:1}"
control enable TOT_INS:u,TOT_CYC:u
assert_between "$(share TOT_INS__u)" 0.3 0.6
for _ in 1 2 3 4 5 6 7 8 9 10; do
    count_loop 0 7000000 papi.system.TOT_INS__u papi.system.TOT_CYC__u
    assert_near "${COUNTED[0]}" "${COUNTED[1]}" 0.5
done
figure "over a burst of 7 ms, user-mode TOT_INS / TOT_CYC is $(calculate "${COUNTED[0]} / ${COUNTED[1]}")"

# The groups come back from a pause as they were.
control pause 1
control pause 0
sleep 0.1
count_loop 0 7000000 papi.system.TOT_INS__u papi.system.TOT_CYC__u
assert_near "${COUNTED[0]}" "${COUNTED[1]}" 0.5

# Braces that do not fit are refused, also if it is with those of an earlier store.
control reset 1
assert_refused enable "{TOT_INS,${IDLE[*]:0:6}}" "$NO_ROOM" 'the 7 events in braces with TOT_INS do not fit*'
control enable "{TOT_INS,${IDLE[*]:0:3}}"
assert_refused enable "{TOT_INS,${IDLE[*]:3:3}}" "$NO_ROOM" '*here or earlier, do not fit*'
assert_equal "$(open_counters)" 4

# They stay together in a list that does not fit.
control reset 1
control enable "${IDLE[*]:0:5},{TOT_INS,TOT_CYC}:u,${IDLE[*]:5:5}"
sleep 0.1
for _ in 1 2 3; do
    count_loop 0 17000000 papi.system.TOT_INS__u papi.system.TOT_CYC__u
    assert_near "${COUNTED[0]}" "${COUNTED[1]}" 0.5
done
