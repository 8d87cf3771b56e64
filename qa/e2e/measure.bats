#!/usr/bin/env bats
# The role measure. The user nobody has it; so has daemon, whose work is another's.
# shellcheck source=qa/e2e/helper.bash
. "$BATS_TEST_DIRNAME/helper.bash"
# shellcheck source=qa/lib/prometheus.sh
. "$SOURCE/qa/lib/prometheus.sh"

# start_for_users [LINE...]: of [start]
start_for_users() {
    printf '%s\n' '[access]' 'measure = nobody, daemon' '[start]' "$@" >>"$CONFIG"
    pmcd_start
    WORKLOAD=$(public workload)
    install -m 4755 "$BUILD/workload" "$WORK/privileged"
    [[ $(findmnt -no OPTIONS -T "$WORK") != *nosuid* ]] || skip "set-user-ID programs do not work in /tmp here"
}

me() {
    as_user nobody "$@"
}

my_papi() {
    me "$(public pcp-papi)" "$@"
}

# become USER COMMAND...: replaces the shell that it runs in.
become() {
    exec setpriv --reuid "$1" --regid "$(id -g "$1")" --init-groups "${@:2}"
}

# start_waiting USER [PREFIX...]: sets PID to a process of that user's, which execs the command that run_in gives it.
start_waiting() {
    local fifo=$WORK/fifo${#WAITING[@]}
    mkfifo "$fifo"
    # shellcheck disable=SC2016
    start_beside "${@:2}" setpriv --reuid "$1" --regid "$(id -g "$1")" --init-groups sh -c 'read -r line <"$0"; exec $line' "$fifo"
    PID=$BESIDE FIFOS[PID]=$fifo
    eventually grep -qx sh "/proc/$PID/comm"
}

# run_in PID PROGRAM: it stays, as a workload with one thread beside it.
run_in() {
    echo "$2 faults ${CPUS[0]} 1000 1" >"${FIFOS[$1]}"
    eventually grep -qx 'Threads:.2' "/proc/$1/status"
}

# start_job ID USER: sets PID to its process.
start_job() {
    mkdir -p "$CGROUP_FOLDER/slurmstepd.scope/job_$1/step_0/user/task_0"
    start_waiting "$2" in_cgroup "slurmstepd.scope/job_$1/step_0/user/task_0"
}

# The ids of the instances of a metric that the user gets values of, or labels, or can list.
seen() {
    { me pminfo -fl "$1" | sed -n 's/] .*//p' && me pmprobe -I "$1"; } | grep -oE '"[^"]*"' | sed -E 's/^"0*([0-9]+) .*/\1/; s/.*job_([0-9]+)"/\1/' |
        sort -un | xargs
}

FAULTS_OF_STAT='.events[] | select(.label == "page-faults")'

@test "a user may store to no control, and reads none" {
    local name before
    start_for_users 'events = page-faults' 'attach = 1'
    control hold admin
    before=$(papi status | grep -v ' s$')
    connect me
    for name in enable:cs disable:page-faults reset:1 attach:$$ detach:1 overflow:page-faults=1000 hold:x release:admin reload:1 import:1; do
        assert_equal "$name $(ask "papi.control.${name%:*}" "${name#*:}")" "$name $NO_PERMISSION"
    done
    assert_equal "$(ask papi.client.overflow page-faults=1000)" "$NO_PERMISSION"
    for name in pause multiplex auto_enable; do
        run ! me pmstore "papi.control.$name" 1
    done
    disconnect
    assert_equal "$(papi status | grep -v ' s$')" "$before"

    # All that has a value for the user, with nothing attached that is theirs.
    assert_equal "$(me pminfo -f papi 2>&1 | awk '/^papi/ { name = $1 } / value / { print name }' | grep -vE '^papi.(available|machine)' | sort -u | xargs)" \
        'papi.client.attach papi.client.borrow papi.client.enable papi.client.rights papi.client.sampler papi.control.error papi.event.state papi.event.state_code'
    assert_equal "$(me pminfo -f papi.{system,percpu,persocket,pernode,coverage.system.time_enabled}.perf.PAGE.FAULTS | grep -c "$NO_PERMISSION")" 5
    run -1 my_papi status
    assert_like "$output" '*no permission to read*'
    assert_like "$(grep -c 'store by uid 65534.*refused: no permission' "$AGENT_LOG")" '[1-9]*'
}

# bats test_tags=targets
@test "in each scope a user sees their own target, not another's, and not one that has changed hands" {
    local own other changing name scopes=(process) job=$((1000 + $$ % 1000 * 3))
    need_cgroups
    start_for_users 'events = page-faults' "attach = $CGROUP/slurmstepd.scope/*"
    start_job "$job" nobody && own=$PID
    start_job $((job + 1)) daemon && other=$PID
    start_job $((job + 2)) nobody && changing=$PID
    control attach "$own $other $changing"
    if uses_bpf; then
        control attach "processes threads:$own threads:$other threads:$changing"
        scopes+=(perproc perthread)
    fi
    # The user has other processes, such as those of this very question.
    among() { seen "$1" | tr ' ' '\n' | grep -xE "$own|$other|$changing" | xargs; }
    assert_sees() {
        for name in "${scopes[@]/%/.perf.PAGE.FAULTS}" "${scopes[@]/*/attached.&_code}" coverage.process.lacks.perf.PAGE.FAULTS attached.process_measured; do
            assert_equal "$name: $(among "papi.$name")" "$name: $(printf '%s\n' "$@" | sort -n | xargs)"
        done
    }
    shopt -s patsub_replacement
    assert_sees "$own" "$changing"
    run_in "$own" "$WORKLOAD"
    run_in "$changing" "$WORK/privileged"
    assert_sees "$own"
    run ! me pmval -s1 -i "$other" papi.process.perf.PAGE.FAULTS

    assert_jobs() {
        for name in cgroup.perf.PAGE.FAULTS coverage.cgroup.lacks.perf.PAGE.FAULTS attached.cgroup{s,_uid,_elapsed,_running}; do
            assert_equal "$name: $(seen "papi.$name")" "$name: $*"
        done
    }
    assert_jobs "$job" $((job + 2))
    assert_equal "$(value papi.attached.cgroup_uid "$CGROUP/slurmstepd.scope/job_$((job + 1))")" "$(id -u daemon)"
    assert_equal "$(my_papi jobs --json 2>/dev/null | jq -r '"\(.id) \(.user)"' | sort | xargs)" "$job nobody $((job + 2)) nobody"
    assert_between "$(my_papi job --json "$job" | jq '.events[0].count')" 1 1e9
    run -1 my_papi job $((job + 1))
    assert_like "$output" "*counts no job '$((job + 1))' of yours*"

    # Slurm gives the id to another user's job, and the totals of the path go on.
    kill "$changing"
    wait "$changing" || true
    find "$CGROUP_FOLDER/slurmstepd.scope/job_$((job + 2))" -depth -type d -delete
    assert_jobs "$job" $((job + 2))
    start_job $((job + 2)) daemon
    assert_jobs "$job"
    assert_equal "$(as_user daemon pminfo -f papi.cgroup.perf.PAGE.FAULTS | grep -o 'job_[0-9]*')" "job_$((job + 1))"
}

# bats test_tags=targets
@test "a user attaches only their own processes and jobs, and does not see what root attaches for itself" {
    local own other privileged word
    need_cgroups
    start_for_users
    start_job $$ nobody && own=$PID
    start_job 1$$ daemon && other=$PID
    start_waiting nobody && privileged=$PID
    run_in "$privileged" "$WORK/privileged"
    delegate mine
    me mkdir -p "$CGROUP_FOLDER/mine/slurmstepd.scope/job_5"
    start_waiting nobody in_cgroup mine/slurmstepd.scope/job_5

    connect me
    for word in "$other" "threads:$other" "$privileged" 1 4194000; do
        assert_like "$(ask papi.client.attach "$word"): $(ask papi.control.error)" "No such process: you have no process ${word#*:};*"
    done
    for word in jobs services / '/**' "$CGROUP"{,/slurmstepd.scope/{job_1$$,'*',job_$$/../job_1$$},/mine/slurmstepd.scope/job_5} "$own $other"; do
        assert_like "$word: $(ask papi.client.attach "$word")" "*: @(Permission denied|No such process)"
    done
    assert_equal "$(value papi.control.attach),$(ask papi.client.attach)" ,

    assert_equal "$(ask papi.client.enable page-faults) $(ask papi.client.attach "$own $CGROUP/slurmstepd.scope/job_$$")" 'ok ok'
    assert_equal "$(ask papi.attached.processes) $(ask papi.attached.cgroups)" 'counting counting'
    assert_equal "$(value papi.control.attach)" "$own,$CGROUP/slurmstepd.scope/job_$$"
    # Neither another client of the same user nor a reader learns of it.
    assert_equal "$(seen papi.attached.processes),$(as_user pcp pminfo -f papi.attached.processes papi.event.state | grep -c ' value ')" ,0

    # Its end takes nothing that others have asked for since.
    control attach "$own"
    control enable page-faults
    disconnect
    eventually assert_value papi.control.attach "$own"
    assert_value papi.control.enable perf.PAGE.FAULTS
}

# bats test_tags=targets
@test "stat counts a user's command, process and job, and says so when a program in it gains rights" {
    need_cgroups
    start_for_users
    stat_of() { my_papi stat --json -e page-faults "${@:2}" 2>&1 >/dev/null | jq -r "$FAULTS_OF_STAT | $1"; }
    assert_near "$(stat_of .count -- "$WORKLOAD" faults "${CPUS[0]}" 50000)" 50000 1
    assert_near "$(stat_of .count -r 2 -- "$WORKLOAD" faults "${CPUS[0]}" 50000)" 50000 1
    assert_like "$(my_papi stat -- true 2>&1)" '*task-clock*page-faults*elapsed*'
    assert_like "$(stat_of '"\(.count) \(.why_none)"' -- sh -c "$WORK/privileged faults ${CPUS[0]} 50000; true")" \
        'null *@(gained rights|set-user-ID)*'

    # The job's own process is what measures it.
    mkdir -p "$CGROUP_FOLDER/slurmstepd.scope/job_$$"
    in_job() { (in_cgroup "slurmstepd.scope/job_$$" setpriv --reuid nobody --regid nogroup --init-groups "$(public pcp-papi)" "$@"); }
    assert_near "$(in_job stat --json -e page-faults -G $$ -- "$WORKLOAD" faults "${CPUS[0]}" 200000 2>&1 | jq "$FAULTS_OF_STAT.count")" 200000 2

    run -125 my_papi stat -p 1 -- true
    assert_like "$output" '*you have no process 1;*'
    run -125 my_papi stat --system -- true
    assert_like "$output" '*only your own work*'
    run -125 my_papi stat -G / -- true
    assert_like "$output" "*'/' is no running job of yours*"
    start_beside become nobody sh -c "$WORK/privileged faults 0 1 1; true"
    eventually pgrep -xP "$BESIDE" privileged
    run my_papi stat -e page-faults -p "$BESIDE" -- true
    assert_like "$output" "*@(include another user's work|<not counted>*gained rights)*"
    pkill -P "$BESIDE"
    eventually holds_no_counter
}

# bats test_tags=targets
@test "a PID that another user gets is no longer the first one's" {
    local pid
    [[ -w /proc/sys/kernel/ns_last_pid ]] || skip "this machine does not let the next PID be chosen"
    printf '[access]\nmeasure = nobody\n[start]\nevents = page-faults\n' >"$CONFIG"
    start_in_pid_namespace
    # start_as USER: as process 500 of the agent's namespace.
    start_as() {
        # shellcheck disable=SC2016
        start_beside beside_agent bash -c 'echo 499 >/proc/sys/kernel/ns_last_pid; setpriv --reuid "$0" --regid 1 --clear-groups sleep 100 & wait' "$1"
        has_started() { pid=$(pgrep -xu "$1" --ns "$(pgrep -P "$AGENT_PID")" --nslist pid sleep); }
        eventually has_started "$1"
        assert_equal "$(awk '/^NSpid/ { print $NF }' "/proc/$pid/status")" 500
    }
    start_as nobody
    connect me
    assert_equal "$(ask papi.client.attach 500) $(ask papi.attached.processes)" 'ok counting'
    kill "$pid"
    wait "$BESIDE" || true
    assert_equal "$(ask papi.attached.processes)" exited

    start_as daemon
    control attach 500
    assert_value papi.attached.processes counting
    assert_equal "$(ask papi.attached.processes), $(ask papi.client.attach 500)" 'No error, No such process'
    disconnect
    assert_value papi.control.attach 500
    kill "$pid"
}

@test "top and hot show a user only their own work, and hot no address of the kernel" {
    local own other
    need_cgroups
    start_for_users
    need_bpf
    mkdir -p "$CGROUP_FOLDER/slurmstepd.scope/job_$$"
    start_beside in_cgroup "slurmstepd.scope/job_$$" setpriv --reuid nobody --regid nogroup --init-groups "$WORKLOAD" faults "${CPUS[0]}" 1000000000
    own=$BESIDE
    eventually grep -qx workload "/proc/$own/comm"
    start_beside in_cgroup "slurmstepd.scope/job_$$" setpriv --reuid nobody --regid nogroup --init-groups "$WORK/privileged" faults "${CPUS[-1]}" 1000000000
    other=$BESIDE
    eventually grep -qx privileged "/proc/$other/comm"

    assert_equal "$(my_papi top --json -s 1 -t 0.3 | jq -r ".rows[] | select(.pid == $own or .pid == $other or .pid == $AGENT_PID) | \"\(.pid) \(.partial)\"")" "$own false"
    assert_like "$(my_papi top --threads -p "$own" -s 1 -t 0.3)" "*$own*workload*"
    assert_equal "$(my_papi stat --json --threads -p "$own" -- sleep 0.1 2>&1 | jq -c '[.threads[].tid]')" "[$own]"
    assert_like "$(my_papi top --cgroups -s 1 -t 0.1)" '*no job of yours is being counted*'
    control attach "$CGROUP/**/*"
    assert_equal "$(my_papi top --cgroups --json -s 1 -t 0.3 | jq -r '.rows[].cgroup')" "$CGROUP/slurmstepd.scope/job_$$"

    # The workload spends most of its time in the kernel.
    run -0 my_papi hot -g --folded -G $$ 1
    assert_like "$output" '*only outside the kernel*workload;*main;make_faults*'
    assert_equal "$(grep -ciE 'privileged|_\[k\]|\[kernel|asm_exc|0xffff' <<<"$output")" 0
    run -0 my_papi hot -e page-faults -- "$WORKLOAD" faults "${CPUS[0]}" 50000
    assert_like "$output" '*make_faults*'
    run -1 my_papi hot -p "$other" 0.1
    assert_like "$output" '*no process of yours*'
    run -1 my_papi hot 0.1
    assert_like "$output" '*only your own work*'
    run -1 my_papi hot -e context-switches -p "$own" 0.1
    assert_like "$output" '*happens in the kernel*'

    # What hot would not ask for.
    connect me
    assert_equal "$(ask papi.client.sampler cpu-clock)" ok
    borrow() { echo "$(ask papi.client.borrow "$1 1 $(stat -Lc %i /proc/self/ns/pid) 0 100 1 0 $2 ${CPUS[0]}"): $(ask papi.control.error)"; }
    assert_like "$(borrow 0000a all)" '*only your own work*'
    assert_like "$(borrow 0000a "$CGROUP/slurmstepd.scope/job_$$")" '*only your own work*'
    assert_like "$(borrow 0000a "$other")" "*you have no process $other*"
    assert_like "$(borrow a-server "$own")" '*not a socket of pcp papi hot'
    disconnect
}

@test "a user's events and connections have limits, and what the machine counts goes on" {
    local i since
    with_tracefs
    define "$(for i in {1..70}; do echo "times$i = $((i + 1)) * page-faults"; done)"
    start_for_users 'events = page-faults'
    since=$(value papi.coverage.system.since.perf.PAGE.FAULTS)
    connect me
    refusal() { ask papi.client.enable "$1" >/dev/null && ask papi.control.error; }
    assert_like "$(refusal syscalls:sys_enter_getsid)" '*only controllers may turn on'
    assert_like "$(refusal '{cs,migrations}')" '*only controllers may use them'
    assert_like "$(refusal "$(echo times{1..65})")" 'a user may have 64 events of their own at a time, and this would make 65;*'
    assert_equal "$(refusal "page-faults $(echo times{1..64})")" ''
    run -125 my_papi stat -e cs -- true
    assert_like "$output" '*a user may have 64 events*'
    as_user daemon "$(public pcp-papi)" stat -e cs -- true

    mkfifo "$WORK/never"
    stay_connected() { become nobody "$(public connection)" < <(echo papi.client.enable page-faults && cat "$WORK/never"); }
    for i in {1..15}; do start_ready stay_connected; done
    run -125 my_papi stat -e page-faults -- true
    assert_like "$output" '*a user may have 16 commands that measure at a time*'
    assert_counts_faults
    assert_value papi.coverage.system.since.perf.PAGE.FAULTS "$since"

    # A reload that takes the role away ends what they have on.
    sed -i '/^measure/d' "$CONFIG"
    control reload 1
    assert_equal "$(instances papi.event.state), $(ask papi.client.enable cs)" "perf.PAGE.FAULTS, $NO_PERMISSION"
    : >"$WORK/never"
    disconnect
}

# Each attach loads BPF's programs anew, which is the dearest thing that a user can ask for.
# bats test_tags=alone
@test "a user who floods the agent with stores is told to wait, and others get every answer" {
    local i flooders=()
    start_for_users 'events = page-faults'
    need_bpf
    # shellcheck disable=SC2016
    flood='while [ ! -e "$1/stop" ]; do printf "papi.client.attach processes\npapi.control.error\n" | "$0"; done'
    for i in {1..8}; do
        start_beside become nobody sh -c "$flood" "$(public connection)" "$WORK" >>"$WORK/answers"
        flooders+=("$BESIDE")
    done
    WAIT_SECONDS=60 eventually grep -q "share of the agent's time" "$WORK/answers"
    for i in {1..20}; do assert_like "$(papi status)" '*perf.PAGE.FAULTS +( )counting*'; done
    touch "$WORK/stop"
    wait "${flooders[@]}"
    WAITING=()
    # The command waits for its turn.
    my_papi stat -e page-faults -- true
    assert_between "$(grep -c 'store by uid 65534' "$AGENT_LOG")" 1 205
}

# Only five can wait at pmcd's unix socket, and libpcp then takes TCP, where a client is anyone.
@test "the tasks of an array that all start stat at once keep their rights" {
    local i pid tasks=()
    start_for_users
    public pcp-papi
    kill -STOP "$PMCD_PID"
    for i in {1..12}; do
        my_papi stat -e page-faults -- true 3>&- &
        tasks+=($!)
    done
    sleep 1
    kill -CONT "$PMCD_PID"
    for pid in "${tasks[@]}"; do wait "$pid"; done
}

@test "measure = all is every local user, and neither pmproxy nor a TCP client" {
    printf '[access]\nmeasure = ALL\n' >"$CONFIG"
    pmcd_start
    start_pmproxy pcp
    rights() { "$@" -f papi.client.rights | awk '/ value / { print $2 }'; }
    assert_equal "$(rights pminfo) $(rights me pminfo) $(rights as_user pcp pminfo) $(rights me pminfo -h "127.0.0.1:$PMCD_PORT")" '7 1 3 0'
    assert_like "$(get "$PROXY/metrics?names=papi.client.rights")" '*} 0'
    assert_like "$("$BUILD/pmdapapi" --check -c "$CONFIG")" '*measure = all*'
}
