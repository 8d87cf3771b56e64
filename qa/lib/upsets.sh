# shellcheck shell=bash
# Jobs with a known number of calls, among random pauses, holds, restarts and changes of events.
# It needs archives.sh, a cgroup of the caller's, and an agent with tracefs.

UPSET_EVENT=syscalls:sys_enter_getsid
UPSETS=(pause resume resume hold release disable enable enable other restart reset)

# upset NAME: IS_COUNTING says whether the calls are counted now, and IS_CLEAN whether the job's have all been.
upset() {
    case $1 in
    pause) control pause 1 && IS_PAUSED=1 ;;
    resume) control pause 0 && IS_PAUSED=0 ;;
    hold) control hold upset ;;
    release) [[ -z $(value papi.control.hold) ]] || control release upset ;;
    disable) control disable $UPSET_EVENT && IS_ON=0 ;;
    enable) control enable $UPSET_EVENT && IS_ON=1 ;;
    other) if ((RANDOM % 2)); then control enable cs; else control disable cs; fi ;;
    reset)
        control reset 1
        IS_CLEAN=0
        control enable "$UPSET_EVENT ${UPSET_OTHERS:-}" && IS_ON=1
        ;;
    restart)
        kill "$LOGGER"
        wait "$LOGGER" || true
        pmcd_stop
        # Unseen by any agent.
        [[ ! -d $CGROUP_FOLDER/$JOB ]] || work_in_job 0
        pmcd_resume
        eventually has_settled
        start_logger "${UPSET_INTERVAL:-}"
        IS_PAUSED=0 IS_CLEAN=0
        ;;
    hotplug)
        # The job has the CPU before the agent knows of it.
        kill -STOP "$AGENT_PID"
        set_online 1 0
        set_online 1 1
        [[ ! -d $CGROUP_FOLDER/$JOB ]] || work_in_job 1
        kill -CONT "$AGENT_PID"
        IS_CLEAN=0
        ;;
    esac
    ((IS_ON && !IS_PAUSED)) || IS_CLEAN=0
}

# work_in_job CPU
work_in_job() {
    local calls=$((1000 + RANDOM % 1000))
    (in_cgroup "$JOB" "$BUILD/workload" getsid "$1" "$calls")
    TRUTH[NUMBER]=$((TRUTH[NUMBER] + calls))
}

# judge_job NUMBER MUST_BE_EXACT OPTION...: adds exact, marked or absent to $WORK/verdicts.
judge_job() {
    local count partial percent text verdict
    if ! "$BUILD/pcp-papi" job --json "${@:3}" "$1" >"$WORK/job" 2>"$WORK/job.error"; then
        assert_like "$(<"$WORK/job.error")" '*has no job or cgroup*'
        echo '{"events": []}' >"$WORK/job"
    fi
    read -r count partial percent < <(jq -r '[.events[] | select(.event | endswith("getsid"))][0] |
        "\(.count) \(.partial) \(.percent_measured)"' "$WORK/job")
    if [[ $count == null ]]; then
        verdict=absent
    else
        text=$("$BUILD/pcp-papi" job "${@:3}" "$1" | grep " $count .*getsid")
        verdict=exact
        [[ $partial == false ]] || verdict=marked
    fi
    case $verdict in
    exact) assert_like "job $1 ${*:3}: $count $percent $text" "*: ${TRUTH[$1]} 100 * (100.00%)" ;;
    marked) assert_between "$count" 0 "${TRUTH[$1]}" && assert_like "job $1 ${*:3}: $percent $text" '*: null *too low*' ;;
    esac
    (($2 == 0)) || assert_equal "job $1 ${*:3}: $verdict" "job $1 ${*:3}: exact"
    [[ -z ${UPSET_CHECK:-} ]] || "$UPSET_CHECK" "$WORK/job"
    echo $verdict >>"$WORK/verdicts"
}

maybe_upset() {
    ((RANDOM % 3 > 0)) || upset "${UPSETS[RANDOM % ${#UPSETS[@]}]}"
}

# upset_jobs SEED COUNT: each total, live and from the archives, is exact, or marked, or absent.
upset_jobs() {
    local clean=() step
    RANDOM=$1 TRUTH=() IS_ON=1 IS_PAUSED=0
    mkdir "$CGROUP_FOLDER/slurmstepd.scope"
    control enable "$UPSET_EVENT ${UPSET_OTHERS:-}"
    control attach jobs
    start_logger "${UPSET_INTERVAL:-}"
    for ((NUMBER = 1; NUMBER <= $2; NUMBER++)); do
        JOB=slurmstepd.scope/job_$NUMBER TRUTH[NUMBER]=0
        ((RANDOM % 2)) || { upset resume && upset enable; }
        IS_CLEAN=$((IS_ON && !IS_PAUSED))
        mkdir "$CGROUP_FOLDER/$JOB"
        # With descriptors the agent needs a moment for a new cgroup, and a request gives it that.
        pminfo -f papi.attached.cgroups >/dev/null
        for step in 1 2 3; do
            maybe_upset
            work_in_job 0
            ((step < 3)) || maybe_upset
        done
        rmdir "$CGROUP_FOLDER/$JOB"
        judge_job $NUMBER $IS_CLEAN
        ((IS_CLEAN == 0)) || await_sample
        clean[NUMBER]=$IS_CLEAN
        maybe_upset
        judge_job $NUMBER 0
    done
    stop_logger
    # A CPU that comes or goes also marks a job that has just ended.
    for NUMBER in "${!clean[@]}"; do
        [[ ${UPSETS[*]} != *hotplug* ]] || clean[NUMBER]=0
        judge_job "$NUMBER" "${clean[NUMBER]}" -a "$ARCHIVES"
    done
    VERDICTS=$(sort "$WORK/verdicts" | uniq -c | xargs)
    assert_like "$VERDICTS" '* exact * marked'
}
