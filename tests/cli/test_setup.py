"""`setup` and `setup --undo`, under a home folder of the test's own."""

import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import tomllib
from pathlib import Path

import psutil
import pytest
import tomlkit

from code_context.cli import launch
from code_context.cli.setup import jsonc, whole
from code_context.cli.setup.clients import CLIENTS
from code_context.cli.setup.parts import INSTRUCTIONS
from code_context.platform.private_files import is_private
from code_context.server.instance import running_instance
from tests.support import write_files

ON_LINUX = pytest.mark.skipif(sys.platform != "linux", reason="systemd")
USERS_FILES = {
    ".claude.json": '{"numStartups":3,"mcpServers":{ }}',
    ".claude/CLAUDE.md": "# Mine\n\nBe brief, é.",
    ".claude/settings.json": '{\n\t// Mine\n\t"hooks": {"PostToolUse": [{"hooks": [{"command": "fmt"}]}]},\n}\n',
    ".codex/config.toml": '# Mine\nmodel = "large"\n\n# About this\n[tui]\ntheme = "é"\n',
    ".codex/AGENTS.md": "Be brief.\n\n",
}
RESAVED = {
    "plain": str.encode,
    "windows": lambda text: b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode(),
    "legacy": lambda text: text.encode("cp1252"),
}


@pytest.fixture(autouse=True)
def programs(tmp_path, monkeypatch):
    """The developer's own clients and service manager are out of sight."""
    folder = tmp_path / "bin"
    folder.mkdir()
    monkeypatch.setenv("PATH", str(folder))
    return folder


@pytest.fixture
def set_up(served, daemon, tmp_path, monkeypatch):
    """For tests of files: the shared daemon stands in for the one that would be started."""
    served.set(home=tmp_path / "data")
    monkeypatch.setattr(launch, "connect", lambda _: launch.Api(daemon.url))
    monkeypatch.setattr(whole._SetUp, "_prove", lambda *_: None)
    return lambda *options, **more: served("setup", *(options or ["--yes"]), **more)


@pytest.fixture
def systemd(programs):
    script = Path(__file__).with_name("stand_in_systemctl.py").read_text()
    (programs / "systemctl").write_text(f"#!{sys.executable} -IS\n{script}")
    (programs / "systemctl").chmod(0o755)


def state(folder):
    """All that a user could tell about each file and folder."""
    return {
        path.relative_to(folder).as_posix(): (path.lstat().st_mode, path.is_file() and path.read_bytes())
        for path in folder.rglob("*")
    }


def data(path):
    return (tomllib.loads if path.suffix == ".toml" else jsonc.parse)(path.read_text(encoding="utf-8-sig"))


def rewrite(path, change):
    """As a client does, in a layout of its own."""
    change(content := data(path))
    path.write_text(json.dumps(content, indent=4))


def test_it_shows_its_plan_and_changes_nothing_unless_the_answer_is_yes(set_up, user_home, tmp_path):
    before = state(write_files(user_home, USERS_FILES))
    declined, unanswered = set_up("--no-service", stdin=b"n\n"), set_up("--no-service")
    assert (declined.code, unanswered.code) == (4, 2)
    assert "~/.codex/config.toml: entry, trust in the hook" in declined.out
    assert "Cursor" not in declined.out
    assert "--yes" in unanswered.err
    assert state(user_home) == before
    assert not (tmp_path / "data").exists()
    assert set_up("--no-service", stdin=b"Y\n").err.count("Go ahead?") == 1
    assert INSTRUCTIONS in (user_home / ".claude/CLAUDE.md").read_text()


