# shellcheck shell=bash
# Two jobs share cpu0 as 3 to 1, and a third has both CPUs and does nothing.
# shellcheck source=qa/lib/prometheus.sh
. "$SOURCE/qa/lib/prometheus.sh"
papi=$BUILD/pcp-papi
prepare_cgroups
mkdir "$CGROUP_FOLDER/slurmstepd.scope"
for folder in "${CGROUP_FOLDER%/*}" "$CGROUP_FOLDER"{,/slurmstepd.scope}; do echo '+cpu +cpuset' >"$folder/cgroup.subtree_control"; done
printf '[access]\nread = all\n[start]\nevents = task-clock ipc energy\nattach = jobs\n' >>"$CONFIG"
taskset -p 2 $$ >/dev/null
pmcd_start
start_logger '1 sec'

# start_job ID USER CPUS WEIGHT COMMAND...
start_job() {
    mkdir "$CGROUP_FOLDER/slurmstepd.scope/job_$1"
    echo "$3" >"$CGROUP_FOLDER/slurmstepd.scope/job_$1/cpuset.cpus"
    echo "$4" >"$CGROUP_FOLDER/slurmstepd.scope/job_$1/cpu.weight"
    in_cgroup "slurmstepd.scope/job_$1" setpriv --reuid "$2" --regid 1 --clear-groups "${@:5}" &
    jobs+=($!)
}
jobs=()
install "$BUILD/workload" /tmp/
start_job 1 nobody 0 300 /tmp/workload nops 0 0
start_job 2 daemon 0 100 /tmp/workload nops 0 0
start_job 3 nobody 0-1 100 sleep 1000
all_run() { [[ $(cd /proc && cat "${jobs[@]/%//comm}" | xargs) == 'workload workload sleep' ]]; }
eventually all_run
from=$(moment)
sleep 8
stop_logger

"$papi" jobs -a "$ARCHIVES" -S "$from"
"$papi" jobs --json -a "$ARCHIVES" -S "$from" >/tmp/jobs
of() { jq -r "select(.id == \"$1\") | $2" /tmp/jobs; }
assert_equal "$(jq -r '"\(.id) \(.user) \(.cpus_given)"' /tmp/jobs | xargs)" '3 nobody 2 2 daemon 1 1 nobody 1'
assert_equal "$(value papi.attached.cgroup_cpu_list "$CGROUP/slurmstepd.scope/job_3")" 0:0-1
assert_near "$(of 1 .share_used)" 0.75 5
ratio=$(calculate "$(of 1 .energy_estimate) / $(of 2 .energy_estimate)")
figure "$CPU: two jobs with cycles of 3 to 1 get energy of $ratio to 1"
assert_near "$ratio" 3 3

# Here the cycles of an idle CPU go on, so cpu0 has 1 of 2.1 parts.
"$papi" job --json -a "$ARCHIVES" -S "$from" 1 >/tmp/job
assert_near "$(jq '.energy_estimate / .elapsed' /tmp/job)" '100 * 0.75 / 2.1' 5
assert_near "$(jq '.energy_estimate + .energy.other_jobs + .energy.unshared' /tmp/job)" "$(jq .node.energy_package.count /tmp/job)" 0.001

# The manual's queries, after half an hour at these rates.
start_pmproxy
scrape_around "$(echo papi.attached.cgroup_{cpus,uid,elapsed} papi.cgroup.{perf.TASK.CLOCK,TOT_INS,TOT_CYC})" sleep 6
# shellcheck disable=SC2016 # Markdown's backticks
mapfile -t queries < <(sed -n '/^```promql/,/^```$/ {/^```/!p}' "$SOURCE/docs/jobs.md" | tr '\n' ' ' | sed 's/# [A-Za-z -]*: /\n/g' | tail -n +2)
assert_equal ${#queries[@]} 3
of_job() { echo "((${queries[$1]}) and on (exported_job) papi_attached_cgroup_uid{exported_job=\"$2\"})"; }
assert_rules "$(near "$(of_job 0 3)" 1 5)" "$(near "$(of_job 0 2)" 0.375 8)" "$(near "$(of_job 1 1)" 1.5 3)" "$(of_job 2 2) == 1"
kill "${jobs[@]}" "${WAITING[@]}" 2>/dev/null || true
