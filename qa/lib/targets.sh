# shellcheck shell=bash
# Cgroups and processes for the tests to attach.

cgroup2_mount() {
    awk '$3 == "cgroup2" { print $2; exit }' /proc/mounts
}

# Makes a cgroup for the caller's own. Its path is CGROUP, and its folder CGROUP_FOLDER.
prepare_cgroups() {
    local root
    root=$(cgroup2_mount)
    [[ -n $root ]] && ! grep -qE '^perf_event[[:space:]]+[1-9]' /proc/cgroups || return
    CGROUP=/${WORK##*/}
    mkdir "$root$CGROUP" && CGROUP_FOLDER=$root$CGROUP
}

remove_cgroups() {
    [[ -z ${CGROUP_FOLDER:-} ]] || find "$CGROUP_FOLDER" -depth -type d -delete
}

# in_cgroup NAME COMMAND...: replaces the shell that it runs in.
in_cgroup() {
    echo $BASHPID >"$CGROUP_FOLDER/$1/cgroup.procs"
    exec "${@:2}"
}

# delegate NAME: makes that cgroup and gives it to the user nobody, as systemd gives a user theirs.
delegate() {
    mkdir -p "$CGROUP_FOLDER/$1"
    chown nobody "$CGROUP_FOLDER/$1" "$CGROUP_FOLDER/$1"/cgroup.{procs,subtree_control,threads}
}

# as_user USER COMMAND...
as_user() {
    setpriv --reuid "$1" --regid "$(id -g "$1")" --init-groups "${@:2}"
}

# start_family THREADS COMMAND...: starts a workload that waits with that many threads, and sets FAMILY.
WAITING=()
start_family() {
    "${@:2}" "$1" 3>&- &
    FAMILY=$!
    WAITING+=("$FAMILY")
    until grep -qx "Threads:.$(($1 + 1))" "/proc/$FAMILY/status"; do sleep 0.02; done
}

# finish_family PID...: lets them work, all at once.
finish_family() {
    local pid i
    kill -USR1 "$@"
    for pid; do
        wait "$pid"
        # A process substitution here would change the caller's $!.
        for i in "${!WAITING[@]}"; do
            [[ ${WAITING[i]} != "$pid" ]] || unset 'WAITING[i]'
        done
    done
}
