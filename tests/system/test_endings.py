"""Each way a job can end gives exactly one mail per attempt, with the right class."""
import json
import signal
import time

import pytest

from harness.cluster import wait_until
from harness.install import PYTHON, USER


def assert_reported(cluster, job, expected, timeout=30):
    """The job's only mail, which has the class and came within 10 s of the job's last step."""
    mail = cluster.only_mail(job, timeout=timeout)
    assert mail["X-GPUAlert-Class"] == expected, mail.text
    steps = [json.loads(path.read_text()) for path in cluster.job_dirs(job)[-1].glob("steps/*")]
    assert mail.time - max(step["end_time"] for step in steps) < 10
    assert cluster.report(job)["diagnosis"]["class"] == expected
    assert not cluster.markers()
    cluster.assert_nodes_healthy()
    return mail


ENDINGS = {
    "success": ("none", ["sh", "-c", "echo all done"], "all done"),
    "exception": ("traceback", [PYTHON, "-c", "{}['lr']"], "KeyError: 'lr'"),
    "segfault": ("segfault", [PYTHON, "-c", "import ctypes; ctypes.string_at(0)"], ""),
    "no command": ("launch", ["no-such-trainer"], "no-such-trainer"),
    "no reason": ("unknown", ["sh", "-c", "echo last words; exit 7"], "last words"),
    "oom kill": ("oom_killer", [PYTHON, "-c", "hog = b'x' * (1 << 30)"], "Detected 1 oom"),
}


@pytest.mark.parametrize("how", ["srun", "sbatch"])
@pytest.mark.parametrize("ending", ENDINGS)
def test_ending(cluster, ending, how):
    expected, command, logged = ENDINGS[ending]
    if ending == "oom kill" and not cluster.has_cgroups:
        pytest.skip("needs memory limits")
    if how == "srun":
        job = cluster.srun("--gpualert", "--mem=100M", "-N2", *command).job
    else:
        quoted = " ".join('"' + word + '"' for word in command)
        job = cluster.sbatch(f"#SBATCH --gpualert\n#SBATCH --mem=100M\n{quoted}", "-N2")
    mail = assert_reported(cluster, job, expected)
    assert mail.recipients == [f"{USER.pw_name}@example.org"]
    assert any(logged.encode() in log for log in mail.attachments.values())


def start_sleeper(cluster, *options):
    job = cluster.sbatch("srun sh -c 'echo working; touch started.$SLURM_RESTART_COUNT; sleep 600'",
                         "--gpualert", "-N2", *options)
    cluster.wait_for_file("started.")
    return job


def test_scancel(cluster):
    job = start_sleeper(cluster)
    cluster.run("scancel", job)
    mail = assert_reported(cluster, job, "cancelled")
    assert "CANCELLED" in mail["Subject"] and f"-j {job}` shows" in mail.text


def test_ctrl_c_in_srun(cluster):
    task = cluster.start("srun", "--gpualert", "--disable-status", "sh", "-c",
                         "touch started; exec sleep 600")
    cluster.wait_for_file("started")
    task.send_signal(signal.SIGINT)
    task.communicate(timeout=60)
    assert_reported(cluster, cluster.last_job(), "cancelled")


def test_a_cancelled_step_is_not_taken_for_an_oom_kill(cluster):
    job = start_sleeper(cluster)
    cluster.run("scancel", f"{job}.0")
    assert_reported(cluster, job, "cancelled")


def test_a_task_that_outlives_the_cancel_on_another_node_is_waited_for(make_cluster):
    cluster = make_cluster(conf=["KillWait=7"])
    cluster.write("stubborn", "#!/bin/bash\n[[ $SLURM_PROCID == 0 ]] && exec sleep 600\n"
                  "trap 'sleep 6; echo saved at last; exit' TERM\n"
                  "touch started; sleep 600 & wait\n", 0o755)
    job = cluster.sbatch("srun ./stubborn", "--gpualert", "-N2")
    cluster.wait_for_file("started")
    cluster.run("scancel", job)
    mail = assert_reported(cluster, job, "cancelled")
    assert "stop early" not in mail.text


