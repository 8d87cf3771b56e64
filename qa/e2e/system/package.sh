# shellcheck shell=bash
# The Debian package: build, install, upgrade, remove and purge.
# shellcheck source=qa/e2e/system/common.sh
. "$SOURCE/qa/e2e/system/common.sh"
ids=/var/lib/pcp/config/pmda/hwpapi.ids

make -s -C "$SOURCE" deb BUILD="$WORK/build"
lintian --allow-root --fail-on error,warning "$WORK"/build/deb/*.changes
dpkg -i "$WORK"/build/deb/pcp-pmda-hwpapi_*.deb
assert_serves
assert_has_extras

control enable cs:u
before=$(<$ids)
sed -i 's/^#auto_enable.*/auto_enable = 77/' /etc/pcp/papi/papi.conf
dpkg -i "$WORK"/build/deb/pcp-pmda-hwpapi_*.deb
assert_equal "$(value papi.control.enable)" perf.PAGE.FAULTS,perf.CS__u
assert_serves
assert_equal "$(value papi.control.auto_enable) $(<$ids)" "77 $before"

dpkg --remove pcp-pmda-hwpapi
assert_leaves_only /etc/pcp/papi/papi.conf $ids
dpkg --purge pcp-pmda-hwpapi
assert_leaves_only
