#!/usr/bin/env bats
# What only BPF can do, and what happens without it.
# shellcheck source=qa/e2e/helper.bash
. "$BATS_TEST_DIRNAME/helper.bash"

OF_EACH=papi.perproc.perf.PAGE.FAULTS OF_CGROUP=papi.cgroup.perf.PAGE.FAULTS

start_all_processes() {
    pmcd_start
    need_bpf
    control enable page-faults
    control attach processes
}

end_with_test() {
    WAITING+=("$1")
}

has_state() {
    assert_equal "$(value papi.attached.perproc "$1")" "$2"
}

# The ids of the agent's programs and maps, as bpftool takes them.
loaded() {
    cat "/proc/$AGENT_PID/fdinfo/"* | sed -n 's/^\(prog\|map\)_id:\t/\1 show id /p' | sort -u
}

@test "a process that nobody named has its faults after it exits, with its labels, and its parent does not" {
    local child shell=$BASHPID
    need_cgroups
    start_all_processes
    mkdir "$CGROUP_FOLDER/job"
    in_cgroup job "$BUILD/workload" faults "${CPUS[0]}" 70000 &
    child=$!
    wait $child
    rmdir "$CGROUP_FOLDER/job"
    eventually has_state $child exited
    echo "# the process reads $(value $OF_EACH $child) faults" >&3
    assert_near "$(value $OF_EACH $child)" 70000 1
    assert_between "$(value $OF_EACH $shell)" 0 20000
    assert_equal "$(labels $OF_EACH | jq -r "select(.pid == $child) | .command + .cgroup")" "workload$CGROUP/job"
    assert_like "$(pmval -r -s1 -i $child $OF_EACH)" "* $(value $OF_EACH $child)*"
    assert_like "$(instances $OF_EACH)" "$(printf '*%06d pmcd*%06d workload*' "$PMCD_PID" $child)"
    assert_value papi.control.attach processes

    control detach PROCESSES
    assert_equal "$(instances $OF_EACH)$(value papi.control.attach)" ''
    assert_refused detach processes 'No such file' "'processes' is not attached"
}

@test "a process counts with its threads and without its child, beside papi.process, which has both" {
    start_all_processes
    start_family 2 "$BUILD/workload" faults "${CPUS[0]}" 25000
    control attach "$FAMILY"
    finish_family "$FAMILY"
    assert_near "$(value $OF_EACH "$FAMILY")" 100000 1
    assert_near "$(value papi.process.perf.PAGE.FAULTS)" 125000 1
}

