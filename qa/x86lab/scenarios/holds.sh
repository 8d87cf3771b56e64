# shellcheck shell=bash
# With CPU=icx: holds leave all 8 general counters to perf, and the last release goes on from the totals.
prepare_cgroups
mkdir "$CGROUP_FOLDER"/{old,new}
pmcd_start
control enable 'ipc branch cache cpu-clock page-faults'
[[ $ENGINE == eventset ]] || control enable 'topdown energy'
[[ $ENGINE == eventset ]] || control attach "$CGROUP/*"
control attach $$
eventually all_count

# The least share of the time that perf gets for one of eight events.
share_of_perf() {
    perf stat -a -x';' -o /tmp/perf -e r1d1,r2d1,r4d1,r8d1,r1c5,r2c5,r20c5,r80c5 -- sleep 1
    awk -F';' '/^[0-9<]/ { if (!count++ || $5 < least) least = $5 } END { if (count == 8) print least }' /tmp/perf
}
shared=$(share_of_perf)
assert_between "$shared" 0 95
before=$(value papi.percpu.TOT_INS cpu0)
began=$(value papi.percpu.perf.CPU.CLOCK cpu0)

control hold job1
control hold job2
control release job1
held_at=$(value papi.percpu.perf.CPU.CLOCK cpu0)
assert_equal "$(pminfo -f papi.{system,percpu,process,cgroup}.{TOT_INS,BR_INS,topdown_slots} | grep -c ' value ')" 0
assert_equal "$(value papi.event.state TOT_INS) $(value papi.event.state perf.PAGE.FAULTS)" 'held by job2 counting'
count_during papi.system.perf.PAGE.FAULTS -- "$BUILD/workload" faults 0 1000
assert_between "${COUNTED[0]}" 1000 1e6
[[ $ENGINE == eventset ]] || assert_counts papi.system.energy_package
alone=$(share_of_perf)
assert_equal "$alone" 100.00
(in_cgroup new sleep 1)
rmdir "$CGROUP_FOLDER/new"

released_at=$(value papi.percpu.perf.CPU.CLOCK cpu0)
control release job2
eventually all_count
after=$(value papi.percpu.TOT_INS cpu0)
free=$(($(value papi.percpu.perf.CPU.CLOCK cpu0) - began - (released_at - held_at)))
figure "$CPU: perf gets $shared% of the time for 8 events beside the agent, and $alone% during a hold"
assert_between "$after" "$((before + 1))" "$(calculate "$before + $free * $INSTRUCTION_RATE * 1.03")"
measure 2 papi.percpu.TOT_INS
assert_near "${RATES[0]}" "$INSTRUCTION_RATE" 3

# A job that lived within the hold has no count, rather than 0.
if [[ $ENGINE == perf ]]; then
    assert_equal "$(value papi.cgroup.TOT_INS "$CGROUP/new")" ''
    assert_like "$("$BUILD/pcp-papi" job "$CGROUP/new")" '*<not counted> +( )TOT_INS *the PMU was held*'
fi

# A restart takes the PMU from no one, and the groups are as they were.
[[ $ENGINE == perf ]] || return 0
control enable '{L1_DCM,BR_MSP}'
control hold job3
pmcd_stop
pmcd_resume
assert_equal "$(value papi.event.state TOT_INS) $(value papi.control.problems)" 'held by job3 '
control release job3
eventually all_count
assert_equal "$(awk '$2 == "L1_DCM" || $2 == "BR_MSP" { print $3, ($4 > 0) }' "$STATE" | uniq | cut -d' ' -f2)" 1
measure 2 papi.percpu.topdown_{retiring,slots}
assert_near "${RATES[0]}" "0.4 * ${RATES[2]}" 2
