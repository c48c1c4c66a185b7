"""Configless Slurm: no host but the controller has a slurm.conf."""
import re
import socket

import pytest

from harness.install import PYTHON, USER

pytestmark = pytest.mark.needs_root


@pytest.fixture
def cluster(make_cluster):
    cluster = make_cluster(conf=["SlurmctldParameters=enable_configless"])
    if not cluster.has_cgroups:
        pytest.skip("needs cgroup v1")
    return cluster


@pytest.fixture(params=["compute node", "login node"])
def shell(cluster, request):
    """The start of a user's command. A compute node has slurmd's copy of the settings; on a login
    node each program fetches its own."""
    variables = ["-u", "SLURM_CONF"]
    if request.param == "login node":
        cluster.admin(*cluster.inside("n2"), "rm", "/run/slurm/conf")
        port, = re.findall(r"SlurmctldPort=(\d+)", (cluster.dir / "slurm.conf").read_text())
        variables.append(f"SLURM_CONF_SERVER={socket.gethostname()}:{port}")
    return [*cluster.inside("n2"), "setpriv", f"--reuid={USER.pw_uid}", f"--regid={USER.pw_gid}",
            "--clear-groups", "env", "-C", cluster.work, *variables]


def test_a_job_is_reported(cluster, shell):
    job = cluster.admin(*shell, "sbatch", "--parsable", "--gpualert", "-N1", "-w", "n1", "--wrap",
                        f"srun {PYTHON} -c 1/0").strip()
    mail, = cluster.mails(job)
    assert mail["X-GPUAlert-Class"] == "div_zero" and "FAILED" in mail["Subject"]
    cluster.assert_nodes_healthy()


def test_doctor_finds_the_plugin_and_its_site_file(cluster, shell):
    output = cluster.admin(*shell, "gpualert", "doctor")
    assert "plugstack.conf, line 1 loads it as optional" in output
    assert f"{cluster.config} is valid" in output
