# shellcheck shell=bash
# With SMP=4,sockets=2,cores=2. Each socket draws 100 W, and only the first has memory channels.
reads=skx_unc_imc0.UNC_M_CAS_COUNT__RD energy=rapl.RAPL_ENERGY_PKG
pmcd_start
control enable skx_unc_imc0::UNC_M_CAS_COUNT:RD,rapl::RAPL_ENERGY_PKG,cpu-clock
assert_equal "$(instances papi.percpu.$energy)" 'cpu0 cpu2'
assert_like "$(pminfo papi.process.$reads 2>&1)" '*Unknown metric name*'
assert_refused overflow $reads=100000 "$NOT_SUPPORTED" '*does not happen in a process*'

# The kernel refuses the second socket's channel only after the store, so the machine's sum has no value.
assert_equal "$(instances papi.percpu.$reads)/$(value papi.system.$reads)" cpu0/
assert_like "$(value papi.event.state $reads)" 'cpu2 has no counters: *the kernel does not accept it on cpu2*'
assert_like "$(value papi.control.problems)" "$reads cannot be counted: *on cpu2*"

# Two bytes in a nanosecond are read in lines of 64, and energy is in 2^-32 J.
assert_rates() {
    measure 2 papi.percpu.$reads papi.system.$energy
    assert_near "${RATES[0]}" '2 / 64' 1
    assert_near "${RATES[1]}" '200 * 2 ^ 32 / 1e9' 1
}
assert_rates
set_online 2 0
assert_equal "$(instances papi.percpu.$energy)" 'cpu0 cpu3'
assert_rates

control disable $reads
assert_equal "$(value papi.control.problems)" ''
