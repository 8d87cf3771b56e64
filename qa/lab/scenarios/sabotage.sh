# shellcheck shell=bash
# A change of the set, with each of its system calls failing in turn.
# shellcheck source=qa/lib/sabotage.sh
. "$SOURCE/qa/lib/sabotage.sh"

verify() {
    count_loop 0 2000000 papi.system.TOT_INS__u ${1:+papi.system.TOT_CYC__u}
    assert_between "${COUNTED[0]}" 2e6 2e7
    assert_between "${COUNTED[-1]}" 2e6 2e7
}

undo() {
    control disable TOT_CYC:u
}

start_sabotaged
control enable TOT_INS:u
sabotage enable TOT_CYC:u
figure "$SABOTAGED"
