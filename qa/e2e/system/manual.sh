# shellcheck shell=bash
# The commands of the README and the manual, in a clone that is gone before the agent is asked.
# shellcheck source=qa/e2e/system/common.sh
. "$SOURCE/qa/e2e/system/common.sh"

enter_clone
run_commands any
cp Remove "$WORK/"
cd "$WORK" || exit
rm -r clone
$rc_pmcd restart
assert_serves
run_commands last
assert_leaves_only /etc/pcp/papi/papi.conf /etc/pcp/papi/tables/*/own-paging.table /var/lib/pcp/config/pmda/hwpapi.ids
