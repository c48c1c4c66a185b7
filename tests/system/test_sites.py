"""Sites' settings and users' habits that must not cost a report its cause."""
import fcntl
import os
import pty
import re
import termios
import time

import pytest

from harness.cluster import wait_until
from harness.install import PYTHON, USER

pytestmark = pytest.mark.needs_root

WAIT = "touch started; until [ -e go ]; do sleep 0.1; done"
CRASH = f"{PYTHON} -c 1/0"


def sweep(cluster):
    """A script that kills the user's helpers, as `pkill -U` would; but only this cluster's."""
    return f"""for pid in $(pgrep -U {USER.pw_uid} gpualert-); do
        grep -qzxF SLURM_CONF={cluster.env["SLURM_CONF"]} /proc/$pid/environ && kill -9 $pid &&
            echo $pid >>{cluster.top}/killed
    done"""


def test_the_sites_epilog_finds_none_of_the_users_processes(make_cluster):
    cluster = make_cluster(nodes=1, conf=["Epilog={dir}/epilog"])
    epilog = cluster.dir / "epilog"
    epilog.write_text(f"#!/bin/bash\nPATH=/usr/bin:/bin\nfor _ in {{1..10}}; do\n{sweep(cluster)}\n"
                      "sleep 0.1; done; exit 0")
    epilog.chmod(0o755)
    # After a failed step, the monitor waits for its grace period.
    job = cluster.sbatch(f"srun sh -c 'sleep 2; {CRASH}'", "--gpualert")
    assert cluster.only_mail(job)["X-GPUAlert-Class"] == "div_zero"
    assert not (cluster.top / "killed").exists()


def test_a_report_outlasts_the_sweeps_of_other_jobs_epilogs(make_cluster):
    cluster = make_cluster(nodes=1)
    job = cluster.sbatch(f"{WAIT}; {CRASH}", "--gpualert")
    cluster.wait_for_file("started")
    cluster.admin("bash", "-c", sweep(cluster), check=False)  # The report now waits for the logger.
    cluster.write("go", "")
    for _ in range(3):
        os.kill(wait_until(lambda: cluster.helpers("gpualert-reporter"), "a reporter")[0], 9)
        wait_until(lambda: not cluster.helpers("gpualert-reporter"), "its end")
    assert cluster.only_mail(job)["X-GPUAlert-Class"] == "div_zero"


@pytest.mark.parametrize("forgets", ["after the launch", "always"])
def test_an_account_that_the_node_knows_only_inside_a_step(make_cluster, forgets):
    """As under nss_slurm."""
    cluster = make_cluster(nodes=1)
    if not cluster.has_cgroups:
        pytest.skip("needs nodes with mounts of their own")
    cluster.configure(log_dir=None)
    cluster.write(".config/gpualert/config.yaml", "to: file@lab.org\n")
    services = cluster.top / "nsswitch.conf"
    services.write_text("passwd: files\ngroup: files\nhosts: files\n")
    cluster.admin(*cluster.inside("n1"), "mount", "--bind", services, "/etc/nsswitch.conf")
    passwd = cluster.dir / "passwd"
    without_user = re.sub(rf"^{USER.pw_name}:.*\n", "", passwd.read_text(), flags=re.M)
    if forgets == "always":
        passwd.write_text(without_user)
    task = cluster.start("srun", "--gpualert", "sh", "-c", f"{WAIT}; {CRASH}")
    cluster.wait_for_file("started")
    passwd.write_text(without_user)
    cluster.write("go", "")
    task.communicate(timeout=60)
    mail = cluster.only_mail(cluster.last_job())
    assert (mail["X-GPUAlert-Class"], mail.recipients) == ("div_zero", ["file@lab.org"])


@pytest.mark.parametrize("node", ["n1", "n2"])
@pytest.mark.parametrize("ending, expected", [(CRASH, "div_zero"), ("true", "none")])
def test_a_visit_with_jobid_joins_the_record_but_not_the_verdict(cluster, node, ending, expected):
    cluster.configure(enable="all")
    job = cluster.sbatch(f"{WAIT}; {ending}", "-N2", "--gpualert")
    cluster.wait_for_file("started")
    time.sleep(1)  # so that a new stamp would differ
    visit = ["srun", f"--jobid={job}", "--overlap", "-N1", "-n1", "-w", node]
    cluster.run(*visit, "no-such-nvidia-smi")
    watcher = cluster.start(*visit, "sh", "-c", "echo looking; touch there; exec sleep 600")
    cluster.wait_for_file("there")
    cluster.write("go", "")
    watcher.communicate(timeout=60)
    assert cluster.only_mail(job)["X-GPUAlert-Class"] == expected
    directory, = cluster.job_dirs(job)
    assert "looking" in (directory / "logs/1.0.log").read_text()


def test_a_script_that_names_its_own_job_is_no_visitor(cluster):
    job = cluster.sbatch(f"srun --jobid $SLURM_JOB_ID {CRASH} >/dev/null 2>&1; true", "--gpualert")
    assert cluster.only_mail(job)["X-GPUAlert-Class"] == "div_zero"


