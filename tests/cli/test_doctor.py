"""`doctor` finds each fault, and its remedy mends it."""

import re
import shlex
import shutil
import socket
import sys

import pytest

from code_context.cli import checks
from code_context.cli.output import ExitCode
from code_context.settings import Settings
from code_context.store.database import PAGE_BYTES
from tests.support import write_files


def findings(cli, check):
    ran = cli("doctor", "--json")
    assert ran.code == (0 if ran.json["ok"] else ExitCode.FAILED)
    assert all(each["remedy"] for each in ran.json["checks"] if each["status"] != "ok")
    return [each for each in ran.json["checks"] if each["check"] == check]


def failure(cli, check):
    (found,) = [each for each in findings(cli, check) if each["status"] == "failure"]
    return found


def follow(cli, finding):
    assert cli(*shlex.split(re.search(r"`code-context (.*?)`", finding["remedy"])[1])).code == 0


def test_it_checks_everything_and_changes_nothing(cli, user_home):
    ran = cli("doctor")
    assert ran.code == 0
    assert re.findall(r"^\w+ +(\w+(?: folder)?)", ran.out, re.MULTILINE) == list(checks.CHECKS)
    assert not cli.daemon.home.exists()
    assert not list(user_home.iterdir())


def test_a_taken_port(cli, daemon):
    with socket.create_server(("127.0.0.1", cli.daemon.port)):
        assert "taken by another program" in failure(cli, "port")["detail"]
    cli.set(port=daemon.port)
    assert "the daemon of another data folder" in failure(cli, "port")["detail"]


@pytest.mark.parametrize(
    ("settings", "check", "cause"),
    [
        ({"host": "0.0.0.0"}, "port", "no token"),
        ({"dimensions": 7}, "settings", "CODE_CONTEXT_DIMENSIONS"),
        ({"home": sys.executable}, "data folder", "not a folder that you can write"),
    ],
)
def test_a_wrong_setting(cli, settings, check, cause):
    cli.set(**settings)
    assert cause in failure(cli, check)["detail"]


def test_a_missing_or_old_git(cli, root, monkeypatch):
    monkeypatch.setenv("PATH", str(root))
    assert "not on PATH" in failure(cli, "git")["detail"]
    (write_files(root, {"git": "#!/bin/sh\necho git version 2.17.1\n"}) / "git").chmod(0o755)
    assert failure(cli, "git")["detail"] == "git version 2.17.1"


def test_a_broken_grammar(cli, monkeypatch):
    def load(grammar):
        if grammar.module == "tree_sitter_go":
            raise ImportError

    monkeypatch.setattr(checks, "load_grammar", load)
    assert "tree-sitter-go" in failure(cli, "grammars")["remedy"]


def test_a_missing_model_or_device(cli, root, monkeypatch):
    cli.set(embedder="local", model=root, device="cuda")
    monkeypatch.setattr(checks, "REQUIRED_PACKAGES", ["not_installed"])
    assert "[embedding]" in failure(cli, "model")["remedy"]
    monkeypatch.setattr(checks, "REQUIRED_PACKAGES", [])
    monkeypatch.setattr(checks, "_torch_has", lambda _device: False)
    assert "holds no model" in failure(cli, "model")["detail"]
    assert "no cuda device" in failure(cli, "device")["detail"]


@pytest.mark.skipif(sys.platform != "linux", reason="inotify")
def test_a_low_watch_limit(root):
    (found,) = checks.CHECKS["watches"](Settings(), None, write_files(root, {"limit": "8192\n"}) / "limit")
    assert (found.status, "max_user_watches" in found.remedy) == ("warning", True)


def test_a_damaged_index_and_a_folder_that_is_gone(cli, root, tmp_path):
    for folder in (root, tmp_path / "gone"):
        assert cli("index", write_files(folder, {"shop.py": "def total(): ..."})).code == 0
    assert {each["status"] for each in findings(cli, "index")} == {"ok"}
    cli("stop")
    shutil.rmtree(tmp_path / "gone")
    for database in cli.daemon.home.glob("projects/*/*.sqlite3"):
        with database.open("r+b") as file:
            file.seek(-PAGE_BYTES, 2)
            file.write(b"\xff" * PAGE_BYTES)
    cli("serve", "--detach")
    gone, damaged = findings(cli, "index")
    assert (gone["status"], damaged["status"]) == ("warning", "failure")
    follow(cli, gone)
    follow(cli, damaged)
    assert [each["status"] for each in findings(cli, "index")] == ["ok"]


@pytest.mark.parametrize(
    ("entry", "token", "cause"),
    [
        ('{"type": "http", "url": "http://127.0.0.1:1/mcp"}', "", "does not point at"),
        ('{"url": "URL/mcp"}', "", "not of the type http"),
        ('{"type": "http", "url": "URL/mcp", "disabled": true}', "", "switched off"),
        ('{"type": "http", "url": "URL/mcp/full"}', "sesame", "sends no token"),
    ],
)
def test_a_client_entry_that_cannot_work(cli, root, entry, token, cause):
    write_files(root, {".mcp.json": f'{{"mcpServers": {{"code-context": {entry.replace("URL", cli.daemon.url)}}}}}'})
    cli.set(token=token)
    found = failure(cli, "clients")
    assert cause in found["detail"]
    follow(cli, found)
    assert [each["status"] for each in findings(cli, "clients")] == ["ok"]
