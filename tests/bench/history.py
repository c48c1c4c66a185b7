"""`list`, a report's look-up and the way to its mail, for a user with many jobs and packages.

    history.py [JOBS]

One real job's directory and history entry are copied 20,000 times. The look-up is timed as
`gpualert diff`, which lists the history and loads entries as a report does.
"""
import contextlib
import os
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "system"))
from harness.cluster import Cluster  # noqa: E402
from harness.install import PYTHON, Install, give_to_user  # noqa: E402


def median_seconds(run, times=9):
    def once():
        start = time.perf_counter()
        assert run().returncode == 0
        return time.perf_counter() - start
    return statistics.median(once() for _ in range(times))


def end_to_mail(cluster):
    def once():
        job = cluster.sbatch("env/bin/python train.py; date +%s.%N > ended; exit 1", "--gpualert")
        return cluster.only_mail(job).time - float((cluster.work / "ended").read_text())
    return statistics.median(once() for _ in range(5))


def multiply(cluster, job, count):
    directory, = cluster.job_dirs(job)
    entry, = cluster.log_dir.glob(f".history/jobs/{directory.name},*")
    _, ended, _, rest = entry.name.split(",", 3)
    for number in range(count):
        name = f"{cluster.name}-{number}-{time.strftime('%Y%m%dT%H%M%S', time.gmtime(number))}-r0"
        (cluster.log_dir / name).mkdir()
        give_to_user(cluster.log_dir / name)
        for file in "job.json", "report.json", "delivery.json":
            os.link(directory / file, cluster.log_dir / name / file)
        os.link(entry, entry.with_name(f"{name},{int(ended) - count + number},{number},{rest}"))


def main(count):
    with contextlib.ExitStack() as stack:
        install = Install(stack.enter_context(tempfile.TemporaryDirectory(dir="/tmp")))
        install.install()
        cluster = stack.enter_context(contextlib.closing(Cluster(install, nodes=1)))
        cluster.run(PYTHON, "-m", "venv", "--without-pip", "env")
        site, = cluster.work.glob("env/lib/*/site-packages")
        for number in range(500):
            cluster.write(site.relative_to(cluster.work) / f"p{number}-1.0.dist-info/METADATA",
                          f"Name: p{number}\nVersion: 1.0\n")
        cluster.write("train.py", "")
        cluster.only_mail(good := cluster.sbatch("env/bin/python train.py", "--gpualert"))
        cluster.write("train.py", "1 / 0\n")
        print(f"end to mail, 500 packages: {end_to_mail(cluster):.2f} s")
        multiply(cluster, good, count)
        for command in ["list"], ["list", "--failed"], ["diff"]:
            seconds = median_seconds(lambda: cluster.gpualert(*command))
            print(f"{' '.join(command)}, {count} jobs: {seconds:.3f} s")
        print(f"end to mail, 500 packages and {count} jobs: {end_to_mail(cluster):.2f} s")
        shutil.rmtree(cluster.log_dir / ".history")
        print(f"list, {count} jobs of an earlier release: "
              f"{median_seconds(lambda: cluster.gpualert('list')):.3f} s")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 20_000)
