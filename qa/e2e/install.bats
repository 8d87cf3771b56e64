#!/usr/bin/env bats
# bats file_tags=once
# shellcheck source=qa/e2e/helper.bash
. "$BATS_TEST_DIRNAME/helper.bash"

@test "Install and Remove where pmcd has never started" { in_sandbox install never; }
@test "Install and Remove where pmcd is running" { in_sandbox install running; }
@test "Install and Remove through systemctl" { in_sandbox install systemd; }
