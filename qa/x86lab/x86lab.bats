#!/usr/bin/env bats
# Each test boots a guest with Linux's own Intel or AMD PMU driver, and runs one of scenarios/ in it.
# shellcheck source=qa/lib/lab.bash
. "$BATS_TEST_DIRNAME/../lib/lab.bash"

setup() {
    [[ -e $X86LAB/qemu ]] || skip "the x86 lab is not built; make check-all builds it on x86 Debian"
}

@test "skx, perf: five groups beside the NMI watchdog give the known rates" { lab rates; }
@test "skx, eventset: five groups beside the NMI watchdog give the known rates" { lab rates ENGINE=eventset; }
@test "zen3, perf: five groups beside the NMI watchdog give the known rates" { lab rates CPU=zen3; }
@test "zen3, eventset: five groups beside the NMI watchdog give the known rates" { lab rates CPU=zen3 ENGINE=eventset; }

@test "skx, perf: multiplex 0 with 4 counters" { lab multiplex_off COUNTERS=4; }
@test "skx, eventset: multiplex 0 with 4 counters" { lab multiplex_off COUNTERS=4 ENGINE=eventset; }
@test "icx, perf: multiplex 0 with 8 counters" { lab multiplex_off COUNTERS=8 CPU=icx KERNEL=6.12; }
@test "icx, eventset: multiplex 0 with 8 counters" { lab multiplex_off COUNTERS=8 CPU=icx ENGINE=eventset; }

@test "skx, perf: changes, another tool, pause and hotplug" { lab changes; }
@test "skx, eventset: changes, another tool, pause and hotplug" { lab changes ENGINE=eventset; }
@test "skx: a cgroup that has visited another CPU, and a process" { lab targets; }
@test "skx, descriptors: a cgroup that has visited another CPU, and a process" { lab targets ATTRIBUTION=perf; }
@test "skx: nested cgroups take no counter, and short jobs and processes have their counts" { lab containers; }
@test "spr on 6.12: the same with clocks for running times, and top-down for each" { lab containers CPU=spr KERNEL=6.12; }

@test "icx: two holds and one release leave the whole PMU to perf, and the last resumes" { lab holds CPU=icx; }
@test "spr: the answers of pcp papi stat, job and top" { lab command CPU=spr; }

@test "spr: slots leads the topdown events, whatever else comes and goes" { lab topdown CPU=spr; }

@test "adl: two kinds of core" { lab two_kinds CPU=adl SMP=4; }

@test "skx: the names map with no collision, and unit masks combine" { lab names; }
@test "icx: the names map with no collision" { lab names CPU=icx; }
@test "spr: the names map with no collision" { lab names CPU=spr; }

@test "spr: generic events stand for presets" { lab no_presets CPU=spr; }
@test "zen4: generic events stand for presets, but not loads for loads and stores" { lab no_presets CPU=zen4; }

@test "skx: energy and memory count once for each socket, also when the CPU that reads them goes offline" {
    lab uncore SMP=4,sockets=2,cores=2
}

@test "skx: the answers, with all groups on at once" { lab answers; }
@test "icx: the answers" { lab answers CPU=icx; }
@test "spr: the answers, also for a cgroup and a process" { lab answers CPU=spr; }
@test "emr: the answers, and every event of sysfs counts" { lab answers CPU=emr KERNEL=6.12 COUNTERS=12; }
@test "adl: the answers that both kinds of core can give" { lab answers CPU=adl; }
@test "zen3: the answers, and every event of sysfs counts" { lab answers CPU=zen3 COUNTERS=6; }
@test "zen4: the answers, also for a cgroup and a process" { lab answers CPU=zen4 KERNEL=6.12; }
@test "zen5: the answers, and every event of sysfs counts" { lab answers CPU=zen5 KERNEL=6.12 COUNTERS=6; }
@test "skx, perf: an event takes one counter under all its names" { lab same_event; }
@test "skx, eventset: an event takes one counter under all its names" { lab same_event ENGINE=eventset; }

@test "a client with the agent's PID is not local, and cgroup v1 keeps the controller" { lab host_setups; }
@test "the advice for cgroup v1 works" { lab host_setups OPTIONS=cgroup_no_v1=perf_event; }

@test "skx: the answers in pcp dstat, pcp htop, pmie and Prometheus's rules" { lab tools; }
@test "skx: check-hardware agrees with perf" { lab hardware LOOPS=instructions,branches,flops,read,write; }
@test "zen3: check-hardware agrees with perf" { lab hardware CPU=zen3 LOOPS=instructions,branches,flops; }

@test "skx: the manual's commands" { lab manual; }
@test "skx: make demo" { lab demo; }
