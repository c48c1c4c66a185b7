"""Each way for a job to end under cgroup v2, and the systemd units."""
import json
import subprocess
from pathlib import Path

import pytest

from harness.cluster import wait_until
from node import HOME, PATIENCE, as_ann, configure, helpers, only_mail, run


def start_job(how, ending):
    options = ["--gpualert", "--mem=200M"]
    command = (["srun", *options, "./task", ending] if how == "srun"
               else ["sbatch", *options, "--wrap", f"exec ./task {ending}"])

    def jobs():
        return set(run("squeue", "-h", "-t", "all", "-o", "%A").split())

    before = jobs()
    client = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **as_ann())
    job, = wait_until(lambda: jobs() - before, "the job", PATIENCE)
    return job, client


@pytest.mark.parametrize("how", ["srun", "sbatch"])
@pytest.mark.parametrize("ending, exit_code, subject", [
    ("exit", 0, "COMPLETED"), ("kill", 137, "FAILED"), ("oom", 137, "killed for using too much"),
    ("wait", 143, "CANCELLED")], ids=["exit", "kill", "oom", "scancel"])
def test_ending(relay, how, ending, exit_code, subject):
    job, client = start_job(how, ending)
    if ending == "wait":
        wait_until((HOME / f"started.{job}").exists, "the task", PATIENCE)
        cgroups = {Path(f"/proc/{pid}/cgroup").read_text().strip() for pid in helpers()}
        assert {cgroup.rsplit("/", 1)[1] for cgroup in cgroups} == {"system"}
        run("scancel", job, **as_ann())
    client.communicate(timeout=PATIENCE)

    mail = only_mail(relay, job)
    directory, = HOME.glob(f".local/state/gpualert/vm-{job}-*")
    step, = [json.loads(path.read_text()) for path in directory.glob("steps/*")]
    log = (directory / "logs" / step["logs"][0]["file"]).read_text()
    print(mail["Subject"], step, log[-30:], sep="\n")
    assert "".join(f"line {number}\n" for number in range(1, 2001)) in log
    assert subject in mail["Subject"]
    assert step["tasks"][0]["exit_code"] == exit_code and step["cpu_seconds"] > 0
    assert step["oom_kills"] == (ending == "oom") == step["tasks"][0]["oom_killed"]
    least, most = (190, 201) if ending == "oom" else (40, 100)
    assert least <= step["peak_memory"] >> 20 <= most
    assert not list(Path("/sys/fs/cgroup/system.slice").glob("*slurmstepd.scope/job_*"))


def test_doctor_finds_no_fault(relay):
    run("systemctl", "start", "gpualert-flush.timer", "gpualert-recover.timer")
    output = run("gpualert", "doctor")
    print(output)
    assert "gpualert-flush.timer is active" in output
    run("systemctl", "stop", "gpualert-flush.timer", "gpualert-recover.timer")
    run("systemctl", "start", "gpualert-recover.service")


def test_the_timer_sends_through_a_setuid_sendmail_in_its_sandbox(relay):
    configure("sendmail:/nowhere")
    run("srun", "--gpualert=ann@localhost", "true", **as_ann())
    wait_until(lambda: list(Path("/var/spool/gpualert/retries").iterdir()), "a failure", PATIENCE)
    configure("sendmail:/usr/sbin/sendmail")
    run("systemctl", "start", "gpualert-flush.timer")
    mailbox = Path("/var/mail/ann")
    wait_until(lambda: mailbox.exists() and "X-GPUAlert-Job" in mailbox.read_text(), "Exim", 300)
