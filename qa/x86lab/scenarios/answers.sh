# shellcheck shell=bash
# On any CPU, with all groups on at once: the derived metrics against the known values, and the portable counters
# against perf's count of the vendor's events. With COUNTERS, also the events of sysfs and the number of counters.
export PCP_DERIVED_CONFIG=$BUILD/derived.conf

# Each as a formula for cpu0, or for the E core cpu1.
declare -A BY_PERF
# by_perf CPU COUNTER=FORMULA...: each word of a formula that is no operator or number is one of perf's events.
by_perf() {
    local pair word words formula events=()
    for pair in "${@:2}"; do
        read -ra words <<<"${pair#*=}"
        for word in "${words[@]}"; do [[ $word != [a-z]* || " ${events[*]} " == *" $word "* ]] || events+=("$word"); done
    done
    perf_rates "$1" "${events[@]}"
    for pair in "${@:2}"; do
        read -ra words <<<"${pair#*=}"
        formula=''
        for word in "${words[@]}"; do formula+=" ${PERF[$word]:-$word}"; done
        BY_PERF[${pair%%=*} $1]=$formula
    done
}

fp=fp_arith_inst_retired
single="$fp.scalar_single + 4 * $fp.128b_packed_single + 8 * $fp.256b_packed_single + 16 * $fp.512b_packed_single"
double="$fp.scalar_double + 2 * $fp.128b_packed_double + 4 * $fp.256b_packed_double + 8 * $fp.512b_packed_double"
intel=(misses_branch=br_misp_retired.all_branches misses_l1d=mem_load_retired.l1_miss misses_llc=mem_load_retired.l3_miss
    misses_dtlb=dtlb_load_misses.walk_completed "SP_OPS=$single" "DP_OPS=$double" "FP_OPS=$single + $double"
    L1_DCM=l1d.replacement loads_retired=mem_inst_retired.all_loads)
fills=ls_dmnd_fills_from_sys
beyond_l3="$fills.ext_cache_local + $fills.mem_io_local + $fills.ext_cache_remote + $fills.mem_io_remote"
# This perf knows neither Emerald Rapids nor Zen 4 and 5. qa/cpus compares their codes with newer tables.
[[ $CPU != emr ]] || export PERF_CPUID=GenuineIntel-6-8F-0
[[ $CPU != zen* ]] || export PERF_CPUID=AuthenticAMD-25-1-0
case $CPU in
skx)
    recovery='4 * int_misc.recovery_cycles'
    by_perf 0 "${intel[@]}" 'topdown_slots=4 * cpu_clk_unhalted.thread' topdown_retiring=uops_retired.retire_slots \
        topdown_frontend_bound=idq_uops_not_delivered.core \
        "topdown_bad_speculation=uops_issued.any - uops_retired.retire_slots + $recovery" \
        "topdown_backend_bound=4 * cpu_clk_unhalted.thread - idq_uops_not_delivered.core - uops_issued.any - $recovery"
    ;;
icx)
    clears='5 * cpu/int_misc.recovery_cycles,cmask=1,edge/'
    by_perf 0 "${intel[@]}" topdown_slots=topdown.slots_p 'topdown_retiring=topdown.slots_p * 102 / 255' \
        'topdown_frontend_bound=topdown.slots_p * 51 / 255 - int_misc.uop_dropping' \
        "topdown_bad_speculation=topdown.slots_p * 26 / 255 + int_misc.uop_dropping - $clears" \
        "topdown_backend_bound=topdown.slots_p * 76 / 255 + $clears"
    ;;
spr | emr)
    by_perf 0 "${intel[@]}" topdown_slots=topdown.slots_p \
        'topdown_frontend_bound=topdown.slots_p * 51 / 255 - int_misc.uop_dropping'
    ;;
