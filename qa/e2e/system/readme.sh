# shellcheck shell=bash
# The README's commands, in a clone that is gone before the agent is asked.
# shellcheck source=qa/e2e/system/common.sh
. "$SOURCE/qa/e2e/system/common.sh"

make_origin
git clone -q "file://$WORK/origin" "$WORK/clone"
sudo() { "$@"; }
export -f sudo

# Other tests run the demo and build the package, and this is one of the tests.
# shellcheck disable=SC2016 # Markdown's backticks
sed -n '/^```sh$/,/^```$/ {/^```/d; /make \(demo\|check\|deb\)/d; p}' "$SOURCE/README.md" >"$WORK/commands"
grep -q '^sudo ./Install' "$WORK/commands"
(cd "$WORK/clone" && env -u BUILD bash -ex "$WORK/commands" </dev/null)

rm -r "$WORK/clone"
$rc_pmcd restart
assert_serves
/var/lib/pcp/pmdas/hwpapi/Remove </dev/null
assert_leaves_only /var/lib/pcp/config/pmda/hwpapi.ids
