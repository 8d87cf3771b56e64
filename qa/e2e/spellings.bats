#!/usr/bin/env bats
# Events as perf and other tools spell them.
# bats file_tags=beside
# shellcheck source=qa/e2e/helper.bash
. "$BATS_TEST_DIRNAME/helper.bash"

# assert_means LIST NAMES
assert_means() {
    control enable "$1"
    assert_value papi.control.enable "$2"
    control disable "$1"
    assert_value papi.control.enable ''
}

@test "perf's short names, modifiers and braces" {
    pmcd_start
    assert_means alignment-faults,EMULATION-FAULTS:k perf.ALIGNMENT.FAULTS,perf.EMULATION.FAULTS__k
    assert_means 'page-faults:up cs:ppp minor-faults:uk os:kp' \
        perf.PAGE.FAULTS__u,perf.CS,perf.MINOR.FAULTS,perf.PAGE.FAULTS__k,perf.MAJOR.FAULTS__k,perf.CONTEXT.SWITCHES__k,perf.CPU.MIGRATIONS__k
    assert_means '{page-faults, cs}:u,{cpu-clock}' perf.PAGE.FAULTS__u,perf.CS__u,perf.CPU.CLOCK
    assert_means 'software/config=2,period=1000/u software.page-faults' pmu.software.config_0x2__u,perf.PAGE.FAULTS
    assert_means 'page-faults/name=x/u dummy' perf.PAGE.FAULTS__u,pmu.software.config_0x9
    control enable software/config=2/
    count_faults 10000 papi.system.pmu.software.config_0x2
    assert_between "${COUNTED[0]}" 10000 "$MACHINE_FAULTS"
}

@test "perf's other words for a cache event are known" {
    pmcd_start
    pmstore papi.control.enable l1d-read-miss >/dev/null 2>&1 || true
    assert_like "$(value papi.control.enable)$(value papi.control.error)" 'perf.L1.DCACHE.LOAD.MISSES*'
}

@test "a list with a fault in perf's syntax enables nothing, and the sentence names the cause" {
    fake_sysfs "${CPUS[0]}"
    fake_pmu soft 1 events/hits=event=2
    fake_pmu other 1 events/hits=event=2
    fake_pmu kprobe 8
    pmcd_start
    while IFS='|' read -r word sentence; do
        assert_refused enable "cs,$word" "$BAD_INPUT" "$sentence"
    done <<'CASES'
nope/hits/|*the kernel has no PMU 'nope'*
soft/umask=1/|*has no event or term 'umask'; its terms are event, config
soft/event=256/|*too wide for its field, which has 8 bits on soft
soft/event=1,faults|*has two slashes*
soft.soft.faults|*is not an event*
soft/hits/H|*ends in 'H', and of perf's modifiers the agent takes u, k and p
soft/hits,cpu=0/|*papi.persocket*
{faults,cs|'{faults' has a { and no }
{faults,{cs}}|*inside braces*
{}|*has 0 events*
{faults,page-fauls}|*the nearest name is perf.PAGE.FAULTS
faults,cs}|*it has the character '}'
hits|*more than one PMU has it; write other/hits/ or soft/hits/*
faults:period=9|*asks for sampling*
duration_time|*perf measures it itself*
CASES
    assert_refused enable kprobe/config2=1/ "$NOT_SUPPORTED" '*is for tracing*'
    assert_value papi.control.enable ''
}

@test "the config takes the new spellings, and its own names come first" {
    fake_sysfs "${CPUS[0]}"
    fake_pmu soft 1 events/hits=event=2 events/moves=event=4
    cat >"$CONFIG" <<'CONFIG'
[events]
hits = nope/hits/ | soft/event=0x100/ | soft/event=3, name=x/
pair = {soft/hits/, moves}:u
pmu = faults
cpus = cs
[start]
events = hits pair pmu cpus {cs
CONFIG
    pmcd_start
    assert_value papi.control.enable hits,pmu.soft.hits__u,pmu.soft.moves__u,pmu,cpus
    assert_like "$(pminfo -T papi.system.hits)" '*on this host it is pmu.soft.config_0x3*'
    assert_like "$(value papi.control.problems)" "*line 7: '{cs' has a { and no }"
    assert_equal "$(pminfo papi.system | grep '\.pmu')" papi.system.pmu
    assert_counts papi.system.pmu.soft.hits__u
}
