#!/usr/bin/env bats
# -M, with metrics of software events.
# bats file_tags=beside
# shellcheck source=qa/e2e/helper.bash
. "$BATS_TEST_DIRNAME/helper.bash"
# shellcheck source=qa/lib/tables.sh
. "$SOURCE/qa/lib/tables.sh"

start_with_metrics() {
    pmcd_start
    import_perfs "$(event mmu.faults software/config=2/)" \
        "$(metric touched 'MMU.FAULTS * 4096' 'ScaleUnit: "9.765625e-4KiB"' 'MetricGroup: "Paging"' 'MetricThreshold: "touched > 4e7 & whole > 0"')" \
        "$(metric whole 'MMU.FAULTS / page\-faults' 'ScaleUnit: "100%"' 'MetricGroup: "Paging;Other"' 'MetricThreshold: "whole > 2"')" \
        "$(metric rate 'touched / duration_time' 'BriefDescription: "Bytes touched in a second"')" \
        "$(metric unknown 'MMU.FAULTS * #num_moons' 'MetricGroup: "Paging"')" \
        "$(metric never 'MMU.FAULTS / emulation\-faults')" \
        "$(metric chosen 'NO.SUCH if has_event(NO.SUCH) | #num_packages < 1 else 7')" >/dev/null
}

# bats test_tags=targets
@test "stat gives metrics and groups with their units and marks, and refuses by name what it cannot work out" {
    local work=("$BUILD/workload" faults "${CPUS[0]}" 20000)
    start_with_metrics
    papi stat --json -o "$WORK/stat" -M paging,RATE -M never,chosen -- "${work[@]}"
    assert_near "$(jq .answers.touched "$WORK/stat")" 80000 2
    assert_near "$(jq '.answers.rate * .elapsed' "$WORK/stat")" "$(jq '.answers.touched * 1024' "$WORK/stat")" 0.001
    assert_equal "$(jq -c '[.answers | .whole, .chosen, .never, .unknown], [.metrics[] | .past_threshold], .metrics.never.why_none' "$WORK/stat" | xargs)" \
        '[100,7,null,null] [true,false,null,null,null,null] its formula divides by 0'
    assert_like "$(papi stat -M Paging -- "${work[@]}" 2>&1)" \
        '* KiB +( )touched +( )! past its threshold'$'\n''+( )100.00 % +( )whole'$'\n''+( )<no value> +( )unknown +( )it needs #num_moons, which is no constant*'
    eventually holds_no_counter

    run -125 papi stat -M whole,unknown -- touch "$WORK/ran"
    assert_like "$output" 'pcp papi: unknown has no value here: it needs #num_moons*'
    [[ ! -e $WORK/ran ]]
    assert_like "$(papi stat -M hole true 2>&1)" "*'hole' is no metric or group*"
    assert_like "$(papi stat -I 100ms -M whole -- sh -c 'sleep 0.15; /bin/true' 2>&1)" '*whole/%*100.00*'
    # A total with a gap would pass for a true one.
    papi stat -j -o "$WORK/paused" -M whole -- sh -c 'pmstore papi.control.pause 1; pmstore papi.control.pause 0'
    assert_equal "$(jq -r '"\(.answers.whole) \(.metrics.whole.why_none)"' "$WORK/paused")" 'null MMU.FAULTS was not counted for all of the time'

    papi stat -j -o "$WORK/more" -r 2 -M touched -- "$BUILD/workload" faults "${CPUS[0]}" 40000
    assert_between "$(jq .answers_stddev.touched "$WORK/more")" 0 400
    assert_like "$(papi diff "$WORK/stat" "$WORK/more")" '* KiB +( )+@(9[89]|100).?% +( )touched*'
}

@test "list finds the metrics and groups that work here, and says why another does not" {
    start_with_metrics
    assert_like "$(papi list)" '*Groups of metrics, for -M*Other +( )whole*Paging +( )touched,whole'$'\n''Metrics, for -M*touched +( )[[]KiB]*'
    assert_equal "$(papi list --json 'in a second' | jq -c '.metrics[] | [.name, .events]')" '["rate",["table.MMU__FAULTS"]]'
    run -1 papi list unknown
    assert_like "$output" '*unknown has no value here: it needs #num_moons*'
}

