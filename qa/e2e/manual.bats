#!/usr/bin/env bats
# What the manual promises, apart from the commands that other tests run.
# bats file_tags=once,beside
# shellcheck source=qa/e2e/helper.bash
. "$BATS_TEST_DIRNAME/helper.bash"
PAGES=("$SOURCE"/{README.md,qa/README.md} "$SOURCE"/docs/*.{md,1})

# Those for dnf need RHEL or Fedora, and the manual says that they have not run.
@test "some test runs the commands of each need" {
    local need
    awk -f "$SOURCE/qa/manual.awk" '?' "${PAGES[@]}" | sort -u | grep -vx -e make -e dnf >"$WORK/needs"
    while read -r need; do
        grep -rqE "run_commands ([a-z]+,)*$need\b" "$SOURCE/qa" || fail "no test runs the commands that need $need"
    done <"$WORK/needs"
}

# These are the tests and benchmarks themselves, so they cannot run inside one.
@test "each target that the manual gives to make exists" {
    local target
    make -C "$SOURCE" -pn clean BUILD="$WORK/none" >"$WORK/rules"
    awk -f "$SOURCE/qa/manual.awk" make "${PAGES[@]}" | grep '^sudo make ' >"$WORK/commands"
    while read -r _ _ target _; do
        grep -q "^$target:" "$WORK/rules" || fail "there is no target $target"
    done <"$WORK/commands"
}

@test "each link leads to a file and a heading" {
    local page link file
    for page in "$SOURCE"/{README.md,qa/README.md} "$SOURCE"/docs/*.md; do
        while read -r link; do
            file=${page%/*}/${link%%#*}
            [[ $link != '#'* ]] || file=$page
            [[ -e $file ]] || fail "$page has a link to $link"
            [[ $link != *'#'* ]] || sed -n 's/^#\+ //p' "$file" | tr 'A-Z ' a-z- | tr -cd 'a-z0-9_\n-' | grep -qx "${link#*#}" ||
                fail "$page has a link to $link"
        done < <(grep -oP '\]\(\K(?!https)[^)]+' "$page")
    done
}

@test "check-hardware skips where there is no PMU, and says why" {
    pmcd_start
    need_no_pmu
    assert_like "$(env -i PATH="$PATH" make -s -C "$SOURCE" check-hardware BUILD="$BUILD")" \
        'Skipped: *no hardware PMU*0 passed, 0 failed, 11 skipped'
}
