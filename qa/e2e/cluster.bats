#!/usr/bin/env bats
# job and jobs over the archives of several nodes.
# bats file_tags=beside
# shellcheck source=qa/e2e/helper.bash
. "$BATS_TEST_DIRNAME/helper.bash"
# shellcheck source=qa/lib/cluster.sh
. "$SOURCE/qa/lib/cluster.sh"
CLUSTER=$BATS_TEST_TMPDIR/cluster

# Job 7 of the user nobody runs for an hour on 16 CPUs of each node: as job_7 BUSY [IPC [GFLOPS]].
job_7() {
    echo "7 65534 1000 4600 0 16 $1 ${2:-1} ${3:-0.5}"
}

# make_nodes HOST...
make_nodes() {
    local host
    for host; do job_7 1 | node "$host" 20260101 0 7200; done
}

# report JQ_FILTER [ARGUMENT...]: of job 7
report() {
    papi job --json -a "$CLUSTER" "${@:2}" 7 | jq -r "def count(name): .events[] | select(.label == name); $1" | xargs -d '\n'
}

# Of one node with all of its 16 CPUs busy.
CPU_SECONDS=57600
SUMMARY='(.nodes | map(.host) | join(",")), count("task-clock").count / 1e9, count("task-clock").partial'

@test "job adds up the nodes, weighs their answers, and says whether the load is even" {
    make_nodes n10
    job_7 0.5 3 | node n2 20260101 0 7200
    echo '8 1 0 7000 0 64 1 1 1' | node other 20260101 0 7200
    assert_equal "$(report "$SUMMARY")" "n2,n10 $((CPU_SECONDS * 3 / 2)) false"
    assert_equal "$(report '.id, .user, .elapsed, .runs, .cpus_given, .share_used, .idle_cpu_hours, .answers.cpus, .answers.flops / 1e9')" \
        '7 nobody 3600 1 32 0.75 8 24 12'
    assert_near "$(report .answers.ipc)" 5/3 0.001
    assert_near "$(report '.answers["topdown.retiring"]')" 5/12 0.001
    assert_equal "$(report '.nodes[] | .answers.ipc, .bound_by, .share_used')" '3 own work 0.5 1 back end 1'
    assert_equal "$(report .imbalance)" 'The load is imbalanced: n10 uses 100% of its CPUs, and n2 only 50%. The average node does 75% of what the busiest does.'
    assert_like "$(papi job -a "$CLUSTER" 7)" 'Counts for job 7 on 2 nodes since*NODE*n2 +( )1:00:00 +( )16 +( )8.00 +( )50 +( )3.00 +( )own work*imbalanced*'
    assert_equal "$(papi job -a "$CLUSTER/n2" -a "$CLUSTER/n10/20260101" -a "$CLUSTER/n2/20260101.0" 7)" "$(papi job -a "$CLUSTER" 7)"
    assert_equal "$(report "$SUMMARY, .elapsed" -Z UTC -S '@2026-01-01 00:30' -T '@2026-01-01 01:00')" "n2,n10 $((CPU_SECONDS * 3 / 4)) false 1800"

    # MPI spins while it waits.
    job_7 1 3 0.1 | node n2 20260101 0 7200
    assert_like "$(report .imbalance)" '*imbalanced: n10 does 0.5 GFLOPS on each CPU, and n2 only 0.1.*'
    make_nodes n2
    assert_like "$(report .imbalance)" 'The load is balanced*'
    make_nodes n{3..9}
    job_7 0 | node n2 20260101 0 7200
    assert_like "$(report '.imbalance, .answers.ipc')" '*imbalanced*n2 only 0%*89%* 1'
    run -1 papi top --cgroups -a "$CLUSTER"
    assert_like "$output" "*one host's archives*"
}

