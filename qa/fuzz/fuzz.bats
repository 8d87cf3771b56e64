#!/usr/bin/env bats
# Seeded and short. Run a program in $BUILD/fuzz by itself for longer.

# shellcheck source=qa/lib/sysfs.sh
. "$BATS_TEST_DIRNAME/../lib/sysfs.sh"

# fuzz TARGET RUNS [SEED_FILE]
fuzz() {
    mkdir "$BATS_TEST_TMPDIR/corpus"
    [[ -z ${3:-} ]] || sed -E '/^# /d; s/^#//' "$3" >"$BATS_TEST_TMPDIR/corpus/seed"
    "$BUILD/fuzz/fuzz_$1" -seed=1 -runs="$2" -max_len=1024 -timeout=60 -dict="$BATS_TEST_DIRNAME/words" \
        -artifact_prefix="$BUILD/fuzz/" "$BATS_TEST_TMPDIR/corpus" 2>&1 | tail -n 60
    return "${PIPESTATUS[0]}"
}

@test "fuzzing event lists" { fuzz event_list 30000; }
@test "fuzzing event lists with PMUs" {
    WORK=$BATS_TEST_TMPDIR
    fake_sysfs 0
    fake_boxes 2
    fake_pmu cpu 1 format/ldlat=config1:0-15 format/umask=config2:0-3,8-11 events/slots=event=2
    mkdir -p "$WORK/papi/tables/any"
    printf 'pmdapapi table, format 1\nmodel\tany\nevent\ta.b\tcpu\tevent=2\t\t\nevent\tc\tuncore_imc\tevent=2\t64Bytes\t\nend\n' \
        >"$WORK/papi/tables/any/perf.table"
    echo '{cpu/event=2,ldlat=3/u,slots}:k imc/cas_count_read,umask=1/ pmu.cpu.config_0x2__config1_0x3 a.b:u table.imc.c__umask_0x1' >"$WORK/seed"
    PMDAPAPI_SYSFS=$WORK/sys PCP_SYSCONF_DIR=$WORK fuzz event_list 30000 "$WORK/seed"
}
@test "fuzzing names" { fuzz name 100000; }
@test "fuzzing formulas" { fuzz formula 200000; }
@test "fuzzing perf's formulas" {
    printf '%s' 'max(0, d_ratio(a.b:u, cpu@c\-d\,cmask\=1@) * -1e3) if #smt_on | has_event(x) else source_count(y) % 2' >"$BATS_TEST_TMPDIR/seed"
    fuzz metric 50000 "$BATS_TEST_TMPDIR/seed"
}
@test "fuzzing perf's listing" {
    printf '%s' '[{"EventName":"a.b","Encoding":"cpu_core/event=1/"},{"EventName":"a.b","Encoding":"cpu_atom/event=2/"},' \
        '{"MetricName":"m","MetricExpr":"n / cpu_core@a.b@","MetricGroup":"g;h"},{"MetricName":"n","MetricExpr":"a.b","ScaleUnit":"1%"}]' \
        >"$BATS_TEST_TMPDIR/seed"
    fuzz table 20000 "$BATS_TEST_TMPDIR/seed"
}
@test "fuzzing the file of a CPU" { fuzz cpu_file 3000 "$BATS_TEST_DIRNAME/../../cpus/other.conf"; }
@test "fuzzing the state file" {
    printf 'event perf.CS 1 2\nhold /a/* 0 18446744073709551615\n' >"$BATS_TEST_TMPDIR/seed"
    fuzz state 50000 "$BATS_TEST_TMPDIR/seed"
}
@test "fuzzing the config" { fuzz config 3000 "$BATS_TEST_DIRNAME/../../etc/papi.conf"; }
