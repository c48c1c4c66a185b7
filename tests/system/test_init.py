"""`gpualert init`, and the user's own mail account."""
import os
import pty
import random
import shutil
import subprocess

import pytest
import yaml

from harness.cluster import wait_until
from harness.install import PATH, as_user, give_to_user
from harness.relay import Relay, make_certificate

LOGIN = ("ann@lab.org", " it's #1 ")


@pytest.fixture
def account(home):
    with Relay(tls="starttls", certificate=make_certificate(home), login=LOGIN) as relay:
        yield relay


@pytest.fixture
def alone(install, home):
    """Like `gpualert`, but as a uid that shares its spare directory with no other test."""
    uid = random.randrange(50_000, 60_000)

    def run(*arguments):
        subprocess.run(["chown", "-R", str(uid), home])
        return subprocess.run([install.gpualert, *arguments], user=uid, group=uid, cwd=home,
                              env={"HOME": str(home), "PATH": PATH}, capture_output=True,
                              text=True, timeout=120).stdout

    yield run
    shutil.rmtree(f"/var/tmp/gpualert-{uid}", ignore_errors=True)


def user_file(home, text=None):
    path = home / ".config/gpualert/config.yaml"
    if text is not None:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        for owned in (path, path.parent, path.parent.parent):
            give_to_user(owned)
    return path


def test_init_sets_up_an_account_and_keeps_other_settings(gpualert, home, account):
    path = user_file(home, f"# mine\nmail:\n  url: sendmail:/x\n  ca_file: {home}/relay.pem\n"
                           "on: fail\nto:\n- old@lab.org\nalerts:\n  stall_after: 1h\n")
    result = gpualert("init", input=f"ann\nann@lab.org\n127.0.0.1:{account.port}\n\n{LOGIN[1]}\n\n")
    assert result.returncode == 0, result.stderr
    assert "is not a mail address" in result.stdout
    mail, = account.mails
    assert (mail.sender, mail.recipients, account.logins) == (LOGIN[0], [LOGIN[0]], [LOGIN])
    assert path.read_text().startswith("# mine\non: fail\nalerts:\n  stall_after: 1h\nto: ")
    assert (path.parent / "smtp-password").stat().st_mode & 0o777 == 0o600

    written = path.read_text()
    assert gpualert("init", input="\n\n\n\nn\n").returncode == 0
    assert path.read_text() == written and "#1" not in written


@pytest.mark.parametrize("source", ["password_file: secret", "password_env: SECRET",
                                    "password_command: cat ~/.config/gpualert/secret"])
def test_run_sends_through_the_users_account(gpualert, home, account, source):
    path = user_file(home, f"to: bo@lab.org\nmail:\n  url: {account.url}\n  {source}\n"
                           f"  username: {LOGIN[0]}\n  ca_file: ~/relay.pem\n")
    (path.parent / "secret").write_text(LOGIN[1] + "\n")
    give_to_user(path.parent / "secret").chmod(0o600)
    assert gpualert("run", "--", "false", env={"SECRET": LOGIN[1]}).returncode == 1
    mail, = account.wait_for(1)
    assert mail.recipients == ["bo@lab.org"] and account.logins == [LOGIN]


@pytest.mark.needs_root
def test_a_user_flushes_their_own_outbox_and_sees_their_own_stats(alone, home):
    relay = Relay()
    user_file(home, f"to: bo@lab.org\nmail:\n  url: {relay.url}\n")
    assert "Nothing waits" in alone("flush")
    alone("run", "--", "false")
    wait_until(lambda: list(home.glob(".local/state/gpualert/.outbox/retries/[!.]*")), "a try")
    assert "waiting" in alone("list")
    with relay:
        wait_until(lambda: "1 sent" in alone("flush"), "the first sender to let go")
        assert len(relay.mails) == 1
    assert "sent" in alone("list") and "1 attempt, 1 failed" in alone("stats")


@pytest.mark.needs_root
def test_run_still_mails_when_the_log_directory_cannot_be_written(alone, home):
    with Relay() as relay:
        user_file(home, f"to: bo@lab.org\nmail:\n  url: {relay.url}\n")
        (home / ".local").touch()
        alone("run", "--", "false")
        assert "FAILED" in relay.wait_for(1)[0]["Subject"]


def test_init_with_only_an_address(gpualert, home):
    assert gpualert("init", input="ann@lab.org\nnone\n").returncode == 0
    assert yaml.safe_load(user_file(home).read_text()) == {"to": "ann@lab.org"}


def test_init_changes_nothing_if_it_cannot_finish(gpualert, home):
    path = user_file(home, "to: old@lab.org\n")
    assert "nothing was changed" in gpualert("init", input="ann@lab.org\n").stderr
    assert path.read_text() == "to: old@lab.org\n"
    user_file(home, "too: old@lab.org\n")
    assert "line 1: unknown key 'too'" in gpualert("init").stderr


def test_init_does_not_drop_a_broken_key_with_the_one_before_it(gpualert, home):
    text = "to: old@lab.org\nattach: 'plots/*.png\n"
    path = user_file(home, text)
    assert gpualert("init", input="ann@lab.org\nnone\n").returncode != 0
    assert path.read_text() == text


def test_the_password_is_not_shown_on_a_terminal(install, home):
    terminal, theirs = pty.openpty()
    init = subprocess.Popen([install.gpualert, "init"], stdin=theirs, stdout=theirs,
                            env={"HOME": str(home)}, **as_user())
    shown = b""
    for prompt, answer in [(b"reports to", b"a@lab.org"), (b"SMTP server", b"127.0.0.1:465"),
                           (b"Login", b""), (b"Password", b"hunter2"), (b"test mail", b"n")]:
        while prompt not in shown:
            shown += os.read(terminal, 4096)
        os.write(terminal, answer + b"\n")
    assert init.wait(60) == 0 and b"hunter2" not in shown
    assert "smtps://127.0.0.1:465" in user_file(home).read_text()
    os.close(terminal)
    os.close(theirs)
