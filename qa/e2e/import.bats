#!/usr/bin/env bats
# Imported events. The tables are written here, with the codes of software events, or for the fake kernel, in which an
# event happens as often in a nanosecond as its config says.
# bats file_tags=beside
# shellcheck source=qa/e2e/helper.bash
. "$BATS_TEST_DIRNAME/helper.bash"
# shellcheck source=qa/lib/tables.sh
. "$SOURCE/qa/lib/tables.sh"

@test "an imported event counts under each spelling, and is listed only once it is on" {
    local before
    pmcd_start
    before=$(pminfo -m papi)
    assert_refused enable mmu.faults "$BAD_INPUT" '*is not an event*'
    assert_like "$(import_perfs "$(event mmu.faults software/config=2,period=0x3e8/ 'BriefDescription: "Faults\n\u001b[31m"')" \
        "$(event mmu.bytes software/config=2/ 'ScaleUnit: "4096Bytes"')")" 'Imported 2 events and 0 metrics for *'
    assert_equal "$(pminfo -m papi)" "$before"
    assert_equal "$(papi list | grep -ci mmu.faults)" 0
    assert_like "$(papi list mmu)" '*mmu.faults +( )Faults ?[[]31m*'

    control enable 'software/mmu.faults/u MMU.Faults:u, mmu.bytes software/mmu.faults/ {mmu.faults,cs}'
    assert_value papi.control.enable MMU__FAULTS__u,MMU__BYTES,MMU__FAULTS,perf.CS
    assert_like "$(pminfo papi.system) $(pminfo -d papi.system.MMU__BYTES)" '*papi.system.MMU__FAULTS*Units: byte'
    papi stat --json -o "$WORK/stat" -e mmu.faults,page-faults,mmu.bytes -- "$BUILD/workload" faults "${CPUS[0]}" 20000
    assert_equal "$(jq -c '[.events[].count] | [.[0] == .[1], .[2] == 4096 * .[1], .[1] >= 20000]' "$WORK/stat")" '[true,true,true]'
}

@test "a name works in [start] and in a definition, at a reload and after a restart, and keeps its PMID" {
    local id
    printf '[events]\nfaulted = 2 * mmu.faults\n[start]\nevents = mmu.faults, faulted\n' >"$CONFIG"
    pmcd_start
    assert_like "$(import_perfs "$(event mmu.faults software/config=2/)" "$(event sched.moves software/config=4/)")" '*run pcp papi reload.'
    papi reload
    assert_value papi.control.problems ''
    control enable sched.moves:k
    id=$(pmid papi.system.SCHED__MOVES__k)
    assert_clean_exit
    pmcd_resume
    assert_value papi.control.enable MMU__FAULTS,faulted,SCHED__MOVES__k
    assert_equal "$(pminfo "$id")" papi.system.SCHED__MOVES__k
    count_during papi.system.{MMU__FAULTS,faulted} -- "$BUILD/workload" faults "${CPUS[0]}" 20000
    assert_between "${COUNTED[0]}" 20000 1e9
    assert_equal "${COUNTED[1]}" $((2 * COUNTED[0]))
}

@test "a name that works keeps its meaning and PMID, and table. gives perf's" {
    local names=(papi.system.{perf.PAGE.FAULTS,mine,pmu.made.one}) before
    fake_intel 8F
    fake_pmu made 1 events/one=event=2
    define 'mine = page-faults'
    pmcd_start
    before=$(pminfo -mT "${names[@]}")
    import_perfs "$(event page-faults software/config=3/)" "$(event mine software/config=3/)" "$(event one made/event=3/)" \
        "$(event made.one made/event=3/)"
    # Whoever asks for a name must not give it a new meaning.
    run pminfo papi.system.{PAGE_FAULTS,ONE,MADE__ONE}
    assert_equal "$(grep -c 'Unknown metric name' <<<"$output")" 3
    control enable page-faults,mine,one,made.one,made/one/,table.one
    assert_value papi.control.enable perf.PAGE.FAULTS,mine,pmu.made.one,table.ONE
    assert_equal "$(pminfo -mT "${names[@]}")" "$before"
    assert_like "$(pminfo -T papi.system.table.ONE)" '*has it as made/event=3/*'
}

