# shellcheck shell=bash
# With BPF: containers, short jobs and all processes share the machine's own counters.
export PCP_DERIVED_CONFIG=$BUILD/derived.conf
prepare_cgroups
container=a/b/c/docker-0123456789abcdef.scope
mkdir -p "$CGROUP_FOLDER/$container"
pmcd_start
taskset -p 2 $$ >/dev/null
assert_like "$(value papi.available.attribution)" "bpf: the kernel allows it$([[ ${KERNEL:-} != 6.12 ]] || echo '; *has a clock')"
in_cgroup $container taskset 1 "$BUILD/workload" visit 0 0 &
job=$!

control enable ipc
control attach "$CGROUP/a $CGROUP/a/b $CGROUP/a/b/c containers"
warm_up papi.derived.{measured,cgroup.ipc}
count_during papi.derived.{measured,cgroup.ipc} -- sleep 2
assert_equal ${#COUNTED[@]} 6
for measured in "${COUNTED[@]:0:2}"; do assert_equal "$measured" 1.000000000; done
for ipc in "${COUNTED[@]:2}"; do assert_near "$ipc" 1.5 1; done
control detach "$CGROUP/a $CGROUP/a/b $CGROUP/a/b/c"

# Nothing reads the jobs while they live.
control enable cpu-clock,page-faults
control attach "processes $CGROUP/job*"
taskset 2 "$BUILD/jobs" short 50 1000 "$CGROUP_FOLDER/job"
for scope in cgroup perproc; do
    for event in TOT_INS perf.CPU.CLOCK perf.PAGE.FAULTS; do values papi.$scope.$event >/tmp/$event; done
    read -r count low high < <(paste /tmp/{TOT_INS,perf.CPU.CLOCK,perf.PAGE.FAULTS} | tr '\t' ' ' |
        awk -v truth="$(calculate "$INSTRUCTION_RATE * 1.1")" '/job/ && $(NF / 3 * 2 + 2) >= 1000 && $(NF / 3 * 2 + 2) <= 1100 {
            ratio = $2 / $(NF / 3 + 2) / truth; if (!count++ || ratio < low) low = ratio; if (ratio > high) high = ratio }
            END { printf "%d %.4f %.4f\n", count, low, high }')
    figure "$CPU on ${KERNEL:-6.1}: the instructions of $count short jobs in papi.$scope are $low to $high of the truth"
    assert_equal "$count" 50
    assert_near "$low" 1 3
    assert_near "$high" 1 3
done
control detach "$CGROUP/job*"

# With more events than counters.
control enable topdown,misses,cache,branch,frequency
eventually all_count
assert_between "$(share TOT_INS)" 0.1 0.9
names=(topdown.{retiring,bad_speculation} ipc frequency) truths=(0.4 0.1 1.5 2.5e9)
warm_up "${names[@]/#/papi.derived.cgroup.}" "${names[@]/#/papi.derived.perproc.}"
for i in "${!names[@]}"; do pmval -i $job -f 4 -t 6 -s 2 "papi.derived.perproc.${names[i]}" >"/tmp/answer$i" & done
count_during "${names[@]/#/papi.derived.cgroup.}" -- sleep 6
figure "$CPU on ${KERNEL:-6.1}: a container's ${names[*]} are ${COUNTED[*]}, and the truth ${truths[*]}"
for i in "${!names[@]}"; do
    assert_near "${COUNTED[i]}" "${truths[i]}" 4
    answers() { assert_near "$(awk 'END { print $NF }' "/tmp/answer$i")" "${truths[i]}" 4; }
    eventually answers
done
kill $job
