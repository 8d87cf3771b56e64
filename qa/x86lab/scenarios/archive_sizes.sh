# shellcheck shell=bash
# With CPU=icx: what the setups of the manual write in a day, at one sample a minute.
# shellcheck source=qa/lib/kubelet.sh
. "$SOURCE/qa/lib/kubelet.sh"
export WAIT_SECONDS=120
prepare_cgroups

# measure_day TITLE START_SECTION CGROUP...
measure_day() {
    local cgroup bytes metadata
    printf '[agent]\nauto_enable = 0\n%s\n' "$2" >"$CONFIG"
    pmcd_start
    eventually has_settled
    for cgroup in "${@:3}"; do
        mkdir -p "$CGROUP_FOLDER/$cgroup"
        # Long enough for each event to have its turn, and so its times.
        (in_cgroup "$cgroup" "$BUILD/workload" instructions 0 60000000)
    done
    sample
    bytes=$(sample_bytes) metadata=$(wc -c <"$ARCHIVE.meta")
    assert_equal "$(instances papi.attached.cgroups | wc -w)" $(($# - 2))
    figure "$CPU, $1: a sample takes $bytes bytes, the metadata $metadata, and a day $(((1440 * bytes + metadata) / 1000)) kB"
    assert_clean_exit
    find "$CGROUP_FOLDER" -mindepth 1 -depth -type d -delete
}
start_of() { sed -n '/^\[start]/,/^EOF/p' "$SOURCE/docs/$1.md" | sed '$d'; }

measure_day 'one event' $'[start]\nevents = TOT_INS'
assert_between "$(sample_bytes)" 1 1999
measure_day 'a server with 30 services' "$(start_of server)" system.slice/service-number-{1..30}.service
measure_day 'a Slurm node with 4 jobs' "$(start_of slurm)" system.slice/slurmstepd.scope/job_100000{1..4}
prepare_kubelet
containers=() DRIVER=systemd
for number in {1..50}; do
    make_pod default "service-number-$number-5d4f8b7c9d-x2k7q"
    containers+=("$CONTAINER")
    add_container app
    containers+=("$CONTAINER")
done
measure_day 'a Kubernetes node with 100 containers' "$(sed -n '/^\[start]/,$p' "$SOURCE/kubernetes/agent/papi.conf")" "${containers[@]}"
