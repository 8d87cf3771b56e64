# shellcheck shell=bash
# Runs the manual's commands, as qa/manual.awk finds them.

# In the order in which a reader comes to them, as a page may build on an earlier one.
manual_pages() {
    printf '%s\n' "$SOURCE"/README.md "$SOURCE"/docs/{server,slurm,migrating}.md "$SOURCE"/docs/*.{md,1} | awk '!seen[$0]++'
}

# run_commands NEEDS [PAGE...]: in the current folder, where they find the reader's program, ./solver.
run_commands() {
    local pages=("${@:2}")
    ((${#pages[@]} > 0)) || mapfile -t pages < <(manual_pages)
    printf '#!/bin/sh\nexec %s faults 0 50000\n' "$BUILD/workload" >solver
    chmod +x solver
    awk -f "$SOURCE/qa/manual.awk" "$1" "${pages[@]}" >"$WORK/commands"
    [[ -s $WORK/commands ]] || fail "the manual has no command that needs $1"
    (
        # shellcheck disable=SC2034 # the commands use it
        START=$PWD
        unset BUILD
        set -x
        # shellcheck disable=SC1091 # it is made here
        . "$WORK/commands"
    ) </dev/null 2>&1 | tee "$WORK/transcript"
    assert_equal "$(grep -E 'Unknown metric|[Ss]emantic error|Traceback|Ignoring unknown|Invalid metric' "$WORK/transcript")" ''
}

# The tests are root already. These two would wait for a person to end them.
sudo() {
    case "$*" in
    'pcp htop') { sleep 3 && echo q; } | TERM=xterm script -qec "$*" /dev/null >/dev/null ;;
    pmchart*) XDG_RUNTIME_DIR=$WORK xvfb-run -a "$@" -s 2 -v 2 -t 0.2 -o "$WORK/view.png" ;;
    *) "$@" ;;
    esac
}

# What the pages' comments ask for.
archive_has_sample() {
    pminfo -fa "/var/log/pcp/pmlogger/$(hostname)" papi.control.pause | grep ' value '
}

start_redis() {
    "$(redis_server)" --bind 127.0.0.1 --dir "$WORK" --save '' --daemonize yes
    eventually redis-cli ping
}
