#!/usr/bin/env bats
# Globs with /**/, and the cgroups of systemd, container runtimes and Slurm, in trees laid out as theirs are.
# bats file_tags=targets
# shellcheck source=qa/e2e/helper.bash
. "$BATS_TEST_DIRNAME/helper.bash"

ID=$(printf '0123456789abcdef%.0s' 1 2 3 4) OTHER=$(printf 'fedcba9876543210%.0s' 1 2 3 4)
UID_OF_POD=6f1c2e0a-3b4d-4c5e-8f60-7a8b9c0d1e2f
USER_MANAGER=user.slice/user-1000.slice/user@1000.service

start_counting() {
    need_cgroups
    pmcd_start
    control enable page-faults
}

# found: "PATH LABEL..." for each instance below the test's cgroup, sorted.
found() {
    labels papi.attached.cgroups | jq -r --arg top "$CGROUP/" 'select(.cgroup | startswith($top)) |
        [(.cgroup | ltrimstr($top)), .unit, .container, .pod, .job] | map(values) | join(" ")' | sort
}

# assert_finds WORD: standard input has lines "PATH LABEL...", and "PATH" for what it must leave out. All are made
# before the attach, and again after it.
assert_finds() {
    local lines
    lines=$(sort)
    make_all() { cut -d' ' -f1 <<<"$lines" | (cd "$CGROUP_FOLDER" && xargs -d'\n' mkdir -p); }
    make_all
    control attach "$1"
    diff <(grep ' ' <<<"$lines") <(found)
    control detach "$1"
    assert_equal "$(found)" ''
    find "$CGROUP_FOLDER" -mindepth 1 -depth -type d -delete
    control attach "${1^^}"
    assert_value papi.control.attach "$1"
    make_all
    diff <(grep ' ' <<<"$lines") <(found)
}

@test "services are systemd's units and their instances, and nothing inside another" {
    start_counting
    assert_finds services <<END
system.slice/nginx.service nginx.service
system.slice/nginx.service/worker
system.slice/systemd-udevd.service systemd-udevd.service
system.slice/systemd-udevd.service/udev
system.slice/system-getty.slice/getty@tty1.service getty@tty1.service
system.slice/system-systemd\\x2dfsck.slice/systemd-fsck@dev-sda1.service systemd-fsck@dev-sda1.service
system.slice/_cpu.service cpu.service
own.slice/own-db.slice/db.service db.service
$USER_MANAGER user@1000.service
$USER_MANAGER/app.slice/dbus.service
user.slice/user-1000.slice/session-3.scope
system.slice/boot.mount
system.slice/sshd.socket
system.slice/docker-$ID.scope/system.slice/cron.service
docker/$ID/system.slice/cron.service
lxc.payload.web/system.slice/cron.service
lxc/101/ns/system.slice/cron.service
END
}

