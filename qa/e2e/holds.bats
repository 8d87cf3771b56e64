#!/usr/bin/env bats
# Who holds the PMU. The labs and the unit tests show what that does to hardware events.
# bats file_tags=beside
# shellcheck source=qa/e2e/helper.bash
. "$BATS_TEST_DIRNAME/helper.bash"

assert_holds() {
    assert_value papi.control.hold "$1"
}

# The agent must see the end by itself, so this asks it nothing.
has_logged_end() {
    grep -qF "the hold $1 has ended" "$AGENT_LOG"
}

@test "holds add up, and software events and the status line go on as before" {
    pmcd_start
    control enable page-faults
    control hold 'job1, job2 job1'
    control release job1
    assert_holds job2
    count_faults 10000 $FAULTS
    assert_between "${COUNTED[0]}" 10000 "$MACHINE_FAULTS"
    assert_like "$(value papi.control.status)" 'Papi is running, has multiplexing enabled, perf.PAGE.FAULTS(-1): +([0-9])'
    control pause 1
    control pause 0
    control reset 1
    assert_holds job2

    assert_refused hold 'other 4194305' 'No such process' "there is no process '4194305'; digits mean a PID*"
    assert_refused hold '/a/../b' "$BAD_INPUT" '*is not a plain path*'
    assert_refused hold "$(printf 'x%.0s' {1..300})" "$BAD_INPUT" '*more than 256 bytes*'
    assert_refused release 'job2 job1' 'No such file' "there is no hold 'job1'*"
    assert_holds job2
    assert_value papi.control.release ''
}

@test "a hold ends with its process, and leaves no descriptor" {
    local before
    pmcd_start
    before=$(open_descriptors)
    start_family 1 "$BUILD/workload" faults "${CPUS[0]}" 1
    control hold "00$FAMILY"
    assert_holds "$FAMILY"
    finish_family "$FAMILY"
    eventually has_logged_end "$FAMILY"
    assert_holds ''
    assert_equal "$(open_descriptors)" "$before"
}

@test "a hold ends with its cgroup or the last match of its glob, also one that is made later" {
    need_cgroups
    pmcd_start
    mkdir "$CGROUP_FOLDER"/{now,job_1,job_2}
    control hold "$CGROUP_FOLDER/now $CGROUP/job_* $CGROUP/**/later $CGROUP/brief"
    rmdir "$CGROUP_FOLDER"/{now,job_1}
    eventually has_logged_end "$CGROUP/now"

    kill -STOP "$AGENT_PID"
    mkdir "$CGROUP_FOLDER/brief"
    rmdir "$CGROUP_FOLDER/brief"
    kill -CONT "$AGENT_PID"
    mkdir -p "$CGROUP_FOLDER/a/b/later"
    assert_holds "$CGROUP/job_*,$CGROUP/**/later"
    rmdir "$CGROUP_FOLDER"/{job_2,a/b/later}
    eventually has_logged_end "$CGROUP/**/later"
    assert_holds ''
}

# Another test's agent would take its cgroups for jobs.
# bats test_tags=alone
@test "Slurm's prolog holds for a job that asks, and its epilog or the job's end releases" {
    local scope glob='/**/*slurmstepd.scope'
    need_cgroups
    scope=$CGROUP_FOLDER/node1_slurmstepd.scope
    SLURM_JOB_ID=1 SLURM_JOB_COMMENT=profile "$SOURCE/etc/slurm/prolog"
    pmcd_start
    SLURM_JOB_ID=91 SLURM_JOB_COMMENT=profiles "$SOURCE/etc/slurm/prolog"
    SLURM_JOB_ID=92 SLURM_JOB_COMMENT='to profile' "$SOURCE/etc/slurm/prolog"
    SLURM_JOB_ID=923 SLURM_JOB_CONSTRAINTS='icx&profile' "$SOURCE/etc/slurm/prolog"
    SLURM_JOB_ID=94 SLURM_JOB_SLUID=sBW1MARMVAEZ00 SLURM_JOB_COMMENT=profile "$SOURCE/etc/slurm/prolog"
    mkdir -p "$scope"/{job_91,job_92,job_923,sBW1MARMVAEZ00}
    assert_holds "$glob/job_92,$glob/job_923,$glob/job_94,$glob/sBW1MARMVAEZ00"

    SLURM_JOB_ID=91 "$SOURCE/etc/slurm/epilog"
    SLURM_JOB_ID=92 "$SOURCE/etc/slurm/epilog"
    SLURM_JOB_ID=94 SLURM_JOB_SLUID=sBW1MARMVAEZ00 "$SOURCE/etc/slurm/epilog"
    assert_holds "$glob/job_923"
    rmdir "$scope/job_923"
    assert_holds ''
    SLURM_JOB_ID=923 "$SOURCE/etc/slurm/epilog"
    run ! grep refused "$AGENT_LOG"
}
