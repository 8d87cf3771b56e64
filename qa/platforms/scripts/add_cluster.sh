# shellcheck shell=bash
# Makes the server a cluster of two nodes, for the guest to boot. Its daemons start only there.
systemctl mask --runtime slurmd slurmctld
add_packages /opt/new.deb slurmd slurmctld slurm-client munge podman crun iproute2 jq
systemctl disable slurmd slurmctld pmlogger pmie pmproxy
systemctl mask man-db.timer apt-daily{,-upgrade}.timer
rm -rf /var/log/pcp/pmlogger/node1
sed -i 's/ -t 1$/ -t 5/' /etc/pcp/pmlogger/control.d/local

cat >/etc/slurm/slurm.conf <<CONFIG
ClusterName=lab
SlurmctldHost=node1(127.0.0.1)
SlurmUser=slurm
StateSaveLocation=/var/lib/slurm/slurmctld
SlurmdSpoolDir=/var/lib/slurm/slurmd.%n
SlurmdPidFile=/run/slurmd.%n.pid
ProctrackType=proctrack/cgroup
TaskPlugin=task/cgroup
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
MpiDefault=none
MailProg=/bin/true
MessageTimeout=60
BatchStartTimeout=120
ReturnToService=2
SlurmdParameters=config_overrides
NodeName=node1 NodeHostname=node1 NodeAddr=127.0.0.1 CPUs=2
NodeName=node2 NodeHostname=node1 NodeAddr=127.0.0.1 Port=6820 CPUs=2
PartitionName=all Nodes=node1 Default=YES
PartitionName=both Nodes=node1,node2
CONFIG
install -D -m 644 <(printf '[Service]\nEnvironment=SLURMD_OPTIONS=-Nnode1\nEnvironmentFile=\n') /etc/systemd/system/slurmd.service.d/name.conf
printf '[Service]\nExecStart=/usr/sbin/slurmd -D -N node2\nDelegate=yes\nKillMode=process\n' >/etc/systemd/system/slurmd2.service
id alice >/dev/null 2>&1 || useradd alice

# The guest is ten times slower than a real machine, and pmlogconf would take minutes over PCP's own groups.
find /var/lib/pcp/config/pmlogconf -mindepth 1 -maxdepth 1 ! -name hwpapi -exec rm -r {} +
rm -f /var/lib/pcp/config/pmlogger/config.default
for service in pmlogger_{check,farm_check,daily}; do
    install -D -m 644 <(printf '[Service]\nExecStart=\nExecStart=true\n') "/etc/systemd/system/$service.service.d/idle.conf"
done
install -D -m 644 <(printf '[Service]\nTimeoutStartSec=600\n') /etc/systemd/system/pmlogger.service.d/patient.conf
printf -- '-t 600\n-q 60\n' >>/etc/pcp/pmcd/pmcd.options
printf '[Manager]\nDefaultTimeoutStartSec=600\nDefaultEnvironment=PMCD_REQUEST_TIMEOUT=60\n' >/etc/systemd/system.conf
