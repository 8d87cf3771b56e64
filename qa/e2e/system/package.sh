# shellcheck shell=bash
# The Debian package: build, install, upgrade, remove and purge.
# shellcheck source=qa/e2e/system/common.sh
. "$SOURCE/qa/e2e/system/common.sh"
ids=/var/lib/pcp/config/pmda/hwpapi.ids

echo 'APT::Get::Assume-Yes "true";' >/etc/apt/apt.conf.d/yes
enter_clone
run_commands deb
lintian --allow-root --fail-on error,warning build/deb/*.changes
assert_serves
assert_has_extras

control enable cs:u
before=$(<$ids)
sed -i 's/^#auto_enable.*/auto_enable = 77/' /etc/pcp/papi/papi.conf
dpkg -i build/deb/pcp-pmda-hwpapi_*.deb
assert_equal "$(value papi.control.enable)" perf.PAGE.FAULTS,perf.CS__u
assert_serves
assert_equal "$(value papi.control.auto_enable) $(<$ids)" "77 $before"

dpkg --remove pcp-pmda-hwpapi
assert_leaves_only /etc/pcp/papi/papi.conf $ids
run_commands purge
assert_leaves_only
