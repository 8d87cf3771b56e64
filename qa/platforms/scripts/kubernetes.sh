# shellcheck shell=bash
# In the x86 lab: from kubectl apply to the dashboard's queries, beside a real kubelet.
KUBELAB=/opt/kubelab PROMETHEUS_ADDRESS=127.0.0.1:9090
# shellcheck source=qa/kubelab/node.sh
. "$SOURCE/qa/kubelab/node.sh"
# shellcheck source=qa/kubelab/agent.sh
. "$SOURCE/qa/kubelab/agent.sh"
# shellcheck source=qa/lib/dashboard.sh
. "$SOURCE/qa/lib/dashboard.sh"

# The longest that a kubelet can run in this namespace: with its UID, it has to fit in the name of one folder.
LONG=$(printf 'n%.0s' {1..213}) TOO_LONG=$(printf 'n%.0s' {1..253}) LONG_CONTAINER=$(printf 'c%.0s' {1..63})

# container NAME COMMAND [MORE]
container() {
    echo "{name: $1, image: 'localhost/work:1', imagePullPolicy: Never, command: [sh, -c, '$2']${3:+, $3}}"
}

# pod NAME SPEC
pod() {
    printf -- '---\n{apiVersion: v1, kind: Pod, metadata: {name: %s, namespace: shop}, spec: {nodeName: node1, terminationGracePeriodSeconds: 1, %s}}\n' "$@"
}

# The pod's status gets the seconds that it ran. Its CPU time would also have the runtime's work to set it up.
faults() {
    echo "exec busybox time -f %e -o /dev/termination-log workload faults 0 $1"
}

# faults_of POD CONTAINER: of each of its runs, also those that have gone.
faults_of() {
    promql_values "max_over_time(papi_cgroup_perf_PAGE_FAULTS{namespace=\"shop\", pod_name=\"$1\", container_name=\"$2\"}[1h])"
}

# assert_faults POD CONTAINER COUNT: beyond those of a container that makes none.
assert_faults() {
    assert_near $(($(faults_of "$1" "$2") - START_FAULTS)) "$3" 1
}

is_over() {
    [[ $(api "/api/v1/namespaces/shop/pods/$1" | jq -r .status.phase) == Succeeded ]]
}

start_prometheus() {
    printf 'global: {evaluation_interval: 10s}\nrule_files: [%s]\n' "$SOURCE/etc/prometheus/hwpapi.yml" >"$WORK/prometheus.yml"
    sed "s/30s/10s/; s|- role: pod|&\n        kubeconfig_file: $KUBECONFIG|" "$SOURCE/kubernetes/scrape.yml" >>"$WORK/prometheus.yml"
    prometheus --config.file="$WORK/prometheus.yml" --storage.tsdb.path="$WORK/tsdb" --web.listen-address=$PROMETHEUS_ADDRESS \
        >"$WORK/prometheus.log" 2>&1 &
}

has_series() {
    [[ $(promql "$1") == *value* ]]
}

check_known_counts() {
    local name
    kubectl create namespace shop
    {
        pod known "restartPolicy: Never, containers: [$(container app "$(faults 400000)")]"
        pod none "restartPolicy: Never, containers: [$(container app "$(faults 0)")]"
    } | kubectl apply -f -
    for name in known none; do await 300 is_over $name; done
    sleep 25
    START_FAULTS=$(faults_of none app)
    assert_near "$(faults_of known app)" 400000 1
    assert_near "$(promql_values 'pod:papi_ipc:ratio_rate5m{pod_name="known"}')" 1.5 3
    assert_near "$(promql_values 'pod:papi_faults:rate5m{pod_name="known"} * on (instance) instance:papi_window:seconds')" \
        "$(promql_values 'sum(papi_cgroup_perf_PAGE_FAULTS{pod_name="known"})')" 0.1
    figure "$DRIVER: $(faults_of known app) faults for a known 400000, of which the runtime makes $START_FAULTS;" \
        "IPC $(promql_values 'pod:papi_ipc:ratio_rate5m{pod_name="known"}')"
}

