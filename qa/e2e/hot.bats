#!/usr/bin/env bats
# pcp-papi hot.
# shellcheck source=qa/e2e/helper.bash
. "$BATS_TEST_DIRNAME/helper.bash"

start_busy() {
    start_beside "$1" "$2" "${CPUS[0]}" 1000000000000
}

# A hot of the calls, once it records. It sets HOT.
start_hot() {
    start_ready env --default-signal "$BUILD/pcp-papi" hot -e "$CALLS" -c 1 --json -o "$WORK/hot" --system -- sh -c 'echo; exec sleep 100'
    HOT=$READY
}

@test "hot names the known function of a program, position-independent or not, also one that was replaced" {
    local program
    pmcd_start
    assert_like "$(readelf -h "$BUILD"/workload{,_no_pie})" '*Type: +( )DYN*Type: +( )EXEC*'
    for program in workload workload_no_pie; do
        cp "$BUILD/$program" "$WORK/busy"
        start_busy "$WORK/busy" faults
        eventually grep -qx busy "/proc/$BESIDE/comm"
        [[ $program == workload ]] || rm "$WORK/busy"
        run -0 papi hot -e page-faults 0.5
        end_beside
        assert_like "$output" 'page-faults, one record for every *, 0 lost*object*'
        # Another test's program may fault more.
        assert_like "$(grep -m1 ' busy ' <<<"$output")" "+([ 0-9.])% +([ 0-9]) busy +( )make_faults +( )$WORK/busy*"
    done
    assert_equal "$(value papi.control.overflow)$(instances papi.event.state)" ''
}

@test "hot names functions of libraries and of the kernel, by the period of a threshold that was there" {
    pmcd_start
    control overflow cpu-clock=500000
    start_busy "$BUILD/workload" getsid
    papi hot -e cpu-clock -r 1000 --json 1 >"$WORK/hot"
    end_beside
    assert_equal "$(jq .period "$WORK/hot") $(value papi.control.overflow)" '500000 perf.CPU.CLOCK=500000'
    jq -r '.functions[] | select(.command == "workload") | "\(.function) \(.object)"' "$WORK/hot" >"$WORK/places"
    grep -qE '^getsid /.*/libc[.-]' "$WORK/places"
    grep -qE '^[^ ]*(getsid|syscall|svc)[^ ]* \[kernel]$' "$WORK/places"
}

# bats test_tags=alone
@test "hot says how many records were lost, and that a pause has left some out" {
    with_tracefs
    pmcd_start
    start_hot
    # The kernel's buffer has room for 16,384, and tells of a loss with the next record.
    kill -STOP "$HOT"
    call_getsid 30000
    kill -CONT "$HOT"
    sleep 0.2
    call_getsid 1
    control pause 1
    sleep 0.4
    call_getsid 100
    run -1 papi hot 0.1
    assert_like "$output" '*cannot be recorded now: it is paused'
    kill -INT "$HOT"
    wait "$HOT" || true
    # The kernel also counts its lost records of forks and mappings, those of any other test too.
    assert_between "$(jq '.records + .lost' "$WORK/hot")" 30001 30050
    assert_between "$(jq .lost "$WORK/hot")" 10000 20000
    assert_like "$(jq -r '.notes[]' "$WORK/hot")" '*Not all of the time was recorded: paused*'
}

@test "hot has the PID and thread of each row, for a command, a process and a cgroup, and none of a neighbour" {
    local first
    need_cgroups
    pmcd_start
    start_beside "$BUILD/calls" five 100000
    first=$BESIDE
    start_beside in_cgroup . "$BUILD/calls" five 100000
    eventually grep -q . "$CGROUP_FOLDER/cgroup.procs"
    # pids ARGUMENT...: that have rows of the program
    pids() { papi hot -j -r 1000 "$@" | jq -c '[.functions[] | select(.command == "calls") | [.pid, .tid, .thread]] | unique[]' | sort | xargs; }
    assert_equal "$(pids 0.2)" "$(printf '%s\n' "[$first,$first,calls]" "[$BESIDE,$BESIDE,calls]" | sort | xargs)"
    assert_equal "$(pids -p "$first" 0.2)" "[$first,$first,calls]"
    assert_equal "$(pids -G "$CGROUP" -- sleep 0.2)" "[$BESIDE,$BESIDE,calls]"
    run -7 papi hot -- sh -c "$BUILD/calls leaf 100; exit 7"
    assert_like "$output" '*% +([ 0-9]) calls +( )leaf *'
    [[ $output != *second* ]]
    end_beside

    # Threads that end before a clock's first record have none, so this takes an event.
    papi hot -j -e page-faults -c 1 -r 1000 -- "$BUILD/calls" threads 5 worker >"$WORK/hot"
    assert_equal "$(jq -c '[.functions[] | select(.thread == "worker") | .tid != .pid] | unique' "$WORK/hot")" '[true]'
    assert_like "$(papi hot -e cpu-clock -- "$BUILD/calls" threads 300)" '*The records stand for only *% of the event*'
}

