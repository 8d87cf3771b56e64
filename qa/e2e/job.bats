#!/usr/bin/env bats
# pcp-papi job.
# shellcheck source=qa/e2e/helper.bash
. "$BATS_TEST_DIRNAME/helper.bash"

# start_with_jobs [FOLDER]: of the job
start_with_jobs() {
    need_cgroups
    printf '[start]\nevents = page-faults task-clock\nattach = jobs\n' >"$CONFIG"
    mkdir "$CGROUP_FOLDER/slurmstepd.scope"
    JOB=slurmstepd.scope/${1:-job_$$}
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
    assert_like "$output" "*the archive has no job or cgroup '1' up to its last sample, of 20*try again after pmlogger's next sample"
}

@test "job adds up a folder of archives across a restart of the agent, and says what they lack" {
    start_with_jobs
    sample
    make_job
    job_faults 10000
    sample
    control enable cs
    assert_like "$(papi job $$)" '* cs +( )too low*It is still running*'
    assert_like "$(report '.notes[]' -a "$ARCHIVES" $$)" 'It was still running at the last sample.'

    pmcd_stop
    pmcd_resume
    job_faults 30000
    assert_equal "$(report '.events[0] | "\(.partial) \(.percent_measured)"' $$)" 'true null'
    assert_like "$(papi job $$)" '* page-faults +( )too low: it had run before it was counted*'
    sample
    control disable task-clock
    job_faults 5000
    rmdir "$CGROUP_FOLDER/$JOB"
    sample
    assert_near "$(report "$FAULTS_OF_JOB" -a "$ARCHIVES" $$)" 45000 1
    assert_equal "$(report '[.events[] | "\(.label) \(.partial)"] | sort | join(",")' -a "$ARCHIVES" $$)" \
        'cs true,page-faults true,task-clock true'
    assert_like "$(report '.runs, .notes[]' -a "$ARCHIVES" $$)" '1*started again from 0*'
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
    start_with_jobs sBW1MARMVAEZ00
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

remove_job() {
    rmdir "$CGROUP_FOLDER/$JOB"
    pminfo -f papi.attached.cgroups >/dev/null
}

# run_job CALLS
run_job() {
    make_job
    in_job "$BUILD/workload" getsid "${CPUS[0]}" "$1"
    remove_job
}

# With CALLS as the only event, and what define has written.
start_with_calls() {
    need_cgroups
    with_tracefs
    printf '[start]\nevents = syscalls:sys_enter_getsid %s\nattach = jobs\n' "$*" >>"$CONFIG"
    mkdir "$CGROUP_FOLDER/slurmstepd.scope"
    JOB=slurmstepd.scope/job_$$
    pmcd_start
}

CALLS_OF_JOB='.events[] | select(.event | endswith("getsid")) | "\(.count) \(.partial)"'

# bats test_tags=targets
@test "a job that has ended keeps its total in a pause and when the event is off, and one within a pause has none" {
    start_with_calls
    run_job 1234
    start_family 1 "$BUILD/workload" getsid "${CPUS[0]}" 777
    control pause 1
    control attach "$FAMILY"
    ! uses_bpf || control attach processes
    sample
    assert_equal "$(report "$CALLS_OF_JOB" $$), $(report "$CALLS_OF_JOB" -a "$ARCHIVES" $$)" '1234 false, 1234 false'

    JOB=slurmstepd.scope/job_1 run_job 777
    JOB=slurmstepd.scope/job_2 make_job
    JOB=slurmstepd.scope/job_2 in_job "$BUILD/workload" getsid "${CPUS[0]}" 777
    finish_family "$FAMILY"
    control pause 0
    JOB=slurmstepd.scope/job_2 remove_job
    assert_equal "$(instances "papi.cgroup.$CALLS"),$(instances "papi.process.$CALLS")" "$CGROUP/$JOB,"
    assert_like "$(value papi.attached.processes)" 'exited with no final count: *the agent was paused'
    assert_like "$(papi job 1)" '*<not counted>*getsid*the agent was paused*'
    assert_like "$(report '.events[0].why_none' 2)" '*paused or held for a part of the time, and counted nothing*'
    if uses_bpf; then
        has_no_count() { assert_like "$(value "papi.perproc.$CALLS" "$FAMILY"),$(value papi.attached.perproc "$FAMILY")" ',exited with no*'; }
        eventually has_no_count
    fi

    control auto_enable 0
    control disable "$CALLS"
    assert_equal "$(values "papi.cgroup.$CALLS" | cut -d' ' -f2-)" "1234 $CGROUP/$JOB"
}

@test "job obeys -S and -T, before or after the verb, and shows the dates" {
    local first second ended
    start_with_calls
    make_job
    in_job "$BUILD/workload" getsid "${CPUS[0]}" 1000
    sample
    first=$(moment)
    sample
    in_job "$BUILD/workload" getsid "${CPUS[0]}" 200
    sample
    second=$(moment)
    in_job "$BUILD/workload" getsid "${CPUS[0]}" 30
    remove_job
    ended=$(moment)
    sample

    calls() { report "$CALLS_OF_JOB" -a "$ARCHIVES" "$@" $$; }
    assert_equal "$(calls), $(calls -S "$first"), $(calls -T "$second"), $(calls -T "$ended")" '1230 false, 230 false, 1200 false, 1230 false'
    assert_equal "$(PCP_START_TIME=$first PCP_FINISH_TIME=$second calls)" '200 false'
    assert_like "$(papi -a "$ARCHIVES" -S "$first" -T "$second" job $$)" "Counts for $CGROUP/$JOB from 20??-??-?? ??:??:?? * to 20??-??-?? *"
    assert_like "$(papi job -a "$ARCHIVES" -Z JST-9 $$)" "Counts for * since * JST:*"
    run -1 papi job -a "$ARCHIVES" -S "$ended" $$
    assert_like "$output" '*no two samples between which * ran*'
    run -1 papi job -T 5 $$
    assert_like "$output" '*-S and -T need an archive*'
    PCP_FINISH_TIME=5 run -2 papi status
    assert_like "$output" '*status takes no -T*'
}

@test "job says when a total covers several runs, and has the node's counts only for those" {
    local ran
    define 'memory_read_bytes = 64 * syscalls:sys_enter_getsid'
    start_with_calls memory
    sample
    run_job 1000
    sample
    call_getsid 50000
    sample
    run_job 20000
    run_job 300
    sample
    call_getsid 50000
    sample
    ran='"\(.runs) \(.node.memory_read_bytes | "\(.count / 64) \(.partial)")"'
    assert_equal "$(report "($CALLS_OF_JOB), $ran" -a "$ARCHIVES" $$ | xargs)" '21300 false 3 21300 false'
    assert_like "$(papi job $$)" '*the sum of 3 runs*'

    # A new agent has forgotten it, as the same one has after two minutes.
    pmcd_stop
    pmcd_resume
    sample
    run_job 40000
    sample
    assert_equal "$(report "($CALLS_OF_JOB), $ran" -a "$ARCHIVES" $$ | xargs)" '61300 false 4 61300 false'
}

@test "job marks a job whose end the archive lacks" {
    start_with_calls
    make_job
    in_job "$BUILD/workload" getsid "${CPUS[0]}" 2000
    sample
    pmcd_stop
    in_job "$BUILD/workload" getsid "${CPUS[0]}" 1000
    rmdir "$CGROUP_FOLDER/$JOB"
    pmcd_resume
    sample
    assert_equal "$(report "($CALLS_OF_JOB), .notes[]" -a "$ARCHIVES" $$ | cut -d: -f1 | xargs)" '2000 true The archive lacks its end'
}

# pmcd and its clients stay.
restart_agent() {
    kill "$AGENT_PID"
    while is_alive "$AGENT_PID"; do sleep 0.02; done
    kill -HUP "$PMCD_PID"
    eventually assert_value papi.control.attach jobs
    AGENT_PID=$(<"$WORK/agent.pid")
}

@test "job -a tells apart two jobs that had the same instance id, also where the archive kept the first name" {
    local first second id
    start_with_calls
    read -r first second < <("$BUILD/collide" "$CGROUP/slurmstepd.scope/job_")
    JOB=slurmstepd.scope/job_$first run_job 1000
    id=$(values papi.attached.cgroup_code | cut -d' ' -f1)
    sample
    start_logger
    kill -STOP "$LOGGER"
    restart_agent
    JOB=slurmstepd.scope/job_$second run_job 20
    assert_equal "$(values papi.attached.cgroup_code | cut -d' ' -f1)" "$id"
    kill -CONT "$LOGGER"
    stop_logger
    sample
    assert_equal "$(report "$CALLS_OF_JOB" -a "$ARCHIVES" "$first"), $(report "$CALLS_OF_JOB" -a "$ARCHIVES" "$second")" '1000 false, 20 false'
}

# bats test_tags=once,soak
@test "among random pauses, holds, restarts and changes of events, each total is exact, or marked, or absent" {
    # shellcheck source=qa/lib/upsets.sh
    . "$SOURCE/qa/lib/upsets.sh"
    need_cgroups
    with_tracefs
    pmcd_start
    upset_jobs "${SEED:-1}" 25
    echo "# $VERDICTS" >&3
}
