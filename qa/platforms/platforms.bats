#!/usr/bin/env bats
# Kubernetes, Debian 13 and sid, from nothing. For each, a test builds on the folders that the earlier ones have left.
SOURCE=$(cd "$BATS_TEST_DIRNAME/../.." && pwd)
: "${PLATFORMS:=$SOURCE/build/platforms}" "${X86LAB:=$SOURCE/build/x86lab}" "${KUBELAB:=$SOURCE/build/kubelab}" "${BUILD:=$SOURCE/build}"
FIRST_PACKAGE=18e598a

setup() {
    ((EUID == 0)) || skip "containers take root"
    command -v mmdebstrap >/dev/null || skip "this is not Debian"
}

# boot ROOT SCRIPT: runs one of scripts/ there, and prints its figures.
boot() {
    local status=0
    "$BATS_TEST_DIRNAME/boot" "$PLATFORMS/$1" /source/qa/platforms/inside "$2" >"$PLATFORMS/$1.$2.log" 2>&1 3>&- || status=$?
    tail -n 60 "$PLATFORMS/$1.$2.log"
    sed -n 's/^figure:/#/p' "$PLATFORMS/$1.$2.log" >&3
    return $status
}

# in_guest SCRIPT NAME SETTING...: the same in the x86 lab.
in_guest() {
    "$SOURCE/qa/x86lab/run" "$BATS_TEST_DIRNAME/scripts/$1.sh" "${@:3}" | tee "$PLATFORMS/$2.$1.log"
    ((PIPESTATUS[0] == 0))
    sed -n 's/^figure:/# emulated PMU,/p' "$PLATFORMS/$2.$1.log" >&3
}

# SUITE.checkout is where the agent is built. SUITE.server gets only its packages.
demo() {
    "$BATS_TEST_DIRNAME/root" "$1" "$PLATFORMS/$1.server"
    rm -rf "${PLATFORMS:?}/$1.checkout"
    cp -a "$PLATFORMS/$1.server" "$PLATFORMS/$1.checkout"
    boot "$1.checkout" demo
}

readme() {
    boot "$1.checkout" add_systemd
    boot "$1.checkout" readme
}

package() {
    git -C "$SOURCE" archive --prefix=first/ $FIRST_PACKAGE | tar x -C "$PLATFORMS/$1.checkout/root"
    boot "$1.checkout" build_packages
    cp -r "$PLATFORMS/$1.checkout/opt/." "$PLATFORMS/$1.server/opt/"
    boot "$1.server" add_systemd
    boot "$1.server" package
}

cluster() {
    [[ -e $X86LAB/qemu ]] || skip "the x86 lab needs an x86 machine"
    boot "$1.server" add_cluster
    in_guest cluster "$1" CPU=zen3 KERNEL=6.12 ROOT="$PLATFORMS/$1.server"
}

need_kubelab() {
    [[ -e $X86LAB/qemu && -e $KUBELAB/kubeconfig ]] || skip "a node of Kubernetes needs an x86 machine, and micromamba"
}

node() {
    need_kubelab
    "$BATS_TEST_DIRNAME/root" trixie "$PLATFORMS/node"
    "$SOURCE/kubernetes/build-image" "$PLATFORMS/pmdapapi.tar" >"$PLATFORMS/image.log" 2>&1 || { tail -n 60 "$PLATFORMS/image.log" && false; }
    cp "$PLATFORMS/pmdapapi.tar" "$PLATFORMS/node/opt/"
    cp "$BUILD/workload_static" "$PLATFORMS/node/opt/workload"
    cp -r "$KUBELAB" "$PLATFORMS/node/opt/kubelab"
    boot node add_node
}

# kubernetes DRIVER KERNEL CPU
kubernetes() {
    need_kubelab
    in_guest kubernetes "$1" CPU="$3" KERNEL="$2" DRIVER="$1" ROOT="$PLATFORMS/node"
}

@test "Kubernetes: the image builds from Debian's packages" { node; }
@test "Kubernetes: the image's pmproxy does not grow with scrapes, also if they are cut short" {
    need_kubelab
    "$SOURCE/qa/kubelab/scrapes" "$PLATFORMS/pmdapapi.tar" 3>&- | tee "$PLATFORMS/scrapes.log"
    ((PIPESTATUS[0] == 0))
    sed -n 's/^figure:/#/p' "$PLATFORMS/scrapes.log" >&3
}

@test "Kubernetes: from kubectl apply to the dashboard, with the cgroupfs driver" { kubernetes cgroupfs 6.1 skx; }
@test "Kubernetes: from kubectl apply to the dashboard, with the systemd driver" { kubernetes systemd 6.12 spr; }

@test "Debian 13: make demo, with no systemd" { demo trixie; }
@test "Debian 13: make demo, Install and the manual's commands, under systemd" { readme trixie; }
@test "Debian 13: the package upgrades the first one, restarts, and is removed and purged" { package trixie; }
@test "Debian 13: Slurm's jobs on two nodes, a Podman container and a template service" { cluster trixie; }
@test "Debian 13: make check, beside the installed agent" { boot trixie.checkout check; }

@test "sid: make demo, with no systemd" { demo sid; }
@test "sid: make demo, Install and the manual's commands, under systemd" { readme sid; }
@test "sid: the package upgrades the first one, restarts, and is removed and purged" { package sid; }
@test "sid: Slurm's jobs on two nodes, a Podman container and a template service" { cluster sid; }
@test "sid: make check, beside the installed agent" { boot sid.checkout check; }
