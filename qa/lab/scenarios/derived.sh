# shellcheck shell=bash
# With SHIFT=2, so that the IPC is 0.25. It leaves an archive of heavily multiplexed counters in /out.
export PCP_DERIVED_CONFIG=$BUILD/derived.conf
mount_cgroups
mkdir "$CGROUP_FOLDER/job"
pmcd_start
in_cgroup job "$BUILD/workload" instructions 0 1000000000000 &
control enable ipc
control attach "$! $CGROUP/job"

for metric in papi.derived.{,percpu.,process.,cgroup.}ipc; do
    ipc=$(pmval -f 4 -t 0.5 -s 2 "$metric" | awk 'END { print $NF }')
    figure "$metric is $ipc, and the truth 0.25"
    assert_near "$ipc" 0.25 1
done

control detach $!
control enable "os perf::TASK-CLOCK"
control enable "${IDLE[*]} ${IDLE[*]/%/:u} ${IDLE[*]/%/:k}"
echo "log mandatory on 1 second { $(grep -h '^[[:space:]]' "$BUILD"/pmlogconf{,.processes}) }" >/tmp/pmlogger.conf
PMLOGGER_LOCAL=1 pmlogger -c /tmp/pmlogger.conf -s 5 -l /tmp/pmlogger.log /tmp/archive
kill $!
cp /tmp/archive.* /out/
