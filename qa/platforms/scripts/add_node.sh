# shellcheck shell=bash
# Makes it a node of Kubernetes, for the guest to boot. Two images hold busybox and the workload: pause, and work.
add_packages systemd-sysv dbus containerd runc containernetworking-plugins busybox-static bpftool iproute2 procps curl jq
systemctl disable containerd
systemctl mask apt-daily{,-upgrade}.timer

mkdir -p "$WORK"/files/{bin,tmp}
cd "$WORK" || exit
cp /usr/bin/busybox /opt/workload files/bin/
ln -s busybox files/bin/sh
ln -s busybox files/bin/sleep
tar -C files -cf layer.tar .
for image in pause work; do
    jq -n --arg sum "sha256:$(sha256sum <layer.tar | cut -c1-64)" '{architecture: "amd64", os: "linux",
        config: {Env: ["PATH=/bin"], Cmd: ["sleep", "2147483647"]}, rootfs: {type: "layers", diff_ids: [$sum]}}' >$image.json
done
jq -n '[("pause", "work") | {Config: "\(.).json", RepoTags: ["localhost/\(.):1"], Layers: ["layer.tar"]}]' >manifest.json
tar -cf /opt/work.tar manifest.json pause.json work.json layer.tar
