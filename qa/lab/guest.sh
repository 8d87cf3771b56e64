# shellcheck shell=bash
# shellcheck disable=SC2034 # the scenarios use them
# What every scenario of the Arm lab starts with, in the guest.

SOURCE=/source BUILD=/programs${SANITIZED:+/sanitized} ENGINE=${ENGINE:-perf}
# shellcheck source=qa/lib/scenario.sh
. "$SOURCE/qa/lib/scenario.sh"

# The emulator counts only instructions and cycles, and these are twelve distinct encodings of them. The PMU
# ignores a raw code's upper bits.
INSTRUCTIONS=(TOT_INS TOT_INS__u TOT_INS__k perf_raw.r10008{,__u} perf_raw.r20008)
CYCLES=(TOT_CYC TOT_CYC__u TOT_CYC__k perf_raw.r10011{,__u} perf_raw.r20011)
# These take a counter each and stay 0. The PMU has a say only in its common events, and only by their names.
IDLE=(LD_INS SR_INS FP_INS VEC_INS L2_DCR perf_raw.r00{10,12,14,01,17})

# count_loop CPU COUNT METRIC...: sets COUNTED to how much each value grows over a loop of COUNT instructions.
count_loop() {
    count_during "${@:3}" -- "$BUILD/workload" instructions "$1" "$2"
}

# log_rates INTERVALS EVENT...: has pmlogger sample every second, and sets RATES to a file with a line
# "EVENT RATE" for each event and interval.
log_rates() {
    local events=("${@:2}")
    RATES=/tmp/rates
    echo "log mandatory on 1 second { ${events[*]/#/papi.system.} }" >/tmp/pmlogger.conf
    PMLOGGER_LOCAL=1 pmlogger -c /tmp/pmlogger.conf -s $(($1 + 1)) -l /tmp/pmlogger.log /tmp/archive
    pmdumplog -Z UTC /tmp/archive "${events[@]/#/papi.system.}" | awk '
        /^[0-9]/ { split($1, time, ":"); now = time[1] * 3600 + time[2] * 60 + time[3] }
        / value / && match($0, /papi\.system\.[^)]*/) {
            event = substr($0, RSTART + 12, RLENGTH - 12)
            if (event in then) printf "%s %.0f\n", event, ($NF - last[event]) / ((now - then[event] + 86400) % 86400)
            then[event] = now
            last[event] = $NF
        }' >"$RATES"
    assert_equal "$(wc -l <"$RATES")" $(($1 * ${#events[@]}))
    assert_equal "$(grep -c ' -' "$RATES")" 0
}

# assert_rates TRUTH EVENT...: every rate that log_rates saw is true within the engine's bound.
assert_rates() {
    local low high bound=3
    [[ $ENGINE == eventset ]] || bound=2
    read -r low high < <(awk -v truth="$1" -v events=" ${*:2} " '
        index(events, " " $1 " ") { if (!seen++ || $2 < low) low = $2; if ($2 > high) high = $2 }
        END { printf "%.4f %.4f\n", low / truth, high / truth }' "$RATES")
    figure "the rates of $2 and $(($# - 2)) more events are $low to $high of the truth"
    assert_near "$low" 1 $bound
    assert_near "$high" 1 $bound
}

# As an init system does.
mount_cgroups() {
    [[ -e /sys/fs/cgroup/cgroup.procs ]] || mount -t cgroup2 none /sys/fs/cgroup
    echo +pids >/sys/fs/cgroup/cgroup.subtree_control
    prepare_cgroups
}
