#!/usr/bin/env bats
# The derived metrics, views, reports and rules, in PCP's own tools.
# bats file_tags=once,beside
# shellcheck source=qa/e2e/helper.bash
. "$BATS_TEST_DIRNAME/helper.bash"

# In a second, on one CPU. A fault takes at least 0.1 µs.
MOST_FAULTS=1e7

@test "every derived metric loads, and none is an error where its operands cannot count" {
    add_extras
    pmcd_start
    assert_equal "$(pminfo papi.derived 2>&1 | sort)" "$(grep -o '^papi[^ (]*' "$BUILD/derived.conf" | sort -u)"
    assert_like "$(pminfo -tT papi.derived.cgroup.cache_mpki)" '*differs by CPU]*on Zen*mpki.llc*Formula: 1000 * (delta(papi.cgroup.*'
    assert_equal "$({ pminfo -f papi.derived; pmval -s2 -t0.1 papi.derived.ipc; } 2>&1 | grep -iE 'error|pmFetch')" ''
    assert_equal "$(pmprobe papi.derived 2>&1 | grep -v ' [0-9]*$')" ''
    control enable os
    assert_like "$(pmval -s2 -t0.1 -i perf.PAGE.FAULTS papi.derived.measured)" '* 1.000*'
}

@test "a ratio with no divisor is no number in pmval, pmrep, pmie, pmchart, pcp dstat and pcp htop" {
    add_extras
    add_system_agents
    # The kernel emulates no instruction here. One share is then 0 / 0, and the other is more than 0 over 0.
    define 'topdown_slots = 10 * emulation-faults' 'topdown_retiring = 4 * emulation-faults' 'topdown_backend_bound = 3 * page-faults'
    pmcd_start
    control enable topdown
    keep_making_faults
    assert_like "$(pmval -s2 -t0.1 papi.derived.topdown.retiring)" '*nan*'
    assert_like "$(pmrep -s2 -t0.1 :papi-topdown | tail -n1)" '* NaN * NaN *'
    assert_like "$(pmie -v -t 0.1 -T 0.25 <<<'share = papi.derived.topdown.backend_bound;' 2>&1 | grep share | tail -n1)" 'share: \?'
    assert_draws PAPI.Topdown -s 2 -v 2 -t 0.2
    dstat 1 --papi-topdown >/dev/null
    assert_equal "$(tail -n1 "$WORK/dstat" | tr -dc '0-9a-z-')" --
    need_bpf
    control attach processes
    start_htop papi_backend
    shows_no_number() { assert_like "$(htop_screen)" "*work: ?(-)nan%*back: ?(-)nan%*"$'\n'"*( )$BUSY +( )@(?(-)nan|N/A) *"; }
    eventually shows_no_number
}

@test "the derived metrics are silent on a host without the agent" {
    add_extras
    sed -i 's/^root { pmcd papi }/root { pmcd }/; /^papi {/,$d' "$WORK/pmns"
    pmcd_launch ''
    pminfo -df 2>&1 | grep -i derived >"$WORK/mentions" || true
    # PCP 7 lists their names, with no value.
    [[ $(pcp_setting PCP_VERSION) == 6.* ]] || sed -i '/^papi\.derived\.[a-z0-9_.]*$/d' "$WORK/mentions"
    assert_equal "$(<"$WORK/mentions")" ''
}

@test "pmchart draws each view, live and from an archive, and no tool minds the operands that this host lacks" {
    local view
    add_extras
    pmcd_start
    control enable os
    record archive "$(grep -h '^[[:space:]]' "$BUILD"/pmlogconf{,.processes})"
    for view in "$SOURCE"/etc/pmchart/*; do
        assert_draws "${view##*/}" -s 2 -v 2 -t 0.2
        assert_draws "${view##*/}" -a "$WORK/log/archive" -t 0.2
    done
    assert_equal "$(pminfo -dfa "$WORK/log/archive" 2>&1 | grep -iE 'error|unknown|failed')" ''
    assert_like "$(pmrep -a "$WORK/log/archive" -t 0.2 :papi-stat 2>&1)" ' *faults/s*IPC*'
}

