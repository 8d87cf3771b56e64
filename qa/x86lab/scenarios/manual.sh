# shellcheck shell=bash
# The commands of the manual and the man pages that need a PMU.
# shellcheck source=qa/lib/extras.sh
. "$SOURCE/qa/lib/extras.sh"
# shellcheck source=qa/lib/manual.sh
. "$SOURCE/qa/lib/manual.sh"
add_extras
add_system_agents
install "$BUILD/pcp-papi" "$(pcp_setting PCP_BINADM_DIR)/"
sed -i 's/auto_enable = 0/auto_enable = 120/' "$CONFIG"
pmcd_start
mkdir "$WORK/bin"
ln -s "$NEW_PERF" "$WORK/bin/"
PATH=$WORK/bin:$PATH
cd "$WORK" || exit
run_commands pmu
assert_like "$(<"$WORK/transcript")" '*It is bound by*'
