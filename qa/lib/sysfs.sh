# shellcheck shell=bash
# A made-up sysfs for the agent, for machines that neither the host nor a lab is.

# fake_sysfs ONLINE [PMU:CPUS:TYPE...]: shows the agent these CPUs and core PMUs, and sets ONLINE_FILE.
fake_sysfs() {
    local pmu name cpus type
    ONLINE_FILE=$WORK/sys/devices/system/cpu/online
    mkdir -p "${ONLINE_FILE%/*}"
    echo "$1" >"$ONLINE_FILE"
    for pmu in "${@:2}"; do
        IFS=: read -r name cpus type <<<"$pmu"
        mkdir -p "$WORK/sys/bus/event_source/devices/$name"
        echo "$cpus" >"$WORK/sys/bus/event_source/devices/$name/cpus"
        echo "$type" >"$WORK/sys/bus/event_source/devices/$name/type"
    done
    # shellcheck disable=SC2034 # for pmcd_start
    AGENT_PRELUDE="export PMDAPAPI_SYSFS=$WORK/sys"
}

# fake_pmu NAME TYPE [FILE=TEXT...]: adds a PMU to the tree of fake_sysfs. With type 1 it counts software events.
fake_pmu() {
    local folder=$WORK/sys/bus/event_source/devices/$1 file
    mkdir -p "$folder"/{events,format}
    for file in "type=$2" format/event=config:0-7 "${@:3}"; do echo "${file#*=}" >"$folder/${file%%=*}"; done
}

# fake_place CPU SOCKET NODE
fake_place() {
    mkdir -p "$WORK/sys/devices/system/cpu/cpu$1"/{topology,"node$3"}
    echo "$2" >"$WORK/sys/devices/system/cpu/cpu$1/topology/physical_package_id"
}

# fake_boxes COUNT: as many memory channels, each with the files of a real one.
fake_boxes() {
    local box event files=(cpumask=0 format/umask=config1:8-15 'events/clockticks=event=0x00,umask=0x00')
    for event in read:3 write:c; do
        files+=("events/cas_count_${event%:*}"{"=event=0x02,umask=0x${event#*:}",.scale=6.103515625e-5,.unit=MiB})
    done
    for ((box = 0; box < $1; box++)); do fake_pmu "uncore_imc_$box" 1 "${files[@]}"; done
}

# fake_intel MODEL [FILE=TEXT...]
fake_intel() {
    fake_sysfs 0
    echo "cpu:type:x86,ven0000fam0006mod00$1:feature:,0000" >"$WORK/sys/devices/system/cpu/modalias"
    fake_pmu cpu 4 format/{umask=config:8-15,edge=config:18,any=config:21,cmask=config:24-31} "${@:2}"
}

# With no table in libpfm4, the host's own CPU plays no part.
start_fake() {
    add_prelude 'export LIBPFM_FORCE_PMU=perf'
    AGENT=$BUILD/pmdapapi_fake pmcd_start
}
