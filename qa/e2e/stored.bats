#!/usr/bin/env bats
# What an earlier release stored. The agent of 18e598a made the files in qa/data/format1, from the config there.
# That of 1946f1d made components.*.
# shellcheck source=qa/e2e/helper.bash
. "$BATS_TEST_DIRNAME/helper.bash"

STORED=$SOURCE/qa/data/format1

start_as_stored() {
    need_cgroups
    cp "$STORED/papi.conf" "$CONFIG"
    cp "$STORED/ids" "$IDS"
    PMCD_HOST=stored pmcd_start
    control attach 1
    control overflow page-faults=1000000
}

describe_metrics() {
    local metric
    while read -r metric _; do pminfo -md "$metric" | xargs; done
}

# Only the instances that every machine has.
describe_instances() {
    pminfo -f papi.control.{enable,auto_enable,multiplex,overflow,problems} | grep .
    pminfo -f papi.event.state papi.overflow.state papi.attached.cgroups | grep .
    pminfo -f papi.available.groups | grep -o 'inst \[[^]]*]'
    pminfo -f papi.percpu.faults papi.attached.processes | grep -oE 'inst \[(0 or "cpu0"|1 or "000001)'
    pminfo -f papi.available.components | grep -o 'inst \[.* or "perf_event"]'
}

record_all() {
    record "$1" papi.{control,available,event,attached} papi.overflow.{count,lost,throttled,state} \
        papi.{system,percpu,process,cgroup}.{faults,perf.CONTEXT.SWITCHES,perf.CPU.CLOCK,perf.PAGE.FAULTS__u}
}

@test "PMIDs and descriptors are those that archives hold" {
    pmcd_start
    diff "$STORED/descriptors" <(describe_metrics <"$STORED/descriptors")
}

# bats test_tags=targets
@test "a config of format 1 applies whole, and gives the same instance ids" {
    start_as_stored
    describe_instances >"$WORK/instances"
    diff "$STORED/instances" <(grep -xFf "$STORED/instances" "$WORK/instances")
}

@test "an archive of format 1 merges with a new one, and both replay" {
    local samples='^[0-9:.]+ +[0-9]+ *$' scope old new
    start_as_stored
    record_all new
    pmlogextract "$STORED/archive" "$WORK/log/new" "$WORK/merged"
    pmlogcheck "$WORK/merged"
    pminfo -a "$STORED/archive" papi >"$WORK/names"
    diff <(xargs pminfo -mda "$STORED/archive" <"$WORK/names") <(xargs pminfo -mda "$WORK/log/new" <"$WORK/names")
    for scope in system cgroup; do
        old=$(pmval -r -U "$STORED/archive" papi.$scope.faults | grep -cE "$samples")
        new=$(pmval -r -U "$WORK/log/new" papi.$scope.faults | grep -cE "$samples")
        assert_equal "$old $new $(pmval -r -U "$WORK/merged" papi.$scope.faults | grep -cE "$samples")" '5 5 10'
    done
}

# As it was when components.* were recorded.
start_with_sensors() {
    export FAKE_SENSOR_NAMES='rocm_smi:::ecc_count_correctable:device=0:block=UMC appio:::OPEN_FDS'
    FAKE_SENSOR_NAMES+=' lmsensors:::chip.temp1 infiniband:::mlx5_0_1:port_rcv_data'
    AGENT_PRELUDE="export LD_PRELOAD=$BUILD/fake_sensor.so"
    with_components
    PMCD_HOST=stored pmcd_start
    SENSORS=(papi.system.{rocm_smi,appio,lmsensors,infiniband})
}

