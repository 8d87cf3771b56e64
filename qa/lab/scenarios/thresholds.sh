# shellcheck shell=bash
# With SMP=2. A threshold on a hardware event, through a change of the set, pause, a hold and hotplug.
assert_overflows() {
    # The agent wakes for the records. Emulated CPUs that are busy together count each other's instructions.
    taskset -p 2 "$AGENT_PID" >/dev/null
    count_loop 1 1000000000 papi.overflow.count papi.system.TOT_INS__u
    assert_near "${COUNTED[0]}" 100 2
    assert_near "${COUNTED[1]}" 1e9 1
}

pmcd_start
control enable TOT_INS:u
control overflow TOT_INS:u=10000000
assert_refused overflow TOT_CYC=100 'Bad input' '*would flood the machine*'
assert_overflows
figure "1e9 instructions at a threshold of 1e7 give ${COUNTED[0]} overflows, and read ${COUNTED[1]}"

control enable TOT_CYC
control pause 1
control pause 0
control hold job
assert_equal "$(value papi.overflow.state) $(open_counters)" 'held by job 0'
control release job
set_online 1 0
set_online 1 1
sleep 0.1
assert_overflows
assert_equal "$(value papi.overflow.state) $(value papi.overflow.lost)" 'recording 0'
