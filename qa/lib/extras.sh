# shellcheck shell=bash
# What Install gives PCP's tools, in the private PCP of pmcd.sh.

add_extras() {
    cp -r "$SOURCE"/etc/{pmchart,pmieconf} "$WORK/var/config/"
    install -m 644 -D "$BUILD/pmlogconf.processes" "$WORK/var/config/pmlogconf/hwpapi/processes"
    install -m 644 -D "$BUILD/pmlogconf" "$WORK/var/config/pmlogconf/hwpapi/counters"
    cp -rL "$(pcp_setting PCP_VAR_DIR)/config/pmieconf/global" "$WORK/var/config/pmieconf/"
    cp -r "$SOURCE"/etc/{pmrep,dstat,htop} "$WORK/etc/"
    # pmrep takes the first python3 on the path, and only the system's has PCP's module.
    export PCP_DERIVED_CONFIG=$BUILD/derived.conf PATH=/usr/bin:$PATH XDG_RUNTIME_DIR=$WORK/home HOME=$WORK/home
    mkdir -m 700 "$WORK/home"
}

# assert_draws VIEW PMCHART_OPTION...: pmchart makes a picture of the view, and has no complaint.
assert_draws() {
    rm -f "$WORK/view.png"
    assert_equal "$(PCP_STDERR='' timeout 60 xvfb-run -a pmchart -c "$1" -W -o "$WORK/view.png" "${@:2}" 2>&1)" ''
    [[ -s $WORK/view.png ]] || fail "there is no picture of $1"
}

# enable_rules: makes $WORK/rules, in which pmie prints a line when one of ours fires.
enable_rules() {
    pmieconf -f "$WORK/rules" <<RULES >/dev/null
modify hwpapi enabled yes
modify global delta "1 sec"
modify global holdoff 0
modify global syslog_action no
modify global user_action yes
RULES
}

# Before pmcd_start: the agents from which pcp htop has the machine and its processes.
add_system_agents() {
    local agents pmns
    agents=$(pcp_setting PCP_PMDAS_DIR) pmns=$(pcp_setting PCP_VAR_DIR)/pmns
    # shellcheck disable=SC2034 # for pmcd_start
    OTHER_AGENTS="linux 60 pipe binary $agents/linux/pmdalinux -l $WORK/log/linux.log
proc 3 pipe binary $agents/proc/pmdaproc -d 3 -l $WORK/log/proc.log"
    mv "$WORK/pmns" "$WORK/pmns.own"
    pmnsmerge -afx "$WORK/pmns.own" "$pmns"/root_{linux,proc} "$WORK/pmns"
}

# dstat SECONDS OPTION...: the last of two rows, as the fields of its CSV file. Its screen is in $WORK/dstat.
dstat() {
    rm -f "$WORK/dstat.csv"
    pcp dstat --nocolor --noupdate -o "$WORK/dstat.csv" "${@:2}" "$1" 2 >"$WORK/dstat" 2>&1
    awk 'END { print }' "$WORK/dstat.csv"
}

# start_htop COLUMN...: with both meters, and those columns after the PID. htop_screen shows it.
start_htop() {
    mkdir -p "$HOME/.config/htop"
    cat >"$HOME/.config/htop/htoprc" <<HTOPRC
htop_version=3.2.1
config_reader_min_version=3
delay=20
header_layout=two_50_50
column_meters_0=Dynamic(papi) Dynamic(papi_topdown)
column_meter_modes_0=2 2
column_meters_1=Uptime
column_meter_modes_1=2
screen:Main=PID $(printf 'Dynamic(%s) ' "$@")PERCENT_CPU Command
.sort_key=PERCENT_CPU
.sort_direction=-1
HTOPRC
    HTOPRC=$HOME/.config/htop/htoprc tmux -S "$WORK/tmux" new-session -d -x 140 -y 20 'pcp htop' 3>&-
}

htop_screen() {
    tmux -S "$WORK/tmux" capture-pane -p
}

stop_htop() {
    [[ ! -S $WORK/tmux ]] || tmux -S "$WORK/tmux" kill-server
}
