# shellcheck shell=bash
# With SMP=2, and a sysfs tree that puts each CPU behind a PMU of its own, as big.LITTLE does.
fake_sysfs 0-1 armv8_big:0:8 armv8_little:1:9
pmcd_start

# libpfm4's table is that of the first CPU. A raw code is the user's own word, and a preset covers both.
control enable INST_RETIRED:u,TOT_INS:u,perf_raw::r0008:u
assert_equal "$(instances papi.percpu.INST_RETIRED__u)" cpu0
assert_like "$(pminfo -T papi.system.INST_RETIRED)" '*Only the armv8_big cores*'
assert_like "$(pminfo -T papi.system.TOT_INS)" '*generic events, because PAPI defines it for only some*'

count_loop 1 200000000 papi.system.{INST_RETIRED__u,TOT_INS__u,perf_raw.r0008__u}
assert_between "${COUNTED[0]}" 0 1e7
assert_near "${COUNTED[1]}" 2e8 5
assert_near "${COUNTED[2]}" 2e8 5
