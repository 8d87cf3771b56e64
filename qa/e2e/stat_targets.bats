#!/usr/bin/env bats
# pcp-papi stat for what runs already, again and again, and by intervals; and diff.
# shellcheck source=qa/e2e/helper.bash
. "$BATS_TEST_DIRNAME/helper.bash"

# A service in a job's cgroup, which makes as many calls as it is asked for.
start_service() {
    need_cgroups
    JOB=slurmstepd.scope/job_$BASHPID UNIT=t$BASHPID.service
    mkdir -p "$CGROUP_FOLDER/$JOB/$UNIT"
    mkfifo "$WORK"/{request,answer}
    # shellcheck disable=SC2016 # it is for that shell
    printf '#!/bin/sh\necho $1 >%s/request; cat %s/answer\n' "$WORK" "$WORK" >"$WORK/ask"
    chmod +x "$WORK/ask"
    start_beside in_cgroup "$JOB/$UNIT" bash -c "while read -r n <$WORK/request; do $BUILD/workload getsid ${CPUS[0]} \$n; : >$WORK/answer; done"
    with_tracefs
    pmcd_start
}

# counted JQ_FILTER ARGUMENT...: of the calls.
counted() {
    papi stat --json -o "$WORK/report" -e "$CALLS" "${@:2}" && jq -c "$1" "$WORK/report" | xargs -d '\n'
}

# bats test_tags=targets
@test "stat of a process, a cgroup, a unit, a job and the machine gives exactly the calls made during the command" {
    local target work
    start_service
    work="$WORK/ask 700; $BUILD/workload getsid ${CPUS[0]} 50"
    "$WORK/ask" 30
    for target in "-p $BESIDE" "-G $CGROUP_FOLDER/$JOB/" "-G ${UNIT%.service}" "-G ${JOB#*_}"; do
        # shellcheck disable=SC2086 # it has two words
        assert_equal "$target $(counted '.events[0] | [.count, .partial]' $target -- sh -c "$work")" "$target [700,false]"
    done
    assert_equal "$(counted '[.events[0].count, .whole_machine]' --system sh -c "$work")" '[750,true]'
    assert_equal "$(value papi.control.attach)" ''

    # What an administrator has attached has its own past, and stays.
    control enable "$CALLS"
    control attach "$BESIDE $CGROUP/$JOB"
    "$WORK/ask" 30
    assert_equal "$(counted '.events[0].count' -p "$BESIDE" "$WORK/ask" 5) $(counted '.events[0].count' -G "$CGROUP/$JOB" "$WORK/ask" 6)" '5 6'
    assert_value papi.control.attach "$BESIDE,$CGROUP/$JOB"
}

# bats test_tags=targets
@test "stat -r gives the mean and its spread, and -I lines that add up" {
    start_service
    assert_equal "$(counted '[.repeats, .events[0].count, .events[0].stddev]' -r 3 "$BUILD/workload" getsid "${CPUS[0]}" 500)" '[3,500,0]'
    assert_equal "$(counted '[.events[0].count, .events[0].stddev]' -r 3 -p "$BESIDE" sh -c "echo >>$WORK/runs; $WORK/ask \$(wc -l <$WORK/runs)00")" '[200,100]'
    run -3 papi stat -r 70 -e page-faults sh -c 'exit 3'
    assert_like "$output" '*mean of 70 runs*page-faults +( )(+- *%)*failed in 70 of the runs*'
    run -127 papi stat -r 2 "$WORK/none"

    counted .time -I 100ms -p "$BESIDE" sh -c "$WORK/ask 100; sleep 0.25; $WORK/ask 20"
    assert_equal "$(jq -sc '[length >= 3, (map(.events[0].count) | add), (map(.elapsed) | add) - .[-1].time < 0.001]' "$WORK/report")" '[true,120,true]'
    run -0 papi stat -I 0.1 -e "$CALLS" sh -c "$BUILD/workload getsid ${CPUS[0]} 9; sleep 0.15"
    assert_like "${lines[0]}" '* time *getsid +( )CPUs*blocked%'
    assert_equal "$(awk 'NR > 1 { sum += $2 } END { print (NR >= 3), sum }' <<<"$output")" '1 9'
}

