"""The commands that ask and that manage projects, against a daemon process."""

import contextlib
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import typer

from code_context import limits
from code_context.cli import progress
from code_context.cli.api import MCP_ROUTES, Api, ToolReply
from code_context.cli.main import app
from code_context.cli.output import ExitCode
from code_context.cli.queries import WITHOUT_PROJECT
from code_context.errors import NotReady
from code_context.tools.catalogue import ALL, PROFILES
from tests.support import commit, write_files

SHOP = """
    #- billing/tax.py
    def sales_tax(amount, region):
        \"\"\"Work out the tax that a region levies on an amount.\"\"\"
        return amount * RATES[region]

    #- billing/invoice.py
    from billing.tax import sales_tax

    def total(amount):
        return amount + sales_tax(amount, "EU")

    #- web/views.py
    def checkout(amount): ...

    #- .env
    KEY=1
"""


@pytest.fixture
def shop(served, root):
    commit(write_files(root, SHOP))
    return served


@pytest.mark.parametrize(
    ("arguments", "listed", "path"),
    [
        (["search", "tax", "of", "a", "region"], "hits", "billing/tax.py"),
        (["grep", "RATES["], "hits", "billing/tax.py"),
        (["grep", "-i", "-m", "regex", r"rates\[\w+"], "hits", "billing/tax.py"),
        (["symbol", "total"], "symbols", "billing/invoice.py"),
        (["refs", "sales_tax"], "references", "billing/invoice.py"),
        (["call", "find_symbol", '{"symbol": "total"}'], "symbols", "billing/invoice.py"),
    ],
)
def test_a_question_needs_no_set_up_and_answers_as_text_or_json(shop, root, arguments, listed, path):
    os.chdir(root / "web")
    text = shop(*arguments)
    assert (text.code, text.err) == (0, "")
    assert path in text.out
    assert "\x1b" not in text.out
    assert shop(*arguments, "--json").json[listed][0]["path"] == path


def test_a_question_is_asked_once(shop, monkeypatch):
    routes, post = [], Api.post
    monkeypatch.setattr(Api, "post", lambda api, route, *rest: routes.append(route) or post(api, route, *rest))
    assert shop("symbol", "total").code == 0
    assert len(routes) == 1


def test_a_query_can_be_piped_in_as_an_editor_saved_it(shop):
    plain = shop("grep", "def total", "--json").json["hits"][0]["symbol"]
    piped = shop("search", "-", "--json", stdin=b"\xef\xbb\xbftotal\r\n").json["hits"][0]["symbol"]
    assert piped == plain == "total"
    assert "invoice.py:3" in shop("call", "find_symbol", "-", stdin=b'\xef\xbb\xbf{"symbol": "total"}\r\n').out
    assert "def total" in shop("call", "get_chunk", '{"chunk_id": "billing/invoice.py:3"}').out
    assert "MB at most" in shop("search", "-", stdin=b"x" * (limits.REQUEST_BYTES + 1)).err


def test_paths_are_read_from_the_current_folder_or_else_from_the_root(shop, root):
    os.chdir(root / "billing")
    for typed, wanted in {"tax.py": "billing/tax.py", "../web": "web/views.py", "web": "web/views.py"}.items():
        assert {hit["path"] for hit in shop("grep", "amount", "--path", typed, "--json").json["hits"]} == {wanted}
    assert shop("status", "../.env").out.startswith(".env: not indexed")
    os.chdir(root.parent)
    assert shop("status", root / ".env").out.startswith(".env: not indexed")


def test_a_cursor_goes_on_where_the_limit_stopped(shop):
    first = shop("grep", "amount", "-n", 4, "--json").json
    rest = shop("grep", "amount", "--cursor", first["next_cursor"], "--json").json
    assert first["hits"] + rest["hits"] == shop("grep", "amount", "--json").json["hits"]