# bats test_tags=targets,alone
@test "pmrep runs each report, and the busiest cgroup and process come first" {
    local name pod
    need_cgroups
    add_extras
    pmcd_start
    report() { pmrep -s2 -t0.5 ":papi-$1" ${2:+":papi-$1-$2"} 2>&1; }
    for name in cgroups processes perproc; do
        assert_like "$(pmrep -s1 ":papi-$name" 2>&1 && echo fine)" '*N/A*fine'
    done

    pod=kubepods-besteffort-pod$(printf '%036d' 1).slice-cri-containerd-$(printf '%080d' 2).scope
    mkdir "$CGROUP_FOLDER"/{idle{1..12},busy,"$pod"}
    start_family 1 in_cgroup idle1 "$BUILD/workload" faults "${CPUS[0]}" 1
    in_cgroup busy "$BUILD/workload" faults "${CPUS[0]}" 1000000000 3>&- &
    WAITING+=($!)
    control attach "$CGROUP/* $FAMILY $!"

    assert_like "$(report stat)" '*ctxsw/s*faults/s*instr/s*IPC*br-MPKI*'
    assert_between "$(report stat | awk 'END { print $4 }')" 1000 "$MOST_FAULTS"
    assert_between "$(report cpus | awk -v cpu="cpu${CPUS[0]}" '$2 == cpu { faults = $5 } END { print faults }')" 1000 "$MOST_FAULTS"
    assert_like "$(report cgroups)" "* $CGROUP/$pod *"
    assert_like "$(report cgroups busiest | tail -n11 | head -n2)" "*cgroup +( )CPUs*$CGROUP/busy +( )[01].[0-9][0-9] *"
    assert_like "$(report processes busiest | tail -n2 | head -n1)" "*$! workload +( )[01].[0-9][0-9] *"
    uses_bpf || return 0
    control attach processes
    assert_like "$(report perproc busiest | tail -n10 | head -n1)" "*$! workload +( )[01].[0-9][0-9] *"
}

@test "pmlogconf's probe starts nothing, and its group archives whatever is enabled, also later" {
    add_extras
    pmcd_start
    pmlogconf -c "$WORK/log/config" </dev/null >/dev/null
    holds_no_counter
    control enable cs
    PMLOGGER_LOCAL=1 pmlogger -U pcp -c "$WORK/log/config" -t 0.2 -s 12 -l "$WORK/log/pmlogger.log" "$WORK/log/a" 3>&- &
    eventually grep -q 'Starting logger' "$WORK/log/pmlogger.log"
    control enable page-faults:u
    wait $!
    assert_value papi.control.enable perf.CS,perf.PAGE.FAULTS__u
    assert_equal "$(pmdumplog "$WORK/log/a" | sed -n 's/.*(\(papi.system.*\)): value.*/\1/p' | sort -u | xargs)" \
        "papi.system.perf.CS ${FAULTS}__u"
    assert_equal "$(grep -iE 'error|warning' "$WORK/log/pmlogger.log")" ''
}

