#!/usr/bin/env bats
# The names of Kubernetes, and an agent in a container.
# bats file_tags=targets
# shellcheck source=qa/e2e/helper.bash
. "$BATS_TEST_DIRNAME/helper.bash"
# shellcheck source=qa/lib/kubelet.sh
. "$SOURCE/qa/lib/kubelet.sh"

start_counting() {
    need_cgroups
    unshare --mount true || skip "this machine allows no mount namespace"
    prepare_kubelet
    printf '[start]\nevents = task-clock, page-faults\nattach = containers\n' >"$CONFIG"
    pmcd_start
    eventually has_settled
}

# names_of CGROUP: nothing if it is not shown.
names_of() {
    labels papi.attached.cgroups | jq -r --arg path "$CGROUP/$1" 'select(.cgroup == $path) | [.namespace, .pod_name, .container_name] | map(. // "-") | join(" ")'
}

assert_names() {
    assert_equal "$(names_of "$1")" "$2"
}

# make_faults_in CGROUP COUNT. Descriptors cannot count a cgroup before the agent has heard of it.
make_faults_in() {
    uses_bpf || sleep 0.2
    (in_cgroup "$1" "$BUILD/workload" faults "${CPUS[0]}" "$2")
}

faults_of() {
    value papi.cgroup.perf.PAGE.FAULTS "$CGROUP/$1"
}

@test "containers have their names under both drivers, also a static pod's, and the sandbox is POD" {
    local uid sandbox all=() pair
    start_counting
    for DRIVER in cgroupfs systemd; do
        for uid in '' "$(md5sum <<<$DRIVER | cut -c1-32)"; do
            make_pod kube-system "web-1.${#all[@]}" "$uid"
            sandbox=$CONTAINER
            add_container side-car
            all+=("$sandbox=kube-system web-1.${#all[@]} POD" "$CONTAINER=kube-system web-1.${#all[@]} side-car")
        done
    done
    for pair in "${all[@]}"; do eventually assert_names "${pair%=*}" "${pair#*=}"; done

    # A new agent has them at once.
    assert_clean_exit
    pmcd_start
    eventually has_settled
    for pair in "${all[@]}"; do assert_names "${pair%=*}" "${pair#*=}"; done
}

@test "a sandbox is known by its score before any other container starts" {
    start_counting
    (echo -998 >/proc/self/oom_score_adj) 2>/dev/null || skip "this machine does not let a score be lowered"
    make_pod shop web
    start_beside in_cgroup "$CONTAINER" choom -n -998 -- sleep 100
    eventually assert_names "$CONTAINER" 'shop web POD'
}

@test "a container whose link comes late is not shown without its name, and has its first counts" {
    start_counting
    make_pod shop web
    add_container first
    start_container app
    make_faults_in "$CONTAINER" 100000
    sleep 1
    assert_equal "$(names_of "$CONTAINER")$(faults_of "$CONTAINER")" ''
    assert_like "$(pminfo -f papi.control.problems)" '*still looking for the names of new containers*'
    # Whoever asks for it by its path need not wait.
    assert_equal "$(papi_on_node stat --json -e page-faults -G "$CGROUP/$CONTAINER" -- true 2>&1 | jq '.events[0].count')" 0
    link_container
    eventually assert_names "$CONTAINER" 'shop web app'
    assert_near "$(faults_of "$CONTAINER")" 100000 1
}

@test "top does not put all that a container has counted into the interval in which it is first shown" {
    local top
    start_counting
    make_pod shop web
    add_container first
    start_container app
    start_beside in_cgroup "$CONTAINER" "$BUILD/workload" nops "${CPUS[0]}" 0
    papi top --cgroups --json -t 0.25 -s 12 >"$WORK/top" 3>&- &
    top=$!
    sleep 1.5
    link_container
    wait $top
    assert_between "$(jq -s '[.[].rows[] | select(.container_name == "app").answers.cpus] | max' "$WORK/top")" 0.1 1.1
}

