# shellcheck shell=bash
# Made-up tables in the form of perf list --json. A FIELD is in jq's syntax, as 'ScaleUnit: "100%"'.

# event NAME ENCODING [FIELD...]
event() {
    jq -nc --arg name "$1" --arg encoding "$2" "{EventName: \$name, Encoding: \$encoding$(printf '%s' "${3:+,}"; IFS=, && echo "${*:3}")}"
}

# metric NAME FORMULA [FIELD...]
metric() {
    jq -nc --arg name "$1" --arg formula "$2" "{MetricName: \$name, MetricExpr: \$formula$(printf '%s' "${3:+,}"; IFS=, && echo "${*:3}")}"
}

# write_perfs ENTRY...: makes $WORK/perf.json, with an entry that only perf writes.
write_perfs() {
    printf '%s\n' '{"EventName": "cs", "EventType": "Software event"}' "$@" | jq -s . >"$WORK/perf.json"
}

import_perfs() {
    write_perfs "$@"
    "$BUILD/pcp-papi" import "$WORK/perf.json"
}
