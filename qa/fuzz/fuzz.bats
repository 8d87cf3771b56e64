#!/usr/bin/env bats
# Seeded and short. Run a program in $BUILD/fuzz by itself for longer.

# fuzz TARGET RUNS [SEED_FILE]
fuzz() {
    mkdir "$BATS_TEST_TMPDIR/corpus"
    [[ -z ${3:-} ]] || sed -E '/^# /d; s/^#//' "$3" >"$BATS_TEST_TMPDIR/corpus/seed"
    "$BUILD/fuzz/fuzz_$1" -seed=1 -runs="$2" -max_len=1024 -timeout=60 -dict="$BATS_TEST_DIRNAME/words" \
        -artifact_prefix="$BUILD/fuzz/" "$BATS_TEST_TMPDIR/corpus" 2>&1 | tail -n 60
    return "${PIPESTATUS[0]}"
}

@test "fuzzing event lists" { fuzz event_list 30000; }
@test "fuzzing names" { fuzz name 100000; }
@test "fuzzing formulas" { fuzz formula 200000; }
@test "fuzzing the config" { fuzz config 3000 "$BATS_TEST_DIRNAME/../../etc/papi.conf"; }
