#!/usr/bin/env bats
# The shares that are products, with operands that are made of software events. The x86 lab has the real ones.
# bats file_tags=once,beside
# shellcheck source=qa/e2e/helper.bash
. "$BATS_TEST_DIRNAME/helper.bash"

SHARES=(topdown.{fetch_latency,fetch_bandwidth,branch_mispredicts,machine_clears,memory_bound,core_bound,heavy_operations,light_operations}
    stalled.{l1,l2,l3,dram,store})
KNOWN='0.10 0.10 0.08 0.02 0.20 0.10 0.10 0.30 0.05 0.08 0.10 0.37 0.04'

# redefine NAME=SUM...
redefine() {
    local pair
    for pair; do sed -i "s/^${pair%=*} = .*/${pair%=*} = ${pair#*=}/" "$CONFIG"; done
}

# answers FILE NAME...
answers() {
    jq -r '$ARGS.positional[] as $name | .answers[$name] // "nan"' "$1" --args "${@:2}" | xargs printf '%.2f\n' | xargs
}

# Beside another test its process would mostly wait for the CPU, and the sentence would say that.
# bats test_tags=alone
@test "each share has its known value live and in an archive of pmlogconf's groups, in PCP's tools and in stat" {
    local view
    add_extras
    define_slow_cpu
    define_deeper
    pmcd_start
    pmlogconf -c "$WORK/log/config" </dev/null >/dev/null
    PMLOGGER_LOCAL=1 start_beside pmlogger -U pcp -c "$WORK/log/config" -t 0.2 -l "$WORK/log/pmlogger.log" "$WORK/log/a"
    ARCHIVE=$WORK/log/a
    eventually has_samples 2
    control enable topdown2,memory_stalls
    keep_making_faults
    count_during "${SHARES[@]/#/papi.derived.}" -- sleep 1.5
    assert_equal "$(printf '%.2f\n' "${COUNTED[@]}" | xargs)" "$KNOWN"
    papi stat --json -o "$WORK/stat" -e topdown2,memory_stalls -p "$BUSY" -- sleep 0.2
    assert_equal "$(answers "$WORK/stat" "${SHARES[@]}")" "$KNOWN"
    assert_like "$(jq -r .bound "$WORK/stat")" '*Level by level: back end 30%, memory 20%, DRAM 37% of the cycles.*'
    assert_like "$(papi stat -I 200ms -e topdown2 -p "$BUSY" -- sleep 0.3 2>&1)" '* memory% +( )core%* 20.0 +( )10.0*'
    await_sample
    await_sample
    end_beside

    assert_equal "$(grep -iE 'error|warning' "$WORK/log/pmlogger.log")" ''
    assert_equal "$(pminfo -da "$ARCHIVE" papi.derived 2>&1 | grep failed | grep -vE 'perproc|perthread')" ''
    assert_like "$(pmrep -a "$ARCHIVE" -t 0.4 :papi-topdown2)" '*memory +( )core*0.20 +( )0.10 +( )0.10 +( )0.10 +( )0.08 +( )0.02 +( )0.10 +( )0.30*'
    assert_like "$(pmrep -a "$ARCHIVE" -t 0.4 :papi-stalls)" '*DRAM*0.05 +( )0.08 +( )0.10 +( )0.37 +( )0.04*'
    for view in Topdown2 Stalls; do assert_draws "PAPI.$view" -a "$ARCHIVE" -t 0.2; done
}

@test "a part is never more than its parent, a part of nothing is 0, and a fraction with no divisor is no number" {
    local known='0.20 0.00 0.00 0.00 nan nan'
    export PCP_DERIVED_CONFIG=$BUILD/derived.conf
    define_slow_cpu
    define_deeper
    # The kernel emulates no instruction here.
    redefine 'topdown2_fetch_latency=3 * page-faults' topdown{_bad_speculation,2_mispredicts_{part,whole},2_memory_{part,whole,extra}}=emulation-faults
    pmcd_start
    control enable topdown2
    count_during "${SHARES[@]/#/papi.derived.}" -- "$BUILD/workload" faults "${CPUS[0]}" 1000
    assert_equal "$(printf '%.2f\n' "${COUNTED[@]:0:6}" | sed 's/^-//' | xargs)" "$known"
    papi stat --json -o "$WORK/stat" -e topdown2 -- "$BUILD/workload" faults "${CPUS[0]}" 1000
    assert_equal "$(answers "$WORK/stat" "${SHARES[@]:0:6}")" "$known"
}
