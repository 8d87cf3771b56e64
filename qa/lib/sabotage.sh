# shellcheck shell=bash
# Failure at each step of a store. The caller defines "verify [taken]", which asserts that the earlier events
# count, and the new ones too if the store was taken; and "undo", which takes the store back.

start_sabotaged() {
    add_prelude "export SABOTAGE=$WORK LD_PRELOAD=$BUILD/sabotage.so"
    pmcd_start
}

holdings() {
    control auto_enable 0
    echo "$(open_descriptors) descriptors, $(stat -c %s "$WORK/blocks") blocks"
}

# sabotage CONTROL VALUE: sets SABOTAGED to what it did.
sabotage() {
    local step before taken answer refusals=0
    # The first time leaves the events' totals behind.
    control "$@"
    verify taken
    undo
    before=$(holdings)
    # Most calls of an attach read /proc, one process after the other, so past the first ones it takes a sample.
    for ((step = 1; ; step += step < 60 ? 1 : 7)); do
        echo "failing call number $step" >"$WORK/step"
        truncate -s $step "$WORK/calls"
        taken=taken
        pmstore "papi.control.$1" "$2" >/dev/null 2>&1 || taken='' refusals=$((refusals + 1))
        [[ ! -s $WORK/calls ]] || break
        answer=$(value papi.control.error)
        [[ -n $taken$answer ]] || fail "no reason after $(<"$WORK/step")"
        verify $taken
        assert_equal "$(value papi.control.problems)" ''
        [[ -z $taken ]] || undo
        assert_equal "$(holdings)" "$before" || fail "after $(<"$WORK/step"): $answer"
    done
    truncate -s 0 "$WORK/calls"
    undo
    # shellcheck disable=SC2034 # for the caller
    SABOTAGED="a failure at each of about $((step - 1)) system calls had $refusals of the stores refused"
    ((step >= 5)) || fail "the store made only $((step - 1)) calls that could fail"
}
