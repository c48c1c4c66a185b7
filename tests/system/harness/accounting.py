"""A real slurmdbd on a MariaDB of its own, for one cluster."""
import contextlib
import getpass
import socket
import subprocess

from harness.cluster import wait_until
from harness.install import PATH
from harness.relay import free_port


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextlib.contextmanager
def daemon(cluster, port, *command):
    with open(cluster.dir / f"log/{command[0]}.out", "w") as log:
        process = subprocess.Popen(command, env=cluster.env, stdout=log, stderr=log)
    try:
        wait_until(lambda: is_listening(port) or process.poll() is not None, command[0])
        assert process.poll() is None, (cluster.dir / f"log/{command[0]}.out").read_text()
        yield
    finally:
        process.kill()
        process.wait()


@contextlib.contextmanager
def accounting(cluster):
    """While it lasts, the cluster's jobs are in sacct."""
    data, sql_port, port = cluster.top / "database", free_port(), free_port()
    options = ["--no-defaults", f"--datadir={data}", f"--user={getpass.getuser()}",
               "--innodb-log-file-size=8M", "--innodb-flush-log-at-trx-commit=0"]
    subprocess.run(["mariadb-install-db", *options, "--skip-test-db"], check=True,
                   capture_output=True, env={"PATH": PATH})
    munge = f"{cluster.dir}/run/munge.socket"
    settings = cluster.dir / "slurmdbd.conf"
    settings.write_text(
        f"AuthType=auth/munge\nAuthInfo=socket={munge}\nSlurmUser={getpass.getuser()}\n"
        f"DbdHost={socket.gethostname().split('.')[0]}\nDbdAddr=127.0.0.1\nDbdPort={port}\n"
        f"CommunicationParameters=NoInAddrAny\nPidFile={cluster.dir}/run/slurmdbd.lock\n"
        f"StorageType=accounting_storage/mysql\nStorageHost=127.0.0.1\nStoragePort={sql_port}\n"
        "StorageUser=slurm\n")
    settings.chmod(0o600)
    with (daemon(cluster, sql_port, "mariadbd", *options, "--skip-grant-tables",
                 f"--socket={data}/socket", "--bind-address=127.0.0.1", f"--port={sql_port}"),
          daemon(cluster, port, "slurmdbd", "-D")):
        with open(cluster.dir / "slurm.conf", "a") as conf:
            conf.write("AccountingStorageType=accounting_storage/slurmdbd\n"
                       f"AccountingStorageHost=127.0.0.1\nAccountingStoragePort={port}\n"
                       f"AccountingStoragePass={munge}\n")
        # From Slurm 24.11, a controller that has run without accounts has an id of its own.
        (cluster.dir / "state/clustername").unlink()
        cluster.restart("slurmctld", *cluster.admin("sinfo", "-hN", "-o", "%N").split())
        yield
