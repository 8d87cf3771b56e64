#!/usr/bin/env bats
# bats file_tags=beside
# shellcheck source=qa/e2e/helper.bash
. "$BATS_TEST_DIRNAME/helper.bash"

# with_class NAME [MOUNT]: the agent sees $WORK/class/NAME as all of /sys/class.
with_class() {
    mkdir -p "$WORK/class/$1"
    with_mounts "mount --bind $WORK/class /sys/class; ${2:-}"
}

# PAPI 7.1 cuts the last letter off the names of net.
bytes_in_net() {
    pminfo papi.system.net.lo.rx | grep -o 'bytes\?$'
}

loopback_bytes() {
    awk '$1 == "lo:" { print $2 }' /proc/net/dev
}

# Through pmcd's own port, which answers with the names.
use_loopback() {
    local i
    for ((i = 0; i < 20; i++)); do pminfo -h "127.0.0.1:$PMCD_PORT" -T papi >/dev/null; done
}

@test "net:::lo:rx:bytes matches /proc/net/dev, in bytes" {
    local metric bytes
    with_components
    pmcd_start
    metric=papi.system.net.lo.rx.$(bytes_in_net)
    control enable "net:::lo:rx:$(bytes_in_net)"
    assert_like "$(pminfo -d "$metric")" '*64-bit unsigned*counter  Units: byte'
    sleep 1.1
    # The kernel's count is read on both sides of each fetch, as others may use the loopback too.
    bytes=("$(loopback_bytes)" "$(value "$metric")" "$(loopback_bytes)")
    use_loopback
    sleep 1.1
    bytes+=("$(loopback_bytes)" "$(value "$metric")" "$(loopback_bytes)")
    echo "# the agent counts $((bytes[4] - bytes[1])) bytes, and /proc/net/dev $((bytes[3] - bytes[2]))" >&3
    ((bytes[3] - bytes[2] >= 100000))
    assert_between $((bytes[4] - bytes[1])) $((bytes[3] - bytes[2])) $((bytes[5] - bytes[0]))
    assert_like "$(pminfo papi.percpu.net 2>&1)" '*Unknown metric name*'
}

@test "an io event is the agent's own, and its help says so" {
    local metric=papi.system.io.wchar ours theirs
    with_components
    pmcd_start
    control enable io:::wchar
    ours=$(value $metric) theirs=$(awk '/^wchar/ { print $2 }' "/proc/$AGENT_PID/io")
    use_loopback
    assert_near $(($(value $metric) - ours)) $(($(awk '/^wchar/ { print $2 }' "/proc/$AGENT_PID/io") - theirs)) 1
    assert_like "$(pminfo -dT $metric)" "*Units: byte*the agent's own process*"
}

@test "a total carries over changes of its component's set, and pause" {
    local metric=papi.system.io.wchar before
    with_components
    pmcd_start
    control enable io:::wchar
    use_loopback
    before=$(value $metric)
    control enable io.rchar,cs
    control pause 1
    assert_equal "$(value $metric)" ''
    use_loopback
    control pause 0
    assert_between "$(value $metric)" "$before" $((before + 10000))
}

@test "a temperature is an instant value that can fall, and a failed reading is none" {
    local metric=papi.system.coretemp.hwmon0.temp1_input sensor=$WORK/class/hwmon/hwmon0
    with_class hwmon/hwmon0
    echo coretemp >"$sensor/name"
    echo 54000 >"$sensor/temp1_input"
    with_components
    pmcd_start
    assert_equal "$(value $metric)" 54000
    echo 41000 >"$sensor/temp1_input"
    assert_equal "$(value $metric)" 41000
    assert_like "$(pminfo -dl $metric)" '*Semantics: instant*"units":"millidegrees C"*'
    rm "$sensor/temp1_input"
    assert_equal "$(value $metric)/$(value papi.event.state)" '/PAPI cannot read this sensor'
}

@test "energy counts from 0, in microjoules" {
    local metric=papi.system.powercap.ENERGY_UJ.ZONE0 zone=$WORK/class/powercap/intel-rapl:0
    need_x86
    sed 's/^\(vendor_id.*: \).*/\1GenuineIntel/' /proc/cpuinfo >"$WORK/cpuinfo"
    with_class powercap/intel-rapl:0 "mount --bind $WORK/cpuinfo /proc/cpuinfo"
    echo package-0 >"$zone/name"
    echo 7000000 >"$zone/energy_uj"
    echo 262143328850 >"$zone/max_energy_range_uj"
    with_components
    pmcd_start
    assert_equal "$(value $metric)" 0
    echo 7500000 >"$zone/energy_uj"
    assert_equal "$(value $metric)" 500000
    assert_like "$(pminfo -dl $metric)" '*Semantics: counter*"units":"uJ"*'
}

