# shellcheck shell=bash
# The second level and the stalls on memory beside misses, in both phases of work, for the machine and a container.
# Then the same from an archive, and in the sentences of stat and job. Ice Lake's formulas move some slots from bad
# speculation to the back end, so there only the fractions of the parents are known.
export PCP_DERIVED_CONFIG=$BUILD/derived.conf
papi=$BUILD/pcp-papi
prepare_cgroups
container=docker-$(printf %064d 7).scope
mkdir "$CGROUP_FOLDER/$container"
pmcd_start
taskset -p 1 $$ >/dev/null

# Each parent, and then its pair.
shares=(topdown.{retiring,heavy_operations,light_operations,bad_speculation,branch_mispredicts,machine_clears}
    topdown.{frontend_bound,fetch_latency,fetch_bandwidth,backend_bound,memory_bound,core_bound})
truths=('.40 .04 .36 .10 .08 .02 .20 .12 .08 .30 .20 .10 .06 .07 .08 .09 .05'
    '.10 .02 .08 .05 .04 .01 .10 .06 .04 .75 .65 .10 .05 .06 .10 .50 .07')
groups=topdown2,misses
if [[ $CPU == zen* ]]; then
    assert_refused enable memory_stalls "$NOT_SUPPORTED" '*Zen has no events for the cycles in which it waits for a cache'
else
    shares+=(stalled.{l1,l2,l3,dram,store}) groups+=,memory_stalls
fi

# assert_shares PHASE VALUE...: prints the greatest error.
assert_shares() {
    awk -v truths="${truths[$1]}" -v values="${*:2}" -v names="${shares[*]}" -v cpu="$CPU" 'BEGIN {
        split(truths, truth); split(names, name); count = split(values, value)
        for (i = 1; i <= count; i++) {
            parent = i - (i - 1) % 3
            error = value[i] - truth[i] * (cpu == "icx" && i <= 12 ? value[parent] / truth[parent] : 1)
            error = error < 0 ? -error : error
            most = error > most ? error : most
            rest = i == parent && i <= 12 ? value[i] - value[i + 1] - value[i + 2] : 0
            if (value[i] !~ /^[0-9]/ || error > 0.01 || rest * rest > 1e-10) {
                print name[i], "is", value[i], "for", truth[i], "and its pair lacks", rest >"/dev/stderr"
                failed = 1
            }
        }
        printf "%.4f\n", most
        exit failed || count != length(name)
    }'
}

# assert_report PHASE FILE
assert_report() {
    local values
    read -ra values < <(jq -r '[.answers[$ARGS.positional[]] | tostring] | join(" ")' "$2" --args "${shares[@]}")
    assert_shares "$1" "${values[@]}" >/dev/null
}

control enable "task-clock,$groups"
control attach containers
in_cgroup "$container" taskset 2 "$BUILD/workload" visit 1 1 &
job=$!
eventually all_count
start_logger '1 sec'
names=("${shares[@]/#/papi.derived.}" "${shares[@]/#/papi.derived.cgroup.}")
for phase in 0 1; do
    "$BUILD/lab_pmu" phase $phase
    warm_up "${names[@]}"
    from[phase]=$(moment)
    count_during "${names[@]}" -- sleep 5
    to[phase]=$(moment)
    of_machine=$(assert_shares $phase "${COUNTED[@]:0:${#shares[@]}}")
    of_container=$(assert_shares $phase "${COUNTED[@]:${#shares[@]}}")
    figure "$CPU, phase $phase: with $groups, ${#shares[@]} shares are within $of_machine of the truth, and $of_container for a container"
done
"$papi" top --cgroups --json -s 1 -t 2 -e "$groups" | jq '.rows[] | select(.cgroup | test("docker"))' >/tmp/top
assert_report 1 /tmp/top
stop_logger
control reset 1

for phase in 0 1; do
    "$papi" job --json -a "$ARCHIVE" -S "${from[phase]}" -T "${to[phase]}" "$CGROUP/$container" >/tmp/job
    assert_report $phase /tmp/job
done
path='back end 7[4-7]%, memory 6[4-7]%, DRAM @(49|50)% of the cycles. See where: pcp papi hot -g -e misses_llc'
[[ $CPU != zen* ]] || path='back end 7[45]%, memory 6[45]% of the slots. See where'
assert_like "$(jq -r .bound /tmp/job)" "It is bound by the back end: *. Level by level: $path*"
assert_like "$("$papi" top --cgroups -a "$ARCHIVE" -S "${from[1]}" -t 2 -s 1 -e topdown2)" '* back-end% memory% core% * 7?.? +( )6[4-7].? *'

# One window over both phases: the derived metric and the command give the same.
window=(-S "${from[0]}" -T "${to[1]}")
"$papi" job --json -a "$ARCHIVE" "${window[@]}" "$CGROUP/$container" >/tmp/job
derived=$(pmval -a "$ARCHIVE" -S "@$(LC_ALL=C date -d "@$(jq .start /tmp/job)" '+%a %b %d %T.%6N %Y')" -t "$(jq '.end - .start - 0.001' /tmp/job)" \
    -s 2 -f 4 papi.derived.cgroup.topdown.memory_bound | awk 'END { print $NF }')
assert_between "$derived" 0.3 0.55
assert_near "$derived" "$(jq '.answers["topdown.memory_bound"]' /tmp/job)" 1

# Only one register has both levels.
"$papi" stat --json -o /tmp/stat -G "$CGROUP/$container" -- sleep 2
case $CPU in
spr | emr | gnr) path='Level by level: back end 75%, memory 65% of the slots. To go deeper, use -e topdown2,memory_stalls' ;;
zen*) path='To go deeper, use -e topdown2' ;;
*) path='To go deeper, use -e topdown2,memory_stalls' ;;
esac
assert_like "$(jq -r .bound /tmp/stat)" "*for an execution unit. $path. See where: *"
kill $job
