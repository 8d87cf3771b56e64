#!/usr/bin/env bats
# The call stacks of pcp-papi hot, their names, and their formats.
# shellcheck source=qa/e2e/helper.bash
. "$BATS_TEST_DIRNAME/helper.bash"

# share PATTERN: of the records in the folded lines of stdin, in percent.
share() {
    pattern=$1 awk '{ all += $NF } $0 ~ ENVIRON["pattern"] { some += $NF } END { print 100 * some / all }'
}

# assert_line PATTERN ARGUMENT...: over 90% of the records have it.
assert_line() {
    papi hot --folded -o "$WORK/folded" -e cpu-clock "${@:2}" 2>"$WORK/notes"
    cut -c -500 "$WORK/folded"
    assert_between "$(share "$1" <"$WORK/folded")" 90 100
}

@test "over 90% of the records have the known line of calls, with and without frame pointers, and none is a neighbour's" {
    local program
    pmcd_start
    start_beside "$BUILD/calls" five 100000
    for program in calls calls_with_pointers; do
        assert_line ';main;outer;middle;leaf[ ;]' -- "$BUILD/$program" leaf 200
        run ! grep ';five' "$WORK/folded"
        assert_line ';main;outer;middle;measure;[^;]*(strlen|libc)' -- "$BUILD/$program" strlen 200
    done
    assert_line ';main;outer;middle;five;' -p "$BESIDE" 0.2
    assert_line ';main;outer;middle;leaf[ ;]' --stack 0 -- "$BUILD/calls_with_pointers" leaf 200
    assert_line ';main;outer;middle;in_handler;' -- "$BUILD/calls" signal 200
    grep -q ';in_handler;.*;handler;leaf ' "$WORK/folded"
}

@test "a stack that is deeper than the copy goes on by frame pointers, or says that it is cut" {
    pmcd_start
    assert_line '^calls;.stack cut.;descend;' -- "$BUILD/calls" deep 200
    grep -q 'of the stacks are cut' "$WORK/notes"
    assert_line ';main;outer;middle;descend;' --stack 40000 -- "$BUILD/calls" deep 200
    assert_line ';main;outer;middle;descend;' -- "$BUILD/calls_with_pointers" deep 200
    assert_equal "$(awk -F ';descend' '/;leaf / { print NF - 1 }' "$WORK/folded" | sort -u)" 101
    assert_equal "$(papi hot -gj -- "$BUILD/calls" deep 50 | jq -c '.functions[0].stacks[0] | [.cut, .calls[-1]]')" '[true,"leaf"]'
}

