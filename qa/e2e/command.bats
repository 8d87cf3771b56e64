#!/usr/bin/env bats
# pcp-papi: its errors, list, status, the control verbs and top.
# shellcheck source=qa/e2e/helper.bash
. "$BATS_TEST_DIRNAME/helper.bash"

EVERY_VERB=(list status 'enable cs' 'disable cs' 'attach 1' 'detach 1' 'hold x' 'release x' reload 'stat -- touch ran'
    'top -s 1' 'job 1' 'hot 0.1')

# assert_each_verb_fails SENTENCE_GLOB FIRST_VERB COMMAND...
assert_each_verb_fails() {
    local verb words
    cd "$WORK" || return
    for verb in "${EVERY_VERB[@]:$2}"; do
        read -ra words <<<"$verb"
        run ! "${@:3}" "${words[@]}"
        assert_like "$verb: $output" "*: pcp papi: $1"
    done
    [[ ! -e ran ]]
}

@test "with no pmcd, no agent or no rights, each verb says which" {
    pmcd_start
    assert_each_verb_fails 'no permission to * run this as root*' 1 as_user nobody "$(public pcp-papi)"
    assert_each_verb_fails 'no permission to * only on its unix socket*' 1 papi -h "127.0.0.1:$PMCD_PORT"
    as_user nobody "$(public pcp-papi)" list >/dev/null
    run ! as_user pcp "$(public pcp-papi)" enable cs
    assert_like "$output" 'pcp papi: no permission to control*'
    as_user pcp "$(public pcp-papi)" status >/dev/null

    # pmcd tries to start it again.
    echo 'exit 1' >"$WORK/agent"
    kill -KILL "$AGENT_PID"
    while is_alive "$AGENT_PID"; do sleep 0.02; done
    assert_each_verb_fails 'pmcd runs, but the papi agent (hwpapi) does not*' 0 papi
    pmcd_stop
    assert_each_verb_fails 'pmcd does not answer*' 0 papi
    sed -i 's/ papi }/ }/; /^papi {/,$d' "$WORK/pmns"
    pmcd_launch ''
    assert_each_verb_fails 'pmcd runs, but the papi agent is not installed*' 0 papi
}

@test "bad usage says what is wrong" {
    local case words
    for case in '|Usage:*' 'enabel cs|*is not a verb*' 'enable|*usage: pcp papi enable EVENT*' 'stat -e cs|*usage:*' \
        'list -e cs|*list takes no -e*' 'hot -c 0|*-c takes a whole number*' 'top -t never|*Usage:*'; do
        read -ra words <<<"${case%|*}"
        run -2 papi "${words[@]}"
        assert_like "$output" "${case#*|}"
    done
    run -0 papi --help
    run -1 papi job -a "$WORK/none" 1
    assert_like "$output" '*the archive */none cannot be read*'
}

@test "list, status and the control verbs; a refusal prints the agent's sentence" {
    define 'mine = page-faults'
    pmcd_start
    assert_like "$(papi list)" 'Groups*  os +( )perf.PAGE.FAULTS,*Events*  mine *  page-faults (perf.PAGE.FAULTS) *'
    assert_equal "$(papi list --json Major_Faults | jq -r '.events[].name')" perf.MAJOR.FAULTS
    assert_equal "$(papi list --json cs | jq -r '.events[].name')" perf.CONTEXT.SWITCHES
    assert_equal "$(papi list --json | jq -r '.events[] | select(.name | startswith("perf.")).description' | sort | uniq -d)" ''
    assert_equal "$(papi list | grep -c PERF_COUNT_)" 0
    run -1 papi list nosuch
    holds_no_counter

    papi enable cs page-faults,migrations
    papi disable migrations
    papi attach $$ 1
    papi detach 1
    papi hold a b
    papi release a
    run -1 papi enable cs page-fault
    assert_equal "$output" "pcp papi: 'page-fault' is not an event; the nearest name is perf.PAGE.FAULTS"
    printf '[start]\nevents = nosuch\n' >"$CONFIG"
    run -0 papi reload
    assert_like "$output" "pcp papi: problem: * line 2: 'nosuch' is not an event*"
    assert_like "$(papi status)" "Enabled +( )perf.CS perf.PAGE.FAULTS*Attached +( )$$*Holds +( )b*perf.CS +( )counting*Problems*nosuch*"
    assert_equal "$(papi status --json | jq -c '[.enabled, .attached, .holds, .paused, .events["perf.CS"]]')" \
        "[[\"perf.CS\",\"perf.PAGE.FAULTS\"],[\"$$\"],[\"b\"],false,\"counting\"]"
    need_no_pmu
    run -1 papi list ipc
    assert_like "$output" '*the kernel offers no hardware PMU*'
}

