# Turns derived.in into a file for pmLoadDerivedConfig(3).
function write_one(scope,    line, name, formula) {
    line = definition
    gsub(/SCOPE|AREA/, scope, line)
    # The machine's metrics have no scope in their names: papi.derived.ipc.
    sub(/^papi\.derived\.system/, "papi.derived", line)
    name = formula = line
    sub(/ = .*/, "", name)
    sub(/^[^=]*= /, "", formula)
    printf "%s\n%s(oneline) = '%s'\n", line, name, oneline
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
