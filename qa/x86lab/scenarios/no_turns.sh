# shellcheck shell=bash
# With CPU=spr: the events of the manual's page for Slurm fit the PMU at once, beside the NMI watchdog.
sed -n '/^\[start]/,/^EOF/p' "$SOURCE/docs/slurm.md" | sed '$d' >>"$CONFIG"
pmcd_start
WAIT_SECONDS=60 eventually has_settled
eventually all_count
for event in TOT_INS topdown_frontend_bound FP_OPS; do assert_equal "$event $(share $event)" "$event 1.0000"; done

# It is the sum of the two precisions, which take eight counters.
control enable cpu-clock,SP_OPS,DP_OPS
eventually all_count
measure 3 papi.percpu.{FP,SP,DP}_OPS
assert_near "${RATES[0]}" "${RATES[2]} + ${RATES[4]}" 3
