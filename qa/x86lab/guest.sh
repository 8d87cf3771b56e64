# shellcheck shell=bash
# shellcheck disable=SC2034 # the scenarios use them
# What every scenario of the x86 lab starts with, in the guest. qa/README.md has the known rates.

# shellcheck source=qa/lib/scenario.sh
. "$SOURCE/qa/lib/scenario.sh"
# shellcheck source=qa/lib/archives.sh
. "$SOURCE/qa/lib/archives.sh"

# The guest is ten times slower than a real machine, and slower still the first time that code runs.
# With -t 0, pmcd drops every agent at a fetch that needs more than one.
PMCD_OPTIONS=(-t 600 -q 60)
export PMCD_REQUEST_TIMEOUT=60 PMCD_CONNECT_TIMEOUT=60

# On cpu0, in a nanosecond. CPU n runs at 1 + n/10 times these.
CYCLE_RATE=2.5 INSTRUCTION_RATE=3.75 BRANCH_RATE=0.75

# Another scenario may have had this guest before.
"$BUILD/lab_pmu" phase 0
"$BUILD/lab_pmu" factor 0 1

# warm_up METRIC...: the first fetch runs new code, which is slow. Each event needs a turn between it and the next.
warm_up() {
    pminfo -f "$@" >/dev/null
    sleep 1
}

# measure SECONDS METRIC...: sets RATES to how much each value grows in a nanosecond. perf.CPU.CLOCK must be on.
measure() {
    local clock=papi.percpu.perf.CPU.CLOCK count cpus
    warm_up "${@:2}" $clock
    count_during "${@:2}" $clock -- sleep "$1"
    cpus=$(instances $clock | wc -w) RATES=()
    for count in "${COUNTED[@]:0:${#COUNTED[@]}-cpus}"; do RATES+=("$(awk "BEGIN { printf \"%.7g\", $count / ${COUNTED[-cpus]} }")"); done
}

# all_count: every event that is on has a value. All the turns together take up to 0.3 s here.
all_count() {
    sleep 0.5
    assert_equal "$(pminfo -f papi.event.state | grep ' value ' | grep -v '"counting"')" ''
}

# perf_rate CPUS EVENT: what perf stat counts in a nanosecond on those CPUs, or on all for '', in the event's unit.
perf_rate() {
    perf stat -a ${1:+-C "$1"} -x';' -o /tmp/perf -e "$2" -e duration_time -- sleep 3
    awk -F';' '/duration_time/ { time = $1; next } /^[0-9]/ { count += $1 } END { printf "%.7g", count / time }' /tmp/perf
}

# perf_rates CPU EVENT...: sets PERF to what each of perf's events counts there, in a nanosecond.
# Four fit Intel's PMUs, and two fit Zen's even with FLOPS. If they took turns, a delay could cost one of them 3%.
declare -A PERF
perf_rates() {
    local count time percent names=("${@:2}") first i=0 step=4
    [[ $CPU != zen* ]] || step=2
    for ((first = 0; first < ${#names[@]}; first += step)); do
        perf stat --no-merge -C "$1" -x';' -o /tmp/perf -e "$(IFS=, && echo "${names[*]:first:step}")" -- sleep 0.5
        while IFS=';' read -r count _ _ time percent _; do
            assert_equal "${names[i]} $percent" "${names[i]} 100.00"
            PERF[${names[i++]}]=$(awk "BEGIN { printf \"%.9g\", $count / $time }")
        done < <(grep '^[0-9<]' /tmp/perf)
    done
    assert_equal $i ${#names[@]}
}

# assert_every_sysfs_event_counts [UNLISTED]: each event that a PMU names has a value, except for those.
assert_every_sysfs_event_counts() {
    local file name listed unlisted=()
    listed=$(pminfo papi.system.pmu)
    for file in /sys/bus/event_source/devices/*/events/*; do
        [[ ${file##*/} != *.* ]] || continue
        name=${file#*/devices/} name=${name/\/events\//.} name=papi.system.pmu.${name//-/_}
        [[ $'\n'$listed$'\n' == *$'\n'$name$'\n'* ]] || unlisted+=("${name#*.pmu.}")
    done
    control enable "$listed"
    eventually all_count
    assert_equal "$(pminfo -f papi.system.pmu | grep -c ' value ')" "$(wc -l <<<"$listed")"
    figure "$CPU: $(wc -l <<<"$listed") events of sysfs count; not listed: ${unlisted[*]:-none}"
    assert_equal "${unlisted[*]}" "${1:-}"
    control reset 1
}

# assert_counters COUNT: the CPU has so many, and the NMI watchdog takes one while it is on.
assert_counters() {
    local watchdog
    for watchdog in 0 1; do
        echo $watchdog >/proc/sys/kernel/nmi_watchdog
        assert_equal "$(value papi.available.num_counters)" $(($1 - watchdog))
    done
}

# perf_metric PERF SECONDS METRIC: prints what that perf gives for the machine, if that is a number.
perf_metric() {
    : >/tmp/perf
    "$1" stat -a -j -o /tmp/perf -M "$3" -- sleep "$2" 2>/dev/null || return 0
    sed -n 's/.*"metric-value" : \(-\?[0-9][0-9.]*\), "metric-unit" : "\(.* \)\?'"$3"'"}$/\1/p' /tmp/perf | sed -n 1p
}
