#!/usr/bin/env bats
# Each test runs one of scenarios/ in a guest with an emulated PMU. They are sorted by machine.
# shellcheck source=qa/lib/lab.bash
. "$BATS_TEST_DIRNAME/../lib/lab.bash"

setup() {
    [[ -e $LAB/initrd.cpio ]] || skip "the Arm lab is not built; make check-all builds it on Debian"
}

# cortex-a57, 1 CPU

@test "perf: a loop of 2e9 instructions reads within 1%" { lab exact; }
@test "eventset: a loop of 2e9 instructions reads within 1%" { lab exact ENGINE=eventset; }
@test "hot samples a hardware event, threads add up, and a cgroup under cpu.max is throttled" { lab causes; }
@test "perf: 14 events on 7 counters stay true for 400 samples" { lab multiplex; }
# bats test_tags=rare
@test "eventset: 14 events on 7 counters stay true for 400 samples" { lab multiplex ENGINE=eventset; }
# bats test_tags=rare
@test "perf: rates and IPC are true on a busy CPU with 14 events" { lab busy; }
# bats test_tags=rare
@test "eventset: rates and IPC are true on a busy CPU with 14 events" { lab busy ENGINE=eventset; }
# bats test_tags=rare
@test "perf: equal events share a counter, and those of one store run together" { lab together; }
# bats test_tags=rare
@test "perf: changing other events does not disturb a counter" { lab churn; }
# bats test_tags=rare
@test "eventset: totals carry over 200 rebuilds" { lab churn ENGINE=eventset; }
# bats test_tags=rare
@test "perf: counters held by another tool" { lab crowded; }
# bats test_tags=rare
@test "eventset: counters held by another tool" { lab crowded ENGINE=eventset; }
@test "perf: pause and the multiplex switch" { lab controls; }
# bats test_tags=rare
@test "eventset: pause and the multiplex switch" { lab controls ENGINE=eventset; }
# bats test_tags=rare
@test "eventset: every listed event counts at once" { lab everything ENGINE=eventset; }
# bats test_tags=rare
@test "perf: formulas, and a CPU with no preset table" { lab tables; }
# bats test_tags=rare
@test "eventset: formulas, and a CPU with no preset table" { lab tables ENGINE=eventset; }
# bats test_tags=rare
@test "perf: TOT_INS counts on a known CPU at paranoid 3" { lab generic PARANOID=3; }
# bats test_tags=rare
@test "eventset: it says why it cannot count at paranoid 3" { lab generic PARANOID=3 ENGINE=eventset; }
# bats test_tags=rare
@test "perf: two processes and two cgroups get their own counts" { lab culprits; }
@test "descriptors: two processes and two cgroups get their own counts" { lab culprits ATTRIBUTION=perf; }
@test "descriptors: a software event does not scale up a cgroup that switches all the time" { lab switching ATTRIBUTION=perf; }
# bats test_tags=rare
@test "eventset: two processes get their own counts" { lab culprits ENGINE=eventset; }
# bats test_tags=rare
@test "a process's events are grouped as the machine's are" { lab process_groups; }
# bats test_tags=rare
@test "descriptors: a process's events are grouped as the machine's are" { lab process_groups ATTRIBUTION=perf; }
@test "BPF: loops are right for their cgroups and processes, with multiplexing too" { lab shares; }
# bats test_tags=rare
@test "a process and a cgroup stay for two minutes, and a reused PID is a stranger" { lab linger; }
# bats test_tags=rare
@test "descriptors: a process and a cgroup stay for two minutes" { lab linger ATTRIBUTION=perf; }
@test "perf: -U pcp counts kernel mode" { lab unprivileged; }
# bats test_tags=rare
@test "perf: -U pcp says why it cannot count at paranoid 3" { lab unprivileged PARANOID=3; }
# bats test_tags=rare
@test "eventset: -U pcp says why it cannot count kernel mode" { lab unprivileged ENGINE=eventset; }
# bats test_tags=rare
@test "perf: a failure at any step of an enable loses nothing" { lab sabotage; }
# bats test_tags=rare
@test "eventset: a failure at any step of a rebuild loses nothing" { lab sabotage ENGINE=eventset; }
# bats test_tags=rare
@test "check-hardware finds the instructions true, and equal to perf's" { lab hardware; }
# bats test_tags=rare
@test "--check tells whether the set needs multiplexing" { lab check; }
# bats test_tags=rare
@test "perf: splitting groups is clean under the sanitizers" { lab crowded SANITIZED=1; }

