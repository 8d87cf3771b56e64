#!/usr/bin/env bats
# Each system call of a store fails in turn.
# bats file_tags=once,beside
# shellcheck source=qa/e2e/helper.bash
. "$BATS_TEST_DIRNAME/helper.bash"
# shellcheck source=qa/lib/sabotage.sh
. "$SOURCE/qa/lib/sabotage.sh"

# assert_see_faults METRIC...: each counts those that this shell's cgroup and children make.
assert_see_faults() {
    local count
    count_during "$@" -- "$BUILD/workload" faults "${CPUS[0]}" 1000
    for count in "${COUNTED[@]}"; do assert_between "$count" 1000 1e6 || fail "$(<"$WORK/step")"; done
}

@test "an enable that fails at any step loses and leaks nothing" {
    verify() { assert_see_faults "$FAULTS" ${1:+"${FAULTS}__u" papi.system.perf.MINOR.FAULTS}; }
    undo() { control disable page-faults:u,minor-faults; }
    start_sabotaged
    control enable page-faults
    sabotage enable page-faults:u,minor-faults
    echo "# $SABOTAGED" >&3
}

# With BPF the agent has blocks for every cgroup, also for those that other tests make.
# bats test_tags=targets,alone
@test "an attach that fails at any step loses and leaks nothing" {
    local shell=$BASHPID
    verify() {
        (
            echo $BASHPID >"$CGROUP_FOLDER/a/cgroup.procs"
            assert_see_faults "$FAULTS" ${1:+papi.process.perf.PAGE.FAULTS papi.cgroup.perf.PAGE.FAULTS}
        )
    }
    undo() { control detach "$shell $CGROUP/*"; }
    need_cgroups
    mkdir "$CGROUP_FOLDER/a"
    start_sabotaged
    control enable page-faults
    # Loading the programs takes thousands of calls, so they stay.
    ! uses_bpf || control attach '/none*'
    sabotage attach "$shell $CGROUP/*"
    echo "# $SABOTAGED" >&3
}

@test "a threshold that fails at any step loses and leaks nothing" {
    verify() {
        assert_see_faults "$FAULTS"
        [[ -z ${1:-} ]] || assert_between "$(value papi.overflow.count)" 9 1e6
    }
    undo() { control overflow page-faults=0; }
    start_sabotaged
    control enable page-faults
    sabotage overflow page-faults=100
    echo "# $SABOTAGED" >&3
}

# The tests above rely on it, as pmcd may accept a client before it has seen the last one go.
@test "a client that has gone leaves no memory behind" {
    local before
    start_sabotaged
    control enable page-faults
    before=$(holdings)
    connect
    assert_equal "$(ask papi.control.enable page-faults)" ok
    control enable page-faults
    disconnect
    assert_equal "$(holdings)" "$before"
}
