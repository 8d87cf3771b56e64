# shellcheck shell=bash
# For the scripts that change the system's PCP, in the sandbox or in a container of qa/platforms.
# shellcheck source=qa/lib/manual.sh
. "$SOURCE/qa/lib/manual.sh"
PATH=$PATH:/usr/local/bin:/usr/lib/pcp/bin

# copy_source FOLDER: the files as they are now, committed or not.
copy_source() {
    mkdir -p "$1"
    tar c -C "$SOURCE" --exclude=./build --exclude=./.git . | tar x -C "$1" --no-same-owner
}

assert_serves() {
    local before
    pmcd_wait -t 10
    control enable page-faults
    before=$(kernel_count pgfault)
    count_during papi.system.perf.PAGE.FAULTS -- "$BUILD/workload" faults 0 10000
    assert_between "${COUNTED[0]}" 10000 $(($(kernel_count pgfault) - before))
}

is_installed() {
    pminfo -f papi.available.version | grep ' value ' && ! pgrep -f './Install$'
}

# pmcd's rc script runs Install in the background, if it finds the mark .NeedInstall.
wait_for_install() {
    WAIT_SECONDS=20 eventually is_installed
}

# assert_has_extras [CONFIG]: each tool finds them with no option. The installed config, or that one, passes --check.
assert_has_extras() {
    pmdapapi --check ${1:+-c "$1"} >/dev/null
    assert_like "$(man pmdapapi)" '*papi.control.enable*'
    assert_like "$(man pcp-papi)" '*pcp papi stat*'
    assert_like "$(pcp papi stat -e page-faults -- "$BUILD/workload" faults 0 10000 2>&1)" '* 10??? +( )page-faults *'
    assert_like "$(bash -c '. /etc/bash_completion.d/pcp-papi; complete -p pcp')" '*_pcp_papi*'
    [[ -x /var/lib/pcp/pmdas/hwpapi/etc/slurm/prolog ]]
    assert_like "$(pminfo papi.derived)" '*papi.derived.percpu.ipc*'
    assert_like "$(pmrep -s1 :papi-stat)" '*IPC*'
    assert_like "$(pmieconf -f "$WORK/rules" rules)" '*hwpapi.low_ipc*'
    assert_like "$(pmlogconf -s /var/lib/pcp/config/pmlogconf/hwpapi/counters 2>&1)" '*hwpapi/counters:y*'
    assert_like "$(pmlogconf -s /var/lib/pcp/config/pmlogconf/hwpapi/processes 2>&1)" '*hwpapi/processes:n*'
    [[ -e /etc/pcp/dstat/hwpapi && -e /etc/pcp/htop/meters/hwpapi && -e /var/lib/pcp/pmdas/hwpapi/etc/prometheus/hwpapi.yml ]]
    [[ -e /var/lib/pcp/config/pmchart/PAPI.Overview && -e /var/lib/pcp/config/pmlogrewrite/hwpapi.conf ]]
}

# assert_leaves_only FILE...: of those that written_files lists.
assert_leaves_only() {
    assert_like "$(pminfo papi 2>&1)" '*Unknown metric name*'
    assert_counts pmcd.numagents
    [[ ! -e /run/pcp/hwpapi.state ]]
    assert_equal "$(written_files | grep -i papi | sort | xargs)" "$*"
    assert_equal "$(grep -rlw -e papi -e hwpapi /etc/pcp/pmcd /var/lib/pcp/pmns)" ''
}
