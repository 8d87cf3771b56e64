#!/usr/bin/env bats
# pcp-papi hot.
# shellcheck source=qa/e2e/helper.bash
. "$BATS_TEST_DIRNAME/helper.bash"

start_busy() {
    "$1" "$2" "${CPUS[0]}" 1000000000000 3>&- &
    BUSY=$!
    WAITING+=("$BUSY")
}

end_busy() {
    kill "$BUSY"
    wait "$BUSY" || true
}

@test "hot names the known function of a program, position-independent or not, also one that was replaced" {
    local program
    pmcd_start
    assert_like "$(readelf -h "$BUILD"/workload{,_no_pie})" '*Type: +( )DYN*Type: +( )EXEC*'
    for program in workload workload_no_pie; do
        cp "$BUILD/$program" "$WORK/busy"
        start_busy "$WORK/busy" faults
        eventually grep -qx busy "/proc/$BUSY/comm"
        [[ $program == workload ]] || rm "$WORK/busy"
        run -0 papi hot -e page-faults 0.5
        end_busy
        assert_like "$output" "page-faults, one record for every *, 0 lost*object"$'\n'"+([ 0-9.])% +([ 0-9]) busy +( )make_faults +( )$WORK/busy*"
    done
    assert_equal "$(value papi.control.overflow)$(instances papi.event.state)" ''
}

@test "hot names functions of libraries and of the kernel, and keeps a threshold that was there" {
    pmcd_start
    control overflow cpu-clock=500000
    start_busy "$BUILD/workload" getsid
    papi hot -e cpu-clock -r 1000 --json 1 >"$WORK/hot"
    end_busy
    assert_equal "$(jq .period "$WORK/hot") $(value papi.control.overflow)" '500000 perf.CPU.CLOCK=500000'
    jq -r '.functions[] | select(.command == "workload") | "\(.function) \(.object)"' "$WORK/hot" >"$WORK/places"
    grep -qE '^getsid /.*/libc[.-]' "$WORK/places"
    grep -qE '^[^ ]*(getsid|syscall|svc)[^ ]* \[kernel]$' "$WORK/places"
}

@test "hot says how many records were lost, and reports at Ctrl-C" {
    with_tracefs
    pmcd_start
    "$BUILD/pcp-papi" hot -e "$CALLS" -c 1 --json 60 >"$WORK/hot" 3>&- &
    WAITING+=($!)
    # It sleeps once for each request and each poll, and needs fewer than 50 requests before it records.
    is_recording() { (($(sed -n 's/^voluntary_ctxt_switches://p' "/proc/$1/status") > 100)); }
    eventually is_recording $!

    # The kernel's buffer has room for 1,024, and tells of a loss with the next record.
    kill -STOP "$AGENT_PID"
    call_getsid 3000
    kill -CONT "$AGENT_PID"
    pminfo -f papi.overflow.count >/dev/null
    call_getsid 1

    # Ctrl-C comes while it waits for the agent.
    kill -STOP "$AGENT_PID"
    sleep 0.2
    kill -INT $!
    kill -CONT "$AGENT_PID"
    wait $!
    assert_equal "$(jq -c '[.records + .lost, .lost > 1000]' "$WORK/hot")" '[3001,true]'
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
