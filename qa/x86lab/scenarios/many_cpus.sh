# shellcheck shell=bash
# With SMP=48 OPTIONS=maxcpus=32: BPF on 32 CPUs, beside 16 that are offline. A cgroup's counts of all add up.
CALLS=perf.syscalls__sys_enter_getsid
prepare_cgroups
mkdir -p "$CGROUP_FOLDER"/{large,small/{0..11}}
assert_equal "$(</sys/devices/system/cpu/online) $(</sys/devices/system/cpu/possible)" '0-31 0-47'
pmcd_start
control enable "ipc cpu-clock $CALLS"
control attach "processes / $CGROUP/large $CGROUP/small $CGROUP/small/*"
WAIT_SECONDS=60 eventually has_settled
WAIT_SECONDS=60 eventually all_count
assert_like "$(value papi.available.attribution)" 'bpf: *'

# Each CPU has its own number of calls, and runs more cgroups than it has ways.
work() {
    local cpu
    for cpu; do
        (in_cgroup large "$BUILD/workload" getsid "$cpu" $((1000 + cpu)))
        (in_cgroup small/$((cpu % 12)) "$BUILD/workload" getsid "$cpu" 10)
    done
}
work {0..31}
for name in {0..11}; do (in_cgroup "small/$name" "$BUILD/workload" getsid 5 100); done
# The counts of one that leaves are kept, and one that was never online joins in.
set_online 31 0
set_online 40 1
has_cpu40() { [[ -n $(value papi.percpu.$CALLS cpu40) && -n $(value papi.cgroup.$CALLS "$CGROUP/large") ]]; }
WAIT_SECONDS=60 eventually has_cpu40
work 40
large=$((33 * 1000 + 31 * 16 + 40)) small=$((33 * 10 + 1200))
assert_equal "$(value papi.cgroup.$CALLS "$CGROUP/large") $(value papi.cgroup.$CALLS "$CGROUP/small")" "$large $small"
assert_equal "$(value papi.cgroup.$CALLS "$CGROUP/small/4") $(value papi.system.$CALLS)" "140 $((large + small))"
assert_equal "$(values papi.perproc.$CALLS | awk '{ sum += $2 } END { print sum }')" $((large + small))

control detach "processes $CGROUP/large $CGROUP/small $CGROUP/small/*"
warm_up papi.{system,cgroup}.TOT_INS
count_during papi.{system,cgroup}.TOT_INS papi.percpu.perf.CPU.CLOCK -- sleep 3
assert_equal ${#COUNTED[@]} 34
figure "on 32 of 48 CPUs, a cgroup has all $large calls, and the root $(calculate "${COUNTED[1]} / ${COUNTED[0]}") of the machine's instructions"
assert_near "${COUNTED[1]}" "${COUNTED[0]}" 0.1
# The rates of cpu0 to cpu30 and cpu40.
assert_near "${COUNTED[0]}" "${COUNTED[2]} * $INSTRUCTION_RATE * (32 + (465 + 40) / 10)" 2
