# shellcheck shell=bash
# With CPU=skx: the known answers in pcp dstat, pcp htop, pmie and Prometheus's rules.
# shellcheck source=qa/lib/extras.sh
. "$SOURCE/qa/lib/extras.sh"
# shellcheck source=qa/lib/prometheus.sh
. "$SOURCE/qa/lib/prometheus.sh"
add_extras
add_system_agents
# atop does not start on a machine with no disk.
echo '   8 0 sda 1 0 8 1 1 0 8 1 0 1 1' >/tmp/diskstats
mount --bind /tmp/diskstats /proc/diskstats
prepare_cgroups
uid=12345678-1234-1234-1234-123456789abc
container=kubepods.slice/kubepods-pod${uid//-/_}.slice/cri-containerd-$(printf %064d 7).scope
mkdir -p "$CGROUP_FOLDER/$container"
printf '[access]\nread = all\n' >>"$CONFIG"
# The job has cpu0 to itself, so that its rates are steady.
taskset -p 2 $$ >/dev/null
pmcd_start
control enable 'ipc topdown misses memory energy frequency cpu-clock'
control attach processes,containers
in_cgroup "$container" taskset 1 "$BUILD/workload" visit 0 0 &
job=$!
eventually all_count

# The machine has cpu0 and cpu1, and one socket with three memory channels.
IFS=, read -ra row < <(dstat 6 --papi --papi-topdown --papi-misses --papi-memory --papi-power)
cat "$WORK/dstat"
for known in 0:1.5 1:7.875e9 2:5.25e9 5:40 6:20 7:10 8:30 9:4 13:6e9 14:3e9 15:100 16:20 17:2625; do
    assert_near "${row[${known%:*}]}" "${known#*:}" 5
done

start_htop papi_{ipc,backend,branch}
shows_answers() {
    htop_screen >"$WORK/htop"
    read -r _ ipc backend branch _ < <(grep "^ *$job " "$WORK/htop") &&
        assert_like "$(<"$WORK/htop")" '*IPC: 1.[45]*work: [34][0-9].*' && assert_near "$ipc" 1.5 10 &&
        assert_near "$backend" 30 20 && assert_near "$branch" 4 10
}
eventually shows_answers
cat "$WORK/htop"
stop_htop

control enable 'FP_OPS L1_DCM'
eventually all_count
export PCP_DERIVED_CONFIG=$PCP_DERIVED_CONFIG:$BUILD/perfevent.conf
pcp atop -f -L 200 4 2 >"$WORK/atop"
umount -l /proc/diskstats
grep -i '^cpu' "$WORK/atop"
assert_near "$(awk '/^CPU/ { for (i = 1; i < NF; i++) if ($i == "ipc") ipc = $(i + 1) } END { print ipc }' "$WORK/atop")" 1.5 4
for pair in READ:read WRITE:write; do
    read -r lines bytes < <(pminfo -f "perfevent.hwcounters.UNC_LLC_MISS_${pair%:*}.value" "papi.persocket.memory_${pair#*:}_bytes" |
        awk '/ value / { print $NF }' | xargs)
    assert_counts "papi.persocket.memory_${pair#*:}_bytes"
    assert_near "$lines" "$bytes / 64" 0.01
done
control disable 'FP_OPS L1_DCM'

enable_rules
pmieconf -f "$WORK/rules" modify hwpapi.throttled threshold 2600
pmieconf -f "$WORK/rules" modify global delta '3 sec'
pmie -T 8 -c "$WORK/rules" >"$WORK/fired" 2>&1
assert_like "$(grep throttled "$WORK/fired" | tail -n1)" '*throttled 2[45][0-9][0-9]MHz?cpu0]@+([a-z])'

start_pmproxy
# Only those of the rules: pmproxy takes most of a minute here to describe all that are listed.
scrape_around "$(grep -oE 'papi_((system|per[a-z]+|cgroup|event)_\w+|control_uptime)' "$SOURCE/etc/prometheus/hwpapi.yml" | sort -u |
    sed 's/_/./; s/_/./' | xargs)" sleep 6
assert_rules "$(near instance:papi_ipc:ratio_rate5m 1.5 3)" "$(near cgroup:papi_ipc:ratio_rate5m 1.5 3)" \
    "$(near 'instance:papi_topdown:ratio_rate5m{share="frontend_bound"}' 0.2 5)" \
    "$(near cgroup:papi_backend_bound:ratio_rate5m 0.3 10)" "$(near 'instance:papi_mpki:ratio_rate5m{miss="branch"}' 4 5)" \
    "$(near 'socket:papi_memory_bytes:rate5m{direction="read"}' 6e9 5)" "$(near socket:papi_package_joules:rate5m 100 5)" \
    "$(near 'cpu:papi_frequency_hertz:ratio_rate5m{cpu="1"}' 2.75e9 3)" 'absent(ALERTS{alertname!="PapiMultiplexing"})'
kill $job "${WAITING[@]}"
