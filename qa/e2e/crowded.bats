#!/usr/bin/env bats
# What any user or reader can do to a node, with pmcd's usual timeout. The bounds on time are of the agent's CPU.
# bats file_tags=crowded,once
# shellcheck source=qa/e2e/helper.bash
. "$BATS_TEST_DIRNAME/helper.bash"

OF_CGROUP=papi.cgroup.perf.PAGE.FAULTS SERVICE=system.slice/web.service

start_with_service() {
    printf '[start]\nevents = page-faults\nattach = services, containers, jobs\n' >"$CONFIG"
    pmcd_start
}

assert_counts_service() {
    eventually has_settled
    eventually assert_has_number $OF_CGROUP "$CGROUP/$SERVICE"
    (in_cgroup $SERVICE "$BUILD/workload" faults "${CPUS[0]}" 100000)
    assert_near "$(value $OF_CGROUP "$CGROUP/$SERVICE")" 100000 1
}

restart() {
    assert_clean_exit
    pmcd_resume
    eventually has_settled
}

# assert_cost NAME SECONDS MB COMMAND...: of the agent's CPU while it runs, and of its memory until then.
assert_cost() {
    local before seconds
    before=$(cpu_time)
    "${@:4}"
    seconds=$(calculate "$(cpu_time) - $before")
    printf '# %s: %.2f s, and %d MB\n' "$1" "$seconds" $(($(peak_kb) / 1000)) >&3
    assert_between "$seconds" 0 "$2"
    assert_between "$(peak_kb)" 1 $(($3 * 1000))
}

# bats test_tags=targets
@test "the agent starts and counts the host's services beside a user's 6,000 cgroups at depth 500" {
    need_cgroups
    mkdir -p "$CGROUP_FOLDER/$SERVICE"
    delegate own
    as_user nobody "$(public crowd)" cgroups "$CGROUP_FOLDER/own" 500 2 6000
    start_with_service
    assert_counts_service
}

# bats test_tags=targets
@test "the agent restores 200 globs with /**/ among 10,000 cgroups" {
    local globs
    need_cgroups
    mkdir -p "$CGROUP_FOLDER/$SERVICE"
    start_with_service
    globs=$(seq -f '/**/%g/*9' 200 | paste -sd,)
    control attach "$globs"
    pmcd_stop
    (cd "$CGROUP_FOLDER" && echo {101..1100}/{0..8} 200/9 | xargs mkdir -p)
    restart
    assert_value papi.control.attach "services,containers,jobs,$globs"
    assert_counts_service
    assert_has_number $OF_CGROUP "$CGROUP/200/9"
}

@test "a word with more than 4,096 matches outlives a restart, and the rest start when there is room" {
    need_cgroups
    mkdir "$CGROUP_FOLDER/slurmstepd.scope"
    pmcd_start
    control attach jobs
    mkdir "$CGROUP_FOLDER"/slurmstepd.scope/job_{1..4200}
    restart
    restart
    count_live() { values papi.attached.cgroup_code | awk '$2 < 9' | wc -l; }
    assert_equal "$(value papi.control.attach) $(count_live)" 'jobs 4096'
    assert_like "$(value papi.control.problems)" 'some cgroups that match are not attached: there are 4096*'
    rmdir "$CGROUP_FOLDER"/slurmstepd.scope/job_{1001..1200}
    has_all() { assert_equal "$(count_live)/$(value papi.control.problems)" 4000/; }
    eventually has_all
}

# bats test_tags=targets
@test "a user's 20,000 containers crowd out none of the host's targets, before the start or after it" {
    need_cgroups
    delegate own
    fill() { (cd "$CGROUP_FOLDER/own" && seq -f 'docker-%064g.scope' "$@" | as_user nobody xargs mkdir); }
    fill 10000
    start_with_service
    fill 10001 20000
    mkdir -p "$CGROUP_FOLDER/$SERVICE"
    assert_counts_service
    control enable cs
    control attach "$PMCD_PID"
    eventually assert_counts papi.process.perf.CS "$PMCD_PID"
    assert_like "$(pminfo -f papi.control.problems)" '*some cgroups that users have made are not attached*'
}

