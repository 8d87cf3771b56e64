# shellcheck shell=bash
# A real API server, from the folder KUBELAB, with its files under WORK. It takes fixed ports, so it needs a network of its own.
export PATH=$KUBELAB/conda/bin:$PATH KUBECONFIG=$KUBELAB/kubeconfig KUBECACHEDIR=$WORK/kubectl GOGC=400
unset https_proxy HTTPS_PROXY http_proxy HTTP_PROXY

# await SECONDS COMMAND...: kubectl is too slow in the guest to run twenty times a second.
await() {
    local end=$((SECONDS + $1))
    until "${@:2}" >/dev/null 2>&1; do
        ((SECONDS < end)) || { "${@:2}" || fail "after $1 s: ${*:2}"; return; }
        sleep "${PAUSE:-0.2}"
    done
}

# api PATH [OPTION...]: the same as kubectl get --raw, in a fraction of the time.
api() {
    curl -sSf --cacert "$KUBELAB/certificate" -H 'Authorization: Bearer lab' "https://127.0.0.1:6443$1" "${@:2}"
}

start_api() {
    etcd --data-dir "$WORK/etcd" --listen-client-urls http://127.0.0.1:2379 --advertise-client-urls http://127.0.0.1:2379 \
        --listen-peer-urls http://127.0.0.1:2380 >"$WORK/etcd.log" 2>&1 &
    kube-apiserver --etcd-servers http://127.0.0.1:2379 --bind-address 127.0.0.1 --advertise-address 10.0.0.1 \
        --endpoint-reconciler-type none --tls-cert-file "$KUBELAB/certificate" --tls-private-key-file "$KUBELAB/key" \
        --token-auth-file "$KUBELAB/tokens" --authorization-mode AlwaysAllow --service-account-issuer lab \
        --service-account-key-file "$KUBELAB/key" --service-account-signing-key-file "$KUBELAB/key" \
        --service-cluster-ip-range 10.96.0.0/24 --allow-privileged --disable-admission-plugins ServiceAccount \
        --enable-priority-and-fairness=false --watch-cache=false --kubelet-preferred-address-types Hostname >"$WORK/api.log" 2>&1 &
    await 400 api /readyz
}
