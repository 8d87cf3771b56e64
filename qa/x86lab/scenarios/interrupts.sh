# shellcheck shell=bash
# With SMP=3: how often a fetch, and a move to another cgroup, interrupt the CPUs that the agent is not on.
# Those are kept busy, since Linux wakes an idle CPU with the same kind of interrupt.
FETCHES=200
prepare_cgroups
mkdir "$CGROUP_FOLDER"/{1,2}
taskset -p 1 $$ >/dev/null
pmcd_start
taskset 2 "$BUILD/workload" visit 1 1 &
other=$!
in_cgroup 1 taskset 4 "$BUILD/workload" visit 2 2 &
job=$!

# calls_during COMMAND...: sets CALLS to the interrupts of cpu1 and cpu2.
calls_during() {
    local before after cpu
    read -ra before < <(grep CAL: /proc/interrupts)
    "$@" >/dev/null
    read -ra after < <(grep CAL: /proc/interrupts)
    CALLS=()
    for cpu in 1 2; do CALLS+=($((after[cpu + 1] - before[cpu + 1]))); done
}

# assert_one_interrupt WHAT SCOPE...: for each fetch of all the events in those scopes.
assert_one_interrupt() {
    local metrics=() scope calls
    for scope in "${@:2}"; do mapfile -t -O ${#metrics[@]} metrics < <(value papi.control.enable | tr , '\n' | sed "s/^/papi.$scope./"); done
    warm_up "${metrics[@]}"
    calls_during "$BUILD/fetch_loop" $FETCHES "${metrics[@]}"
    figure "$CPU on ${KERNEL:-6.1}: a fetch of $1 interrupts each other CPU $(printf %.2f "$(calculate "${CALLS[0]} / $FETCHES")") times"
    for calls in "${CALLS[@]}"; do assert_between "$calls" $FETCHES $((FETCHES * 21 / 20)); done
}

# by_perf READS: perf moves to each CPU to read it, so this prints how often the task there had to make way.
by_perf() {
    local before
    before=$(awk '/^nonvoluntary/ { print $2 }' "/proc/$other/status")
    perf stat -a -o /dev/null -e task-clock,page-faults,instructions,cycles,msr/aperf/ -I 50 --interval-count "$1"
    awk -v before="$before" '/^nonvoluntary/ { print $2 - before }' "/proc/$other/status"
}
figure "a read by perf stat takes cpu1 from its task $(printf %.1f "$(calculate "($(by_perf 70) - $(by_perf 10)) / 60")") times"

# The events of the manual's page for one server, and one more group, so that they take turns.
for events in task-clock,os ipc,topdown,misses frequency FP_OPS; do control enable $events; done
eventually all_count
assert_one_interrupt 'five groups' percpu system
control enable cpu-clock
measure 3 papi.percpu.{TOT_INS,frequency_cycles}
# An idle CPU that competes with two busy ones for the host loses up to 5% between its turns, also for perf.
for cpu in 1 2; do assert_near "${RATES[cpu]}" "$INSTRUCTION_RATE * (1 + $cpu / 10)" 2; done
for cpu in 0 1 2; do assert_near "${RATES[3 + cpu]}" "$CYCLE_RATE * (1 + $cpu / 10)" 1; done
[[ $ENGINE == perf ]] || return 0

control attach "processes $CGROUP/1"
# The processes that this shell starts on cpu0 end all the time.
while sleep 0.1; do true; done &
churn=$!
assert_one_interrupt 'those for the machine and a cgroup' system cgroup
kill $churn

control attach "$CGROUP/2"
move() {
    local i
    for ((i = 0; i < 20; i++)); do
        echo $job >"$CGROUP_FOLDER/$((2 - i % 2))/cgroup.procs"
        sleep 0.05
    done
}
sleep 1
calls_during move
figure "20 moves of a task on cpu2 interrupt it ${CALLS[1]} times, half of them for Linux itself, and cpu1 ${CALLS[0]} times"
assert_between "${CALLS[0]}" 0 4
assert_between "${CALLS[1]}" 20 50
kill $job $other
