# shellcheck shell=bash
# What the scripts in the sandbox start with: a PCP on which the agent has never been.
# shellcheck source=qa/lib/system.sh
. "$SOURCE/qa/lib/system.sh"
# shellcheck disable=SC2034 # the scripts use it
rc_pmcd=/etc/init.d/pmcd

[[ ! -e /var/lib/dpkg/info/pcp-pmda-hwpapi.list ]] || dpkg --purge pcp-pmda-hwpapi
[[ ! -e /var/lib/pcp/pmdas/hwpapi ]] || /var/lib/pcp/pmdas/hwpapi/Remove </dev/null
rm -rf /etc/pcp/papi /var/lib/pcp/config/pmda/hwpapi.ids /var/log/pcp/pmlogger/*

written_files() {
    find /run/layers -type f,l ! -path '*/dpkg/*' ! -path '*/cache/*' | sed 's|^/run/layers||; s|/upper||'
}

# No systemd runs here, so the manual's commands go to the rc scripts.
systemctl() {
    "/etc/init.d/${*: -1}" restart
}

enter_clone() {
    copy_source "$WORK/origin"
    git -C "$WORK/origin" init -q
    git -C "$WORK/origin" add .
    git -C "$WORK/origin" -c user.name=test -c user.email=test@localhost commit -qm test
    git clone -q "file://$WORK/origin" "$WORK/clone"
    cd "$WORK/clone" || exit
}
