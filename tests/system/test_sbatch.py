"""gpualert sbatch, watch and explain, on a Slurm that has no plugin."""
import contextlib
import csv
import io
import json
import os
import shutil

import pytest

from harness.accounting import accounting
from harness.cluster import wait_until
from harness.install import PYTHON
from harness.researcher import Researcher

CRASH = f"{PYTHON} -c \"{{}}['lr']\""
WAIT = "touch started.$SLURM_JOB_ID; until [ -e go ]; do sleep 0.1; done"
TRAIN = """import sys
lr = float(sys.argv[2])
for step in range(1, 11):
    print(f"step {step}/10 loss {lr + 1 / step:.4f}")
    if lr == 7 and step == 3:
        raise ZeroDivisionError("division by zero")
"""


@pytest.fixture
def user(make_cluster):
    return Researcher(make_cluster(plugin=False))


@pytest.mark.slow
def test_each_ending_gives_one_full_report(make_cluster):
    user = Researcher(cluster := make_cluster(plugin=False, cpus=8))
    scripts = {"none": "echo a,b > results.csv; echo all done", "traceback": CRASH,
               "killed": "kill -KILL $$", "time_limit": WAIT, "cancelled": WAIT,
               "oom_killer": f"{PYTHON} -c \"hog = b'x' * (1 << 30)\""}
    if not cluster.has_cgroups:
        del scripts["oom_killer"]
    jobs = {name: user.sbatch(script, "--mem=100M", "-J", name) for name, script in scripts.items()}
    jobs["never"] = user.sbatch("true", "--hold")
    cluster.wait_for_file(f"started.{jobs['cancelled']}")
    cluster.wait_for_file(f"started.{jobs['time_limit']}")
    assert not [pid for pid in user.processes()
                if b"SLURM_JOB_ID" not in open(f"/proc/{pid}/environ", "rb").read()]
    cluster.run("scancel", jobs["cancelled"], jobs["never"])
    cluster.admin("scontrol", "update", f"JobId={jobs['time_limit']}", "EndTime=now+2")

    cluster.mails(jobs["time_limit"], timeout=150)
    mails = {name: user.only_mail(job) for name, job in jobs.items()}
    expected = {**{name: name for name in jobs}, "killed": "oom_killer", "never": "cancelled"}
    assert {name: mail["X-GPUAlert-Class"] for name, mail in mails.items()} == expected
    assert len(cluster.relay.mails) == len(jobs) and not user.orders()
    assert mails["none"].recipients == ["me@lab.org"] and "results.csv" in mails["none"].attachments
    assert b"KeyError: 'lr'" in mails["traceback"].attachments[f"slurm-{jobs['traceback']}.out.txt"]
    assert "exit code 137" in mails["killed"].text and "--time" in mails["time_limit"].text
    assert "all done" in user.run("logs", jobs["none"]).stdout
    assert user.run("list").stdout.count(" sent") == len(jobs)


@pytest.mark.needs_root
def test_a_dead_node(make_cluster):
    user = Researcher(cluster := make_cluster(plugin=False))
    job = user.sbatch(WAIT, "-w", "n2", "--no-requeue")
    cluster.wait_for_file(f"started.{job}")
    cluster.kill_node("n2")
    cluster.admin("scontrol", "update", "NodeName=n2", "State=DOWN", "Reason=dead")
    mail = user.only_mail(job)
    assert mail["X-GPUAlert-Class"] == "node_failure" and "n2" in mail.text.split("\n")[0]


def test_an_array_gives_one_digest(user):
    user.cluster.write("train.py", TRAIN)
    job = user.sbatch(f"{PYTHON} train.py --lr $SLURM_ARRAY_TASK_ID", "--array=1-20",
                      "-o", "task-%a.out")
    mail = user.only_mail(job, "digest")
    assert user.cluster.relay.mails == [mail] and "1 failed, 19 succeeded" in mail["Subject"]
    assert "--array=7" in mail.text and "division by zero" in mail.text
    rows = list(csv.DictReader(io.StringIO(mail.attachments["tasks.csv"].decode())))
    assert [row["lr"] for row in rows] == [str(task) for task in range(1, 21)]
    row, = user.run("list").stdout.splitlines()[1:]
    assert row.startswith(f"{job}_*") and "1 failed, 19 ok" in row
    assert "ZeroDivisionError" in user.run("show", f"{job}_7").stdout


