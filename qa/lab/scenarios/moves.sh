# shellcheck shell=bash
# With BPF and SMP=2. What was counted on a CPU stays when it goes offline, and it counts again when it returns.
mount_cgroups
mkdir "$CGROUP_FOLDER/job"
pmcd_start
taskset -p 1 $$ >/dev/null
control enable page-faults,TOT_INS:u
control attach "processes $CGROUP/job"

# Starting a process takes about 200 faults.
for round in 1 2 3; do
    in_cgroup job "$BUILD/workload" faults 1 10000 &
    wait $!
    set_online 1 0
    assert_between "$(value papi.cgroup.perf.PAGE.FAULTS)" $((round * 10000)) $((round * 10300))
    assert_between "$(value papi.perproc.perf.PAGE.FAULTS $!)" 10000 10300
    assert_no_fall papi.cgroup.TOT_INS__u
    # The blocks change while the CPU is away.
    control "$( ((round % 2)) && echo enable || echo disable)" cs,TOT_CYC
    set_online 1 1
    assert_equal "$(value papi.attached.cgroups)" counting
done

# A process that is running there moves to the other.
before=$(value papi.cgroup.perf.PAGE.FAULTS)
in_cgroup job "$BUILD/workload" faults 1 200000 &
sleep 0.05
set_online 1 0
kill -0 $!
set_online 1 1
wait $!
assert_between $(($(value papi.cgroup.perf.PAGE.FAULTS) - before)) 200000 200300
assert_between "$(value papi.perproc.perf.PAGE.FAULTS $!)" 200000 200300
