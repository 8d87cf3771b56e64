#!/usr/bin/env bats
# pcp papi import on the tables in perf's source, which are first put into the form that perf lists them in.
# shellcheck source=qa/e2e/helper.bash
. "$BATS_TEST_DIRNAME/../e2e/helper.bash"
: "${PERF_TABLES:=$SOURCE/build/perf-tables}"

# list_table ROOT FOLDER: makes $WORK/perf.json. As perf 6.12 does, it leaves out which kind of core a metric is for.
list_table() {
    jq -s --slurpfile common <(cat "$1"/arm64/*.json) '
        def number: split(",")[0] | gsub(" "; "");
        ($common | add | map({key: (.EventName // .MetricName | ascii_downcase), value: .}) | from_entries) as $common
        | [{EventName: "cs", EventType: "Software event"}, (.[] | arrays | .[]
            | (if .ArchStdEvent then $common[.ArchStdEvent | ascii_downcase] + . else . end)
            | if .MetricExpr then {MetricName: (.MetricName // .EventName), MetricExpr, MetricThreshold, MetricGroup, ScaleUnit}
            elif .EventName and (.Unit // "cpu" | test("^cpu")) then {EventName: (.EventName | ascii_downcase),
                Encoding: "\(.Unit // "cpu")/event=\(.EventCode // "0" | number),umask=\(.UMask // "0" | number),cmask=\(.CounterMask // 0)/"}
            else empty end)]' "$1/$2"/*.json >"$WORK/perf.json"
}

# assert_every_formula_is_read ROOT: a sentence names each one that is not stored, or cannot be worked out.
assert_every_formula_is_read() {
    local folder all=0 refused=0 tables=0
    [[ -e $1/x86/mapfile.csv ]] || skip "those tables of perf's are not here; make check-all fetches them on Debian 12 and 13"
    fake_intel 8F
    rm -r "$WORK/sys/bus"
    pmcd_start
    while read -r folder; do
        echo "$folder"
        list_table "$1" "$folder"
        papi import "$WORK/perf.json" 2>"$WORK/refused" || { cat "$WORK/refused" && false; }
        jq -r '.[].MetricName // empty | sub(" _"; "_")' "$WORK/perf.json" | sort -u >"$WORK/names"
        assert_equal "$({
            awk -F'\t' '$1 == "metric" { print $2 }' "$TABLES"/*/perf.table
            cut -d"'" -f2 "$WORK/refused"
        } | sort -u | comm -13 - "$WORK/names")" ''
        grep -v 'name of an event' "$WORK/refused" | sed "s|^pcp papi:|# $folder:|" | tee "$WORK/of_metrics" >&3
        all=$((all + $(wc -l <"$WORK/names"))) refused=$((refused + $(wc -l <"$WORK/of_metrics"))) tables=$((tables + 1))
    done < <(cd "$1" && grep -rl MetricExpr x86/*/ arm64/*/ | xargs dirname | sort -u)
    echo "# $all metrics in $tables tables, of which $refused are refused by name" >&3
    assert_between $all 4000 20000
    assert_between $((1000 * refused / all)) 0 5
}

@test "every formula of Linux 6.12's tables is read, or refused by name" {
    assert_every_formula_is_read "$PERF_TABLES/6.12"
}

@test "the same for the newest tables" {
    assert_every_formula_is_read "$PERF_TABLES"
}

@test "a CPU's own table is taken, and that of the generation before or after is refused" {
    local root machine vendor family model own others other
    [[ -e $PERF_TABLES/6.12/x86 ]] || skip "perf's tables are not here; make check-all fetches them on Debian 12 and 13"
    for machine in 0:6:4F:broadwellx:skylakex 0:6:55:{skylakex,cascadelakex}:broadwellx,icelakex 0:6:6A:icelakex:skylakex,sapphirerapids \
        0:6:8F:sapphirerapids:icelakex,amdzen4 0:6:CF:emeraldrapids:icelakex 0:6:AD:graniterapids:sierraforest 0:6:AF:sierraforest:graniterapids \
        0:6:{5E:skylake,7E:icelake,8C:tigerlake,97:alderlake,AA:meteorlake,B6:grandridge}:broadwell \
        2:17:31:amdzen2:amdzen3 2:19:01:amdzen3:amdzen2,amdzen4 2:19:11:amdzen4:amdzen3,amdzen5 2:1A:02:amdzen5:amdzen4; do
        IFS=: read -r vendor family model own others <<<"$machine"
        fake_intel "$model"
        printf 'cpu:type:x86,ven%04Xfam%04Xmod00%s:feature:,0000\n' "$vendor" "0x$family" "$model" >"$WORK/sys/devices/system/cpu/modalias"
        start_fake
        for root in "$PERF_TABLES"{,/6.12}; do
            list_table "$root" "x86/$own"
            papi import "$WORK/perf.json"
            for other in ${others//,/ }; do
                list_table "$root" "x86/$other"
                assert_like "$own $other $(papi import "$WORK/perf.json" 2>&1)" '*it is not for this CPU*'
            done
        done
        assert_clean_exit
    done
}
