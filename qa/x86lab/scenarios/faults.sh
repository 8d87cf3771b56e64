# shellcheck shell=bash
# With CPU=skx or spr-guest: a PMU that is filtered or broken gives no value and a state, and a rare event gives 0.
export PCP_DERIVED_CONFIG=$BUILD/derived.conf
prepare_cgroups
mkdir "$CGROUP_FOLDER/job"
pmcd_start
in_cgroup job taskset 2 "$BUILD/workload" visit 1 1 &
job=$!
control attach "$CGROUP/job"

# start_with CODE FACTOR EVENTS
start_with() {
    control reset 1
    "$BUILD/lab_pmu" factor "$1" "$2"
    control enable "$3"
    sleep 1.5
}

# assert_false EVENT SENTENCE_GLOB [SECONDS]: the sentence is about those seconds, as it has what was counted since the last fetch.
assert_false() {
    assert_equal "$(pminfo -f papi.{system,percpu,persocket,cgroup}."$1" | grep ' value ' || true)" ''
    sleep "${3:-0}"
    assert_like "$(value papi.event.state "$1")" "$2, which cannot be; *"
    assert_equal "$(value papi.event.state_code "$1")" 8
}

# Only the architecture's events get through, so Skylake's back end would be all the slots.
start_with rest 0 ipc,topdown,misses_llc
for share in retiring bad_speculation frontend_bound backend_bound; do assert_false topdown_$share '*'; done
assert_like "$(value papi.attached.cgroups)" 'topdown_*: *stands still on cpu0 while code runs*'
assert_counts papi.system.TOT_INS
assert_equal "$(value papi.system.misses_llc) $(value papi.cgroup.misses_llc)" '0 0'
assert_like "$("$BUILD/pcp-papi" stat -e topdown -- sleep 0.3 2>&1)" '*<not counted> +( )topdown_backend_bound *cannot be*'

start_with rest 0 memory_stalls
for level in cycles dram store; do assert_false stalled_$level '* stands still on cpu0 while code runs'; done

# One operand of several, and only later.
start_with 0 1 topdown
assert_counts papi.cgroup.topdown_frontend_bound
mkdir "$CGROUP_FOLDER/new"
control attach "$CGROUP/new"
"$BUILD/lab_pmu" factor 0x19c 0
warm_up papi.system.topdown_frontend_bound
assert_false topdown_frontend_bound '*config=0x19c/ stands still on cpu0 while code runs'
[[ $CPU != skx ]] || assert_false topdown_backend_bound '*config=0x19c/ stands still*'
assert_counts papi.cgroup.topdown_retiring

# The values come back with the counter, and a total that has the time between says so.
"$BUILD/lab_pmu" factor 0 1
eventually all_count
count_during papi.derived.topdown.frontend_bound -- sleep 3
assert_near "${COUNTED[0]}" 0.2 5
lacks=papi.coverage.cgroup.lacks
assert_equal "$(value $lacks.topdown_frontend_bound "$CGROUP/new") $(value $lacks.topdown_retiring "$CGROUP/new")" '1 0'

# A delay in a change of turns skews the share, so it has to span many.
start_with 0x19c 15.6 topdown
for share in frontend_bound backend_bound; do assert_false topdown_$share 'topdown_frontend_bound came to 31[0-4]% of the slots of cpu0' 4; done

start_with 0xc0 7.5e-8 ipc
assert_false TOT_INS 'cpu0 counted +([0-9]) instructions in +([0-9]) cycles'
assert_counts papi.system.TOT_CYC
start_with 0xc0 0 instructions
assert_false perf.INSTRUCTIONS '* stands still on cpu0 while code runs'

# Slow code is possible.
start_with 0xc0 1e-4 ipc
count_during papi.derived.ipc -- sleep 1
assert_near "${COUNTED[0]}" 1.5e-4 1
kill $job
