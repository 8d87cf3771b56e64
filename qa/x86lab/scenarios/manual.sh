# shellcheck shell=bash
# The commands of the manual and the man pages that need a PMU.
# shellcheck source=qa/lib/extras.sh
. "$SOURCE/qa/lib/extras.sh"
# shellcheck source=qa/lib/manual.sh
. "$SOURCE/qa/lib/manual.sh"
add_extras
add_system_agents
install "$BUILD/pcp-papi" "$(pcp_setting PCP_BINADM_DIR)/"
printf 'auto_enable = 120\n' >>"$CONFIG"
pmcd_start
PATH=${NEW_PERF%/*}:$PATH
cd "$WORK" || exit
run_commands pmu
assert_like "$(<"$WORK/transcript")" '*It is bound by*'
