# shellcheck shell=bash
# make check-hardware. These counters grow at fixed rates whatever runs, so only its comparisons with perf, and top-down, can pass.
env -i PATH="$PATH" BUILD="$BUILD" PMCD_REQUEST_TIMEOUT=60 LOOP_SECONDS=2 SET_WORK="$BUILD/lab_pmu phase" \
    "$SOURCE/qa/hardware" | tee "$WORK/table" || true
figure "$CPU: check-hardware has the agent over perf at $(awk '$NF == "ok" { printf "%s %s; ", $1, $(NF - 1) }' "$WORK/table")"
assert_equal "$(awk '$NF == "ok" { print $1 }' "$WORK/table" | xargs)" "${LOOPS//,/ }"
assert_like "$(tail -n1 "$WORK/table")" '+([0-9]) passed, [1-9] failed, +([0-9]) skipped'
[[ $CPU == zen3 ]] || assert_like "$(grep ^top-down "$WORK/table")" '* 0.[56]* ok *'
assert_like "$(grep ^switch "$WORK/table")" 'switch *ns added to *with bpf, for *cycles*'
