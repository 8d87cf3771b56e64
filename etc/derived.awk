# Turns derived.in into a file for pmLoadDerivedConfig(3), for the version of PCP that the variable pcp has.
# Without that variable it writes the rows of the table in src/cli/formulas.c.

BEGIN {
    scopes["SCOPE"] = "system percpu persocket pernode process perproc perthread cgroup"
    scopes["AREA"] = "system persocket pernode"
    scopes["TARGET"] = "process perproc perthread cgroup"
    scopes["EVENT"] = "event"
}
# rate() turns a time into seconds.
function operand(scope, event) {
    return (below == "second" || below ~ /_time$/ ? "rate" : "delta") "(papi." scope "." event ")"
}
function plain(scope,    ratio) {
    ratio = operand(scope, above) (below == "second" ? "" : " / " operand(scope, below))
    return factor == 1 ? ratio : factor " * (" ratio ")"
}
# PCP takes 0 / 0 for 0, and 1 / 0 for inf. The added term is 0, or NaN for an instance whose divisor is 0.
function checked(scope,    inverse) {
    inverse = "1 / " operand(scope, below)
    return plain(scope) (below == "second" ? "" : " + " operand(scope, above) " * (" inverse " - " inverse ")")
}
# PCP 7 prints an error for each operand that a host or archive lacks. PCP 6 is silent, and 6.0 has no novalue().
function guarded(scope,    guard) {
    guard = "defined(papi." scope "." above ")" (below == "second" ? "" : " && defined(papi." scope "." below ")")
    return int(pcp) < 7 ? checked(scope) : guard " ? " checked(scope) " : novalue()"
}
function write_metric(scope, name) {
    # The machine's metrics have no scope in their names: papi.derived.ipc.
    name = "papi.derived." (scope ~ /^(system|event)$/ ? "" : scope ".") name
    printf "%s = %s\n%s(oneline) = '%s'\n", name, guarded(scope), name, oneline
    printf "%s(helptext) = '%s.\n%sFormula: %s\n%sThe help of its operands names their events on this machine.'\n",
        name, oneline, help, plain(scope), below == "second" ? "" : "It is NaN where the divisor is 0.\n"
}
function write_formula(    count, each, i) {
    if (pcp == "" && name != "" && kind != "EVENT")
        printf "{\"%s\", %s, \"%s\", %s, %s},\n", name, factor, above, below == "second" ? "NULL" : "\"" below "\"",
            kind == "AREA" ? "true" : "false"
    count = pcp == "" ? 0 : split(scopes[kind], each)
    for (i = 1; i <= count; i++) {
        write_metric(each[i], name)
        if (second_name != "")
            write_metric(each[i], second_name)
    }
    oneline = help = ""
}
/^[A-Z]/ {
    write_formula()
    kind = name = $1
    sub(/\..*/, "", kind)
    sub(/^[A-Z]*\./, "", name)
    second_name = $2 == "=" ? "" : $2
    factor = $(NF - 3) == "*" ? $(NF - 4) : 1
    above = $(NF - 2)
    below = $NF
}
sub(/^    /, "") { if (oneline == "") oneline = $0; else help = help $0 "\n" }
END { write_formula() }
