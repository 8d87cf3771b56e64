# shellcheck shell=dash
# The guest's side of lib/guest.sh. Each line of the console is a command, which finds the machine as it booted.
stty -onlcr -echo
watchdog=$(cat /proc/sys/kernel/nmi_watchdog 2>/dev/null)
files=$(echo /tmp/*)
echo 'the guest is ready'
while read -r command; do
    (eval "$command") </dev/null
    status=$?
    # Process 1 is spared.
    kill -KILL -1 2>/dev/null
    cd / || exit
    for file in /sys/devices/system/cpu/cpu*/online; do [ ! -e "$file" ] || [ "$(cat "$file")" = 1 ] || echo 1 >"$file"; done
    [ "$(cat /proc/sys/kernel/nmi_watchdog 2>/dev/null)" = "$watchdog" ] || echo "$watchdog" >/proc/sys/kernel/nmi_watchdog
    until ! grep -qs 'populated 1' /sys/fs/cgroup/*/cgroup.events; do sleep 0.05; done
    [ ! -e /sys/fs/cgroup/cgroup.procs ] || find /sys/fs/cgroup -mindepth 1 -depth -type d -exec rmdir {} +
    for file in /tmp/*; do
        case " $files " in *" $file "*) ;; *) rm -rf "$file" ;; esac
    done
    sync
    echo "the scenario ended with $status"
done
