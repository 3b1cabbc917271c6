"""Claude Code and Codex themselves, after `setup`, with a model that follows a script. `.ci/clients` installs them."""

import json
import os
import secrets
import subprocess

import pytest

from code_context.cli import launch
from code_context.cli.setup.parts import INSTRUCTIONS
from code_context.platform.login_services import Systemd
from code_context.server.console import ACTIVITY_ROUTE
from code_context.settings import load_settings
from code_context.tools.catalogue import CORE, FULL
from tests.cli.mock_model import MockModel
from tests.support import commit, write_files

pytestmark = pytest.mark.external

SHOP = {"tax.py": "def sales_tax(amount): ...\n", "invoice.py": "from tax import sales_tax as vat\n\ndue = vat(100)\n"}
AFTER_GREP = "code-context: This search missed uses of sales_tax as vat: invoice.py:3."
AFTER_EDIT = "code-context: Calls that no longer fit sales_tax: invoice.py:3."
BLOCK = INSTRUCTIONS.splitlines()[2]
SAMPLES = {"query": "sales tax", "task": "sales tax", "symbol": "sales_tax", "new_name": "levy", "sql": "SELECT 1"}


@pytest.fixture(autouse=True)
def user_home(user_home, monkeypatch):
    """With a space in its path, and the clients' folders linked into a repository of dotfiles."""
    home = write_files(user_home / "my home", {"dot/codex/hooks.json": "", "dot/claude/CLAUDE.md": "Be brief.\n"})
    for name in ("codex", "claude"):
        (home / f".{name}").symlink_to(home / "dot" / name)
    monkeypatch.setenv("HOME", str(home))
    return home


@pytest.fixture(params=["bridge", "http"])
def set_up(request, cli, root, user_home, monkeypatch):
    """Over the bridge the daemon wants a token, and is not running when the client starts."""

    def set_up(*options):
        commit(write_files(root, SHOP))
        cli.set(hook_seconds=25, home=user_home / "data é")
        cli.daemon.home = user_home / "data é"
        if request.param == "bridge":
            cli.set(token=secrets.token_hex())
        else:
            # The user's own service, which is running.
            write_files(Systemd().path.parent, {Systemd().path.name: ""})
            monkeypatch.setattr(Systemd, "is_available", lambda _: True)
            cli("serve", "--detach")
        ran = cli("setup", "--yes", *options)
        assert (ran.code, request.param in ran.out.lower().partition("answered")[2]) == (0, True), ran
        if request.param == "bridge":
            cli("stop")

    return set_up


def run(model, *command):
    """None of the test's settings reach a client, and whatever else it would fetch ends at the mock."""
    environment = {name: os.environ[name] for name in ("HOME", "PATH")} | {
        "ANTHROPIC_BASE_URL": model.url,
        "ANTHROPIC_API_KEY": secrets.token_hex(),
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        # On a busy machine the daemon may start after the first turn, and no test may rest on time.
        "MCP_CONNECT_TIMEOUT_MS": "120000",
        "HTTPS_PROXY": model.url,
        "NO_PROXY": "127.0.0.1",
    }
    done = subprocess.run(command, env=environment, input="", capture_output=True, text=True, timeout=300)
    assert (done.returncode, done.stdout.strip(), model.calls) == (0, "Done", []), done.stderr
    return [json.dumps(request) for request in model.requests]


def codex(model):
    provider = f'model_providers.mock={{name="mock",base_url="{model.url}/v1"}}'
    settings = (provider, 'model_provider="mock"', "analytics.enabled=false", "features.plugins=false")
    options = [word for each in settings for word in ("--config", each)]
    return run(model, "codex", "exec", "--sandbox", "workspace-write", "--model", "gpt-5.5", *options, "Go")


def arguments_for(tool, root):
    known = SAMPLES | {"project_id": str(root)}
    special = {
        "register_project": {"path": str(root)},
        "get_chunk": {"chunk_id": f"{root.name}:tax.py:1-1"},
        "search_history": {"project_id": str(root)},
        "execute_tool": {"name": "get_overview", "arguments": {"project_id": str(root)}},
    }
    return special.get(tool.name) or {name: known[name] for name in tool.arguments.model_fields if name in known}


def first_with(text, requests):
    return next((position for position, request in enumerate(requests) if text in request), None)


def test_claude_code_gets_the_tools_the_instructions_and_the_hooks_text(set_up, root):
    set_up()
    calls = [
        ("mcp__code-context__find_symbol", {"project_id": str(root), "symbol": "sales_tax"}),
        ("Bash", {"command": "grep -rn sales_tax ."}),
        ("Read", {"file_path": str(root / "tax.py")}),
        ("Edit", {"file_path": str(root / "tax.py"), "old_string": "amount", "new_string": "amount, region"}),
        ("Bash", {"command": "rm tax.py && false"}),
        ("Agent", {"description": "Look", "prompt": "Look around", "run_in_background": False}),
    ]
    with MockModel(calls) as model:
        requests = run(model, "claude", "-p", "Go", "--allowedTools", "Bash,Edit,Read,Agent,mcp__code-context")
    assert {f"mcp__code-context__{tool.name}" for tool in CORE} <= {it["name"] for it in model.requests[0]["tools"]}
    told = (BLOCK, "tax.py:1", AFTER_GREP, AFTER_EDIT, "code-context: tax.py is gone")
    assert [first_with(text, requests) for text in told] == [0, 1, 2, 4, 5]
    subagents = [request for request in requests if "Look around" in request and AFTER_GREP not in request]
    assert BLOCK in subagents[0]


def test_codex_gets_them_too_and_can_call_every_tool_that_reads_or_indexes(set_up, root, request):
    is_full = request.node.callspec.params["set_up"] == "http"
    set_up(*(["--profile", "full"] if is_full else []))
    indexing = ("register_project", "index_project", "check_index")
    tools = [it for it in (FULL if is_full else CORE) if it.effect == "reads" or it.name in indexing]
    calls = [(f"mcp__code_context.{tool.name}", arguments_for(tool, root)) for tool in tools]
    patch = "*** Update File: tax.py\n@@\n-def sales_tax(amount): ...\n+def sales_tax(amount, region): ...\n"
    calls += [
        ("exec_command", {"cmd": "grep -rn sales_tax ."}),
        ("apply_patch", f"*** Begin Patch\n{patch}*** End Patch"),
    ]
    with MockModel(calls) as model:
        requests = codex(model)
    offered = next(it for it in model.requests[0]["tools"] if it.get("name") == "mcp__code_context")["tools"]
    assert {tool.name for tool in tools} <= {it["name"] for it in offered}
    told = [first_with(text, requests) for text in (BLOCK, AFTER_GREP, AFTER_EDIT)]
    assert told == [0, len(tools) + 1, len(tools) + 2]
    # The daemon's own list says which calls reached it, and how they ended.
    with launch.find(load_settings()).post(ACTIVITY_ROUTE, b"{}", {}) as reply:
        outcomes = {each["tool"]: each["outcome"] for each in json.load(reply)["calls"]}
    assert outcomes == {tool.name: "ok" for tool in tools}