@pytest.mark.parametrize("resave", RESAVED.values(), ids=RESAVED)
def test_a_second_run_changes_nothing_and_undo_puts_back_every_byte(set_up, user_home, resave):
    write_files(user_home, {path: resave(text) for path, text in USERS_FILES.items()})
    for client in CLIENTS.values():
        client.user_files()[0].parent.mkdir(parents=True, exist_ok=True)
    (user_home / ".codex/config.toml").chmod(0o640)
    before = state(user_home)
    first = set_up()
    assert first.code == 0
    assert all(client.title in first.out for client in CLIENTS.values())
    after = state(user_home)
    assert after[".claude/CLAUDE.md"][1] == resave(f"{USERS_FILES['.claude/CLAUDE.md']}\n\n{INSTRUCTIONS}\n")
    assert after[".codex/config.toml"][0] == before[".codex/config.toml"][0]
    assert ".config/opencode/AGENTS.md" not in after, "it would hide CLAUDE.md from OpenCode"
    assert "~/.c" not in set_up().out
    assert state(user_home) == after
    assert set_up("--yes", "--profile", "full").code == 0
    assert state(user_home) != after
    assert set_up("--undo", "--yes").code == 0
    assert state(user_home) == before
    assert set_up("--undo", "--yes").out == "There is nothing to undo.\n"


@pytest.mark.parametrize("is_run_again", [False, True])
def test_undo_keeps_what_was_added_since(set_up, user_home, is_run_again):
    write_files(user_home, USERS_FILES)
    set_up()
    mine = {"hooks": [{"type": "command", "command": "lint"}]}
    rewrite(user_home / ".claude.json", lambda it: it["mcpServers"].update(other={"command": "run"}))
    rewrite(
        user_home / ".claude/settings.json", lambda it: it["hooks"]["PostToolUse"][1]["hooks"].extend(mine["hooks"])
    )
    rewrite(user_home / ".codex/hooks.json", lambda it: it["hooks"]["PostToolUse"].append(mine))
    key = json.dumps(f"{user_home / '.codex/hooks.json'}:post_tool_use:%d:0")
    trust = f'\n[hooks.state.{key}]\ntrusted_hash = "x"\n'
    for path, added in {".codex/config.toml": trust % 1, ".codex/AGENTS.md": "Be kind.\n"}.items():
        with (user_home / path).open("a") as file:
            file.write(added)
    if is_run_again:
        set_up("--yes", "--profile", "full")
    assert set_up("--undo", "--yes").code == 0
    assert data(user_home / ".claude.json") == {"numStartups": 3, "mcpServers": {"other": {"command": "run"}}}
    hooks = data(user_home / ".claude/settings.json")["hooks"]
    assert list(hooks) == ["PostToolUse"]
    assert [it["command"] for group in hooks["PostToolUse"] for it in group["hooks"]] == ["fmt", "lint"]
    assert data(user_home / ".codex/hooks.json") == {"hooks": {"PostToolUse": [mine]}}
    assert (user_home / ".codex/config.toml").read_text() == USERS_FILES[".codex/config.toml"] + trust % 0
    assert (user_home / ".codex/AGENTS.md").read_text() == "Be brief.\n\nBe kind.\n"


def test_an_earlier_entry_keeps_its_profile_and_comes_back(set_up, user_home):
    earlier = {"url": "http://127.0.0.1:1/mcp/full", "tool_timeout_sec": 120, "http_headers": {"Authorization": "x"}}
    config = user_home / ".codex/config.toml"
    write_files(user_home, {".codex/config.toml": tomlkit.dumps({"mcp_servers": {"code-context": earlier}})})
    set_up()
    entry = data(config)["mcp_servers"]["code-context"]
    assert (entry["args"][-1], entry["required"]) == ("full", True)
    assert entry.keys().isdisjoint(earlier)
    config.write_text(f'model = "large"\n{config.read_text()}')
    set_up("--undo", "--yes")
    assert data(config) == {"model": "large", "mcp_servers": {"code-context": earlier}}


def test_links_stay_links_and_a_shared_file_gets_one_block(set_up, user_home):
    write_files(user_home, {"dot files/rules.md": "Be brief.\n", ".claude/.keep": "", ".codex/.keep": ""})
    for link in (".claude/CLAUDE.md", ".codex/AGENTS.md"):
        (user_home / link).symlink_to(user_home / "dot files/rules.md")
    (user_home / ".claude/settings.json").symlink_to(user_home / "dot files/not yet.json")
    before = state(user_home)
    assert set_up().code == 0
    assert (user_home / "dot files/rules.md").read_text() == f"Be brief.\n\n{INSTRUCTIONS}\n"
    assert "hooks" in data(user_home / "dot files/not yet.json")
    set_up("--undo", "--yes")
    assert state(user_home) == before


