# shellcheck shell=bash
# The README's second command. It must leave the system's own agent alone, and not mind it.
enter_checkout
./Install </dev/null
control enable page-faults
before="$(pgrep -x pmdapapi) $(value papi.control.enable)"
command sudo make check | tee "$WORK/output"
assert_equal "$(pgrep -x pmdapapi) $(value papi.control.enable)" "$before"
figure "make check: $(tail -n1 "$WORK/output")"
