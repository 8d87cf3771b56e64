# shellcheck shell=bash
# In the x86 lab's guest, under systemd: real Slurm jobs, a Podman container and an instance of a template.
archives=/var/log/pcp/pmlogger/node1
# Slurm looks only for addresses of a kind that the machine has, and does not count 127.0.0.1.
ip address add 10.0.0.1/32 dev lo
systemctl start munge pmcd

# wait_for COMMAND...: for at most five minutes. It asks seldom, as that takes the guest's time from the daemons.
wait_for() {
    local end=$((SECONDS + 300))
    until "$@" >/dev/null 2>&1 || ((SECONDS > end)); do sleep 1; done
    "$@"
}

# cgroups_with LABEL: a line "VALUE PATH" for each attached cgroup that has the label.
cgroups_with() {
    labels papi.attached.cgroups | jq -r "select(.$1) | \"\(.$1) \(.cgroup)\""
}

faults_of() {
    value papi.cgroup.perf.PAGE.FAULTS "$1"
}

has_sluids() {
    dpkg --compare-versions "$(sinfo -V | awk '{ print $2 }')" ge 26.05
}

# submit OPTION...: prints the name by which the agent should know the job.
submit() {
    local id
    id=$(sbatch --parsable -o /dev/null "$@")
    if has_sluids; then squeue -h -j "$id" -O Sluid | xargs; else echo "$id"; fi
}

is_idle() {
    [[ $(sinfo -ho %t) == idle ]]
}

# wait_for_job_in_archive ID: until it has a sample from after the job's end, whose report it leaves in $WORK.
wait_for_job_in_archive() {
    has_ended() { pcp papi job --json -a $archives "$1" >"$WORK/report" && grep -q '"state": *"removed' "$WORK/report"; }
    wait_for has_ended "$1"
}

check_jobs() {
    local plain profiled path job faults

    # Each makes its faults, and then stays until it is told to go.
    cat >"$WORK/job" <<JOB
#!/bin/sh
sed -n 's/^0:://; s|/step_.*||p' /proc/self/cgroup >/tmp/cgroup.\$1
/opt/workload faults \$2 \$1
touch /tmp/done.\$1
read -r _ </tmp/go.\$1
JOB
    mkfifo /tmp/go.{40000,80000}
    plain=$(submit "$WORK/job" 40000 0)
    wait_for test -e /tmp/done.40000
    assert_equal "$(value papi.control.hold)" ''
    assert_counts papi.cgroup.TOT_INS "$(</tmp/cgroup.40000)"

    profiled=$(submit --comment=profile "$WORK/job" 80000 1)
    wait_for test -e /tmp/done.80000
    assert_equal "$(squeue -ho %T | xargs)" 'RUNNING RUNNING'
    assert_like "$(value papi.event.state TOT_INS)" 'held by /??/?slurmstepd.scope/*'
    cgroups_with job | tee "$WORK/jobs"
    assert_equal "$(grep -cxF -e "$plain $(</tmp/cgroup.40000)" -e "$profiled $(</tmp/cgroup.80000)" "$WORK/jobs")" 2

    # A hold for a cgroup that never comes would end by itself after a minute, so this job outlasts that.
    sleep 65
    assert_like "$(value papi.event.state TOT_INS)" 'held by *'
    echo >/tmp/go.80000
    is_counting() { [[ $(value papi.event.state TOT_INS) == counting ]]; }
    wait_for is_counting
    echo >/tmp/go.40000
    wait_for is_idle
    assert_equal "$(value papi.control.hold)" ''

    for job in "$plain:40000" "$profiled:80000"; do
        path=$(</tmp/cgroup."${job#*:}")
        wait_for_job_in_archive "${job%:*}"
        cat "$WORK/report"
        pcp papi job -a $archives "${job%:*}"
        faults=$(jq '.events[] | select(.event == "perf.PAGE.FAULTS").count' "$WORK/report")
        figure "$(sinfo -V): job ${job%:*} in $path has $faults faults in the archive, of which ${job#*:} are the workload's"
        assert_equal "$(jq -r .cgroup "$WORK/report")" "$path"
        assert_between "$faults" "${job#*:}" $((${job#*:} + 3000))
    done
}

check_container() {
    local id path
    mkdir -p "$WORK/image"/{usr,opt}
    ln -s usr/lib usr/lib64 "$WORK/image/"
    id=$(podman --storage-driver vfs run -d --network none -v /usr:/usr:ro -v /opt:/opt:ro --rootfs "$WORK/image" \
        /opt/workload faults 0 20000)
    podman --storage-driver vfs wait "$id"
    read -r _ path <<<"$(cgroups_with container)"
    assert_equal "$(cgroups_with container)" "$id $path"
    figure "$(podman -v): the container in ${path/$id/ID} has $(faults_of "$path") faults, of which 20000 are the workload's"
    assert_between "$(faults_of "$path")" 20000 23000
    assert_near "$(calculate "$(value papi.cgroup.TOT_INS "$path") / $(value papi.cgroup.TOT_CYC "$path")")" 1.5 2
}

check_template() {
    printf '[Service]\nType=oneshot\nExecStart=/opt/workload faults 0 %%i\n' >/etc/systemd/system/some-work@.service
    systemctl daemon-reload
    systemctl start some-work@30000
    path=$(cgroups_with unit | sed -n 's/^some-work@30000.service //p')
    figure "$path has $(faults_of "$path") faults, of which 30000 are the workload's"
    assert_between "$(faults_of "$path")" 30000 33000
}

systemctl start slurmctld slurmd
wait_for is_idle
cd /tmp || exit
if has_sluids; then
    run_commands any,slurm,sluid "$SOURCE/docs/slurm.md"
    rm /etc/slurm/cgroup.conf
    systemctl restart slurmd
else
    run_commands any,slurm "$SOURCE/docs/slurm.md"
fi
control enable page-faults
check_jobs
control attach services,containers
check_container
check_template