@test "an archive has only the events that are on, also those that came on while its pmlogger was away" {
    printf '[start]\nevents = cs\n' >"$CONFIG"
    pmcd_start
    PMCD_RECONNECT_TIMEOUT=1 start_logger
    assert_between "$(sample_bytes)" 1 $((1800 + 20 * ${#CPUS[@]}))
    assert_equal "$(pminfo -a "$ARCHIVE" papi.system | grep -c -e FAULTS -e MIGRATIONS)" 0
    assert_like "$(pminfo papi.system)" '*MINOR.FAULTS*'
    assert_equal "$(pminfo papi.percpu.all.enabled | xargs)" papi.percpu.perf.CS
    assert_equal "$(as_user nobody pminfo papi.percpu.all.enabled)" papi.percpu.perf.TASK.CLOCK

    # Another client is the first to hear of the new names.
    kill -STOP "$LOGGER"
    pmcd_stop
    echo 'events = minor-faults' >>"$CONFIG"
    pmcd_resume
    assert_counts papi.system.perf.MINOR.FAULTS
    kill -CONT "$LOGGER"
    has_faults() { pmdumplog "$ARCHIVE" papi.system.perf.MINOR.FAULTS | grep ' value ' >/dev/null; }
    WAIT_SECONDS=30 eventually has_faults
}

@test "only the pmlogconf group hwpapi/processes archives every process, and it is off until chosen" {
    add_extras
    printf '[start]\nevents = page-faults\nattach = processes\n' >"$CONFIG"
    pmcd_start
    need_bpf
    processes_in() {
        PMLOGGER_LOCAL=1 pmlogger -U pcp -c "$WORK/log/config" -t 0.2 -s 2 -l "$WORK/log/pmlogger.log" "$WORK/log/$1" 3>&-
        pmdumplog -a "$WORK/log/$1" | grep -c "$PMCD_PID pmcd" || true
    }
    pmlogconf -c "$WORK/log/config" </dev/null >/dev/null
    assert_equal "$(processes_in default)" 0
    assert_like "$(papi -a "$WORK/log/default" top 2>&1)" '*hwpapi/processes*'
    sed -i 's|^#+ hwpapi/processes:n|#+ hwpapi/processes:y|' "$WORK/log/config"
    pmlogconf -q "$WORK/log/config" </dev/null >/dev/null
    (($(processes_in chosen) > 0))
    assert_like "$(papi -a "$WORK/log/chosen" top -e page-faults)" '*PID*command*'
}

@test "the pmie rules are off by default, and load and stay quiet on a calm host" {
    add_extras
    pmcd_start
    assert_equal "$(pmieconf -f "$WORK/rules" list hwpapi enabled | grep -c 'enabled = no')" 4
    enable_rules
    control enable os
    assert_equal "$(pmie -T 2.5 -c "$WORK/rules" 2>&1 | grep -v 'evaluator exiting')" ''
}

@test "pmie tells of a throttled CPU and of a long hold, whose age outlives a restart" {
    add_extras
    define_slow_cpu
    pmcd_start
    enable_rules
    pmieconf -f "$WORK/rules" modify hwpapi.long_hold threshold 1
    fired() { pmie -T 2.5 -c "$WORK/rules" 2>&1 | grep -v 'evaluator exiting'; }
    control enable frequency
    assert_value papi.control.hold_age 0
    control hold forgotten
    fired >"$WORK/fired"
    assert_like "$(<"$WORK/fired")" "*A busy CPU is throttled 800MHz?cpu${CPUS[0]}]@*"

    control hold recent
    pmcd_stop
    pmcd_resume
    assert_between "$(value papi.control.hold_age)" 2 600
    assert_like "$(fired)" '*lasts too long +([0-9])sec@*'
    assert_refused hold_age 0 "$NO_PERMISSION" '*read-only'
    control release forgotten,recent
    pmieconf -f "$WORK/rules" modify hwpapi.throttled threshold 700
    assert_equal "$(fired)" ''
}

@test "pcp dstat shows each plugin, with no number for an event that does not count" {
    add_extras
    add_system_agents
    define_slow_cpu
    pmcd_start
    need_no_pmu
    keep_making_faults
    IFS=, read -ra row < <(dstat 1 --papi --papi-topdown --papi-misses --papi-memory --papi-power)
    cat "$WORK/dstat"
    assert_between "${row[3]}" 1000 "$MOST_FAULTS"
    assert_equal "${row[*]:0:3}/${row[*]:5:12}" '  /40 20 10 30        '
    assert_near "${row[17]}" 800 0.1
    assert_equal "$(grep -ciE 'error|fail|invalid|unknown' "$WORK/dstat")" 0
}

@test "pcp htop shows the meters, and a process's columns" {
    add_extras
    add_system_agents
    define_slow_cpu
    pmcd_start
    need_bpf
    need_no_pmu
    control attach processes
    keep_making_faults
    start_htop papi_{ipc,backend,llc,branch,faults}
    none='@(N/A|no data)'
    shows() { assert_like "$(htop_screen)" "$1"; }
    eventually shows "*PAPI:*faults/s: *work: 40.00% front: 20.00% spec: 10.00% back: 30.00%*IPC*BACK%*KFLT*
*( )$BUSY *( )$none*( )30?(.0|.00) *( )$none*( )$none*( )[1-9]*([0-9.]) *"
}

@test "pcp htop starts no counter unless it shows one of the meters, or all processes are attached" {
    add_extras
    add_system_agents
    pmcd_start
    tmux -S "$WORK/tmux" new-session -d -x 200 -y 200 'pcp htop' 3>&-
    shows_processes() { assert_like "$(htop_screen)" '*Command*pmcd*'; }
    eventually shows_processes
    holds_no_counter
}

@test "archives from before and after a restart with a changed config merge and replay" {
    printf '[start]\nevents = faults, cs:u\n[events]\nfaults = page-faults\n' >"$CONFIG"
    pmcd_start
    record first papi.{system,percpu,event,available}
    assert_clean_exit
    printf '[start]\nevents = os more faults\n[events]\nmore = cs\nfaults = minor-faults\n' >"$CONFIG"
    pmcd_start
    record second papi.{system,percpu,event,available}

    pmlogextract "$WORK"/log/{first,second,merged}
    pmlogcheck "$WORK/log/merged"
    assert_equal "$(pmdumplog "$WORK/log/merged" papi.system.faults | grep -c ' value ')" 10
    assert_between "$(pmval -a "$WORK/log/merged" -t 0.2 papi.system.faults | awk '$2 + 0 > 10000' | wc -l)" 2 6
}

@test "the names of pmdaperfevent give atop an IPC, and say whether the counters were on" {
    # Aliases stand in for the presets. The x86 lab takes the file as it is.
    define 'our_ins = 3 * cpu-clock' 'our_cyc = 2 * cpu-clock'
    sed -E '/^perfevent/ s/TOT_(INS|CYC)/our_\L\1/g' "$BUILD/perfevent.conf" >"$WORK/perfevent.conf"
    grep -qE ' ([sv]d|xvd|nvme)' /proc/diskstats || skip "atop does not start on a machine with no disk"
    add_extras
    add_system_agents
    pmcd_start
    control enable 'our_ins our_cyc'
    export PCP_DERIVED_CONFIG=$WORK/perfevent.conf
    assert_like "$(pminfo -d perfevent.hwcounters.FP_COMP_OPS_EXE_SSE_FP.value)" '*InDom: 426.0*Semantics: counter*'
    assert_equal "$(pminfo perfevent 2>&1 | sed 's/\..*//' | uniq -c | xargs)" '7 perfevent'
    assert_like "$(pcp atop -f -L 200 1 2 | grep '^CPU' | tail -n1)" '*ipc +( )1.50*'

    # SUPReMM reads archives.
    start_logger '200 msec'
    await_sample
    control pause 1
    await_sample
    control pause 0
    await_sample
    stop_logger
    assert_equal "$(pmrep -uH -a "$ARCHIVE" perfevent.active | grep -E '^ *[01] *$' | uniq | xargs)" '1 0 1'
}