def test_projects_are_indexed_listed_asked_from_afar_and_removed(served, root, tmp_path):
    write_files(root, SHOP + "    #- only.py\n    def only_in_this_shop(): ...\n")
    assert "Run `code-context index`" in served("symbol", "total").err
    os.chdir(tmp_path)
    indexed = served("index", "shop", "--id", "corner-shop", "--wait", "--json").json
    assert (indexed["state"], indexed["files"], indexed["vectors"]["state"]) == ("ready", 4, "complete")
    assert re.search(rf"^corner-shop +ready +{re.escape(str(root))}$", served("list").out, re.MULTILINE)
    for where in (["-p", "corner-shop"], ["-p", "./shop/web"], ["--all"]):
        assert "only.py:1" in served("symbol", "only_in_this_shop", *where).out
    assert "4 files" in served("index", "--force", "-p", "corner-shop").out
    assert served("remove", "corner-shop").out.startswith("Removed corner-shop")
    assert "corner-shop" not in [it["project_id"] for it in served("list", "--json").json["projects"]]


def test_index_takes_the_current_folder_when_it_is_in_no_repository(served, root):
    write_files(root, SHOP)
    assert served("index", "--json").json["path"] == str(root)


@pytest.mark.parametrize(
    "arguments", [["grep", "zebra"], ["symbol", "zebra"], ["refs", "checkout"], ["refs", "sales_tax", "--path", "web"]]
)
def test_no_match_exits_with_1(shop, arguments):
    assert shop(*arguments).code == shop(*arguments, "--json").code == ExitCode.NO_MATCH


@pytest.mark.parametrize("gap", [{"pending_files": 2}, {"unsearched_files": 9}, {"unavailable": {"shop": "gone"}}])
def test_no_match_in_part_of_the_code_is_a_failure(served, monkeypatch, gap):
    monkeypatch.setattr(Api, "ask", lambda *_: ToolReply({"hits": [], **gap}, "No line matches."))
    monkeypatch.setattr(limits, "FIRST_INDEX_WAIT_SECONDS", 0)
    assert served("grep", "zebra").code == ExitCode.FAILED


def test_a_large_change_is_waited_for(served, monkeypatch):
    answers = iter([ToolReply({"hits": [], "pending_files": 200}, "stale"), ToolReply({"hits": [1]}, "current")])
    monkeypatch.setattr(Api, "ask", lambda *_: next(answers))
    assert served("grep", "zebra") == (0, "current\n", "")


def test_a_daemon_that_is_ready_for_nothing_is_not_waited_for(shop, monkeypatch):
    def shut(*_):
        raise NotReady("The gate is shut.")

    monkeypatch.setattr(Api, "ask", shut)
    assert shop("symbol", "total") == (ExitCode.FAILED, "", "error: The gate is shut.\n")


def test_a_first_index_that_outlasts_one_call_is_waited_for(shop, monkeypatch):
    refusals, ask = [NotReady("Ask again.")], Api.ask

    def slow(*arguments):
        if refusals:
            raise refusals.pop()
        return ask(*arguments)

    monkeypatch.setattr(Api, "ask", slow)
    assert "invoice.py:3" in shop("symbol", "total").out


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        (["search"], "invalid_argument", "Missing argument"),
        (["search", " "], "invalid_argument", "empty"),
        (["search", "tax", "--limit", "999"], "invalid_argument", "--limit"),
        (["search", "tax", "--all", "-p", "shop"], "invalid_argument", "contradict"),
        (["search", "tax", "-p", "nowhere"], "unknown_project", "nowhere"),
        (["grep", "-m", "regex", "("], "invalid_argument", "regular expression"),
        (["index", "missing"], "not_found", "missing"),
        (["index", ".", "--all"], "invalid_argument", "neither"),
        (["call", "nothing"], "not_found", "search_code"),
        (["call", "../../health"], "not_found", "No such route"),
        (["call", "find_symbol", "{symbol: 1}"], "invalid_argument", "not JSON"),
        (["call", "find_symbol", "[]"], "invalid_argument", "not an object"),
        (["serach"], "invalid_argument", "No such command"),
    ],
)
def test_bad_input_is_one_line_and_exits_with_2(shop, arguments, code, cause):
    ran = shop(*arguments)
    assert (ran.code, ran.out, ran.err.count("\n")) == (ExitCode.BAD_INPUT, "", 1)
    assert cause in ran.err
    assert shop(*arguments, "--json").json["error"]["code"] == code


