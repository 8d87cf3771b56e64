# shellcheck shell=bash
# With CPU=spr: what a hold and a CPU that goes and returns do to a job's totals, and the size of a sample.
export WAIT_SECONDS=60
papi=$BUILD/pcp-papi
prepare_cgroups
mkdir "$CGROUP_FOLDER"/{ended,running}
pmcd_start
# It is archived under this name and as TOT_INS, which is the most that one event takes.
control enable instructions
sample
figure "$CPU: with one event on, a sample takes $(sample_bytes) bytes, and the metadata $(wc -c <"$ARCHIVE.meta")"
assert_between "$(sample_bytes)" 1 1999

control enable TOT_INS,syscalls:sys_enter_getsid
control attach "$CGROUP/*"
total() { "$papi" job -j "${@:2}" | jq -r --arg event "$1" '.events[] | select(.event | endswith($event)) | "\(.count) \(.partial)"'; }
(in_cgroup ended "$BUILD/workload" instructions 0 10000000)
rmdir "$CGROUP_FOLDER/ended"
final=$(total TOT_INS "$CGROUP/ended")
assert_like "$final" '[1-9]* false'
control hold other
sample
assert_equal "$(total TOT_INS "$CGROUP/ended"), $(total TOT_INS -a "$ARCHIVE" "$CGROUP/ended")" "$final, $final"
control release other

(in_cgroup running "$BUILD/workload" getsid 1 1000)
assert_equal "$(total getsid "$CGROUP/running")" '1000 false'
kill -STOP "$AGENT_PID"
set_online 1 0
set_online 1 1
(in_cgroup running "$BUILD/workload" getsid 1 500)
kill -CONT "$AGENT_PID"
assert_equal "$(total getsid "$CGROUP/running")" '1000 true'

# The event is on under one name, and stat counts it under another.
"$papi" stat -j -o /tmp/stat -e cpu/instructions/ -- sh -c 'pmstore papi.control.pause 1; pmstore papi.control.pause 0'
assert_equal "$(jq -r '.events[0] | "\(.event) \(.partial)"' /tmp/stat)" 'pmu.cpu.instructions true'
sample
assert_like "$(value papi.attached.cgroup_measured "$CGROUP/running")" '*perf.INSTRUCTIONS=*:partial*pmu.cpu.instructions=*:partial*'

"$papi" stat -o /tmp/stat -e ipc,topdown,misses -- sleep 2
assert_like "$(tail -n1 /tmp/stat)" 'It mostly waits: *blocked*% of one CPU. See where: pcp papi hot -g -e context-switches -- sleep 2'
assert_equal "$("$papi" list -j perf. | jq -r '.events[] | select(.name | test("^perf[.]")).description' | sort | uniq -d)" ''
