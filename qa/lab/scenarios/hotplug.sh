# shellcheck shell=bash
# With SMP=3. The agent starts with CPUs 0 and 2.
set_online 1 0
pmcd_start
# A client costs millions of instructions, which must not land on the CPUs that run the loops.
taskset -p 1 $$ >/dev/null
control enable TOT_INS:u,TOT_CYC
total=papi.system.TOT_INS__u each=papi.percpu.TOT_INS__u

assert_equal "$(instances $each)" 'cpu0 cpu2'
assert_like "$(pminfo -f $each)" '*inst ?2 or "cpu2"?*'
count_loop 2 200000000 $each
assert_near "${COUNTED[1]}" 2e8 5
assert_no_fall $total

# A CPU that the agent has never seen counts from its arrival, with no request in between.
set_online 1 1
sleep 0.1
"$BUILD/workload" instructions 1 200000000
assert_equal "$(instances $each)" 'cpu0 cpu1 cpu2'
assert_near "$(value $each cpu1)" 2e8 5
assert_no_fall $each cpu1
assert_no_fall $total

# What a CPU counted after the last fetch and before it left stays in the total.
"$BUILD/workload" instructions 1 200000000
descriptors=$(open_counters)
set_online 1 0
assert_equal "$(instances $each)" 'cpu0 cpu2'
assert_equal "$(open_counters)" $((descriptors * 2 / 3))
assert_between "$(value $total)" $((${HIGHEST[$total]} + 200000000)) $((${HIGHEST[$total]} + 400000000))
set_online 1 1
assert_between "$(value $each cpu1)" 4e8 4.2e8
assert_no_fall $total

# Off and on again while the agent cannot look: the list of CPUs is the same, but the counters are dead.
kill -STOP "$AGENT_PID"
set_online 1 0
set_online 1 1
kill -CONT "$AGENT_PID"
sleep 0.1
count_loop 1 200000000 $each
assert_near "${COUNTED[1]}" 2e8 5
assert_equal "$(open_counters)" "$descriptors"
assert_equal "$(value papi.event.state TOT_CYC)" counting
assert_no_fall $each cpu1

control pause 1
set_online 2 0
control pause 0
assert_equal "$(instances $each)" 'cpu0 cpu1'
assert_no_fall $total

# A counter that is alone on its CPU gives no sign of having died.
control disable TOT_CYC
kill -STOP "$AGENT_PID"
set_online 1 0
set_online 1 1
kill -CONT "$AGENT_PID"
sleep 0.1
before=$(value $each cpu1)
"$BUILD/workload" instructions 1 200000000
assert_near $(($(value $each cpu1) - before)) 2e8 10
