# shellcheck shell=bash
# Failure at each step of a store. The caller defines "verify [taken]", which asserts that the earlier events
# count, and the new ones too if the store was taken; and "undo", which takes the store back.

start_sabotaged() {
    AGENT_PRELUDE+=$'\n'"export SABOTAGE=$WORK LD_PRELOAD=$BUILD/sabotage.so"
    pmcd_start
}

holdings() {
    control auto_enable 0
    echo "$(open_descriptors) descriptors, $(stat -c %s "$WORK/blocks") blocks"
}

# sabotage CONTROL VALUE: sets SABOTAGED to what it did.
sabotage() {
    local kind step before taken answer refusals=0
    # The first time leaves the events' totals behind.
    control "$@"
    verify taken
    undo
    before=$(holdings) SABOTAGED=''
    for kind in calls allocations; do
        for ((step = 1; ; step++)); do
            echo "failing number $step of the $kind" >"$WORK/step"
            truncate -s $step "$WORK/$kind"
            taken=taken
            pmstore "papi.control.$1" "$2" >/dev/null 2>&1 || taken='' refusals=$((refusals + 1))
            answer=$(value papi.control.error)
            [[ -n $taken$answer ]] || fail "no reason after $(<"$WORK/step")"
            [[ ! -s $WORK/$kind ]] || break
            verify $taken
            [[ -z $taken ]] || undo
            assert_equal "$(holdings)" "$before" || fail "after $(<"$WORK/step"): $answer"
        done
        truncate -s 0 "$WORK/$kind"
        undo
        SABOTAGED+="$((step - 1)) $kind, "
    done
    SABOTAGED+="each failed in turn, and $refusals of the stores were refused"
    assert_between $refusals 1 1e9
}