@test "job reads daily, compressed and overlapping archives, and nodes of unlike CPUs" {
    make_nodes a
    job_7 1 | node b 20260101.00.00 0 1500
    job_7 1 | node b 20260101.00.26 1560 3000
    job_7 1 | node b 20260101 0 3000
    job_7 1 | node b 20260102.00.10 3060 7200
    xz -0 "$CLUSTER"/b/20260101.{0,meta}
    gzip "$CLUSTER"/b/20260102.00.10.0
    touch "$CLUSTER"/b/{Latest,pmlogger.log,pmlogger.log.1} "$CLUSTER/NOTICES"
    assert_equal "$(report "$SUMMARY, .notes, .energy_partial, .nodes[0].energy_estimate == .nodes[1].energy_estimate")" "a,b $((2 * CPU_SECONDS)) false [] false true"

    job_7 1 4 | node c 20260101 0 7200 plain
    assert_equal "$(report '.answers.ipc, count("TOT_INS").partial, count("FP_OPS").why_partial, .answers.flops, .answers["topdown.retiring"]')" \
        '2 false not every node counted it null null'
    assert_like "$(report '.notes[]')" '*no top-down, as that is not known for c.*no FLOPS*'
}

@test "a node whose archive is missing, damaged or has a gap is named, and the sums are marked" {
    local upset
    cut_in_half() { truncate -s $(($(stat -c %s "$1") / 2 + 1)) "$1"; }
    missing() { rm "$CLUSTER"/bad/*; }
    no_metadata() { rm "$CLUSTER"/bad/*.meta; }
    garbage() { echo garbage | tee "$CLUSTER"/bad/* >/dev/null; }
    cut_short() { cut_in_half "$CLUSTER"/bad/20260101.0; }
    overwritten() { head -c 30000 /dev/zero | dd of="$CLUSTER/bad/20260101.0" bs=100K seek=4 conv=notrunc status=none; }
    stopped() { job_7 1 | node bad 20260101 0 3000; }
    gap_over_end() { job_7 1 | node bad 20260101 0 7200 gap 4000 5000; }
    gap_over_all() { job_7 1 | node bad 20260101 0 7200 gap 900 5000; }
    for upset in missing no_metadata garbage cut_short overwritten stopped gap_over_end gap_over_all; do
        make_nodes good bad
        $upset
        assert_equal "$upset $(report '[.partial, .energy_partial, .events[].partial] | unique[]')" "$upset true"
        assert_like "$upset $(report '.notes[]')" '*bad*'
        assert_like "$upset $(papi job -a "$CLUSTER" 7)" '*task-clock +( )too low*'
        assert_like "$upset $(papi jobs -a "$CLUSTER")" '*'$'\n''7[*?]*bad*'
    done

    # The last list of instances says that it has 65,536 of them. libpcp 6.0 crashes on that.
    make_nodes bad
    printf '\0\1\0\0' | dd of="$CLUSTER/bad/20260101.meta" bs=1 seek=$(($(stat -c %s "$CLUSTER/bad/20260101.meta") - 8)) conv=notrunc status=none
    run papi job -a "$CLUSTER" 7
    assert_like "$status $output" '[01] *archive*/bad/20260101*'

    # The counts go on in a gap, and damage at another time takes nothing from this job.
    job_7 1 | node bad 20260101 0 7200 gap 2000 3000
    echo garbage >"$CLUSTER/bad/20251231.meta"
    assert_equal "$(report "$SUMMARY")" "bad,good $((2 * CPU_SECONDS)) false"
    assert_like "$(report '.notes[]' -Z UTC)" 'bad has a gap in its samples, from 2026-01-01 00:33:00 UTC to 2026-01-01 00:50:00 UTC*20251231 cannot be read*'
}

@test "the same id is two jobs for two users, and a job that is requeued elsewhere is one" {
    make_nodes a
    echo '7 65534 5000 6000 0 16 1 1 1' | node b 20260101 0 7200
    assert_equal "$(report '.runs, .elapsed, .cpus_given, .answers.cpus')" '2 4600 16 16'
    echo '7 1 1000 4600 0 16 1 1 1' | node b 20260101 0 7200
    run -1 papi job -a "$CLUSTER" 7
    assert_like "$output" '*a job of uid 65534, and on b one of uid 1;*'
    assert_equal "$(papi jobs --json -a "$CLUSTER" | jq -r .uid | sort | xargs)" '1 65534'
}

@test "each socket's joules are shared by the cycles there, and the shares and the rest add up" {
    # Other work has 0.32 CPUs on each socket. Job 9 is on both.
    printf '%s\n' '7 1 600 4200 0 12 1 1 1' '8 1 600 4200 12 16 0.25 1 1' '9 1 600 4200 28 8 0.5 1 1' | node a 20260101 600 4200
    energy() { papi jobs --json -a "$CLUSTER" | jq "select(.id == \"$1\").energy_estimate"; }
    assert_near "$(energy 7)" '360000 * 12 / 18.32' 0.001
    assert_near "$(energy 8)" '360000 * 4 / 18.32' 0.001
    assert_near "$(energy 9)" '360000 * (2 / 18.32 + 2 / 2.32)' 0.001
    assert_near "$(report .energy_estimate)" "$(energy 7)" 0.001
    assert_near "$(report .energy.other_jobs)" "$(energy 8) + $(energy 9)" 0.001
    assert_near "$(report '.energy_estimate + .energy.other_jobs + .energy.unshared')" 720000 0.001
    assert_near "$(report .node.energy_package.count)" 720000 0.001
    assert_like "$(papi job -a "$CLUSTER" 7)" '*joules estimated share*is an estimate: *by the cycles*'
    assert_like "$(papi jobs -a "$CLUSTER")" '*EST.ENERGY*is an estimate*by the cycles*Of the 720.00 kJ*664.06 *55.94 *'
}

@test "jobs lists the most wasteful first, and takes a user, a column and a window" {
    make_nodes a
    { job_7 0.5 && printf '%s\n' '20 1 100 1900 16 32 0.1 0.5 0' '3 4242 5000 5010 16 4 1 3 2'; } | node b 20260101 0 7200
    ids() { papi jobs --json -a "$CLUSTER" "$@" | jq -r .id | xargs; }
    assert_equal "$(ids), $(ids --sort ID), $(ids --sort flops), $(ids --sort user), $(ids --sort nodes)" '20 7 3, 3 7 20, 7 3 20, 3 20 7, 7 20 3'
    assert_equal "$(ids --user nobody), $(ids --user 4242), $(ids --user root), $(ids -S +2000), $(ids -T +900)" '7, 3, , 7 3, 20'
    assert_equal "$(papi jobs -a "$CLUSTER" | sed -n '1,4 {s/  */ /g; s/ [^ ]*$//; p}')" "$(
        cat <<TABLE
JOB USER NODES ELAPSED CPUS BUSY USED% IDLE-CPU-H IPC BOUND GFLOPS
20 daemon 1 0:30:00 32 3.20 10 14.40 0.50 back end 0.00
7 nobody 2 1:00:00 32 24.00 75 8.00 1.00 back end 12.00
3 4242 1 0:00:10 4 4.00 100 0.00 3.00 own work 8.00
TABLE
    )"
    run -2 papi jobs -a "$CLUSTER" --sort waste
    assert_like "$output" "*'waste' is no column; --sort takes id, user, nodes*"
    run -2 papi jobs -a "$CLUSTER" --user 'no one'
    assert_like "$output" "*there is no user 'no one'*"
}