# Its name and its cgroup's are not text.
start_odd_workload() {
    local name=$'x\e[2J"\\\xff\''
    mkdir "$CGROUP_FOLDER/$name"
    cp "$BUILD/workload" "$WORK/$name"
    start_family 1 in_cgroup "$name" "$WORK/$name" faults "${CPUS[0]}" 1000000000000
    kill -USR1 "$FAMILY"
    ODD='x%1B%5B2J%22\%FF%27'
}

# The workload's child outlives it otherwise.
end_odd_workload() {
    echo 1 | tee "$CGROUP_FOLDER"/x*/cgroup.kill >/dev/null
    eventually grep -qx 'populated 0' "$CGROUP_FOLDER/cgroup.events"
}

# bats test_tags=targets
@test "top ranks cgroups and processes by any event, keeps odd names as text, and leaves nothing on" {
    need_cgroups
    pmcd_start
    mkdir "$CGROUP_FOLDER/idle"
    start_odd_workload
    papi attach "$CGROUP/*"
    papi top --cgroups -e page-faults -s 1 -t 0.3 >"$WORK/cgroups"
    papi top -Cj -e page-faults,cs -s 2 -t 0.2 >"$WORK/json"
    ! uses_bpf || papi top -e page-faults -s 1 -t 0.3 -r 2 >"$WORK/processes"
    papi status >"$WORK/status"
    papi job --json "$CGROUP/$ODD" >"$WORK/job"
    papi hot --json -e page-faults -G "$CGROUP" 0.2 >"$WORK/hot"
    end_odd_workload

    assert_like "$(<"$WORK/cgroups")" "*page-faults/s   IPC  cgroup"$'\n'"+( )+([0-9]) *$CGROUP/${ODD/\\/?}*"
    assert_equal "$(jq -r '.rows[] | select(.per_second["perf.PAGE.FAULTS"] > 1000).cgroup' "$WORK/json" | grep ^/ | uniq -c | tr -s ' ')" " 2 $CGROUP/$ODD"
    assert_equal "$(jq -r .cgroup "$WORK/job") $(jq -r '.functions[0].command' "$WORK/hot")" "$CGROUP/$ODD $ODD"
    cat "$WORK"/{cgroups,json,status,job,hot} "$AGENT_LOG" | assert_is_text
    assert_equal "$(value papi.control.attach)$(instances papi.event.state)$(value papi.control.overflow)" "$CGROUP/*"
    if uses_bpf; then
        # One of the two rows may be of another test's workload.
        assert_like "$(grep -F "$ODD" "$WORK/processes")" "+( )+([0-9]) * +([0-9]) ${ODD/\\/?}"
    else
        run -1 papi top -s 1
        assert_like "$output" '*only BPF can count all processes*'
    fi
}

# keep_running_in NAME COMMAND...: in a new cgroup, until the end of the test.
keep_running_in() {
    mkdir "$CGROUP_FOLDER/$1"
    in_cgroup "$@" 3>&- &
    WAITING+=($!)
}

@test "top shows a reader and an archive what is counted already, and ends with its pipe" {
    need_cgroups
    pmcd_start
    keep_running_in busy "$BUILD/workload" faults "${CPUS[0]}" 1000000000000
    papi enable page-faults
    papi attach "$CGROUP/busy"
    assert_like "$(as_user pcp "$(public pcp-papi)" top -C -s 1 -t 0.2)" "*page-faults/s*$CGROUP/busy*"
    run -1 as_user pcp "$(public pcp-papi)" top -C -e cs
    assert_like "$output" "*'cs' is not being counted, and no permission to control*"
    record archive papi.cgroup.perf.PAGE.FAULTS
    assert_equal "$(papi top -C -a "$WORK/log/archive" -e page-faults | grep -c "$CGROUP/busy")" 4
    papi top -C -t 0.05 | head -n 1
}

# Of top's JSON on stdin: each row's count of its first event, and whether that is marked.
counts_in() {
    # shellcheck disable=SC2016 # for jq
    jq -r '.seconds as $seconds | .rows[] | "\(.cgroup | sub(".*/"; "")) \([.per_second[]][0] * $seconds | round) \(.partial)"' | xargs
}

