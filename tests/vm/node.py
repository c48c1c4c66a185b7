"""The throw-away machine of scripts/test-vm, and its user ann."""
import pwd
import subprocess
from pathlib import Path

import yaml

from harness.cluster import wait_until

HOME = Path("/home/ann")
CONFIG = Path("/etc/gpualert/config.yaml")
PATIENCE = 180


def run(*command, check=True, **options):
    result = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE, **options)
    assert result.returncode == 0 or not check, result.stdout + result.stderr
    return result.stdout.strip()


def as_ann():
    ann = pwd.getpwnam("ann")
    return dict(user=ann.pw_uid, group=ann.pw_gid, extra_groups=[], cwd=HOME,
                env={"PATH": "/usr/bin", "HOME": str(HOME)})


def configure(url, **keys):
    CONFIG.write_text(yaml.safe_dump(
        {"mail": {"url": url, "domain": "gpualert-test.example.org"}, **keys}))


def wait_for_idle_node():
    wait_until(lambda: run("sinfo", "-h", "-o", "%T") == "idle", "an idle node", PATIENCE)


def helpers():
    return run("pgrep", "-f", "^/usr/libexec/gpualert/", check=False).split()


def settle():
    wait_for_idle_node()
    wait_until(lambda: not helpers(), "the helpers to end", PATIENCE)


def only_mail(relay, job):
    """A job's mail; once all helpers are gone, there must be no second one."""
    def mails():
        return relay.wait_for(1, lambda mail: mail["X-GPUAlert-Job"] == job, PATIENCE)

    mails()
    settle()
    mail, = mails()
    return mail
