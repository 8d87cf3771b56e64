#!/usr/bin/env bats
# bats file_tags=beside
# shellcheck source=qa/e2e/helper.bash
. "$BATS_TEST_DIRNAME/helper.bash"

@test "a list with a typo enables nothing, and the error names the nearest name" {
    pmcd_start
    assert_refused enable TOT_INS,TOT_INSS "$BAD_INPUT" "'TOT_INSS' is not an event; the nearest name is TOT_INS"
    assert_refused enable page-faults,page-fault "$BAD_INPUT" "*'page-fault'*nearest name is perf.PAGE.FAULTS"
    assert_equal "$(value papi.control.enable) $(open_counters)" ' 0'
    control enable page-faults
    assert_equal "$(value papi.control.error)" ''
    assert_refused disable page-faults,nonsense "$BAD_INPUT" "'nonsense' is not an event*"
    assert_equal "$(value papi.control.enable)" perf.PAGE.FAULTS
}

@test "a list works however it is typed" {
    local list
    pmcd_start
    for list in 'perf.PAGE.FAULTS perf.CS' 'PERF::page-faults,Perf::Cs' $'\xef\xbb\xbf page-faults ,,\tcs\r\n\r\n' \
        'papi.system.perf.PAGE.FAULTS, papi.percpu.perf.CS, page-faults'; do
        control enable "$list"
        assert_equal "$(value papi.control.enable)" perf.PAGE.FAULTS,perf.CS
        control disable "$list"
        holds_no_counter
    done
}

@test "long names, long lists and sampling modifiers are refused, and counting goes on" {
    local name
    pmcd_start
    control enable page-faults
    assert_refused enable "$(printf 'A%.0s' {1..257})" "$BAD_INPUT" '*257 bytes long*at most 256'
    assert_refused enable "perf::CS:$(printf 'A%.0s' {1..9000})" "$BAD_INPUT" '*at most 256'
    assert_refused enable "$(printf 'cs,%.0s' {1..1025})" "$BAD_INPUT" 'the list has 1025 names, and the limit is 1024'
    for name in perf::CS:period=1 perf::CS:FREQ=100 TOT_CYC:u:period=5; do
        assert_refused enable $name "$BAD_INPUT" '*asks for sampling*'
    done
    for name in perf.CS__period_1 perf::CS:pinned perf::CS:cpu=1 perf::CS:u=0:k=0 : ::: __ '%s%n'; do
        assert_refused enable "$name" "$BAD_INPUT" "'$name' is not an event*"
    done
    assert_refused enable $'a\x1b[2J"b' "$BAD_INPUT" "'a\\\\x1b?2J\"b' is not an event name*"
    assert_equal "$(value papi.control.enable)" perf.PAGE.FAULTS
    control enable "$(printf 'cs,%.0s' {1..1024})"
}

@test "the switches take only 0 and 1, and other metrics take no store" {
    pmcd_start
    assert_refused pause 2 "$BAD_INPUT" '*takes 1 to pause or 0 to resume, not 2'
    assert_refused multiplex 2 "$BAD_INPUT" '*takes 0 or 1, not 2'
    assert_refused status x "$NO_PERMISSION" 'papi.control.status is read-only'
}

@test "the status line tells the state, the leases and the totals" {
    pmcd_start
    control enable page-faults
    assert_has_number "$SWITCHES"
    assert_like "$(value papi.control.status)" \
        'Papi is running, has multiplexing enabled, perf.PAGE.FAULTS(-1): [0-9]*, perf.CONTEXT.SWITCHES(1[0-2][0-9]): [0-9]*'
    assert_equal "$(value papi.control.enable)" perf.PAGE.FAULTS
    control multiplex 0
    control pause 1
    assert_like "$(value papi.control.status)" 'Papi is paused, has multiplexing disabled, perf.PAGE.FAULTS(-1): no value*'
}

@test "an auto-enabled counter closes with no further request" {
    pmcd_start
    control auto_enable 2
    assert_has_number "$FAULTS"
    assert_counts "$FAULTS"
    assert_equal "$(open_counters)" $((2 * ${#CPUS[@]}))
    eventually holds_no_counter
}

@test "a store makes an auto-enabled counter stay" {
    pmcd_start
    control auto_enable 1
    assert_has_number "$FAULTS"
    control enable page-faults
    sleep 1.5
    assert_like "$(value papi.control.status)" '*perf.PAGE.FAULTS(-1): [0-9]*'
}

@test "a fetch of more than 32 events is a survey, and starts none" {
    local metrics
    pmcd_start
    mapfile -t metrics < <(pminfo papi.system.perf | grep -E 'FAULTS|SWITCHES|MIGRATIONS|CS$' | sed 'p; s/$/__u/p; s/u$/k/')
    assert_between ${#metrics[@]} 33 128
    assert_equal "$(pminfo -f "${metrics[@]:0:33}" | grep -c ' value ')" 0
    holds_no_counter
    assert_equal "$(pminfo -f "${metrics[@]:0:32}" | grep -c ' value ')" 32
    assert_equal "$(value "${metrics[32]}")" ''
}