@test "a new import gives a changed event its new meaning, and the others count on" {
    local before
    pmcd_start
    import_perfs "$(event a.changes software/config=7/)" "$(event a.stays software/config=2/)" "$(event a.goes software/config=2/)"
    control enable a.changes,a.stays,a.goes
    make_faults 20000
    assert_value papi.system.A__CHANGES 0
    before=$(value papi.system.A__STAYS)
    import_perfs "$(event a.changes software/config=2/)" "$(event a.stays software/config=2/)"
    make_faults 1000
    assert_between "$(value papi.system.A__CHANGES)" 1000 1e9
    assert_between "$(value papi.system.A__STAYS)" $((before + 1000)) 1e9
    assert_like "$(value papi.control.problems)" '*A__GOES is no longer an event'
}

@test "a table that is cut short, too large, nested too deeply or circular changes nothing, and gets a sentence" {
    local before
    pmcd_start
    import_perfs "$(event mmu.faults software/config=2/)" "$(metric theirs 'mine + 1')"
    control enable mmu.faults
    before=$(find "$TABLES" -type f -exec cksum {} +)
    refused() {
        run -1 papi import "$WORK/bad.json"
        assert_like "$output" "pcp papi: *$1*"
        assert_equal "$(find "$TABLES" -type f -exec cksum {} +)" "$before"
    }
    head -c -20 "$WORK/perf.json" >"$WORK/bad.json" && refused 'it is cut short; nothing has changed'
    truncate -s 1G "$WORK/bad.json" && refused 'has more than 256 MB'
    metric deep "$(printf '(%.0s' {1..300})1$(printf ')%.0s' {1..300})" >"$WORK/bad.json" && refused "'deep' is nested more than 256 deep"
    printf '{"a":%.0s' {1..5000} >"$WORK/bad.json" && refused 'nested too deeply'
    metric mine '2 * theirs' >"$WORK/bad.json" && refused 'the formulas are circular'
    for i in {1..40}; do echo "{\"MetricName\": \"m$i\", \"MetricExpr\": \"m$((i + 1))\"}"; done >"$WORK/bad.json" && refused 'chain of more than 32'
    seq -f '{"MetricName": "m%g", "MetricExpr": "1"}' 10001 >"$WORK/bad.json" && refused '10000 metrics'
    metric typo 'cs +* 2' >"$WORK/bad.json" && refused "'typo' cannot be worked out: its formula has '* 2' where a name or a number belongs"
    printf '\n{"MetricName": "m", "MetricExpr": "page\\-faults"}' >"$WORK/bad.json" && refused 'line 2 is not JSON*write a backslash twice'
    metric m 1 'ScaleUnit: 100' >"$WORK/bad.json" && refused "'ScaleUnit', in the entry on line 1, takes a text in quotes"
    metric m 1 'MetricTreshold: "m > 0"' >"$WORK/bad.json" && refused "'MetricTreshold', in the entry on line 1, is no key"
    echo 'List of pre-defined events' >"$WORK/bad.json" && refused 'where an entry of perf list --json belongs'
    echo '[{"EventName": "cs", "EventType": "Software event"}]' >"$WORK/bad.json" && refused 'that perf has no table for this CPU'
    assert_counts papi.system.MMU__FAULTS
}