@test "the processes add up to the machine, those of a millisecond too, and their time to the machine's less idle" {
    local metrics=(papi.{system,perproc}.perf.{PAGE.FAULTS,CPU.CLOCK}) cpu sums before
    need_whole_machine
    start_all_processes
    control enable cpu-clock
    # No CPU is idle then.
    for cpu in "${CPUS[@]}"; do start_ready taskset -c "$cpu" "$BUILD/jobs" spin 1; done
    # Under a name of its own, as the start of a spinner can take as many faults.
    cp "$BUILD/jobs" "$WORK/brief"
    before=$(kernel_count pgfault)
    pminfo -f "${metrics[@]}" >"$WORK/before"
    "$WORK/brief" short 1000 300
    pminfo -f "${metrics[@]}" >"$WORK/after"
    read -ra sums < <(awk '/^papi/ { metric = count[FILENAME]++ } /value [0-9]/ { sum[metric] += (FILENAME ~ /after$/ ? $NF : -$NF) }
        END { printf "%.0f %.0f %.0f %.0f\n", sum[0], sum[1], sum[2], sum[3] }' "$WORK"/{before,after})
    echo "# the processes have $(calculate "${sums[2]} / ${sums[0]}") of the machine's faults" >&3
    assert_between "${sums[0]}" 300000 $(($(kernel_count pgfault) - before))
    assert_near "${sums[2]}" "${sums[0]}" 1
    assert_near "${sums[3]}" "${sums[1]}" 1
    assert_equal "$(values $OF_EACH | awk '$4 == "brief" && $2 >= 300 && $2 < 400' | wc -l)" 1000
}

@test "in a PID namespace the PIDs are its own, a reused one replaces the exited entry, and strangers are not listed" {
    local faults
    [[ -w /proc/sys/kernel/ns_last_pid ]] || skip "the next PID cannot be chosen here"
    start_in_pid_namespace
    need_bpf
    control enable page-faults
    control attach processes
    make_faults 30000
    for faults in 70000 20000; do
        # shellcheck disable=SC2016 # for that shell
        beside_agent sh -c 'echo 499 >/proc/sys/kernel/ns_last_pid; "$@"; true' - "$BUILD/workload" faults "${CPUS[0]}" $faults
        assert_equal "$(values $OF_EACH | awk '$4 == "workload" { print $1 }')" 500
        assert_near "$(value $OF_EACH 500)" $faults 1
    done
    assert_like "$(instances $OF_EACH)" '*000001 pmdapapi*'
    assert_value papi.attached.missed 1
}

@test "top gives a PID that was used again the count of its new process, live and from an archive" {
    local top
    [[ -w /proc/sys/kernel/ns_last_pid ]] || skip "the next PID cannot be chosen here"
    with_tracefs
    # The agent cannot tell pmlogger from pmproxy there.
    printf '[access]\nread = all\n' >"$CONFIG"
    start_in_pid_namespace
    need_bpf
    control enable "$CALLS"
    control attach processes
    as_500() {
        # shellcheck disable=SC2016 # for that shell
        beside_agent sh -c 'echo 499 >/proc/sys/kernel/ns_last_pid; "$@"; true' - "$BUILD/workload" getsid "${CPUS[0]}" "$1"
    }
    as_500 50000
    PROCESSES=1 start_logger
    start_ready "$BUILD/pcp-papi" top -j -t 0.1 -e "$CALLS"
    top=$READY
    kill -STOP "$top" "$LOGGER"
    as_500 50250
    kill -CONT "$top" "$LOGGER"
    stop_logger
    eventually grep -q '"pid": 500' "$WORK/ready"
    papi top -j -a "$ARCHIVE" -e "$CALLS" >"$WORK/replayed"
    # shellcheck disable=SC2016 # for jq
    assert_equal "$(jq '.seconds as $seconds | .rows[].per_second[] * $seconds | round' "$WORK"/{ready,replayed} | xargs)" '50250 50250'
    assert_like "$(jq -r '.problem // empty' "$WORK/replayed")" '*missed 1 *PID is used again*'
}

@test "in a cgroup namespace the paths start at its root, and nothing outside counts" {
    need_cgroups
    mkdir "$CGROUP_FOLDER"/{inside,outside}
    with_mounts true
    AGENT_PRELUDE="[[ -n \${ENTERED:-} ]] || { echo 0 >$CGROUP_FOLDER/inside/cgroup.procs; ENTERED=1 exec unshare --cgroup --mount bash \$0; }
        umount -a -t cgroup2; mkdir $WORK/cgroups; mount -t cgroup2 none $WORK/cgroups"
    pmcd_start
    need_bpf
    control enable page-faults
    control attach '/**/'
    "$BUILD/jobs" short 1 100000 "$CGROUP_FOLDER/inside/job"
    "$BUILD/jobs" short 1 100000 "$CGROUP_FOLDER/outside/job"
    assert_equal "$(instances $OF_CGROUP) $(value papi.attached.missed)" '/ /job0 0'
    assert_near "$(value $OF_CGROUP /job0)" 100000 1
    assert_near "$(value $OF_CGROUP /)" 100000 1
}

@test "attaching and detaching while jobs come and go shows no job with too much" {
    local round
    need_cgroups
    pmcd_start
    need_bpf
    control enable page-faults
    "$BUILD/jobs" short 1000000 200 "$CGROUP_FOLDER/job" 3>&- &
    end_with_test $!
    for ((round = 0; round < 10; round++)); do
        control attach "$CGROUP/* processes"
        values $OF_CGROUP >>"$WORK/values"
        control detach "$CGROUP/* processes"
    done
    kill $!
    eventually grep -q 'populated 0' "$CGROUP_FOLDER/cgroup.events"
    assert_between "$(awk '$2 >= 200' "$WORK/values" | wc -l)" 10 1e6
    assert_equal "$(awk '$2 > 300' "$WORK/values")" ''
}

@test "other events come and go, and a pause, and no call is lost or counted twice" {
    local scope calls
    with_tracefs
    need_cgroups
    pmcd_start
    need_bpf
    mkdir "$CGROUP_FOLDER/job"
    control enable "$CALLS"
    start_family 1 in_cgroup job "$BUILD/workload" getsid "${CPUS[-1]}" 2500000
    control attach "processes $FAMILY $CGROUP/job"
    (until [[ -e $WORK/stop ]]; do
        control enable 'cs minor-faults major-faults page-faults:u page-faults:k migrations'
        control enable 'cpu-clock syscalls:sys_enter_getpgid'
        control disable 'cs minor-faults major-faults cpu-clock'
        control disable 'page-faults:u page-faults:k migrations syscalls:sys_enter_getpgid'
    done) 3>&- &
    end_with_test $!
    finish_family "$FAMILY"
    touch "$WORK/stop"
    wait $!
    control pause 1
    # Each of the two tracepoints has a stopped descriptor, which is closed after the reply.
    assert_between "$(open_counters)" 0 2
    eventually holds_no_counter
    (in_cgroup job "$BUILD/workload" getsid "${CPUS[-1]}" 1000)
    control pause 0
    for scope in process cgroup; do calls+="$(value "papi.$scope.$CALLS") "; done
    assert_equal "$calls$(value "papi.perproc.$CALLS" "$FAMILY")" '10000000 10000000 7500000'

    control reset 1
    control enable "$CALLS"
    (in_cgroup job "$BUILD/workload" getsid "${CPUS[-1]}" 1000)
    assert_value "papi.cgroup.$CALLS" 1000
}

@test "an attached process counts inside another, also when the outer one is attached later" {
    local outer inner
    pmcd_start
    need_bpf
    control enable page-faults
    mkfifo "$WORK/go"
    (
        (read -r <"$WORK/go" && exec "$BUILD/workload" faults "${CPUS[0]}" 100000)
        "$BUILD/workload" faults "${CPUS[0]}" 50000
    ) 3>&- &
    outer=$!
    eventually pgrep -P $outer >/dev/null
    inner=$(pgrep -P $outer)
    control attach "$inner"
    control attach $outer
    echo >"$WORK/go"
    wait $outer
    assert_near "$(value papi.process.perf.PAGE.FAULTS "$inner")" 100000 1
    assert_near "$(value papi.process.perf.PAGE.FAULTS $outer)" 150000 1
}

# bats test_tags=once
@test "4,000 cgroups, all processes and 4 events take no more counters than the machine alone" {
    local counters
    need_cgroups
    pmcd_start
    need_bpf
    control enable os
    counters=$(open_counters)
    mkdir "$CGROUP_FOLDER"/{1..4000}
    control attach "$CGROUP/* processes $$"
    assert_equal "$(values $OF_CGROUP | wc -l) $(open_counters)" "4000 $counters"
}

@test "with nothing attached no program is loaded, and killing the agent leaves none" {
    local object
    pmcd_start
    need_bpf
    control enable page-faults
    control attach "processes $$"
    control detach "processes $$"
    assert_equal "$(loaded)" ''
    control attach "processes $$"
    loaded >"$WORK/loaded"
    assert_between "$(grep -c prog "$WORK/loaded")" 5 20
    is_loaded() { PATH=$PATH:/usr/sbin bpftool "$@" >/dev/null 2>&1; }
    is_gone() { ! is_loaded "$@"; }
    while read -ra object; do is_loaded "${object[@]}"; done <"$WORK/loaded"
    kill -KILL "$AGENT_PID"
    pmcd_stop
    while read -ra object; do eventually is_gone "${object[@]}"; done <"$WORK/loaded"
}

# assert_falls_back REASON: the agent is running.
assert_falls_back() {
    assert_like "$(value papi.available.attribution)" "perf: $1"
    control enable page-faults
    assert_refused attach "$$ processes" "$NOT_SUPPORTED" "only BPF can count all processes, and $1*"
    assert_value papi.control.attach ''
    start_family 1 "$BUILD/workload" faults "${CPUS[0]}" 25000
    control attach "$FAMILY"
    finish_family "$FAMILY"
    assert_near "$(value papi.process.perf.PAGE.FAULTS)" 100000 1
}

@test "attribution = perf uses descriptors, and refuses processes with the reason" {
    printf '[agent]\nAttribution = PERF\n' >"$CONFIG"
    pmcd_start
    assert_falls_back 'the config has attribution = perf'
}

@test "without CAP_BPF, auto uses descriptors, and bpf attaches nothing" {
    pmcd_start
    need_bpf
    assert_clean_exit
    AGENT_PRELUDE="[[ -n \${DROPPED:-} ]] || DROPPED=1 exec setpriv --bounding-set -bpf,-sys_admin bash \$0"
    pmcd_start
    assert_falls_back 'the kernel does not let uid 0 load BPF programs: it lacks CAP_BPF'
    assert_clean_exit
    ATTRIBUTION=bpf pmcd_start
    assert_like "$(value papi.available.attribution)" 'none: the kernel does not let*'
    assert_like "$(value papi.control.problems)" 'nothing can be attached: the config has attribution = bpf, but*'
    assert_refused attach $$ "$NOT_SUPPORTED" 'the config has attribution = bpf, but the kernel does not let*'
}

# bats test_tags=once,builds
@test "the agent builds without clang, needs no libbpf then, and says so" {
    env -u MAKEFLAGS make -s -j"${#CPUS[@]}" -C "$SOURCE" BUILD="$WORK/build" CLANG=no-such-clang CFLAGS=-O0 "$WORK/build/pmdapapi"
    assert_equal "$(ldd "$WORK/build/pmdapapi" | grep -c libbpf)" 0
    AGENT=$WORK/build/pmdapapi pmcd_start
    assert_falls_back 'the agent was built without BPF*'
}

# bats test_tags=once,soak
@test "a storm of 100,000 processes leaves memory bounded, and what is forgotten early is counted" {
    local memory
    start_all_processes
    "$BUILD/jobs" short 30000 1
    assert_counts $OF_EACH $$
    memory=$(resident_kb)
    "$BUILD/jobs" short 70000 1
    assert_counts $OF_EACH $$
    echo "# resident memory is $memory kB after 30,000 processes, and $(resident_kb) kB after 100,000" >&3
    assert_between "$(resident_kb)" 0 $((memory + 4096))
    assert_between "$(value papi.attached.missed)" $((100000 - 16384 - 2000)) 100000
    assert_between "$(values $OF_EACH | awk '$4 == "jobs"' | wc -l)" 16000 18400
}

# bats test_tags=once,soak
@test "with no row left, old processes keep their counts, and new ones are missed and not shown" {
    start_all_processes
    start_family 1 "$BUILD/workload" faults "${CPUS[0]}" 25000
    kill -STOP "$AGENT_PID"
    "$BUILD/jobs" short 33000 20
    start_ready "$BUILD/jobs" spin 5000
    finish_family "$FAMILY"
    kill -CONT "$AGENT_PID"
    assert_near "$(value $OF_EACH "$FAMILY")" 75000 1
    assert_equal "$(values $OF_EACH | awk '$4 == "jobs" && $2 > 120 && $2 < 30000')" ''
    assert_like "$(value papi.control.problems)" 'papi.perproc lacks some processes*attach processes again*'
    assert_between "$(value papi.attached.missed)" 200 33000
    assert_equal "$(values $OF_EACH | awk '$4 == "jobs" && $2 < 20')" ''
    control attach processes
    assert_equal "$(value papi.control.problems)" ''
    has_state "$READY" counting
}

@test "a cgroup that is made while the agent still looks for its parent is not called missed" {
    need_cgroups
    pmcd_start
    need_bpf
    mkdir -p "$CGROUP_FOLDER"/{a/{1..500},z/busy}
    start_beside "$BUILD/jobs" short 1000000 0 "$CGROUP_FOLDER/z/busy/job"
    for _ in 1 2 3; do
        control attach "$CGROUP"
        assert_equal "$(value papi.attached.missed) $(value papi.control.problems)" '0 '
        control detach "$CGROUP"
    done
    end_beside
}

# bats test_tags=once,soak
@test "with no room for a cgroup, its ancestors still have its count, and it says that its start was missed" {
    need_cgroups
    pmcd_start
    need_bpf
    control enable page-faults
    control attach "$CGROUP $CGROUP/late*"
    kill -STOP "$AGENT_PID"
    seq -f "$CGROUP_FOLDER/%g" 16400 | xargs mkdir
    mkdir "$CGROUP_FOLDER/late"
    (in_cgroup late "$BUILD/workload" faults "${CPUS[0]}" 100000)
    seq -f "$CGROUP_FOLDER/%g" 16400 | xargs rmdir
    kill -CONT "$AGENT_PID"
    assert_near "$(value $OF_CGROUP "$CGROUP")" 100000 1
    assert_between "$(value papi.attached.missed)" 1 16401
    has_started() { assert_like "$(value papi.attached.cgroups "$CGROUP/late")" 'counting, but its start was missed*'; }
    eventually has_started
    (in_cgroup late "$BUILD/workload" faults "${CPUS[0]}" 50000)
    assert_near "$(value $OF_CGROUP "$CGROUP/late")" 50000 1
    assert_near "$(value $OF_CGROUP "$CGROUP")" 150000 1
}

# Some kernels do not trace the switches away from init. This lasts long enough for it to wake by itself.
# bats test_tags=once,soak
@test "a process gets none of the calls of a stranger that shares its CPU" {
    local cpu pid spinners=() start=$SECONDS
    with_tracefs
    pmcd_start
    need_bpf
    control enable "$CALLS"
    for cpu in "${CPUS[@]:0:2}"; do
        start_ready taskset -c "$cpu" "$BUILD/jobs" spin 1
        spinners+=("$READY")
        "$BUILD/workload" getsid "$cpu" 1000000000000 3>&- &
        end_with_test $!
    done
    control attach "${spinners[*]}"
    sleep 15
    # A call takes at least 20 ns.
    assert_between "$(value "papi.system.$CALLS")" 1e6 $((2 * (SECONDS + 1 - start) * 50000000))
    for pid in "${spinners[@]}"; do assert_equal "$(value "papi.process.$CALLS" "$pid")" 0; done
}
