"""gpualert run inside a Slurm job."""
import re

import pytest

from harness.cluster import wait_until
from harness.install import PYTHON
from harness.researcher import Researcher

RANKS = f"{PYTHON} ranks.py"
# The report is made in the job's memory, and under ASan that takes hundreds of megabytes.
ROOM = "DefMemPerCPU=512"


@pytest.fixture
def user(make_cluster):
    user = Researcher(make_cluster(plugin=False, conf=[ROOM]))
    user.cluster.write("ranks.py", "import os, sys\nprint('rank', os.environ['SLURM_PROCID'])\n"
                                   "1 / (os.environ['SLURM_PROCID'] not in sys.argv)\n")
    return user


def test_it_knows_its_job_and_has_reported_before_that_ends(user):
    cluster = user.cluster
    job = cluster.sbatch(f"gpualert run -- {RANKS} 0", "-J", "llama", "--time=90")
    mail = user.only_mail(job)
    assert re.match(rf"\[gpualert\] FAILED llama \({job}\) after \ds: division", mail["Subject"])
    assert "of 1h30m allowed" in mail.text and cluster.state(job) == "FAILED"
    assert cluster.admin("squeue", "-h", "-t", "all", "-n", f"gpualert:{job}", "-o", "%T") == (
        "CANCELLED\n")
    assert "rank 0\n" in (cluster.work / f"slurm-{job}.out").read_text() and not user.orders()


@pytest.mark.parametrize("line, expected", [
    (f"gpualert run -- srun {RANKS} 2", "div_zero"),
    (f"srun gpualert run -- {RANKS}", "none"),
    (f"srun gpualert run -- {RANKS} 3", "div_zero"),
    (f"srun -K gpualert run -- {RANKS} 1 2", "div_zero"),
    (f"gpualert run -- srun gpualert run -- {RANKS} 3", "div_zero"),
], ids=["around", "under", "one rank fails", "kill on bad exit", "both"])
def test_with_srun_a_job_gets_one_mail(user, line, expected):
    job = user.cluster.sbatch(line, "-N2", "-n4", "--ntasks-per-node=2")
    mail = user.only_mail(job)
    assert mail["X-GPUAlert-Class"] == expected and user.cluster.relay.mails == [mail]
    if line.startswith("srun") and line.endswith("3"):
        assert "on rank 3 (node n2)" in mail.text


def test_commands_side_by_side_each_get_their_own_verdict(user):
    job = user.cluster.sbatch(f"gpualert run --name bad -- {RANKS} 0 &\n"
                              "gpualert run --name good -- sleep 1; wait")
    user.cluster.mails(job, count=2)
    user.settle()
    assert sorted(mail["Subject"].split()[1:3] for mail in user.cluster.relay.mails) == [
        ["COMPLETED", "good"], ["FAILED", "bad"]]


@pytest.mark.slow
def test_a_job_that_slurm_ends_is_reported_however_its_command_takes_that(make_cluster):
    user = Researcher(cluster := make_cluster(plugin=False, cpus=8, conf=[ROOM]))
    work = "touch started.$SLURM_JOB_ID; sleep 600 & wait"
    lines = [f"gpualert run -- sh -c '{work}'; echo never",  # The shell's end kills all at once.
             f"exec gpualert run -- sh -c 'trap exit\\ 0 TERM; {work}'",
             f"srun gpualert run -- sh -c 'trap \"\" TERM; {work}'"]
    jobs = {cluster.sbatch(line): ending for line in lines
            for ending in ["cancelled", "time_limit"]}
    for job, ending in jobs.items():
        cluster.wait_for_file(f"started.{job}")
        wait_until(lambda: cluster.admin("squeue", "-h", "-n", f"gpualert:{job}"), "its insurance")
        cluster.admin(*(["scancel", job] if ending == "cancelled" else
                        ["scontrol", "update", f"JobId={job}", "EndTime=now+2"]))
    user.settle(150)
    assert {job: user.only_mail(job)["X-GPUAlert-Class"] for job in jobs} == jobs


def test_a_relay_that_hangs_holds_the_job_up_for_seconds_and_loses_nothing(user):
    user.cluster.relay.hanging = True
    job = user.cluster.sbatch("gpualert run -- true")
    user.cluster.wait_for_end(job, timeout=19)  # The relay itself gets 20 s.
    user.cluster.relay.behave()
    assert user.cluster.state(job) == "COMPLETED"
    user.settle()
    user.run("list")
    user.only_mail(job)


def test_an_array_gets_its_first_failure_and_a_digest(user):
    # They start in different seconds, and the first is left to its reporting job.
    job = user.cluster.sbatch(
        "gpualert run -- sh -c 'sleep $((SLURM_ARRAY_TASK_ID == 1 ? 600 : 1)); "
        "test $SLURM_ARRAY_TASK_ID -lt 3'", "--array=1-4%1")
    wait_until(lambda: "gpualert:" in user.cluster.admin("squeue", "-h", "-o", "%j"), "insurance")
    user.cluster.admin("scancel", "--batch", "--signal=KILL", f"{job}_1")
    subject = user.only_mail(job, "digest")["Subject"]
    assert "1 succeeded" in subject and "without a result" not in subject, subject
    assert len(user.cluster.relay.mails) == 2


@pytest.mark.parametrize("launch", ["gpualert run --stall-after 3s -- srun",
                                    "srun gpualert run --stall-after 3s --"],
                         ids=["around", "under"])
def test_live_alerts_and_stacks_work_on_its_node(user, launch):
    cluster = user.cluster
    cluster.write("train.py", "import time\nprint('step 1', flush=True)\ntime.sleep(600)\n")
    job = user.sbatch(f"{launch} {PYTHON} train.py", "-N1", "-n2")
    assert "train.py:3" in cluster.mails(job, "stall")[0].text
    assert "Ranks 0-1 on n1: at train.py:3" in user.run("stacks", job).stdout
    cluster.run("scancel", job)
    assert user.only_mail(job)["X-GPUAlert-Class"] == "cancelled"


def test_in_a_job_of_gpualert_sbatch_there_is_one_mail(user):
    job = user.sbatch(f"srun gpualert run -- {RANKS} 1", "-N2")
    assert "on rank 1 (node n2)" in user.only_mail(job).text
    assert len(user.run("list").stdout.splitlines()) == 2


@pytest.mark.parametrize("options, enable, inner", [
    (["--gpualert"], "opt-in", ""), ([], "all", ""), ([], "opt-in", "srun --gpualert")],
    ids=["flag", "enable all", "flagged step"])
def test_beside_the_plugin_there_is_one_mail(cluster, options, enable, inner):
    cluster.configure(enable=enable)
    job = cluster.sbatch(f"gpualert run --config {cluster.config} --to you@lab.org -- {inner} true",
                         "--mem=1G", *options)
    mail = cluster.only_mail(job)
    wait_until(lambda: not cluster.admin("squeue", "-h"), "the queue to empty")
    assert cluster.relay.mails == [mail] and (inner or mail.recipients == ["you@lab.org"])
