#!/usr/bin/env bats
# bats file_tags=once,sandboxed
# shellcheck source=qa/e2e/helper.bash
. "$BATS_TEST_DIRNAME/helper.bash"

# bats test_tags=package
@test "the commands of the README and the manual work in a clone" {
    need_cgroups
    in_sandbox manual
}

# bats test_tags=package
@test "the RPM and the SELinux module build and are clean, and the RPM installs, upgrades and goes" {
    { command -v dpkg && command -v rpmlint; } >/dev/null || skip "this is not Debian with rpmlint"
    in_sandbox rpm
}

# bats test_tags=package
@test "the package is clean, counts, and keeps the config and the ids in an upgrade" {
    command -v lintian >/dev/null || skip "this is not Debian"
    in_sandbox package
}

@test "Install and Remove where pmcd has never started" { in_sandbox install never; }
@test "Install and Remove where pmcd is running" { in_sandbox install running; }
@test "Install and Remove through systemctl" { in_sandbox install systemd; }

@test "make install writes only under DESTDIR" {
    env -u PCP_VAR_DIR make -s -C "$SOURCE" install BUILD="$BUILD" DESTDIR="$WORK/root" prefix=/opt PCP_PMDAS_DIR=/pmdas \
        PCP_BINADM_DIR=/pcp
    assert_equal "$(cd "$WORK/root" && echo */*)" 'opt/bin opt/share pcp/pcp-papi pmdas/hwpapi'
    "$WORK/root/pmdas/hwpapi/pmdapapi" --check
}