@pytest.mark.slow
def test_time_limit(cluster):
    job = start_sleeper(cluster, "--time=1")
    cluster.run("scontrol", "update", f"JobId={job}", "EndTime=now+2")
    assert "--time" in assert_reported(cluster, job, "time_limit", timeout=150).text


@pytest.mark.parametrize("mode", ["CANCEL", "REQUEUE"])
def test_preemption(make_cluster, mode):
    cluster = make_cluster(conf=[
        "PreemptType=preempt/partition_prio", f"PreemptMode={mode}",
        "PartitionName=main Nodes=ALL Default=YES PriorityTier=1",
        "PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF"])
    job = start_sleeper(cluster, "--exclusive")
    cluster.sbatch("true", "-p", "urgent", "-N2", "--exclusive")
    assert_reported(cluster, job, "preempted")


@pytest.mark.needs_root
def test_a_requeue_gives_one_mail_and_one_directory_for_each_attempt(make_cluster):
    cluster = make_cluster(conf=["AuthInfo=socket={dir}/run/munge.socket,cred_expire=5"])
    job = cluster.sbatch("srun sh -c 'echo attempt ${SLURM_RESTART_COUNT:=0}; touch started; "
                         "[ $SLURM_RESTART_COUNT = 1 ] || sleep 600'", "--gpualert", "-N2")
    cluster.wait_for_file("started")
    cluster.run("scontrol", "requeue", job)
    cluster.mails(job)
    cluster.mails(job, count=2)
    cluster.settle()
    first, second = cluster.mails(job)
    assert [first["X-GPUAlert-Class"], second["X-GPUAlert-Class"]] == ["preempted", "none"]
    assert set(first["References"].split()) & set(second["References"].split())
    for attempt, directory in enumerate(cluster.job_dirs(job)):
        assert f"attempt {attempt}\n" in (directory / "logs/0.1.log").read_text()
        assert (directory / "report.json").exists()
    assert len(cluster.job_dirs(job)) == 2


def test_a_restart_count_inherited_from_the_submitting_job_is_not_this_jobs(cluster):
    job = cluster.sbatch("echo count $SLURM_RESTART_COUNT", "--gpualert",
                         "--export=ALL,SLURM_RESTART_COUNT=3")
    cluster.only_mail(job)
    directory, = cluster.job_dirs(job)
    assert directory.name.endswith("-r0")
    assert (cluster.work / f"slurm-{job}.out").read_text() == "count 3\n"


def test_a_reused_job_id_is_a_new_job(make_cluster):
    first = make_cluster(nodes=1)
    second = make_cluster(nodes=1, conf=[f"ClusterName={first.name}",
                                         f"FirstJobId={first.next_job}"])
    second.configure(log_dir=str(first.log_dir), outbox=str(first.outbox))
    job = first.srun("--gpualert", "true").job
    first.only_mail(job)
    submitted = int(time.time())
    wait_until(lambda: int(time.time()) > submitted, "the next second")
    assert second.srun("--gpualert", "no-such-trainer").job == job
    assert second.only_mail(job)["X-GPUAlert-Class"] == "launch"
    assert len(first.job_dirs(job)) == 2


def test_a_step_that_crashed_in_a_script_that_went_on_is_no_success(cluster):
    job = cluster.sbatch(f"srun {PYTHON} -c 'import timm_x'\necho Job complete.", "--gpualert")
    assert "timm_x" in assert_reported(cluster, job, "missing_module")["Subject"]


def test_a_heterogeneous_job_gets_one_mail_with_all_its_parts(cluster):
    result = cluster.srun("--gpualert", "true", ":", PYTHON, "-c", "1/0")
    leader = str(int(result.job) - 1)
    assert_reported(cluster, leader, "div_zero")
    assert len(cluster.relay.mails) == 1
