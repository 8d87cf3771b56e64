# shellcheck shell=bash
# pmproxy in front of the private pmcd, and promtool on what it serves. Each server listens on loopback.

# serve LOG COMMAND...: until the end of the test.
serve() {
    "${@:2}" >"$WORK/log/$1.out" 2>&1 3>&- &
    WAITING+=($!)
}

# start_pmproxy [USER]
start_pmproxy() {
    PROXY=127.0.0.1:$((PMCD_PORT + 1))
    printf '[pmproxy]\nredis.enabled = false\nsecure.enabled = false\n' >"$WORK/pmproxy.conf"
    printf '[%s]\nenabled = false\n' redis keys discover pmseries pmsearch >>"$WORK/pmproxy.conf"
    serve pmproxy pmproxy -F -A -U "${1:-root}" -i 127.0.0.1 -p "${PROXY#*:}" -s "$WORK/run/pmproxy.socket" \
        -c "$WORK/pmproxy.conf" -l "$WORK/log/pmproxy.log"
    eventually get "$PROXY/metrics?names=pmcd.numagents" >/dev/null
}

# It must be the last server that was started.
stop_pmproxy() {
    kill "${WAITING[-1]}"
    wait "${WAITING[-1]}" || true
    unset 'WAITING[-1]'
}

get() {
    curl --noproxy '*' -sSf "$@"
}

# scrape NAME...: each line ends with the time. That of pmproxy 6.0.3's times=true is up to 1,000 s off.
scrape() {
    local name text
    for name; do
        text=$(get "$PROXY/metrics?names=$name")
        awk -v time="$EPOCHREALTIME" '{ print $0, time }' <<<"$text"
    done
}

# scrape_around NAMES COMMAND...: scrapes before and after it. $WORK/series then goes on at those rates for 30 minutes.
# Each name is one fetch, so unless the rates are steady a ratio's operands must be below one name.
scrape_around() {
    local names
    read -ra names <<<"$1"
    scrape "${names[@]}" >"$WORK/scrape1"
    "${@:2}"
    scrape "${names[@]}" >"$WORK/scrape2"
    awk '/^papi/ {
        series = $0; sub(/ [^ ]* [^ ]*$/, "", series); sub(/\{/, "{instance=\"node1\",", series); sub(/,job=/, ",exported_job=", series)
        if (NR == FNR) { first[series] = $(NF - 1); time[series] = $NF } else if (series in first)
            printf "    - series: |-\n        %s\n      values: %.3f+%.3fx30\n", series, first[series],
                ($(NF - 1) - first[series]) * 60 / ($NF - time[series])
    }' "$WORK"/scrape{1,2} >"$WORK/series"
}

# assert_rules CONDITION...: at the end of $WORK/series, each PromQL expression has a result.
assert_rules() {
    local condition
    {
        printf 'rule_files: ["%s"]\ntests:\n- interval: 1m\n  input_series:\n' "$SOURCE/etc/prometheus/hwpapi.yml"
        cat "$WORK/series"
        echo '  promql_expr_test:'
        for condition; do
            printf '    - expr: |-\n        group(%s)\n      eval_time: 30m\n      exp_samples: [{labels: "{}", value: 1}]\n' "$condition"
        done
    } >"$WORK/promtool.yml"
    "${PROMETHEUS%/*}/promtool" test rules "$WORK/promtool.yml"
}

# near EXPRESSION TRUTH PERCENT: a condition for assert_rules, which all its series must meet.
near() {
    echo "max(abs($1 / $2 - 1)) < $3 / 100"
}
