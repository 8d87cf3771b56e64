# Turns the help file into rows of {name, one line, long text} for help.c.
function literal(text) {
    gsub(/[\\"]/, "\\\\&", text)
    return text
}
function end_row() {
    if (open) print "},"
}
/^#/ || /^$/ { next }
/^@ / {
    end_row()
    open = 1
    name = $2
    sub(/^@ [^ ]+ /, "")
    printf "{\"%s\", \"%s\", \"\"\n", name, literal($0)
    next
}
{ printf "    \"%s\\n\"\n", literal($0) }
END { end_row() }