adl)
    by_perf 0 misses_branch=cpu_core/br_misp_retired.all_branches/ misses_llc=cpu_core/mem_load_retired.l3_miss/ \
        misses_dtlb=cpu_core/dtlb_load_misses.walk_completed/ topdown_slots=cpu_core/topdown.slots_p/
    by_perf 1 misses_branch=cpu_atom/br_misp_retired.all_branches/ misses_llc=cpu_atom/mem_load_uops_retired.dram_hit/ \
        misses_dtlb=cpu_atom/dtlb_load_misses.walk_completed/ 'topdown_slots=5 * cpu_atom/cpu_clk_unhalted.core/' \
        topdown_retiring=cpu_atom/topdown_retiring.all/ topdown_frontend_bound=cpu_atom/topdown_fe_bound.all/ \
        topdown_backend_bound=cpu_atom/topdown_be_bound.all/ topdown_bad_speculation=cpu_atom/topdown_bad_speculation.all/
    ;;
zen3)
    fp=fp_ret_sse_avx_ops
    by_perf 0 misses_branch=ex_ret_brn_misp misses_dtlb=l2_dtlb_misses \
        "FP_OPS=$fp.add_sub_flops + $fp.mult_flops + $fp.div_flops + $fp.mac_flops" \
        "misses_llc=$beyond_l3" "misses_l1d=$beyond_l3 + $fills.lcl_l2 + $fills.int_cache"
    ;;
zen4 | zen5)
    [[ $CPU == zen4 ]] && width=6 flops=r1f03 || width=8 flops=r0f03
    by_perf 0 misses_branch=ex_ret_brn_misp misses_dtlb=l2_dtlb_misses "FP_OPS=$flops" "topdown_slots=$width * cycles" \
        "misses_llc=$beyond_l3 + r8043" misses_l1d=rff43 topdown_retiring=ex_ret_ops
    ;;
esac

# The known value, "some", or "none". cpu1 is a tenth faster than cpu0.
declare -A truth=([ipc]=1.5 [mpki.branch]=4 [branch_mpki]=4 [branch_miss_ratio]=0.02
    [frequency]=2.625e9 [power_package]=100 [power_dram]=20
    [topdown.retiring]=0.4 [topdown.bad_speculation]=0.1 [topdown.frontend_bound]=0.2 [topdown.backend_bound]=0.3
    [memory_read]=none [memory_write]=none)
for name in mpki.{l1d,llc,dtlb} flops{,_single,_double} {cache,l1d,tlb}_{miss_ratio,mpki}; do
    truth[$name]=some
done
lacks() { for name; do truth[$name]=none; done; }
# The lab's CPUs differ only in their speed, so a ratio of cpu0 is the machine's.
[[ $CPU == adl ]] || truth[tlb_mpki]=$(calculate "1000 * (${BY_PERF[misses_dtlb 0]}) / $INSTRUCTION_RATE")
[[ $CPU == adl || $CPU == zen* ]] || truth[tlb_miss_ratio]=$(calculate "(${BY_PERF[misses_dtlb 0]}) / (${BY_PERF[loads_retired 0]})")
[[ $CPU != zen* ]] || lacks tlb_miss_ratio
case $CPU in
skx) truth+=([memory_read]=6e9 [memory_write]=3e9) ;;
icx) for name in bad_speculation backend_bound; do
    truth[topdown.$name]=$(calculate "(${BY_PERF[topdown_$name 0]}) / (${BY_PERF[topdown_slots 0]})")
done ;;
adl) lacks mpki.l1d flops{,_single,_double} l1d_{miss_ratio,mpki} ;;
zen3) lacks power_dram flops_{single,double} topdown.{retiring,bad_speculation,frontend_bound,backend_bound} ;;
zen4 | zen5) lacks power_dram flops_{single,double} && truth+=([memory_read]=4e9 [memory_write]=2e9) ;;
esac

pmcd_start
groups=$(pminfo -f papi.available.groups | sed -n '/cannot be counted/d; /"all"/d; s/.* or "\([a-z]*\)"].*/\1/p' | xargs)
control enable "$groups cpu-clock"
assert_equal "$(value papi.control.problems)" ''
eventually all_count

