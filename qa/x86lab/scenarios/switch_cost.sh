# shellcheck shell=bash
# With CPU=spr: the accesses to the PMU's registers at a fetch, and at a switch between two attached cgroups, and their counts.
export PCP_DERIVED_CONFIG=$BUILD/derived.conf
prepare_cgroups
mkdir "$CGROUP_FOLDER"/{1,2}
taskset -p 1 $$ >/dev/null
switches=("$BUILD/lab_pmu" switches 4000 "$CGROUP_FOLDER"/{1,2})

# The same counters as the agent's.
events='task-clock,{slots,topdown-retiring,topdown-bad-spec,topdown-fe-bound,topdown-be-bound,instructions,cycles,r10ad,rc5,r8d1,r20d1,re12}'
by_perf=$(perf stat -a -o /dev/null -e "$events" --for-each-cgroup "${CGROUP#/}/1,${CGROUP#/}/2" -- "${switches[@]}")

pmcd_start
control enable task-clock,ipc,topdown,misses
eventually all_count
# A fetch reads top-down's registers once, or a delay could give slots and shares of different moments.
before=$("$BUILD/lab_pmu" accesses 1)
"$BUILD/fetch_loop" 200 papi.system.{TOT_INS,topdown_slots,topdown_retiring} >/dev/null
by_fetch=$((($("$BUILD/lab_pmu" accesses 1) - before) / 200))
figure "$CPU: a fetch takes $by_fetch accesses to the PMU's registers on each CPU"
assert_between $by_fetch 1 16

control attach "$CGROUP/*"
eventually all_count
names=(perf.TASK.CLOCK TOT_INS TOT_CYC topdown_{slots,retiring,backend_bound})
for phase in 0 1; do
    "$BUILD/lab_pmu" phase $phase
    count_during "${names[@]/#/papi.cgroup.}" -- sh -c "${switches[*]} >/tmp/accesses"
    assert_between "$(</tmp/accesses)" 1 16
    # Of the slots in 255ths, as the PMU has them.
    ((phase == 0)) && truths=(1.5 102 76.5) || truths=(0.375 25.5 191.25)
    for i in 0 1; do
        assert_near "${COUNTED[4 + i]}" "${COUNTED[i]} * $CYCLE_RATE * 1.1" 25
        assert_near "${COUNTED[2 + i]}" "${COUNTED[4 + i]} * ${truths[0]}" 2
        assert_near "${COUNTED[6 + i]}" "${COUNTED[4 + i]} * 6" 2
        assert_near "${COUNTED[8 + i]}" "${COUNTED[6 + i]} * ${truths[1]} / 255" 2.1
        assert_near "${COUNTED[10 + i]}" "${COUNTED[6 + i]} * ${truths[2]} / 255" 1
    done
done
figure "$CPU: a switch between two cgroups takes $(</tmp/accesses) accesses to the PMU's registers, and $by_perf with perf stat"
