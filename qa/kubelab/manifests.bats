#!/usr/bin/env bats
# What is under kubernetes/, with no node.
bats_require_minimum_version 1.5.0
SOURCE=$(cd "$BATS_TEST_DIRNAME/../.." && pwd)
export KUBELAB=${KUBELAB:-$SOURCE/build/kubelab}
# shellcheck source=qa/lib/checks.sh
. "$SOURCE/qa/lib/checks.sh"

setup() {
    [[ -e $KUBELAB/kubeconfig ]] || skip "Kubernetes comes from conda-forge, which takes an x86 machine and micromamba"
}

# as_json FILE: kubectl reads only what has a kind.
as_json() {
    { grep -q '^kind:' "$1" || printf 'apiVersion: none/v1\nkind: None\nmetadata: {name: none}\n'; } | cat - "$1" |
        "$KUBELAB/conda/bin/kubectl" label --local -f - -o json none=none
}

@test "each kustomization passes a real API server's strict validation, and a misspelt field does not" {
    local folders
    unshare --net --pid --fork true || skip "this user can make no namespaces"
    mapfile -t folders < <(find "$SOURCE/kubernetes" -name kustomization.yaml -printf '%h\n')
    cp -r "$SOURCE/kubernetes/agent" "$BATS_TEST_TMPDIR/"
    sed -i 's/readOnlyRootFilesystem/readOnlyRootFileSystem/' "$BATS_TEST_TMPDIR/agent/daemonset.yaml"
    run ! "$BATS_TEST_DIRNAME/validate" "${folders[@]}" "$BATS_TEST_TMPDIR/agent" 3>&-
    assert_equal "$(grep -cx 'pod/pmdapapi created (server dry run)' <<<"$output")" 3
    assert_like "$output" '*unknown field*readOnlyRootFileSystem*'
}

@test "the PodMonitor selects the DaemonSet's port, and drops the same labels as both scrape configs" {
    local monitor pod file
    monitor=$(as_json "$SOURCE/kubernetes/podmonitor.yaml" | jq .spec) pod=$(as_json "$SOURCE/kubernetes/agent/daemonset.yaml" | jq .spec.template)
    assert_equal "$(jq -c '[.selector.matchLabels, .podMetricsEndpoints[].port]' <<<"$monitor")" \
        "$(jq -c '[.metadata.labels, .spec.containers[].ports[]?.name]' <<<"$pod")"
    for file in kubernetes etc/prometheus; do
        assert_equal "$(as_json "$SOURCE/$file/scrape.yml" | jq -cS '.scrape_configs[].metric_relabel_configs' | sed 's/_l/L/g')" \
            "$(jq -cS '.podMetricsEndpoints[].metricRelabelings' <<<"$monitor")"
    done
}

@test "a host's scrape asks for all that the DaemonSet's does" {
    assert_like "$(as_json "$SOURCE/etc/prometheus/scrape.yml" | jq -r '.scrape_configs[].params.names[]')" \
        "$(grep -o 'papi\.[a-z_.,]*' "$SOURCE/kubernetes/image/nginx.conf" | paste -sd,),*"
}
