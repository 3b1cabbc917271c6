"""`install` and `uninstall`, under a home folder of the test's own."""

import json
import os
import stat
import tomllib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from code_context import limits
from code_context.cli.setup import jsonc
from code_context.cli.setup.clients import CLIENTS
from tests.support import commit, write_files

URL = "http://127.0.0.1:{port}/mcp"
# Written out again from each client's documentation: its file under the home folder, its section, and our entry.
ENTRIES = {
    "claude-code": (".claude.json", "mcpServers", {"type": "http", "url": URL, "alwaysLoad": True}),
    "codex": (
        ".codex/config.toml",
        "mcp_servers",
        {"url": URL, "omit_tools_from": ["deferred"]},
    ),
    "pi": (".pi/agent/mcp.json", "mcpServers", {"url": URL, "exposure": "direct"}),
    "cursor": (".cursor/mcp.json", "mcpServers", {"url": URL}),
    "vscode": ("Code/User/mcp.json", "servers", {"type": "http", "url": URL}),
    "windsurf": (".codeium/windsurf/mcp_config.json", "mcpServers", {"serverUrl": URL}),
    "opencode": (
        ".config/opencode/opencode.json",
        "mcp",
        {"type": "remote", "oauth": False, "url": URL, "timeout": 120_000},
    ),
    "cline": (
        ".cline/data/settings/cline_mcp_settings.json",
        "mcpServers",
        {"type": "streamableHttp", "url": URL, "timeout": 120},
    ),
    "gemini": (".gemini/settings.json", "mcpServers", {"httpUrl": URL}),
}
EVERY_CLIENT = pytest.mark.parametrize("name", CLIENTS)
JSON_FILE = """\
// My servers
{
    "theme": "dark // not a comment", /* kept */
    "SECTION": {
        // The one from work
        "other": {"command": "run", "args": ["a", "é",]}, // trailing
    },
}
"""
TOML_FILE = """\
# My settings
model = "large"  # kept

# The one from work
[mcp_servers.other]
command = "run"

# About the next table
[tui]
theme = "é"
"""


def user_file(name):
    return CLIENTS[name].user_files()[0]


def saved(name, content):
    path = user_file(name)
    write_files(path.parent, {path.name: content})
    return path


def sample(name):
    return TOML_FILE if name == "codex" else JSON_FILE.replace("SECTION", ENTRIES[name][1])


def servers(name, path=None):
    text = (path or user_file(name)).read_text(encoding="utf-8-sig", errors="replace")
    return (tomllib.loads if name == "codex" else jsonc.parse)(text)[ENTRIES[name][1]]


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@EVERY_CLIENT
def test_each_client_gets_its_own_file_and_shape(cli, user_home, name):
    ending, section, entry = ENTRIES[name]
    ran = cli("install", name)
    (path,) = [each for each in user_home.rglob("*") if each.is_file()]
    assert path.as_posix().endswith(ending)
    wanted = {key: URL.format(port=cli.daemon.port) if value == URL else value for key, value in entry.items()}
    assert (tomllib.loads if name == "codex" else json.loads)(path.read_text()) == {section: {"code-context": wanted}}
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert str(path) in ran.out
    assert "The daemon is not running" in ran.out
    assert cli("uninstall", name, "--json").json["removed_from"] == [str(path)]
    assert not path.exists()


