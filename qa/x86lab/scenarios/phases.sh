# shellcheck shell=bash
# Top-down in one long sample whose work changes after a third, while groups take turns. Nothing fetches meanwhile,
# and the cgroup's one task never leaves cpu1. With SWITCHES, another cgroup takes that CPU from it all the time.
export PCP_DERIVED_CONFIG=$BUILD/derived.conf
: "${SAMPLE_SECONDS:=45}"
prepare_cgroups
mkdir "$CGROUP_FOLDER"/{job,other}
pmcd_start
taskset -p 1 $$ >/dev/null
control enable task-clock,ipc,topdown,flops,misses
scopes=('')
if [[ $ENGINE == perf ]]; then
    control attach "$CGROUP/job"
    scopes+=(cgroup.)
fi
if [[ -n ${SWITCHES:-} ]]; then
    taskset 2 "$BUILD/jobs" switches 1000000000 "$CGROUP_FOLDER"/{job,other} &
else
    in_cgroup job taskset 2 "$BUILD/workload" visit 1 1 &
fi
job=$!
eventually all_count
assert_between "$(share topdown_retiring)" 0.01 0.9

names=()
for scope in "${scopes[@]}"; do names+=("papi.derived.$scope"{topdown.{retiring,backend_bound},ipc}); done
warm_up "${names[@]}"
work() {
    sleep $((SAMPLE_SECONDS / 3))
    "$BUILD/lab_pmu" phase 1
    wakeups "$AGENT_PID" >/tmp/wakeups
    sleep $((SAMPLE_SECONDS * 2 / 3))
    wakeups "$AGENT_PID" >>/tmp/wakeups
}
export -f work wakeups
export SAMPLE_SECONDS BUILD AGENT_PID
count_during "${names[@]}" -- bash -c work
kill $job
figure "$CPU: ${names[*]#papi.derived.} are $(printf '%.3f ' "${COUNTED[@]}")for a truth of 0.2, 0.6 and 0.75"
for ((i = 0; i < ${#names[@]}; i += 3)); do
    assert_between "${COUNTED[i]}" 0.18 0.22
    assert_between "${COUNTED[i + 1]}" 0.58 0.62
    assert_near "${COUNTED[i + 2]}" 0.75 6
done

# The agent reads a cgroup's waiting after each tenth of its age, which has at most tripled. Top-down's timer never wakes it.
assert_between $(($(tail -n1 /tmp/wakeups) - $(head -n1 /tmp/wakeups))) 0 12
[[ $ENGINE != perf ]] || control detach "$CGROUP/job"
sleep 0.5
before=$(wakeups "$AGENT_PID")
sleep 3
assert_equal "$(wakeups "$AGENT_PID")" "$before"
