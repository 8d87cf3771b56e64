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
    [[ $(sinfo -p "${1:-all}" -ho %t) == idle ]]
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

# as_alice SBATCH_OPTION...: runs the script on stdin as her job, and prints its id.
as_alice() {
    runuser -u alice -- sbatch --parsable -o '/tmp/out.%j' "$@"
}

# report_of ID: of a job that has ended.
report_of() {
    wait_for_job_in_archive "$1"
    pcp papi job -a "${archives%/*}" "$1" >&2
    jq -r "$2" "$WORK/report"
}

# shellcheck disable=SC2016 # the jobs expand those
check_nodes_and_users() {
    local job tasks task raw faults='.events[] | select(.event == "perf.PAGE.FAULTS").count'
    # task FAULTS: on the first of its CPUs. It stays for a moment, as real work does.
    printf '#!/bin/sh\n/opt/workload faults $(awk "/^Cpus_allowed_list/ { print \\$2 + 0 }" /proc/self/status) $1\nsleep 3\n' >/tmp/task
    chmod 755 /tmp/task
    systemctl start slurmd2
    wait_for is_idle both

    job=$(as_alice -p both -N 2 -n 3 --wrap 'squeue -h -j $SLURM_JOB_ID -o "%u %C %D"; srun /tmp/task 100000')
    wait_for test -s "/tmp/out.$job"
    wait_for is_idle both
    assert_equal "$(report_of "$job" '"\(.user) \(.cpus_given) \(.nodes | length)"')" "$(head -n1 "/tmp/out.$job")"
    assert_equal "$(head -n1 "/tmp/out.$job"), $(jq -r '.nodes[] | .host, .cpus_given' "$WORK/report" | xargs)" 'alice 3 2, node1 2 node2 1'
    figure "$(sinfo -V): a job of $(jq -r '"\(.user) with \(.cpus_given) CPUs"' "$WORK/report") on two nodes has $(jq "$faults" "$WORK/report") faults, of which 300000 are the workload's"
    assert_between "$(jq "$faults" "$WORK/report")" 300000 312000
    assert_between "$(jq ".nodes[1] | $faults" "$WORK/report")" 100000 104000

    job=$(as_alice --hold --array 1-2 --wrap 'echo $SLURM_ARRAY_TASK_ID $SLURM_JOB_ID >>/tmp/tasks; /tmp/task ${SLURM_ARRAY_TASK_ID}00000')
    scontrol release "$job"
    has_two() { [[ $(wc -l </tmp/tasks) == 2 ]]; }
    wait_for has_two
    wait_for is_idle
    assert_like "$(pcp papi job -a $archives "${job}_1" 2>&1)" "*JobIDRaw -j ${job}_1 prints"
    mapfile -t tasks </tmp/tasks
    for task in "${tasks[@]}"; do
        read -r task raw <<<"$task"
        assert_between "$(report_of "$raw" "$faults")" "${task}00000" "${task}04000"
        figure "the array's task $task has $(jq "$faults" "$WORK/report") faults, of which ${task}00000 are the workload's"
    done
    pcp papi jobs -a "${archives%/*}"
    assert_equal "$(pcp papi jobs --json --user alice -a "${archives%/*}" | jq .cpus_given | sort | xargs)" '1 1 3'

    job=$(as_alice --wait --wrap 'pcp papi stat --json -e page-faults,ipc -- /tmp/task 50000; pcp papi job --json $SLURM_JOB_ID; pcp papi jobs --json; pcp papi status; true')
    cat "/tmp/out.$job"
    assert_equal "$(grep '^{' "/tmp/out.$job" | tail -n +3 | jq -r .user | sort -u)" alice
    assert_equal "$(sed -n 2p "/tmp/out.$job" | jq -r '.id, .user' | xargs)" "$job alice"
    assert_like "$(tail -n1 "/tmp/out.$job")" '*no permission to read*'
    faults=$(head -n1 "/tmp/out.$job" | jq "$faults")
    figure "stat, by a user in her job, has $faults faults, of which 50000 are the workload's"
    assert_between "$faults" 50000 51000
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
    run_commands any,slurm,sluid "$SOURCE"/docs/{slurm,jobs}.md
else
    run_commands any,slurm "$SOURCE"/docs/{slurm,jobs}.md
fi
control enable page-faults
check_nodes_and_users
if has_sluids; then
    sed -i /CgroupJobIdPaths/d /etc/slurm/cgroup.conf
    systemctl restart slurmd
fi
check_jobs
control attach services,containers
check_container
check_template