# bats test_tags=targets
@test "top -a has a row for what is not listed, marks a gap, follows a cgroup that starts anew, and obeys -S, -T and -t" {
    local times=()
    need_cgroups
    with_tracefs
    mkdir -p "$CGROUP_FOLDER"/a/inner
    printf '[start]\nevents = syscalls:sys_enter_getsid\nattach = %s/**/*\n' "$CGROUP" >"$CONFIG"
    pmcd_start
    start_logger
    # between_samples COMMANDS
    between_samples() {
        times+=("$(moment)")
        await_sample
        kill -STOP "$LOGGER"
        eval "$1"
        kill -CONT "$LOGGER"
        await_sample
    }
    calls_in() { (in_cgroup "$1" "$BUILD/workload" getsid "${CPUS[0]}" "$2"); }
    between_samples 'calls_in a/inner 100; calls_in a 20; call_getsid 5000'
    between_samples 'calls_in a 30; control pause 1; calls_in a 900; control pause 0'
    # Its totals start from 0, and pass the old ones.
    between_samples 'control reset 1; control enable syscalls:sys_enter_getsid; calls_in a 7000'
    stop_logger

    top() { papi top -Cj -a "$ARCHIVE" "$@" | counts_in; }
    assert_equal "$(top)" '(not listed) 5000 false a 120 false inner 100 false a 30 true a 7000 true'
    assert_equal "$(top -S "${times[1]}" -T "${times[2]}")" 'a 30 true'
    assert_like "$(papi top -C -a "$ARCHIVE" -S "${times[1]}")" "20??-??-?? *[0-9]\**$CGROUP/a*\* too low*"
    assert_between "$(papi top -Cj -a "$ARCHIVE" -t 0.3 -s 1 | jq .seconds)" 0.28 100
}

# bats test_tags=alone
@test "top --cgroups ranks a busy process outside them above an idle one, and takes idle time for nobody's" {
    local before
    need_cgroups
    pmcd_start
    keep_running_in service bash -c 'while sleep 0.05; do :; done'
    control attach "$CGROUP/*"
    not_listed() { papi top -Cj -s 1 | jq '[.rows[0] | select(.cgroup == "(not listed)").per_second[]][0] // 0 | . / 1e9'; }
    keep_making_faults
    # The machine's clock has all CPUs, also those that are idle.
    busy_ticks() { awk '$1 == "cpu" { print $2 + $3 + $4 + $7 + $8 + $9 }' /proc/stat; }
    before=$(busy_ticks)
    assert_between "$(not_listed)" 0.1 "$(calculate "($(busy_ticks) - $before) / 100 + 0.1")"
    echo 1 >"$CGROUP_FOLDER/service/cgroup.kill"
    eventually grep -qx 'populated 0' "$CGROUP_FOLDER/cgroup.events"
}

@test "top shows the shares of topdown and the MPKI of misses, and opens no table with an excuse" {
    need_cgroups
    define_slow_cpu
    echo 'misses_llc = 0.004 * page-faults' >>"$CONFIG"
    use_software_presets
    pmcd_start
    keep_running_in busy "$BUILD/workload" faults "${CPUS[0]}" 1000000000000
    control attach "$CGROUP/busy"
    papi top -C -e topdown -s 2 -t 0.2 >"$WORK/out"
    assert_like "$(<"$WORK/out")" "*topdown_slots/s retiring% bad-spec% front-end% back-end%   IPC*40.0 +( )10.0 +( )20.0 +( )30.0 *$CGROUP/busy*"
    assert_equal "$(grep -c '^20..-..-.. ..:..:.. [A-Za-z0-9+-]*$' "$WORK/out")" 2
    control enable topdown
    assert_like "$(as_user pcp "$(public pcp-papi)" top -C -e topdown -s 1 -t 0.2)" '*topdown_slots/s retiring% *40.0*'
    need_papi_cpu_events
    assert_like "$(papi top -C -e misses -s 1 -t 0.2)" "*LLC-MPKI* @(4.00|3.9?|4.0?) *$CGROUP/busy*"
}

# bats test_tags=once
@test "top redraws one table in a terminal" {
    local tmux=(tmux -S "$WORK/tmux")
    pmcd_start
    need_bpf
    "${tmux[@]}" new-session -d -x 50 -y 8 "$BUILD/pcp-papi top -t 0.1 -s 5; touch $WORK/done; sleep 10" 3>&-
    eventually test -e "$WORK/done"
    "${tmux[@]}" capture-pane -p >"$WORK/screen"
    "${tmux[@]}" kill-server
    assert_like "$(<"$WORK/screen")" '20[0-9][0-9]-*'
    assert_equal "$(grep -n 'IPC  PID' "$WORK/screen" | cut -d: -f1)" 2
}

# bats test_tags=once
@test "bash completes verbs, events and holds, and runs nothing that a name has in it" {
    complete_line() {
        bash -c '. "$0"; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)); _pcp_papi; echo "${COMPREPLY[*]}"' "$SOURCE/etc/completion.bash" "$@"
    }
    pmcd_start
    cd "$WORK"
    # shellcheck disable=SC2016 # it must stay text
    papi hold '$(>ran)'
    assert_equal "$(complete_line pcp pa) $(complete_line pcp -h local: papi st)" 'papi status stat'
    assert_equal "$(complete_line pcp papi stat -e page-) $(complete_line pcp-papi top --cg)" 'page-faults --cgroups'
    # shellcheck disable=SC2016
    assert_equal "$(complete_line pcp papi release '')" '\$\(\>ran\)'
    [[ ! -e ran ]]
    holds_no_counter
}