@test "an archive with the components' old descriptors merges with a new one, after the rules that Install gives" {
    local new=$WORK/log/new
    start_with_sensors
    control enable 'rocm_smi.ecc_count_correctable.device_0.block_UMC appio.OPEN_FDS lmsensors.chip_temp1'
    record new "${SENSORS[@]}"
    assert_like "$(pminfo -dl "${SENSORS[@]}")" \
        '*ecc_count*counter  Units: count*OPEN_FDS*instant*temp1*instant*"units":"1/1000 of*rcv_data*"units":"4 bytes"*'
    run ! pmlogextract "$STORED/components" "$new" "$WORK/refused"
    pmlogrewrite -c "$BUILD/pmlogrewrite.conf" "$STORED/components" "$WORK/old"
    pmlogextract "$WORK/old" "$new" "$WORK/merged"
    diff <(pminfo -mda "$WORK/merged" "${SENSORS[@]:0:3}") <(pminfo -md "${SENSORS[@]:0:3}")
    assert_equal "$(pmval -r -U "$WORK/merged" papi.system.appio.OPEN_FDS | grep -cE '^[0-9:.]+ +[0-9]+ *$')" 10
}

# The agent of 10dbffd made the files in qa/data/10dbffd. Its aliases have the names of keys, and of a folder.
start_as_10dbffd() {
    STORED=$SOURCE/qa/data/10dbffd
    need_cgroups
    cp "$STORED/papi.conf" "$CONFIG"
    cp "$STORED/ids" "$IDS"
    # A state file is for one boot, and so is a process's start time.
    sed "2s/[0-9a-f-]\{36\}/$(</proc/sys/kernel/random/boot_id)/; s/^target 1 [0-9]*/target 1 $(sed 's/.*) //' /proc/1/stat | cut -d' ' -f20)/" \
        "$STORED/state" >"$STATE"
    PMCD_HOST=stored pmcd_resume
}

@test "the config, ids and state file of 10dbffd apply whole, with the same PMIDs and descriptors" {
    start_as_10dbffd
    need_bpf
    assert_value papi.control.problems ''
    assert_equal "$(for name in enable attach overflow hold auto_enable; do value papi.control.$name; done | xargs)" \
        'perf.PAGE.FAULTS,faults,remember,perf.CPU.MIGRATIONS,perf.PAGE.FAULTS__u,cpus 1,jobs,/stored/**/x*,processes perf.PAGE.FAULTS=1000000 upgrade 30'
    assert_equal "$(value papi.available.groups attribution)" cpus,remember
    diff "$STORED/descriptors" <(describe_metrics <"$STORED/descriptors")
    diff "$STORED/ids" <(head -n "$(wc -l <"$STORED/ids")" "$IDS")
}

@test "an archive of 10dbffd gives the same reports of its jobs, also merged with a new one" {
    # A total that is too low is no longer said to be measured in full. Such an archive has nothing on waiting, nor on
    # the deeper levels, and the fields on its nodes, its user and its energy are new.
    local job as_it_was='del(.end, .runs, .events[].why_partial, .id, .user, .uid, .cpus_given, .cpu_seconds, .share_used, .idle_cpu_hours) |
        del(.energy_estimate, .energy_partial, .energy, .bound_by, .partial, .imbalance, .nodes, .unseen_nodes) | .events[].percent_measured //= 100 |
        .answers |= with_entries(select(.value != null or (.key | test("^(waiting|stalled)|fetch|mispredicts|clears|(memory|core)_bound|operations") | not))) |
        del(.notes[] | select(endswith("in an older archive."))) |
        .bound |= sub(" See where: pcp papi hot .*"; "")'
    start_as_10dbffd
    record new "$(sed -n 's/^\t//p' "$SOURCE/etc/pmlogconf.in")"
    pmlogextract "$STORED/jobs" "$WORK/log/new" "$WORK/merged"
    reports() { for job in 1 2; do papi -a "$1" job --json $job | jq -c "$as_it_was"; done; }
    diff "$STORED/reports" <(reports "$STORED/jobs")
    # The second job was still running, and the new archive lacks its end.
    diff <(jq -c 'if .state == "removed" then . else .events[].partial = true | del(.notes) end' "$STORED/reports") \
        <(reports "$WORK/merged" | jq -c 'if .state == "removed" then . else del(.notes) end')
}

@test "job finds its job in an archive of ce90b82, which has another hash of the path" {
    assert_equal "$(papi job --json -a "$SOURCE/qa/data/ce90b82/job" 7 | jq '.events[0].count')" 1000
}
