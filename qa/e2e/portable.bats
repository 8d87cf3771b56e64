#!/usr/bin/env bats
# The portable counters, on machines that no lab can be. The trees have the files that Linux's drivers make, and in
# the fake kernel an event happens as often in a nanosecond as its config says.
# bats file_tags=beside
# shellcheck source=qa/e2e/helper.bash
. "$BATS_TEST_DIRNAME/helper.bash"

# measure_rates METRIC...: sets RATES to each value's growth for a nanosecond of task-clock. It is the median of three
# spans, as a stall between the reads of an event and of the clock skews one.
measure_rates() {
    local i columns
    for _ in 1 2 3; do "$BUILD/growth" "$@" papi.system.perf.TASK.CLOCK -- sleep 0.1; done >"$WORK/spans"
    read -ra columns <"$WORK/spans"
    RATES=()
    for ((i = 1; i < ${#columns[@]}; i++)); do
        RATES+=("$(awk -v i=$i '{ printf "%.9g\n", $i / $NF }' "$WORK/spans" | sort -g | sed -n 2p)")
    done
}

# assert_rates EVENT=RATE...
assert_rates() {
    local events=("${@%%=*}") rates=("${@#*=}") i
    control enable "task-clock ${events[*]}"
    measure_rates "${events[@]/#/papi.system.}"
    for i in "${!events[@]}"; do assert_near "${RATES[i]}" "$((rates[i]))" 1; done
    control reset 1
}

# assert_lacks EVENT SENTENCE_GLOB
assert_lacks() {
    assert_like "$(pminfo -t "papi.system.$1")" "*$1 cannot be counted here: $2]"
}

# fake_neoverse MIDR SLOTS. The codes are the architecture's, but for the two stalls: with theirs, a share would be negative.
fake_neoverse() {
    local ids=$WORK/sys/devices/system/cpu/cpu0/regs/identification
    rm -rf "$WORK/sys"
    fake_sysfs 0
    mkdir -p "$ids" "$WORK/sys/bus/event_source/devices/armv8_pmuv3_0/caps"
    echo "0x00000000$1" >"$ids/midr_el1"
    fake_pmu armv8_pmuv3_0 9 cpus=0 format/event=config:0-15 caps/slots="0x0000000$2" events/{cpu_cycles=event=0x0011,\
br_mis_pred=event=0x0010,br_mis_pred_retired=event=0x0022,dtlb_walk=event=0x0034,ll_cache_miss_rd=event=0x0037,\
op_retired=event=0x003a,op_spec=event=0x003b,cnt_cycles=event=0x4004,stall_slot_backend=event=0x0800,\
stall_slot_frontend=event=0x0900}
}

@test "the portable counters have the same descriptors on a machine that lacks them, and each says why" {
    local names=(papi.system.{topdown_slots,memory_read_bytes,energy_dram,frequency_time,misses_llc}) before
    fake_sysfs 0
    pmcd_start
    before=$(pminfo -dm "${names[@]}")
    assert_like "$before" '*Units: count*Units: byte*double*Units: none*Units: nanosec*Units: count'
    assert_lacks memory_read_bytes '*memory controllers'
    assert_refused enable energy "$NOT_SUPPORTED" 'nothing of energy counts here: *power/energy-pkg/*'
    assert_like "$(pminfo papi.cgroup.energy_dram 2>&1)" '*Unknown metric name*'
    assert_clean_exit

    rm "$IDS"
    fake_intel 8F events/slots=event=0x00,umask=0x4
    fake_boxes 1
    fake_pmu msr 10 events/mperf=event=0x02
    fake_pmu power 11 cpumask=0 events/energy-ram{=event=0x03,.scale=2.3283064365386962890625e-10,.unit=Joules}
    start_fake
    control enable "${names[*]}"
    assert_equal "$(pminfo -dm "${names[@]}")" "$before"
}

@test "Neoverse: top-down by each core's own formula, misses, and FLOPS by the width of its vectors" {
    # shellcheck disable=SC2034 # read by the formulas
    local cycles=1000 wrong=16 front=0x900 back=0x800
    fake_neoverse 410fd4f1 8
    start_fake
    assert_rates topdown_slots=8*cycles topdown_retiring=0x3a topdown_bad_speculation=1+32*wrong \
        topdown_frontend_bound=front-8*wrong topdown_backend_bound=back-24*wrong
    assert_rates misses_branch=0x22 misses_l1d=0x42 misses_llc=0x37 misses_dtlb=0x34 FP_OPS=0x80c0+0x80c1 frequency_cycles=cycles
    assert_like "$(pminfo -T papi.system.{frequency_time,misses_dtlb})" '*cnt_cycles*reference clock*counts stores too*'
    assert_clean_exit

    fake_neoverse 411fd401 0
    start_fake
    assert_rates topdown_slots=8*cycles topdown_frontend_bound=front-32*wrong topdown_backend_bound=back FP_OPS=2*0x80c0+0x80c1
    assert_clean_exit

    for core in 8e:5:0x39 84:10:0x42; do
        IFS=: read -r part width l1d <<<"$core"
        fake_neoverse "410fd${part}0" 0
        start_fake
        assert_rates "topdown_slots=$width*cycles" "misses_l1d=$l1d" FP_OPS=0x80c0+0x80c1 misses_llc=0x37
        assert_rates "topdown_bad_speculation=1+$width*0x8162" topdown_backend_bound=back
        assert_clean_exit
    done

    for revision in 410fd493:0 410fd490:1 6d0fd490:1; do
        fake_neoverse "${revision%:*}" 5
        start_fake
        assert_rates topdown_slots=5*cycles topdown_bad_speculation=1+20*wrong topdown_backend_bound=back-15*wrong \
            "topdown_frontend_bound=front-5*wrong-${revision#*:}*cycles"
        assert_clean_exit
    done
}

@test "Neoverse N3 and V3 split only the back end, and say why; an older core has no second level" {
    local part
    for part in 8e 84; do
        fake_neoverse "410fd${part}0" 0
        start_fake
        assert_rates topdown2_memory_{part=0x8164,whole=0x24} stalled_{cycles=1000,l1=0x8167,l2=0x8165,dram=0x4005,store=0x8168}
        assert_like "$(value papi.available.groups topdown2)" '*_backend_bound,topdown2_memory_part,topdown2_memory_whole,topdown2_memory_extra'
        assert_lacks topdown2_fetch_latency 'Neoverse has events for the second level only below the back end'
        assert_lacks stalled_l3 '*stalled.dram has both'
        control enable memory_stalls
        assert_equal "$(value papi.system.stalled_l2_extra)" 0
        assert_clean_exit
    done
    fake_neoverse 410fd4f1 8
    start_fake
    assert_refused enable topdown2 "$NOT_SUPPORTED" '*no file has the second level of top-down for this kind of core'
    assert_refused enable memory_stalls "$NOT_SUPPORTED" '*no file has the stalls on memory for this kind of core'
}

@test "an Arm core that no file has gets what its PMU names, and one with no slots or an erratum says so" {
    fake_neoverse 410fdff0 a
    start_fake
    assert_rates topdown_slots=10*1000 topdown_retiring=0x3a topdown_bad_speculation=1 misses_llc=0x37
    assert_rates topdown_frontend_bound=0x900 topdown_backend_bound=0x800
    # At these rates they come to less than half the slots.
    control enable topdown
    is_false() { assert_like "$(value papi.event.state topdown_retiring)" 'the four shares came to 44% of the slots of cpu0*'; }
    eventually is_false
    assert_lacks misses_l1d 'no file describes this CPU*'
    assert_clean_exit

    fake_neoverse 413fd0c1 0
    start_fake
    assert_lacks topdown_retiring 'Neoverse N1 has no events for slots'
    assert_rates misses_l1d=0x42
    assert_clean_exit

    fake_neoverse c00fac30 4
    start_fake
    assert_refused enable topdown "$NOT_SUPPORTED" '*erratum*'
}

# skylake ANY SCALE
skylake() {
    fake_intel 55 events/topdown-{total-slots="event=0x3c,umask=0x0$1",recovery-bubbles="event=0xd,umask=0x1,cmask=1$1"} \
        events/topdown-{total-slots,recovery-bubbles}.scale="$2"
}

# bats test_tags=targets
@test "Skylake with SMT counts slots for whole cores, so one CPU or cgroup has no shares" {
    need_cgroups
    skylake ,any=1 2
    add_prelude "ln -sfn /sys/fs $WORK/sys/fs"
    start_fake
    assert_rates topdown_slots=2*0x20003c topdown_bad_speculation=0x10e-0x2c2+2*0x20010d
    control enable topdown
    control attach "$CGROUP"
    assert_counts papi.cgroup.topdown_retiring
    assert_equal "$(value papi.percpu.topdown_slots)$(value papi.cgroup.topdown_slots)$(value papi.cgroup.topdown_backend_bound)" ''
    assert_like "$(pminfo -T papi.cgroup.topdown_slots)" '*With SMT on*only for whole cores*'
    assert_clean_exit

    skylake '' 4
    start_fake
    assert_rates topdown_slots=4*0x3c
    assert_rates topdown_bad_speculation=0x10e-0x2c2+4*0x10d
    control enable topdown_slots
    assert_counts papi.percpu.topdown_slots
}

# fake_controller PMU TYPE [EVENT=TERMS...]: each count is 64 bytes.
fake_controller() {
    local event files=()
    for event in "${@:3}"; do files+=("events/$event" "events/${event%%=*}"{.scale=6.103515625e-5,.unit=MiB}); done
    fake_pmu "$1" "$2" cpumask=0 format/umask=config:8-15 "${files[@]}"
}

# assert_memory READ WRITE: in lines. Takes the controllers away afterwards.
assert_memory() {
    start_fake
    assert_rates "memory_read_bytes=64*($1)" "memory_write_bytes=64*($2)"
    assert_clean_exit
    rm -r "$WORK"/sys/bus/event_source/devices/uncore_*
}

@test "the memory controllers of Intel's later servers and of its desktops" {
    fake_intel 6A
    for box in 0 1; do fake_controller uncore_imc_$box 2$box cas_count_{read=event=0x04\,umask=0x0f,write=event=0x04\,umask=0x30}; done
    fake_controller uncore_imc_free_running_0 30 read=event=0xff,umask=0x20 write=event=0xff,umask=0x21
    assert_memory 2*0xf04 2*0x3004

    fake_intel 8F
    for box in 0 1 2; do fake_controller uncore_imc_$box 2$box cas_count_{read=event=0x05\,umask=0xcf,write=event=0x05\,umask=0xf0}; done
    assert_memory 3*0xcf05 3*0xf005
    fake_controller uncore_imc_free_running_0 30 read=event=0xff,umask=0x20 write=event=0xff,umask=0x21
    assert_memory 0x20ff 0x21ff

    # A kernel of before 2026 names one of each channel's two schedulers.
    for model in AD AE AF B6; do
        fake_intel $model
        for box in 0 1; do fake_controller uncore_imc_$box 2$box cas_count_{read=event=0x05\,umask=0xcf,write=event=0x05\,umask=0xf0}; done
        assert_memory '2*(0xcf05+0xcf06)' '2*(0xf005+0xf006)'
    done
    fake_intel FE
    for box in 0 1; do
        fake_controller uncore_imc_$box 2$box cas_count_read_sch{0=event=0x05,1=event=0x06},umask=0xcf \
            cas_count_write_sch{0=event=0x05,1=event=0x06},umask=0xf0
    done
    assert_memory '2*(0xcf05+0xcf06)' '2*(0xf005+0xf006)'

    fake_intel 97
    for box in 0 1; do fake_controller uncore_imc_free_running_$box 3$box data_{read=event=0xff\,umask=0x20,write=event=0xff\,umask=0x30}; done
    assert_memory 2*0x20ff 2*0x30ff

    fake_intel 9E
    fake_controller uncore_imc 20 data_reads=event=0x01 data_writes=event=0x02
    assert_memory 1 2
}

@test "Intel's newer E cores count their misses in the last level by their own events, and the old ones by the kernel's" {
    for model in AF B6 DD; do
        fake_intel $model
        start_fake
        assert_rates misses_llc=0xffd3 misses_l1d=0x40d1 FP_OPS=0x3c8 SP_OPS=0x2c8 DP_OPS=0x1c8
        assert_lacks energy_package '*intel_rapl_tpmi*'
        assert_clean_exit
    done
    fake_intel 3F
    start_fake
    assert_like "$(pminfo -T papi.system.misses_llc)" '*perf.LLC.LOAD.MISSES*'
    assert_clean_exit

    # The model, the misses of its E core, and that core's slots in a cycle.
    for core in AA:0x80d1-0x1cd1:6 C6:0x80d1-0x1cd1:8 BD:0x80d1:8; do
        IFS=: read -r model misses width <<<"$core"
        rm -r "$WORK/sys"
        fake_intel "$model"
        mv "$WORK"/sys/bus/event_source/devices/cpu{,_atom}
        fake_pmu cpu_core 4 format/umask=config:8-15 events/slots=event=0x00,umask=0x4
        fake_sysfs 0-1 cpu_core:0:4 cpu_atom:1:8
        start_fake
        assert_rates "misses_llc=(0x20d1+$misses)/2" "topdown_slots=(0x400+$width*1000)/2" \
            'FP_OPS=(0x3c7+2*0x4c7+4*0x18c7+8*0x20c7+0x3c8)/2'
        assert_clean_exit
    done
}

# fake_zen FAMILY MODEL CPUS
fake_zen() {
    fake_sysfs "$3"
    echo "cpu:type:x86,ven0002fam00$1mod00$2:feature:,0000" >"$WORK/sys/devices/system/cpu/modalias"
    fake_pmu cpu 4 format/umask=config:8-15
}

@test "Zen 2's misses and FLOPS" {
    fake_zen 17 31 0
    start_fake
    assert_rates misses_l1d=0x5b43 misses_llc=0x5843 misses_dtlb=0xf045 FP_OPS=0xf03
}

@test "AMD's energy counts once for each socket, though the kernel names a CPU of each die, and Intel's for each die" {
    fake_zen 19 11 0-23
    for cpu in {0..23}; do fake_place "$cpu" $((cpu / 12)) $((cpu / 6)); done
    fake_pmu power 11 cpumask=0-23 events/energy-pkg{=event=0x02,.scale=1e-7,.unit=Joules}
    for watts in 200 2400; do
        start_fake
        control enable energy,power/energy-pkg/,task-clock
        measure_rates papi.persocket.{energy_package,pmu.power.energy_pkg}
        for i in {0..3}; do assert_near "$(calculate "${RATES[i]} * 24e9")" $watts 1; done
        # One register serves both of a socket's nodes.
        assert_equal "$(instances papi.pernode.energy_package | wc -w)" $((watts == 200 ? 0 : 4))
        assert_clean_exit
        sed -i s/ven0002/ven0000/ "$WORK/sys/devices/system/cpu/modalias"
    done
}

@test "boxes that are named by their addresses add up, and a name that only looks like an address is no box" {
    fake_sysfs 0
    boxes=(smmuv3_pmcg_{100020,20ff88840,148000000020,c0,ba})
    for i in "${!boxes[@]}"; do fake_pmu "${boxes[i]}" "2$i" cpumask=0 events/transaction=event=0x03; done
    fake_pmu amd_df 30 cpumask=0 events/beats=event=0x05
    start_fake
    assert_rates pmu.smmuv3_pmcg.transaction=5*3 pmu.smmuv3_pmcg_20ff88840.transaction=3 pmu.amd_df.beats=5
    control enable 'smmuv3_pmcg_*/transaction/'
    assert_value papi.control.enable pmu.smmuv3_pmcg.transaction
    assert_refused enable amd/beats/ 'Bad input' '*no PMU*'
}

FIVE_FOR_FP_OPS='FP_OPS=0x3c7+2*0x4c7+4*0x18c7+8*0x60c7+16*0x80c7'

@test "Intel's FP_OPS takes five counters" {
    fake_intel 8F
    start_fake
    assert_rates "$FIVE_FOR_FP_OPS"
}

@test "Intel's FP_OPS takes five counters where PAPI's takes eight, and PAPI's other presets stay" {
    need_papi_cpu_events
    fake_intel 8F
    use_software_presets
    echo 'PRESET,PAPI_FP_OPS,DERIVED_ADD'"$(printf ',perf::%s' CPU-CLOCK TASK-CLOCK PAGE-FAULTS CS MIGRATIONS MINOR-FAULTS MAJOR-FAULTS CGROUP-SWITCHES)" >"$WORK/line"
    sed -i -e "/PAPI_FP_OPS/ { r $WORK/line" -e 'd }' "$WORK/presets.csv"
    add_prelude "export PMDAPAPI_SYSFS=$WORK/sys"
    AGENT=$BUILD/pmdapapi_fake pmcd_start
    assert_like "$(pminfo -T papi.system.SP_OPS)" '*FAULTS*'
    assert_rates "$FIVE_FOR_FP_OPS"
}

@test "an Intel model that no file has gets the kernel's events and no codes, until a file in the config's folder adds it" {
    fake_intel FE events/{slots=event=0x00\,umask=0x4,topdown-fe-bound=event=0x00\,umask=0x82}
    start_fake
    assert_rates topdown_slots=0x400 misses_branch=1005
    assert_rates topdown_frontend_bound=0x8200
    assert_lacks misses_l1d 'no file describes this CPU*'
    assert_lacks misses_llc 'no file describes this CPU*'
    assert_lacks topdown_retiring 'no file describes this CPU*'
    assert_lacks FP_OPS '*no generic event that means the same'
    assert_like "$(PMDAPAPI_SYSFS=$WORK/sys "$BUILD/pmdapapi" --check)" '*cpu0 is GenuineIntel-6-FE. Its files: other-intel.conf other.conf*'
    assert_clean_exit

    # The manual's example, as a text editor on Windows would save it.
    mkdir "$WORK/etc/papi/cpus"
    # shellcheck disable=SC2016 # the backticks are Markdown's
    { printf '\xef\xbb\xbf' && sed -n '/^\[cpu\]/,/^```/ {/^```/d; s/$/\r/; p}' "$SOURCE/docs/cpus.md"; } >"$WORK/etc/papi/cpus/new.conf"
    start_fake
    assert_value papi.control.problems ''
    assert_rates misses_l1d=0x8d1 DP_OPS=0x1c7+2*0x4c7 topdown_slots=0x400
    assert_lacks SP_OPS 'this CPU has no event for single precision'
    assert_like "$(pminfo -T papi.system.misses_l1d)" '*l1_miss = pmu.cpu.config_0x8d1*cpus/new.conf*'
}

@test "a fault in a CPU's file is a problem that names the file and line, and the rest applies" {
    mkdir "$WORK/etc/papi/cpus"
    printf '%s\n' '[cpu]' 'models = *' 'model = x' '[events]' 'misses_llc = 2 * page-faults' 'misses_l1d = cs faults' \
        'misses_l2 = cs' 'misses_dtlb = nosuch' 'misses_llc = cs' >"$WORK/etc/papi/cpus/a.conf"
    echo '[events]' >"$WORK/etc/papi/cpus/b.conf"
    echo 'not a file for a CPU' >"$WORK/etc/papi/cpus/README"
    pmcd_start
    assert_like "$(pminfo -f papi.control.problems | xargs)" "*a.conf' line 3: *line 6: *no operator*line 9: *on line 5 already*\
b.conf' line 1: the file is for no CPU*a.conf' line 7: *no portable counter*line 8: 'nosuch' is not an event"
    control enable misses_llc
    count_faults 10000 papi.system.misses_llc
    assert_between "${COUNTED[0]}" 20000 $((2 * MACHINE_FAULTS))
}

@test "the config's own memory, energy and portable counters win, and the derived metrics use them" {
    define 'memory = page-faults cs' 'energy = page-faults' 'misses_llc = minor-faults' 'FP_OPS = 8 * page-faults' \
        'memory_read_bytes = 4096 * page-faults'
    export PCP_DERIVED_CONFIG=$BUILD/derived.conf
    pmcd_start
    assert_value papi.control.problems ''
    control enable memory
    assert_value papi.control.enable perf.PAGE.FAULTS,perf.CS
    control enable energy,misses_llc,PAPI_FP_OPS,memory_read_bytes
    count_faults 10000 papi.system.{perf.PAGE.FAULTS,energy,FP_OPS,memory_read_bytes,misses_llc} papi.derived.{flops,memory_read}
    assert_equal "${COUNTED[*]:1:3}" "${COUNTED[0]} $((8 * COUNTED[0])) $((4096 * COUNTED[0]))"
    assert_between "${COUNTED[4]}" 10000 "$MACHINE_FAULTS"
    assert_near "${COUNTED[6]}" "${COUNTED[5]} * 512" 0.01
    assert_like "$(pminfo -d papi.derived.memory_read)" '*Units: byte / sec'
    assert_like "$(value papi.available.groups flops)" 'FP_OPS*'
}

@test "a preset that only another name has turned on counts toward the limit of events once it is enabled itself" {
    fake_intel 55
    start_fake
    control enable cycles
    control enable "$(printf 'cpu/config=%d/ ' {4097..5120})"
    control enable "$(printf 'cpu/config=%d/ ' {5121..6143})"
    assert_refused enable TOT_CYC 'No space left on device' '2049 events would be on, and the limit is 2048*'
    control disable cpu/config=4097/
    control enable TOT_CYC
}
