# shellcheck shell=bash
# The imported metrics against those of the perf that they are from: every STEP-th, or those that METRICS names.
papi=$BUILD/pcp-papi
"$BUILD/lab_pmu" phase 2
pmcd_start
assert_like "$(PATH=/usr/bin "$papi" import 2>&1)" '*perf version 6.1.* cannot list its tables as JSON; install perf 6.2 or later*'
assert_like "$(PATH=${NEW_PERF%/*}:$PATH "$papi" import)" 'Imported +([0-9]) events and +([0-9]) metrics for GenuineIntel-6-*'
if [[ -z ${METRICS:-} ]]; then
    METRICS=$(awk -F'\t' -v step="${STEP:-1}" '$1 == "metric" && count++ % step == 0 { print $2 }' "$WORK"/etc/papi/tables/*/perf.table)
fi

printed=0 matched=0 refused=0 different=0 only_ours=0
for metric in ${METRICS//,/ }; do
    by_perf=$(perf_metric "$NEW_PERF" 1 "$metric")
    if "$papi" stat --system --json -o /tmp/stat -M "$metric" -- sleep 1 2>/tmp/refusal; then
        ours=$(jq -r --arg name "$metric" '.answers[$name] // .metrics[$name].why_none' /tmp/stat)
    else
        ours=$(</tmp/refusal)
        assert_like "$ours" "pcp papi: $metric has no value here: ?*"
    fi
    echo "$metric: ${by_perf:-none} by perf, and ours $ours"
    if [[ -z $by_perf ]]; then
        [[ $ours != [-0-9]* ]] || only_ours=$((only_ours + 1))
        continue
    fi
    printed=$((printed + 1))
    # perf prints six decimals.
    if [[ $ours != [-0-9]* ]]; then
        refused=$((refused + 1))
    elif awk "BEGIN { exit !(($ours - $by_perf) ^ 2 <= (0.05 * $by_perf) ^ 2 + 1e-12) }"; then
        matched=$((matched + 1))
    else
        echo "$metric differs"
        different=$((different + 1))
    fi
done
figure "$CPU: of $(wc -w <<<"${METRICS//,/ }") metrics perf prints $printed; $matched match within 5%, $refused are refused," \
    "and $different differ; $only_ours more have a value only here"
assert_equal $different 0
assert_between $((100 * matched / printed)) 90 100
