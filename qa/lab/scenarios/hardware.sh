# shellcheck shell=bash
# make check-hardware. This PMU counts only instructions and cycles.
BUILD=$BUILD LOOP_SECONDS=1 bash "$SOURCE/qa/hardware" | tee "$WORK/table" || true
figure "check-hardware: $(grep ^instructions "$WORK/table" | xargs)"
assert_like "$(grep ^instructions "$WORK/table")" '* ok * ok'