@test "a user's own file adds to perf's table, comes first, and replaces only its earlier self" {
    start_with_metrics
    printf '\xef\xbb\xbf%s\r\n\r\n%s,\r\n' "$(metric whole 'Touched / 4096 / perf.PAGE.FAULTS / 2')" \
        '{ "metricname": " twice ", "metricexpr": "2 * whole" }' >"$WORK/my metrics.json"
    papi import "$WORK/my metrics.json"
    papi stat -j -o "$WORK/stat" -M twice,whole,rate -- true
    assert_equal "$(jq -c '[.answers.twice, .answers.whole, .answers.rate > 0]' "$WORK/stat")" '[1,0.5,true]'
    metric thrice '3 * whole' >"$WORK/my metrics.json"
    papi import "$WORK/my metrics.json"
    papi import - <"$WORK/perf.json"
    papi stat -j -o "$WORK/stat" -M thrice -- true
    assert_equal "$(jq .answers.thrice "$WORK/stat") $(papi list -j twice 2>/dev/null | jq -c .metrics)" '3 []'
}

# bats test_tags=targets
@test "job and top have the metrics that enable -M has turned on, live, for a reader, and from an archive with no pmcd" {
    need_cgroups
    mkdir "$CGROUP_FOLDER/job"
    printf '[access]\nread = nobody, pcp\n' >"$CONFIG"
    start_with_metrics
    control attach "$CGROUP/job"
    control enable task-clock
    assert_like "$(papi job -M whole "$CGROUP/job" 2>&1)" '*MMU.FAULTS is not being counted, and pcp papi enable -M turns on*'
    assert_like "$(as_user nobody "$(public pcp-papi)" top --cgroups -M whole -s1 2>&1)" '*MMU.FAULTS is not being counted, and no permission*'
    control detach "$CGROUP/job"
    assert_like "$(papi enable -M Paging 2>&1)" 'pcp papi: unknown has no value here*'
    assert_value papi.control.enable perf.TASK.CLOCK,table.MMU__FAULTS,perf.PAGE.FAULTS

    mkdir "$CGROUP_FOLDER"/{ended,busy}
    control attach "$CGROUP/ended $CGROUP/busy"
    start_logger
    (in_cgroup ended "$BUILD/workload" faults "${CPUS[0]}" 20000)
    start_beside in_cgroup busy "$BUILD/workload" faults "${CPUS[0]}" 1000000000
    assert_like "$(as_user nobody "$(public pcp-papi)" top --cgroups -M whole,touched -s1 -t0.3)" \
        "*whole/% touched/KiB*100.00 +( )+([0-9.])[ !] $CGROUP/busy*"
    assert_near "$(papi job -j -M touched "$CGROUP/ended" | jq .answers.touched)" 80000 2
    stop_logger
    papi disable -M Paging
    assert_value papi.control.enable perf.TASK.CLOCK
    assert_clean_exit

    # The archive names its CPU, so the tables of others may be here too.
    mkdir "$TABLES/GenuineIntel-6-00"
    papi job -j -a "$ARCHIVE" -M touched,whole "$CGROUP/ended" >"$WORK/job"
    assert_near "$(jq .answers.touched "$WORK/job")" 80000 2
    assert_equal "$(jq -c '[.answers.whole, .metrics.touched.past_threshold]' "$WORK/job")" '[100,true]'
    assert_equal "$(papi top -j --cgroups -a "$ARCHIVE" -M whole | jq ".rows[] | select(.cgroup == \"$CGROUP/busy\").answers.whole" | grep . | tail -n1)" 100
    assert_like "$(papi job -a "$ARCHIVE" -M never "$CGROUP/ended" 2>&1)" '*it needs emulation-faults, which the archive does not have*'
    assert_like "$(papi job -a "$ARCHIVE" -M chosen "$CGROUP/ended" 2>&1)" '*it needs NO.SUCH, which the archive does not have*'
    assert_like "$(papi job -a "$SOURCE/qa/data/10dbffd/jobs" -M whole 1 2>&1)" '*the archive does not say which CPU it is from*'
}
