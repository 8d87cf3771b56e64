#!/usr/bin/env bats
# Who stored what.
# bats file_tags=beside
# shellcheck source=qa/e2e/helper.bash
. "$BATS_TEST_DIRNAME/helper.bash"

logged_stores() {
    sed -n 's/.* Info: store by //p' "$AGENT_LOG"
}

@test "each store gets one line of text in the log" {
    printf '[access]\ncontrol = nobody\n' >"$CONFIG"
    pmcd_start
    control enable cs
    as_user nobody pmstore papi.control.pause 0
    run ! pmstore papi.control.attach $'/a\n[Jan 1] forged \e[2J\xff'
    run ! pmstore papi.available.version x
    assert_like "$(logged_stores)" "uid 0: papi.control.enable = 'cs': ok
uid 65534: papi.control.pause = '0': ok
uid 0: papi.control.attach = '/a?x0a?Jan 1? forged ?x1b?2J?xff': refused: there is no cgroup '/a'*
uid 0: papi.available.version = '': refused: papi.available.version is read-only"
    assert_is_text <"$AGENT_LOG"
}

@test "refused clients cannot fill the log, nor hide a controller's stores" {
    pmcd_start
    assert_equal "$(yes 'papi.control.reset 1' | head -n 2000 | as_user nobody "$(public connection)" | uniq -c | xargs)" \
        "2000 $NO_PERMISSION"
    control enable cs
    assert_like "$(logged_stores | uniq -c | xargs -d'\n')" \
        "* 9 uid 65534: papi.control.reset = '1': refused: no permission * 1 uid 65534: *only one like it* 1 uid 0: *: ok"
    assert_between "$(wc -c <"$AGENT_LOG")" 1 3000
}

@test "a client that has stored reads its own error, and others the latest" {
    pmcd_start
    connect
    assert_refused enable first "$BAD_INPUT" "'first' is not*"
    assert_like "$(ask papi.control.error)" "'first' is not*"
    assert_equal "$(ask papi.control.enable mine)" "$BAD_INPUT"
    control enable cs
    assert_value papi.control.error ''
    assert_like "$(ask papi.control.error)" "'mine' is not*"
    assert_equal "$(ask papi.control.enable cs)" ok
    assert_refused enable last "$BAD_INPUT" "'last' is not*"
    assert_equal "$(ask papi.control.error)" ''
}

# bats test_tags=targets
@test "what a client stores for itself goes with it, unless something else wants it" {
    need_cgroups
    pmcd_start
    mkdir "$CGROUP_FOLDER"/{a,b}
    control enable cs
    control overflow cs=5000
    connect
    assert_equal "$(ask papi.client.enable os,cs)$(ask papi.client.attach "$CGROUP/* $$ 1")$(ask papi.client.overflow cs=7,cpu-clock=1,faults=9)" okokok
    assert_equal "$(ask papi.client.overflow)" 'perf.CS=5000,perf.CPU.CLOCK=10000,perf.FAULTS=9'
    run ! grep -E 'PAGE|target|CLOCK' "$STATE"
    control enable major-faults
    control attach "$CGROUP/a $$"
    control overflow faults=8000

    disconnect
    assert_equal "$(instances papi.event.state) $(value papi.control.attach) $(value papi.control.overflow)" \
        "perf.CS perf.MAJOR.FAULTS $$,$CGROUP/a perf.CS=5000,perf.FAULTS=8000"
}
