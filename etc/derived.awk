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
# A fraction's formula. PCP takes 0 / 0 for 0, and 0 * (1 / 0) for NaN, so each division is written that way.
function in_pcp(scope, text,    count, words, i, out, depth, closes_at) {
    gsub(/[()]/, " & ", text)
    count = split(text, words)
    for (i = 1; i <= count; i++) {
        out = out (words[i] ~ /^[a-z]/ ? operand(scope, words[i]) : words[i] == "/" ? "*(1/" : words[i])
        depth += (words[i] == "(") - (words[i] == ")")
        if (words[i] == "/")
            closes_at[depth]
        else if (depth in closes_at) {
            out = out ")"
            delete closes_at[depth]
        }
    }
    return out
}
# By the same rule, a part of 0 is 0 even if the fraction is NaN.
function dividend(scope,    of_pcp, rest, part) {
    if (fraction == "")
        return operand(scope, above)
    of_pcp = in_pcp(scope, fraction)
    rest = "(" of_pcp " < 1) * (1 - (" of_pcp "))"
    part = operand(scope, above) " / (1 / (" (takes_rest ? rest : "1 - " rest) "))"
    return "(" (added == "" ? "" : operand(scope, added) " + ") part ")"
}
function plain(scope,    ratio) {
    ratio = dividend(scope) (below == "second" ? "" : " / " operand(scope, below))
    return factor == 1 ? ratio : factor " * (" ratio ")"
}
# PCP takes 0 / 0 for 0, and 1 / 0 for inf. The added term is 0, or NaN for an instance whose divisor is 0.
function checked(scope,    inverse) {
    inverse = "1 / " operand(scope, below)
    return plain(scope) (below == "second" ? "" : " + " operand(scope, above) " * (" inverse " - " inverse ")")
}
# PCP 7 prints an error for each operand that a host or archive lacks. PCP 6 is silent, and 6.0 has no novalue().
function guarded(scope,    count, events, i, guard, seen) {
    count = split(above " " (below == "second" ? "" : below) " " added " " fraction, events, "[^A-Za-z0-9_.]+")
    for (i = 1; i <= count; i++)
        if (events[i] != "" && !seen[events[i]]++)
            guard = guard (guard == "" ? "" : " && ") "defined(papi." scope "." events[i] ")"
    return int(pcp) < 7 ? checked(scope) : guard " ? " checked(scope) " : novalue()"
}
function quoted(text) {
    return text == "" || text == "second" ? "NULL" : "\"" text "\""
}
function write_metric(scope, name) {
    # The machine's metrics have no scope in their names: papi.derived.ipc.
    name = "papi.derived." (scope ~ /^(system|event)$/ ? "" : scope ".") name
    printf "%s = %s\n%s(oneline) = '%s'\n", name, guarded(scope), name, oneline
    printf "%s(helptext) = '%s.\n%sFormula: %s\n%sThe help of its operands names their events on this machine.'\n",
        name, oneline, help, fraction == "" ? plain(scope) : written, below == "second" ? "" : "It is NaN where the divisor is 0.\n"
}
function write_formula(    count, each, i) {
    if (pcp == "" && name != "" && kind != "EVENT")
        printf "{\"%s\", %s, \"%s\", %s, %s, %s, %s, %s},\n", name, factor, above, quoted(below),
            quoted(fraction), quoted(added), takes_rest ? "true" : "false", kind == "AREA" ? "true" : "false"
    count = pcp == "" ? 0 : split(scopes[kind], each)
    for (i = 1; i <= count; i++) {
        write_metric(each[i], name)
        if (second_name != "")
            write_metric(each[i], second_name)
    }
    oneline = help = ""
}
$2 == ":=" {
    fractions[$1] = substr($0, index($0, "=") + 2)
    next
}
/^[A-Z]/ {
    write_formula()
    kind = name = $1
    sub(/\..*/, "", kind)
    sub(/^[A-Z]*\./, "", name)
    second_name = $2 == "=" ? "" : $2
    written = substr($0, index($0, "=") + 2)
    takes_rest = sub(/[(]1 - /, "")
    gsub(/[()]/, "")
    fraction = $(NF - 2) in fractions ? fractions[$(NF - 2)] : ""
    written = written ", where " $(NF - 2) " = " fraction
    factor = $(NF - 3) == "*" && fraction == "" ? $(NF - 4) : 1
    above = fraction == "" ? $(NF - 2) : $(NF - 4)
    added = fraction != "" && $(NF - 5) == "+" ? $(NF - 6) : ""
    below = $NF
}
sub(/^    /, "") { if (oneline == "") oneline = $0; else help = help $0 "\n" }
END { write_formula() }
