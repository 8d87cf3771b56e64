#!/usr/bin/env bats
# Prometheus and Redis, through PCP's own machinery.
# bats file_tags=once,beside
# shellcheck source=qa/e2e/helper.bash
. "$BATS_TEST_DIRNAME/helper.bash"
# shellcheck source=qa/lib/prometheus.sh
. "$SOURCE/qa/lib/prometheus.sh"

# bats test_tags=targets
@test "a full scrape has the enabled counters with their labels, starts none and fills no log" {
    local counters
    need_cgroups
    mkdir "$CGROUP_FOLDER/"'a\x2d"b'
    printf '[access]\nread = all\n[start]\nevents = page-faults\nattach = %s/*\n' "$CGROUP" >"$CONFIG"
    pmcd_start
    start_pmproxy
    counters=$(open_counters)
    wc -l "$WORK"/log/*.log >"$WORK/before"
    for _ in {1..5}; do get "$PROXY/metrics" >"$WORK/scrape"; done
    assert_like "$(grep '^papi_percpu' "$WORK/scrape")" "papi_percpu_perf_PAGE_FAULTS{*cpu=\"${CPUS[0]}\"*} [0-9]*"
    [[ ! -e $CGROUP_FOLDER/cpu.pressure ]] || grep -q '^papi_attached_cgroup_waiting{.*cgroup=.*} 0$' "$WORK/scrape"
    assert_equal "$(grep -c '^papi_system' "$WORK/scrape") $(open_counters)" "1 $counters"
    wc -l "$WORK"/log/*.log | diff "$WORK/before" -
}

# Another test's agent would take its cgroup for a job.
# bats test_tags=targets,alone
@test "Prometheus scrapes pmproxy, and sees a known count" {
    local address before
    before=$(kernel_count pgfault)
    [[ -x $PROMETHEUS ]] || skip "there is no Prometheus; make check unpacks Debian's"
    need_cgroups
    mkdir -p "$CGROUP_FOLDER/"{'a\x2d"b',slurmstepd.scope/job_77}
    printf '[access]\nread = all\n[start]\nevents = page-faults\nattach = %s/a*, jobs\n' "$CGROUP" >"$CONFIG"
    pmcd_start
    start_pmproxy
    address=127.0.0.1:$((PMCD_PORT + 2))
    printf 'scrape_configs:\n- job_name: pcp\n  scrape_interval: 1s\n  static_configs:\n  - targets: ["%s"]\n' "$PROXY" \
        >"$WORK/prometheus.yml"
    serve prometheus "$PROMETHEUS" --config.file="$WORK/prometheus.yml" --storage.tsdb.path="$WORK/tsdb" \
        --web.listen-address="$address"
    (in_cgroup 'a\x2d"b' "$BUILD/workload" faults "${CPUS[0]}" 100000)

    query() { get "$address/api/v1/query" --data-urlencode "query=$1" | jq -er ".data.result[0].$2"; }
    # jq 1.6 succeeds on the empty answer of a server that is still starting, so this looks at the value.
    has_scraped() { assert_equal "$(query up 'value[1]')" 1; }
    WAIT_SECONDS=20 eventually has_scraped
    assert_near "$(query 'papi_cgroup_perf_PAGE_FAULTS{exported_job=""}' 'value[1]')" 100000 1
    assert_between "$(query "papi_percpu_perf_PAGE_FAULTS{cpu=\"${CPUS[0]}\"}" 'value[1]')" 100000 \
        $(($(kernel_count pgfault) - before))
    assert_equal "$(query 'papi_cgroup_perf_PAGE_FAULTS{exported_job=""}' metric.instname)" "$CGROUP/"'a\x2d%22b'
    # Prometheus keeps the label job for itself.
    assert_equal "$(query 'papi_cgroup_perf_PAGE_FAULTS{exported_job="77"}' metric.job)" pcp
}

@test "Prometheus's rules give known ratios from a real scrape, and alert on a slow clock and an old hold" {
    [[ -x $PROMETHEUS ]] || skip "there is no promtool; make check unpacks Debian's"
    local level pair deeper=()
    need_cgroups
    mkdir "$CGROUP_FOLDER/job"
    "${PROMETHEUS%/*}/promtool" check rules "$SOURCE/etc/prometheus/hwpapi.yml"
    define_slow_cpu
    define_deeper
    printf '[access]\nread = all\n' >>"$CONFIG"
    pmcd_start
    start_pmproxy
    control enable 'topdown2 memory_stalls frequency'
    control attach "$CGROUP/job"
    make_faults_in_job() { (in_cgroup job "$BUILD/workload" faults "${CPUS[0]}" 100000); }
    scrape_around "papi.system papi.percpu papi.event papi.control papi.cgroup" make_faults_in_job
    for level in instance cgroup; do
        for pair in fetch_{latency,bandwidth}=0.1 branch_mispredicts=0.08 machine_clears=0.02 memory_bound=0.2 core_bound=0.1 \
            heavy_operations=0.1 light_operations=0.3; do
            deeper+=("$(near "$level:papi_topdown2:ratio_rate5m{share=\"${pair%=*}\"}" "${pair#*=}" 0.1)")
        done
        for pair in l1=0.05 l2=0.08 l3=0.1 dram=0.37 store=0.04; do
            deeper+=("$(near "$level:papi_stalled:ratio_rate5m{level=\"${pair%=*}\"}" "${pair#*=}" 0.1)")
        done
    done
    assert_rules "$(near 'instance:papi_topdown:ratio_rate5m{share="retiring"}' 0.4 0.1)" \
        "$(near 'instance:papi_topdown:ratio_rate5m{share="backend_bound"}' 0.3 0.1)" \
        "${deeper[@]}" "$(near cpu:papi_frequency_hertz:ratio_rate5m 8e8 0.1)" "$(near event:papi_measured:ratio_rate5m 1 0.1)" \
        "ALERTS{alertname=\"PapiCpuThrottled\", alertstate=\"firing\", cpu=\"${CPUS[0]}\"}" \
        'absent(ALERTS{alertname!="PapiCpuThrottled"})' 'absent(instance:papi_ipc:ratio_rate5m)'

    # A day is too long to wait for, so only that series is made up, with the labels of the real one.
    sed -i '/papi_control_hold_age/ {n; s/values: .*/values: 86000+60x30/}' "$WORK/series"
    assert_rules 'ALERTS{alertname="PapiLongHold", alertstate="firing"}'
}

