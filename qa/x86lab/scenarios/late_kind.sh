# shellcheck shell=bash
# With CPU=adl: the E core is offline while the agent starts.
prepare_cgroups
set_online 1 0
pmcd_start
control enable misses,topdown,frequency,cpu-clock
control attach "$CGROUP"
eventually all_count
set_online 1 1

for event in misses_llc topdown_slots frequency_cycles; do
    assert_equal "$(value papi.system.$event)$(value papi.cgroup.$event)" ''
    assert_like "$(value papi.event.state $event)" 'the cpu_atom cores were offline when the agent started*restart pmcd'
done
assert_like "$(value papi.attached.cgroups)" '*the cpu_atom cores were offline*'
assert_equal "$(instances papi.percpu.misses_llc)" cpu0
measure 2 papi.system.TOT_INS
assert_near "${RATES[0]}" "$INSTRUCTION_RATE * 2.1" 3

assert_clean_exit
pmcd_resume
eventually has_settled
eventually assert_counts papi.percpu.misses_llc cpu1
eventually assert_counts papi.system.misses_llc