def test_a_repository_cannot_drive_the_terminal(served, root):
    commit(write_files(root, {"a\x1b[31m.py": 'banner = "\x1b]0;owned\x07 \u202e"\n'}))
    assert '"\\x1b]0;owned\\x07 \\u202e"' in (out := served("grep", "banner").out)
    assert "\x1b" not in out


def test_a_reader_that_leaves_early_is_no_error(shop):
    with shop.process("grep", "amount", stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


class _Scripted:
    """Stands in for a daemon whose work would have to be slow to be seen."""

    def __init__(self, *vectors):
        self._vectors = list(vectors)

    def call(self, _tool, _arguments):
        job = {"done": 1200, "total": 4800, "seconds_left": 30}
        return {"project_id": "shop", "progress": job, "vectors": self._vectors and self._vectors.pop(0)}


@contextlib.contextmanager
def terminal(monkeypatch):
    """Yields a function that reads standard error until a text has been drawn."""
    reader, writer = os.openpty()
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", "120")

    def read_until(text):
        seen = b""
        while text.encode() not in seen:
            seen += os.read(reader, 4096)
        return seen.decode(errors="replace")

    with os.fdopen(writer, "w") as screen, contextlib.redirect_stderr(screen):
        yield read_until
    os.close(reader)


def test_a_terminal_is_shown_progress_and_the_time_left(monkeypatch):
    running = {"state": "running", "percent": 40, "seconds_left": 300, "detail": "embedding symbols"}
    with terminal(monkeypatch) as read_until:
        with progress.showing_indexing(_Scripted(), "shop"):
            assert "1,200 of 4,800 files, 30 s left" in read_until("left")
        progress.wait_for_vectors(_Scripted(running, {"state": "complete"}), "shop")
        print("the end", file=sys.stderr, flush=True)
        assert "embedding symbols, 5 min left" in read_until("the end")


def test_what_the_commands_know_of_the_tools_is_true():
    assert set(WITHOUT_PROJECT) == {"register_project"} | {
        tool.name for tool in ALL if "project_id" not in tool.arguments.model_fields
    }
    assert {name: profile.route for name, profile in PROFILES.items()} == MCP_ROUTES


def test_commands_do_not_load_the_engine():
    program = "import sys, code_context.cli.main; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"numpy", "mcp", "starlette", "tree_sitter", "apsw", "rich"} & set(loaded)


def test_the_manual_lists_each_command_with_its_options_and_each_exit_code():
    manual = (Path(__file__).parents[2] / "docs/commands.md").read_text()
    rows = {
        row[0]: row[1]
        for row in re.findall(r"^\| `([a-z]+)[^`]*` \|(.*?)\|", manual.partition("\n## Options")[0], re.M)
    }
    documented = {name: set(re.findall(r"--[a-z-]+", options)) for name, options in rows.items()}
    commands = typer.main.get_command(app).commands
    options = {name: {opt for it in command.params for opt in it.opts} for name, command in commands.items()}
    assert documented == {name: {opt for opt in each if opt.startswith("--")} for name, each in options.items()}
    for option in set().union(*options.values()):
        assert not option.startswith("-") or f"`{option}" in manual.partition("\n## Options")[2]
    assert re.findall(r"^\| (\d+) \|", manual, re.M) == [str(code) for code in (0, *map(int, ExitCode), 130)]
