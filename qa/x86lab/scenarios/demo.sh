# shellcheck shell=bash
# The README's first command shows instructions and cycles at their known rates.
env -i PATH="$PATH" make -s -C "$SOURCE" demo BUILD="$BUILD" SAMPLES=4 | tee /tmp/demo

# The mean: pmval divides by its own clock, so a late answer moves a count from one sample to the next.
rate_of() {
    awk -v metric="papi.percpu.$1" '$1 == "metric:" { ours = $2 == metric } ours && /^ *[0-9]+ +[0-9]+ *$/ { sum += $1; n++ }
        END { print sum / n / 1e9 }' /tmp/demo
}
assert_near "$(rate_of TOT_INS)" "$INSTRUCTION_RATE" 2
assert_near "$(rate_of TOT_CYC)" "$CYCLE_RATE" 2
