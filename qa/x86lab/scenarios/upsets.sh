# shellcheck shell=bash
# Jobs of known count among random pauses, holds, restarts, changes of events, and a CPU that goes and returns.
# shellcheck source=qa/lib/upsets.sh
. "$SOURCE/qa/lib/upsets.sh"
export WAIT_SECONDS=60
UPSET_INTERVAL='500 msec' UPSET_OTHERS='instructions task-clock' UPSET_CHECK=check_instructions
UPSETS+=(hotplug hotplug hold)

# They grow at a known rate while the job is on a CPU, so a hold that is not marked shows.
check_instructions() {
    local rate
    rate=$(jq '[.events[] | select(.count and (.partial | not))] | INDEX(.label) |
        select(.instructions and .["task-clock"]) | .instructions.count / .["task-clock"].count' "$1")
    [[ -z $rate ]] || assert_between "$rate" "$(calculate "0.97 * $INSTRUCTION_RATE")" "$(calculate "1.13 * $INSTRUCTION_RATE")"
}

prepare_cgroups
pmcd_start
upset_jobs "${SEED:-2}" "${JOBS:-12}"
figure "$CPU: the totals of ${JOBS:-12} jobs, live and from archives: $VERDICTS"
