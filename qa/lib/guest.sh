# shellcheck shell=bash
# The host's side of a lab's guest, which takes one scenario after the other from its console.
#
# With GUEST set to a folder, the guest outlasts the caller, and serves the next whose machine is the same. The caller
# defines "boot", which runs QEMU with the folder $GUEST/out shared.

guest_stop() {
    [[ -e $GUEST/machine ]] || return 0
    rm "$GUEST/machine"
    kill "$(<"$GUEST/qemu.pid")" 2>/dev/null || true
    flock "$GUEST/running" true
}

guest_start() {
    rm -rf "${GUEST:?}"/*
    mkdir -p "$GUEST/out"
    mkfifo "$GUEST"/{keyboard,console}
    echo "$1" >"$GUEST/machine"
    exec {console}<>"$GUEST/console" {keyboard}<>"$GUEST/keyboard" {running}>"$GUEST/running"
    flock "$running"
    # QEMU opens them for itself, as it makes its own not block.
    {
        boot -pidfile "$GUEST/qemu.pid" || true
        echo 'the scenario ended with 125'
    } <>"$GUEST/keyboard" 1<>"$GUEST/console" 2>&1 3>&- 4>&- &
    exec {running}>&-
}

# guest_run MACHINE LINE: gives the guest that line, shows its console, and returns the scenario's status.
guest_run() {
    local line console keyboard running
    if [[ ! -e $GUEST/machine || $(<"$GUEST/machine") != "$1" ]] || flock -n "$GUEST/running" true; then
        guest_stop
        guest_start "$1"
        # What is typed earlier is lost.
        while IFS= read -r line && [[ $line != @(*'the guest is ready'*|'the scenario ended'*) ]]; do echo "$line"; done <&"$console"
        [[ $line == *ready* ]] || return 125
    else
        exec {console}<>"$GUEST/console" {keyboard}<>"$GUEST/keyboard"
    fi
    prepare_scenario
    echo "$2" >&"$keyboard"
    while IFS= read -r line && [[ $line != *'the scenario ended with '* ]]; do echo "$line"; done <&"$console"
    line=${line##* }
    return "${line//[^0-9]/}"
}

# guest_serve MACHINE LINE: the same, and the guest ends unless it can serve another. The caller also defines
# "prepare_scenario" and "keep_results", which run before and after.
guest_serve() {
    local status=0
    if [[ -z ${GUEST:-} ]]; then
        GUEST=$(mktemp -d)
        trap 'guest_stop; rm -rf "$GUEST"' EXIT
    fi
    guest_run "$@" || status=$?
    keep_results
    # A scenario that failed may have left anything behind.
    [[ $status == 0 && -z ${LAST:-} ]] || guest_stop
    return $status
}