@test "! makes an instant value, a double reads right, and a failing component harms no other" {
    printf '[events]\npower = !example:::EXAMPLE_CONSTANT\n[start]\nevents = power io:::syscr cs\n' >"$CONFIG"
    AGENT_PRELUDE="export LD_PRELOAD=$BUILD/fake_sensor.so FAKE_SENSOR_FAULT=$WORK/fault"
    with_components
    pmcd_start
    assert_like "$(pminfo -dfl papi.system.power)" '*double*Semantics: instant*"units":"W"*value 42.5'
    touch "$WORK/fault"
    assert_equal "$(value papi.system.power)" ''
    assert_like "$(value papi.available.components example)" 'PAPI cannot read*'
    assert_counts papi.system.io.syscr
    assert_counts papi.system.perf.CS
    rm "$WORK/fault"
    assert_equal "$(value papi.system.power) $(value papi.available.components example)" '42.5 active'
}

@test "a component that is off shows its reason, and so does a store" {
    with_class nothing
    with_components
    pmcd_start
    assert_equal "$(value papi.available.components net)" active
    assert_like "$(value papi.available.components coretemp)" '*coretemp*'
    assert_refused enable coretemp:::hwmon0:temp1_input "$NOT_SUPPORTED" "*PAPI's coretemp component is off*"
}

@test "every listed event of the components has a value, and a set that does not fit is refused" {
    with_components
    pmcd_start
    control enable "$(pminfo papi.system.{io,net,stealtime})"
    assert_equal "$(pminfo -f papi.event.state | grep ' value ' | grep -v '"counting"')" ''
    # This component has four events and three counters.
    control enable example.EXAMPLE_CONSTANT
    assert_refused enable "$(pminfo papi.system.example)" 'No space left' 'PAPI cannot add example*'
    # A constant does not grow.
    assert_value papi.system.example.EXAMPLE_CONSTANT 0
}

@test "another PAPI build changes no PMID" {
    pmcd_start
    pminfo -m papi | sort >"$WORK/before"
    assert_clean_exit
    with_components
    pmcd_start
    assert_equal "$(pminfo -m papi | sort | comm -13 - "$WORK/before")" ''
}

@test "a change within PAPI's cache of net neither sleeps nor loses a count" {
    local metric word before
    with_components
    pmcd_start
    word=$(bytes_in_net)
    metric=papi.system.net.lo.rx.$word
    strace -qq -e trace=/sleep -o "$WORK/calls" -p "$AGENT_PID" 3>&- &
    eventually grep -q 'TracerPid:.[1-9]' "/proc/$AGENT_PID/status"
    at_start=$(loopback_bytes)
    # PAPI's reading can be a second old.
    sleep 1.1
    control enable "net:::lo:rx:$word"
    before=$(loopback_bytes)
    use_loopback
    before=$(($(loopback_bytes) - before))
    control enable "net:::lo:tx:$word"
    eventually assert_has_number "papi.system.net.lo.tx.$word"
    sleep 1.1
    assert_between "$(value "$metric")" "$before" $(($(loopback_bytes) - at_start))
    kill $!
    wait $! || true
    assert_equal "$(<"$WORK/calls")" ''
}

@test "an EventSet that PAPI does not build is refused, and one that does not start shows and is retried" {
    local first=example.EXAMPLE_AUTOINC second=example.EXAMPLE_GLOBAL_AUTOINC
    AGENT_PRELUDE="export FAKE_PAPI=$WORK LD_PRELOAD=$BUILD/fake_papi.so"
    with_components
    pmcd_start
    control enable $first
    echo >"$WORK/PAPI_add_event"
    assert_refused enable $second 'No space left' "PAPI cannot add $first*"
    assert_counts papi.system.$first

    truncate -s 1000 "$WORK/PAPI_start"
    control enable $second
    assert_like "$(value papi.event.state $second)" '*PAPI cannot start the EventSet of example*'
    assert_like "$(value papi.control.problems)" 'PAPI cannot start*'
    rm "$WORK/PAPI_start"
    eventually assert_counts papi.system.$second
    assert_counts papi.system.$first
    assert_value papi.control.problems ''
}

@test "PAPI's pcp component, which would fetch from the pmcd that waits, is off" {
    with_components
    pmcd_start
    assert_like "$(value papi.available.components pcp)" '*fetches from pmcd*'
    assert_refused enable pcp:::pmcd.numagents "$NOT_SUPPORTED" "*PAPI's pcp component is off*"
    assert_equal "$(find "/proc/$AGENT_PID/fd" -lname 'socket:*' | wc -l) $(pminfo papi.system | grep -c '\.pcp\.')" '0 0'
}
