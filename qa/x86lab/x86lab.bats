#!/usr/bin/env bats
# Each test runs one of scenarios/ in a guest with Linux's own Intel or AMD PMU driver. They are sorted by machine.
# shellcheck source=qa/lib/lab.bash
. "$BATS_TEST_DIRNAME/../lib/lab.bash"

need_new_perf() {
    [[ -x $NEW_PERF ]] || skip "there is no perf that lists its tables; make check-all takes conda-forge's if there is micromamba"
}

setup() {
    [[ -e $X86LAB/qemu ]] || skip "the x86 lab is not built; make check-all builds it on x86 Debian"
}

# skx

@test "skx, perf: five groups beside the NMI watchdog give the known rates" { lab rates; }
# bats test_tags=rare
@test "skx, eventset: five groups beside the NMI watchdog give the known rates" { lab rates ENGINE=eventset; }
# bats test_tags=rare
@test "skx, perf: multiplex 0 with 4 counters" { lab multiplex_off COUNTERS=4; }
# bats test_tags=rare
@test "skx, eventset: multiplex 0 with 4 counters" { lab multiplex_off COUNTERS=4 ENGINE=eventset; }
@test "skx, perf: changes, another tool, pause and hotplug" { lab changes; }
# bats test_tags=rare
@test "skx, eventset: changes, another tool, pause and hotplug" { lab changes ENGINE=eventset; }
# bats test_tags=rare
@test "skx: a cgroup that has visited another CPU, and a process" { lab targets; }
# bats test_tags=rare
@test "skx, descriptors: a cgroup that has visited another CPU, and a process" { lab targets ATTRIBUTION=perf; }
@test "skx: jobs have their users and CPUs, and share the energy as their cycles" { lab jobs; }
@test "skx: a user measures, and at the limit leaves the machine its turns" { lab users; }
@test "skx: nested cgroups take no counter, and short jobs and processes have their counts" { lab containers; }
# bats test_tags=rare
@test "skx: the names map with no collision, and unit masks combine" { lab names; }
# bats test_tags=rare
@test "skx: the answers, with all groups on at once" { lab answers; }
@test "skx: a filtered or broken PMU gives no value and says why, and a rare event gives 0" { lab faults; }
# bats test_tags=rare
@test "skx, perf: an event takes one counter under all its names" { lab same_event; }
# bats test_tags=rare
@test "skx, eventset: an event takes one counter under all its names" { lab same_event ENGINE=eventset; }
# bats test_tags=rare
@test "skx: the answers in pcp dstat, pcp htop, pcp atop, pmie and Prometheus's rules" { lab tools; }
# bats test_tags=rare
@test "skx: check-hardware agrees with perf" { lab hardware LOOPS=instructions,branches,flops,read,write; }
# bats test_tags=rare
@test "skx: the manual's commands" {
    need_new_perf
    lab manual
}
# bats test_tags=rare
@test "skx: the deeper answers, live and from an archive" { lab deeper; }
# bats test_tags=rare
@test "skx: the deeper answers match perf's metrics" { lab deeper_by_perf; }
# bats test_tags=rare
@test "skx: imported names and metrics, also of the uncore" {
    need_new_perf
    lab imported
}
# bats test_tags=rare
@test "a client with the agent's PID is not local, and cgroup v1 keeps the controller" { lab host_setups LAST=1; }

# zen3

# bats test_tags=rare
@test "zen3, perf: five groups beside the NMI watchdog give the known rates" { lab rates CPU=zen3; }
# bats test_tags=rare
@test "zen3, eventset: five groups beside the NMI watchdog give the known rates" { lab rates CPU=zen3 ENGINE=eventset; }
# bats test_tags=rare
@test "zen3: the answers, and every event of sysfs counts" { lab answers CPU=zen3 COUNTERS=6; }
# bats test_tags=rare
@test "zen3: check-hardware agrees with perf" { lab hardware CPU=zen3 LOOPS=instructions,branches,flops; }

# icx, Linux 6.12

