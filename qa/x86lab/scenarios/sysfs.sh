# shellcheck shell=bash
# For the CPUs that no other scenario asks this of. COUNTERS is how many the CPU has.
pmcd_start
assert_every_sysfs_event_counts
assert_counters "$COUNTERS"
