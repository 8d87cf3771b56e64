# shellcheck shell=bash
# With SMP=2: user-mode work lands on the CPU that did it, whichever CPU the agent reads from.
pmcd_start
control enable TOT_INS:u
taskset -p 1 "$AGENT_PID" >/dev/null
for cpu in 0 1; do
    count_loop "$cpu" 1000000000 papi.percpu.TOT_INS__u papi.system.TOT_INS__u
    assert_near "${COUNTED[cpu]}" 1e9 1
    assert_between "${COUNTED[1 - cpu]}" 0 1e7
    assert_equal "${COUNTED[2]}" $((COUNTED[0] + COUNTED[1]))
    figure "a loop of 1e9 on cpu$cpu reads ${COUNTED[0]} on cpu0 and ${COUNTED[1]} on cpu1"
done
