# shellcheck shell=bash disable=SC2034 # pmcd_start reads AGENT_PRELUDE
# The eventset engine when PAPI fails. With SMP=2.
AGENT_PRELUDE="export FAKE_PAPI=/tmp LD_PRELOAD=$BUILD/fake_papi.so"
pmcd_start
control enable TOT_INS:u,TOT_CYC
assert_equal "$(open_counters)" 4

assert_earlier_events_count() {
    count_loop 0 200000000 papi.percpu.TOT_INS__u
    assert_near "${COUNTED[0]}" 2e8 5
    assert_no_fall papi.system.TOT_CYC
}

# A set that PAPI does not build is refused.
echo >/tmp/PAPI_add_event
assert_refused enable LD_INS "$NOT_SUPPORTED" 'PAPI cannot *EventSet on cpu0*'
assert_equal "$(value papi.control.enable) $(open_counters)" 'TOT_INS__u,TOT_CYC 4'
assert_earlier_events_count

# One that does not start is tried again.
echo >/tmp/PAPI_start
control enable LD_INS
assert_like "$(value papi.event.state LD_INS) $(open_counters)" 'counting* 6'
assert_earlier_events_count
control disable LD_INS

# While it keeps failing, the state and the problems say why.
control pause 1
control enable LD_INS
truncate -s 1000 /tmp/PAPI_start
control pause 0
assert_like "$(value papi.event.state LD_INS)" 'cpu0 has no counters: PAPI cannot start*'
assert_like "$(value papi.control.problems)" 'PAPI cannot start*'
rm /tmp/PAPI_start
control disable LD_INS
assert_equal "$(value papi.control.problems)" ''
assert_earlier_events_count

# A disable must free the counter even if its rebuild fails.
echo >/tmp/PAPI_add_event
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
