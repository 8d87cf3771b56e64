#!/usr/bin/env bats
# What outlives a restart of the agent.
# bats file_tags=beside
# shellcheck source=qa/e2e/helper.bash
. "$BATS_TEST_DIRNAME/helper.bash"

crash_and_restart() {
    # pmcd would start it again by itself.
    echo 'exit 1' >"$WORK/agent"
    kill -KILL "$AGENT_PID"
    pmcd_stop
    pmcd_resume
}

controls() {
    pminfo -f papi.control.{enable,attach,overflow,hold,auto_enable,multiplex,pause,problems} |
        sed -n 's/.* value "\?//p' | tr -d '"' | paste -sd'|'
}

# bats test_tags=targets
@test "after kill -9 and a restart, what was enabled and attached counts again" {
    local before
    need_cgroups
    pmcd_start
    mkdir "$CGROUP_FOLDER"/{'a b',held}
    start_family 1 in_cgroup 'a b' "$BUILD/workload" faults "${CPUS[0]}" 5000
    control enable 'page-faults {cs:k,migrations} task-clock'
    control disable task-clock
    control attach "$FAMILY $CGROUP/a%20b $CGROUP/job* $CGROUP/held"
    control detach "$CGROUP/held"
    control overflow page-faults=1000
    control hold "name $$ $CGROUP/held $CGROUP/to_come"
    control auto_enable 77
    control multiplex 0
    before=$(controls)
    assert_has_number papi.system.perf.MAJOR.FAULTS
    control pause 1

    crash_and_restart
    assert_equal "$(controls)" "$before"
    assert_equal "$(instances papi.event.state)" 'perf.PAGE.FAULTS perf.CS__k perf.MIGRATIONS'
    finish_family "$FAMILY"
    assert_near "$(value papi.process.perf.PAGE.FAULTS)" 20000 2
    assert_near "$(value papi.cgroup.perf.PAGE.FAULTS)" 20000 2
    assert_between "$(value papi.overflow.count)" 19 1e6

    # The process has ended in the agent's sight, so it is no stale entry.
    control reset 1
    crash_and_restart
    assert_equal "$(controls)" "|$CGROUP/a%20b,$CGROUP/job*||name,$$,$CGROUP/held,$CGROUP/to_come|77|0|0"
}

@test "[start] always applies, and an edited key or line of the config wins" {
    printf '[start]\nevents = cs, migrations\n' >"$CONFIG"
    pmcd_start
    control disable cs
    control enable page-faults
    control auto_enable 77
    control multiplex 0
    printf '[agent]\nauto_enable = 5\n[start]\nevents = cs\n' >"$CONFIG"
    crash_and_restart
    assert_equal "$(controls)" 'perf.CS,perf.PAGE.FAULTS||||5|0|0'

    printf '[agent]\nRemember = No\n' >"$CONFIG"
    crash_and_restart
    control enable cs
    [[ ! -e $STATE ]]
    : >"$CONFIG"
    crash_and_restart
    assert_equal "$(controls)" '||||120|1|0'
}

@test "stale and damaged entries are problems, and the rest applies" {
    need_cgroups
    define 'mine = page-faults'
    pmcd_start
    mkdir "$CGROUP_FOLDER/job"
    start_family 1 "$BUILD/workload" faults "${CPUS[0]}" 1
    control enable 'mine cs'
    control attach "$FAMILY $$ 1"
    control hold "$FAMILY $CGROUP/job kept"
    pmcd_stop

    finish_family "$FAMILY"
    rmdir "$CGROUP_FOLDER/job"
    : >"$CONFIG"
    # As if another process had got the PID.
    sed -i "s/^target $$ [0-9]*/target $$ 1/" "$STATE"
    printf 'no\033[2Jsense\0\nsetting multiplex 7 1\nevent perf.PAGE.FAULTS 0 0' >>"$STATE"
    pmcd_resume
    assert_like "$(controls)" 'perf.CS|1||kept|120|1|0|*'
    assert_like "$(pminfo -f papi.control.problems)" "*'no?x1b?2Jsense?x7f' is damaged*FAULTS 0 0' is damaged*$(
        printf "'%s' was stored, and is dropped: %s*" "$FAMILY" 'the process has exited' "$CGROUP/job" 'its cgroup is gone' \
            multiplex 'there is no such' mine 'it is no longer an event' "$FAMILY" 'the process' $$ '*another has its PID')"
    crash_and_restart
    assert_equal "$(controls)" 'perf.CS|1||kept|120|1|0'
}

@test "a file of another boot, version or user does not apply" {
    local change
    pmcd_start
    control enable cs
    cp -p "$STATE" "$WORK/saved"
    for change in 'sed -i "s/^boot .*/boot 0/"|' 'sed -i 1s/1/2/|*of another version*' 'truncate -s 0|*damaged*' \
        'chown pcp|*another user can write*' 'ln -sf ../saved|*is not read*'; do
        pmcd_stop
        cp -p --remove-destination "$WORK/saved" "$STATE"
        eval "${change%|*} $STATE"
        pmcd_resume
        assert_value papi.control.enable ''
        assert_like "$(value papi.control.problems)" "${change#*|}"
    done
}

@test "a file that cannot be written is a problem until it can, and costs no store" {
    pmcd_start
    mkdir "$STATE"
    control enable cs
    assert_like "$(value papi.control.problems)" 'what was stored will not outlive a restart*Is a directory*'
    rmdir "$STATE"
    control enable page-faults
    crash_and_restart
    assert_equal "$(controls)" 'perf.CS,perf.PAGE.FAULTS||||120|1|0'
}

@test "with the run directory full, what is taken away stays away after a restart, and the rest comes back" {
    # Only the agent has this one, and each start of it takes over the file of the last.
    with_mounts "mount -t tmpfs -o size=16k none $WORK/run"
    add_prelude "cp -p $WORK/kept $STATE 2>/dev/null"
    pmcd_start
    control enable cs,page-faults
    control attach "1 $$"
    control hold a,b
    control auto_enable 7
    run ! dd if=/dev/zero of="/proc/$AGENT_PID/root$WORK/run/filler" bs=4k
    control release a
    control detach 1
    control disable cs
    control auto_enable 120
    assert_like "$(value papi.control.problems)" '*will not outlive a restart*No space left*'
    cp -p "/proc/$AGENT_PID/root$STATE" "$WORK/kept"
    crash_and_restart
    assert_equal "$(controls)" "perf.PAGE.FAULTS|$$||b|120|1|0"

    nsenter --mount --root --target "$AGENT_PID" mount -o remount,ro "$WORK/run"
    assert_refused release b 'Read-only file system' 'it applies now, but a restart would undo it*'
    assert_value papi.control.hold ''
}

# bats test_tags=once
@test "the DSO and --check leave the file alone" {
    local before dso=(-L -K clear -K "add,426,$BUILD/pmda_papi.so,papi_init" -n "$BUILD/root")
    pmcd_start
    control enable cs
    pmcd_stop
    before=$(stat -c %i "$STATE" && cat "$STATE")
    assert_like "$("$BUILD/pmdapapi" --check)" '*remember = yes*No event is on at start*'
    assert_like "$(pmstore "${dso[@]}" papi.control.enable page-faults 2>&1)" 'papi.control.enable old value="" new value="page-faults"'
    assert_equal "$(stat -c %i "$STATE" && cat "$STATE")" "$before"
}
