# shellcheck shell=bash
# What has ended stays for two minutes, which take no time here.
mount_cgroups
pmcd_start
control enable TOT_INS:u
control attach "$CGROUP/*"
! uses_bpf || control attach processes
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

sleep 1
! uses_bpf || assert_equal "$(value papi.attached.perproc "$first")" exited

sleep 114
! uses_bpf || assert_near "$(value papi.perproc.TOT_INS__u "$first")" 3e7 2
assert_equal "$(value papi.process.TOT_INS__u) $(value papi.attached.processes)" "$final exited"
assert_near "$(value papi.cgroup.TOT_INS__u)" 2e8 1
sleep 6
assert_equal "$(instances papi.attached.processes)$(instances papi.attached.cgroups)" ''
sleep 3
assert_equal "$(value papi.attached.perproc "$first")" ''

for round in 1 2; do
    echo $((first - 1)) >/proc/sys/kernel/ns_last_pid
    start_family 1 "$BUILD/workload" instructions 0 $((round * 10000000))
    control attach "$first"
    finish_family "$first"
    assert_near "$(value papi.process.TOT_INS__u)" $((round * 40000000)) 2
done

# reuse_pid COMMAND...: a family with the first one's PID.
reuse_pid() {
    sleep 0.02
    echo $((first - 1)) >/proc/sys/kernel/ns_last_pid
    start_family 1 "$@"
    assert_equal "$FAMILY" "$first"
}

# A store that names the PID and fails leaves the final count of the process that had it.
final=$(value papi.process.TOT_INS__u)
reuse_pid "$BUILD/workload" instructions 0 50000000
assert_refused attach "$first 99999" 'No such process' '*99999'
assert_equal "$(value papi.process.TOT_INS__u) $(value papi.attached.processes)" "$final exited"
finish_family "$first"

# The total of one that was detached does not pass to the next.
cp "$BUILD/workload" /tmp/successor
reuse_pid "$BUILD/workload" instructions 0 50000000
control attach "$first"
finish_family "$first"
control detach "$first"
reuse_pid /tmp/successor instructions 0 10000000
control attach "$first"
finish_family "$first"
assert_near "$(value papi.process.TOT_INS__u)" 4e7 2
assert_equal "$(instances papi.process.TOT_INS__u)" "$(printf '%06d successor' "$first")"
