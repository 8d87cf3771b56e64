#!/usr/bin/env bats
# bats file_tags=beside
# shellcheck source=qa/e2e/helper.bash
. "$BATS_TEST_DIRNAME/helper.bash"

@test "metrics and CPUs have labels" {
    local cpu=${CPUS[0]} topology=/sys/devices/system/cpu/cpu${CPUS[0]}/topology
    pmcd_start
    run -0 pminfo -l papi.percpu.perf.PAGE.FAULTS
    assert_like "$(grep "\"cpu$cpu\"" <<<"$output")" \
        "*\"core\":$(<"$topology/core_id"),\"cpu\":$cpu,*\"event\":\"perf::PAGE-FAULTS\"*\"socket\":$(<"$topology/physical_package_id")*"
}

@test "papi.available tells PAPI's version and components" {
    pmcd_start
    assert_equal "PAPI Version: $(value papi.available.version)" "$(papi_version)"
    assert_equal "$(instances papi.available.components)" \
        "$(papi_component_avail | sed -n '/^Active/q; s/^Name: *\([^ ]*\).*/\1/p' | xargs)"
}

@test "saved ids win over hashes, and a lost or damaged file changes no other id" {
    local switches
    pmcd_start
    switches=$(pmid "$SWITCHES")
    assert_clean_exit

    cp "$SOURCE/qa/data/format1/ids" "$IDS"
    printf '\0\xff junk\n12 low\n99999999 high\n20001 perf.CONTEXT.SW' >>"$IDS"
    pmcd_start
    assert_equal "$(pmid "$FAULTS") $(pmid "$SWITCHES")" "426.76.544 $switches"
    assert_equal "$(grep -cxf "$SOURCE/qa/data/format1/ids" "$IDS")" 3
}

@test "a modified event is found by its PMID after a restart" {
    local id
    pmcd_start
    control enable page-faults:u
    id=$(pmid "${FAULTS}__u")
    assert_clean_exit
    pmcd_start
    assert_equal "$(pminfo "$id")" "${FAULTS}__u"
}

@test "lookups by a client with no rights do not grow the id file" {
    local before
    pmcd_start
    before=$(<"$IDS")
    as_user nobody pminfo -f papi.system.perf_raw.r{1..200} >/dev/null
    control enable page-faults:u
    assert_like "$(diff <(echo "$before") "$IDS" | grep '^[<>]')" \
        "$(printf '> +([0-9]) %sperf.PAGE.FAULTS__u\n' '' scopes: coverage.{process,cgroup,system}:)"
}

@test "a crash at any step of saving the ids loses none" {
    local call before
    for call in fchmod fsync rename; do
        pmcd_start
        before=$(<"$IDS")
        strace -qq -o /dev/null -e "inject=/^$call:signal=KILL" -p "$AGENT_PID" 3>&- &
        eventually grep -q 'TracerPid:.[1-9]' "/proc/$AGENT_PID/status"
        run -1 pmstore papi.control.enable page-faults:u
        pmcd_stop
        assert_equal "$(<"$IDS")" "$before"
    done
}

@test "a save of the ids that fails is logged once, and tried again" {
    pmcd_start
    mv "${IDS%/*}" "$WORK/away"
    control enable page-faults:u
    control enable page-faults:k
    assert_equal "$(grep -c 'the metric ids cannot be saved' "$AGENT_LOG")" 1
    mv "$WORK/away" "${IDS%/*}"
    is_saved() { assert_counts "$FAULTS" && assert_equal "$(grep -c ' perf.PAGE.FAULTS__[uk]$' "$IDS")" 2; }
    eventually is_saved
}

# bats test_tags=once
@test "the pmns file has each scope of the table, and a scope too many does not compile" {
    local folder row
    while read -r folder; do
        grep -q "^ *${folder%%.*} *PAPI:\*:\*" "$SOURCE/pmns"
    done < <(sed -n 's/^ *X([A-Z_]*, "\([^"]*\)".*/\1/p' "$SOURCE/src/util/scopes.h" | tee "$WORK/folders")
    assert_equal "$(wc -l <"$WORK/folders")" 17
    mkdir "$WORK/util"
    compiles() {
        sed "s/X(SYSTEM,/X(MORE, \"more\", NONE, TOTAL, $1) &/" "$SOURCE/src/util/scopes.h" >"$WORK/util/scopes.h"
        cc -D_GNU_SOURCE -I"$WORK" -I"$SOURCE/src" -fsyntax-only "$SOURCE/src/pmda/scopes.c"
    }
    compiles 'OF_SYSTEM, 3'
    for row in 'SECOND, 2' 'SECOND, 4'; do run ! compiles "$row"; done
}