def type_into(cluster, command, keys):
    master, slave = pty.openpty()
    shell = cluster.start(*command, stdin=slave, stdout=slave, stderr=slave, start_new_session=True,
                          env={**cluster.env, "SHELL": "/bin/bash", "PS1": "ready> "},
                          preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0))
    os.close(slave)
    seen = b""
    while not re.search(rb"[$>] ", seen):  # salloc may print after the prompt
        seen += os.read(master, 4096)
    os.write(master, keys.encode())
    status = shell.wait(60)
    os.close(master)
    return status


# What a bare salloc does for an account that has a login shell, which the tests' has not.
SALLOC = ["salloc", "-J", "interactive", "bash"]


@pytest.mark.parametrize("command, keys", [
    (["srun", "--pty", "bash"], "false\nexit\n"),
    (SALLOC, "false\nexit\n"),
    (SALLOC, f"srun {CRASH}; exit\n")], ids=["srun", "salloc", "a step in salloc"])
def test_leaving_a_shell_after_a_failed_command_is_no_failure(cluster, command, keys):
    cluster.configure(enable="all")
    assert type_into(cluster, command, keys) == 1
    assert cluster.report(cluster.last_job())["diagnosis"]["class"] == "none"
    cluster.settle()
    assert not cluster.relay.mails


def test_a_program_that_fails_at_a_terminal_is_one(cluster):
    cluster.configure(enable="all")
    assert type_into(cluster, ["srun", "--pty", PYTHON, "-c", "input('> '); 1/0"], "\n") == 1
    assert "FAILED" in cluster.only_mail(cluster.last_job())["Subject"]


def test_only_failures_and_flagged_jobs_are_kept_but_all_are_counted(cluster):
    cluster.configure(enable="all", logs={"keep": "failures"})
    cluster.srun("-N2", "true")
    flagged = cluster.srun("--gpualert", "true").job
    hidden = cluster.sbatch(f"srun {CRASH}; true")
    array = cluster.sbatch(f"sleep 2; [ $SLURM_ARRAY_TASK_ID != 2 ] || {CRASH}", "--array=1-5")
    digest, = cluster.mails(array, "digest")
    assert digest["Subject"].endswith("5 tasks: 1 failed, 4 succeeded")
    assert cluster.only_mail(hidden)["X-GPUAlert-Class"] == "div_zero"
    assert cluster.job_dirs(flagged) and cluster.job_dirs(hidden)
    assert len(list(cluster.log_dir.glob("[!.]*"))) == 3 and len(cluster.relay.mails) == 4
    stats = cluster.admin(cluster.install.gpualert, "stats", "--config", cluster.config)
    assert "8 attempts" in stats


def test_the_logger_closes_a_trivial_success_and_nothing_else(cluster):
    cluster.configure(enable="all", logs={"keep": "failures"})

    def skips_the_report():  # A busy machine may not do it within two seconds.
        before = set(cluster.outbox.glob("claims/*"))
        cluster.wait_for_end(cluster.sbatch("echo all done"))
        cluster.settle()
        return set(cluster.outbox.glob("claims/*")) == before

    wait_until(skips_the_report, "a job that needs no report")
    assert not list(cluster.log_dir.iterdir()) and not cluster.markers()
    for script in (f"{CRASH}; true", f"{CRASH} 2>own.log; true", "srun --gpualert true", "exit 3"):
        cluster.only_mail(cluster.sbatch(script))


def test_all_can_be_tried_on_one_partition(make_cluster):
    cluster = make_cluster(conf=["PartitionName=main Nodes=ALL Default=YES",
                                 "PartitionName=trial Nodes=ALL"])
    cluster.configure(enable="all", enable_partitions=["trial"])
    cluster.srun("false")
    cluster.wait_for_end(cluster.sbatch("srun false"))
    cluster.settle()
    assert not cluster.log_dir.exists() and not cluster.outbox.exists()
    for job in cluster.sbatch("false", "-p", "trial"), cluster.srun("--gpualert", "false").job:
        cluster.only_mail(job)


def test_a_mistyped_key_sends_no_more_than_was_meant(cluster):
    if not cluster.has_cgroups:
        pytest.skip("needs nodes that see the test's home")
    cluster.write(".config/gpualert/config.yaml", "contents: metadata\n")
    mail = cluster.only_mail(cluster.sbatch("echo patient$((6 * 7)); exit 1", "--gpualert"))
    assert "patient42" not in mail.text and not mail.attachments
    assert "did you mean 'content'" in mail.text


def test_a_running_job_is_never_pruned(cluster):
    cluster.configure(logs={"max_age": "1s"})
    done = cluster.srun("--gpualert", "true").job
    cluster.only_mail(done)
    running = cluster.sbatch(WAIT, "--gpualert")
    cluster.wait_for_file("started")
    time.sleep(3)
    cluster.srun("--gpualert", "true")
    wait_until(lambda: not cluster.job_dirs(done), "the old job to be pruned")
    wait_until(lambda: not cluster.job_end_helpers(), "the pruning to end")
    assert (cluster.job_dirs(running)[0] / "logs/batch.log").exists()