@test "stat with no command ends with its target or at Ctrl-C, and a killed stat -r leaves nothing" {
    pmcd_start
    start_beside sleep 100
    "$BUILD/pcp-papi" stat -j -o "$WORK/ended" -p "$BESIDE" 3>&- &
    eventually grep -qx 'Threads:.2' "/proc/$!/status"
    end_beside
    wait $!
    # If it ends at once, its exit is most of its work, and another note says that its waiting is not known.
    assert_equal "$(jq 'any(.notes[]; startswith("The process has exited"))' "$WORK/ended")" true

    # The figures end with the target, and stat with the command.
    start_beside sleep 100
    run -4 papi stat -j -o "$WORK/ended" -p "$BESIDE" sh -c "kill $BESIDE; sleep 0.3; pmstore papi.control.detach $BESIDE; exit 4"
    assert_equal "$(jq -c '.events[0] | [.count >= 0, .partial]' "$WORK/ended")" '[true,false]'

    env --default-signal "$BUILD/pcp-papi" stat -I 20ms -o "$WORK/lines" --system 3>&- &
    eventually grep -q time "$WORK/lines"
    kill -INT $!
    wait $!

    start_ready "$BUILD/pcp-papi" stat -r 1000 -- sh -c 'echo; sleep 0.05'
    kill -KILL "$READY"
    eventually holds_no_counter
}

@test "a target that is gone, not ours to see or ambiguous gets a sentence, and the command does not run" {
    local verb gone unit=twice$BASHPID
    need_cgroups
    mkdir -p "$CGROUP_FOLDER"/{a,b}.slice/$unit.service
    delegate user
    as_user nobody mkdir "$CGROUP_FOLDER/user/own$unit.service"
    pmcd_start
    gone=$(sh -c 'echo $$')
    start_family 1 "$BUILD/workload" getsid "${CPUS[0]}" 1
    # refused SENTENCE ARGUMENT...
    refused() {
        run ! papi "$verb" "${@:2}" -- touch "$WORK/ran"
        assert_like "$output" "pcp papi: $1"
    }
    for verb in stat hot; do
        refused "there is no process $gone" -p "$gone"
        refused '* is a thread; give its process*' -p "$(find "/proc/$FAMILY/task" -mindepth 1 -maxdepth 1 ! -name "$FAMILY" -printf %f)"
        refused 'there is no cgroup, *' -G "$CGROUP/none"
        refused 'there is no cgroup, *' -G "$CGROUP/../../.."
        refused 'there is no cgroup, *' -G "own$unit"
        refused "'$unit' could be $CGROUP/a.slice/$unit.service or $CGROUP/b.slice/*; give the path" -G $unit
        refused '* takes one target*' -p 1 --system
        refused '-p takes a whole number*' -p $'\e[2J'
        assert_is_text <<<"$output"
        run ! as_user nobody "$(public pcp-papi)" $verb -p "$FAMILY" -- true
        assert_like "$output" 'pcp papi: no permission to control*'
    done
    verb=stat
    refused '-I takes a time*' -I soon
    refused '*only one of -r, -I and --threads*' -r 2 -I 1
    refused '--threads needs -p PID*' --threads --system
    [[ ! -e $WORK/ran ]]
}

@test "diff names the count that changed most, and tells a change from the spread" {
    pmcd_start
    cd "$WORK"
    papi stat -r 3 -j -o before -e page-faults,major-faults "$BUILD/workload" faults "${CPUS[0]}" 10000
    papi stat -r 3 -j -o after -e major-faults,page-faults,cs "$BUILD/workload" faults "${CPUS[0]}" 5000
    pmcd_stop
    papi diff -j before after >changes
    assert_between "$(jq '.events[0].percent' changes)" -51 -48
    assert_equal "$(jq -c '[.events[] | [.beyond_spread, .why_none]]' changes)" '[[true,null],[false,null],[null,"the first report has no value"]]'
    assert_like "$(papi diff before after)" '*% +( )page-faults +( )beyond the spread*changed most is page-faults, which fell by @(49|50)%*'
    assert_like "$(papi diff before before)" '*No count changed much*'

    # As an editor may save it, and with a name that someone has put there.
    { printf '\xef\xbb\xbf' && jq '.events[0].label = "\u001b[2J"' before | sed 's/$/\r/'; } >edited
    papi diff edited after | tee text | assert_is_text
    grep -q '^The count that changed most is %1B' text
    jq '.events[0].partial = true' before >partial
    assert_equal "$(papi diff -j partial after | jq -c '.events[0].percent')" null

    head -c 100 before >short
    cat before before >two
    echo '{"rows": []}' >other
    : >empty
    # refused FILE SENTENCE
    refused() {
        run -1 papi diff before "$1"
        assert_like "$output" "pcp papi: '$1' $2"
    }
    refused short 'is not JSON (line 1*'
    refused two 'has more than one report*'
    refused other 'is not a report*'
    refused empty 'is empty*'
    refused none 'cannot be read*'
    refused /dev/zero 'has more than 64 MB*'
}