@test "job says which id to give for an array's task and for a step" {
    make_nodes a
    for id in 7_3 7_3.0 7+1 '7_[1-4]'; do
        run -1 papi job -a "$CLUSTER" "$id"
        assert_like "$output" '*give the one that sacct -X -n -o JobIDRaw -j 7?([_+][0-9]) prints'
    done
    run -1 papi job -a "$CLUSTER" 7.batch
    assert_like "$output" "*the step '7.batch' was not counted apart from its job; give '7'*"
}

@test "the page needs nothing else, draws what was counted, and keeps names as text" {
    local name="<script>alert('&')<" page=$WORK/job.html
    echo '7 65534 100 40000 0 64 1 1 0.5' | node "$name" 20260101 0 43200
    printf '%s\n' '7 65534 100 40000 0 16 1 1 0.5' '8 1 0 9000 16 16 1 1 1' | node $'b\e\xff' 20260101 0 43200 plain
    printf '%s:x:65534:1::/:\n' '<img src=x>' >"$WORK/passwd"
    # shellcheck disable=SC2016
    unshare --mount sh -c 'mount --bind "$0" /etc/passwd && exec "$@"' "$WORK/passwd" "$BUILD/pcp-papi" job -a "$CLUSTER" -o "$page" 7 | assert_is_text
    assert_is_text <"$page"
    assert_equal "$(grep -oE '<[a-z][a-zA-Z0-9]*' "$page" | sort -u | tr -d '<' | xargs)" \
        'b body div figcaption figure h1 h2 h3 head html i meta p path span style svg table td text th title tr'
    assert_equal "$(grep -cE 'https?:|url\(|href|nan|inf' "$page")" 0
    assert_like "$(<"$page")" '*<h1>Job 7 of &#60;img src=x&#62;</h1>*<h3>&#60;script&#62;alert(&#39;&#38;&#39;)&#60;</h3>*<h3>b%1B%FF</h3>*not counted*alone (1 of 2)*'
    assert_equal "$(grep -c '<svg' "$page")" 11
    # Each line has at most 256 steps, also for 665 samples.
    assert_equal "$(grep -oE "class='line[^>]*" "$page" | awk -FH '{ print NF - 1 }' | sort -u)" 167

    run -1 papi job -a "$CLUSTER" -o "$page" 99
    [[ -s $page ]]
    run -1 papi job -a "$CLUSTER" -o /dev/full 7
    assert_like "$output" '*cannot be written*'
}