# bats test_tags=rare
@test "icx, perf: multiplex 0 with 8 counters" { lab multiplex_off COUNTERS=8 CPU=icx KERNEL=6.12; }

# icx

# bats test_tags=rare
@test "icx, eventset: multiplex 0 with 8 counters" { lab multiplex_off COUNTERS=8 CPU=icx ENGINE=eventset; }
# bats test_tags=rare
@test "icx: two holds and one release leave the whole PMU to perf, and the last resumes" { lab holds CPU=icx; }
# bats test_tags=rare
@test "icx: the names map with no collision" { lab names CPU=icx; }
# bats test_tags=rare
@test "icx: the answers" { lab answers CPU=icx; }
# bats test_tags=rare
@test "icx: the deeper answers, live and from an archive" { lab deeper CPU=icx; }
# bats test_tags=rare
@test "icx: the deeper answers match perf's metrics" { lab deeper_by_perf CPU=icx; }
@test "icx: a sample of the imported metrics matches perf" {
    need_new_perf
    lab metrics CPU=icx METRICS=IPC,tma_l2_bound,Kernel_CPI,L2_Cache_Fill_BW,tma_ports_utilization,DRAM_BW_Use
}
# bats test_tags=rare
@test "icx: all imported metrics match perf" {
    need_new_perf
    lab metrics CPU=icx LAST=1
}
# bats test_tags=rare
@test "icx: the size of a day's archive" { lab archive_sizes CPU=icx; }

# spr, Linux 6.12

# bats test_tags=rare
@test "spr on 6.12: the same with clocks for running times, and top-down for each" { lab containers CPU=spr KERNEL=6.12; }
# bats test_tags=rare
@test "spr on 6.12: top-down follows a change of work" { lab phases CPU=spr KERNEL=6.12; }

# spr

@test "spr: the answers of pcp papi stat, job and top" { lab command CPU=spr; }
@test "spr: an ended job keeps its totals in a hold, a CPU that returns marks them, and a sample is small" { lab gaps CPU=spr; }
# bats test_tags=rare
@test "spr: among random upsets, with hotplug, each total is exact, or marked, or absent" { lab upsets CPU=spr; }
# bats test_tags=rare
@test "spr: slots leads the topdown events, whatever else comes and goes" { lab topdown CPU=spr; }
# bats test_tags=rare
@test "spr: the names map with no collision" { lab names CPU=spr; }
# bats test_tags=rare
@test "spr: generic events stand for presets" { lab no_presets CPU=spr; }
@test "spr: the answers, also for a cgroup and a process" { lab answers CPU=spr; }
# bats test_tags=rare
@test "spr: the config of the manual's page for one server" { lab server CPU=spr; }
@test "spr: the deeper answers, live and from an archive" { lab deeper CPU=spr; }
# bats test_tags=rare
@test "spr: the deeper answers match perf's metrics" { lab deeper_by_perf CPU=spr; }
# bats test_tags=rare
@test "spr: make demo" { lab demo CPU=spr; }
@test "spr: a switch between two cgroups takes at most 16 accesses to registers" { lab switch_cost CPU=spr; }
# bats test_tags=rare
@test "spr: the events of the page for Slurm take no turns" { lab no_turns CPU=spr; }
# bats test_tags=rare
@test "spr: top-down follows a change of work while groups take turns" { lab phases CPU=spr; }
# bats test_tags=rare
@test "spr, descriptors: the same" { lab phases CPU=spr ATTRIBUTION=perf; }
# bats test_tags=rare
@test "spr, descriptors: the same for a cgroup that switches all the time" { lab phases CPU=spr ATTRIBUTION=perf SWITCHES=1; }
# bats test_tags=rare
@test "spr, eventset: the same" { lab phases CPU=spr ENGINE=eventset; }
# bats test_tags=rare
@test "spr: check-hardware agrees with perf, and has top-down and a switch" { lab hardware CPU=spr LOOPS=instructions,branches,flops; }

# spr, short turns

