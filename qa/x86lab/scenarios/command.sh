# shellcheck shell=bash
# With CPU=spr: pcp-papi's answers for work on cpu0, where 40% of the slots retire and 30% wait for the back end.
papi=$BUILD/pcp-papi
prepare_cgroups
mkdir "$CGROUP_FOLDER/slurmstepd.scope"
pmcd_start
taskset -p 2 $$ >/dev/null

# assert_answers FILE
assert_answers() {
    assert_near "$(jq .answers.ipc "$1")" 1.5 2
    assert_near "$(jq '.answers["topdown.retiring"]' "$1")" 0.4 3
    assert_near "$(jq '.answers["topdown.backend_bound"]' "$1")" 0.3 3
    assert_like "$(jq -r .bound "$1")" '*bound by the back end: 30% of the slots*: pcp papi hot -g *'
}
loop=(taskset 1 "$BUILD/workload" instructions 0 800000000)

"$papi" stat --json --threads -o /tmp/stat -- "${loop[@]}"
assert_answers /tmp/stat
assert_near "$(jq '.threads[0].answers.ipc' /tmp/stat)" 1.5 2
eventually holds_no_counter
"$papi" stat -e ipc,branch,cache,tlb,misses,energy -o /tmp/turns -- "${loop[@]}"
assert_like "$(</tmp/turns)" "* TOT_INS +( )([1-9][0-9].[0-9][0-9]%)* joules energy_package *the whole machine's*"

control enable 'ipc topdown flops task-clock energy'
control attach jobs
echo 'log mandatory on 1 sec { papi.cgroup.TOT_INS papi.cgroup.TOT_CYC papi.cgroup.FP_OPS papi.attached papi.system.energy_package' \
    papi.cgroup.topdown_{slots,retiring,bad_speculation,frontend_bound,backend_bound} '}' >/tmp/pmlogger.conf
PMLOGGER_LOCAL=1 pmlogger -U pcp -c /tmp/pmlogger.conf -l "$WORK/log/pmlogger.log" "$WORK/log/archive" &
logger=$!
eventually pminfo -a "$WORK/log/archive" papi.attached.missed >/dev/null
mkdir "$CGROUP_FOLDER/slurmstepd.scope/job_7"
(in_cgroup slurmstepd.scope/job_7 "${loop[@]}")
rmdir "$CGROUP_FOLDER/slurmstepd.scope/job_7"
has_ended() { [[ $("$papi" job -j -a "$WORK/log/archive" 7 | jq -r .state) == removed ]]; }
eventually has_ended
kill $logger
wait $logger || true

assert_like "$("$papi" job -a "$WORK/log/archive" 7)" "*GFLOPS*The whole node*W *CPU packages *the node's*"
"$papi" job --json -a "$WORK/log/archive" 7 >/tmp/job
assert_answers /tmp/job
assert_near "$(jq .node.energy_package.power_package /tmp/job)" 100 5
assert_near "$(jq '.answers.flops * .elapsed' /tmp/job)" "$(value papi.cgroup.FP_OPS)" 0.01
figure "$CPU: stat gives an IPC of $(jq .answers.ipc /tmp/stat), and job -a $(jq .answers.ipc /tmp/job); the truth is 1.5"

taskset 1 "$BUILD/workload" visit 0 0 &
assert_near "$("$papi" top --json -s 1 -t 2 | jq ".rows[] | select(.pid == $!).ipc")" 1.5 3
kill $!
