# shellcheck shell=bash
# For the test files of both labs. Tests in a row that want the same machine share one boot of it.
export GUEST=$BATS_FILE_TMPDIR/guest
# shellcheck source=qa/lib/guest.sh
. "$BATS_TEST_DIRNAME/../lib/guest.sh"

teardown_file() {
    guest_stop
}

# lab SCENARIO [NAME=VALUE...]: runs it with the script "run" beside the test file, and prints its figures.
lab() {
    local log=$BATS_TEST_TMPDIR/console status=0
    "$BATS_TEST_DIRNAME/run" "$@" >"$log" 2>&1 || status=$?
    cat "$log"
    sed -n 's/^figure:/# emulated PMU,/p' "$log" >&3
    return $status
}
