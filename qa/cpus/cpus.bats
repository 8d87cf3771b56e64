#!/usr/bin/env bats
# Each code in cpus/ has the vendor's name for it, with _ for the dot. These tests look the names up.
SOURCE=$BATS_TEST_DIRNAME/../..
: "${BUILD:=$SOURCE/build}" "${PERF_TABLES:=$SOURCE/build/perf-tables}"

# Lines of "NAME EVENT UMASK CMASK EDGE" in decimal, for the codes of one file.
our_codes() {
    local name terms event umask cmask edge rdwrmask term
    sed -n 's|^\([a-z0-9_]*\) = [a-z_]*/\(event=[^/]*\)/$|\1 \2|p' "$SOURCE/cpus/$1.conf" | while read -r name terms; do
        event=0 umask=0 cmask=0 edge=0 rdwrmask=0
        for term in ${terms//,/ }; do declare "${term?}"; done
        # One that ends in _cN is the vendor's event with that counter mask.
        [[ $name != *_c$((cmask)) ]] || name=${name%_c*} cmask=0
        echo "$name $((event)) $((umask | rdwrmask)) $((cmask)) $((edge))"
    done
}

# perf_codes FOLDER [UNIT]: the same for one of perf's tables. Arm's refer to the architecture's common events.
perf_codes() {
    jq -rs --arg unit "${2:-}" --slurpfile common <(cat "$PERF_TABLES"/arm64/{common-and-microarch,recommended}.json) '
        ($common | add | map({key: (.EventName | ascii_downcase), value: .}) | from_entries) as $common
        | .[] | arrays | .[] | (if .ArchStdEvent then $common[.ArchStdEvent | ascii_downcase] else . end)
        | select(.EventName and ($unit == "" or .Unit == $unit))
        | [(.EventName | ascii_downcase | gsub("\\."; "_")), (.EventCode // "0" | split(",")[0]),
            .UMask // .RdWrMask // 0, .CounterMask // 0, .EdgeDetect // 0] | @tsv' "$PERF_TABLES/$1"/*.json |
        xargs -L 200 printf '%s %d %d %d %d\n'
}

# joined NAME REGEX: a line for the unit masks of several of the events that were read.
joined() {
    local event umask code=0 all=0
    while read -r _ event umask _; do
        code=$event all=$((all | umask))
    done < <(grep -E "^$2 " "$BATS_TEST_TMPDIR/table")
    echo "$1 $code $all 0 0"
}

# assert_in_table FILE FOLDER [UNIT]: all its codes, but for the one named UNUSED.
assert_in_table() {
    local fills=ls_dmnd_fills_from_sys flops=fp_arith_inst_retired ours wrong
    [[ -e $PERF_TABLES/x86/mapfile.csv ]] || skip "perf's tables are not here; make check-all fetches them on Debian"
    perf_codes "${@:2}" >"$BATS_TEST_TMPDIR/table"
    ours=$(our_codes "$1" | grep -v "^${UNUSED:-} ")
    # AMD has no name for some sets of unit masks.
    wrong=$(grep -vxFf <(
        cat "$BATS_TEST_TMPDIR/table"
        joined ${fills}_all "${fills}_[^ ]*"
        joined ${fills}_beyond_l3 "${fills}_(ext|mem|near|far|dram|alternate)_[^ ]*"
        joined ls_refills_from_sys_all 'ls_refills_from_sys_[^ ]*'
        joined ls_refills_from_sys_beyond_l3 'ls_refills_from_sys_[^ ]*_(dram|rmt_cache)'
        # Skylake's table repeats the masks of 4_flops under this name.
        joined ${flops}_8_flops "${flops}_(256b_packed_single|512b_packed_double)"
        joined ls_l1_d_tlb_miss_all_l2_miss l2_dtlb_misses
        joined ls_dispatch_all 'ls_dispatch_[^ ]*'
        joined l2_request_g1_all_dc 'l2_request_g1_(rd_blk_[^ ]*|ls_rd_blk_c_s|change_to_x)'
        # Zen 2 and 3 use only the low four bits, though perf's table sets all eight.
        [[ $1 != amd-zen[23] ]] || joined fp_ret_sse_avx_ops_all 'fp_ret_sse_avx_ops_[^ ]*_flops'
    ) <<<"$ours" || true)
    echo "$1 against $2 has these wrong: $wrong"
    [[ -n $ours && -z $wrong ]]
}

@test "Broadwell's and Skylake's codes are those of perf's tables" {
    for table in broadwell{,x,de}; do assert_in_table intel-broadwell "x86/$table"; done
    for table in skylake{,x} cascadelakex; do assert_in_table intel-skylake "x86/$table"; done
}

@test "Ice Lake's and its relatives' codes are those of perf's tables" {
    for table in icelakex icelake tigerlake rocketlake; do assert_in_table intel-icelake "x86/$table"; done
}

@test "Sapphire Rapids' and its relatives' codes are those of perf's tables" {
    for table in sapphirerapids emeraldrapids graniterapids; do assert_in_table intel-sapphirerapids "x86/$table"; done
    for table in sapphirerapids emeraldrapids graniterapids; do assert_in_table intel-goldencove "x86/$table"; done
    for table in graniterapids sierraforest grandridge clearwaterforest; do assert_in_table intel-graniterapids "x86/$table"; done
}

@test "Intel's codes for FLOPS are those of perf's tables" {
    for table in broadwell{,x,de} skylake; do assert_in_table intel-flops-256 "x86/$table"; done
    for table in {alder,meteor,lunar,arrow}lake; do assert_in_table intel-flops-256 "x86/$table" cpu_core; done
    for table in {skylake,cascadelake,icelake}x {ice,tiger,rocket}lake {sapphire,emerald,granite}rapids; do
        assert_in_table intel-flops-512 "x86/$table"
    done
}

@test "the codes of P cores are those of perf's tables" {
    for table in alderlake meteorlake; do assert_in_table intel-alderlake "x86/$table" cpu_core; done
    for table in alderlake meteorlake; do assert_in_table intel-goldencove "x86/$table" cpu_core; done
    for table in lunarlake arrowlake; do assert_in_table intel-lioncove "x86/$table" cpu_core; done
}

@test "the codes of E cores are those of perf's tables" {
    assert_in_table intel-gracemont x86/alderlake cpu_atom
    assert_in_table intel-gracemont x86/alderlaken
    for table in sierraforest grandridge meteorlake:cpu_atom arrowlake:cpu_lowpower; do
        IFS=: read -r table unit <<<"$table"
        assert_in_table intel-crestmont "x86/$table" "$unit"
        assert_in_table other-intel-e-cores "x86/$table" "$unit"
    done
    for file in intel-skymont other-intel-e-cores; do
        assert_in_table $file x86/arrowlake cpu_atom
        assert_in_table $file x86/clearwaterforest
    done
    for table in sierraforest grandridge clearwaterforest; do assert_in_table intel-sierraforest "x86/$table"; done
    for file in intel-skymont intel-lunarlake; do assert_in_table $file x86/lunarlake cpu_atom; done
    # Its own file has taken the place of the formula with that event.
    UNUSED=mem_load_uops_retired_l3_hit assert_in_table other-intel-e-cores x86/lunarlake cpu_atom
}

@test "Zen's codes are those of perf's tables" {
    for zen in zen{2,3,4,5}; do assert_in_table "amd-$zen" "x86/amd$zen"; done
}

@test "Neoverse's codes are those of perf's tables" {
    for table in n1 v1 n2-v2 v3; do assert_in_table arm-neoverse arm64/arm/neoverse-$table; done
    for core in v1 n3 v3; do assert_in_table arm-neoverse-$core arm64/arm/neoverse-$core; done
    for core in n3 v3; do assert_in_table arm-neoverse-stalls arm64/arm/neoverse-$core; done
    for core in n2 v2; do assert_in_table arm-neoverse-$core arm64/arm/neoverse-n2-v2; done
}

# assert_formulas TABLE FILES COUNTS OURS=PERFS...: with those counts of the vendor's events, each of our shares equals
# that formula of perf's metrics. Both become one program for awk. FRACTIONS and METRICS say which it needs.
assert_formulas() {
    local pair file
    [[ -e $PERF_TABLES/x86/mapfile.csv ]] || skip "perf's tables are not here; make check-all fetches them on Debian"
    {
        echo "function d_ratio(a, b) { return a / b } BEGIN { $3"
        for file in $2; do
            sed -n '/^\[[mn]/q; /^\(topdown\|stalled\)[a-z0-9_]* = /p' "$SOURCE/cpus/$file.conf" | grep -v /event= |
                sed 's|cpu/\([a-z_]*\)/|\1|g; s/perf::BRANCH-MISSES/ex_ret_brn_misp/'
        done
        sed -n 's/ := / = /p' "$SOURCE/etc/derived.in" | grep -E "^($FRACTIONS) "
        # Each metric comes after those that it refers to.
        jq -r '.[] | select(.MetricName and .MetricExpr) | "\(.MetricName) = \(.MetricExpr)"' "$PERF_TABLES/$1" |
            sed 's/cpu@\([^\]*\)\\,cmask\\=0x\(.\)@/\1_c\2/; s/\([a-z]\)\./\1_/g; s/.*/\L&/' | grep -E "^($METRICS) "
        for pair in "${@:4}"; do
            echo "ours = $(sed -n "s/^SCOPE.${pair%%=*} = //p" "$SOURCE/etc/derived.in"); perfs = ${pair#*=}"
            echo "print \"${pair%%=*}\", ours, perfs; wrong += !(ours > 0 && (ours / perfs - 1) ^ 2 < 1e-12)"
        done
        echo 'exit wrong }'
    } >"$BATS_TEST_TMPDIR/program"
    awk -f "$BATS_TEST_TMPDIR/program"
}

@test "Zen's second level has the formulas of perf's tables" {
    # With no SMT, the slots that went anywhere are all that there are.
    local counts='de_src_op_disp_all = 5100; de_no_dispatch_per_slot_no_ops_from_frontend = 2300; ex_ret_ops = 4300
        de_no_dispatch_per_slot_backend_stalls = 4600; ex_ret_brn_misp = 17; resyncs_or_nc_redirects = bp_redirects_resync = 5
        de_no_dispatch_per_slot_no_ops_from_frontend_c6 = de_no_dispatch_per_slot_no_ops_from_frontend_c8 = 190
        ex_no_retire_load_not_complete = 610; ex_no_retire_not_complete = 970; ex_ret_ucode_ops = 370'
    local FRACTIONS='LATENCY|MISPREDICTS|MEMORY|HEAVY' METRICS='total_dispatch_slots|(frontend|backend|bad|retiring)[a-z_]*'
    assert_formulas x86/amdzen4/pipeline.json amd-zen4 "$counts; ls_not_halted_cyc = 2000" topdown.fetch_{latency=frontend_bound_latency,\
bandwidth=frontend_bound_bandwidth} topdown.{branch_mispredicts=bad_speculation_mispredicts,machine_clears=bad_speculation_pipeline_restarts} \
        topdown.{memory_bound=backend_bound_memory,core_bound=backend_bound_cpu,heavy_operations=retiring_microcode,light_operations=retiring_fastpath}
    assert_formulas x86/amdzen5/pipeline.json amd-zen5 "$counts; ls_not_halted_cyc = 1500" topdown.fetch_{latency=frontend_bound_by_latency,\
bandwidth=frontend_bound_by_bandwidth} topdown.{branch_mispredicts=bad_speculation_from_mispredicts,machine_clears=bad_speculation_from_pipeline_restarts} \
        topdown.{memory_bound=backend_bound_by_memory,core_bound=backend_bound_by_cpu} \
        topdown.{heavy_operations=retiring_from_microcode,light_operations=retiring_from_fastpath}
}

# Arm gives each as a percentage of its parent.
@test "Neoverse's deeper answers have the formulas of perf's tables" {
    local counts='cpu_cycles = 1000; op_retired = 1500; op_spec = 1700; stall_slot_frontend = 900; stall_slot_backend = 2400
        stall_backend = 430; stall_backend_membound = 310; stall_backend_cpubound = 120; stall_backend_l1d = 70; stall_backend_mem = 190
        stall_backend_tlb = 31; stall_backend_st = 19'
    local FRACTIONS='MEMORY|L2' METRICS='backend_(mem|core_bound|cache)[a-z0-9_]*' core
    local back='topdown_backend_bound / topdown_slots / 100' memory='stall_backend_membound / cpu_cycles / 100'
    for core in n3 v3; do
        assert_formulas arm64/arm/neoverse-$core/metrics.json "arm-neoverse-$core arm-neoverse-stalls" "$counts" \
            "topdown.memory_bound=backend_mem_bound * $back" "topdown.core_bound=backend_core_bound * $back" \
            "stalled.l1=backend_mem_tlb_bound * $memory" "stalled.store=backend_mem_store_bound * $memory" \
            "stalled.l2=backend_cache_l1d_bound / 100 * backend_mem_cache_bound * $memory" \
            "stalled.dram=backend_cache_l2d_bound / 100 * backend_mem_cache_bound * $memory"
    done
}

@test "every code has a name, so that these tests see it" {
    grep -h 'event=' "$SOURCE"/cpus/*.conf >"$BATS_TEST_TMPDIR/codes"
    run grep -vE '^[a-z0-9_]+ = [a-z_]+/event=[^/]*/$' "$BATS_TEST_TMPDIR/codes"
    echo "$output"
    ((status == 1))
}