def test_it_prints_and_exits_as_sbatch_does_and_leaves_the_script_alone(user):
    cluster = user.cluster
    script = cluster.write("job.sh", '#!/bin/bash\n#SBATCH -J mine\necho "$@" > seen; exit 3\n')
    waited = user.run("sbatch", "--wait", "-t", "5", "--to=you@lab.org", "job.sh", "--to", "x")
    job = waited.stdout.split()[-1]
    assert (waited.returncode, waited.stdout, waited.stderr) == (
        3, f"Submitted batch job {job}\n", "")
    assert (cluster.work / "seen").read_text() == "--to x\n"
    assert cluster.admin("scontrol", "write", "batch_script", job, "-") == script.read_text()
    mail = user.only_mail(job)
    assert mail.recipients == ["you@lab.org"] and "FAILED mine" in mail["Subject"]

    for arguments in (["-p", "nowhere", "job.sh"], ["missing.sh"], ["--no-such-option"]):
        ours, theirs = user.run("sbatch", *arguments), cluster.run("sbatch", *arguments)
        assert (ours.returncode, ours.stdout, ours.stderr) == (
            theirs.returncode, theirs.stdout, theirs.stderr)
    assert user.run("sbatch", "-Q", "job.sh").stdout == ""
    cluster.relay.wait_for(2, lambda mail: True)


def test_the_reporting_job_has_no_gpu_and_is_on_the_jobs_account(make_cluster):
    user = Researcher(cluster := make_cluster(plugin=False, gpus=2))
    job = user.run("sbatch", "--parsable", "--hold", "-A", "lab", "--wrap", "true",
                   env={"SBATCH_GRES": "gpu:2", "SBATCH_EXCLUSIVE": "exclusive"}).stdout.strip()
    assert "gpu" in cluster.admin("squeue", "-h", "-j", job, "-o", "%b")
    assert cluster.admin("squeue", "-h", "-n", f"gpualert:{job}", "-o", "%a %b %C %E").split() == [
        "lab", "N/A", "1", f"afterany:{job}(unfulfilled)"]
    assert "PENDING" in user.run("list").stdout


def test_with_the_plugin_it_only_adds_the_flag(cluster):
    result = cluster.run("gpualert", "sbatch", "--parsable", "--to", "you@lab.org", "--wrap", CRASH)
    job = result.stdout.strip()
    assert cluster.only_mail(job).recipients == ["you@lab.org"] and cluster.last_job() == job


def test_a_refused_reporting_job_costs_neither_the_job_nor_its_report(user):
    user.configure(report_job="--partition=nowhere")
    result = user.run("sbatch", "--parsable", "--wrap", CRASH)
    assert result.returncode == 0 and "report_job: --partition=" in result.stderr
    assert "FAULT report job" in user.run("doctor").stdout
    user.settle()
    assert not user.cluster.relay.mails
    user.run("list")
    assert user.only_mail(result.stdout.strip())["X-GPUAlert-Class"] == "traceback"


def test_the_jobs_own_partition_is_tried_where_there_is_no_default(make_cluster):
    user = Researcher(make_cluster(plugin=False, conf=["PartitionName=main Nodes=ALL"]))
    assert user.only_mail(user.sbatch("true", "-p", "main"))["X-GPUAlert-Class"] == "none"


def test_a_later_jobs_log_is_not_taken_for_an_earlier_ones(user):
    script = f"{PYTHON} -c \"$CODE\" > train.log 2>&1; echo finished"
    user.configure(report_job="none")
    first = user.sbatch(script, "--export=ALL,CODE=pass")
    second = user.sbatch(f"sleep 1; {script}", "--export=ALL,CODE=1/0", "-d", f"afterok:{first}")
    user.settle()
    user.run("flush")
    assert user.only_mail(first)["X-GPUAlert-Class"] == "none"
    assert user.only_mail(second)["X-GPUAlert-Class"] == "div_zero"


def test_where_nodes_reach_no_relay_slurm_mails_the_verdict_and_the_report_waits(make_cluster):
    cluster = make_cluster(plugin=False, conf=["MailProg={dir}/../mail"])
    (cluster.top / "mail").write_text(f'#!/bin/sh\necho "$@" >> {cluster.top}/slurms-mail\n')
    (cluster.top / "mail").chmod(0o755)
    user = Researcher(cluster)
    cluster.relay.stop()
    cluster.write("train.py", "import os\nassert os.environ['SLURM_PROCID'] == '0', 'private'\n")
    job = user.sbatch(f"srun -l {PYTHON} train.py", "-N2", "-J", "private")
    user.settle()
    told = wait_until(lambda: (cluster.top / "slurms-mail").exists()
                      and (cluster.top / "slurms-mail").read_text(), "Slurm's mail")
    assert f"Name=gpualert:{job}:FAILED:assertion:rank1:n2 " in told
    assert told.endswith(" me@lab.org\n") and told.count("\n") == 1 and "private" not in told

    cluster.relay.start()
    user.run("list")
    assert "AssertionError: private" in user.only_mail(job).text
    user.only_mail(user.sbatch("true"))
    assert (cluster.top / "slurms-mail").read_text() == told


