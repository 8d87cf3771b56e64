# shellcheck shell=bash
# A user who may measure, beside the machine's ipc.
printf '[access]\nmeasure = nobody\n[start]\nevents = ipc cpu-clock\n' >>"$CONFIG"
taskset -p 2 $$ >/dev/null
pmcd_start
install "$BUILD"/{pcp-papi,workload,connection} /tmp/
my_stat() { as_user nobody /tmp/pcp-papi stat --json "$@" -- taskset 1 /tmp/workload instructions 0 1500000000 2>&1; }

assert_near "$(my_stat | jq '.answers["topdown.backend_bound"]')" 0.3 5
assert_near "$(my_stat -e topdown2,memory_stalls | jq '.answers["topdown.memory_bound"]')" 0.2 10
assert_like "$(my_stat -e energy)" '*belongs to the whole machine*'
[[ $CPU != skx ]] || assert_like "$(my_stat -e cpu/event=0x3c,any/)" "*counts the core's other thread*"

control hold secret
assert_like "$(as_user nobody pminfo -f papi.event.state)" '*TOT_INS"] value "held for another tool"*'
control release secret

# In groups that fill the PMU, until the agent refuses.
mkfifo /tmp/never
{
    for ((mask = 1; mask <= 15; mask++)); do echo papi.client.enable "cpu/event=0x"{c4,c5,24,2e}",cmask=$mask/"; done
    echo papi.control.error
    cat /tmp/never
} | as_user nobody /tmp/connection >/tmp/answers &
has_answers() { (($(wc -l </tmp/answers) == 16)); }
WAIT_SECONDS=120 eventually has_answers
assert_like "$(tail -n1 /tmp/answers)" 'the events of all users would take * turns on the PMU, and they may take 8;*'
measure 4 papi.percpu.TOT_INS
assert_near "${RATES[0]}" "$INSTRUCTION_RATE" 3
count_during papi.coverage.system.time_{enabled,running}.TOT_INS -- sleep 6
part=$(calculate "${COUNTED[1]} / ${COUNTED[0]}")
figure "$CPU: beside a user's $(grep -cx ok /tmp/answers) groups, the machine's are on the PMU for $part of the time; at least 1/9 is promised"
assert_between "$part" "$(calculate '0.9 / 9')" 1
: >/tmp/never
wait $!
is_alone() { [[ $(share TOT_INS) == 1.0000 ]]; }
eventually is_alone
