# shellcheck shell=bash
# With CPU=spr: a cycle has 6 slots, of which 40% retire and 30% wait for the back end.
retiring=papi.percpu.pmu.cpu.topdown_retiring
pmcd_start
control enable cpu-clock

assert_retiring() {
    eventually all_count
    measure "$1" $retiring papi.percpu.pmu.cpu.topdown_be_bound
    assert_near "${RATES[0]}" 6 3
    assert_near "${RATES[2]}" 4.5 3
}
by_perf=$(perf stat -C 0 -x';' -e '{slots,topdown-retiring}' -- sleep 2 2>&1 | awk -F';' '/retiring/ { print $1 / $4 }')
control enable instructions,topdown-retiring,topdown-be-bound
assert_retiring 2
alone=${RATES[0]}
assert_near "$alone" "$by_perf" 3

for group in branch cache tlb; do control enable $group; done
control disable instructions
assert_retiring 6
figure "cpu0 retires ${alone}e9 slots a second, ${RATES[0]}e9 beside three more groups, and ${by_perf}e9 by perf"
assert_between "$(share pmu.cpu.topdown_retiring)" 0.2 1
control disable branch,cache,tlb

# slots may come later and go earlier, and has one counter under both its names.
before=$(open_counters)
control enable slots
assert_equal "$(open_counters)" "$before"
measure 2 papi.percpu.{perf,pmu.cpu}.slots
assert_near "${RATES[0]}" 15 1
assert_equal "${RATES[2]}" "${RATES[0]}"
control disable slots
assert_retiring 2
control disable topdown-retiring,topdown-be-bound
control enable slots
[[ $ENGINE == eventset ]] || control enable '{topdown-be-bound,cycles,slots}'
control enable topdown-retiring,topdown-be-bound
assert_retiring 2
assert_equal "$(share pmu.cpu.topdown_retiring)" 1.0000

# The leader's mode decides, so this one takes turns with the others.
control enable topdown-retiring:u
eventually all_count
measure 4 ${retiring}__u
assert_near "${RATES[0]}" '6 * 0.75' 3