@test "import runs perf, and says what to do with an old one, with none, and without rights" {
    pmcd_start
    mkdir "$WORK/bin"
    import_with_perf() { PATH=$WORK/bin "$BUILD/pcp-papi" import; }
    run -1 import_with_perf
    assert_like "$output" '*there is no perf*install perf 6.2 or later, or run perf list --json >FILE*'
    # shellcheck disable=SC2016 # for that script
    printf '#!/bin/sh\n[ "$1" = --version ] && echo perf version 6.1.9\n' | install /dev/stdin "$WORK/bin/perf"
    run -1 import_with_perf
    assert_like "$output" '*perf version 6.1.9 cannot list its tables as JSON; install perf 6.2*'

    write_perfs "$(metric good cs)" "$(metric odd 'avg(cs)')"
    run -1 as_user nobody "$(public pcp-papi)" import "$WORK/perf.json"
    assert_like "$output" '*cannot be written (Permission denied); run this as root'
    printf '#!/bin/sh\nexec /bin/cat %s\n' "$WORK/perf.json" >"$WORK/bin/perf"
    umask 077
    assert_like "$(import_with_perf 2>&1)" "*'odd' cannot be worked out: its formula calls 'avg'*Imported 0 events and 2 metrics*"
    assert_like "$(as_user nobody "$(public pcp-papi)" list good)" '*good*events: perf.CS'
}

@test "a table is never used on another CPU, and a listing of another CPU is refused" {
    local stored others
    fake_intel 8F
    start_fake
    others=$(seq -f '{"EventName": "other.e%g", "Encoding": "cpu/event=1/"}' 50)
    write_perfs "$others"
    run -1 papi import "$WORK/perf.json"
    assert_like "$output" '*it is not for this CPU, GenuineIntel-6-8F, as it has none of the events uops_retired.heavy,*'
    import_perfs "$others" "$(event xq.full_cycles cpu/event=0x2d/)" "$(event new.one cpu/event=0x11,umask=0x2/)" "$(metric ones new.one)"
    control enable new.one
    assert_clean_exit

    fake_intel 6A
    start_fake
    assert_refused enable new.one "$BAD_INPUT" '*is not an event*'
    assert_like "$(papi enable -M ones 2>&1)" '*no table has been imported for the CPU GenuineIntel-6-6A*'
    cp -r "$TABLES"/GenuineIntel-6-{8F,6A}
    stored=$TABLES/GenuineIntel-6-6A/perf.table
    assert_refused enable new.one "$BAD_INPUT" "*is for the CPU 'GenuineIntel-6-8F', and this is GenuineIntel-6-6A*"
    assert_like "$(papi enable -M ones 2>&1)" "*is for the CPU 'GenuineIntel-6-8F'*"
    sed -i 's/6-8F/6-6A/; $d' "$stored"
    assert_refused enable new.one "$BAD_INPUT" '*is cut short; run pcp papi import again*'
    sed -i 's/format 1/format 2/' "$stored"
    assert_refused enable new.one "$BAD_INPUT" "*has format '2'*"
}

@test "an event of boxes adds up all of them, a term overrides the table's, and a whole core's has no value for a target" {
    fake_intel 55
    fake_boxes 3
    mkdir "$WORK/sys/devices/system/cpu/smt"
    echo 1 >"$WORK/sys/devices/system/cpu/smt/active"
    start_fake
    import_perfs "$(event unc_m.reads uncore_imc_0/event=2/)" "$(event unc_m.reads uncore_imc_1/event=2/)" \
        "$(event unc_m.first uncore_imc_0/event=2/)" "$(event unc_h.gone uncore_cha/event=2/)" \
        "$(event busy.any cpu/event=0x3c,any=1/)" "$(event busy.mask cpu/event=0x11,cmask=2/)" \
        "$(metric boxes 'source_count(UNC_M.READS) * #num_packages')" "$(metric reads 'UNC_M.READS / duration_time')" \
        "$(metric core 'BUSY.ANY / 2 if #SMT_on else BUSY.MASK')" "$(metric raw 'imc@cas_count_read@')" \
        "$(metric fewer 'cpu@BUSY.MASK\,cmask\=1@')" "$(metric more 'cpu@BUSY.MASK\,cmask\=3@')"
    assert_equal "$(label papi.system.UNC_M__READS boxes) $(label papi.system.UNC_M__FIRST boxes)" '3 1'
    assert_refused enable unc_h.gone "$NOT_SUPPORTED" "*the kernel has no PMU 'uncore_cha'"
    control enable cpu/busy.mask,cmask=1/
    assert_like "$(pminfo -T papi.system.table.cpu.BUSY__MASK__cmask_0x1)" '*has it as cpu/event=0x11,cmask=0x1/*'

    assert_like "$(papi enable -M more,fewer 2>&1)" "*fewer has no value here: *replaces the event's for the vendor and adds to it for perf*"

    papi stat --system --json -o "$WORK/stat" -M boxes,core,raw -e imc/cas_count_read/ -- sleep 0.1
    assert_equal "$(jq -c '[.answers.boxes, .answers.core > 0, .events[0].count / .answers.raw | tostring]' "$WORK/stat")" '["3","true","64"]'
    assert_like "$(papi stat -M reads true 2>&1)" '*reads has no value here: it needs UNC_M.READS, which only the whole machine has*'
    assert_like "$(papi job -M core 1 2>&1)" '*core has no value here: it needs BUSY.ANY, which with SMT on counts for a whole core*'
}

