# shellcheck shell=bash
# Rates stay true, and totals never fall, through other events, another tool, a pause and hotplug.

# assert_true_rates [SECONDS]
assert_true_rates() {
    eventually all_count
    measure "${1:-2}" papi.percpu.{TOT_INS,BR_INS}
    assert_near "${RATES[0]}" "$INSTRUCTION_RATE" 2
    assert_near "${RATES[1]}" "$INSTRUCTION_RATE * 1.1" 2
    assert_near "${RATES[2]}" "$BRANCH_RATE" 2
    assert_no_fall papi.percpu.TOT_INS cpu1
}

pmcd_start
control enable 'ipc branch cache cpu-clock'
assert_true_rates

# The group loses its leader, and gets it back.
control disable TOT_INS
control enable TOT_INS:u,TOT_INS:k,TOT_INS
measure 2 papi.system.TOT_INS__{u,k}
assert_near "${RATES[0]}" "$INSTRUCTION_RATE * 2.1 * 0.75" 2
assert_near "${RATES[1]}" "$INSTRUCTION_RATE * 2.1 * 0.25" 2
control disable TOT_INS:u,TOT_INS:k

# An event that stops getting turns keeps its value for 100 ms, so a look at once would show nothing.
all_get_turns() {
    pminfo -f papi.event.state >/dev/null
    all_count
}

# Beside two more pinned counters, the first group of five would never run. Each fetch that sees that halves it.
hold_counters 3
eventually all_get_turns
# Each event now has a seventh of the time, so it takes longer until one stall of the emulator weighs little.
assert_true_rates 6
release_counters

control pause 1
assert_equal "$(open_counters)" 0
control pause 0
set_online 1 0
assert_equal "$(instances papi.percpu.perf.CPU.CLOCK)" cpu0
set_online 1 1
assert_true_rates
