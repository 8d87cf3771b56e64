# shellcheck shell=bash
# What Install gives PCP's tools, in the private PCP of pmcd.sh.

add_extras() {
    cp -r "$SOURCE"/etc/{pmchart,pmieconf} "$WORK/var/config/"
    install -m 644 -D "$BUILD/pmlogconf" "$WORK/var/config/pmlogconf/hwpapi/counters"
    cp -rL "$(pcp_setting PCP_VAR_DIR)/config/pmieconf/global" "$WORK/var/config/pmieconf/"
    cp -r "$SOURCE/etc/pmrep" "$WORK/etc/"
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