# bats test_tags=once,alone
@test "the five hottest functions' shares are within 3 points of perf record -g's, on the same run" {
    local program name ours
    pmcd_start
    for program in calls calls_with_pointers; do
        papi hot -gj -o "$WORK/hot" -r 1000 -e cpu-clock -c 150001 -- \
            perf record -q -g -B -N -e cpu-clock -c 160001 -o "$WORK/perf.data" "$BUILD/$program" five 1500
        # One of the program's names would take all memory.
        perf report -i "$WORK/perf.data" --no-demangle --no-children -g none --sort symbol -q >"$WORK/perf" 2>/dev/null
        for name in first second third fourth fifth; do
            ours=$(jq --arg name $name '[.functions[] | select(.command | startswith("calls"))] |
                100 * (map(select(.function == $name).records) | add) / (map(.records) | add)' "$WORK/hot")
            assert_between "$(calculate "$ours - $(awk -v name=$name '$3 == name { print $1 + 0 }' "$WORK/perf")")" -3 3
        done
    done
}

@test "a stub of the PLT has the name of its function, and its callers" {
    pmcd_start
    papi hot --folded -o "$WORK/folded" -e page-faults -c 100 -- "$BUILD/calls" stub 200
    cat "$WORK/folded"
    assert_between "$(share ';main;outer;middle;fault_in_stub;getppid@plt ' <"$WORK/folded")" 90 100
}

@test "C++ names are demangled, but for one that would take gigabytes" {
    pmcd_start
    assert_line ';middle;_Z4bomb[^;]*;shop::Cart<int>::total.int. const ' -- "$BUILD/calls" c++ 600
}

# in_container COMMANDS: with PIDs and a /tmp of its own, where the program is process 1.
in_container() {
    unshare --pid --fork --mount-proc true 2>/dev/null || skip "this machine allows no PID namespace"
    CONTAINER=(unshare --pid --fork --mount-proc sh -c "exec 9<$BUILD/calls; mount -t tmpfs none /tmp; cat <&9 >/tmp/app; chmod +x /tmp/app; $1")
}

@test "a JIT's names come from the map in its container, and stay text in every format" {
    local name=$'</title><script>"a\'&;\e[2J\xff' safe='</title><script>"a'\''&%3B%1B[2J%FF'
    pmcd_start
    export NAME=$name
    # shellcheck disable=SC2016 # it is for that shell
    in_container 'exec /tmp/app jit 200 "$NAME"'
    papi hot --folded -o "$WORK/graph.svg" -- "${CONTAINER[@]}" >"$WORK/folded"
    assert_between "$(grep -F "main;outer;middle;compiled;$safe " "$WORK/folded" | awk '{ print $NF }')" 150 250
    cat "$WORK"/{folded,graph.svg} | assert_is_text
    assert_equal "$(xmllint --xpath 'count(//*[local-name() = "script"] | //@*[local-name() = "href"])' "$WORK/graph.svg")" 0
    xmllint --xpath 'string(/)' "$WORK/graph.svg" | grep -qF "$safe ("
    papi hot -g -- "${CONTAINER[@]}" | assert_is_text
}

@test "a map that is too large, a pipe, a link, another user's or an earlier process's is not read, and hot says so" {
    pmcd_start
    # refused COMMANDS REASON
    refused() {
        in_container "cd /tmp; echo '0 7fffffffffffffff secret' >perf-1.map; $1; exec ./app jit 60"
        run -0 papi hot -- "${CONTAINER[@]}"
        assert_like "$output" "*[[]unknown] +( )[[]jit]*The perf-1.map of process +([0-9]) was not read, as $2*"
    }
    refused 'truncate -s 65M perf-1.map' 'it has more than 64 MB'
    refused 'rm perf-1.map; mkfifo perf-1.map' 'it is no plain file'
    refused 'mv perf-1.map other; ln -s other perf-1.map' 'it is no plain file'
    refused 'chown nobody perf-1.map' 'it belongs to another user'
    refused 'touch -d yesterday perf-1.map' 'it is older than the process'
}

# assert_runtime_line PATTERN COMMAND...: most records have it. The runtime gets a /tmp of its own for its map.
assert_runtime_line() {
    in_container "cd /tmp; cat >Spin.java; exec \"\$@\""
    papi hot --folded -o "$WORK/folded" -e cpu-clock -- "${CONTAINER[@]}" sh "${@:2}"
    assert_between "$(share "$1" <"$WORK/folded")" 25 100
}

# bats test_tags=once,beside
@test "Java's methods have names, from the map that it writes as it exits" {
    command -v javac || skip "there is no JDK"
    pmcd_start
    assert_runtime_line 'Spin.spin' java -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit -XX:+PreserveFramePointer -XX:-Inline Spin.java <<<'
        class Spin {
            static long spin(long sum) { for (int i = 0; i < 100000; i++) sum = sum * 31 % 1000003 + i; return sum; }
            public static void main(String[] words) { long sum = 0; for (int i = 0; i < 4000; i++) sum = spin(sum); System.out.println(sum); }
        }'
}

# bats test_tags=once,beside
@test "Node's functions have names" {
    command -v node || skip "there is no Node"
    pmcd_start
    assert_runtime_line ';[A-Za-z]*:.spin ' node --perf-basic-prof -e '
        function spin(sum) { for (let i = 0; i < 1e5; i++) sum = sum * 31 % 1000003 + i; return sum }
        for (let i = 0, sum = 0; i < 600; i++) sum = spin(sum)' </dev/null
}

# bats test_tags=once,beside
@test "Python's functions have names, with their callers" {
    python3 -c 'import sys; sys.activate_stack_trampoline' 2>/dev/null || skip "python3 is older than 3.12"
    pmcd_start
    assert_runtime_line ';py::outer:.*;py::spin:' python3 -X perf -c $'def spin():\n for i in range(10**7): pass\ndef outer(): spin()\nouter()' </dev/null
}

# bats test_tags=once,alone
@test "the manual's way from top to diff finds the slow call, and then the fix" {
    pmcd_start
    need_bpf
    cd "$WORK"
    ln -s "$SOURCE/docs" docs
    # In a shell of its own, as it traces each command.
    export SOURCE WORK BUILD
    # shellcheck disable=SC2016 # it is for that shell
    PAPI=$BUILD/pcp-papi bash -ec '. "$SOURCE/qa/lib/checks.sh"; . "$SOURCE/qa/lib/manual.sh"; pcp() { "$PAPI" "${@:2}"; }
        run_commands example docs/slow-service.md' 3>&-
    grep -qE '[0-9] visitors$' transcript
    grep -q '< is_known < count_visit < count_visitors < main' transcript
    grep -q '<title>is_known ' visitors.svg
    grep -qE 'changed most is .*, which fell by [6-9][0-9]%' transcript
    xmllint --noout visitors.svg
}
