# shellcheck shell=bash
# A cgroup and a process beside the machine's events and the NMI watchdog.
prepare_cgroups
mkdir "$CGROUP_FOLDER/job"
pmcd_start
taskset -p 1 $$ >/dev/null
control enable 'ipc branch cache cpu-clock'
control attach "$CGROUP/job"

# Its visit to cpu1 is too short to get a turn there.
(
    taskset -p 1 $BASHPID >/dev/null
    in_cgroup job "$BUILD/workload" visit 0 1
) &
job=$!
sleep 2
assert_rates_of() {
    assert_equal "$(value "papi.attached.$2")" counting
    sleep 1
    count_during "papi.$1."{TOT_INS,BR_INS,perf.CPU.CLOCK} -- sleep 4
    figure "$CPU: a $1's instructions are $(calculate "${COUNTED[0]} / ${COUNTED[2]} / $INSTRUCTION_RATE") of the truth"
    assert_near "${COUNTED[0]}" "${COUNTED[2]} * $INSTRUCTION_RATE" 2
    assert_near "${COUNTED[1]}" "${COUNTED[2]} * $BRANCH_RATE" 2
}
assert_rates_of cgroup cgroups

# It runs on cpu1 while the last cgroup counters close there, so each read from cpu1 adds to its time there.
taskset -ap 1 "$AGENT_PID" >/dev/null
taskset -p 2 $job >/dev/null
control detach "$CGROUP/job"
taskset -p 1 $job >/dev/null
taskset -ap 2 "$AGENT_PID" >/dev/null
control attach "$CGROUP/job"
assert_rates_of cgroup cgroups
count_during papi.{cgroup,system}.perf.CPU.CLOCK -- sleep 1
assert_between "$(calculate "${COUNTED[0]} / ${COUNTED[1]}")" 0.25 0.51
# None of that time counts when it is back. cpu1 is 10% faster.
count_during papi.cgroup.{TOT_INS,perf.CPU.CLOCK} -- \
    sh -c "sleep 2; taskset -p 2 $job >/dev/null; sleep 1; taskset -p 1 $job >/dev/null"
assert_between "$(calculate "${COUNTED[0]} / ${COUNTED[1]} / $INSTRUCTION_RATE")" 1 1.1

# A process gets what the machine leaves.
control detach "$CGROUP/job"
control attach $job
control disable cache,BR_MSP,TOT_CYC
sleep 1
assert_rates_of process processes
kill $job
