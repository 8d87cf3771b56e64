# shellcheck shell=bash
# Install and Remove. The argument says how pmcd stands before: never, running or systemd.
# shellcheck source=qa/e2e/system/common.sh
. "$SOURCE/qa/e2e/system/common.sh"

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

mkdir -p /etc/pcp/papi
printf '[agent]\nauto_enable = 77\n' >/etc/pcp/papi/papi.conf
"$SOURCE/Install" </dev/null | tee "$WORK/output"
assert_like "$(<"$WORK/output")" '*The agent is installed and running.*'
assert_equal "$(grep -ciE 'cannot|fail|error|not count' "$WORK/output")" 0
assert_equal "$(value papi.control.status)" 'Papi is stopped, has multiplexing enabled'
assert_serves
assert_has_extras
[[ $1 != systemd ]] || grep -q 'restart pmcd' /run/orders

$rc_pmcd restart
assert_serves
rm /var/lib/pcp/pmns/root
$rc_pmcd restart
assert_serves

control hold kept
"$SOURCE/Install" </dev/null
assert_equal "$(value papi.control.enable) $(value papi.control.hold)" 'perf.PAGE.FAULTS kept'
assert_serves
assert_equal "$(value papi.control.auto_enable) $(grep -c hwpapi /etc/pcp/pmcd/pmcd.conf)" '77 1'

"$SOURCE/Remove" </dev/null
assert_leaves_only /etc/pcp/papi/papi.conf /var/lib/pcp/config/pmda/hwpapi.ids
