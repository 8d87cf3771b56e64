# awk -f manual.awk NEEDS PAGE...: prints the pages' commands as a script, if their need is one of NEEDS, such as any,slurm.
#
# The commands are the sh blocks, the "$ " lines of console blocks, inline code that starts with sudo, and a man page's
# examples. A comment before a block gives its need, and perhaps what the test must do first: <!-- test: NEED; COMMAND -->.
# With none it is "any", and for a man page "pmu". NEEDS of "?" prints the needs that the pages have.
BEGIN { wanted = "," ARGV[1] ","; ARGV[1] = "" }

function emit(its_need, line) {
    if (wanted == ",?,") print its_need; else if (index(wanted, "," its_need ",")) print line
}

/^ *<!-- test: .* -->$/ {
    sub(/^ *<!-- test: /, ""); sub(/ -->$/, "")
    tagged = $1; sub(/;$/, "", tagged)
    if (sub(/^[^;]*; /, "")) emit(tagged, $0)
    next
}
/^ *```/ {
    indent = index($0, "`") - 1
    block = block ? "" : substr($0, indent + 4) "."
    need = tagged ? tagged : "any"; tagged = ""
    # An earlier block may have changed the folder.
    if (block ~ /^(sh|console)\.$/) emit(need, "cd \"$START\"")
    next
}
block == "sh." { emit(need, substr($0, indent + 1)) }
block == "console." && sub(/^\$ /, "") { emit(need, $0) }
!block {
    for (rest = $0; match(rest, /`sudo [^`]+`/); rest = substr(rest, RSTART + RLENGTH)) {
        command = substr(rest, RSTART + 1, RLENGTH - 2)
        emit(command ~ /^sudo make / ? "make" : "any", command)
    }
}

/^\.SH/ { in_examples = $2 == "EXAMPLES" }
/^\.E[XE]/ { in_example = in_examples && /EX/ }
in_example && !/^\./ { gsub(/\\-/, "-"); gsub(/\\\(aq/, "'"); emit("pmu", $0) }