@test "an event whose code perf may have cut to 32 bits is left out" {
    local events
    fake_intel 6A
    start_fake
    events=("$(event whole.one cpu/event=0x11/)" "$(event unc_cha.whole uncore_cha_0/event=0x35,umask=0x1/)"
        "$(event ocr.cut cpu/event=0xb7,offcore_rsp=0x3c0122/)" "$(event unc_cha.filtered uncore_cha_0/event=0x35,config1=0/)"
        "$(event unc_cha.long uncore_cha_0/event=0x35,umask=0xc8168201/)" "$(event unc_cha.none uncore_cha_0/umask=0,event=0x35/)")
    assert_like "$(import_perfs "${events[@]}" 2>&1)" "*4 events, such as 'ocr.cut', are left out: *32 bits*Imported 2 events*"
    assert_refused enable ocr.cut "$BAD_INPUT" '*is not an event*'
    assert_like "$(import_perfs "${events[@]}" "$(event ocr.long cpu/event=0xb7,offcore_rsp=0x1003c0122/)" 2>&1)" 'Imported 7 events*'
    printf '%s\n' "${events[@]}" >"$WORK/own.json"
    assert_like "$(papi import "$WORK/own.json" 2>&1)" 'Imported 6 events*'
}

@test "where perf does not name the kinds of core, no formula gets the counts of the wrong kind" {
    fake_intel 6A
    mv "$WORK"/sys/bus/event_source/devices/cpu{,_atom}
    fake_pmu cpu_core 4
    fake_sysfs 0-1 cpu_core:0:4 cpu_atom:1:8
    start_fake
    import_perfs "$(event busy.p cpu_core/event=0x11/)" "$(event busy.e cpu_atom/event=0x12/)" "$(metric of_p cpu_core@BUSY.P@)" \
        "$(metric twice '2 * of_p')" "$(metric mixed 'cpu_atom@BUSY.E@ / of_p')" "$(metric other_way 'of_p / cpu_atom@BUSY.E@')" \
        "$(metric tma_resource_bound of_p)"
    papi enable -M twice
    for metric in mixed other_way tma_resource_bound; do
        assert_like "$(papi enable -M $metric 2>&1)" "*$metric has no value here: it needs *, which is for another kind of core*"
    done
}

@test "a stored table of format 1 gives its events and metrics" {
    fake_intel 8F
    install -D -m 644 "$SOURCE/qa/data/table1/perf.table" "$TABLES/GenuineIntel-6-8F/perf.table"
    start_fake
    papi stat --system --json -o "$WORK/stat" -e made.bytes -M Made -- sleep 0.1
    assert_equal "$(jq -c '[.events[0].event, .events[0].unit, (.answers.made_share | round), .metrics.made_share]' "$WORK/stat")" \
        '["MADE__BYTES","byte",25,{"unit":"%","past_threshold":true,"why_none":null}]'
}