derived=("${!truth[@]}") counters=("${!BY_PERF[@]}") metrics=("${counters[@]% *}")
fetched=(papi.percpu.{perf.CPU.CLOCK,TOT_INS} "${metrics[@]/#/papi.percpu.}" "${derived[@]/#/papi.derived.}")
warm_up "${fetched[@]}"
count_during "${fetched[@]}" -- sleep 8
# shellcheck disable=SC2153 # set by count_during
for i in "${!counters[@]}"; do
    cpu=${counters[i]#* }
    echo "$(calculate "${COUNTED[4 + 2 * i + cpu]} / ${COUNTED[cpu]} / (${BY_PERF[${counters[i]}]})") ${counters[i]}"
done | sort -g | tee /tmp/of_perf
for i in "${!derived[@]}"; do
    name=${derived[i]} got=${COUNTED[4 + 2 * ${#counters[@]} + i]}
    echo "$name is $got" >&2
    case ${truth[$name]} in
    none) assert_equal "$got" none ;;
    some) assert_between "$got" 1e-6 1e12 ;;
    *) echo "$(calculate "$got / ${truth[$name]}") $name" ;;
    esac
done >/tmp/of_truth

# assert_range FILE PERCENT: prints the least and the greatest of its ratios.
assert_range() {
    local low high
    read -r low high < <(sort -g "$1" | awk 'NR == 1 { low = $1 } END { printf "%.3f %.3f\n", low, $1 }')
    assert_near "$low" 1 "$2" && assert_near "$high" 1 "$2" && echo "$low to $high"
}
of_truth=$(assert_range /tmp/of_truth 4)
of_perf=$(assert_range /tmp/of_perf 4)
figure "$CPU: with $groups, $(wc -l </tmp/of_truth) derived metrics are $of_truth of the truth," \
    "and ${#counters[@]} counters $of_perf of perf's"
assert_like "$(pminfo -T papi.system.misses_dtlb)" '*Formula*_miss*= pmu.cpu*.config_0x*is from*.conf*'
[[ $CPU == zen3 ]] || assert_equal "$(value papi.available.groups topdown)" \
    topdown_slots,topdown_retiring,topdown_bad_speculation,topdown_frontend_bound,topdown_backend_bound
if [[ $CPU == adl ]]; then
    assert_refused enable flops "$NOT_SUPPORTED" '*on the cpu_atom cores, no event counts floating-point operations'
elif [[ $CPU == zen3 ]]; then
    assert_refused enable topdown "$NOT_SUPPORTED" '*Zen 3 has no events for dispatch slots*'
fi
control reset 1

# assert_answers_of SCOPE...
assert_answers_of() {
    local names=() truths=() scope i
    for scope; do names+=("papi.derived.$scope".{topdown.{retiring,bad_speculation},frequency}) truths+=(0.4 0.1 2.5e9); done
    warm_up "${names[@]}"
    count_during "${names[@]}" -- sleep 4
    for i in "${!truths[@]}"; do assert_near "${COUNTED[i]}" "${truths[i]}" 4; done
}
if [[ $CPU == spr || $CPU == zen4 ]]; then
    prepare_cgroups
    mkdir "$CGROUP_FOLDER/job"
    in_cgroup job taskset 1 "$BUILD/workload" visit 0 0 &
    job=$!
    for attribution in bpf perf; do
        assert_clean_exit
        printf '[agent]\nauto_enable = 0\nattribution = %s\n' $attribution >"$CONFIG"
        pmcd_start
        control enable topdown,frequency
        control attach "$CGROUP/job"
        [[ $attribution == bpf ]] || assert_answers_of cgroup
        [[ $attribution == bpf ]] || control detach "$CGROUP/job"
        control attach $job
        if [[ $attribution == bpf ]]; then
            assert_answers_of cgroup process
        elif [[ $CPU == zen4 ]]; then
            assert_answers_of process
        else
            # The machine holds the one counter for slots.
            sleep 1
            assert_like "$(value papi.attached.processes)" 'topdown_slots: *attach its cgroup'
        fi
    done
    kill $job
    control reset 1
fi

if [[ -n ${COUNTERS:-} ]]; then
    assert_every_sysfs_event_counts
    assert_counters "$COUNTERS"
fi
