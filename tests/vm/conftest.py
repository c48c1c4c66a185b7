"""A node as sites run it: systemd, Slurm's own units, cgroup v2, and gpualert installed in /usr.

These tests rewrite /etc, so they run only in the throw-away machine of scripts/test-vm.
"""
import shutil
from pathlib import Path

import pytest

from harness.relay import Relay
from node import CONFIG, HOME, configure, run, wait_for_idle_node

SLURM_CONF = """
ClusterName=vm
SlurmctldHost=gpualert-test(127.0.0.1)
SlurmUser=slurm
StateSaveLocation=/var/lib/slurm/slurmctld
SlurmdSpoolDir=/var/lib/slurm/slurmd
SlurmctldPidFile=/run/slurmctld/slurmctld.pid
MailProg=/bin/true
MpiDefault=none
ProctrackType=proctrack/cgroup
TaskPlugin=task/cgroup
JobAcctGatherType=jobacct_gather/cgroup
PrologFlags=Contain
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
MessageTimeout=60
KillWait=5
NodeName=gpualert-test NodeAddr=127.0.0.1 CPUs=2 RealMemory=1500
PartitionName=main Nodes=ALL Default=YES
"""

# Holds 40 MiB, prints 2,000 lines, and ends as its argument says.
TASK = r"""#!/usr/bin/perl
$| = 1;
vec($held, 40 << 20, 8) = 1;
print "line $_\n" for 1 .. 2000;
kill 'KILL', $$ if $ARGV[0] eq 'kill';
vec($hog, 900 << 20, 8) = 1 if $ARGV[0] eq 'oom';
if ($ARGV[0] eq 'wait') { open my $flag, '>', "started.$ENV{SLURM_JOB_ID}"; sleep 600 }
"""


@pytest.fixture(scope="session")
def relay():
    if "systemd.unit=tests.service" not in Path("/proc/cmdline").read_text():
        pytest.skip("only for scripts/test-vm")
    assert run("stat", "-fc", "%T", "/sys/fs/cgroup") == "cgroup2fs"
    # With 127.0.0.1 as the only address, Slurm's name lookup fails.
    run("ip", "address", "add", "127.0.0.2/8", "dev", "lo")
    run("useradd", "--create-home", "ann")
    (HOME / "task").write_text(TASK)
    (HOME / "task").chmod(0o755)
    Path("/etc/slurm/slurm.conf").write_text(SLURM_CONF)
    Path("/etc/slurm/cgroup.conf").write_text("ConstrainRAMSpace=yes\nConstrainSwapSpace=yes\n")
    shutil.copy("/usr/share/gpualert/plugstack.conf", "/etc/slurm/plugstack.conf")
    run("systemd-sysusers", "gpualert.conf")
    run("systemd-tmpfiles", "--create", "gpualert.conf")
    CONFIG.parent.mkdir()
    with Relay() as started:
        configure(started.url)
        run("systemctl", "start", "dbus", "munge", "slurmctld", "slurmd")
        wait_for_idle_node()
        yield started


@pytest.fixture(autouse=True)
def usual_settings_and_the_journal(relay):
    configure(relay.url)
    yield
    print(run("journalctl", "-q", "-o", "cat", "--cursor-file=/run/cursor", "-t", "gpualert",
              "-t", "slurmstepd", "-t", "slurmd"))
