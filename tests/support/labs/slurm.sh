#!/bin/bash
# Runs a two-node Slurm in FOLDER until killed. slurm.py starts it as the first process of new network,
# mount and PID namespaces, because Slurm's daemons listen on every address.
# Usage: slurm.sh FOLDER CGROUP...
set -euo pipefail
folder=$1
shift
cd "$folder"

# Slurm makes its cgroups at the root of each hierarchy, so it gets the given ones as its roots.
if [ $# -gt 0 ]; then
  for cgroup; do echo $$ >"$cgroup/cgroup.procs"; done
  exec unshare --cgroup bash "$0" "$folder"
fi
mount -t tmpfs none /sys/fs/cgroup
for controller in cpuacct cpuset devices freezer memory; do
  mounted_with=$(cut -d: -f2 /proc/self/cgroup | grep -w $controller)
  mkdir /sys/fs/cgroup/$controller
  mount -t cgroup -o "$mounted_with" none /sys/fs/cgroup/$controller
done

# With no address but 127.0.0.1, Slurm cannot resolve even that.
ip link set lo up
ip address add 127.0.0.2/8 dev lo

cat >slurm.conf <<END
ClusterName=lab
SlurmctldHost=localhost
SlurmUser=root
AuthInfo=socket=$folder/munge.socket
AuthAltTypes=auth/jwt
AuthAltParameters=jwt_key=$folder/jwt.key
StateSaveLocation=$folder/state
SlurmdSpoolDir=$folder/spool-%n
SlurmctldPidFile=$folder/slurmctld.pid
SlurmdPidFile=$folder/slurmd-%n.pid
MailProg=/bin/true
MessageTimeout=5
ProctrackType=proctrack/cgroup
PrologFlags=Contain
TaskPlugin=task/cgroup
JobAcctGatherType=jobacct_gather/cgroup
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
SchedulerParameters=sched_interval=1,batch_sched_delay=0
DefMemPerCPU=100
GresTypes=gpu
# Lets any machine pose as these nodes.
SlurmdParameters=config_overrides
NodeName=DEFAULT Sockets=2 CoresPerSocket=4 ThreadsPerCore=2 RealMemory=8000
NodeName=n01 NodeAddr=127.0.0.1 Port=6821 Gres=gpu:h100:2,gpu:h200:4
NodeName=n02 NodeAddr=127.0.0.1 Port=6822 Gres=gpu:h100:2,gpu:h200:4
PartitionName=main Nodes=n01,n02 Default=YES
PartitionName=debug Nodes=n01
PartitionName=high Nodes=n01
END
cat >gres.conf <<END
Name=gpu Type=h100 File=$folder/gpu[0-1]
Name=gpu Type=h200 File=$folder/gpu[2-5]
END
cat >cgroup.conf <<END
CgroupPlugin=cgroup/v1
ConstrainRAMSpace=yes
END
touch gpu{0..5}
mkdir state
install -d -o nobody sockets
install -m 600 <(head -c 32 /dev/urandom) jwt.key
mungekey --create --keyfile munge.key

export SLURM_CONF=$folder/slurm.conf
munged --force --key-file="$folder/munge.key" --socket="$folder/munge.socket" \
  --pid-file="$folder/munge.pid" --log-file="$folder/munge.log" --seed-file="$folder/munge.seed"
slurmctld -D &
slurmd -D -N n01 &
slurmd -D -N n02 &
# slurmrestd refuses to run as root, and needs slurmdbd unless its plugins are limited.
restd=(setpriv --reuid=nobody --regid=nogroup --clear-groups slurmrestd -s v0.0.38)
SLURM_JWT=daemon "${restd[@]}" -a rest_auth/jwt 127.0.0.1:6820 "unix:$folder/sockets/jwt" &
"${restd[@]}" -a rest_auth/local "unix:$folder/sockets/local" &
wait
