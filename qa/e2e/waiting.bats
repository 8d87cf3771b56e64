#!/usr/bin/env bats
# Why a program waits. The Arm lab has a cgroup with a limit.
# bats file_tags=alone
# shellcheck source=qa/e2e/helper.bash
. "$BATS_TEST_DIRNAME/helper.bash"

# assert_waits FILE CPU BLOCKED: each within a tenth, and no time is throttled.
assert_waits() {
    assert_between "$(jq '.answers["waiting.cpu"]' "$1")" "$(calculate "$2 - 0.1")" "$(calculate "$2 + 0.1")"
    assert_between "$(jq '.answers["waiting.blocked"]' "$1")" "$(calculate "$3 - 0.1")" "$(calculate "$3 + 0.1")"
    assert_equal "$(jq '.answers["waiting.throttled"]' "$1")" 0
}

need_schedstat() {
    [[ -e /proc/self/schedstat ]] || skip "the kernel keeps no schedstat"
}

LOOP=(taskset -c "${CPUS[0]}" "$BUILD/calls" leaf)

@test "a loop that shares its CPU waits for it half of the time, the other is named, and sleep is blocked" {
    local hog
    need_schedstat
    ((${#CPUS[@]} > 1)) || skip "this takes two CPUs"
    pmcd_start
    cp "$BUILD/calls" "$WORK/"$'h\e[og'
    start_beside taskset -c "${CPUS[0]}" "$WORK/"$'h\e[og' leaf 100000
    hog=$BESIDE
    start_beside taskset -c "${CPUS[1]}" nice -n 19 "$BUILD/calls" leaf 100000

    # The shell only waits for its child, and so does not count.
    papi stat -j -o "$WORK/shared" -- sh -c "${LOOP[*]} 400; :"
    assert_waits "$WORK/shared" 0.5 0
    assert_equal "$(jq -c '[.neighbours[] | select(.cpus > 0.2).pid]' "$WORK/shared")" "[$hog]"
    assert_like "$(jq -r .bound "$WORK/shared")" "It @(mostly|often) waits: for ??% of the time it is waiting for a CPU, behind h%1B%5Bog (PID $hog*pcp papi hot --system"

    start_beside "${LOOP[@]}" 100000
    papi stat -p "$BESIDE" sleep 0.5 2>&1 | tee "$WORK/text" | assert_is_text
    grep -q "waiting for a CPU, behind h%1B%5Bog (PID $hog" "$WORK/text"
    end_beside

    papi stat -j -o "$WORK/asleep" -- sleep 0.2
    assert_waits "$WORK/asleep" 0 1
    assert_equal "$(jq -c .neighbours "$WORK/asleep")" '[]'
    # Steps that follow each other are one thread.
    papi stat -j -o "$WORK/steps" -- sh -c "sleep 0.3; ${LOOP[*]} 150; ${LOOP[*]} 150"
    assert_waits "$WORK/steps" 0 0.5
}

# bats test_tags=once
@test "the work of threads that were too brief to see is not called blocked" {
    need_schedstat
    pmcd_start
    papi stat -j -o "$WORK/brief" -- sh -c "for i in \$(seq 100); do ${LOOP[*]} 1; done"
    assert_equal "$(jq '.answers["waiting.blocked"]' "$WORK/brief")" null
    assert_like "$(jq -r '.notes[]' "$WORK/brief")" 'Where it waits is not known, as most of its threads or processes ended before*'
}

# bats test_tags=targets
@test "a cgroup and a job that nobody fetched meanwhile wait for a CPU, live and in an archive, with no event on" {
    local job=slurmstepd.scope/job_$BASHPID name
    need_cgroups
    [[ -n $(<"$CGROUP_FOLDER/cpu.pressure") ]] || skip "the kernel keeps no cpu.pressure"
    mkdir "$CGROUP_FOLDER"/{slurmstepd.scope,crowd,service}
    pmcd_start
    control attach jobs
    sample
    start_beside in_cgroup crowd "${LOOP[@]}" 100000
    mkdir "$CGROUP_FOLDER/$job"
    (in_cgroup "$job" "${LOOP[@]}" 400)
    rmdir "$CGROUP_FOLDER/$job"
    sample
    papi job -j "${job#*_}" >"$WORK/live"
    papi job -j -a "$ARCHIVES" "${job#*_}" >"$WORK/archived"
    for name in live archived; do
        assert_waits "$WORK/$name" 0.5 0
        assert_like "$(jq -r .bound "$WORK/$name")" '*waiting for a CPU*'
    done
    assert_between "$(calculate "$(value papi.attached.cgroup_waiting "$CGROUP/$job") / $(value papi.attached.cgroup_observed "$CGROUP/$job")")" 0.4 0.6

    start_beside in_cgroup crowd "${LOOP[@]}" 100000
    start_beside in_cgroup service "${LOOP[@]}" 100000
    papi stat -j -o "$WORK/cgroup" -G "$CGROUP/service" sleep 0.6
    assert_waits "$WORK/cgroup" 0.67 0
    assert_like "$(jq -r .bound "$WORK/cgroup")" "*behind $CGROUP/crowd (2 processes, such as calls)*"
}

@test "a command of a millisecond is not blocked for the time that it takes to read its counts" {
    pmcd_start
    assert_between "$(papi stat --json -- true 2>&1 | jq '.answers | .cpus + .["waiting.blocked"]')" 0 1.001
}
