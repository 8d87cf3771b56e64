#!/usr/bin/env bats
# The assertions that the other tests rely on.
# bats file_tags=once,beside
# shellcheck source=qa/e2e/helper.bash
. "$BATS_TEST_DIRNAME/helper.bash"

@test "assert_between takes each number as jq, awk and pminfo print it, and nothing else" {
    local text
    for text in 0 -0.5 1.17912600035019e-05 1E-3 1e+3; do
        assert_between "$text" -1 1e4
    done
    for text in '' null nan e . + 1.2.3 $'1\n2' 1e5 -2; do
        run ! assert_between "$text" -1 1e4
    done
}
