# shellcheck shell=bash
# In a guest of the x86 lab: a node with containerd and a network for its pods. DRIVER is cgroupfs or systemd.
# shellcheck source=qa/kubelab/api.sh
. "$SOURCE/qa/kubelab/api.sh"
PAUSE=3

# The guest's root is an overlay already, and containerd cannot lay another on that.
prepare_node() {
    local folder
    for folder in /var/lib/{containerd,kubelet} /var/log "$WORK"; do
        mkdir -p "$folder"
        mount -t tmpfs tmpfs "$folder"
    done
    mkdir -p /var/log/{pods,containers} /run/manifests /etc/cni/net.d
    mount --make-rshared /
    ip address add 10.0.0.1/32 dev lo
    echo '127.0.0.1 localhost node1' >/etc/hosts
    : >/etc/resolv.conf
    echo '{"cniVersion": "0.4.0", "name": "lab", "type": "ptp", "ipam": {"type": "host-local", "subnet": "10.1.0.0/24",
        "routes": [{"dst": "0.0.0.0/0"}]}}' >/etc/cni/net.d/lab.conf
}

# start_runtime IMAGE_FILE...
start_runtime() {
    local file is_systemd=false
    [[ $DRIVER != systemd ]] || is_systemd=true
    cat >"$WORK/containerd.toml" <<CONFIG
version = 2
disabled_plugins = [$(printf '"io.containerd.snapshotter.v1.%s", ' aufs btrfs zfs devmapper)]
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "localhost/pause:1"
disable_apparmor = true
cni.bin_dir = "/usr/lib/cni"
[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
runtime_type = "io.containerd.runc.v2"
options = {SystemdCgroup = $is_systemd}
CONFIG
    containerd -c "$WORK/containerd.toml" >"$WORK/containerd.log" 2>&1 &
    await 120 test -S /run/containerd/containerd.sock
    for file; do ctr -n k8s.io images import "$file" >/dev/null; done
}

start_kubelet() {
    cat >"$WORK/kubelet.yaml" <<CONFIG
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
staticPodPath: /run/manifests
cgroupDriver: $DRIVER
address: 127.0.0.1
tlsCertFile: $KUBELAB/certificate
tlsPrivateKeyFile: $KUBELAB/key
authentication: {anonymous: {enabled: true}, webhook: {enabled: false}}
authorization: {mode: AlwaysAllow}
resolvConf: ""
makeIPTablesUtilChains: false
localStorageCapacityIsolation: false
evictionHard: {memory.available: 10Mi}
runtimeRequestTimeout: 10m
CONFIG
    kubelet --config "$WORK/kubelet.yaml" --kubeconfig "$KUBECONFIG" --hostname-override node1 --node-ip 10.0.0.1 >"$WORK/kubelet.log" 2>&1 &
}

# start_node IMAGE_FILE...
start_node() {
    prepare_node
    start_api
    start_runtime "$@"
    start_kubelet
    kube-controller-manager --kubeconfig "$KUBECONFIG" --leader-elect=false --secure-port 0 --controllers daemonset,garbagecollector \
        >"$WORK/controllers.log" 2>&1 &
    kube-scheduler --kubeconfig "$KUBECONFIG" --leader-elect=false --secure-port 0 >"$WORK/scheduler.log" 2>&1 &
}
