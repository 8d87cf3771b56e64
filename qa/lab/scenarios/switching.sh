# shellcheck shell=bash
# Two cgroups that do nothing but switch. Whatever else is on, and in whichever order it came, their counts are the same.
mount_cgroups
mkdir "$CGROUP_FOLDER"/{a,b}
pmcd_start
control attach "$CGROUP/*"

# count_with EVENT...: enables them one by one, and sets COUNT.
count_with() {
    local event
    control reset 1
    for event; do control enable "$event"; done
    "$BUILD/jobs" switches 100000 "$CGROUP_FOLDER"/{a,b} >/dev/null
    COUNT=$(value papi.cgroup.TOT_INS__u "$CGROUP/a")
    figure "with $*, a cgroup that only switches reads $COUNT instructions"
}

count_with TOT_INS:u
alone=$COUNT
count_with TOT_INS:u task-clock
assert_near "$COUNT" "$alone" 1
count_with task-clock TOT_INS:u
assert_near "$COUNT" "$alone" 1
