# shellcheck shell=bash
# shellcheck disable=SC2034 # the scenarios use them
# What every scenario of the x86 lab starts with, in the guest. qa/README.md has the known rates.

# shellcheck source=qa/lib/scenario.sh
. "$SOURCE/qa/lib/scenario.sh"

# The guest is ten times slower than a real machine, and slower still the first time that code runs.
PMCD_OPTIONS=(-t 0 -q 60)
export PMCD_REQUEST_TIMEOUT=60 PMCD_CONNECT_TIMEOUT=60

# On cpu0, in a nanosecond. CPU n runs at 1 + n/10 times these.
CYCLE_RATE=2.5 INSTRUCTION_RATE=3.75 BRANCH_RATE=0.75

# measure SECONDS METRIC...: sets RATES to how much each value grows in a nanosecond. perf.CPU.CLOCK must be on.
measure() {
    local clock=papi.percpu.perf.CPU.CLOCK count cpus
    # The first fetch runs new code, which is slow. Each event needs a turn between it and the next.
    pminfo -f "${@:2}" $clock >/dev/null
    sleep 1
    count_during "${@:2}" $clock -- sleep "$1"
    cpus=$(instances $clock | wc -w) RATES=()
    for count in "${COUNTED[@]:0:${#COUNTED[@]}-cpus}"; do RATES+=("$(calculate "$count / ${COUNTED[-cpus]}")"); done
}

# all_count: every event that is on has a value.
all_count() {
    assert_equal "$(pminfo -f papi.event.state | grep ' value ' | grep -v '"counting"')" ''
}
