# shellcheck shell=bash
# shellcheck disable=SC2034 # the tests use these variables
# Each test gets a folder of its own, and ends by checking that the agent outlived it.

bats_require_minimum_version 1.5.0
SOURCE=$(cd "$BATS_TEST_DIRNAME/../.." && pwd)
: "${BUILD:=$SOURCE/build}"
: "${LIBPAPI:=$SOURCE/build/libpapi}" "${PROMETHEUS:=$SOURCE/build/prometheus/prometheus}"
# shellcheck source=qa/lib/pmcd.sh
. "$SOURCE/qa/lib/pmcd.sh"
# shellcheck source=qa/lib/extras.sh
. "$SOURCE/qa/lib/extras.sh"
# shellcheck source=qa/lib/checks.sh
. "$SOURCE/qa/lib/checks.sh"
# shellcheck source=qa/lib/archives.sh
. "$SOURCE/qa/lib/archives.sh"

FAULTS=papi.system.perf.PAGE.FAULTS SWITCHES=papi.system.perf.CONTEXT.SWITCHES
NO_PERMISSION='No permission to perform requested operation' BAD_INPUT='Bad input to pmstore'
NOT_SUPPORTED='Operation not supported'
# Nothing but the tests calls getsid, so its count for the whole machine has no noise.
CALLS=perf.syscalls__sys_enter_getsid
mapfile -t CPUS < <(lscpu --online --parse=CPU | grep -v '^#')

setup() {
    ((EUID == 0)) || skip "counting the whole machine takes root"
    perf stat -a -e page-faults -o /dev/null true 2>/dev/null || skip "the kernel does not allow perf_event_open here"
    pmcd_prepare
}