@EVERY_CLIENT
def test_field_case_28_the_repository_and_the_rest_of_the_file_stay_as_they_were(served, root, name):
    commit(write_files(root, {"shop.py": "def total(): ..."}))
    path, repository = saved(name, sample(name)), contents(root)
    assert served("index").code == 0
    assert served("install", name, "--json").json["changed"]
    once = path.read_bytes()
    assert not served("install", name, "--json").json["changed"]
    assert path.read_bytes() == once
    assert list(servers(name)) == ["other", "code-context"]
    assert set(sample(name).splitlines()) <= set(once.decode().splitlines())
    assert served("uninstall", name).code == 0
    assert path.read_text() == sample(name)
    assert contents(root) == repository
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize("name", ["cursor", "codex"])
@pytest.mark.parametrize(
    "resave",
    [
        lambda data: b"\xef\xbb\xbf" + data,
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: data.replace(b"\n", b"\r\n", 2),
        lambda data: data.rstrip(),
        lambda data: data + b"\n\n",
        lambda data: data.replace(b"    ", b"\t"),
        lambda data: data.replace(b"My", b"M\xfc"),
    ],
    ids=["bom", "crlf", "mixed-line-ends", "no-last-line-end", "blank-lines", "tabs", "latin-1-comment"],
)
def test_a_file_comes_back_byte_for_byte_however_it_was_saved(cli, name, resave):
    original = resave(sample(name).encode())
    path = saved(name, original)
    assert cli("install", name).code == 0
    assert list(servers(name)) == ["other", "code-context"]
    assert cli("uninstall", name).code == 0
    assert path.read_bytes() == original


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("cursor", b'{"mcpServers": {"a": ', "not valid JSON"),
        ("cursor", b'{"a": 1} /* never closed', "not valid JSON"),
        ("cursor", b"[" * 100_000, "not valid JSON"),
        ("cursor", b"[]", "does not hold an object"),
        ("cursor", b'{"mcpServers": ["a"]}', "unexpected kind of value at mcpServers"),
        ("codex", b"[mcp_servers\n", "not valid TOML"),
        ("codex", b"mcp_servers = 3\n", "unexpected kind of value at mcp_servers"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_file_that_cannot_be_parsed_is_left_and_the_entry_is_printed(cli, name, content, cause):
    path = saved(name, content)
    ran = cli("install", name)
    assert (ran.code, path.read_bytes()) == (2, content)
    assert cause in ran.err
    assert ran.out == cli("install", name, "--print").out


def test_a_read_only_or_oversized_file_is_left(cli, monkeypatch):
    path = saved("cursor", "{}")
    path.chmod(0o444)
    assert "is read-only" in cli("install", "cursor").err
    monkeypatch.setattr(limits, "CLIENT_FILE_BYTES", 1)
    assert "is larger than" in cli("install", "cursor").err
    assert path.read_text() == "{}"


def test_a_write_that_fails_leaves_the_file_whole(cli, monkeypatch):
    def full_disk(_descriptor):
        raise OSError(28, "No space left on device")

    path = saved("cursor", sample("cursor"))
    monkeypatch.setattr(os, "fsync", full_disk)
    assert "No space left" in cli("install", "cursor").err
    assert contents(path.parent) == {path: sample("cursor").encode()}


def test_a_link_stays_a_link_and_the_mode_is_kept(cli, user_home):
    target = write_files(user_home / "dotfiles", {"claude.json": "{}"}) / "claude.json"
    target.chmod(0o640)
    user_file("claude-code").symlink_to(target)
    cli("install", "claude-code")
    assert user_file("claude-code").is_symlink()
    assert "code-context" in servers("claude-code", target)
    assert stat.S_IMODE(target.stat().st_mode) == 0o640


@EVERY_CLIENT
def test_print_changes_nothing_and_shows_what_install_writes(cli, user_home, name):
    shown = cli("install", name, "--print", "--profile", "minimal")
    assert not contents(user_home)
    assert "/mcp/minimal" in shown.out
    cli("install", name, "--profile", "minimal")
    assert user_file(name).read_text() == shown.out


@pytest.mark.parametrize(
    ("name", "reference"),
    {
        "claude-code": '"Bearer ${CODE_CONTEXT_TOKEN}"',
        "codex": 'bearer_token_env_var = "CODE_CONTEXT_TOKEN"',
        "pi": '"Bearer ${CODE_CONTEXT_TOKEN}"',
        "cursor": '"Bearer ${env:CODE_CONTEXT_TOKEN}"',
        "vscode": '"Bearer ${input:code-context-token}"',
        "windsurf": '"Bearer ${env:CODE_CONTEXT_TOKEN}"',
        "opencode": '"Bearer {env:CODE_CONTEXT_TOKEN}"',
        "gemini": '"Bearer ${CODE_CONTEXT_TOKEN}"',
    }.items(),
)
def test_a_token_is_named_but_never_written(cli, name, reference):
    path = saved(name, sample(name))
    cli("install", name)
    without_token = path.read_text()
    cli.set(token="sesame")
    ran = cli("install", name)
    assert reference in path.read_text()
    assert "sesame" not in path.read_text() + ran.out
    cli.set(token="")
    cli("install", name)
    assert path.read_text() == without_token


def test_cline_gets_the_token_itself_in_a_private_file_and_it_is_never_shown(cli):
    path = saved("cline", sample("cline"))
    path.chmod(0o644)
    cli.set(token="sesame")
    assert "sesame" not in cli("install", "cline", "--print").out + cli("install", "cline", "--json").out
    assert servers("cline")["code-context"]["headers"] == {"Authorization": "Bearer sesame"}
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert cli("doctor").code == 0
    cli.set(token="barley")
    assert "holds another token" in cli("doctor").out


@EVERY_CLIENT
def test_uninstall_takes_a_token_along(cli, name):
    cli.set(token="sesame")
    cli("install", name)
    cli("uninstall", name)
    assert not user_file(name).exists()
    path = saved(name, sample(name))
    cli("install", name)
    cli("uninstall", name)
    assert path.read_text() == sample(name)


def test_a_new_install_mends_the_connection_and_keeps_the_users_choices(cli):
    entry = {"command": "old", "args": [], "disabled": True, "timeout": 5, "autoApprove": ["search_code"]}
    saved("cline", json.dumps({"mcpServers": {"code-context": entry}}))
    cli("install", "cline", "--profile", "full")
    assert servers("cline")["code-context"] == {
        "type": "streamableHttp",
        "url": f"{cli.daemon.url}/mcp/full",
        "timeout": 5,
        "autoApprove": ["search_code"],
    }


@pytest.mark.parametrize(
    "text",
    [
        'mcp_servers = { other = { command = "run" } }\n',
        'mcp_servers.other.command = "run"\n',
        '[mcp_servers]\nother = { command = "run" }\n',
        '[mcp_servers."code-context"]\ncommand = "old"\n[mcp_servers.other]\ncommand = "run"\n'
        '[mcp_servers.code-context.tools.get_chunk]\napproval_mode = "approve"\n',
    ],
)
def test_toml_tables_can_be_spelt_in_any_way(cli, text):
    saved("codex", text)
    assert cli("install", "codex").code == 0
    assert servers("codex")["code-context"]["url"] == f"{cli.daemon.url}/mcp"
    assert cli("uninstall", "codex").code == 0
    assert servers("codex") == {"other": {"command": "run"}}


@pytest.mark.parametrize("name", [name for name, client in CLIENTS.items() if client.project_files])
def test_project_scope_writes_at_the_repositorys_root_and_leaves_no_trace(cli, root, user_home, name):
    before = contents(commit(write_files(root, {"src/shop.py": ""})))
    os.chdir(root / "src")
    cli("install", name, "--scope", "project")
    assert "code-context" in servers(name, root / CLIENTS[name].project_files[0])
    cli("uninstall", name, "--scope", "project")
    assert contents(root) == before
    assert not contents(user_home)


def test_what_cannot_be_done_says_why(cli):
    assert "no MCP file for a single project" in cli("install", "windsurf", "--scope", "project").err
    assert "claude-code" in cli("install", "emacs").err
    assert "is not in" in cli("uninstall", "pi").out


_VALUES = st.recursive(
    st.none() | st.integers() | st.text('a"\\/*,}é', max_size=4),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text("ab/", max_size=2), inner, max_size=2),
    max_leaves=5,
)
_GAPS = st.sampled_from(["", " ", "\n  ", " // c1, }\n", '/* c2 " */'])


@settings(max_examples=150)
@given(st.dictionaries(st.text("abc", max_size=2), _VALUES, max_size=3), st.data())
def test_an_edit_of_json_changes_one_member_and_keeps_every_comment(members, data):
    def spaced(*parts):
        return "".join(data.draw(_GAPS) + part for part in parts)

    body = ",".join(spaced(json.dumps(key), ":", json.dumps(value), "") for key, value in members.items())
    text = spaced("{", body, "," * (bool(members) and data.draw(st.booleans())), "}", "")
    added = jsonc.put(text, ["ours"], {"url": "http://x"})
    assert jsonc.parse(added) == members | {"ours": {"url": "http://x"}}
    removed = jsonc.drop(added, ["ours"])
    assert jsonc.parse(removed) == members
    assert "".join(removed.split()) == "".join(text.split())