@test "each run of a crash loop keeps its name and count, though all was removed before any fetch" {
    local run runs=()
    start_counting
    make_pod shop web
    for run in 0 1 2; do
        start_container app $run
        make_faults_in "$CONTAINER" $((50000 + run * 10000))
        rmdir "$CGROUP_FOLDER/$CONTAINER"
        link_container
        runs+=("$CONTAINER")
    done
    sleep 2
    rm -r "$POD_LOGS" "$WORK"/kubelet/containers/*
    for run in 0 1 2; do
        assert_names "${runs[run]}" 'shop web app'
        assert_near "$(faults_of "${runs[run]}")" $((50000 + run * 10000)) 1
    done
    papi job --json shop/web/app >"$WORK/job"
    assert_near "$(jq '.events[] | select(.label == "page-faults").count' "$WORK/job")" 180000 1
    assert_near "$(jq .elapsed "$WORK/job")" "$(jq '[.containers[].elapsed] | add' "$WORK/job")" 0.01
}

@test "names that leave little or no room for the id in a link are right" {
    local name long first second
    start_counting
    name=$(printf 'p%.0s' {1..210}) long=$(printf 'c%.0s' {1..62})
    make_pod default "$name"
    add_container app
    eventually assert_names "$CONTAINER" "default $name app"
    add_container "${long}1"
    first=$CONTAINER
    eventually assert_names "$first" "default $name ${long}1"
    need_bpf
    add_container "${long}2"
    second=$CONTAINER
    eventually assert_names "$second" "default $name ${long}2"
}

# bats test_tags=once
@test "a container that gets no link is shown after a while, and a link after that changes no label" {
    local failed
    start_counting
    make_pod shop web
    start_container failed
    failed=$CONTAINER
    sleep 1
    make_pod shop unclear
    make_cgroup_in_pod
    WAIT_SECONDS=25 eventually assert_names "$CONTAINER" 'shop unclear -'
    assert_names "$failed" 'shop web failed'
    CONTAINER_NAME=late CONTAINER_LOG=$POD_LOGS/late/0.log link_container
    sleep 1
    assert_names "$CONTAINER" 'shop unclear -'
}

@test "a container inside another is counted once, and a user's cgroup gets no pod's name" {
    local outer inner forged
    start_counting
    make_pod ci runner
    add_container dind
    outer=$CONTAINER inner=$CONTAINER/docker/$(printf '%064d' 1) forged=own/$CONTAINER
    mkdir -p "$CGROUP_FOLDER/$inner"
    make_faults_in "$inner" 100000
    eventually assert_names "$outer" 'ci runner dind'
    assert_near "$(values papi.cgroup.perf.PAGE.FAULTS | awk -v top="$CGROUP/" 'index($3, top) == 1 { sum += $2 } END { print sum }')" 100000 1

    # By its path it has a count, and no label that a sum would go by.
    control attach "$CGROUP/$inner"
    assert_equal "$(labels papi.attached.cgroups | jq -c --arg path "$CGROUP/$inner" 'select(.cgroup == $path) | [.container, .pod, .pod_name]')" \
        '[null,null,null]'
    delegate own
    as_user nobody mkdir -p "$CGROUP_FOLDER/$forged"
    eventually assert_names "$forged" '- - -'
}

@test "top, stat, hot and job go by the names, also in an archive" {
    local late
    start_counting
    make_pod shop other
    add_container app
    make_pod test web
    make_pod shop web
    add_container app
    eventually assert_names "$CONTAINER" 'shop web app'
    start_beside in_cgroup "$CONTAINER" "$BUILD/workload" faults "${CPUS[0]}" 1000000000

    assert_like "$(papi top --cgroups -s 1 -t 0.3)" '* shop/web/app*'
    assert_equal "$(papi top --cgroups -s 1 -t 0.3 --json | jq -c '.rows[] | select(.pod_name) | [.cgroup, .namespace, .pod_name, .container_name]')" \
        "[\"$CGROUP/$CONTAINER\",\"shop\",\"web\",\"app\"]"
    assert_like "$(papi_on_node stat -G shop/web/app -- sleep 0.2 2>&1)" '*Counts for shop/web/app, *'
    assert_equal "$(papi_on_node stat --json -G shop/web -- sleep 0.2 2>&1 | jq -c '[.cgroup, .pod_name, .container_name]')" \
        "[\"$CGROUP/$POD\",\"web\",null]"
    assert_like "$(papi_on_node stat -G other -- true 2>&1)" '*Counts for shop/other, *'
    run ! papi_on_node stat -G web -- true
    assert_like "$output" "*'web' could be @(shop/web or test/web|test/web or shop/web); *"
    run ! papi_on_node stat -G shop/web/none -- true
    assert_like "$output" '*nor such a pod'
    assert_like "$(papi_on_node hot -e cpu-clock -G shop/web 0.3)" 'cpu-clock of shop/web, *workload*, in shop/web/app*'
    assert_equal "$(papi_on_node hot -e cpu-clock --json 0.3 | jq -r '[.functions[] | select(.pid == '"$BESIDE"') | .container_name] | unique[]')" app

    # The sandbox sleeps all the time, and must not count for half of the pod.
    [[ ! -e $CGROUP_FOLDER/cpu.pressure ]] || assert_between "$(papi job --json shop/web | jq '.answers["waiting.blocked"]')" 0 0.3

    # The last container starts after pmlogger has.
    {
        sleep 0.6
        add_container late
        eventually assert_names "$CONTAINER" 'shop web late'
        sleep 0.4
        make_faults_in "$CONTAINER" 50000
    } &
    late=$!
    echo 'log mandatory on 300 msec { papi.cgroup.all.enabled papi.attached papi.coverage.cgroup }' >"$WORK/pmlogger.conf"
    PMLOGGER_LOCAL=1 pmlogger -U pcp -c "$WORK/pmlogger.conf" -s 12 -l "$WORK/log/pmlogger.log" "$WORK/log/archive"
    wait $late
    end_beside
    assert_like "$(papi -a "$WORK/log/archive" top --cgroups)" '* shop/web/late*'
    assert_near "$(papi -a "$WORK/log/archive" job --json shop/web/late | jq '.events[] | select(.label == "page-faults").count')" 50000 1
    assert_equal "$(papi -a "$WORK/log/archive" job --json shop/web | jq -c '[.pod_name, .container_name, [.containers[].container_name]]')" \
        '["web",null,["POD","app","late"]]'
    assert_like "$(papi job -o "$WORK/page.html" shop/web)" 'Counts for 3 containers of shop/web *CONTAINER*late *'
    assert_like "$(<"$WORK/page.html")" '*<h1>shop/web</h1>*in 3 containers*'
    run ! papi job shop/none
    assert_like "$output" "*no pod or container 'shop/none'*"
}

# bats test_tags=once
@test "stat names the pod that a process waits behind, also from a cgroup namespace" {
    local victim
    start_counting
    make_pod shop web
    add_container app
    victim=$CONTAINER
    make_pod batch hog
    add_container burn
    mkdir "$CGROUP_FOLDER/own"
    start_beside in_cgroup "$victim" "$BUILD/workload" nops "${CPUS[0]}" 0
    start_beside in_cgroup "$CONTAINER" "$BUILD/workload" nops "${CPUS[0]}" 0
    assert_like "$(in_cgroup own unshare --cgroup --mount sh -c "mount --bind $WORK/kubelet /var/log &&
        $BUILD/pcp-papi stat -G shop/web/app -- sleep 2" 2>&1)" "*behind *workload (PID $BESIDE, in batch/hog/burn)*"
}

@test "an agent that lacks the folders of logs says so, and counts" {
    start_counting
    make_pod shop web
    rm -r "$WORK"/kubelet/*
    make_cgroup_in_pod
    assert_names "$CONTAINER" '- - -'
    assert_like "$(pminfo -f papi.control.problems)" '*/var/log/pods cannot be read*mounted*/var/log/containers cannot be read*'
}

