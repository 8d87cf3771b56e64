# shellcheck shell=bash
# With BPF: two loops take turns on one CPU, each in a cgroup of its own, and nobody names their processes.
mount_cgroups
pmcd_start
control attach "processes $CGROUP/*"

# assert_loops NAME PERCENT EVENT...: each of the events counts their instructions.
assert_loops() {
    local sizes=(1 2) pids=() event i ratios=()
    for i in 0 1; do
        mkdir "$CGROUP_FOLDER/$1$i"
        in_cgroup "$1$i" "$BUILD/workload" instructions 0 $((sizes[i] * 1000000000)) &
        pids+=($!)
    done
    wait "${pids[@]}"
    rmdir "$CGROUP_FOLDER/$1"?
    for event in "${@:3}"; do
        for i in 0 1; do
            ratios+=("$(calculate "$(value "papi.cgroup.$event" "$CGROUP/$1$i") / ${sizes[i]}e9")")
            ratios+=("$(calculate "$(value "papi.perproc.$event" "${pids[i]}") / ${sizes[i]}e9")")
        done
    done
    mapfile -t ratios < <(printf '%s\n' "${ratios[@]}" | sort -g)
    figure "$1: loops of 1e9 and 2e9 instructions read ${ratios[0]} to ${ratios[-1]} of that for their cgroups and processes"
    assert_near "${ratios[0]}" 1 "$2"
    assert_near "${ratios[-1]}" 1 "$2"
}

control enable TOT_INS,TOT_CYC
assert_loops alone 1 TOT_INS TOT_CYC

# The CPU is never idle meanwhile, so the processes have all of its instructions.
"$BUILD/workload" instructions 0 1000000000000 &
pminfo -f papi.{system,perproc}.TOT_INS >/tmp/before
"$BUILD/jobs" short 200 100
pminfo -f papi.{system,perproc}.TOT_INS >/tmp/after
kill $!
part=$(awk '/ value / { sum[$1 == "inst"] += (FILENAME ~ /after/ ? $NF : -$NF) } END { print sum[1] / sum[0] }' /tmp/{before,after})
figure "the processes have $part of the machine's instructions"
assert_near "$part" 1 1

control enable "${INSTRUCTIONS[*]} ${CYCLES[*]} ${IDLE[*]:0:2}"
assert_between "$(share TOT_INS)" 0.2 0.7
assert_loops multiplexed 3 TOT_INS TOT_INS__u TOT_CYC perf_raw.r20011

# A job that gets no turn has no number. It is far shorter than a turn.
"$BUILD/jobs" short 1 1 "$CGROUP_FOLDER/short"
assert_like "$(value papi.attached.cgroups "$CGROUP/short0")" 'removed with no final count: *other events had their turn*'
assert_equal "$(pminfo -f papi.cgroup.{TOT_INS,TOT_CYC,perf_raw.r20011} | grep -c 'short0"] value 0')" 0
