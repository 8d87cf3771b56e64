# shellcheck shell=bash
# With CPU=spr or zen4, for which PAPI 7.0 has no presets: a generic event stands for one only where it means the same.
pmcd_start
for group in ipc cache branch tlb cpu-clock; do control enable $group; done
assert_refused enable L3_TCM "$NOT_SUPPORTED" '*no generic event that means the same'
if [[ $CPU == spr ]]; then
    assert_like "$(pminfo -T papi.system.L1_DCA)" '*LOADS + perf::L1-DCACHE-STORES*generic events*'
    control enable REF_CYC,L1_DCR,TLB_DM,TLB_IM
else
    assert_refused enable L1_DCR "$NOT_SUPPORTED" '*do not tell loads from stores*'
    control enable stalls
    assert_like "$(value papi.available.groups stalls)" 'perf.CYCLES,perf.STALLED*'
fi
eventually all_count
measure 5 papi.percpu.{TOT_INS,BR_INS}
assert_near "${RATES[0]}" "$INSTRUCTION_RATE" 2
assert_near "${RATES[2]}" "$BRANCH_RATE" 2
control reset 1
if [[ $CPU == zen4 ]]; then
    assert_every_sysfs_event_counts
    assert_counters 6
    # The event's number is in two parts of the register, and libpfm4 has no energy here.
    control enable cpu/event=0x1a0,umask=0x1e/,power/energy-pkg/,cpu-clock
    measure 2 papi.percpu.pmu.{cpu.config_0x100001ea0,power.energy_pkg}
    assert_near "${RATES[0]}" 4.5 1
    assert_near "$(calculate "${RATES[2]} * 1e9")" 100 1
fi