@pytest.mark.parametrize(
    ("path", "content", "cause"),
    [
        (".claude/settings.json", '{"hooks": ', "is not valid JSON"),
        (".claude/settings.json", '{"hooks": {"PostToolUse": "x"}}', "unexpected kind of value"),
        (".codex/hooks.json", "[]", "does not hold an object"),
        (".codex/config.toml", "[tui", "is not valid TOML"),
        (".claude/CLAUDE.md", "Be brief.".encode("utf-16"), "is not saved as UTF-8"),
        (".claude/CLAUDE.md", "<!-- code-context:begin -->\nMine", "has only one of the lines"),
        (".claude.json", "{}", "is read-only"),
    ],
)
def test_a_file_that_cannot_be_edited_is_left_and_the_rest_goes_on(set_up, user_home, path, content, cause):
    write_files(user_home, USERS_FILES | {path: content})
    (user_home / path).chmod(0o444 if cause == "is read-only" else 0o644)
    before, ran = state(user_home), set_up()
    assert ran.code == 2
    assert f"{user_home / path} " in ran.err
    assert cause in ran.err
    assert "run `code-context setup` again" in ran.err
    assert [name for name, now in state(user_home).items() if now == before.get(name) and now[1]] == [path]
    assert set_up("--undo", "--yes").code == 0
    assert state(user_home) == before


def test_undo_can_be_finished_once_a_broken_file_is_mended(set_up, user_home):
    before = state(write_files(user_home, USERS_FILES))
    set_up()
    written = (user_home / ".claude.json").read_bytes()
    (user_home / ".claude.json").write_bytes(written[:-1])
    assert set_up("--undo", "--yes").code == 2
    (user_home / ".claude.json").write_bytes(written)
    assert set_up("--undo", "--yes").code == 0
    assert state(user_home) == before


def test_without_the_data_folder_hooks_and_instructions_still_come_out(set_up, user_home, tmp_path):
    write_files(user_home, USERS_FILES)
    set_up()
    shutil.rmtree(tmp_path / "data")
    assert "code-context uninstall CLIENT" in set_up("--undo", "--yes").out
    left = {name for name, (_, text) in state(user_home).items() if b"code" in (text or b"")}
    assert left == {".claude.json", ".codex/config.toml"}
    assert "hooks" not in data(user_home / ".codex/config.toml")


def test_settings_are_saved_until_they_are_set_anew(set_up, served, tmp_path, monkeypatch):
    def saved():
        return json.loads((tmp_path / "data/environment.json").read_text())

    served.set(dimensions=512, projects_root=".")
    set_up()
    assert saved()["CODE_CONTEXT_PROJECTS_ROOT"] == str(Path.cwd())
    monkeypatch.delenv("CODE_CONTEXT_DIMENSIONS")
    served.set(projects_root="")
    set_up()
    assert (saved()["CODE_CONTEXT_DIMENSIONS"], "CODE_CONTEXT_PROJECTS_ROOT" in saved()) == ("512", False)
    assert whole.load_settings().dimensions == 512


def test_doctor_finds_what_has_come_apart(set_up, served, user_home, tmp_path):
    def findings():
        checks = served("doctor", "--json").json["checks"]
        return [f"{it['status']} {it['detail']}" for it in checks if it["check"] == "hooks"]

    write_files(user_home, USERS_FILES)
    set_up()
    assert findings() == ["ok Claude Code: instructions and hooks", "ok Codex: instructions and hooks"]
    rewrite(user_home / ".codex/hooks.json", lambda it: it["hooks"]["PostToolUse"].insert(0, {"hooks": []}))
    (user_home / ".claude/CLAUDE.md").unlink()
    assert [each.partition(",")[0] for each in findings()] == [
        "warning Claude Code has no instructions to use the tools",
        "warning Codex does not trust the hook",
    ]
    set_up()
    served.set(port=1)
    assert findings()[1] == "failure Codex: the hook does not point at http://127.0.0.1:1"


