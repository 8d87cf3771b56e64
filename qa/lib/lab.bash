# shellcheck shell=bash
# For the test files of both labs.

# lab SCENARIO [NAME=VALUE...]: runs it with the script "run" beside the test file, and prints its figures.
lab() {
    local log=$BATS_TEST_TMPDIR/console status=0
    "$BATS_TEST_DIRNAME/run" "$@" >"$log" 2>&1 || status=$?
    cat "$log"
    sed -n 's/^figure:/# emulated PMU,/p' "$log" >&3
    return $status
}
