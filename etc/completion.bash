# shellcheck shell=bash
# Completes "pcp papi" and pcp-papi. It asks pmcd only for names and lists, and so starts no counter.

_pcp_papi_values() {
    pminfo -f "papi.control.$1" 2>/dev/null | sed -n 's/^ *value "\(.*\)"$/\1/p' | tr , '\n'
}

_pcp_papi_events() {
    pminfo -f papi.available.groups 2>/dev/null | sed -n 's/.* or "\(.*\)"] value "[^ ]*"$/\1/p'
    pminfo papi.system 2>/dev/null | sed -n 's/^papi\.system\.//; p; /^perf\.[A-Z0-9.]*$/ {s/^perf\.//; y/./-/; s/.*/\L&/p}'
}

_pcp_papi_metrics() {
    pcp papi list 2>/dev/null | sed -n '/, for -M$/,$ s/^  \([^ ]*\).*/\1/p'
}

_pcp_papi_cgroups() {
    find /sys/fs/cgroup{,/unified}/system.slice -maxdepth 2 -name '*.service' -printf '%f\n' 2>/dev/null
}

# _pcp_papi_choices VERB WORD WORD_BEFORE: one on each line.
_pcp_papi_choices() {
    case $1:$3:$2 in
    *:-[aohtsrcpISTOZ]:* | *:--pid:* | *:--archive:* | *:--output:* | *:--host:*) ;;
    *:-e:* | *:--event:*) _pcp_papi_events ;;
    *:-M:* | *:--metrics:*) _pcp_papi_metrics ;;
    *:--user:*) compgen -u ;;
    *:--sort:*) printf '%s\n' id user nodes elapsed cpus busy used idle ipc bound flops energy ;;
    *:-G:* | *:--cgroup:*) _pcp_papi_cgroups ;;
    stat:*:-*) printf '%s\n' --event --metrics --json --output --pid --cgroup --system --threads --repeat --interval-print --host ;;
    top:*:-*) printf '%s\n' --event --metrics --cgroups --threads --pid --json --rows --interval --samples --archive --start --finish --host ;;
    job:*:-*) printf '%s\n' --metrics --archive --start --finish --json --output --host ;;
    jobs:*:-*) printf '%s\n' --user --sort --archive --start --finish --json --host ;;
    hot:*:-*) printf '%s\n' --event --count --rows --json --output --pid --cgroup --system --call-graph --folded --stack --host ;;
    diff:*:-*) printf '%s\n' --json ;;
    list:*:-* | status:*:-*) printf '%s\n' --json --host ;;
    enable:*:-* | disable:*:-*) printf '%s\n' --metrics --help --host ;;
    *:*:-*) printf '%s\n' --help --host ;;
    :*) printf '%s\n' list status enable disable attach detach hold release reload stat top job jobs hot diff import ;;
    enable:* | list:*) _pcp_papi_events ;;
    disable:*) _pcp_papi_values enable ;;
    attach:*) printf '%s\n' services containers jobs processes threads: ;;
    detach:*) _pcp_papi_values attach ;;
    release:*) _pcp_papi_values hold ;;
    job:*) pminfo -f papi.attached.cgroups 2>/dev/null | sed -n 's/.*slurmstepd\.scope\/\(job_\)\{0,1\}\([^/"]*\)"].*/\2/p' ;;
    stat:*) [[ -z $2 ]] || compgen -c -- "$2" ;;
    esac
}

_pcp_papi() {
    local word=${COMP_WORDS[COMP_CWORD]} first=1 verb='' choice i
    COMPREPLY=()
    if [[ ${COMP_WORDS[0]##*/} == pcp ]]; then
        while ((first < COMP_CWORD)) && [[ ${COMP_WORDS[first]} != papi ]]; do first=$((first + 1)); done
        if ((first == COMP_CWORD)); then
            [[ -z $word || papi != "$word"* ]] || COMPREPLY=(papi)
            return
        fi
        first=$((first + 1))
    fi
    for ((i = first; i < COMP_CWORD; i++)); do
        # The arguments of stat's command are files.
        [[ ${COMP_WORDS[i]} != -- ]] || ((i == COMP_CWORD - 1)) || return 0
        [[ -n $verb || ${COMP_WORDS[i]} == -* || ${COMP_WORDS[i - 1]} == -[ahSTOZM] ]] || verb=${COMP_WORDS[i]}
    done
    # Not with compgen -W, which would run what the name of a cgroup has in $( ).
    while IFS= read -r choice; do
        [[ $choice != "$word"* ]] || COMPREPLY+=("$(printf %q "$choice")")
    done < <(_pcp_papi_choices "$verb" "$word" "${COMP_WORDS[COMP_CWORD - 1]}")
}

complete -o default -F _pcp_papi pcp pcp-papi