# bats test_tags=targets,alone
@test "real pmloggers on two hosts, and two slurmd on one, give a job's known sum, its user and its steps" {
    local host
    need_cgroups
    printf '[start]\nevents = page-faults\nattach = %s/*/*, %s/*/*/step_*\n' "$CGROUP" "$CGROUP" >"$CONFIG"
    # run_part SCOPE FAULTS: Slurm's own processes come first.
    run_part() {
        mkdir -p "$CGROUP_FOLDER/$1/job_7/step_"{extern,0/user/task_0}
        uses_bpf || pminfo -f papi.attached.cgroups >/dev/null
        start_beside in_cgroup "$1/job_7/step_extern" sleep 100
        eventually grep -qx sleep "/proc/$BESIDE/comm"
        assert_equal "$(value papi.attached.cgroup_uid "$CGROUP/$1/job_7")" ''
        (in_cgroup "$1/job_7/step_0/user/task_0" setpriv --reuid nobody --regid 1 --clear-groups sh -c \
            "$(public workload) faults ${CPUS[0]} $2; pminfo -f papi.attached.cgroups >/dev/null; sleep 0.5")
        end_beside
        find "$CGROUP_FOLDER/$1/job_7" -depth -type d -delete
    }
    for host in one two; do
        PMCD_HOST=$host pmcd_start
        run_part x_slurmstepd.scope 100000
        [[ $host == one ]] || run_part y_slurmstepd.scope 200000
        sample
        install -d "$CLUSTER/$host"
        mv "$ARCHIVE".* "$CLUSTER/$host"
        [[ $host == two ]] || pmcd_stop
    done
    assert_equal "$(report '.user, .partial, .nodes[].host')" 'nobody false one x y'
    assert_near "$(report '.events[0].count')" 400000 1
    assert_near "$(papi job --json -a "$CLUSTER" 7.0 | jq '.events[0].count')" 400000 1
    assert_near "$(papi job --json 7 | jq '.events[0].count')" 300000 1
    assert_equal "$(papi jobs --json | jq -r '.id, .user, ([.nodes[].host] | sort[])' | xargs)" '7 nobody x y'
}

# bats test_tags=targets,alone
@test "a job on CPUs that the config leaves out is not taken for idle" {
    ((${#CPUS[@]} > 1)) || skip "this machine has one CPU"
    need_cgroups
    printf '[agent]\ncpus = %s\n[start]\nevents = task-clock\nattach = %s/*/*\n' "${CPUS[0]}" "$CGROUP" >"$CONFIG"
    pmcd_start
    mkdir -p "$CGROUP_FOLDER/slurmstepd.scope/job_7"
    pminfo -f papi.attached.cgroup_running >/dev/null
    (in_cgroup slurmstepd.scope/job_7 taskset -c "${CPUS[1]}" "$BUILD/workload" faults "${CPUS[1]}" 1000000)
    papi job --json 7 >"$WORK/report"
    assert_like "$(jq -r '.notes[]' "$WORK/report")" '*on CPUs that the agent does not count*'
    assert_between "$(jq '.cpu_seconds // .elapsed' "$WORK/report")" \
        "$(awk '/^usage_usec/ { print $2 / 1.1e6 }' "$CGROUP_FOLDER/slurmstepd.scope/job_7/cpu.stat")" 1000
}