@test "archives of two hosts load into Redis, and pmseries tells them apart" {
    local host port
    for host in node1 node2; do
        PMCD_HOST=$host pmcd_start
        control enable page-faults
        record $host "$FAULTS" papi.percpu.perf.PAGE.FAULTS
        assert_clean_exit
    done
    port=$((PMCD_PORT + 1))
    serve redis "$(redis_server)" --bind 127.0.0.1 --port $port --dir "$WORK" --save ''
    eventually redis-cli -p $port ping >/dev/null
    printf '[redis]\nenabled = true\nservers = 127.0.0.1:%s\n[pmseries]\nenabled = true\n' $port >"$WORK/pmseries.conf"
    series() { pmseries -c "$WORK/pmseries.conf" -h 127.0.0.1 -p $port "$@"; }

    # pmseries 6.0.3 sometimes exits before all samples are in, and loading again adds the rest.
    loads_whole() {
        series --load "$WORK/log/$1"
        assert_equal "$(series "$FAULTS{hostname == \"$1\"}[samples: 5]" | awk '/\] [0-9]/ { print $NF }' | sort -n)" \
            "$(pmdumplog "$WORK/log/$1" "$FAULTS" | awk '/ value / { print $NF }')"
    }
    for host in node1 node2; do eventually loads_whole $host; done
    assert_equal "$(series "$FAULTS" | wc -l)" 2
}
