"""What earlier jobs say about a later one, and the commands for daily use."""
import csv
import io
import json
import re
import shutil

import pytest

from harness.cluster import wait_until
from harness.install import PYTHON, SOURCE, give_to_user

TRAIN = """import sys, time, torchlike
time.sleep(float(open("pause").read()))
def step():
    return torchlike.forward(float(sys.argv[2]))
print(step())
"""
SCRIPT = "#!/bin/bash\nsource env/bin/activate\npython train.py --lr {} --api-key {}\n"


class Project:
    """A checkout with a virtual environment, in which one package is called torch."""

    def __init__(self, cluster, name="project", pause=0):
        self.cluster, self.name = cluster, name
        self.write("train.py", TRAIN)
        self.write("pause", str(pause))
        self.write("notes.txt", "")
        self.write("model.py", "")
        self.run(PYTHON, "-m", "venv", "--without-pip", "env")
        self.packages, = (cluster.work / name).glob("env/lib/python*/site-packages")
        self.install("2.5.1", "lambda lr: 1 / (lr < 1)")
        self.run("git", "init", "-q")
        self.run("git", "add", "train.py", "notes.txt", "model.py")
        self.commit()

    def write(self, name, text, mode=0o644):
        return self.cluster.write(f"{self.name}/{name}", text, mode)

    def run(self, *command):
        result = self.cluster.run(*command, cwd=self.cluster.work / self.name)
        assert result.returncode == 0, result.stderr
        return result.stdout.strip()

    def commit(self):
        self.run("git", "-c", "user.name=t", "-c", "user.email=t@example.org", "commit", "-qam.")
        return self.run("git", "rev-parse", "HEAD")[:7]

    def install(self, version, forward):
        for old in self.packages.iterdir():
            shutil.rmtree(old) if old.is_dir() else old.unlink()
        folder = self.packages.relative_to(self.cluster.work / self.name)
        self.write(f"{folder}/torchlike.py", f"forward = {forward}\n")
        self.write(f"{folder}/torch-{version}.dist-info/METADATA",
                   f"Metadata-Version: 2.1\nName: torch\nVersion: {version}\n")

    def submit(self, *options, lr="1e-4", key="hunter2hunter2"):
        self.write("job.sh", SCRIPT.format(lr, key))
        job = self.run("sbatch", "--parsable", "--gpualert", "-w", "n1", *options, "job.sh")
        return job, self.cluster.only_mail(job)


@pytest.mark.parametrize("pause", [0, 2], ids=["fails at once", "seen running"])
def test_a_changed_package_commit_and_argument_are_named(cluster, pause):
    project = Project(cluster, pause=pause)
    before = project.run("git", "rev-parse", "HEAD")[:7]
    good, mail = project.submit()
    assert "Last worked" not in mail.text and before in mail.text

    project.install("2.6.0", "lambda lr: {}['weights_only']")
    first, mail = project.submit()
    assert re.search(rf"\nLast worked as {good}, (earlier today|yesterday). "
                     r"Since then: torch 2.5.1 -> 2.6.0\n", mail.text), mail.text
    project.write("train.py", "# It moves down a line.\n" + TRAIN)
    after = project.commit()
    second, mail = project.submit()
    assert f"torch 2.5.1 -> 2.6.0; commit {before} -> {after}\n" in mail.text
    project.write("notes.txt", "changed")
    project.write("model.py", "changed = True")
    third, mail = project.submit(lr="3e-4", key="correcthorsebattery")
    assert re.search(
        rf"\nThird time with this error \(also {first}, {second}\). Last worked as {good}, "
        rf"[a-z ]+. Since then: torch 2.5.1 -> 2.6.0; commit {before} -> {after}, with 2 files "
        r"modified; --lr 1e-4 -> 3e-4\n", mail.text), mail.text

    for directory in cluster.job_dirs(good):
        shutil.rmtree(directory)
    shown = cluster.gpualert("diff", third).stdout
    assert "torch 2.5.1 -> 2.6.0" in shown and "modified: model.py" in shown
    assert "torch" not in cluster.gpualert("diff", first, third).stdout
    kept = b"".join(path.read_bytes() for path in cluster.log_dir.glob(".history/*/*"))
    assert b"--api-key" in kept and b"hunter2" not in kept and b"correcthorse" not in kept


