#!/usr/bin/env bats
# bats file_tags=beside
# shellcheck source=qa/e2e/helper.bash
. "$BATS_TEST_DIRNAME/helper.bash"

# assert_fault TEXT SENTENCE_GLOB: --check finds fault with that config.
assert_fault() {
    printf '%b' "$1" >"$CONFIG"
    run -1 "$BUILD/pmdapapi" --check
    assert_like "$output" "*papi.conf' $2*"
}

@test "a config saved with a BOM, CRLF and any letter case works like a clean one" {
    printf '\xef\xbb\xbf[ Agent ]\r\n\r\n  AUTO_ENABLE=7 # seconds\r\nMultiplex = "No"\r\n[START]\r\nevents = Page-Faults, cs' >"$CONFIG"
    pmcd_start
    assert_like "$(value papi.control.status)" 'Papi is running, has multiplexing disabled, perf.PAGE.FAULTS(-1)*perf.CS(-1)*'
    assert_equal "$(value papi.control.auto_enable)/$(value papi.control.error)" 7/
}

@test "a bad line is logged and shown, and the rest applies" {
    printf '[agent]\nauto_enable = soon\n[start]\nevents = page-faults\n' >"$WORK/other.conf"
    pmcd_start -c "$WORK/other.conf"
    assert_equal "$(value papi.control.enable) $(value papi.control.auto_enable)" 'perf.PAGE.FAULTS 120'
    assert_like "$(value papi.control.error)" "*other.conf' line 2: auto_enable is*not 'soon'"
    grep -q "line 2: auto_enable" "$AGENT_LOG"
}

@test "--check names the file, the line and the text of each fault" {
    run -0 "$BUILD/pmdapapi" --check
    assert_fault '[agent]\nengine = turbo\n' "line 2: engine is perf or eventset, not 'turbo'"
    assert_fault '[agent]\n\nengin = perf\n' "line 3: 'engin' is not a key"
    assert_fault 'engine = perf\n' 'line 1: engine belongs under \[agent\]'
    assert_fault '[agent]\nmultiplex = yes\nmultiplex = no\n' "line 3: multiplex is 'yes' already"
    assert_fault '[agent]\nmultiplex\n' "line 2: 'multiplex' is neither"
    assert_fault '[start]\nevents = page-fault\n' "line 2: 'page-fault' is not an event"
    assert_fault "[start]\nevents = $(printf 'cs,%.0s' {1..22000})\n" "line 2: 'events = cs,*the line is longer than"
    assert_fault '[agent]\none\ntwo\n' "line 2: 'one'*line 3: 'two'"
    assert_fault '[strat]\nevents = cs\n' "line 1: '?strat]' is not a section"
    assert_fault '[start] events = cs\n' "line 1: '?start] events = cs' has text after"
    assert_fault '[agent]\nattribution = ebpf\n' "line 2: attribution is auto, bpf or perf, not 'ebpf'"
    assert_fault '[start]\nattach = system.slice\n' "line 2: 'system.slice' is neither a PID nor"
    assert_fault '\xff\xfe[\0a\0' 'cannot be read: it has NUL bytes'
    run -1 "$BUILD/pmdapapi" --check -c "$WORK/missing.conf"
    assert_like "$output" '*No such file*'
}

@test "keys under a broken header are not taken for those of [access]" {
    printf '[access]\nread = pcp\n[events\nread = all\n' >"$CONFIG"
    pmcd_start
    assert_like "$(as_user nobody pminfo -f papi.control.status)" "*$NO_PERMISSION*"
    assert_like "$(value papi.control.problems)" '*line 3:*lacks its ]*'
}

@test "the shipped config changes nothing, and its examples have no fault but what this host lacks" {
    run -0 "$BUILD/pmdapapi" --check -c "$SOURCE/etc/papi.conf"
    assert_equal "$output" "$("$BUILD/pmdapapi" --check)"
    sed -E 's/^#([a-z])/\1/' "$SOURCE/etc/papi.conf" >"$CONFIG"
    run --separate-stderr "$BUILD/pmdapapi" --check
    assert_like "$output" '*die_temp*perf.PAGE.FAULTS*services*containers*'
    assert_equal "$(grep -v 'counts here' <<<"${stderr?}")" ''
}