@test "hot names processes that live for a few milliseconds, in one row" {
    pmcd_start
    papi hot -j --system -- sh -c "for i in \$(seq 60); do $BUILD/calls leaf 5; done" >"$WORK/hot"
    assert_equal "$(jq -c '[.functions[] | select(.function == "leaf") | [.command, .pid, .records > 200]]' "$WORK/hot")" '[["calls",null,true]]'
}

@test "inside a PID namespace hot has no records of idle CPUs" {
    start_in_pid_namespace
    beside_agent --mount "$BUILD/pcp-papi" hot -j -r 1000 -e cpu-clock --system -- "$BUILD/calls" leaf 300 >"$WORK/hot"
    assert_equal "$(jq -r '.functions[0].function' "$WORK/hot")" leaf
    # hot and the agent are in the namespace too, and how much they run is up to the machine.
    assert_equal "$(jq -c '[.functions[].command] - ["calls", "pcp-papi", "pmdapapi"]' "$WORK/hot")" '[]'
    assert_equal "$(jq '[.functions[].records] | add' "$WORK/hot")" "$(jq '.records - .idle' "$WORK/hot")"
    assert_between "$(jq '[.functions[] | select(.command == "calls").records] | 100 * .[0] / add' "$WORK/hot")" 90 100
}

@test "a thread's last switch is its process's, and inside a PID namespace nobody's if that is outside" {
    start_in_pid_namespace
    start_beside "$BUILD/calls" threads 100000
    # By that switch, the kernel has taken the thread's id.
    beside_agent --mount "$BUILD/pcp-papi" hot -j -r 1000 -e context-switches -c 1 --system -- "$BUILD/calls" threads 50 >"$WORK/hot"
    end_beside
    assert_equal "$(jq -c '[.functions[].command] - ["calls", "pcp-papi", "pmdapapi"]' "$WORK/hot")" '[]'
    assert_equal "$(jq -c '[.functions[] | select(.thread == "[unknown]") | [.command, .pid > 0, .tid]] | unique' "$WORK/hot")" '[["calls",true,null]]'
}

@test "the last switch of a process that nobody waits for is counted, with no PID" {
    need_whole_machine
    pmcd_start
    # Such a process is reaped before that switch.
    # shellcheck disable=SC2016 # for perl
    papi hot -j -r 1000 -e context-switches -c 1 --system -- \
        perl -e '$SIG{CHLD} = "IGNORE"; for (1 .. 20) { fork or exit; wait }' >"$WORK/hot"
    assert_equal "$(jq '[.functions[] | select([.command, .pid, .tid] == ["[unknown]", null, null]).records] | add >= 20' "$WORK/hot")" true
}

@test "a controller who is not root borrows the samplers, gets only their own stacks, and a killed hot leaves nothing on" {
    local hot
    printf '[access]\ncontrol = nobody\n' >"$CONFIG"
    pmcd_start
    (($(</proc/sys/kernel/perf_event_paranoid) >= 2)) || skip "the kernel lets every user sample"
    hot=(as_user nobody "$(public pcp-papi)" hot)
    start_beside "$BUILD/calls" leaf 100000
    assert_like "$("${hot[@]}" --folded -- "$(public calls)" leaf 100)" '*;main;outer;middle;leaf +([0-9])*'
    assert_like "$("${hot[@]}" 0.2)" "* $BESIDE +( )$BESIDE  calls *"
    run -1 "${hot[@]}" -g -p "$BESIDE" 0.1
    assert_like "$output" '*only root may take those of other users*'
    run -1 "${hot[@]}" --stack 0 0.1
    run ! as_user nobody pmstore papi.client.borrow 'a 1 1 0 1 0 0 all 0'
    holds_no_counter

    start_ready setpriv --reuid nobody "$WORK/pcp-papi" hot --system -- sh -c 'echo $$; exec sleep 100'
    WAITING+=("$(<"$WORK/ready")")
    [[ -n $(find "/proc/$READY/fd" -lname '*perf_event*') ]]
    kill -KILL "$READY"
    wait "$READY" || true
    assert_equal "$(find "/proc/$(<"$WORK/ready")/fd" -lname '*perf_event*')$(value papi.control.overflow)$(instances papi.event.state)" ''
    holds_no_counter
}

# bats test_tags=once
@test "make builds without libdw, and hot then says so" {
    mkdir -p "$WORK/include/elfutils"
    echo '#error it is not installed' >"$WORK/include/elfutils/libdwfl.h"
    env -u MAKEFLAGS make -s -j2 -C "$SOURCE" BUILD="$WORK/build" CFLAGS=-O0 CPPFLAGS="-I$WORK/include" "$WORK/build/pcp-papi"
    run ! grep libdw <(readelf -d "$WORK/build/pcp-papi")
    pmcd_start
    run -1 "$WORK/build/pcp-papi" hot
    assert_like "$output" '*built without it*'
}
