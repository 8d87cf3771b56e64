# shellcheck shell=bash
# The config of docs/server.md gives a service's and a container's answers, and the coverage behind them.
export PCP_DERIVED_CONFIG=$BUILD/derived.conf
prepare_cgroups
service=system.slice/web.service
mkdir -p "$CGROUP_FOLDER"/{$service,system.slice/docker-0123456789abcdef.scope}
sed -n '/^\[start]/,/^EOF/p' "$SOURCE/docs/server.md" | sed '$d' >>"$CONFIG"
pmcd_start
taskset -p 2 $$ >/dev/null
WAIT_SECONDS=60 eventually has_settled
# The lab's spr has no memory controllers.
assert_like "$(value papi.control.problems)" '*memory*'
assert_equal "$(pminfo -f papi.control.problems | grep -c ' value ') $(instances papi.attached.cgroups | wc -w)" '1 2'
in_cgroup $service taskset 1 "$BUILD/workload" visit 0 0 &
job=$!
eventually all_count

names=(topdown.retiring ipc frequency) truths=(0.4 1.5 2.5e9)
warm_up "${names[@]/#/papi.derived.cgroup.}"
control detach containers
count_during "${names[@]/#/papi.derived.cgroup.}" papi.coverage.cgroup.time_{running,enabled}.TOT_INS papi.cgroup.perf.TASK.CLOCK -- sleep 6
figure "$CPU: with the manual's config, a service's ${names[*]} are ${COUNTED[*]:0:3}, and the truth ${truths[*]}"
for i in "${!names[@]}"; do assert_near "${COUNTED[i]}" "${truths[i]}" 4; done
assert_near "${COUNTED[4]}" "${COUNTED[5]}" 2
assert_near "$(calculate "${COUNTED[3]} / ${COUNTED[4]}")" "$(share TOT_INS)" 15
assert_equal "$(value papi.attached.cgroup_code) $(value papi.coverage.cgroup.lacks.TOT_INS)" '0 0'
kill $job
