# shellcheck shell=bash
# The README's first command shows instructions and cycles at their known rates.
env -i PATH="$PATH" make -s -C "$SOURCE" demo BUILD="$BUILD" SAMPLES=4 | tee /tmp/demo
rate_of() {
    awk -v metric="papi.percpu.$1" '$1 == "metric:" { ours = $2 == metric } ours && /^ *[0-9]+ +[0-9]+ *$/ { rate = $1 }
        END { print rate / 1e9 }' /tmp/demo
}
assert_near "$(rate_of TOT_INS)" "$INSTRUCTION_RATE" 2
assert_near "$(rate_of TOT_CYC)" "$CYCLE_RATE" 2
