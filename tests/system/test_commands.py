"""list, show, logs and watch, on jobs of a real Slurm."""
import json
import shutil

import pytest

from harness.cluster import wait_until
from harness.install import PYTHON, SOURCE

NOISY = (r"import os; rank = os.environ['SLURM_PROCID']; "
         r"print('\x1b]0;owned\x07\x1b[31mrank', rank, '\x1b[0m', flush=True); assert rank != '1'")


def test_a_job_can_be_listed_shown_and_read(cluster):
    job = cluster.srun("--gpualert", "-N2", "-J", "evil\x1b[2Jname", PYTHON, "-c", NOISY).job
    cluster.only_mail(job)
    printed = {command: cluster.gpualert(*command.split(),
                                         *([job] if command != "list" else [])).stdout
               for command in ["list", "show", "show --json", "show --html", "logs", "logs --json",
                               "logs --rank 1"]}
    assert not [command for command, text in printed.items() if "\x1b" in text or "\a" in text]

    row, = [line for line in printed["list"].splitlines() if line.startswith(job)]
    assert all(word in row for word in ["evilname", "FAILED", "on rank 1", "sent"])
    listed, = [entry for entry in json.loads(cluster.gpualert("list", "--json").stdout)
               if entry["id"] == job]
    assert (listed["class"], listed["mail"]["state"]) == ("assertion", "sent")
    assert "AssertionError" in printed["show"] and "Mail: sent" in printed["show"]
    assert json.loads(printed["show --json"])["diagnosis"]["rank"] == 1
    assert "<html" in printed["show --html"]
    assert "rank 0 \n" in printed["logs"] and "rank 1 \n" in printed["logs"]
    assert "rank 0 " not in printed["logs --rank 1"] and "rank 1 \n" in printed["logs --rank 1"]
    assert [(log["rank"], log["node"]) for log in json.loads(printed["logs --json"])] == [
        (0, "n1"), (1, "n2")]
    assert "no log of rank 9" in cluster.gpualert("logs", "--rank", "9", job).stderr
    assert "no job 1 in" in cluster.gpualert("show", "1").stderr


def test_logs_follows_a_running_job_to_its_end(cluster):
    job = cluster.sbatch("echo first; until [ -e go ]; do sleep 0.1; done; echo last", "--gpualert")
    wait_until(lambda: "first" in cluster.gpualert("logs", job).stdout, "the first line")
    assert "no report yet" in cluster.gpualert("show", "--json", job).stderr
    assert cluster.gpualert("show", job).stdout.startswith("RUNNING")
    follower = cluster.start("gpualert", "logs", "-f", "--config", cluster.config, job)
    assert follower.stdout.readline().startswith(b"[gpualert] job")
    cluster.write("go", "")
    assert follower.stdout.read() == b"first\nlast\n" and follower.wait(60) == 0


def test_without_any_mail_server_the_report_stays_on_disk(cluster):
    if shutil.which("sendmail", path="/usr/sbin:/usr/lib:/usr/bin"):
        pytest.skip("this machine has a sendmail, which must not be used")
    cluster.configure(mail=None)
    job = cluster.srun("--gpualert", "false").job
    cluster.report(job)
    cluster.settle()
    row, = [line for line in cluster.gpualert("list").stdout.splitlines() if line.startswith(job)]
    assert "on disk" in row


@pytest.mark.parametrize("options, task", [([], ""), (["-o", "out-%x.%5j", "-e", "err.%u"], ""),
                                           (["--array=3"], "_3")], ids=["plain", "patterns",
                                                                        "task"])
def test_watch_reports_on_a_job_without_the_flag(cluster, options, task):
    job = cluster.sbatch(f"touch started; sleep 1; echo a,b > results.csv; "
                         f"{PYTHON} -c 'open(\"/no/data\")'",
                         *options) + task
    cluster.wait_for_file("started")
    result = cluster.gpualert("watch", "--to", "me@lab.org", job)
    assert result.returncode == 0 and "Mail: sent" in result.stdout, result.stderr
    mail, = cluster.mails(job)
    assert mail["X-GPUAlert-Class"] == "file_not_found" and "results.csv" in mail.attachments
    assert "FileNotFoundError" in cluster.gpualert("logs", job).stdout
    assert "[file_not_found]" in cluster.gpualert("explain", job).stdout


def test_watch_does_not_spoil_the_report_of_a_job_with_the_flag(cluster):
    job = cluster.sbatch("srun false", "--gpualert")
    cluster.only_mail(job)
    cluster.settle()
    report, = cluster.log_dir.glob(f"*-{job}-*/report.json")
    assert cluster.gpualert("watch", "--dry-run", job).returncode == 0
    assert [step["step"] for step in json.loads(report.read_text())["steps"]] == ["batch", "0"]


def test_watch_says_why_it_cannot(cluster):
    assert "Slurm knows no job 5" in cluster.gpualert("watch", "5").stderr
    assert "not a batch job" in cluster.gpualert("watch", cluster.srun("true").job).stderr


def test_a_job_directory_of_format_1_still_opens(gpualert, home):
    shutil.copytree(SOURCE / "tests/samples/job_directory_v1", home / ".local/state/gpualert")
    listed, = [job for job in json.loads(gpualert("list", "--json").stdout) if job["id"] == "4812"]
    assert (listed["name"], listed["class"]) == ("train", "traceback")
    assert "KeyError: 'lr'" in gpualert("show", "4812").stdout
    assert "KeyError: 'lr'" in gpualert("logs", "4812", "--rank", "1").stdout
    assert json.loads(gpualert("explain", "--json", "4812").stdout)["rank"] == 1


def test_logs_goes_on_after_megabytes_with_nothing_to_print(gpualert, home):
    shutil.copytree(SOURCE / "tests/samples/job_directory_v1", home / ".local/state/gpualert")
    log, = home.glob(".local/state/gpualert/*/logs/0.0.log")
    log.write_bytes(b"first\n" + bytes(3 << 20) + b"last\n")
    assert gpualert("logs", "4812", "--rank", "0").stdout == "first\nlast\n"


def test_help_version_and_a_misspelt_command(gpualert):
    assert gpualert("--version").stdout.startswith("gpualert 1.")
    commands = "explain sbatch run list show diff logs watch init rules doctor flush stats"
    for command in commands.split():
        assert f"  {command} " in gpualert("--help").stdout
        assert "Examples:" in gpualert(command, "--help").stdout
    assert "did you mean 'list'?" in gpualert("lsit").stderr