@test "spr: top-down follows a change of work in a short sample" { lab phases CPU=spr TURN_MS=4 SAMPLE_SECONDS=15; }

# spr, -smp 3

# bats test_tags=rare
@test "spr: a fetch interrupts each CPU once, and a move only its own" { lab interrupts CPU=spr SMP=3; }
# bats test_tags=rare
@test "spr, eventset: a fetch interrupts each CPU once" { lab interrupts CPU=spr SMP=3 ENGINE=eventset; }
# bats test_tags=rare
@test "spr on 6.12: the same with no running times from BPF" { lab interrupts CPU=spr SMP=3 KERNEL=6.12; }

# spr, 32 of 48 CPUs

# bats test_tags=rare
@test "spr: the counts of BPF add up on many CPUs" { lab many_cpus CPU=spr SMP=48 OPTIONS=maxcpus=32 LAST=1; }

# spr-guest

# bats test_tags=rare
@test "spr-guest: top-down with no counter for slots" { lab shares CPU=spr-guest; }
# bats test_tags=rare
@test "spr-guest: the deeper answers from general counters" { lab deeper CPU=spr-guest; }
# bats test_tags=rare
@test "spr-guest: a filtered or broken PMU" { lab faults CPU=spr-guest; }

# One boot for each

# bats test_tags=rare
@test "bdx: the answers in both phases of work" { lab shares CPU=bdx; }
# bats test_tags=rare
@test "zen2: the answers in both phases of work" { lab shares CPU=zen2; }
# bats test_tags=rare
@test "gnr: the answers in both phases of work" { lab shares CPU=gnr KERNEL=6.12; }
# bats test_tags=rare
@test "gnr: the deeper answers" { lab deeper CPU=gnr KERNEL=6.12; }
# bats test_tags=rare
@test "srf: the answers in both phases of work" { lab shares CPU=srf KERNEL=6.12; }
# bats test_tags=rare
@test "mtl: the answers in both phases of work" { lab shares CPU=mtl KERNEL=6.12; }

# adl, -smp 4

# bats test_tags=rare
@test "adl: two kinds of core" { lab two_kinds CPU=adl SMP=4; }

# zen4

# bats test_tags=rare
@test "zen4: generic events stand for presets, but not loads for loads and stores" { lab no_presets CPU=zen4; }

# skx, -smp 4,sockets=2,cores=2

# bats test_tags=rare
@test "skx: energy and memory count once for each socket, also when the CPU that reads them goes offline" {
    lab uncore SMP=4,sockets=2,cores=2
}

# emr, Linux 6.12

# bats test_tags=rare
@test "emr: the answers, and every event of sysfs counts" { lab answers CPU=emr KERNEL=6.12 COUNTERS=12; }

# adl

# bats test_tags=rare
@test "adl: the answers that both kinds of core can give" { lab answers CPU=adl; }
# bats test_tags=rare
@test "adl: the deeper answers of the P cores, and imported names of both kinds" {
    need_new_perf
    lab deeper_hybrid CPU=adl
}
# bats test_tags=rare
@test "adl: a kind of core that was offline at the start leaves no count at half" { lab late_kind CPU=adl; }

# zen4, Linux 6.12

# bats test_tags=rare
@test "zen4: the answers, also for a cgroup and a process" { lab answers CPU=zen4 KERNEL=6.12; }
# bats test_tags=rare
@test "zen4: the second level" { lab deeper CPU=zen4 KERNEL=6.12; }

# zen5, Linux 6.12

# bats test_tags=rare
@test "zen5: the answers, and every event of sysfs counts" { lab answers CPU=zen5 KERNEL=6.12 COUNTERS=6; }
# bats test_tags=rare
@test "zen5: the second level" { lab deeper CPU=zen5 KERNEL=6.12; }

# skx, cgroup_no_v1=perf_event

# bats test_tags=rare
@test "the advice for cgroup v1 works" { lab host_setups OPTIONS=cgroup_no_v1=perf_event LAST=1; }
