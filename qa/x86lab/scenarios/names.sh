# shellcheck shell=bash
# With CPU=skx, icx or spr: each event and unit mask of the CPU has a legal name and a PMID of its own.
pmcd_start
pminfo -m papi.system >/tmp/listed
cut -d' ' -f1 /tmp/listed | sort >/tmp/names
assert_between "$(wc -l </tmp/names)" 250 2000
assert_equal "$(grep -vE '^papi(\.[A-Za-z][A-Za-z0-9_]*)+$' /tmp/names)" ''
assert_equal "$(sort -f /tmp/names | uniq -di)$(cut -d' ' -f3 /tmp/listed | sort | uniq -d)" ''
assert_equal "$(grep -c 'left out' "$AGENT_LOG")" 0

# Each of libpfm4's spellings is the label of a listed metric, so none is lost or hidden below a leaf.
pminfo -l papi.system | sed -n 's/.*"event":"\([^"]*\)".*/\1/p' | sort -u >/tmp/labels
"$BUILD/spellings" "$CPU" | sort -u >/tmp/spellings
assert_between "$(wc -l </tmp/spellings)" 250 2000
assert_equal "$(comm -13 /tmp/labels /tmp/spellings)" ''

# A fetch of them all is a survey.
control auto_enable 120
pminfo -f papi.system >/tmp/values
assert_equal "$(grep -c Error /tmp/values) $(open_counters)" '0 0'
control auto_enable 0
assert_every_sysfs_event_counts
assert_counters "$([[ $CPU == skx ]] && echo 7 || echo 12)"

# Intel's names of the fixed counters, whether or not libpfm4 has them.
control enable inst_retired.any,CPU_CLK_UNHALTED.THREAD,cpu_clk_unhalted.ref_tsc:u,cpu-clock
measure 2 papi.percpu.{INST_RETIRED__ANY,CPU_CLK_UNHALTED__THREAD,CPU_CLK_UNHALTED__REF_TSC__u}
assert_near "${RATES[0]}" "$INSTRUCTION_RATE" 1
assert_near "${RATES[2]}" "$CYCLE_RATE" 1
assert_near "${RATES[4]}" 1.5 1
control reset 1

# The dotted spellings, in either letter case, are the events of libpfm4's. Paused, they take no counter.
if [[ $CPU == icx ]]; then
    control pause 1
    control enable "$(</tmp/spellings)"
    expected=$(value papi.control.enable)
    for letters in '[:upper:]' '[:lower:]'; do
        control reset 1
        control enable "$(tr '[:upper:]' '[:lower:]' </tmp/spellings | tr '[:lower:]' "$letters" | tr : .)"
        assert_equal "$(value papi.control.enable)" "$expected"
    done
    figure "all $(wc -l </tmp/spellings) events and unit masks of libpfm4 work with a dot, in either letter case"
fi
[[ $CPU == skx ]] || return 0

# VampirTrace's list, and perf's other words.
control enable 'PAPI_L2_TCM:u:papi_TOT_INS l1d-read-miss cpu.branch-misses cpu/mem_load_retired.l3_miss/'
assert_equal "$(value papi.control.enable)" \
    L2_TCM__u,TOT_INS,perf.L1.DCACHE.LOAD.MISSES,pmu.cpu.branch_misses,MEM_LOAD_RETIRED__L3_MISS
control reset 1

# Terms count what they do for perf, and a scale applies.
control enable 'cpu/event=0x0e, umask=1,cmask=1,inv,name=stalls,period=1000/up cpu-clock topdown-total-slots'
measure 2 papi.percpu.pmu.cpu.{config_0x180010e__u,topdown_total_slots}
assert_near "${RATES[0]}" "$(perf_rate 0 cpu/event=0x0e,umask=1,cmask=1,inv/u)" 2
assert_near "${RATES[2]}" "$CYCLE_RATE * 4" 1

# Unit masks and modifiers combine, and are listed once enabled.
metric=papi.system.UOPS_ISSUED__ANY__c_1__i__u
assert_like "$(pminfo -d papi.system.FP_ARITH__128B_PACKED_DOUBLE)" '*counter*'
assert_equal "$(grep -c __c_1 /tmp/names)" 0
control enable uops_issued:any:c=1:i:u
assert_equal "$(pminfo papi.system | grep __c_1)" $metric
assert_counts $metric
assert_refused enable UOPS_ISSUED:NONE 'Bad input' "*UOPS_ISSUED has no unit mask or counting modifier 'NONE'*"
assert_refused enable FP_ARITH "$NOT_SUPPORTED" '*needs a unit mask, as in FP_ARITH__*'
