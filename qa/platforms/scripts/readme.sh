# shellcheck shell=bash
# As an administrator would, with the system's pmcd and pmlogger running.
enter_checkout
qa/packages check
make -s -j"$(nproc)" all tools
cp build/workload build/growth "$BUILD/"
systemctl enable --now pmcd pmlogger
pmcd=$(systemctl show -P MainPID pmcd)
command sudo make demo
assert_equal "$(systemctl show -P MainPID pmcd)" "$pmcd"

run_commands any,systemd
assert_serves
# The manual has put hardware events into the config, and this machine may have no PMU.
assert_has_extras /var/lib/pcp/pmdas/hwpapi/etc/papi.conf
systemctl restart pmcd
assert_serves
run_commands last
assert_leaves_only /etc/pcp/papi/papi.conf /etc/pcp/papi/tables/*/own-paging.table /var/lib/pcp/config/pmda/hwpapi.ids
assert_pcp_runs
