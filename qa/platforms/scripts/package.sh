# shellcheck shell=bash
# On a server with no PCP yet: the first package with a config, ids and an archive, and then this one over it.
config=/etc/pcp/papi/papi.conf ids=/var/lib/pcp/config/pmda/hwpapi.ids archives=/var/log/pcp/pmlogger/node1
metrics=(papi.system.{faults,perf.CS__u} papi.percpu.faults papi.cgroup.faults)

list_archives() {
    find $archives -name '*.meta*' | sed 's/\.meta.*//' | sort
}

# samples ARCHIVE...: how many of them have our metric.
samples() {
    local archive
    for archive; do pmdumplog "$archive" papi.system.faults 2>/dev/null || true; done | grep -c ' value ' || true
}

# It waits for samples, as pmlogger exits if pmcd stops while it starts.
archive_anew() {
    list_archives >"$WORK/earlier"
    systemctl restart pmlogger
    has_samples() { assert_between "$(samples "$(list_archives | grep -vxFf "$WORK/earlier" | tail -n1)")" 2 1000; }
    eventually has_samples
}

add_packages /opt/first.deb
printf '[agent]\nauto_enable = 77\n[start]\nevents = faults, cs:u\nattach = /system.slice\n[events]\nfaults = page-faults\n' >$config
sed -i 's/^LOCALHOSTNAME.*/& -t 1/' /etc/pcp/pmlogger/control.d/local
systemctl restart pmcd
pmcd_wait -t 10
archive_anew
described=$(pminfo -md "${metrics[@]}")
cp $config $ids "$WORK/"

add_packages /opt/new.deb
assert_equal "$(dpkg-query -W -f '${Version}' pcp-pmda-hwpapi)" "$(dpkg-deb -f /opt/new.deb Version)"
cmp $config "$WORK/papi.conf"
assert_equal "$(grep -vxFf $ids "$WORK/hwpapi.ids")" ''
assert_equal "$(value papi.control.auto_enable) $(value papi.control.enable)" '77 faults,perf.CS__u'
assert_equal "$(pminfo -md "${metrics[@]}")" "$described"
assert_equal "$(value papi.control.problems)" ''
assert_serves
assert_has_extras

archive_anew
systemctl stop pmlogger
mapfile -t parts < <(list_archives)
assert_between ${#parts[@]} 2 20
pmlogextract "${parts[@]}" "$WORK/merged"
assert_equal "$(samples "$WORK/merged")" "$(samples "${parts[@]}")"
assert_like "$(pcp papi job -a $archives /system.slice)" '*[0-9] +( )faults*'
figure "${#parts[@]} archives from before and after the upgrade merge, with $(samples "$WORK/merged") samples"
archive_anew

control hold kept
systemctl restart pmcd
assert_serves
assert_equal "$(value papi.control.hold) $(grep -c hwpapi /etc/pcp/pmcd/pmcd.conf)" 'kept 1'

# As after an installation into an image, where pmcd could not run.
/var/lib/pcp/pmdas/hwpapi/Remove </dev/null
touch /var/lib/pcp/pmdas/hwpapi/.NeedInstall
systemctl restart pmcd
wait_for_install
assert_serves

apt-get -qq -y remove pcp-pmda-hwpapi
assert_leaves_only $config $ids
apt-get -qq -y purge pcp-pmda-hwpapi
assert_leaves_only
assert_pcp_runs
