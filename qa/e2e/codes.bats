#!/usr/bin/env bats
# The numbers for programs: the codes of states, and the coverage of totals.
# bats file_tags=targets
# shellcheck source=qa/e2e/helper.bash
. "$BATS_TEST_DIRNAME/helper.bash"

# codes METRIC...: the first value of each, on one line.
codes() {
    local metric
    for metric; do value "papi.$metric"; done | xargs
}

@test "each state has its code" {
    local all=(event.state_code overflow.state_code attached.{process,cgroup}_code)
    need_cgroups
    mkdir "$CGROUP_FOLDER/a"
    pmcd_start
    start_family 1 in_cgroup a "$BUILD/workload" faults "${CPUS[0]}" 100
    control attach "$FAMILY $CGROUP/a"
    assert_equal "$(codes "${all[@]}")" '2 2'
    control enable page-faults
    control overflow cs=100000
    assert_equal "$(codes "${all[@]}")" '0 0 0 0'
    control pause 1
    assert_equal "$(codes "${all[@]}")" '3 3 3 3'
    control pause 0
    finish_family "$FAMILY"
    rmdir "$CGROUP_FOLDER/a"
    assert_equal "$(codes "${all[@]}")" '0 0 9 9'
    assert_equal "$(value papi.available.group_size os) $(value papi.attached.processes)" '4 exited'
}

@test "coverage tells what a target's total lacks, and is listed only for readers" {
    local of=papi.coverage.cgroup
    need_cgroups
    mkdir "$CGROUP_FOLDER/old"
    (in_cgroup old true)
    pmcd_start
    assert_equal "$(pminfo -df papi.coverage 2>&1 | grep -c '^papi.*TASK.CLOCK$')" 9
    control enable cpu-clock
    control attach "$CGROUP/*"
    mkdir "$CGROUP_FOLDER/new"
    eventually assert_has_number papi.cgroup.perf.CPU.CLOCK "$CGROUP/new"
    assert_equal "$(value $of.time_enabled.perf.CPU.CLOCK)$(value $of.time_running.perf.CPU.CLOCK)" ''
    control enable cs
    lacks() { echo "$(value "$of.lacks.$1" "$CGROUP/new") $(value "$of.lacks.$1" "$CGROUP/old")"; }
    assert_equal "$(lacks perf.CPU.CLOCK), $(lacks perf.CS)" '0 2, 1 3'

    assert_equal "$(as_user pcp pminfo papi.coverage | wc -l) $(as_user nobody pminfo papi.coverage | wc -l)" '18 9'
    assert_value papi.coverage.process.lacks.perf.PAGE.FAULTS ''
    assert_equal "$(instances papi.event.state)" 'perf.CPU.CLOCK perf.CS'
}
