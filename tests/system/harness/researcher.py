"""A user of a cluster that has no plugin, with a copy of gpualert in a folder of their own.

With GPUALERT_DOWNLOAD that is an unpacked tarball, and with GPUALERT_LOGIN_ROOT the user's commands
run in that root. scripts/test-tarball sets both.
"""
import os
import shutil
import subprocess
from pathlib import Path

import yaml

from harness.cluster import wait_until
from harness.install import USER


class Researcher:
    def __init__(self, cluster):
        self.cluster = cluster
        self.folder = cluster.top / "my tools"
        shutil.copytree(os.environ.get("GPUALERT_DOWNLOAD") or cluster.install.prefix, self.folder,
                        symlinks=True, copy_function=os.link)
        (cluster.top / "bin").mkdir()
        (cluster.top / "bin/gpualert").symlink_to(self.folder / "bin/gpualert")
        cluster.env["PATH"] = f"{cluster.top}/bin:" + cluster.env["PATH"].split(":", 1)[1]
        self.configure()

    def configure(self, **changes):
        settings = {"to": "me@lab.org", "mail": {"url": self.cluster.relay.url}, **changes}
        self.cluster.write(".config/gpualert/config.yaml", yaml.safe_dump(
            {key: value for key, value in settings.items() if value is not None}))

    def run(self, *arguments, input="", env=()):
        """Runs gpualert on the login node."""
        env = {**self.cluster.env, **dict(env)}
        if root := os.environ.get("GPUALERT_LOGIN_ROOT"):
            return subprocess.run(
                ["chroot", f"--userspec={USER.pw_uid}:{USER.pw_gid}", root, "env", "-C",
                 self.cluster.work, "gpualert", *map(str, arguments)],
                env=env, input=input, capture_output=True, text=True, timeout=120)
        return self.cluster.run("gpualert", *arguments, input=input, env=env)

    def sbatch(self, script, *options):
        result = self.run("sbatch", "--parsable", *options, input=f"#!/bin/bash\n{script}\n")
        assert (result.returncode, result.stderr) == (0, "")
        return result.stdout.strip()

    def processes(self):
        folder = bytes(self.folder)
        return self.cluster.processes(program=folder)

    def settle(self, timeout=90):
        wait_until(lambda: not self.cluster.admin("squeue", "-h") and not self.processes(),
                   "the queue to empty", timeout)

    def only_mail(self, job, event="end", timeout=60):
        self.cluster.mails(job, event, timeout=timeout)
        self.settle()
        mail, = self.cluster.mails(job, event)
        return mail

    def orders(self):
        return list(Path(self.cluster.log_dir).glob(".orders/*"))
