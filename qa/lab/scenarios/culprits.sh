# shellcheck shell=bash
# Two processes and two cgroups that run known loops on the same CPU at the same time.
mount_cgroups
pmcd_start
control enable TOT_INS,TOT_CYC
[[ $ENGINE == eventset || -n ${ATTRIBUTION:-} ]] || uses_bpf
[[ $ENGINE == eventset ]] || control attach "$CGROUP/*"
mkdir "$CGROUP_FOLDER"/{small,large}

# Four members of each family run the loop.
start_family 1 in_cgroup small "$BUILD/workload" instructions 0 250000000
small=$FAMILY
start_family 1 in_cgroup large "$BUILD/workload" instructions 0 500000000
large=$FAMILY
control attach "$small $large"
finish_family "$small" "$large"

figure "processes of 1e9 and 2e9 instructions read $(value papi.process.TOT_INS "$small")" \
    "and $(value papi.process.TOT_INS "$large")"
assert_near "$(value papi.process.TOT_INS "$small")" 1e9 1
assert_near "$(value papi.process.TOT_INS "$large")" 2e9 1
if [[ $ENGINE == perf ]]; then
    figure "their cgroups read $(value papi.cgroup.TOT_INS "$CGROUP/small") and $(value papi.cgroup.TOT_INS "$CGROUP/large")"
    assert_near "$(value papi.cgroup.TOT_INS "$CGROUP/small")" 1e9 1
    assert_near "$(value papi.cgroup.TOT_INS "$CGROUP/large")" 2e9 1
fi
