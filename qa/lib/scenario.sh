# shellcheck shell=bash
# shellcheck disable=SC2034 # the scenarios use them
# What the scenarios of both labs start with. A scenario fails at its first failing command.

# shellcheck source=qa/lib/pmcd.sh
. "$SOURCE/qa/lib/pmcd.sh"
# shellcheck source=qa/lib/checks.sh
. "$SOURCE/qa/lib/checks.sh"

report_failure() {
    local frame=0
    ((BASH_SUBSHELL == 0)) || return 0
    while caller $frame; do frame=$((frame + 1)); done
    cat "$AGENT_LOG"
}
set -o errtrace
trap report_failure ERR

pmcd_prepare
printf '[agent]\nengine = %s\nauto_enable = 0\n' "$ENGINE" >"$CONFIG"

finish() {
    assert_clean_exit
}

NO_ROOM='No space left on device' NOT_SUPPORTED='Operation not supported'

# A measured result, which the test run prints.
figure() {
    echo "figure: $ENGINE${ATTRIBUTION:+, attribution $ATTRIBUTION}: $*"
}

# share EVENT: the part of the next second that the event is measured.
share() {
    {
        pminfo -f papi.event.time_enabled papi.event.time_running
        sleep 1
        pminfo -f papi.event.time_enabled papi.event.time_running
    } | awk -v event="\"$1\"]" '$4 == event { time[count++] = $NF }
        END { printf "%.4f", (time[3] - time[1]) / (time[2] - time[0]) }'
}

# hold_counters COUNT: another tool pins that many counters of each CPU until release_counters.
hold_counters() {
    local pinned=instructions:D i
    for ((i = 1; i < $1; i++)); do pinned+=,instructions:D; done
    perf stat -a -o /dev/null -e "$pinned" -- sh -c 'touch /tmp/held; while [ -e /tmp/held ]; do sleep 0.05; done' &
    HOLDER=$!
    until [[ -e /tmp/held ]]; do sleep 0.05; done
}

release_counters() {
    rm /tmp/held
    wait "$HOLDER"
}

set_online() {
    echo "$2" >"/sys/devices/system/cpu/cpu$1/online"
}

# Asserts that the metric is no lower than at the last call.
declare -A HIGHEST
assert_no_fall() {
    local now
    now=$(value "$@")
    assert_between "$now" "${HIGHEST[$*]:-0}" 1e20
    HIGHEST[$*]=$now
}