@test "containers are those of Docker, Podman, containerd and CRI-O under both drivers, without their monitors" {
    local slice=kubepods.slice/kubepods-burstable.slice/kubepods-burstable-pod${UID_OF_POD//-/_}.slice
    local folder=kubepods/besteffort/pod$UID_OF_POD
    start_counting
    assert_finds containers <<END
system.slice/docker-$ID.scope $ID
system.slice/docker-$ID.scope/init.scope
system.slice/docker.service
system.slice/containerd.service
docker/$ID $ID
docker/buildkit
$USER_MANAGER/user.slice/docker-$ID.scope $ID
machine.slice/libpod-$ID.scope $ID
machine.slice/libpod-$ID.scope/container
machine.slice/libpod-conmon-$ID.scope
machine.slice/machine-libpod_pod_$OTHER.slice/libpod-$ID.scope $ID $OTHER
machine.slice/machine-libpod_pod_$OTHER.slice/libpod-conmon-$ID.scope
machine.slice/machine-qemu.scope
libpod_parent/libpod-$ID $ID
libpod_parent/conmon
libpod_parent/$OTHER/libpod-$ID $ID $OTHER
$USER_MANAGER/user.slice/libpod-$ID.scope $ID
$USER_MANAGER/user.slice/libpod-conmon-$ID.scope
$USER_MANAGER/user.slice/podman-pause-0123abcd.scope
system.slice/web.service/libpod-payload-$ID $ID
system.slice/web.service/runtime
system.slice/nerdctl-$ID.scope $ID
default/$ID $ID
$slice/cri-containerd-$ID.scope $ID $UID_OF_POD
$slice/docker-$ID.scope $ID $UID_OF_POD
$slice/crio-$ID.scope $ID $UID_OF_POD
$slice/crio-$ID.scope/container
$slice/crio-conmon-$ID.scope
kubepods.slice/kubepods-pod${UID_OF_POD//-/_}.slice/cri-containerd-$ID.scope $ID $UID_OF_POD
kubepods/pod$UID_OF_POD/$ID $ID $UID_OF_POD
$folder/$ID $ID $UID_OF_POD
$folder/crio-$ID $ID $UID_OF_POD
$folder/crio-conmon-$ID
system.slice/containerd.service/${slice##*/}:cri-containerd:$ID $ID $UID_OF_POD
END
}

@test "jobs are Slurm's in each of its layouts, without their steps" {
    start_counting
    assert_finds jobs <<END
system.slice/slurmstepd.scope/job_42 42
system.slice/slurmstepd.scope/job_42/step_0/user/task_0
system.slice/slurmstepd.scope/system
system.slice/node7_slurmstepd.scope/job_43 43
system.slice/node7_slurmstepd.scope/sBW1MARMVAEZ00 sBW1MARMVAEZ00
system.slice/node7_slurmstepd.scope/sBW1MARMVAEZ00/step_batch
system.slice/node7_slurmstepd.scope/system
system.slice/slurmd.service
other/job_44
lxc/101/ns/system.slice/slurmstepd.scope/job_45
$USER_MANAGER/app.slice/slurmstepd.scope/job_46
END
    (in_cgroup system.slice/slurmstepd.scope/job_42/step_0/user/task_0 "$BUILD/workload" faults "${CPUS[0]}" 100000)
    assert_near "$(value papi.cgroup.perf.PAGE.FAULTS "$CGROUP/system.slice/slurmstepd.scope/job_42")" 100000 1
    assert_refused detach "$CGROUP/system.slice/slurmstepd.scope/job_42" 'No such file' "*only through 'jobs'*"
}

@test "/**/ stands for any number of folders, and ** elsewhere is *" {
    start_counting
    mkdir -p "$CGROUP_FOLDER"/{job1,a/job2/x,a/b/c/job3,ab/x}
    control attach "$CGROUP/**/job*"
    mkdir -p "$CGROUP_FOLDER"/{d/e/job4,job1/job5}
    assert_equal "$(found | xargs)" 'a/b/c/job3 a/job2 d/e/job4 job1 job1/job5'
    control detach "$CGROUP/**/job*"
    control attach "$CGROUP/a**/x $CGROUP/d/** $CGROUP/a/b/**/"
    assert_equal "$(found | xargs)" 'a/b a/b/c a/b/c/job3 ab/x d/e'
}

@test "what a user makes in a cgroup of their own is no job and no service, whatever its name" {
    local real=system.slice/slurmstepd.scope/job_7 forged=(own/system.slice/{slurmstepd.scope/job_7,sshd.service})
    start_counting
    delegate own
    mkdir -p "$CGROUP_FOLDER/$real"
    as_user nobody mkdir -p "$CGROUP_FOLDER/${forged[0]}"
    control attach 'jobs services'
    as_user nobody mkdir -p "$CGROUP_FOLDER/${forged[1]}"
    assert_equal "$(found)" "$real 7"

    control attach "$CGROUP/own/**/job_* $CGROUP/own/*/*.service"
    assert_equal "$(found | xargs)" "${forged[*]} $real 7"
    assert_equal "$(value papi.attached.cgroup_delegated "$CGROUP/${forged[0]}") $(value papi.attached.cgroup_delegated "$CGROUP/$real")" '1 0'
    assert_equal "$(papi job --json 7 | jq -r .cgroup)" "$CGROUP/$real"
    record archive papi.cgroup papi.attached
    assert_equal "$(papi -a "$WORK/log/archive" job --json 7 | jq -r .cgroup)" "$CGROUP/$real"

    # Nor does it keep a job's hold, and so the PMU, after the job.
    control hold '/**/job_7'
    rmdir "$CGROUP_FOLDER/$real"
    eventually assert_value papi.control.hold ''
}

@test "two cgroups whose names differ only after 255 bytes each have their own count" {
    local stem
    stem=$(printf 'n%.0s' {1..300})
    start_counting
    control attach "$CGROUP/*"
    mkdir "$CGROUP_FOLDER/$stem"{1,2} 2>/dev/null || skip "this kernel takes no such name"
    eventually assert_has_number papi.cgroup.perf.PAGE.FAULTS "$CGROUP/${stem}2"
    (in_cgroup "${stem}1" "$BUILD/workload" faults "${CPUS[0]}" 20000)
    (in_cgroup "${stem}2" "$BUILD/workload" faults "${CPUS[0]}" 50000)
    assert_near "$(value papi.cgroup.perf.PAGE.FAULTS "$CGROUP/${stem}1")" 20000 2
    assert_near "$(value papi.cgroup.perf.PAGE.FAULTS "$CGROUP/${stem}2")" 50000 1
}