teardown() {
    local status=0
    [[ -n ${WORK:-} ]] || return 0
    stop_htop
    assert_clean_exit || status=1
    ((${#WAITING[@]} == 0)) || { kill "${WAITING[@]}" && wait "${WAITING[@]}"; } 2>/dev/null || true
    remove_cgroups
    rm -rf "$WORK"
    return $status
}

# define LINE...: the config is an [events] with those.
define() {
    printf '%s\n' '[events]' "$@" >"$CONFIG"
}

# Portable counters made of software events: top-down is 40, 20, 10 and 30%, and every CPU is busy at 800 MHz.
define_slow_cpu() {
    define 'topdown_slots = 10 * page-faults' 'topdown_retiring = 4 * page-faults' \
        'topdown_frontend_bound = 2 * page-faults' 'topdown_bad_speculation = 1 * page-faults' \
        'topdown_backend_bound = 3 * page-faults' 'frequency_cycles = 0.8 * cpu-clock' 'frequency_time = cpu-clock'
}

# Adds Ice Lake's kind of operands. Of its parent, fetch latency is 1/2, mispredicts 4/5, memory 2/3 and heavy 1/4. The stalls are
# 5, 8, 10, 37 and 4% of the cycles.
define_deeper() {
    local pair
    for pair in topdown2_{fetch_latency=1,mispredicts_{part=4,whole=5},memory_{part=8,whole=10,extra=5}} \
        topdown2_heavy_{part=1,whole=8,extra_part=2,extra_whole=16} \
        stalled_{cycles=100,memory=60,l1=5,l2=10,l3=10,dram=35,store=4,l2_{part=8,extra=3,extra_part=2,extra_whole=3}}; do
        echo "${pair%=*} = ${pair#*=} * page-faults"
    done >>"$CONFIG"
}

make_faults() {
    "$BUILD/workload" faults "${CPUS[0]}" "$1"
}

# Until the end of the test. It sets BUSY.
keep_making_faults() {
    "$BUILD/workload" faults "${CPUS[0]}" 1000000000 3>&- &
    BUSY=$!
    WAITING+=("$BUSY")
}

need_papi_cpu_events() {
    papi_component_avail | sed -n '/^Active/,$p' | grep -q 'Name: *perf_event ' ||
        skip "PAPI has switched off its CPU events on this machine"
}

need_no_pmu() {
    [[ $(value papi.available.num_counters) == 0 ]] || skip "this machine has a hardware PMU"
}

# with_mounts COMMANDS: runs them before the agent, in a mount namespace that only it has.
with_mounts() {
    unshare --mount bash -ec "$1" 2>/dev/null || skip "this machine does not allow: $1"
    AGENT_PRELUDE="[[ -n \${UNSHARED:-} ]] || UNSHARED=1 exec unshare --mount bash \$0"$'\n'$1$'\n'$AGENT_PRELUDE
}

with_tracefs() {
    with_mounts 'mountpoint -q /sys/kernel/tracing || mount -t tracefs none /sys/kernel/tracing
        test -e /sys/kernel/tracing/events/syscalls'
}

call_getsid() {
    "$BUILD/workload" getsid "${CPUS[0]}" "$1"
}

with_components() {
    [[ -e $LIBPAPI/libpapi.so ]] || skip "there is no PAPI with more components; make check builds it on Debian"
    add_prelude "export LD_LIBRARY_PATH=$LIBPAPI"
}

need_cgroups() {
    prepare_cgroups || skip "this machine lets no v2 cgroup be made and counted"
}

# After pmcd_start.
need_bpf() {
    uses_bpf || skip "the attribution is $(value papi.available.attribution)"
}

# In a container, the machine also has processes and cgroups that the agent cannot see.
need_whole_machine() {
    [[ $(readlink /proc/self/ns/pid) == 'pid:[4026531836]' ]] || skip "this is a container"
}

need_x86() {
    [[ $(uname -m) == x86_64 ]] || skip "libpfm4 has Intel's tables only on x86"
}

# assert_value METRIC VALUE
assert_value() {
    assert_equal "$(value "$1")" "$2"
}

# label METRIC NAME: of its last instance, as a JSON parser reads it.
label() {
    pminfo -l "$1" | sed -n '$s/^[^{]*//p' | jq -r ".$2"
}

# record ARCHIVE METRIC...: five samples by a pmlogger that runs as pcp, with 20,000 faults in the middle.
record() {
    echo "log mandatory on 200 msec { ${*:2} }" >"$WORK/pmlogger.conf"
    PMLOGGER_LOCAL=1 pmlogger -U pcp -c "$WORK/pmlogger.conf" -s 5 -l "$WORK/log/pmlogger.log" "$WORK/log/$1" 3>&- &
    eventually grep -q 'Starting logger' "$WORK/log/pmlogger.log"
    sleep 0.3
    make_faults 20000
    wait $!
    rm "$WORK/log/pmlogger.log"
}

# in_sandbox SCRIPT [ARGUMENT...]: runs one of system/ on a throwaway copy of the system's PCP.
in_sandbox() {
    export BUILD
    "$SOURCE/qa/e2e/sandbox" /dev/null 2>/dev/null || skip "this machine allows no namespaces with overlay mounts"
    "$SOURCE/qa/e2e/sandbox" "$SOURCE/qa/e2e/system/$1.sh" "${@:2}" 3>&-
}

# start_ready COMMAND...: until the end of the test. It sets READY once the command has printed a line.
start_ready() {
    rm -f "$WORK/ready"
    "$@" >"$WORK/ready" 3>&- &
    READY=$!
    WAITING+=("$READY")
    until [[ -s $WORK/ready ]]; do
        kill -0 "$READY"
        sleep 0.02
    done
}

# start_beside COMMAND...: until the end of the test, or end_beside. It sets BESIDE.
start_beside() {
    "$@" 3>&- &
    BESIDE=$!
    WAITING+=("$BESIDE")
}

end_beside() {
    kill "${WAITING[@]}"
    wait "${WAITING[@]}" || true
    WAITING=()
}

# In a PID namespace of its own, the agent is process 1. beside_agent runs a command there.
start_in_pid_namespace() {
    unshare --pid --fork --mount-proc true 2>/dev/null || skip "this machine allows no PID namespace"
    printf '#!/bin/bash\nexec unshare --pid --fork --mount-proc %q "$@"\n' "$BUILD/pmdapapi" >"$WORK/wrapper"
    chmod +x "$WORK/wrapper"
    AGENT=$WORK/wrapper pmcd_start
}

beside_agent() {
    nsenter --pid --target "$(pgrep -P "$AGENT_PID")" "$@"
}

papi() {
    "$BUILD/pcp-papi" "$@"
}

# public PROGRAM: the path of a copy that any user can run.
public() {
    [[ -e $WORK/$1 ]] || install "$BUILD/$1" "$WORK/"
    echo "$WORK/$1"
}

# follow NAME INTERVAL: runs pmevent into $WORK/NAME, from before it returns.
follow() {
    stdbuf -oL pmevent -t "$2" papi.overflow.records >"$WORK/$1" 2>&1 3>&- &
    WAITING+=($!)
    eventually grep -q '^samples' "$WORK/$1"
    sleep 0.2
}

# outrun_a_follower THRESHOLDS RECORDS: pmevent sleeps through more records than that, and must say that it missed some.
outrun_a_follower() {
    local count=0 lost=0
    follow late 0.2
    # Before there are records: pmcd blocks on a client that is stopped while a large answer is on its way.
    kill -STOP "${WAITING[-1]}"
    control overflow "$1"
    while ((count - lost <= $2)); do
        make_faults 3000
        count=$(value papi.overflow.count)
        lost=$(value papi.overflow.lost)
    done
    kill -CONT "${WAITING[-1]}"
    eventually grep -q missed "$WORK/late"
}

# connect [COMMAND...]: a client that stays connected, for ask. The command, such as as_user, runs it.
connect() {
    coproc CONNECTION { "$@" "$(public connection)" 3>&-; }
}

# ask METRIC [VALUE]: that client's fetch or store.
ask() {
    local answer
    echo "$*" >&"${CONNECTION[1]}"
    read -r answer <&"${CONNECTION[0]}"
    echo "$answer"
}

disconnect() {
    local input=${CONNECTION[1]} pid=$CONNECTION_PID
    exec {input}>&-
    wait "$pid"
}

# Of stdin: only printable ASCII and newlines.
assert_is_text() {
    assert_equal "$(LC_ALL=C tr -d ' -~\n' | od -c)" 0000000
}