# cortex-a57, 2 CPUs

# bats test_tags=rare
@test "perf: user-mode work lands on the right CPU" { lab placement SMP=2; }
# bats test_tags=rare
@test "eventset: user-mode work lands on the right CPU" { lab placement SMP=2 ENGINE=eventset; }
@test "eventset: a failed rebuild restores the set" { lab rebuild SMP=2 ENGINE=eventset; }
# bats test_tags=rare
@test "perf: big.LITTLE" { lab mixed_cores SMP=2; }
# bats test_tags=rare
@test "eventset: big.LITTLE" { lab mixed_cores SMP=2 ENGINE=eventset; }
# bats test_tags=rare
@test "perf: every listed event counts at once" { lab everything SMP=2; }
@test "BPF: hotplug loses no count" { lab moves SMP=2 SANITIZED=1; }
@test "perf: a threshold survives changes, pause and hotplug" { lab thresholds SMP=2; }
# bats test_tags=rare
@test "eventset: a threshold survives changes, pause and hotplug" { lab thresholds SMP=2 ENGINE=eventset; }
# bats test_tags=rare
@test "eventset: rebuilds are clean under the sanitizers" { lab rebuild SMP=2 ENGINE=eventset SANITIZED=1; }

# cortex-a57, 3 CPUs

# bats test_tags=rare
@test "perf: CPU hotplug and sparse CPU numbers" { lab hotplug SMP=3; }
# bats test_tags=rare
@test "eventset: CPU hotplug and sparse CPU numbers" { lab hotplug SMP=3 ENGINE=eventset; }

# max, 1 CPU

# bats test_tags=rare
@test "perf: TOT_INS counts on an unknown CPU at paranoid 3" { lab generic CPU=max,pauth=off PARANOID=3; }

# cortex-a57, 2 CPUs, shift 4

# bats test_tags=rare
@test "the machine, a cgroup and a threshold count after a suspend" { lab suspend SMP=2 SHIFT=4 LAST=1; }
# bats test_tags=rare
@test "descriptors: a cgroup counts after a suspend" { lab suspend SMP=2 SHIFT=4 ATTRIBUTION=perf LAST=1; }

# cortex-a57, 1 CPU, shift 2

# bats test_tags=rare
@test "the derived IPC is true live and replayed, and the rules, reports and views work on the archive" {
    local view archive=$BATS_TEST_TMPDIR/archive
    lab derived SHIFT=2 KEEP="$BATS_TEST_TMPDIR"
    SOURCE=$BATS_TEST_DIRNAME/../..
    # shellcheck disable=SC1090 # each is checked by itself
    for library in pmcd checks extras; do . "$SOURCE/qa/lib/$library.sh"; done
    pmcd_prepare
    add_extras

    for metric in papi.derived.{,percpu.,cgroup.}ipc; do
        assert_near "$(pmval -a "$archive" -f 4 -t 1 -s 4 "$metric" | awk 'END { print $NF }')" 0.25 1
    done
    assert_like "$(pmrep -a "$archive" -s 4 :papi-stat)" '* 0.25 *'
    assert_like "$(pmrep -a "$archive" -s 4 :papi-cgroups)" '*/job * 0.25*'
    for view in "$SOURCE"/etc/pmchart/*; do assert_draws "${view##*/}" -a "$archive"; done

    enable_rules
    pmie -a "$archive" -c "$WORK/rules" >"$WORK/fired" 2>&1
    assert_like "$(<"$WORK/fired")" '*Low instructions per cycle 0.25*ipc*'
    assert_like "$(<"$WORK/fired")" '*heavily multiplexed*%measured?TOT_INS]*'
}

teardown() {
    rm -rf "${WORK:-}"
}
