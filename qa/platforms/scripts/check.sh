# shellcheck shell=bash
# The README's second command. It must leave the system's own agent alone, and not mind it.
enter_checkout
./Install </dev/null
control enable page-faults
agent=$(pgrep -x pmdapapi)
command sudo make check | tee "$WORK/output"
assert_equal "$(pgrep -x pmdapapi) $(value papi.control.enable)" "$agent perf.PAGE.FAULTS"
figure "make check: $(tail -n1 "$WORK/output")"
