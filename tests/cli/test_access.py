"""Commands find a generated token, and send nothing to another user."""

import os
import secrets
import stat

import pytest

from code_context.cli.output import ExitCode
from code_context.cli.setup.clients import CLIENTS
from code_context.server import access
from code_context.server.access import stored_token
from tests.strangers import STRANGER, needs_root, socket_of
from tests.support import Daemon, write_files

ENGINE = """#!/bin/sh
case "$*" in
"ps --filter volume=code-context-data --format "*) printf 'b0 127.0.0.1:1->1/tcp\\nc0 127.0.0.1:{port}->{port}/tcp\\n';;
"exec c0 cat /var/lib/code-context/data/token") echo {token};;
*) exit 1;;
esac
"""


@pytest.fixture(scope="module")
def contained(tmp_path_factory):
    """As the entrypoint starts it: with a token that the host's settings do not have."""
    with Daemon(tmp_path_factory.mktemp("volume"), token=secrets.token_hex(), embedder="none") as daemon:
        yield daemon


@pytest.fixture
def token(cli, contained, tmp_path, monkeypatch):
    """The host's commands, with a stand-in for docker."""
    token = contained.environment["CODE_CONTEXT_TOKEN"]
    programs = write_files(tmp_path / "bin", {"docker": ENGINE.format(port=contained.port, token=token)})
    (programs / "docker").chmod(0o755)
    monkeypatch.setenv("PATH", f"{programs}:{os.environ['PATH']}")
    cli.set(port=contained.port, autostart=0)
    return token


def test_commands_find_a_containers_token(cli, token):
    assert cli("list").code == 0
    assert cli("token").out == f"{token}\n"
    assert "#ticket=" in cli("console", "--print").out


@pytest.mark.parametrize("name", CLIENTS)
def test_install_writes_it_to_a_private_user_file_and_doctor_checks_it(cli, token, name):
    shown = cli("install", name, "--print").out + cli("install", name, "--json").out + cli("install", name).out
    path = CLIENTS[name].user_files()[0]
    assert f"Bearer {token}" in path.read_text()
    assert "CODE_CONTEXT_TOKEN" not in path.read_text()
    assert token not in shown
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert cli("doctor").code == 0
    path.write_text(path.read_text().replace(token, "older"))
    assert "holds another token" in cli("doctor").out
    cli.set(token=token)
    cli("install", name)
    assert "older" not in path.read_text()


def test_a_projects_file_only_names_it(cli, token, root):
    assert "code-context token" in cli("install", "claude-code", "--scope", "project").out
    assert "${CODE_CONTEXT_TOKEN}" in (root / ".mcp.json").read_text()
    assert token not in (root / ".mcp.json").read_text()


def test_without_the_engine_install_says_how_to_get_it(cli, token, tmp_path, user_home):
    (tmp_path / "bin/docker").write_text("#!/bin/sh\nexit 1\n")
    ran = cli("install", "claude-code")
    assert (ran.code, "`code-context token` prints where it runs" in ran.err) == (ExitCode.REFUSED, True)
    assert not list(user_home.iterdir())


def test_where_owners_cannot_be_learnt_install_needs_no_running_daemon(cli, monkeypatch, user_home):
    monkeypatch.setattr(access, "owners_can_be_learnt", lambda: False)
    cli("install", "claude-code")
    assert stored_token(cli.daemon.home) in (user_home / ".claude.json").read_text()


def test_the_owners_entry_has_no_token(served, user_home):
    served("install", "claude-code")
    assert "Authorization" not in (user_home / ".claude.json").read_text()
    assert served("token").out.strip() == stored_token(served.daemon.home)


@needs_root
@pytest.mark.parametrize("command", [["search", "tax"], ["install", "codex"], ["doctor"], ["token"], ["console"]])
def test_nothing_is_sent_to_a_port_that_another_user_holds(cli, command):
    cli.set(token=secrets.token_hex(), autostart=0)
    with socket_of(STRANGER, "127.0.0.1") as listener:
        listener.bind(("127.0.0.1", cli.daemon.port))
        listener.listen()
        ran = cli(*command)
        assert ran.code
        assert "Another user of this machine holds" in ran.err + ran.out
        with listener.accept()[0] as connection:
            assert connection.recv(1) == b""