def test_with_a_token_the_bridge_is_used_and_no_clients_file_holds_it(cli, user_home):
    write_files(user_home, USERS_FILES)
    cli.set(token=(token := secrets.token_hex()))
    ran = cli("setup", "--yes", "--no-service")
    assert (ran.code, ran.err) == (0, "")
    assert "answered list_projects through the stdio bridge" in ran.out
    assert token not in ran.out + str(state(user_home))
    holders = [path for path in cli.daemon.home.glob("*.json") if token in path.read_text()]
    assert {path.name for path in holders} == {"environment.json", "hook.json"}
    assert all(map(is_private, holders))
    assert cli("setup", "--no-service").out.startswith("Nothing to change.")
    # As after a reboot, from a desktop client that has none of the shell's variables.
    cli("stop")
    entry = data(user_home / ".claude.json")["mcpServers"]["code-context"]
    bare = {name: value for name, value in os.environ.items() if not name.startswith("CODE_CONTEXT")}
    request = json.dumps(whole._PROOF).encode()
    answer = subprocess.run([entry["command"], *entry["args"]], input=request, env=bare, capture_output=True).stdout
    assert "No projects yet" in json.loads(answer)["result"]["content"][0]["text"]
    assert running_instance(cli.daemon.home).url == cli.daemon.url
    cli("setup", "--undo", "--yes")
    assert not running_instance(cli.daemon.home)
    assert list(cli.daemon.home.glob("*.json")) == []


@ON_LINUX
def test_a_login_service_runs_the_daemon_with_the_users_settings(cli, user_home, systemd):
    before = state(write_files(user_home, USERS_FILES))
    assert "Nothing will start the daemon at login" in cli("install", "cursor").out
    assert "will lose the tools" in cli("doctor").out
    cli("uninstall", "cursor")
    (user_home / ".cursor").rmdir()
    ran = cli("setup", "--yes")
    assert (ran.code, ran.err) == (0, "")
    assert "answered list_projects over HTTP.\nsystemd starts it at each login." in ran.out
    assert data(user_home / ".claude.json")["mcpServers"]["code-context"]["url"] == f"{cli.daemon.url}/mcp"
    daemon = running_instance(cli.daemon.home)
    assert "--service" in psutil.Process(daemon.pid).cmdline()
    assert cli("setup").out.startswith("Nothing to change.")
    assert running_instance(cli.daemon.home) == daemon
    assert "at login" not in cli("install", "codex").out
    assert "systemd starts the daemon" in cli("doctor").out
    assert cli("setup", "--undo", "--yes").code == 0
    assert not running_instance(cli.daemon.home)
    assert state(user_home) == before


@ON_LINUX
def test_if_the_service_fails_the_clients_get_the_bridge(set_up, user_home, systemd):
    write_files(user_home, USERS_FILES)
    (user_home.parent / "masked").touch()
    ran = set_up()
    assert ran.code == 2
    assert "Unit is masked" in ran.err
    assert "stdio" in data(user_home / ".claude.json")["mcpServers"]["code-context"]["args"]
    assert not list(user_home.rglob("*.service"))


@ON_LINUX
def test_a_service_that_the_user_wrote_is_left_as_it_is(served, user_home, systemd, daemon):
    unit = write_files(user_home, {".config/systemd/user/code-context.service": "[Service]\n", ".codex/x": ""})
    before, running = state(unit), running_instance(daemon.home)
    assert served("setup", "--yes").code == 0
    assert data(user_home / ".codex/config.toml")["mcp_servers"]["code-context"]["url"] == f"{daemon.url}/mcp"
    assert served("setup", "--undo", "--yes").code == 0
    assert (state(user_home), running_instance(daemon.home)) == (before, running)


def test_no_client_is_pointed_at_a_daemon_that_cannot_start(cli, user_home):
    before = state(write_files(user_home, USERS_FILES))
    with socket.create_server(("127.0.0.1", cli.daemon.port)):
        ran = cli("setup", "--yes", "--no-service")
    assert (ran.code, f"Port {cli.daemon.port} is taken" in ran.err) == (3, True)
    assert state(user_home) == before
