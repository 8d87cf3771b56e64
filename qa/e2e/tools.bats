#!/usr/bin/env bats
# The agent outside a daemon under pmcd.
# bats file_tags=beside
# shellcheck source=qa/e2e/helper.bash
. "$BATS_TEST_DIRNAME/helper.bash"

# What a program must preload to use the DSO, which is nothing unless that is sanitized.
sanitizer() {
    ldd "$BUILD/pmda_papi.so" | awk '/libasan/ { print $3 }'
}

# PCP's own programs do not free all at exit.
local_context() {
    cp "$BUILD/pmda_papi.so" "$WORK/"
    LD_PRELOAD=$(sanitizer) ASAN_OPTIONS=detect_leaks=0 "$@" -L -K clear -K "add,426,$WORK/pmda_papi.so,papi_init" \
        -n "$WORK/pmns"
}

@test "pminfo -L counts through the DSO, for root only" {
    run -0 local_context pminfo -ft "$FAULTS" papi.percpu.perf.CS papi.control.status
    assert_like "$output" "*\[?*\]* value [0-9]*\"cpu${CPUS[0]}\"? value [0-9]*Papi is running*"
    run local_context as_user nobody pminfo -f "$FAULTS"
    assert_like "$output" "*$NO_PERMISSION*"
}

@test "the DSO inside pmcd tells its clients apart" {
    ASAN_OPTIONS=detect_leaks=0 PMCD_PRELOAD=$(sanitizer) pmcd_launch "hwpapi 426 dso papi_init $BUILD/pmda_papi.so"
    control enable page-faults
    assert_counts "$FAULTS"
    assert_like "$(pminfo -h "127.0.0.1:$PMCD_PORT" -f "$FAULTS")" "*$NO_PERMISSION*"
    assert_like "$(as_user nobody pminfo -f "$FAULTS")" "*$NO_PERMISSION*"
}

@test "dbpmda drives the daemon" {
    run -0 dbpmda -n "$WORK/pmns" <<SCRIPT
open pipe $BUILD/pmdapapi -d 426 -l $AGENT_LOG
getdesc on
attr "userid" "0"
store papi.control.enable "page-faults"
children papi.system.perf.PAGE
fetch papi.control.status
instance 426.0
text papi.control.pause
SCRIPT
    assert_like "$output" "*FAULTS*Papi is running*perf.PAGE.FAULTS(-1): [0-9]*cpu${CPUS[0]}*left to other tools*"
}

@test "-? lists the options" {
    run "$BUILD/pmdapapi" '-?'
    assert_like "$output" '*--config*--check*--domain*--username*'
}

# bats test_tags=once
@test "the demo shows live rates, prints its commands and cleans up" {
    local socket
    run -0 env -i PATH="$PATH" BUILD="$BUILD" SAMPLES=2 "$SOURCE/qa/demo"
    assert_like "$output" "*\$ pmstore papi.control.enable*\$ pmval*cpu${CPUS[0]}*[1-9]*Papi is running*"
    socket=$(sed -n 's/.*on the socket \(.*\)\.$/\1/p' <<<"$output")
    [[ -n $socket && ! -e ${socket%/run/*} ]]
}

# bats test_tags=once,soak
@test "a short soak" {
    env -i PATH="$PATH" BUILD="$BUILD" "$SOURCE/qa/soak" 60000 3>&-
}
