# shellcheck shell=bash
# Questions to the Prometheus at PROMETHEUS_ADDRESS, and the dashboard's among them.

# promql QUERY [TIME]: the result as JSON. It fails if Prometheus refuses the query.
promql() {
    curl --noproxy '*' -sSf "$PROMETHEUS_ADDRESS/api/v1/query" --data-urlencode "query=$1" ${2:+-d "time=$2"} | jq -ec .data.result
}

# The values of all its series, on one line.
promql_values() {
    promql "$@" | jq -r '[.[].value[1]] | join(" ")'
}

# ask_dashboard NODE NAMESPACE POD: a line "TITLE<tab>RESULT" for each panel, and for each variable that has a query.
# shellcheck disable=SC2016 # Grafana's variables
ask_dashboard() {
    local title query result
    while IFS=$'\t' read -r title query; do
        query=${query//'$node'/$1} query=${query//'$namespace'/$2} query=${query//'$pod'/$3}
        result=$(promql "$query") || fail "Prometheus refuses the query of $title" || return
        printf '%s\t%s\n' "$title" "$result"
    done < <(jq -r '(.panels[] | .title + "\t" + .targets[]?.expr),
        (.templating.list[] | .name + "\t" + (.query | capture("^label_values\\((?<of>.*), (?<by>\\w+)\\)$") | "group by (\(.by)) (\(.of))"))' \
        "$SOURCE/etc/grafana/hwpapi.json")
}

# empty_panels FILE: of the lines of ask_dashboard, the titles with no series.
empty_panels() {
    awk -F'\t' '$2 == "[]" { printf "%s%s", count++ ? "; " : "", $1 }' "$1"
}

# panel FILE TITLE FILTER: what jq makes of each of its series.
panel() {
    awk -F'\t' -v title="$2" '$1 == title { print $2 }' "$1" | jq -r ".[] | $3"
}
