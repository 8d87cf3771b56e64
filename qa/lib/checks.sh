# shellcheck shell=bash
# What the tests ask of the private pmcd of pmcd.sh, and how they assert. It also runs under busybox.

# shellcheck source=qa/lib/targets.sh
. "$SOURCE/qa/lib/targets.sh"
# shellcheck source=qa/lib/sysfs.sh
. "$SOURCE/qa/lib/sysfs.sh"

export ASAN_OPTIONS=verify_asan_link_order=0 UBSAN_OPTIONS=print_stacktrace=1
export LSAN_OPTIONS=suppressions=$SOURCE/qa/data/library_leaks:print_suppressions=0

fail() {
    echo "FAILED: $*" >&2
    return 1
}

control() {
    pmstore "papi.control.$1" "$2" >"$WORK/pmstore.out" 2>&1 ||
        fail "$(cat "$WORK/pmstore.out") $(value papi.control.error)"
}

# The helpers that use this print its "Error: ...", so that a misspelt metric cannot pass for one with no value.
pminfo_or_error() {
    pminfo "$@" || echo "Error: pminfo $* failed"
}

# value METRIC [INSTANCE]: the value without its quotes, nothing if there is none, or pminfo's "Error: ...".
# An instance goes by its id or its name.
value() {
    pminfo_or_error -f "$1" | instance=${2:-} awk '
        /Error: / { print; exit }
        / value / && (ENVIRON["instance"] == "" || $2 == "[" ENVIRON["instance"] || $4 == "\"" ENVIRON["instance"] "\"]") {
            sub(/^ *(inst [^]]*] )?value "?/, ""); sub(/"$/, ""); print; exit
        }'
}

# The instances that have a value, on one line.
instances() {
    pminfo_or_error -f "$1" | sed -n '/^Error: /p; s/^ *inst .* or "\([^"]*\)"] value.*/\1/p' | xargs
}

# labels METRIC: those of each instance, as a line of JSON.
labels() {
    pminfo_or_error -l "$1" | sed -n '/^Error: /p; s/^ *inst [^]]*] labels //p'
}

pmid() {
    pminfo_or_error -m "$1" | sed 's/.* PMID: //'
}

# count_during METRIC... -- COMMAND...: sets COUNTED to how much each value grows while the command runs.
count_during() {
    "$BUILD/growth" "$@" >"$WORK/growth"
    read -ra COUNTED <"$WORK/growth"
}

# assert_counts_faults [COUNT]: papi.system has at least a workload's faults, and at most the machine's.
assert_counts_faults() {
    count_faults "${1:-10000}" papi.system.perf.PAGE.FAULTS
    assert_between "${COUNTED[0]}" "${1:-10000}" "$MACHINE_FAULTS"
}

# count_faults COUNT METRIC...: count_during a process that makes that many page faults on the first CPU.
# Whatever else runs makes some too, so it sets MACHINE_FAULTS to perf's count for the time around the fetches.
count_faults() {
    perf stat -a -x, -e page-faults -o "$WORK/around" -- \
        "$BUILD/growth" "${@:2}" -- "$BUILD/workload" faults "${CPUS[0]:-0}" "$1" >"$WORK/growth"
    read -ra COUNTED <"$WORK/growth"
    MACHINE_FAULTS=$(awk -F, '/page-faults/ { print $1 }' "$WORK/around")
}

# The kernel's own count since it booted, of pgfault or of ctxt.
kernel_count() {
    awk -v name="$1" '$1 == name { print $2 }' /proc/vmstat /proc/stat
}

# Descriptors of kernel counters, leaders included.
open_counters() {
    # shellcheck disable=SC2012 # busybox's find cannot match the target of a link
    ls -l "/proc/$AGENT_PID/fd" | awk '$NF == "anon_inode:[perf_event]" { count++ } END { print count + 0 }'
}

# pmcd tells the agent that a client has gone only after it has, so that takes eventually.
holds_no_counter() {
    assert_equal "$(open_counters)" 0
}

assert_equal() {
    [[ $1 == "$2" ]] || fail "expected '$2', got '$1'"
}

# assert_like TEXT GLOB
assert_like() {
    # shellcheck disable=SC2053 # the second is a pattern
    [[ $1 == $2 ]] || fail "expected something like '$2', got '$1'"
}

# assert_between VALUE LOW HIGH
assert_between() {
    awk -v value="$1" -v low="$2" -v high="$3" \
        'BEGIN { exit !(value ~ /^-?[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]+)?$/ && value + 0 >= low + 0 && value + 0 <= high + 0) }' ||
        fail "expected $2 to $3, got '$1'"
}

calculate() {
    awk "BEGIN { printf \"%.9f\", $1 }"
}

# assert_near VALUE TRUTH PERCENT
assert_near() {
    assert_between "$1" "$(calculate "($2) * (1 - $3 / 100)")" "$(calculate "($2) * (1 + $3 / 100)")"
}

# assert_counts METRIC [INSTANCE]: it has counted something.
assert_counts() {
    assert_between "$(value "$@")" 1e-20 1e20
}

