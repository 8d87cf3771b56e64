#!/usr/bin/env bats
# The rules for pods, and the dashboard over them. make check-platforms has both beside a real kubelet, with a PMU.
# bats file_tags=once
# shellcheck source=qa/e2e/helper.bash
. "$BATS_TEST_DIRNAME/helper.bash"
# shellcheck source=qa/lib/prometheus.sh
. "$SOURCE/qa/lib/prometheus.sh"
# shellcheck source=qa/lib/kubelet.sh
. "$SOURCE/qa/lib/kubelet.sh"
# shellcheck source=qa/lib/dashboard.sh
. "$SOURCE/qa/lib/dashboard.sh"

need_prometheus() {
    [[ -x $PROMETHEUS ]] || skip "there is no Prometheus; make check unpacks Debian's"
}

# bats test_tags=alone
@test "with no PMU the dashboard has CPU time, waiting, faults, switches and the neighbour by pod, and says what is missing" {
    local victim
    need_prometheus
    need_cgroups
    [[ -e $CGROUP_FOLDER/cpu.pressure ]] || skip "this kernel keeps no pressure"
    prepare_kubelet
    cp "$SOURCE/kubernetes/agent/papi.conf" "$CONFIG"
    pmcd_start
    need_no_pmu
    need_bpf
    start_pmproxy
    PROMETHEUS_ADDRESS=127.0.0.1:$((PMCD_PORT + 2))
    printf 'global: {scrape_interval: 1s, evaluation_interval: 1s}\nrule_files: [%s]\n' "$SOURCE/etc/prometheus/hwpapi.yml" |
        cat - <(sed "s/node1:44322/$PROXY/" "$SOURCE/etc/prometheus/scrape.yml") >"$WORK/prometheus.yml"
    serve prometheus "$PROMETHEUS" --config.file="$WORK/prometheus.yml" --storage.tsdb.path="$WORK/tsdb" --web.listen-address="$PROMETHEUS_ADDRESS"

    # It has ended before the first scrape.
    make_pod batch short
    add_container app
    (in_cgroup "$CONTAINER" "$BUILD/workload" faults "${CPUS[0]}" 100000)
    rmdir "$CGROUP_FOLDER/$CONTAINER"
    make_pod shop web
    add_container app
    victim=$CONTAINER
    make_pod batch hog
    add_container burn
    start_beside in_cgroup "$victim" nice -n 5 "$BUILD/workload" nops "${CPUS[0]}" 0
    start_beside in_cgroup "$CONTAINER" "$BUILD/workload" nops "${CPUS[0]}" 0

    has_lasted() { assert_between "$(promql_values instance:papi_scraped:seconds)" 14 1000; }
    WAIT_SECONDS=40 eventually has_lasted
    ask_dashboard "$PROXY" shop web >"$WORK/panels"
    assert_equal "$(empty_panels "$WORK/panels")" \
        "$(jq -r '[.panels[] | select(.fieldConfig.defaults.noValue // "" | contains("needs a PMU")).title] | join("; ")' "$SOURCE/etc/grafana/hwpapi.json")"
    assert_like "$(panel "$WORK/panels" 'What is missing' .metric.missing)" 'IPC, top-down, misses and power: the node has no PMU, *none.'
    assert_equal "$(panel "$WORK/panels" 'Likely noisy neighbours' '.metric | "\(.namespace)/\(.pod_name) \(.of)"')" 'batch/hog cpu'
    assert_between "$(panel "$WORK/panels" 'Waiting for a CPU by container' 'select(.metric.container_name == "app").value[1]')" 0.5 1
    assert_between "$(promql_values 'sum(pod:papi_cpus:rate5m{pod_name=~"web|hog"})')" 0.5 1
    assert_near "$(promql_values 'pod:papi_faults:rate5m{pod_name="short"} * on (instance) instance:papi_window:seconds' $((EPOCHSECONDS - 1)))" 100000 1
    assert_equal "$(promql 'papi_cgroup_perf_PAGE_FAULTS{container_name="burn"}' | jq -r '.[].metric | keys | join(" ")')" \
        '__name__ container container_name event instance job namespace pod pod_name'
}

