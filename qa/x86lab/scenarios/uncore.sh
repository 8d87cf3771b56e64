# shellcheck shell=bash
# With SMP=4,sockets=2,cores=2. Each socket draws 100 W, and only the first has memory channels, three of them.
energy=pmu.power.energy_pkg reads=pmu.uncore_imc.cas_count_read
papi_energy=rapl.RAPL_ENERGY_PKG papi_reads=skx_unc_imc0.UNC_M_CAS_COUNT__RD
pmcd_start
control enable 'power/energy-pkg/ uncore_imc/cas_count_read/ uncore_imc_1/event=0x04,umask=0x03/ cpu-clock'
control enable skx_unc_imc0::UNC_M_CAS_COUNT:RD,rapl::RAPL_ENERGY_PKG,TOT_CYC
assert_equal "$(instances papi.percpu.$energy)/$(instances papi.persocket.$energy)" 'cpu0 cpu2/socket0 socket1'
assert_equal "$(instances papi.percpu.$reads)/$(instances papi.persocket.$reads)" cpu0/socket0
assert_like "$(pminfo -dl papi.system.$energy)" '*double*counter*"units":"Joules"*'
assert_like "$(pminfo -d papi.system.$reads)" '*64-bit unsigned*counter  Units: byte'
assert_like "$(pminfo -dl papi.system.$papi_energy)" '*Units: count*"units":"2^-32 J"*'
assert_like "$(pminfo papi.process.$reads 2>&1)" '*Unknown metric name*'
assert_refused overflow $reads=100000 "$NOT_SUPPORTED" '*does not happen in a process*'
assert_refused enable skx_unc_imc0::UNC_M_CAS_COUNT:RD:cpu=0 'Bad input' '*leave out cpu=, and read papi.persocket*'
assert_refused enable '{TOT_INS,power/energy-pkg/}' 'Bad input' '*on different PMUs*'
control enable '{imc/cas_count_read/,imc/cas_count_write/}'
assert_equal "$(value papi.control.problems)" ''

# A channel reads 2 bytes in a nanosecond, in lines of 64.
assert_rates() {
    measure 2 papi.system.{$energy,$reads,$papi_energy,$papi_reads,pmu.uncore_imc_1.config_0x304} papi.persocket.$energy
    local truths=(200e-9 6 '200 * 2 ^ 32 / 1e9' '2 / 64' '2 / 64' 100e-9 100e-9) i
    assert_equal ${#RATES[@]} ${#truths[@]}
    for i in "${!RATES[@]}"; do assert_near "$(calculate "${RATES[i]} / (${truths[i]})")" 1 1; done
}
assert_rates
watts=$(calculate "${RATES[0]} * 1e9") perf_watts=$(calculate "$(perf_rate '' power/energy-pkg/) * 1e9")
bytes=${RATES[1]} perf_bytes=$(calculate "$(perf_rate 0 uncore_imc/cas_count_read/) * 2 ^ 20")
figure "two sockets draw $watts W, and by perf $perf_watts; memory reads are ${bytes}e9 bytes a second, and ${perf_bytes}e9"
assert_near "$watts" "$perf_watts" 1
assert_near "$bytes" "$perf_bytes" 1

# One node has both sockets here. cpu2 and cpu3 are 1.2 and 1.3 times as fast as cpu0.
measure 2 papi.persocket.TOT_CYC papi.pernode.{TOT_CYC,$energy}
assert_near "${RATES[0]}" "$CYCLE_RATE * 2.1" 1
assert_near "${RATES[1]}" "$CYCLE_RATE * 2.5" 1
assert_near "${RATES[2]}" "$CYCLE_RATE * 4.6" 1
assert_near "$(calculate "${RATES[3]} * 1e9")" 200 1

# The CPU that reads the second socket goes and comes within one measurement.
# shellcheck disable=SC2016 # for that shell
count_during papi.{system,persocket}.$energy -- bash -c '
    for step in "2 0" "2 1" "3 0" "3 1"; do sleep 2; echo ${step#* } >/sys/devices/system/cpu/cpu${step% *}/online; done; sleep 2'
figure "across hotplug the second socket has $(calculate "${COUNTED[2]} / ${COUNTED[1]}") of the energy of the first"
assert_near "${COUNTED[2]}" "${COUNTED[1]}" 1
assert_near "${COUNTED[0]}" "${COUNTED[1]} + ${COUNTED[2]}" 0.01

set_online 2 0
assert_equal "$(instances papi.percpu.$energy)" 'cpu0 cpu3'
assert_rates