# The same for an event that need not have happened.
assert_has_number() {
    assert_between "$(value "$@")" 0 1e20
}

# eventually COMMAND...: until it succeeds, for at most WAIT_SECONDS (10).
eventually() {
    local tries
    for ((tries = 0; tries < ${WAIT_SECONDS:-10} * 20; tries++)); do
        "$@" 2>/dev/null && return
        sleep 0.05
    done
    "$@"
}

# assert_refused CONTROL VALUE ERROR_TEXT SENTENCE_GLOB
assert_refused() {
    local output
    if output=$(pmstore "papi.control.$1" "$2" 2>&1); then
        fail "papi.control.$1 took '$2'"
    else
        assert_like "$output" "*pmStore: $3*" && assert_like "$(value papi.control.error)" "$4"
    fi
}

# Stops pmcd. The agent must have lived until then, and the sanitizers must have had nothing to say.
assert_clean_exit() {
    local died=''
    [[ -z ${AGENT_PID:-} ]] || is_alive "$AGENT_PID" || died=yes
    pmcd_stop
    if [[ -n $died ]] || grep -qsE 'Sanitizer|runtime error' "$WORK"/log/*; then
        cat "$AGENT_LOG" "$WORK/log/pmcd.out" >&2
        fail "the agent did not end cleanly"
    fi
}

# Makes PAPI define presets by software events, whose counts a test can know.
use_software_presets() {
    {
        # PAPI applies the presets below the line that names the CPU's PMU.
        papi_component_avail | sed -n '/PMUs supported:.*perf_raw/ {s/.*: //; s/, */\n/g; p}' | sed 's/^/CPU,/'
        cat "$SOURCE/qa/data/software_presets.csv"
    } >"$WORK/presets.csv"
    # shellcheck disable=SC2034 # for pmcd_start
    AGENT_PRELUDE="export PAPI_CSV_EVENT_FILE=$WORK/presets.csv"
}

# With use_software_presets, each formula gives its multiple of 100,000 page faults.
assert_formulas() {
    local events=(TOT_INS L1_DCM L1_ICM FP_OPS SP_OPS LD_INS L2_DCM) i
    # The last formula is negative, and a counter does not fall.
    local multiples=(1 2 1 5 5 1 0)
    control enable "${events[*]}"
    count_faults 100000 "${events[@]/#/papi.system.}"
    for i in "${!events[@]}"; do
        assert_between "${COUNTED[i]}" $((multiples[i] * 100000)) $((multiples[i] * MACHINE_FAULTS))
    done
}

uses_bpf() {
    [[ $(value papi.available.attribution) == bpf:* ]]
}

# Which of its sleeps the agent is in. It fails while the agent works.
sleep_number() {
    awk '/^State:/ && $2 != "S" { exit 1 } /^voluntary_ctxt/ { print $2 }' "/proc/$AGENT_PID/status"
}

descriptors_in_one_sleep() {
    local before fds
    before=$(sleep_number) || fail "the agent does not sleep" || return
    fds=("/proc/$AGENT_PID/fd/"*)
    [[ $(sleep_number) == "$before" ]] && echo ${#fds[@]}
}

# At rest: the agent opens some just after it has answered, and others only for a moment.
open_descriptors() {
    eventually descriptors_in_one_sleep
}

resident_kb() {
    awk '/^VmRSS:/ { print $2 }' "/proc/$AGENT_PID/status"
}

# The most that it has ever been.
peak_kb() {
    awk '/^VmHWM:/ { print $2 }' "/proc/$AGENT_PID/status"
}

# wakeups PID: how often its threads have gone to sleep.
wakeups() {
    cat "/proc/$1"/task/*/status | awk '/^voluntary_ctxt/ { sum += $2 } END { print sum }'
}

# In seconds, since the agent started.
cpu_time() {
    awk '{ printf "%.3f", $1 / 1e9 }' "/proc/$AGENT_PID/schedstat"
}

# The start, and the search for cgroups, go on between requests.
has_settled() {
    ! pminfo_or_error -f papi.control.problems | grep -E 'still applying|still looking|Error' >/dev/null
}

# tracepoints COUNT: the first of the system calls, as the agent sees them.
tracepoints() {
    local points=("/proc/$AGENT_PID/root/sys/kernel/tracing/events/syscalls/"sys_enter_*)
    points=("${points[@]/*\//syscalls:}")
    echo "${points[*]:0:$1}"
}

# values METRIC: a line "ID VALUE NAME" for each instance that has a number.
values() {
    pminfo_or_error -f "$1" | sed -n '/^Error: /p; s/^ *inst \[\([0-9]*\) or "\(.*\)"] value \([-+0-9.e]*\)$/\1 \3 \2/p'
}

# The path of one. Debian's is redis-check-rdb under another name, in a package that would also start it.
redis_server() {
    ln -s "$(command -v redis-check-rdb)" "$WORK/redis-server"
    echo "$WORK/redis-server"
}
