#!/usr/bin/env bats
# shellcheck source=qa/e2e/helper.bash
. "$BATS_TEST_DIRNAME/helper.bash"

# Starts the agent on that CPU's tables, with a PMU that accepts every event.
start_as() {
    need_x86
    AGENT_PRELUDE="export LIBPFM_FORCE_PMU=$1 LD_PRELOAD=$BUILD/fake_pmu.so"
    pmcd_start
}

assert_table_maps() {
    start_as "$1"
    pminfo -m papi.system >"$WORK/listed"
    cut -d' ' -f1 "$WORK/listed" | sort >"$WORK/names"
    assert_between "$(wc -l <"$WORK/names")" 250 2000
    assert_equal "$(grep -vE '^papi(\.[A-Za-z][A-Za-z0-9_]*)+$' "$WORK/names")" ''
    assert_equal "$(sort -f "$WORK/names" | uniq -di)$(cut -d' ' -f3 "$WORK/listed" | sort | uniq -d)" ''
    assert_equal "$(grep -c 'left out' "$AGENT_LOG")" 0

    # Each of libpfm4's spellings is the label of a listed metric, so none is lost or hidden below a leaf.
    control auto_enable 0
    pminfo -l papi.system | sed -n 's/.*"event":"\([^"]*\)".*/\1/p' | sort -u >"$WORK/labels"
    LIBPFM_FORCE_PMU=$1 "$BUILD/spellings" | sort -u >"$WORK/spellings"
    assert_between "$(wc -l <"$WORK/spellings")" 250 2000
    assert_equal "$(comm -13 "$WORK/labels" "$WORK/spellings")" ''
}

@test "Skylake's names map with no collision" { assert_table_maps skx; }
@test "Ice Lake's names map with no collision" { assert_table_maps icx; }
@test "Sapphire Rapids' names map with no collision" { assert_table_maps spr; }

@test "unit masks and modifiers combine, and are listed once enabled" {
    local metric=papi.system.UOPS_ISSUED__ANY__c_1__i__u
    start_as skx
    assert_like "$(pminfo -d papi.system.FP_ARITH__128B_PACKED_DOUBLE)" '*counter*'
    assert_equal "$(pminfo papi.system | grep -c __c_1)" 0
    control enable uops_issued:any:c=1:i:u
    assert_equal "$(pminfo papi.system | grep __c_1)" $metric
    assert_counts $metric
    assert_refused enable UOPS_ISSUED:NONE "$BAD_INPUT" "*UOPS_ISSUED has no unit mask or counting modifier 'NONE'*"
    assert_refused enable FP_ARITH "$NOT_SUPPORTED" '*needs a unit mask, as in FP_ARITH__*'
}

@test "pminfo -f papi on a large table starts nothing" {
    start_as skx
    run -0 pminfo -f papi
    assert_equal "$(grep -c Error <<<"$output")" 0
    holds_no_counter
}

@test "a generic cache event stands for a preset only where it means the same" {
    echo 'CPU,some_other_cpu' >"$WORK/none.csv"
    AGENT_PRELUDE="export PAPI_CSV_EVENT_FILE=$WORK/none.csv LD_PRELOAD=$BUILD/fake_pmu.so"
    pmcd_start
    control enable TOT_INS,REF_CYC,BR_MSP,L1_DCR,L1_DCM,TLB_DM,TLB_IM
    assert_like "$(pminfo -T papi.system.L1_DCM)" '*LOAD-MISSES + perf::L1-DCACHE-STORE-MISSES*generic events*'
    assert_refused enable L3_TCM "$NOT_SUPPORTED" '*no generic event that means the same'
    assert_clean_exit

    AGENT_PRELUDE+=' FAKE_PMU_NO_STORES=1'
    pmcd_start
    assert_refused enable L1_DCR "$NOT_SUPPORTED" '*do not tell loads from stores*'
}

@test "metrics and CPUs have labels" {
    local cpu=${CPUS[0]} topology=/sys/devices/system/cpu/cpu${CPUS[0]}/topology
    pmcd_start
    run -0 pminfo -l papi.percpu.perf.PAGE.FAULTS
    assert_like "$(grep "\"cpu$cpu\"" <<<"$output")" \
        "*\"core\":$(<"$topology/core_id"),\"cpu\":$cpu,*\"event\":\"perf::PAGE-FAULTS\"*\"socket\":$(<"$topology/physical_package_id")*"
}

@test "papi.available tells PAPI's version and components" {
    pmcd_start
    assert_equal "PAPI Version: $(value papi.available.version)" "$(papi_version)"
    assert_equal "$(instances papi.available.components)" \
        "$(papi_component_avail | sed -n '/^Active/q; s/^Name: *\([^ ]*\).*/\1/p' | xargs)"
}

@test "PMIDs and descriptors are those that archives hold" {
    pmcd_start
    cut -d' ' -f1 "$SOURCE/qa/data/descriptors" | while read -r metric; do
        pminfo -md "$metric" | xargs
    done | diff "$SOURCE/qa/data/descriptors" -
}

@test "saved ids win over hashes, and a lost or damaged file changes no other id" {
    local switches
    pmcd_start
    switches=$(pmid "$SWITCHES")
    assert_clean_exit

    cp "$SOURCE/qa/data/format1.ids" "$IDS"
    printf '\0\xff junk\n12 low\n99999999 high\n20001 perf.CONTEXT.SW' >>"$IDS"
    pmcd_start
    assert_equal "$(pmid "$FAULTS") $(pmid "$SWITCHES")" "426.76.544 $switches"
    assert_equal "$(grep -cxf "$SOURCE/qa/data/format1.ids" "$IDS")" 3
}

@test "a modified event is found by its PMID after a restart" {
    local id
    pmcd_start
    control enable page-faults:u
    id=$(pmid "${FAULTS}__u")
    assert_clean_exit
    pmcd_start
    assert_equal "$(pminfo "$id")" "${FAULTS}__u"
}

@test "lookups by a client with no rights do not grow the id file" {
    local before
    pmcd_start
    before=$(<"$IDS")
    as_user nobody pminfo -f papi.system.perf_raw.r{1..200} >/dev/null
    control enable page-faults:u
    assert_like "$(diff <(echo "$before") "$IDS" | grep '^[<>]')" '> +([0-9]) perf.PAGE.FAULTS__u'
}

@test "a crash at any step of saving the ids loses none" {
    local call before
    for call in fchmod fsync rename; do
        pmcd_start
        before=$(<"$IDS")
        strace -qq -o /dev/null -e "inject=/^$call:signal=KILL" -p "$AGENT_PID" 3>&- &
        eventually grep -q 'TracerPid:.[1-9]' "/proc/$AGENT_PID/status"
        run -1 pmstore papi.control.enable page-faults:u
        pmcd_stop
        assert_equal "$(<"$IDS")" "$before"
    done
}
