# shellcheck shell=bash
# What has ended stays for two minutes, which take no time here.
mount_cgroups
pmcd_start
control enable TOT_INS:u
control attach "$CGROUP/*"
mkdir "$CGROUP_FOLDER/job"
start_family 1 in_cgroup job "$BUILD/workload" instructions 0 50000000
control attach "$FAMILY"
finish_family "$FAMILY"
rmdir "$CGROUP_FOLDER/job"
final=$(value papi.process.TOT_INS__u)
assert_near "$final" 2e8 1

# Another process with the same PID is a stranger until it is attached itself.
first=$FAMILY
echo $((first - 1)) >/proc/sys/kernel/ns_last_pid
start_family 1 "$BUILD/workload" instructions 0 10000000
assert_equal "$FAMILY" "$first"
finish_family "$FAMILY"

sleep 115
assert_equal "$(value papi.process.TOT_INS__u) $(value papi.attached.processes)" "$final exited"
assert_near "$(value papi.cgroup.TOT_INS__u)" 2e8 1
sleep 6
assert_equal "$(instances papi.attached.processes)$(instances papi.attached.cgroups)" ''

for round in 1 2; do
    echo $((first - 1)) >/proc/sys/kernel/ns_last_pid
    start_family 1 "$BUILD/workload" instructions 0 $((round * 10000000))
    control attach "$first"
    finish_family "$first"
    assert_near "$(value papi.process.TOT_INS__u)" $((round * 40000000)) 2
done
