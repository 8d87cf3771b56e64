# Turns derived.in into a file for pmLoadDerivedConfig(3). The variable pcp is the version of PCP that will read it.

# PCP 7 prints an error for each operand that a host or archive lacks. PCP 6 is silent, and 6.0 has no novalue().
function guarded(formula,    rest, guard) {
    for (rest = formula; match(rest, /\(papi[^()]*\)/); rest = substr(rest, RSTART + RLENGTH))
        guard = guard (guard ? " && " : "") "defined" substr(rest, RSTART, RLENGTH)
    return int(pcp) < 7 ? formula : guard " ? " formula " : novalue()"
}
function write_one(scope,    line, name, formula) {
    line = definition
    gsub(/SCOPE|AREA/, scope, line)
    # The machine's metrics have no scope in their names: papi.derived.ipc.
    sub(/^papi\.derived\.system/, "papi.derived", line)
    name = formula = line
    sub(/ = .*/, "", name)
    sub(/^[^=]*= /, "", formula)
    printf "%s = %s\n%s(oneline) = '%s'\n", name, guarded(formula), name, oneline
    printf "%s(helptext) = '%s.\n%sFormula: %s\nThe help of its operands names their events on this machine.'\n",
        name, oneline, help, formula
}
function write_all(    scopes, count, i) {
    scopes = definition ~ /SCOPE/ ? "system percpu persocket pernode process perproc cgroup" : "system"
    count = split(definition ~ /AREA/ ? "system persocket pernode" : scopes, names)
    for (i = 1; i <= count && definition != ""; i++) write_one(names[i])
    oneline = help = ""
}
/^papi/ { write_all(); definition = $0 }
sub(/^    /, "") { if (oneline == "") oneline = $0; else help = help $0 "\n" }
END { write_all() }
