"""Logs, a job's files and the outbox on the kernel's NFS server, which squashes root."""
import contextlib
import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from harness.cluster import read_if_there, wait_until
from node import PATIENCE, as_ann, configure, only_mail, run, settle, wait_for_idle_node

EXPORT = Path("/srv/export")
CRASH = "seq 2000; echo ZeroDivisionError: division by zero; exit 1"


def mount_command(mount):
    """Each such mount has caches of its own, as another host would."""
    return ["mount", "-t", "nfs", "-o", f"hard,nosharecache,vers={mount.name}",
            f"127.0.0.1:{EXPORT / mount.name}", str(mount)]


@pytest.fixture(scope="module", params=["3", "4.2"])
def shared(relay, request):
    """The mount point, with a directory of ann's and an outbox made as the admin guide says."""
    run("install", "-d", "-m", "700", "-o", "ann", EXPORT / request.param / "ann")
    run("install", "-d", "-m", "711", "-o", "gpualert", EXPORT / request.param / "outbox")
    Path("/etc/exports").write_text(f"{EXPORT} 127.0.0.1(rw,root_squash,no_subtree_check)\n")
    Path("/etc/nfs.conf").write_text("[nfsd]\ngrace-time=10\nlease-time=10\n")
    run("systemctl", "start", "nfs-server", "rpc-statd")
    mount = Path("/nfs") / request.param
    mount.mkdir(parents=True)
    run(*mount_command(mount))
    run("touch", mount / "ann/waits for the grace period", **as_ann())
    with pytest.raises(PermissionError):
        os.listdir(mount / "ann")
    return mount


@pytest.fixture(autouse=True)
def shared_settings(usual_settings_and_the_journal, relay, shared):
    configure(relay.url, log_dir=f"{shared}/%u/logs", outbox=f"{shared}/outbox")
    shutil.rmtree(f"/var/tmp/gpualert-{as_ann()['user']}", ignore_errors=True)


@pytest.fixture
def two_nodes(shared):
    """The slurm.conf of a second cluster, whose nodes n1 and n2 each mount the export."""
    top = Path(f"/tmp/slurm-{shared.name}")
    run("scripts/minicluster", "up", top, "--nodes", "2", "--plugstack",
        "/etc/slurm/plugstack.conf", "--conf", f"FirstJobId={shared.name[0]}000",
        "--conf", "MessageTimeout=60")
    slurmd = int((top / "run/n2.pid").read_text())
    os.kill(slurmd, signal.SIGTERM)
    wait_until(lambda: not read_if_there(Path(f"/proc/{slurmd}/cmdline")), "n2 to stop")
    run("unshare", "--mount", "sh", "-ec", f"umount --lazy {shared}; "
        f"{' '.join(mount_command(shared))}; scripts/minicluster start {top} n2")
    env = {**os.environ, "SLURM_CONF": str(top / "slurm.conf"), "SLURMD_NODENAME": "n2"}
    wait_until(lambda: run("scontrol", "show", "slurmd", env=env, check=False), "n2", PATIENCE)
    yield top / "slurm.conf"
    run("scripts/minicluster", "down", top)


def sbatch(directory, script, *options):
    return run("sbatch", "--parsable", "--gpualert", "--mem=200M", "-D", directory, *options,
               "--wrap", script, **as_ann())


@contextlib.contextmanager
def silent_server():
    run("nft", "add table inet outage; add chain inet outage in { type filter hook input "
        "priority 0; }; add rule inet outage in tcp dport 2049 drop")
    try:
        yield
    finally:
        run("nft", "delete table inet outage")


def test_one_mail_with_the_log_and_an_artifact(relay, shared):
    job = sbatch(shared / "ann", f"echo loss,1 >metrics.csv; srun sh -c '{CRASH}'")
    mail = only_mail(relay, job)
    assert mail["X-GPUAlert-Class"] == "div_zero" and "/var/tmp" not in mail.text
    assert mail.attachments["metrics.csv"] == b"loss,1\n"
    assert "\n1999\n2000\n" in run("gpualert", "logs", job, **as_ann())
    assert "sent" in run("gpualert", "list", **as_ann())
    assert "FAULT" not in run("gpualert", "doctor")


def test_the_first_node_reads_what_the_second_has_just_written(relay, shared, two_nodes):
    task = f"sleep 5; [ $SLURM_PROCID = 0 ] || {{ {CRASH}; }}"
    job = run("env", f"SLURM_CONF={two_nodes}", "sbatch", "--parsable", "--gpualert", "-N2",
              "--wrap", f"srun -o none sh -c '{task}'", **as_ann())
    mail = only_mail(relay, job)
    assert mail["X-GPUAlert-Class"] == "div_zero" and mail["Subject"].endswith("on rank 1")
    assert "are missing" not in mail.text and "may stop early" not in mail.text


def test_an_array_is_one_failure_and_one_digest(relay, shared):
    job = sbatch(shared / "ann", CRASH, "--array=1-4")

    def events():
        run("gpualert", "flush")
        found = sorted(mail["X-GPUAlert-Event"] for mail in relay.mails
                       if mail["X-GPUAlert-Job"].split("_")[0] == job)
        return "digest" in found and found

    wait_until(events, "the digest", 2 * PATIENCE)
    settle()
    assert events() == ["digest", "end"]


def test_a_silent_server_holds_neither_the_job_nor_the_node(relay, shared):
    with silent_server():
        result = subprocess.run(["srun", "-Q", "--gpualert", "--mem=200M", "sh", "-c", CRASH],
                                capture_output=True, text=True, timeout=60, **as_ann())
        wait_for_idle_node()
    assert result.returncode == 1
    assert result.stderr == "srun: error: gpualert-test: task 0: Exited with exit code 1\n"
    assert result.stdout.endswith("\n2000\nZeroDivisionError: division by zero\n")
    job = str(max(map(int, run("squeue", "-h", "-t", "all", "-o", "%A").split())))
    mail = only_mail(relay, job)
    assert mail["X-GPUAlert-Class"] == "div_zero" and "did not answer in time" in mail.text
