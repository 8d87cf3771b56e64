# shellcheck shell=bash
# Cgroups and folders of logs as a kubelet lays them out, below the test's cgroup. qa/kubelab has a real one.

# Only the agent and papi_on_node see the folders.
prepare_kubelet() {
    mkdir -p "$WORK"/kubelet/{pods,containers}
    add_prelude "[[ -n \${ON_NODE:-} ]] || ON_NODE=1 exec unshare --mount bash \$0
        mount --bind $WORK/kubelet /var/log"
}

on_node() {
    # shellcheck disable=SC2016 # for that shell
    unshare --mount sh -c 'mount --bind "$0" /var/log && exec "$@"' "$WORK/kubelet" "$@"
}

papi_on_node() {
    on_node "$BUILD/pcp-papi" "$@"
}

# make_pod NAMESPACE NAME [UID]: for DRIVER, which is cgroupfs or systemd. It sets POD to the cgroup, and CONTAINER to its sandbox's.
make_pod() {
    local uid=${3:-$(</proc/sys/kernel/random/uuid)}
    POD=kubepods/burstable/pod$uid POD_LOGS=$WORK/kubelet/pods/$1_$2_$uid LINK_START=$2_$1_
    [[ ${DRIVER:-} != systemd ]] || POD=kubepods.slice/kubepods-burstable.slice/kubepods-burstable-pod${uid//-/_}.slice
    mkdir -p "$POD_LOGS" "$CGROUP_FOLDER/$POD"
    make_cgroup_in_pod
}

make_cgroup_in_pod() {
    local first last
    read -r first </proc/sys/kernel/random/uuid
    read -r last </proc/sys/kernel/random/uuid
    CONTAINER_ID=${first//-/}${last//-/} CONTAINER=$POD/${first//-/}${last//-/}
    [[ ${DRIVER:-} != systemd ]] || CONTAINER=$POD/cri-containerd-$CONTAINER_ID.scope
    mkdir "$CGROUP_FOLDER/$CONTAINER"
}

# start_container NAME [RESTARTS]: in the last pod, with no link yet. It sets CONTAINER and CONTAINER_ID.
start_container() {
    CONTAINER_NAME=$1 CONTAINER_LOG=$POD_LOGS/$1/${2:-0}.log
    mkdir -p "$POD_LOGS/$1"
    : >"$CONTAINER_LOG"
    make_cgroup_in_pod
}

link_container() {
    local name=$LINK_START$CONTAINER_NAME-$CONTAINER_ID
    ln -sf "/var/log${CONTAINER_LOG#"$WORK/kubelet"}" "$WORK/kubelet/containers/${name:0:251}.log"
}

add_container() {
    start_container "$@"
    link_container
}