def test_other_bugs_and_other_projects_are_not_the_same(cluster):
    project = Project(cluster)
    project.submit()
    first, _ = project.submit(lr="2")
    _, mail = project.submit(lr="many")
    assert "with this error" not in mail.text and "--lr 1e-4 -> many" in mail.text
    _, mail = Project(cluster, "other").submit(lr="2")
    assert "with this error" not in mail.text and "Last worked" not in mail.text
    _, mail = project.submit("-w", "n2", lr="2")
    assert (f"Second time with this error (also {first}). It has happened on n1 and n2, so no one "
            "node is the cause.") in mail.text

    cluster.write(".config/gpualert/config.yaml", "content: metadata\n")
    _, mail = project.submit(lr="2")
    assert "Third time" in mail.text and "--lr" not in mail.text and "Commit" not in mail.text


def test_no_program_hook_or_filter_of_the_users_is_run(cluster):
    project = Project(cluster)
    spy = project.write("spy", f"#!/bin/sh\ntouch {cluster.work}/spied; cat\n", 0o755)
    project.write(".gitattributes", "* filter=spy\n")
    for key in "filter.spy.clean", "filter.spy.process", "core.fsmonitor", "diff.external":
        project.run("git", "config", key, spy)
    project.write(".git/hooks/post-index-change", spy.read_text(), 0o755)
    project.write("train.py", TRAIN.replace("step", "pets"))
    _, mail = project.submit()
    assert "with 1 file modified" in mail.text and not (cluster.work / "spied").exists()


def test_what_is_installed_while_a_job_runs_is_not_what_it_ran_with(cluster):
    project = Project(cluster, pause=4)
    project.write("job.sh", SCRIPT.format("1e-4", "x"))
    long = project.run("sbatch", "--parsable", "--gpualert", "job.sh")
    wait_until(lambda: "torch" in "".join(
        path.read_text() for path in cluster.log_dir.glob("*/inventory.json")), "the survey")
    project.install("2.6.0", "None")
    cluster.only_mail(long)
    project.write("pause", "0")
    assert "Since then: torch 2.5.1 -> 2.6.0" in project.submit()[1].text


def test_a_run_that_is_much_slower_than_its_last_says_so(cluster):
    project = Project(cluster)
    fast, _ = project.submit()
    project.write("pause", "9")
    assert re.search(rf"\d times as slow as its last run \({fast}, ", project.submit()[1].text)


@pytest.mark.slow
@pytest.mark.needs_root
def test_requeues_that_keep_failing_alike_are_pointed_out(make_cluster):
    cluster = make_cluster(conf=["AuthInfo=socket={dir}/run/munge.socket,cred_expire=5",
                                 "RequeueExit=1"])
    job = cluster.sbatch(f"{PYTHON} -c 1/0", "--gpualert", "--requeue")
    second = cluster.mails(job, count=2, timeout=120)[1]
    cluster.run("scancel", job)
    assert "1 earlier attempt of this job ended the same way" in second.text


def test_earlier_directories_are_taken_in_and_a_damaged_entry_costs_only_itself(cluster):
    project = Project(cluster)
    older, newer = project.submit()[0], project.submit()[0]
    shutil.rmtree(cluster.log_dir / ".history")
    failed, mail = project.submit(lr="2")
    assert f"Last worked as {newer}" in mail.text
    next(cluster.log_dir.glob(f".history/jobs/*-{newer}-*")).write_text('{"format": 1, "jo')
    _, mail = project.submit(lr="2")
    assert f"(also {failed}). Last worked as {older}" in mail.text
    assert "it is damaged" in cluster.gpualert("diff", newer, failed).stderr


def test_a_history_of_format_1_still_opens(gpualert, home):
    shutil.copytree(SOURCE / "tests/samples/history_v1", home / ".local/state/gpualert/.history")
    give_to_user(home / ".local/state/gpualert/.history")
    changes = json.loads(gpualert("diff", "--json").stdout)["changes"]
    assert [change["text"] for change in changes] == ["torch 2.5.1 -> 2.6.0"]


def test_a_failure_names_the_jobs_that_it_leaves_waiting(cluster):
    job = cluster.sbatch("until [ -e go ]; do sleep 0.1; done; exit 1", "--gpualert")
    direct = cluster.sbatch("touch ran", "-J", "eval", "-d", f"afterok:{job}")
    indirect = cluster.sbatch("true", "-J", "plot", "-d", f"afterany:{direct}")
    cluster.sbatch("true", "-J", "tidy", "--hold", "-d", f"afterany:{job}")
    cluster.write("go", "")
    text = cluster.only_mail(job).text
    assert f"Jobs {direct} (eval), {indirect} (plot) will not start" in text
    assert f"`scancel {direct} {indirect}`" in text
    assert cluster.run(*re.search("`(scontrol update .*?)`", text)[1].split()).returncode == 0
    cluster.wait_for_file("ran")