@test "an agent that sees only its own cgroup says so, and takes the host's from a second mount" {
    local root
    need_cgroups
    need_whole_machine
    root=$(cgroup2_mount)
    mkdir -p "$CGROUP_FOLDER"/{agent,"docker-$(printf '%064d' 1).scope"} "$WORK"/{host,own}
    in_container() {
        AGENT_PRELUDE="[[ -n \${INSIDE:-} ]] || { echo \$\$ >$CGROUP_FOLDER/agent/cgroup.procs && INSIDE=1 exec unshare --cgroup --mount bash \$0; }
            mount -t cgroup2 none $WORK/own; $1; umount -l $root" pmcd_start
    }
    in_container true
    assert_refused attach containers "$NOT_SUPPORTED" "the agent can see only its own cgroup in $WORK/own, *mount the host's /sys/fs/cgroup there"
    assert_refused attach "$CGROUP" 'No such file' 'the agent can see only its own cgroup*'
    control attach '/kubepods/*'
    assert_like "$(value papi.control.problems)" 'the agent can see only its own cgroup*'
    assert_clean_exit

    in_container "mount --bind $root $WORK/host"
    control attach containers
    eventually has_settled
    assert_like "$(instances papi.attached.cgroups)" "*$CGROUP/docker-*"
    assert_clean_exit

    in_container "mount -t tmpfs none $WORK/own"
    assert_refused attach containers "$NOT_SUPPORTED" "no cgroup v2 file system is mounted; *mount the host's /sys/fs/cgroup"
}

# bats test_tags=once
@test "an agent that lacks a capability names it" {
    local level wanted=CAP_PERFMON
    level=$(</proc/sys/kernel/perf_event_paranoid)
    ((level > 0)) || skip "at perf_event_paranoid=$level, counting takes no capability"
    ((level < 3)) || wanted=CAP_SYS_ADMIN
    AGENT_PRELUDE="[[ -n \${DROPPED:-} ]] || DROPPED=1 exec setpriv --bounding-set -perfmon,-sys_admin bash \$0" pmcd_start
    assert_refused enable page-faults "$NOT_SUPPORTED" "*: it lacks ${wanted}[;,] *in a container add that capability"
}