@test "a reader's 256 copies of the coverage of 4,000 cgroups with 30 events take under 1 s and 150 MB" {
    need_cgroups
    with_tracefs
    pmcd_start
    need_bpf
    mkdir "$CGROUP_FOLDER"/{1..4000}
    copies() { as_user pcp "$(public pry)" local: copies 256 papi.attached.cgroup_measured >"$WORK/answer"; }
    control enable "$(tracepoints 30)"
    control attach "$CGROUP/*"
    eventually has_settled
    assert_cost 'whole totals' 1 150 copies
    assert_like "$(<"$WORK/answer")" 'values*'
    # Now each has a long text.
    control pause 1
    control pause 0
    assert_cost 'partial totals' 1 150 copies
    assert_like "$(value papi.attached.cgroup_measured "$CGROUP/4000")" '*:partial,*:partial'
}

# bats test_tags=targets
@test "stat takes under 1 s of the agent's CPU beside a chain of 10,000 processes, and so does attaching that" {
    pmcd_start
    start_ready "$BUILD/crowd" chain 10000
    assert_cost stat 1 100 papi stat -o "$WORK/stat" -- true
    assert_like "$(<"$WORK/stat")" '*[0-9] +( )page-faults*'
    assert_cost attach 1 100 control attach "$READY"
}

@test "with 71 events and 16,400 exits the agent stays under 80 MB, and only the largest metrics go without" {
    local names
    with_tracefs
    pmcd_start
    need_bpf
    control enable "page-faults $(tracepoints 70)"
    control attach processes
    "$BUILD/jobs" short 16400 1
    read -ra names <<<"$(instances papi.event.state)"
    fetch() { as_user pcp "$(public pry)" local: all "${names[@]/#/papi.perproc.}" "${names[@]/#/papi.system.}" >"$WORK/answer"; }
    assert_cost 'the fetch' 2 80 fetch
    assert_equal "$(tail -n 71 "$WORK/answer" | sort -u)" 1
    assert_between "$(grep -cE '^16[0-9]{3}$' "$WORK/answer")" 62 63
    assert_equal "$(grep -cE '^16[0-9]{3}$|^Result size exceeded' "$WORK/answer")" 71
}

@test "16,000 forks in a cgroup with a path of 11 kB take under 80 MB, also for their labels" {
    need_cgroups
    pmcd_start
    need_bpf
    control enable page-faults
    control attach processes
    "$BUILD/crowd" cgroups "$CGROUP_FOLDER" 44 250 0 "$BUILD/jobs" short 16000 1
    get_labels() { pminfo -fl papi.perproc.perf.PAGE.FAULTS >"$WORK/labels"; }
    assert_cost 'the labels' 1 80 get_labels
    assert_equal "$(grep -c '"command":"jobs"' "$WORK/labels")" 16001
    assert_like "$(grep -m1 '"command":"jobs"' "$WORK/labels")" "*\"cgroup\":\"$CGROUP/d0xxx*"
}

@test "with the ring full of other records, the removals of 16,000 cgroups all reach the agent" {
    need_cgroups
    (cd "$CGROUP_FOLDER" && seq 10001 26000 | xargs mkdir)
    pmcd_start
    need_bpf
    control enable page-faults
    mkfifo "$WORK/go"
    # shellcheck disable=SC2016 # for that shell
    bash -c 'read -r <"$0"; for ((i = 0; i < 40000; i++)); do echo -n "name$i" >/proc/self/comm; done' "$WORK/go" 3>&- &
    control attach "$CGROUP/2599? $!"
    eventually has_settled
    kill -STOP "$AGENT_PID"
    echo >"$WORK/go"
    wait $!
    (cd "$CGROUP_FOLDER" && seq 10001 26000 | xargs rmdir)
    kill -CONT "$AGENT_PID"
    all_removed() { assert_equal "$(pminfo -f papi.attached.cgroups | grep -c '"removed"')" 10; }
    eventually all_removed
}
