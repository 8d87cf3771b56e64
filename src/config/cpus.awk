# Turns the files of cpus/ into rows of {name, text} for cpu_folder.c.
FNR == 1 {
    name = FILENAME
    sub(/.*\//, "", name)
    printf "%s{\"%s\", \"\"\n", (NR > 1 ? "},\n" : ""), name
}
{
    gsub(/[\\"?]/, "\\\\&")
    printf "    \"%s\\n\"\n", $0
}
END { print "}," }
