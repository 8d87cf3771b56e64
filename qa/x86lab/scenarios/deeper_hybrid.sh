# shellcheck shell=bash
# With CPU=adl: the deeper answers are those of the P cores, and no metric gets the counts of the wrong kind of core.
export PCP_DERIVED_CONFIG=$BUILD/derived.conf
papi=$BUILD/pcp-papi
pmcd_start
assert_refused enable topdown2 "$NOT_SUPPORTED" '*on the cpu_atom cores, no file has the second level of top-down; to count only the P cores, set cpus*'
PATH=${NEW_PERF%/*}:$PATH "$papi" import
assert_like "$("$papi" stat -M IPC true 2>&1)" '*the table does not say which kind of core it is for; import that of a newer perf'

# As newer tables have it. A cycle of the E core cpu1 has 5 slots, and one of the P core 6.
cat >/tmp/own.json <<'JSON'
{"MetricName": "width", "MetricExpr": "cpu_core@TOPDOWN.SLOTS@ / cycles"}
{"MetricName": "width", "MetricExpr": "TOPDOWN_RETIRING.ALL / 0.4 / CPU_CLK_UNHALTED.CORE", "Unit": "cpu_atom"}
{"MetricName": "half", "MetricExpr": "width / 2"}
JSON
"$papi" import /tmp/own.json
"$papi" stat --system --json -o /tmp/stat -M half -e table.BR_INST_RETIRED__ALL_BRANCHES -- sleep 2
assert_near "$(jq '.answers["cpu_core/half"]' /tmp/stat)" 3 1
assert_near "$(jq '.answers["cpu_atom/half"]' /tmp/stat)" 2.5 1
assert_near "$(jq '.events[0].count / .elapsed' /tmp/stat)" "$BRANCH_RATE * 2.1e9" 3
assert_clean_exit

echo 'cpus = 0' >>"$CONFIG"
pmcd_start
control enable topdown2,memory_stalls
names=(papi.derived.{topdown.{memory_bound,fetch_latency},stalled.dram})
warm_up "${names[@]}"
count_during "${names[@]}" -- sleep 3
assert_near "${COUNTED[0]}" 0.2 3
assert_near "${COUNTED[1]}" 0.12 3
assert_near "${COUNTED[2]}" 0.09 3
