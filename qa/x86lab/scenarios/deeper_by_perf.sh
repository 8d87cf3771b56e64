# shellcheck shell=bash
# With CPU=skx, icx or spr: the second level and the stalls on memory against perf's own metrics, in the phase in which
# each is at least 5%.
export PCP_DERIVED_CONFIG=$BUILD/derived.conf
"$BUILD/lab_pmu" phase 2
names=(topdown.{fetch_latency,fetch_bandwidth,branch_mispredicts,machine_clears,memory_bound,core_bound}
    topdown.{heavy,light}_operations stalled.{l1,l2,l3,dram,store})
pmcd_start
control enable topdown2,memory_stalls
eventually all_count
warm_up "${names[@]/#/papi.derived.}"
count_during "${names[@]/#/papi.derived.}" -- sleep 8
control reset 1

for i in "${!names[@]}"; do
    metric=tma_${names[i]#*.}
    [[ ${names[i]} == topdown.* ]] || metric+=_bound
    by_perf=$(perf_metric perf 2 "$metric")
    echo "$metric is $by_perf, and ours ${COUNTED[i]}" >&2
    assert_between "$by_perf" 5 100
    assert_near "${COUNTED[i]}" "$by_perf / 100" 4
    calculate "100 * ${COUNTED[i]} / $by_perf"
    echo
done | grep . | sort -g >/tmp/ratios
assert_equal "$(wc -l </tmp/ratios)" 13
figure "$CPU: 13 shares are $(printf '%.3f to %.3f' "$(head -n1 /tmp/ratios)" "$(tail -n1 /tmp/ratios)") of perf's metrics"
