# shellcheck shell=bash
# For the benchmark, with SMP=2: what a fetch and a change cost with each engine.
events=(TOT_INS TOT_CYC "${IDLE[@]:0:8}")
pmcd_start
control enable "${events[*]}"
sleep 1
figure "a fetch of 10 events on 2 CPUs takes $("$BUILD/fetch_loop" 200 "${events[@]/#/papi.percpu.}") us," \
    "and one of no counter $("$BUILD/fetch_loop" 200 papi.control.pause) us"