check_odd_pods() {
    local name count runs seconds
    pod static "restartPolicy: Never, containers: [$(container app "$(faults 70000)")]" >/run/manifests/static.yaml
    {
        pod init "restartPolicy: Never, initContainers: [$(container setup "$(faults 60000)")], containers: [$(container app "$(faults 80000)")]"
        pod crash "containers: [$(container app 'workload faults 0 90000 && exit 1')]"
        pod "$LONG" "restartPolicy: Never, containers: [$(container app "$(faults 50000)"), $(container "$LONG_CONTAINER" "$(faults 100000)")]"
        pod "$TOO_LONG" "containers: [$(container app 'sleep 1')]"
    } | kubectl apply -f - >/dev/null
    for name in init "$LONG" static-node1; do await 400 is_over "$name"; done
    await 400 has_series 'count(max_over_time(papi_cgroup_perf_PAGE_FAULTS{pod_name="crash", container_name="app"}[1h]) > 90000) >= 3'
    kubectl -n shop delete pod crash "$TOO_LONG" >/dev/null

    # By itself, so that it is over in a second even here.
    pod short "restartPolicy: Never, containers: [$(container app "$(faults 10000)")]" | kubectl apply -f -
    await 300 is_over short
    seconds=$(api /api/v1/namespaces/shop/pods/short | jq -r '.status.containerStatuses[0].state.terminated.message')
    assert_between "$seconds" 0 0.99
    kubectl -n shop delete pod short
    sleep 25
    assert_near $(($(faults_of short app) - START_FAULTS)) 10000 3
    assert_faults init setup 60000
    assert_faults init app 80000
    assert_faults static-node1 app 70000
    assert_faults "$LONG" app 50000
    assert_faults "$LONG" "$LONG_CONTAINER" 100000
    read -ra runs <<<"$(faults_of crash app)"
    for count in "${runs[@]}"; do assert_near $((count - START_FAULTS)) 90000 1; done

    # No container lacks a name, or has had two series.
    assert_equal "$(promql 'max_over_time(papi_attached_cgroup_elapsed{container_name=""}[1h])')" '[]'
    assert_equal "$(promql 'count by (container) (max_over_time(papi_attached_cgroup_elapsed[1h])) > 1')" '[]'
    for name in known init short static-node1 crash "$LONG"; do assert_like "$(faults_of "$name" POD)" '+([0-9])'; done

    # The kubelet itself cannot run the longest name that the API takes.
    grep -q "$TOO_LONG.*file name too long" "$WORK/kubelet.log"
    assert_equal "$(promql "count_over_time({pod_name=\"$TOO_LONG\"}[1h])")" '[]'
    figure "$DRIVER: a pod of $seconds s has $(($(faults_of short app) - START_FAULTS)) of its 10000 faults," \
        "and the runs of a crash loop ${runs[*]} of 90000"
}

# It wants a whole CPU, and its limit gives it a fifth.
start_steady_pod() {
    pod web "containers: [$(container app 'exec workload instructions 1 1000000000000000' 'resources: {limits: {cpu: 200m}}')]" |
        kubectl apply -f -
    await 300 has_series 'papi_cgroup_perf_TASK_CLOCK{pod_name="web", container_name="app"} > 6e9'
}

check_command() {
    cd "$WORK" || return
    ln -s "$SOURCE/kubernetes" .
    run_commands kubernetes "$SOURCE/docs/kubernetes.md"
    assert_like "$(<"$WORK/transcript")" '* 1.[45][0-9]  shop/web/app*Counts for shop/web/app, *throttled by*Counts for 2 containers of shop/web *'
    assert_like "$(in_agent pcp papi top -s 1)" '*outside this PID namespace*hostPID*'
    assert_like "$(in_agent pcp papi hot -G shop/web 1 || true)" '*this takes hostPID*'
}

check_profiling() {
    run_commands profiling "$SOURCE/docs/kubernetes.md"
    assert_like "$(<"$WORK/transcript")" '*cpu-clock of shop/web, */bin/workload, in shop/web/app*'
    assert_like "$(in_agent pcp papi top -s 1)" '* workload*'
}

check_dashboard() {
    ask_dashboard node1 shop web >"$WORK/panels"
    assert_like "$(empty_panels "$WORK/panels")" 'What is missing?(; Likely noisy neighbours)'
    assert_near "$(panel "$WORK/panels" 'Instructions per cycle of the pod' '.value[1]')" 1.5 3
    assert_near "$(panel "$WORK/panels" 'Top-down of the pod' 'select(.metric.share == "backend_bound").value[1]')" 0.3 10
    assert_near "$(panel "$WORK/panels" 'Power of the CPU packages' '.value[1]')" 100 5
    assert_between "$(panel "$WORK/panels" 'Estimated power of the pod' '.value[1]')" 0.1 50
    assert_between "$(panel "$WORK/panels" 'Throttling by container' 'select(.metric.container_name == "app").value[1]')" 0.01 0.85
}

# assert_always QUERY SINCE LOW HIGH: at each second since then.
assert_always() {
    local range
    read -ra range < <(curl -sSf $PROMETHEUS_ADDRESS/api/v1/query_range --data-urlencode "query=$1" -d "start=$2&end=$EPOCHSECONDS&step=1" |
        jq -r '[.data.result[].values[][1] | tonumber] | "\(min) \(max)"')
    figure "$DRIVER: across the restart, $1 is ${range[0]} to ${range[1]}"
    assert_between "${range[0]}" "$3" "$4"
    assert_between "${range[1]}" "$3" "$4"
}

check_restart() {
    local before since=$EPOCHSECONDS web='{pod_name="web", container_name="app"}'
    local used=papi_cgroup_perf_TASK_CLOCK$web
    before=$(promql papi_control_uptime | jq -r '.[].metric.started')
    kubectl -n pmdapapi delete pod --all
    await 400 has_series "papi_control_uptime{started!=\"$before\"} > 70e9"
    # Prometheus dates a scrape by its start, and here it takes seconds. So its own clock is asked only over scrape.yml's interval.
    assert_always "irate(${used}[5m]) / ignoring (event) irate(papi_attached_cgroup_elapsed${web}[5m])" $since 0.18 0.22
    assert_always "($used - $used offset 30s) / (timestamp($used) - timestamp($used offset 30s)) / 1e9" $since 0.18 0.22
    assert_always "pod:papi_cpus:rate5m{pod_name=\"web\"} and on (instance) instance:papi_window:seconds{started!=\"$before\"}" $since 0.18 0.22
    assert_always 'pod:papi_ipc:ratio_rate5m{pod_name="web"}' $since 1.455 1.545
    assert_always 'sum(socket:papi_package_joules:rate5m)' $since 95 105
    assert_always 'instance:papi_counts:rate5m{counter="energy_package"}' $since 95 105
    assert_equal "$(promql 'resets({__name__="papi_cgroup_perf_TASK_CLOCK"}[1h]) > 0')" '[]'
}

start_node /opt/work.tar /opt/pmdapapi.tar
IN_KERNEL=$(in_kernel)
install_agent agent
start_prometheus
await 200 has_series papi_attached_cgroup_elapsed
check_privileges
check_port
check_known_counts
check_odd_pods
start_steady_pod
check_command
check_dashboard
check_restart
if [[ $DRIVER == systemd ]]; then check_profiling; else check_lacks; fi
check_removal "$IN_KERNEL"
