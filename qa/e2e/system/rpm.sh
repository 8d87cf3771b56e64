# shellcheck shell=bash
# The RPM and the SELinux module, with Debian's rpm: build, lint, install, upgrade and erase.
# shellcheck source=qa/e2e/system/common.sh
. "$SOURCE/qa/e2e/system/common.sh"
config=/etc/pcp/papi/papi.conf

# Debian has PCP's programs in /usr/lib, and its rpm knows of no package that is installed.
export RPM_OPTIONS="--nodeps -D '_libexecdir /usr/lib' -D '_sharedstatedir /var/lib'"
enter_clone
run_commands rpm
rpmlint --strict -c rpm/rpmlint.toml rpm/*.spec build/rpm/SRPMS/*.rpm build/rpm/RPMS/*/*.rpm
package=$(echo build/rpm/RPMS/*/pcp-pmda-hwpapi-[0-9]*.rpm)
assert_equal "$(rpm -qp --qf '%{VERSION}' "$package")" "$(dpkg-parsechangelog -S Version)"
rpm2cpio build/rpm/RPMS/noarch/*.rpm | cpio --quiet -i --to-stdout '*.pp.bz2' | bunzip2 >"$WORK/module.pp"
semodule_unpackage "$WORK/module.pp" "$WORK/module"
assert_like "$(strings "$WORK/module")" '*SE Linux Module*hwpapi*pcp_pmcd_t*'

rpm() { command rpm --dbpath "$WORK/rpmdb" --nodeps "$@"; }
rpm -i "$package"
$rc_pmcd restart
wait_for_install
assert_serves
assert_has_extras

sed -i 's/^#auto_enable.*/auto_enable = 77/' $config
rpm -U --replacepkgs "$package"
assert_equal "$(value papi.control.auto_enable) $(value papi.control.enable)" '77 perf.PAGE.FAULTS'

rpm -e pcp-pmda-hwpapi
assert_leaves_only $config /var/lib/pcp/config/pmda/hwpapi.ids