def test_a_sweep_is_one_table_best_first(cluster):
    cluster.write("train.py", "import sys\nlr = float(sys.argv[2])\n"
                              "for step in range(1, 4 if lr == 0.3 else 21):\n"
                              "    print(f'step {step} loss {abs(lr - 0.2) + 1 / step:.4f}')\n")
    job = cluster.sbatch(f"srun {PYTHON} train.py --lr 0.$SLURM_ARRAY_TASK_ID --epochs 2 "
                         "--tag \"=cmd|$SLURM_ARRAY_TASK_ID\" --out runs/$SLURM_JOB_ID",
                         "--gpualert", "--array=1-5")
    mail, = cluster.mails(job, "digest")
    assert mail["Subject"].endswith("4 succeeded, 1 stopped short") and "cid:" in mail.html
    assert "task 3 stopped at step 3" in mail.text
    table = mail.attachments["tasks.csv"].decode()
    assert list(csv.reader(io.StringIO(table)))[:2] == [
        ["task", "lr", "tag", "loss", "epoch", "step", "outcome"],
        ["2", "0.2", "'=cmd|2", "0.05", "", "20", "succeeded"]]
    for text in mail.text, cluster.gpualert("show", job).stdout:
        assert re.findall(r"^  (\d) +lr=0\.\1 ", text, re.M) == ["2", "1", "4", "5", "3"]
    assert cluster.gpualert("show", "--csv", job).stdout == table.replace("\r", "")


def test_list_fits_filters_and_shows_how_a_running_job_does(cluster):
    failed = cluster.srun("--gpualert", "-J", "a-name-that-is-far-too-long-to-fit", PYTHON, "-c",
                          "raise ValueError('a message that is too long for any terminal' * 3)").job
    cluster.only_mail(failed)
    running = cluster.sbatch("for i in 1 2 3 4; do echo step $i/10 loss 0.$((9 - i)); done\n"
                             "until [ -e go ]; do sleep 0.1; done", "--gpualert", "-J", "llama")

    def listed(*options):
        return cluster.gpualert("list", *options).stdout

    wait_until(lambda: re.search(r"RUNNING +40% done, loss 0.5, \d+s left", listed()), "progress")
    assert cluster.gpualert("show", "llama").stdout.startswith("RUNNING: 40% done, loss 0.5")
    for columns in 80, 50:
        narrow = cluster.run("gpualert", "list", "--config", cluster.config,
                             env={**cluster.env, "COLUMNS": str(columns)}).stdout
        assert max(map(len, narrow.splitlines())) <= columns and "ValueError" in narrow
    for options, jobs in [(["--failed"], [failed]), (["--name", "LLA*"], [running]),
                          (["--since", "1h"], [failed, running]),
                          (["--since", "2999-01-01"], [running])]:
        assert re.findall(r"^\d+", listed(*options), re.M) == jobs
    assert cluster.gpualert("logs", "llama", "--tail", "2").stdout == (
        "step 3/10 loss 0.6\nstep 4/10 loss 0.5\n")


def test_logs_takes_torchruns_global_rank(cluster):
    cluster.write("torchrun", "#!/bin/bash\nfor i in 0 1; do\n"
                  "echo \"[default$i]:I am $((2 * SLURM_PROCID + i))\"; done\n", 0o755)
    job = cluster.srun("--gpualert", "-N2", "./torchrun", "--nproc-per-node=2").job
    cluster.only_mail(job)
    for option, ranks in [("--rank=1", ["1"]), ("--rank=2", ["2"]), ("--task=1", ["2", "3"])]:
        assert re.findall(r"I am (\d)", cluster.gpualert("logs", job, option).stdout) == ranks


def test_stall_after_can_be_set_for_one_job(cluster):
    job = cluster.sbatch("echo step 1; sleep 600", "--gpualert-stall-after=3s")
    cluster.mails(job, "stall")
    assert "not a duration" in cluster.run("srun", "--gpualert-stall-after=soon", "true").stderr
