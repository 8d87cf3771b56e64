# shellcheck shell=bash
# pcp-papi on a hardware event, and with a cgroup's limit.
papi=$BUILD/pcp-papi
mount_cgroups
pmcd_start

# The emulator notices an overflow of instructions only at the next exception, and one of cycles at once.
for program in calls calls_with_pointers; do
    "$papi" hot --folded -o /tmp/folded -e cycles -c 1000003 -- "$BUILD/$program" leaf 200
    share=$(awk '{ all += $NF } /;main;outer;middle;leaf[ ;]/ { some += $NF } END { print 100 * some / all }' /tmp/folded)
    assert_between "$share" 90 100
    figure "hot -e cycles of $program: $share% of the records have the known line of calls"
done
assert_like "$("$papi" hot -- "$BUILD/calls" leaf 100)" 'cycles, one record for every *'$'\n''+( )@(9?|100).?% +([ 0-9]) calls +( )leaf *'
control hold job
assert_like "$("$papi" hot -e instructions 0.1 2>&1 || true)" '*cannot be recorded now: it is held by job'
assert_like "$("$papi" hot 0.01)" 'cpu-clock, *'
control release job

"$papi" stat --threads -e TOT_INS:u -o /tmp/threads -- "$BUILD/calls" threads 10
assert_equal "$(awk '$2 == "TOT_INS__u" { print $1 }' /tmp/threads)" "$(awk '$NF == "calls" || $NF == "brief" { sum += $1 } END { print sum }' /tmp/threads)"

# The limit is on the parent, as for a pod or a job.
echo +cpu >/sys/fs/cgroup/cgroup.subtree_control
echo '5000 20000' >"$CGROUP_FOLDER/cpu.max"
mkdir "$CGROUP_FOLDER/step"
in_cgroup step "$BUILD/calls" leaf 100000 &
for target in "-p $!" "-G $CGROUP/step"; do
    # shellcheck disable=SC2086 # it has two words
    "$papi" stat -e task-clock -o /tmp/limited $target -- sleep 0.6
    assert_near "$(awk '/of the time throttled/ { print $1 }' /tmp/limited)" 75 8
    assert_like "$(</tmp/limited)" "*It mostly waits: for ??% of the time it is throttled by its cgroup's limit*pcp papi hot -g $target*"
    figure "stat ${target% *} under a cpu.max of 25%: $(awk '/of the time throttled/ { print $1 }' /tmp/limited)% throttled"
done
kill $!
wait $! || true
