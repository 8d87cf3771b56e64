#!/usr/bin/env bats
# shellcheck source=qa/e2e/helper.bash
. "$BATS_TEST_DIRNAME/helper.bash"

reload_with() {
    printf '%s\n' "$@" >"$CONFIG"
    control reload 1
}

# bats test_tags=targets
@test "a reload and SIGHUP apply the config, and running counters lose nothing" {
    need_cgroups
    with_tracefs
    printf '[start]\nevents = %s\n[events]\ncalls = 2 * %s\n' "$CALLS calls" "$CALLS" >"$CONFIG"
    pmcd_start
    mkdir "$CGROUP_FOLDER/job"
    control attach "$CGROUP/job"
    control multiplex 0
    control auto_enable 7
    start_family 1 in_cgroup job "$BUILD/workload" getsid "${CPUS[0]}" 500000
    kill -USR1 "$FAMILY"
    while is_alive "$FAMILY"; do
        echo -e "[events]\nother$RANDOM = cs" >>"$CONFIG"
        control reload 1
    done
    assert_equal "$(value "papi.system.$CALLS") $(value "papi.cgroup.$CALLS") $(value papi.cgroup.calls)" '2000000 2000000 4000000'
    assert_equal "$(value papi.control.auto_enable) $(value papi.control.multiplex)" '7 0'

    printf '[agent]\nauto_enable = 0\n[start]\nevents = cs nosuch\nattach = %s\n' "$CGROUP/*" >>"$CONFIG"
    kill -HUP "$AGENT_PID"
    eventually grep -q 'reload by SIGHUP: ok' "$AGENT_LOG"
    assert_value papi.control.enable "$CALLS,calls,perf.CS"
    assert_equal "$(value papi.control.attach) $(value papi.control.auto_enable)" "$CGROUP/job,$CGROUP/* 0"
    assert_like "$(value papi.control.problems)" "* line +([0-9]): 'nosuch' is not an event*"
    sed -i 's/ nosuch//' "$CONFIG"
    control reload 1
    assert_equal "$(value papi.control.problems) $(value "papi.system.$CALLS")" ' 2000000'
}

@test "a file with a syntax error changes nothing, and says which line is wrong" {
    local fault
    printf '[start]\nevents = cs\n[events]\nmine = page-faults\n' >"$CONFIG"
    pmcd_start
    for fault in 'nonsense|*neither*' 'multiplex = maybe|*yes or no*' '[strat]|*not a section*' \
        $'[start]\nevents = {cs|*' $'[events]\nloop = loop|*refers to itself*' $'[events]\nx = 2 * * cs|*'; do
        printf '[start]\nevents = migrations\n[events]\nnew = cs\n[agent]\nauto_enable = 1\n%s\n' "${fault%|*}" >"$CONFIG"
        assert_refused reload 1 "$BAD_INPUT" "*papi.conf' line $(wc -l <"$CONFIG"): ${fault#*|}; nothing has changed"
    done
    printf '[agent]\nauto_enable = 1\nengine = eventset\n' >"$CONFIG"
    assert_refused reload 1 "$NOT_SUPPORTED" '*a new engine, which takes a restart of pmcd; nothing has changed'
    define 'misses_llc = page-faults'
    assert_refused reload 1 "$NOT_SUPPORTED" '*the portable counter misses_llc, which takes a restart*'
    echo nonsense >"$CONFIG"
    kill -HUP "$AGENT_PID"
    eventually grep -q "reload by SIGHUP: refused: .* line 1: 'nonsense'" "$AGENT_LOG"

    assert_equal "$(value papi.control.enable) $(value papi.control.auto_enable) $(value papi.control.problems)" 'perf.CS 120 '
    control enable mine
    assert_counts papi.system.mine
    run ! pminfo papi.system.new
}

@test "a reload adds, changes and removes definitions" {
    local first
    with_tracefs
    define "same = $CALLS" "changed = $CALLS" "dropped = $CALLS" 'unused = cs' 'pair = same cs' "misses_llc = $CALLS"
    pmcd_start
    control enable 'same changed changed:k dropped misses_llc'
    control overflow changed=50
    first=$(pmid papi.system.changed)
    call_getsid 100
    reload_with '[events]' "added = 3 * $CALLS" "same = nosuch | $CALLS" "changed = 10 * $CALLS" 'pair = added same' "misses_llc = $CALLS"
    control enable pair
    call_getsid 1
    assert_equal "$(pminfo -f papi.system.{same,changed,changed__k,dropped,added,misses_llc} | awk '/value/ { print $2 }' | xargs)" \
        '101 10 10 101 3 101'
    assert_equal "$(pmid papi.system.changed) $(value papi.available.groups pair)" "$first added,same"
    assert_like "$(value papi.control.overflow)$(value papi.control.problems)" 'changed is a formula*'
    assert_equal "$(pminfo papi.system | grep -E 'added|unused')" papi.system.added
    assert_refused enable unused "$BAD_INPUT" "'unused' is not an event*"
    grep -q ' added$' "$IDS"
}

@test "access rules apply to clients that are connected already" {
    printf '[access]\ncontrol = nobody\n' >"$CONFIG"
    pmcd_start
    connect as_user nobody
    assert_equal "$(ask papi.control.enable cs)" ok
    reload_with '[access]' 'read = nobody, gone_user'
    assert_equal "$(ask papi.control.disable cs) $(ask papi.control.enable)" "$NO_PERMISSION perf.CS"
    reload_with ''
    assert_equal "$(ask papi.control.enable)" "$NO_PERMISSION"
}
