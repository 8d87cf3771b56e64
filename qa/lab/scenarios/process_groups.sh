# shellcheck shell=bash
# A process's counters take turns in the machine's groups. In user mode, each instruction takes one cycle here.
pmcd_start
control enable TOT_INS:u
start_family 1 "$BUILD/workload" instructions 0 250000000
control attach "$FAMILY"

# The first is in another group by then, and the machine's own groups take turns too.
control enable TOT_INS:u,TOT_CYC:u
control enable "${IDLE[*]:0:2}"
control enable "${IDLE[*]:2:4}"
assert_between "$(share TOT_INS__u)" 0.3 0.9
finish_family "$FAMILY"
instructions=$(value papi.process.TOT_INS__u) cycles=$(value papi.process.TOT_CYC__u)
figure "a process of 1e9 instructions reads $instructions, and $cycles cycles"
assert_equal "$(value papi.attached.processes)" exited
assert_near "$instructions" "$cycles" 0.01
assert_near "$instructions" 1e9 5

# A group that the machine's leave no room for is halved, so that the process still has its counts.
control reset 1
control enable "TOT_INS:u ${IDLE[*]:0:3}"
start_family 1 "$BUILD/workload" instructions 0 250000000
control attach "$FAMILY"
finish_family "$FAMILY"
assert_near "$(value papi.process.TOT_INS__u "$FAMILY")" 1e9 5

# A count goes on when its group changes while the process runs.
control reset 1
control enable TOT_INS:u
start_family 1 "$BUILD/workload" instructions 0 500000000
control attach "$FAMILY"
(for _ in 1 2 3; do for change in enable disable; do
    sleep 0.1
    control $change "$([[ $change == disable ]] || echo TOT_INS:u,)TOT_CYC:u"
done; done) &
changes=$!
finish_family "$FAMILY"
wait $changes
assert_near "$(value papi.process.TOT_INS__u "$FAMILY")" 2e9 1
