#!/usr/bin/env bats
# bats file_tags=beside
# shellcheck source=qa/e2e/helper.bash
. "$BATS_TEST_DIRNAME/helper.bash"

UNKNOWN=SOME_OTHER_CPUS_EVENT

@test "an alias is a metric in every scope, and the first alternative that counts wins" {
    define "Faults = $UNKNOWN | perf::PAGE-FAULTS | cs"
    pmcd_start
    assert_equal "$(pminfo papi | grep '\.faults$' | sort | xargs)" "$(echo papi.{cgroup,percpu,pernode,perproc,persocket,perthread,process,system}.faults)"
    control enable FAULTS
    count_faults 100000 papi.system.faults
    assert_between "${COUNTED[0]}" 100000 "$MACHINE_FAULTS"
    assert_like "$(pminfo -lT papi.system.faults)" '*"event":"perf::PAGE-FAULTS"*on this host it is perf.PAGE.FAULTS*'
}

@test "a group is a name for enable and disable, and only a whole alternative wins" {
    define "pair = cs $UNKNOWN | page-faults, migrations" 'more = pair cs'
    pmcd_start
    assert_equal "$(value papi.available.groups pair)" perf.PAGE.FAULTS,perf.MIGRATIONS
    assert_like "$(pminfo papi.system.pair 2>&1)" '*Unknown metric name*'
    control enable MORE
    control disable pair
    assert_equal "$(value papi.control.enable)" perf.CS
    control enable pair:u
    assert_equal "$(value papi.control.enable)" perf.CS,perf.PAGE.FAULTS__u,perf.MIGRATIONS__u
}

@test "the built-in groups need no file, and anyone can see what they stand for" {
    pmcd_start
    assert_equal "$(instances papi.available.groups)" 'ipc cache branch tlb flops stalls os topdown topdown2 memory_stalls memory energy frequency misses all'
    assert_like "$(as_user nobody pminfo -f papi.available.groups)" '*"os"] value "perf.PAGE.FAULTS,*'
    control enable os
    assert_equal "$(value papi.control.enable)" "$(value papi.available.groups os)"
    need_no_pmu
    assert_refused enable ipc "$NOT_SUPPORTED" 'nothing of ipc counts here: *no hardware PMU*'
    control disable 'ipc os'
    holds_no_counter
}

@test "all is every preset that counts" {
    need_papi_cpu_events
    use_software_presets
    pmcd_start
    control enable all
    assert_equal "$(instances papi.event.state | xargs -n1 | sort)" \
        "$(pminfo -m papi.system | sed -n 's/^papi.system.\(.*\) PMID: 426\.8\..*/\1/p' | sort)"
    assert_like "$(value papi.control.enable)" '*TOT_INS*'
}

@test "an entry of [start] that cannot count is logged and shown, and the rest run" {
    printf '[start]\nevents = cs, nosuch:::thing, page-faults lost\n[events]\nlost = gpu:::x\n' >"$CONFIG"
    pmcd_start
    assert_equal "$(value papi.control.enable)" perf.CS,perf.PAGE.FAULTS
    assert_like "$(value papi.control.problems 1)" "*line 2: 'nosuch:::thing'*without a component 'nosuch'*"
    assert_like "$(value papi.control.problems 2)" '*line 2: nothing of lost counts here*'
    assert_equal "$(grep -c 'line 2: ' "$AGENT_LOG")" 2
}

@test "--check tells what each entry is, whether it counts and whether the set fits, and writes nothing" {
    printf '[start]\nevents = faults, cs\n[events]\nfaults = %s | page-faults\n' $UNKNOWN >"$CONFIG"
    run -0 "$BUILD/pmdapapi" --check
    assert_like "$output" "*faults = perf.PAGE.FAULTS*faults ('perf::PAGE-FAULTS'): counting*needs no multiplexing*"
    [[ ! -e $IDS ]]
}

@test "a definition that refers to itself, or is wrong in other ways, is refused" {
    define 'a = cs | b' 'b = a' 'self = self' 'TOT_INS = cs' '2x = cs' 'odd = !cs' 'gap = cs |' 'twice = cs' \
        'TWICE = migrations' 'typo = page-fault' 'fine = cs'
    run -1 --separate-stderr "$BUILD/pmdapapi" --check
    assert_like "$(sort -k3n <<<"${stderr?}")" "*line 2:*line 3: b refers to itself*line 4: self refers to itself*\
line 5: 'tot_ins' is the name of an event*line 6: '2x' cannot be*line 7: *is a count*line 8: an alternative is empty*\
line 10: 'TWICE' is defined on line 9*line 11: 'page-fault' is not an event; the nearest name is perf.PAGE.FAULTS"
    assert_like "$output" '*fine = perf.CS*'
}

@test "1,000 definitions and a line of 4,096 bytes work" {
    local i definitions=('d0 = page-faults')
    for ((i = 1; i < 1000; i++)); do definitions+=("d$i = $UNKNOWN | d$((i - 1))"); done
    define "${definitions[@]}" "$(printf 'long = cs%4085sd9' '')"
    pmcd_start
    assert_equal "$(value papi.control.problems)$(value papi.available.groups long)" perf.CS,d9
    control enable d999
    assert_counts papi.system.d999
    assert_equal "$(pminfo papi.system | grep -c '\.d[0-9]*$')" 1000
}

@test "a changed config changes no PMID" {
    local i definitions=()
    define 'kept = cs'
    pmcd_start
    pminfo -m papi | sort >"$WORK/before"
    assert_clean_exit
    for ((i = 0; i < 1500; i++)); do definitions+=("a$i = cs"); done
    define "${definitions[@]}" 'kept = page-faults'
    pmcd_start
    assert_equal "$(pminfo -m papi | sort | comm -13 - "$WORK/before")" ''
}
