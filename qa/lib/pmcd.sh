# shellcheck shell=bash
# A private pmcd with the agent in it, for the tests, the lab guest and the demo. It listens on a socket of
# its own and on loopback, and keeps all its files under $WORK.
#
# Set SOURCE to the checkout and BUILD to the folder with the programs, and call pmcd_prepare first.

pcp_setting() {
    sed -n "s/^$1=//p" /etc/pcp.conf
}

pmcd_prepare() {
    WORK=$(mktemp -d /tmp/pmdapapi.XXXXXX)
    mkdir -p "$WORK"/{etc/papi,var/config/pmda,var/tmp/{pmcd,pmlogger},run,log}
    chmod 755 "$WORK"
    chown pcp "$WORK/var/config/pmda" "$WORK/var/tmp/pmlogger" "$WORK/log" "$WORK/run"
    # shellcheck disable=SC2034 # for the callers
    CONFIG=$WORK/etc/papi/papi.conf AGENT_LOG=$WORK/log/hwpapi.log IDS=$WORK/var/config/pmda/hwpapi.ids
    # shellcheck disable=SC2034
    STATE=$WORK/run/hwpapi.state TABLES=$WORK/etc/papi/tables
    # Shell commands that run just before the agent does, in its process.
    AGENT_PRELUDE=
    PMCD_OPTIONS=()

    export PMCD_SOCKET=$WORK/run/pmcd.socket PMCD_ROOT_AGENT=0 PCP_DERIVED_CONFIG=''
    export PCP_SYSCONF_DIR=$WORK/etc PCP_VAR_DIR=$WORK/var PCP_TMP_DIR=$WORK/var/tmp
    export PCP_RUN_DIR=$WORK/run PCP_LOG_DIR=$WORK/log
    PATH=$PATH:$(pcp_setting PCP_BINADM_DIR)
    {
        echo 'root { pmcd papi }'
        # pmlogger needs the pmcd metrics.
        sed -n '/^pmcd {/,$ {/^#/d; s/PMCD:/2:/; p}' "$(pcp_setting PCP_VAR_DIR)/pmns/root_pmcd"
        sed 's/PAPI:/426:/' "$SOURCE/pmns"
    } >"$WORK/pmns"
}

# add_prelude COMMAND: it runs before the agent, in the same process.
add_prelude() {
    AGENT_PRELUDE+=$'\n'$1
}

# Sets PMCD_PORT. It and the next three, which are for other servers, are free, and below those that clients get.
choose_port() {
    local used
    used=$(cat /proc/net/tcp /proc/net/tcp6 2>/dev/null || true)
    PMCD_PORT=$((20000 + BASHPID % 2500 * 4))
    while [[ $used =~ :($(printf '%04X|%04X|%04X|%04X' $((PMCD_PORT + 0)) $((PMCD_PORT + 1)) $((PMCD_PORT + 2)) $((PMCD_PORT + 3))))\  ]]; do
        PMCD_PORT=$((PMCD_PORT + 4))
    done
    export PMCD_PORT
}

# pmcd_launch LINE: starts pmcd with LINE as the agent's entry in pmcd.conf. The agent must answer its first request.
pmcd_launch() {
    local answer=
    printf 'pmcd 2 dso pmcd_init %s\n%s\n' "$(pcp_setting PCP_PMDAS_DIR)/pmcd/pmda_pmcd.so" "$1" >"$WORK/pmcd.conf"
    choose_port
    rm -f "$PMCD_SOCKET"
    LD_PRELOAD=${PMCD_PRELOAD:-} pmcd -f -A "${PMCD_OPTIONS[@]}" -U root ${PMCD_HOST:+-H "$PMCD_HOST"} -i 127.0.0.1 -p "$PMCD_PORT" -s "$PMCD_SOCKET" \
        -c "$WORK/pmcd.conf" -n "$WORK/pmns" -l "$WORK/log/pmcd.log" -x /dev/stderr \
        >"$WORK/log/pmcd.out" 2>&1 3>&- &
    PMCD_PID=$!
    # Until it listens.
    while is_alive "$PMCD_PID" && ! grep -q " 00010000 .* $PMCD_SOCKET\$" /proc/net/unix; do sleep 0.01; done
    answer=$(pminfo -f pmcd.numagents ${1:+"${FIRST_METRIC:-papi.available.version}"} 2>&1) && [[ $answer != *Error:* ]] && return
    cat - "$WORK"/log/* <<<"$answer" >&2
    return 1
}

# pmcd_start [AGENT_OPTION...]: AGENT may name another program, and OTHER_AGENTS more lines of pmcd.conf.
# ATTRIBUTION, if it is set, is added to the config. The agent starts as after a reboot.
pmcd_start() {
    rm -f "$STATE"
    pmcd_resume "$@"
}

# The same, with what the last agent remembered.
pmcd_resume() {
    [[ -z ${ATTRIBUTION:-} ]] || printf '\n[agent]\nattribution = %s\n' "$ATTRIBUTION" >>"$CONFIG"
    cat >"$WORK/agent" <<SCRIPT
echo \$\$ >"$WORK/agent.pid"
$AGENT_PRELUDE
exec $(printf '%q ' "${AGENT:-$BUILD/pmdapapi}" -d 426 -l "$AGENT_LOG" "$@")
SCRIPT
    pmcd_launch "hwpapi 426 pipe binary /bin/bash $WORK/agent
${OTHER_AGENTS:-}"
    AGENT_PID=$(<"$WORK/agent.pid")
}

is_alive() {
    grep -qs '^State:[[:space:]]*[^Z[:space:]]' "/proc/$1/status"
}

pmcd_stop() {
    [[ -n ${PMCD_PID:-} ]] || return 0
    kill "$PMCD_PID" 2>/dev/null || true
    wait "$PMCD_PID" || true
    while [[ -n ${AGENT_PID:-} ]] && is_alive "$AGENT_PID"; do sleep 0.02; done
    PMCD_PID='' AGENT_PID=''
}

pmcd_clean_up() {
    pmcd_stop
    rm -rf "$WORK"
}