def test_init_and_doctor_ask_for_nothing_that_only_an_admin_can_do(user):
    if shutil.which("sendmail", path="/usr/sbin:/usr/lib"):
        pytest.skip("this machine has a sendmail, which must not be used")
    os.unlink(user.cluster.work / ".config/gpualert/config.yaml")
    asked = user.run("init", input="me@lab.org\n\n")
    assert asked.returncode == 0 and "Slurm's own mail" in asked.stdout
    checked = user.run("doctor")
    assert checked.returncode == 0 and "Slurm's own mail" in checked.stdout, checked.stdout
    assert not [word for word in ["root", "plugstack", "site", "admin"] if word in checked.stdout]
    user.configure()
    followed = user.run("doctor", "--job")
    assert followed.returncode == 0 and "ok    mail" in followed.stdout, followed.stdout


def test_watch_takes_an_array_and_can_leave_a_job(user):
    cluster = user.cluster
    array = cluster.sbatch("sleep 1; exit $((SLURM_ARRAY_TASK_ID == 2))", "--array=1-3")
    assert "1 failed, 2 succeeded" in user.run("watch", array).stdout
    job = cluster.sbatch(f"{WAIT}; {CRASH}")
    assert f"will report on job {job}" in user.run("watch", "--detach", job).stdout
    cluster.write("go", "")
    assert user.only_mail(job)["X-GPUAlert-Class"] == "traceback"
    assert len(cluster.mails(array, "digest")) == 1 and len(cluster.relay.mails) == 2


def explained(user, job):
    result = user.run("explain", "--json", job)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)["class"], result.stderr


def test_explain_takes_any_jobs_id(user):
    cluster = user.cluster
    job = cluster.sbatch(CRASH, "-o", "odd name.txt")
    array = cluster.sbatch(f"[ $SLURM_ARRAY_TASK_ID != 2 ] || {CRASH}", "--array=1-3")
    user.settle()
    assert explained(user, job) == ("traceback", "")
    assert explained(user, f"{array}_1")[0] == "none"
    assert explained(user, array) == (
        "traceback", f"gpualert: job {array} is an array; this is its task {array}_2\n")

    for name in "slurm-12.out", "slurm-7_2.out", "run2.log", "slurm-2_1.out":
        cluster.write(name, "MemoryError\n")
    assert "no output file here" in user.run("explain", "2").stderr
    cluster.write("slurm-2.out", "ZeroDivisionError: division by zero\n")
    cluster.write("logs/train-4812.err", "ZeroDivisionError: division by zero\n")
    assert explained(user, "2") == (
        "div_zero", "gpualert: Slurm knows no job 2, so this is from slurm-2.out alone\n")
    assert explained(user, "4812")[0] == "div_zero"


@pytest.mark.slow
@pytest.mark.parametrize("has_accounts", [True, False], ids=["sacct", "no accounts"])
def test_jobs_that_the_controller_has_forgotten(make_cluster, has_accounts):
    user = Researcher(cluster := make_cluster(plugin=False, conf=["MinJobAge=2"]))
    user.configure(report_job="--hold")
    with accounting(cluster) if has_accounts else contextlib.nullcontext():
        plain = cluster.sbatch("echo working; kill -SEGV $$")
        job = user.sbatch("echo working; exit 7", "-o", "%x-%j.log", "-J", "late")
        array = user.sbatch(f"[ $SLURM_ARRAY_TASK_ID != 2 ] || {CRASH}", "--array=1-3")
        wait_until(lambda: set(cluster.admin("squeue", "-h", "-t", "all", "-o", "%j").split())
                   == {f"gpualert:{job}", f"gpualert:{array}"}, "Slurm to forget the jobs", 150)
        assert explained(user, plain)[0] == ("segfault" if has_accounts else "unknown")
        cluster.admin("scontrol", "release", ",".join(
            cluster.admin("squeue", "-h", "-o", "%A").split()))
        mail, digest = user.only_mail(job), user.only_mail(array, "digest")
    assert b"working" in mail.attachments[f"late-{job}.log.txt"]
    if has_accounts:
        assert "FAILED, exit code 7" in mail.text and "1 failed, 2 succeeded" in digest["Subject"]
    else:
        assert "ENDED" in mail["Subject"]
        assert digest["Subject"].endswith("1 failed, 2 with an unknown outcome")


def test_a_part_that_is_missing_is_named(user):
    os.unlink(user.folder / "libexec/gpualert/gpualert-tools")
    ran = user.run("run", "--", "echo", "hello")
    assert (ran.returncode, ran.stdout) == (0, "hello\n")
    for result in ran, user.run("sbatch", "--wrap", "true"):
        assert "gpualert-tools" in result.stderr and "lacks a part" in result.stderr
