#!/usr/bin/env bats
# pcp-papi job.
# shellcheck source=qa/e2e/helper.bash
. "$BATS_TEST_DIRNAME/helper.bash"

# sample: one more sample, in a new archive of the folder $ARCHIVES, with the metrics of our pmlogconf group.
sample() {
    ARCHIVES=$WORK/log/archives
    install -d -o pcp "$ARCHIVES"
    { echo 'log mandatory on 1 hour {' && sed -n 's/^\t\(papi\.\)/\1/p' "$SOURCE/etc/pmlogconf.in" && echo '}'; } >"$WORK/pmlogger.conf"
    PMLOGGER_LOCAL=1 pmlogger -U pcp -c "$WORK/pmlogger.conf" -s 1 -l "$WORK/log/pmlogger.log" "$ARCHIVES/$((++SAMPLES))"
}

start_with_jobs() {
    need_cgroups
    printf '[start]\nevents = page-faults task-clock\nattach = jobs\n' >"$CONFIG"
    mkdir "$CGROUP_FOLDER/slurmstepd.scope"
    JOB=slurmstepd.scope/job_$$
    pmcd_start
}

# With descriptors the agent needs a moment for a new cgroup, and a request gives it that.
make_job() {
    mkdir "$CGROUP_FOLDER/$JOB"
    uses_bpf || pminfo -f papi.attached.cgroups >/dev/null
}

in_job() {
    (in_cgroup "$JOB" "$@")
}

job_faults() {
    in_job "$BUILD/workload" faults "${CPUS[0]}" "$1"
}

# report JQ_FILTER ARGUMENT...
report() {
    papi job --json "${@:2}" | jq -r "$1"
}

FAULTS_OF_JOB='.events[] | select(.label == "page-faults").count'

# bats test_tags=targets
@test "job -a gives 50,000 faults and the elapsed time for a job that began and ended between two samples" {
    local began ended
    start_with_jobs
    echo 'log mandatory on 2 sec { papi.cgroup papi.attached }' >"$WORK/pmlogger.conf"
    PMLOGGER_LOCAL=1 pmlogger -U pcp -c "$WORK/pmlogger.conf" -s 2 -l "$WORK/log/pmlogger.log" "$WORK/log/one" 3>&- &
    WAITING+=($!)
    eventually pminfo -a "$WORK/log/one" papi.attached.missed
    kill -STOP $!
    began=$EPOCHREALTIME
    make_job
    job_faults 50000
    in_job sleep 0.3
    rmdir "$CGROUP_FOLDER/$JOB"
    uses_bpf || pminfo -f papi.attached.cgroups >/dev/null
    ended=$EPOCHREALTIME
    sleep 0.3
    kill -CONT $!
    wait $!

    assert_near "$(report "$FAULTS_OF_JOB" -a "$WORK/log/one" $$)" 50000 1
    assert_between "$(report .elapsed -a "$WORK/log/one" $$)" 0.3 "$(calculate "$ended - $began")"
    assert_between "$(report .start -a "$WORK/log/one" $$)" "$(calculate "$began - 0.01")" "$ended"
    assert_equal "$(report '[.state, .events[].partial, .notes[]] | join(" ")' -a "$WORK/log/one" "$CGROUP_FOLDER/$JOB/")" 'removed false false'
    assert_equal "$(papi job -a "$WORK/log/one" $$ | sort)" "$(papi job $$ | sort)"
    assert_like "$(PCP_ARCHIVE=$WORK/log/one papi job $$)" "Counts for $CGROUP/$JOB since *50??? +( )page-faults*elapsed*"
    run -1 papi job -a "$WORK/log/one" 1
    assert_like "$output" "*the archive has no job or cgroup '1'*"
}

@test "job adds up a folder of archives across a restart of the agent, and says what they lack" {
    start_with_jobs
    sample
    make_job
    job_faults 10000
    sample
    control enable cs
    assert_like "$(papi job $$)" '* cs +( )(100.00%) too low*It is still running*'
    assert_like "$(report '.notes[]' -a "$ARCHIVES" $$)" 'It was still running at the last sample.'

    pmcd_stop
    pmcd_resume
    job_faults 30000
    sample
    control disable task-clock
    job_faults 5000
    rmdir "$CGROUP_FOLDER/$JOB"
    sample
    assert_near "$(report "$FAULTS_OF_JOB" -a "$ARCHIVES" $$)" 45000 1
    assert_equal "$(report '[.events[] | "\(.label) \(.partial)"] | sort | join(",")' -a "$ARCHIVES" $$)" \
        'cs true,page-faults false,task-clock true'
    assert_like "$(report '.notes[]' -a "$ARCHIVES" $$)" '*started again from 0*'
}

@test "job reads an archive of format 1, and starts no event" {
    local archive=$SOURCE/qa/data/format1/archive
    assert_equal "$(report '.events[] | select(.event == "faults").count' -a "$archive" /)" \
        "$(pmval -r -U "$archive" -i / papi.cgroup.faults | awk '$2 ~ /^[0-9]+$/ { last = $2 } END { print last }')"
    assert_like "$(papi job -a "$archive" /)" '*does not say how long the job ran*'

    start_with_jobs
    make_job
    papi job $$ >/dev/null
    assert_equal "$(instances papi.event.state)" 'perf.PAGE.FAULTS perf.TASK.CLOCK'
}

@test "job finds a job by its SLUID, and says so to one who gives a job id there" {
    start_with_jobs
    JOB=slurmstepd.scope/sBW1MARMVAEZ00
    make_job
    job_faults 20000
    assert_near "$(report "$FAULTS_OF_JOB" sBW1MARMVAEZ00)" 20000 2
    run -1 papi job 7
    assert_like "$output" "*by SLUID here, so give that in place of '7'; sacct*"
}

@test "job finds a job that only a later archive of the folder has" {
    start_with_jobs
    sample
    make_job
    job_faults 20000
    sample
    assert_near "$(report "$FAULTS_OF_JOB" -a "$ARCHIVES" $$)" 20000 2
}
