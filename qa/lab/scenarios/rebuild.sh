# shellcheck shell=bash disable=SC2034 # pmcd_start reads AGENT_PRELUDE
# The eventset engine when PAPI fails. With SMP=2.
AGENT_PRELUDE="export LD_PRELOAD=$BUILD/fake_papi.so"
pmcd_start
control enable TOT_INS:u,TOT_CYC
assert_equal "$(open_counters)" 4

for call in PAPI_add_event PAPI_start; do
    assert_no_fall papi.system.TOT_CYC
    touch /tmp/$call
    assert_refused enable BR_INS "$NOT_SUPPORTED" 'PAPI cannot *EventSet on cpu0*'
    assert_equal "$(value papi.control.enable) $(open_counters)" 'TOT_INS__u,TOT_CYC 4'
    count_loop 0 200000000 papi.percpu.TOT_INS__u
    assert_near "${COUNTED[0]}" 2e8 5
done

# A disable must free the counter even if its rebuild fails.
touch /tmp/PAPI_add_event
control disable TOT_INS:u
assert_equal "$(open_counters)" 2
assert_no_fall papi.system.TOT_CYC

assert_refused enable "$(printf 'r%04x ' $(seq 1000 1400))" "$NO_ROOM" '*a PAPI EventSet holds 384*'
assert_no_fall papi.system.TOT_CYC
assert_clean_exit

AGENT_PRELUDE='ulimit -n 24'
pmcd_start
control enable TOT_CYC
assert_refused enable "${IDLE[*]}" 'Too many open files' '*out of file descriptors*'
assert_equal "$(value papi.control.enable) $(open_counters)" 'TOT_CYC 2'
assert_counts papi.system.TOT_CYC
assert_clean_exit

# PAPI would drop kernel mode without a word.
AGENT_PRELUDE=
rm "$AGENT_LOG"
pmcd_start -U pcp
assert_refused enable TOT_INS "$NOT_SUPPORTED" '*would leave out kernel mode*'
