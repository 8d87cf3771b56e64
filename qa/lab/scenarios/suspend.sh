# shellcheck shell=bash
# With SMP=2. The kernel's test of hibernation takes cpu1 down and stops the clock, as a suspend does.
suspend() {
    # The host's folders do not survive it.
    umount /host/*
    rmmod 9pnet_virtio
    echo core >/sys/power/pm_test
    echo disk >/sys/power/state
    insmod /modules/9pnet_virtio.ko
    mount -t 9p -o trans=virtio out /host/out
}

mount_cgroups
mkdir "$CGROUP_FOLDER/job"
pmcd_start
taskset -p 1 $$ >/dev/null
taskset -p 2 "$AGENT_PID" >/dev/null
control attach "$CGROUP/job"
control enable TOT_INS:u
control overflow TOT_INS:u=10000000
# The agent has loaded its programs on cpu1.
before=$(value papi.percpu.TOT_INS__u cpu1)
suspend

# No request tells the agent to look.
sleep 0.1
# Emulated CPUs count each other's instructions, and cpu0's timer ticks add up to 1%. perf sees those too.
perf stat -x, -e instructions:u -o "$WORK/around" -- \
    sh -c "echo \$\$ >$CGROUP_FOLDER/job/cgroup.procs; exec $BUILD/workload instructions 1 1000000000"
assert_between "$(value papi.cgroup.TOT_INS__u)" 1e9 "$(awk -F, '/instructions/ { print $1 }' "$WORK/around")"
assert_near $(($(value papi.percpu.TOT_INS__u cpu1) - before)) 1e9 3
assert_between "$(value papi.overflow.count)" 100 $(($(value papi.system.TOT_INS__u) / 10000000))
