# shellcheck shell=bash
# The imported metrics against those of the perf that they are from: all, or those that METRICS names.
papi=$BUILD/pcp-papi
"$BUILD/lab_pmu" phase 2
pmcd_start
assert_like "$(PATH=/usr/bin "$papi" import 2>&1)" '*perf version 6.1.* cannot list its tables as JSON; install perf 6.2 or later*'
assert_like "$(PATH=${NEW_PERF%/*}:$PATH "$papi" import)" 'Imported +([0-9]) events and +([0-9]) metrics for GenuineIntel-6-*'
if [[ -z ${METRICS:-} ]]; then
    METRICS=$(awk -F'\t' '$1 == "metric" { print $2 }' "$TABLES"/*/perf.table)
fi

# perf prints six decimals.
are_near() {
    [[ -n $2 ]] && awk "BEGIN { exit !(($1 - $2) ^ 2 <= (0.05 * $2) ^ 2 + 1e-12) }"
}

printed=0 clamped=0 matched=0 refused=0 different=0 only_ours=0
for metric in ${METRICS//,/ }; do
    by_perf=$(perf_metric "$NEW_PERF" 1 "$metric")
    # Some are counts, so both must measure for as long. Starting the command takes perf a while here.
    seconds=$(sed -n 's/.*"counter-value" : "\([0-9]*\).*"event" : "duration_time".*/\1e-9/p' /tmp/perf | sed -n 1p)
    if "$papi" stat --system --json -o /tmp/stat -M "$metric" -- sleep "${seconds:-1}" 2>/tmp/refusal; then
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
    if [[ $ours != [-0-9]* ]]; then
        refused=$((refused + 1))
    elif are_near "$ours" "$by_perf"; then
        matched=$((matched + 1))
    # perf 6.3 finds no count for Ice Lake's "slots". A min() or max() then turns its NaN into a bound, and Debian's perf judges.
    elif [[ $by_perf == @(0|100).000000 ]] && are_near "$ours" "$(perf_metric perf 1 "$metric")"; then
        clamped=$((clamped + 1))
    else
        echo "$metric differs"
        different=$((different + 1))
    fi
done
figure "$CPU: of $(wc -w <<<"${METRICS//,/ }") metrics perf prints $printed; $matched match within 5%, $refused are refused," \
    "$clamped match only perf 6.1, and $different differ; $only_ours more have a value only here"
assert_equal $different 0
assert_between $((100 * matched / printed)) 90 100
