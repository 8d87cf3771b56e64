#!/usr/bin/env bats
# The PMUs of sysfs, sockets and nodes, and the key cpus. A made-up PMU of type 1 counts the kernel's software
# events: 0 is the CPU's clock, and 2 page faults.
# bats file_tags=beside
# shellcheck source=qa/e2e/helper.bash
. "$BATS_TEST_DIRNAME/helper.bash"

need_two_cpus() {
    [[ ${CPUS[*]:0:2} == '0 1' ]] || skip "it takes cpu0 and cpu1"
}

# two_cpus SOCKET NODE: of cpu1. cpu0 is on socket 0 and node 0.
two_cpus() {
    need_two_cpus
    fake_sysfs 0-1
    fake_place 0 0 0
    fake_place 1 "$1" "$2"
}

# Sets TIMES to the growth of each value, divided by that of one CPU's clock.
against_clock() {
    local count
    count_during papi.percpu.perf.CPU.CLOCK "$@" -- sleep 0.5
    TIMES=$(for count in "${COUNTED[@]:2}"; do awk "BEGIN { printf \"%.3g\\n\", $count / ${COUNTED[0]} }"; done)
}

# assert_times TRUTH...
assert_times() {
    local i measured truths=("$@")
    mapfile -t measured <<<"$TIMES"
    assert_equal ${#measured[@]} $#
    for i in "${!truths[@]}"; do assert_near "$(calculate "${measured[i]} / ${truths[i]}")" 1 5; done
}

# The two counters are read one after the other, and a neighbour's turn in between can be 1% of the time.
# bats test_tags=targets,alone
@test "msr/tsc/ is within 1% of perf for the machine, socket0 and node0" {
    local scope options=('' --per-socket --per-node) metrics=(system persocket pernode) ours theirs
    [[ -e /sys/bus/event_source/devices/msr/events/tsc ]] || skip "this machine has no msr PMU"
    pmcd_start
    assert_like "$(pminfo -t papi.system.pmu.msr)" '*papi.system.pmu.msr.tsc ?The event tsc of*'
    control enable 'msr/tsc/ MSR.TSC tsc cpu-clock'
    assert_value papi.control.enable pmu.msr.tsc,perf.CPU.CLOCK
    for scope in 0 1 2; do
        # Each is divided by its own clock, as the two do not start and stop at the same moments.
        # shellcheck disable=SC2086 # the first is no option
        perf stat -a ${options[scope]} -x, -e msr/tsc/,cpu-clock -o "$WORK/perf" -- \
            "$BUILD/growth" "papi.${metrics[scope]}."{pmu.msr.tsc,perf.CPU.CLOCK} -- sleep 0.5 >"$WORK/growth"
        read -ra COUNTED <"$WORK/growth"
        ours=$(calculate "${COUNTED[0]} / ${COUNTED[${#COUNTED[@]} / 2]}")
        theirs=$(awk -F, -v at=$((scope ? 3 : 1)) '/tsc/ && !ticks { ticks = $at } /cpu-clock/ && !time { time = $at }
            END { printf "%.9f", ticks / time / 1e6 }' "$WORK/perf")
        echo "# papi.${metrics[scope]} has $(calculate "$ours / $theirs") of perf's rate of the TSC" >&3
        assert_near "$ours" "$theirs" 1
    done
    assert_refused enable msr/tsc/u "$NOT_SUPPORTED" '*only the events of a CPU*'

    start_family 1 "$BUILD/workload" faults "${CPUS[0]}" 20000
    control attach "$FAMILY"
    finish_family "$FAMILY"
    assert_near "$(value papi.process.pmu.msr.tsc)" "$(value papi.process.perf.CPU.CLOCK) * $ours" 10
}

@test "boxes add up with their scale, each socket once, and a box that the kernel lacks is left out" {
    local files=('cpumask=0,1' 'events/ticks=event=0' 'events/ticks.scale=6.103515625e-5' events/ticks.unit=MiB)
    two_cpus 1 1
    fake_pmu uncore_box_0 1 "${files[@]}"
    fake_pmu uncore_box_1 1 "${files[@]}" cpumask=0
    fake_pmu uncore_box_2 1 "${files[@]}" events/ticks=event=200
    fake_pmu power 1 cpumask=1 events/energy-pkg{=event=0,.scale=1e-12,.unit=Joules}
    pmcd_start
    assert_equal "$(pminfo papi.system.pmu | xargs)" "$(echo papi.system.pmu.{power.energy_pkg,uncore_box{,_0,_1}.ticks})"
    assert_like "$(pminfo -dl papi.system.pmu.{power,uncore_box})" \
        '*double*counter  Units: none*"units":"Joules"*unsigned*counter  Units: byte*"event":"uncore_box/ticks/"*'
    control enable 'cpu-clock box/ticks/ uncore_box_1.ticks energy-pkg'
    against_clock papi.{system,persocket,pernode}.pmu.uncore_box.ticks papi.system.pmu.{uncore_box_1.ticks,power.energy_pkg}
    assert_times 192 128 64 128 64 64 1e-12
    assert_like "$(pminfo -fl papi.pernode.pmu.uncore_box.ticks)" '*"node1"] labels*"node":1,"socket":1*'
    assert_like "$(pminfo -fl papi.persocket.pmu.uncore_box.ticks)" '*"socket1"] labels*"socket":1*'
}

@test "a package counts once, also when its first CPU goes, and has no value for one of its nodes" {
    local event=pmu.package.ticks before
    two_cpus 0 1
    fake_pmu package 1 events/ticks{=event=0,.per-pkg=1}
    fake_pmu cstate_core 1 cpumask=0-1 events/idle=event=0
    pmcd_start
    control enable 'cpu-clock package/ticks/ idle'
    against_clock papi.{system,persocket}.$event papi.pernode.pmu.cstate_core.idle
    assert_times 1 1 1 1
    assert_equal "$(instances papi.pernode.$event)" ''
    assert_like "$(pminfo -T papi.pernode.$event)" '*one box serves several nodes*'

    start=${EPOCHREALTIME/./}
    before=$(value papi.persocket.$event)
    echo 1 >"$ONLINE_FILE"
    assert_equal "$(instances papi.percpu.$event)/$(instances papi.pernode.perf.CPU.CLOCK)" cpu1/node1
    sleep 0.2
    assert_between "$(value papi.persocket.$event)" $((before + 200000000)) \
        $((before + 2 * (${EPOCHREALTIME/./} - start) * 1000))
}

@test "an event with .snapshot is instantaneous, and a PMU that comes later is found" {
    fake_sysfs "${CPUS[0]}"
    pmcd_start
    fake_pmu late 1 events/level{=event=2,.snapshot=1,.scale=0.5}
    control enable late/level/
    assert_like "$(pminfo -d papi.system.pmu.late.level)" '*double*Semantics: instant*'
    make_faults 20000
    assert_between "$(value papi.system.pmu.late.level)" 10000 1e6
    # It is the kernel's own reading, so it does not carry over.
    control pause 1
    control pause 0
    assert_between "$(value papi.system.pmu.late.level)" 0 9000
}

@test "a PMID of a socket's metric is known after a restart, and has a derived metric" {
    local metric=papi.persocket.perf.PAGE.FAULTS__u id
    pmcd_start
    control enable page-faults:u
    id=$(pmid $metric)
    assert_clean_exit
    pmcd_start
    assert_equal "$(pminfo "$id")" $metric
    assert_like "$(pminfo -c "$BUILD/derived.conf" -d papi.derived.{persocket,pernode}.ipc)" '*InDom: 426.8 *InDom: 426.9 *'
}

# bats test_tags=targets
@test "with cpus, no counter is opened on the others, except the uncore's" {
    need_cgroups
    two_cpus 1 1
    fake_pmu box 1 cpumask=0-1 events/ticks=event=0
    fake_pmu cstate_core 1 cpumask=0-1 events/idle=event=0
    printf '[agent]\nCPUs = 1 , 4 - 7\n' >"$CONFIG"
    pmcd_start
    strace -qq -e trace=perf_event_open -o "$WORK/calls" -p "$AGENT_PID" 3>&- &
    eventually grep -q 'TracerPid:.[1-9]' "/proc/$AGENT_PID/status"
    mkdir "$CGROUP_FOLDER/job"
    control enable 'page-faults idle'
    control attach "$CGROUP/job"
    control overflow page-faults=100000
    control multiplex 0
    (in_cgroup job "$BUILD/workload" faults 0 50000)
    (in_cgroup job "$BUILD/workload" faults 1 10000)
    assert_between "$(value papi.cgroup.perf.PAGE.FAULTS)" 10000 12000
    assert_equal "$(instances papi.percpu.perf.PAGE.FAULTS) $(instances papi.persocket.pmu.cstate_core.idle)" 'cpu1 socket1'
    kill $!
    wait $! || true
    assert_equal "$(sed -E 's/.*}, -?[0-9]+, ([0-9]+),.*/\1/' "$WORK/calls" | sort -u)" 1

    control enable box/ticks/
    assert_equal "$(instances papi.persocket.pmu.box.ticks)" 'socket0 socket1'
    assert_like "$(pminfo -T "$FAULTS" papi.process.perf.CS papi.system.pmu.box.ticks)" \
        '*cpus = 1,4-7, so only what happens on those*on every CPU that it runs on*the kernel picks the CPU*'
}

@test "a list of CPUs that is bad, or has none that is online, is reported" {
    printf '[agent]\ncpus = 3-1\n' >"$CONFIG"
    run -1 "$BUILD/pmdapapi" --check
    assert_like "$output" "*line 2: cpus is a list like 0-3,8*not '3-1'*"
    printf '[agent]\ncpus = 8191\n' >"$CONFIG"
    run -1 "$BUILD/pmdapapi" --check
    assert_like "$output" '*line 2: none of these CPUs is online*'
}
