# shellcheck shell=bash
# Install and Remove. The argument says how pmcd stands before: never, running or systemd.
rc_pmcd=/etc/init.d/pmcd

if [[ $1 == systemd ]]; then
    # No systemd can run here, so a stand-in takes its orders.
    mkdir -p /run/systemd/system
    printf '#!/bin/sh\necho "$*" >>/run/orders\ncase "$*" in *start*pmcd*) exec %s start-systemd; esac\n' $rc_pmcd \
        >/usr/sbin/systemctl
    chmod +x /usr/sbin/systemctl
fi
if [[ $1 == running ]]; then
    $rc_pmcd start
else
    rm -f /var/lib/pcp/pmns/root
fi

assert_serves() {
    pmcd_wait -t 10
    control enable page-faults
    count_during papi.system.perf.PAGE.FAULTS -- "$BUILD/workload" faults 0 10000
    assert_between "${COUNTED[0]}" 10000 1e9
}
PATH=$PATH:/usr/lib/pcp/bin

mkdir -p /etc/pcp/papi
printf '[agent]\nauto_enable = 77\n' >/etc/pcp/papi/papi.conf
"$SOURCE/Install" </dev/null
assert_equal "$(value papi.control.status)" 'Papi is stopped, has multiplexing enabled'
assert_serves
[[ $1 != systemd ]] || grep -q 'restart pmcd' /run/orders

$rc_pmcd restart
assert_serves
rm /var/lib/pcp/pmns/root
$rc_pmcd restart
assert_serves

"$SOURCE/Install" </dev/null
assert_serves
assert_equal "$(value papi.control.auto_enable) $(grep -c hwpapi /etc/pcp/pmcd/pmcd.conf)" '77 1'

"$SOURCE/Remove" </dev/null
assert_like "$(pminfo papi 2>&1)" '*Unknown metric name*'
assert_counts pmcd.numagents
assert_equal "$(cd /run/layers && find . -path '*papi*' -type f | sort | xargs)" \
    './etc/upper/pcp/papi/papi.conf ./var/upper/lib/pcp/config/pmda/hwpapi.ids'
assert_equal "$(grep -rlw -e papi -e hwpapi /etc/pcp/pmcd /var/lib/pcp/pmns)" ''
