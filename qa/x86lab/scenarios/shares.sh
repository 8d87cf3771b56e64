# shellcheck shell=bash
# For a CPU whose events the guest's perf does not know: the answers in both phases of work, and which have a value.
export PCP_DERIVED_CONFIG=$BUILD/derived.conf
pmcd_start
control enable "ipc,misses,flops$([[ $CPU == zen2 ]] || echo ,topdown)"
eventually all_count
names=(ipc) truths=(1.5 0.375)
if [[ $CPU != zen2 ]]; then
    names+=(topdown.{retiring,bad_speculation,frontend_bound,backend_bound}) truths+=(0.4 0.1 0.1 0.05 0.2 0.1 0.3 0.75)
fi
for phase in 0 1; do
    "$BUILD/lab_pmu" phase $phase
    warm_up "${names[@]/#/papi.derived.}"
    count_during "${names[@]/#/papi.derived.}" -- sleep 4
    for i in "${!names[@]}"; do assert_near "${COUNTED[i]}" "${truths[2 * i + phase]}" 5; done
done
figure "$CPU: in the second phase ${names[*]} are $(printf '%.3f ' "${COUNTED[@]}")"
for name in misses_{branch,l1d,llc,dtlb} FP_OPS; do assert_counts "papi.system.$name"; done
