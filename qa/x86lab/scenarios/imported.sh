# shellcheck shell=bash
# With CPU=skx: every imported event of the core has a name that counts, a sample of them counts as for perf, and a
# metric of the uncore is only the machine's.
papi=$BUILD/pcp-papi
pmcd_start
before=$(pminfo -m papi.system)
PATH=${NEW_PERF%/*}:$PATH "$papi" import
assert_equal "$(pminfo -m papi.system)" "$before"

mapfile -t events < <(awk -F'\t' '$1 == "event" && $3 == "cpu" { print $2 }' "$TABLES"/*/perf.table)
control pause 1
control enable "${events[*]}"
value papi.control.enable | tr , '\n' | sed 's/^/papi.system./' | xargs pminfo -T | sed -n 's/^The event \([a-z][^ ]*\), .*/\1/p' >/tmp/new
control reset 1
control pause 0
mapfile -t sample < <(awk 'NR % 4 == 1' /tmp/new)
perf() { "$NEW_PERF" "$@"; }
for event in "${sample[@]}"; do
    echo "$event"
    perf_rates 0 "$event"
    control enable "cpu-clock $event"
    measure 1 "papi.percpu.$(value papi.control.enable | sed 's/.*,//')"
    assert_near "${RATES[0]}" "${PERF[$event]}" 2
    control reset 1
done
figure "$CPU: all ${#events[@]} events of the core have a name, $(wc -l </tmp/new) only by the table; ${#sample[@]} of those are within 2% of perf"

"$papi" stat --system --json -o /tmp/stat -e llc_misses.mem_read -M memory_bandwidth_read -- sleep 3
assert_near "$(jq .answers.memory_bandwidth_read /tmp/stat)" 6000 3
assert_near "$(jq '.events[0].count / .elapsed' /tmp/stat)" 6e9 3
assert_like "$("$papi" top -M memory_bandwidth_read -s1 2>&1)" '*it needs UNC_M_CAS_COUNT.RD, which only the whole machine has*'
