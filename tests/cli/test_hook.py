"""The hook's own process, and its way through the daemon's guard."""

import json
import secrets
import socket
import subprocess
import sys

import pytest

from code_context.cli import hook
from code_context.cli.setup.login import hook_link
from code_context.platform import socket_owners
from code_context.settings import Settings
from tests.support import Daemon

SHOP = {"tax.py": "def rate(): ...\n", "shöp.py": "from tax import rate as vat\nvat()\n"}


@pytest.fixture
def event(root):
    given = {"command": "rg rate", "content": "x" * 5_000_000}
    return {"hook_event_name": "PostToolUseFailure", "cwd": str(root), "tool_name": "Bash", "tool_input": given}


def link_to(tmp_path, url, token=None, seconds=25):
    (tmp_path / "hook.json").write_text(hook_link(Settings(hook_seconds=seconds), url, token))
    return tmp_path / "hook.json"


def printed(link, event):
    given = event if isinstance(event, bytes) else json.dumps(event).encode()
    done = subprocess.run([sys.executable, "-m", hook.__name__, link], input=given, capture_output=True, timeout=60)
    assert (done.returncode, done.stderr) == (0, b"")
    return done.stdout


def test_it_prints_the_daemons_answer_if_it_has_the_token(tmp_path, root, event):
    token = secrets.token_hex()
    with Daemon(tmp_path / "data", token=token, embedder="none") as daemon:
        daemon.call("get_outline", project_id=daemon.add(root, SHOP))
        told = "code-context: This search missed uses of rate as vat: shöp.py:2."
        assert json.loads(printed(link_to(tmp_path, daemon.url, token), event)) == {
            "hookSpecificOutput": {"hookEventName": "PostToolUseFailure", "additionalContext": told}
        }
        assert printed(link_to(tmp_path, daemon.url, token), event | {"tool_input": {"command": "ls"}}) == b""
        assert printed(link_to(tmp_path, daemon.url, token), b"\xff{") == b""
        assert printed(link_to(tmp_path, daemon.url, secrets.token_hex()), event) == b""
        assert daemon.http.post("/api/v1/hook", json={}, headers={"Authorization": ""}).status_code == 401


def test_it_is_silent_if_the_daemon_is_down_or_hangs_or_was_never_set_up(tmp_path, event):
    with socket.create_server(("127.0.0.1", 0)) as mute:
        link = link_to(tmp_path, f"http://127.0.0.1:{mute.getsockname()[1]}", seconds=0.2)
        assert printed(link, event) == b""
    assert printed(link, event) == printed(tmp_path / "missing.json", event) == b""


def test_nothing_is_sent_to_another_users_port(tmp_path, monkeypatch):
    monkeypatch.setattr(socket_owners, "is_held_by_another_user", lambda _: True)
    with socket.create_server(("127.0.0.1", 0)) as stranger:
        link = link_to(tmp_path, f"http://127.0.0.1:{stranger.getsockname()[1]}", secrets.token_hex())
        assert hook._answer(link, b"{}", 0) == b""
        with stranger.accept()[0] as connection:
            assert connection.recv(100) == b""


def test_it_loads_little():
    code = f"import sys, {hook.__name__}, {socket_owners.__name__}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"pydantic", "typer", "http.client", "psutil"}.isdisjoint(loaded)
