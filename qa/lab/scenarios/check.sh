# shellcheck shell=bash
# --check and the groups on a PMU with seven counters.
printf '[start]\nevents = ipc\n' >>"$CONFIG"
assert_like "$("$BUILD/pmdapapi" --check)" '*ipc = TOT_INS,TOT_CYC*TOT_CYC*: counting*needs no multiplexing'
echo "events = ${IDLE[*]}" >>"$CONFIG"
assert_like "$("$BUILD/pmdapapi" --check)" '*L2_DCR*: counting*The set needs multiplexing'

# What does not fit is left out, and the rest runs.
printf '[agent]\nmultiplex = no\n' >>"$CONFIG"
assert_like "$("$BUILD/pmdapapi" --check 2>&1 || echo failed)" '*line 6: *failed'
pmcd_start
assert_like "$(value papi.control.enable)" 'TOT_INS,TOT_CYC,LD_INS,*'
assert_equal "$(share LD_INS)" 1.0000
assert_like "$(value papi.control.problems)" '*line 6: *'
