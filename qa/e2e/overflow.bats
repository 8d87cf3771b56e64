#!/usr/bin/env bats
# shellcheck source=qa/e2e/helper.bash
. "$BATS_TEST_DIRNAME/helper.bash"
# A count of the whole machine takes in whatever else runs on it.
export BATS_TEST_RETRIES=2

RECORDS=papi.overflow.records

# follow NAME INTERVAL: runs pmevent into $WORK/NAME, from before it returns.
follow() {
    stdbuf -oL pmevent -t "$2" $RECORDS >"$WORK/$1" 2>&1 3>&- &
    WAITING+=($!)
    eventually grep -q '^samples' "$WORK/$1"
    sleep 0.2
}

# records_of FILE PID
records_of() {
    grep -c "param.pid $2\$" "$1"
}

has_records() {
    assert_between "$(records_of "$WORK/$1" "$2")" "$3" "$4"
}

# faults_of COUNT: sets CULPRIT to the process that made them.
faults_of() {
    "$BUILD/workload" faults "${CPUS[0]}" "$1" &
    CULPRIT=$!
    wait $!
}

@test "300,000 faults at a threshold of 1,000 give each client 300 records that name the process" {
    pmcd_start
    control enable page-faults
    control overflow ' Page-Faults = 1000 '
    assert_value papi.control.overflow perf.PAGE.FAULTS=1000
    follow fast 0.05
    follow slow 1
    count_during "$FAULTS" papi.overflow.{count,lost} -- "$BUILD/workload" faults "${CPUS[0]}" 300000
    assert_near "${COUNTED[0]}" 304500 1.5
    assert_near "${COUNTED[1]}" $((COUNTED[0] / 1000)) 1
    assert_equal "${COUNTED[2]}" 0

    faults_of 300000
    eventually has_records fast "$CULPRIT" 299 302
    eventually has_records slow "$CULPRIT" 299 302
    assert_like "$(grep -m150 -B3 -A2 "param.pid $CULPRIT\$" "$WORK/fast" | tail -n6 | xargs)" \
        "$(date +%H:)*event perf.PAGE.FAULTS *cpu ${CPUS[0]} *pid $CULPRIT *command workload *address [1-9]*"
}

@test "pmlogger archives the records, and only a controller gets them" {
    pmcd_start
    control overflow page-faults=1000
    assert_like "$(as_user pcp pminfo -f $RECORDS papi.overflow.count)" "*$NO_PERMISSION*value [0-9]*"
    assert_clean_exit

    printf '[access]\ncontrol = pcp\n' >"$CONFIG"
    pmcd_start
    control overflow page-faults=1000
    record archive papi.overflow
    assert_between "$(pmevent -a "$WORK/log/archive" $RECORDS | grep -c 'command "workload"')" 18 22
}

@test "a threshold survives changes of the set and pause, and 0 removes it" {
    pmcd_start
    control overflow page-faults=1000
    control enable page-faults,cs
    control disable page-faults,cs
    control pause 1
    holds_no_counter
    assert_value papi.overflow.state paused
    control pause 0
    count_during papi.overflow.count -- "$BUILD/workload" faults "${CPUS[0]}" 100000
    assert_near "${COUNTED[0]}" 101 3
    control overflow page-faults=0
    assert_value papi.control.overflow ''
    holds_no_counter
}

@test "a flood is throttled visibly, and the event's own count stays true" {
    pmcd_start
    control enable page-faults
    control overflow page-faults=1
    follow slow 2
    count_during "$FAULTS" papi.overflow.{count,throttled} -- "$BUILD/workload" faults "${CPUS[0]}" 1000000
    assert_near "${COUNTED[0]}" 1000000 3
    assert_between "${COUNTED[1]}" 1 500000
    assert_between "${COUNTED[2]}" 1 1000
}

@test "a client that falls behind is told how many records it missed" {
    pmcd_start
    control overflow page-faults=1
    follow late 0.5
    kill -STOP "${WAITING[0]}"
    until (($(value papi.overflow.count) - $(value papi.overflow.lost) > 40000)); do make_faults 3000; done
    kill -CONT "${WAITING[0]}"
    eventually grep -q 'missed' "$WORK/late"
}

@test "a bad threshold changes none" {
    pmcd_start
    control overflow cs=500
    assert_refused overflow 'cs=7,page-faults' "$BAD_INPUT" "'page-faults' is not EVENT=N*"
    assert_refused overflow 'cs=7,cs=8' "$BAD_INPUT" '*twice'
    assert_refused overflow 'cs=1e6' "$BAD_INPUT" '*N in digits*'
    assert_refused overflow 'cs=99999999999999999999' "$BAD_INPUT" '*below 2^63'
    assert_refused overflow 'os=1000' "$BAD_INPUT" "'os' is a group*"
    assert_refused overflow 'cs=7,cpu-clock=100' "$BAD_INPUT" '*would flood the machine; use at least 10000'
    assert_value papi.control.overflow perf.CS=500
}