# series NAME LABELS VALUES: one a minute, in promtool's notation.
series() {
    printf '    - series: %s{job="pmdapapi", %s}\n      values: %s\n' "$@" >>"$WORK/series"
}

# container NODE_LABELS POD ID VALUES: those are its page faults.
container() {
    local name
    for name in papi_cgroup_perf_PAGE_FAULTS papi_attached_cgroup_elapsed; do
        series $name "$1, namespace=\"shop\", pod_name=\"$2\", container_name=\"app\", container=\"$3\"" "$4"
    done
}

# bats test_tags=beside
@test "the rules have a short container whole, a true rate or none after a restart, and no burst for a new Prometheus" {
    local a='instance="a"' old='instance="b", started="1"' new='instance="b", started="2"' c='instance="c"' d='instance="d"'
    need_prometheus
    series papi_control_uptime "$a" 0+60e9x30
    container "$a" steady 1 0+600x30
    container "$a" short 2 '_x26 3000 3000 stale'
    container "$a" earlier 3 '_x22 3000 3000 stale'
    container "$a" crash 4 '_x24 300 900 900 stale'
    container "$a" crash 5 '_x29 600 900'

    # The agent's pod is away for a minute.
    series papi_control_uptime "$old" '0+60e9x26 stale'
    series papi_persocket_energy_package "$old" '0+6000x26 stale'
    container "$old" steady 1 '0+600x26 stale'
    series papi_control_uptime "$new" '_x28 10e9+60e9x2'
    series papi_persocket_energy_package "$new" '_x28 1000+6000x2'
    container "$new" steady 1 '_x28 100+600x2'

    # On a host the series go on. This container was idle, so its total does not fall.
    series papi_control_uptime "$c" '0+60e9x27 10e9+60e9x2'
    container "$c" woken 1 '50x27 100+600x2'

    # The first scrape of an agent that has run for a day.
    series papi_control_uptime "$d" '_x28 86400e9+60e9x2'
    container "$d" steady 1 '_x28 864000+600x2'

    assert_rules "$(near 'pod:papi_faults:rate5m{instance="a", pod_name="steady"}' 10 0.1)" \
        "$(near 'pod:papi_faults:rate5m{pod_name="short"}' 10 0.1)" 'absent(pod:papi_faults:rate5m{pod_name="earlier"})' \
        "$(near 'pod:papi_faults:rate5m{pod_name="crash"}' 3 0.1)" \
        "$(near 'pod:papi_faults:rate5m{instance="b"}' 10 0.1)" "$(near 'sum(socket:papi_package_joules:rate5m)' 100 0.1)" \
        'absent(pod:papi_faults:rate5m{instance=~"c|d"})'
}

# bats test_tags=beside
@test "a new agent's rates are true though its counters began before its uptime, and none come from a scrape during its start" {
    local a='instance="a", started="1"' b='instance="b", started="1"' name
    local pod="$a"', namespace="shop", pod_name="web", container_name="app", container="1"'
    need_prometheus
    # The node's counters are 20 s ahead, and the container's 10 s.
    series papi_control_uptime "$a" '_x28 10e9+60e9x2'
    for name in energy_package memory_read_bytes memory_write_bytes; do
        series papi_persocket_$name "$a, event=\"$name\"" '_x28 3000+6000x2'
        series papi_system_$name "$a, event=\"$name\"" '_x28 3000+6000x2'
    done
    series papi_attached_cgroup_elapsed "$pod" '_x28 20e9+60e9x2'
    series papi_cgroup_perf_PAGE_FAULTS "$pod" '_x28 200+600x2'

    series papi_control_uptime "$b" '_x28 0 50e9 110e9'
    series papi_persocket_energy_package "$b" '_x29 5500 11500'
    series papi_system_energy_package "$b" '_x29 5500 11500'

    assert_rules "$(near 'socket:papi_package_joules:rate5m{instance="a"}' 100 0.1)" "$(near socket:papi_memory_bytes:rate5m 100 0.1)" \
        "$(near 'instance:papi_counts:rate5m{instance="a"}' 100 0.1)" "$(near pod:papi_faults:rate5m 10 0.1)" \
        'absent({__name__=~"socket:.+|instance:papi_counts:rate5m", instance="b"})'
}
