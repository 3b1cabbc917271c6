"""The workspace as users meet it: a daemon process, the official MCP client, and `trust` in a pseudo-terminal."""

import asyncio
import contextlib
import json
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import httpx2
import psutil
import pytest
from mcp import Client

from code_context.errors import Conflict
from code_context.workspace.project_files import DRAFT_NAME
from code_context.workspace.stores.checkpoints import CheckpointStore
from code_context.workspace.stores.notes import NoteStore
from code_context.workspace.stores.trust import TrustStore
from code_context.workspace.trust import declared_in
from tests.support import Daemon, commit, eventually, is_gone, write_files

PROGRAM = [sys.executable, "-P", "-m", "code_context"]
READERS = {"get_changes", "search_history", "query_index", "recall_notes", "list_checkpoints"}
WRITERS = {
    "record_note",
    "delete_note",
    "create_checkpoint",
    "restore_checkpoint",
    "delete_checkpoint",
    "run_validation",
}


def with_command(root, script):
    command = json.dumps([sys.executable, "-S", "-c", script])
    return write_files(root, {".code-context.toml": f"[commands]\ntest = {command}\n"})


def pin(daemon, root):
    with contextlib.closing(TrustStore(daemon.home)) as store:
        store.pin(root, declared_in(root))


def trust_in_a_terminal(daemon, folder, typed):
    """Return the exit code and all that was shown."""
    ours, theirs = os.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    with subprocess.Popen([*PROGRAM, "trust"], cwd=folder, env=daemon.environment, **streams) as process:
        os.close(theirs)
        os.write(ours, typed.encode())
        shown = b""
        with contextlib.suppress(OSError):
            while part := os.read(ours, 4096):
                shown += part
    os.close(ours)
    return process.returncode, shown.decode()


def test_only_a_yes_at_a_terminal_lifts_the_403(daemon, root):
    def refusals():
        replies = (daemon.post(tool, project_id=shop, name="test") for tool in ("run_validation", "restore_checkpoint"))
        return [(reply.status_code, reply.json().get("error", {}).get("code")) for reply in replies]

    def command(*arguments, **options):
        return subprocess.run([*PROGRAM, *arguments], cwd=root, env=daemon.environment, capture_output=True, **options)

    shop = daemon.add(with_command(root, "print('ran')#\x1b[2K\r\u202e"), {"src/a.py": "A = 1\n"})
    piped = command("trust", input=b"y\n")
    assert (piped.returncode, b"terminal" in piped.stderr) == (4, True)
    code, shown = trust_in_a_terminal(daemon, root, "\n")
    assert (code, "[y/N]" in shown, "\x1b" in shown) == (4, True, False)
    assert r""""-c", "print('ran')#\u001b[2K\r\u202e"]""" in shown
    assert daemon.post("trust", project_id=shop).status_code == 404
    assert refusals() == [(403, "untrusted")] * 2

    daemon.call("create_checkpoint", project_id=daemon.add(with_command(root, "print('ran')")), name="test")
    assert trust_in_a_terminal(daemon, root / "src", "y\n")[0] == 0
    assert refusals() == [(200, None)] * 2
    assert command("call", "run_validation", '{"name": "test"}').stdout.endswith(b"output:\nran\n")
    assert command("trust", "--revoke", "--project", shop).returncode == 0
    assert refusals() == [(403, "untrusted")] * 2


def test_every_tool_works_through_an_mcp_client_in_the_full_profile_only(daemon, root):
    commit(write_files(with_command(root, "print('1 passed')"), {"tax.py": "def rate():\n    return 1\n"}), "Add tax")
    pin(daemon, root)
    progress = []

    async def note_progress(_done, total, _message):
        progress.append(total)

    async def use():
        async with Client(f"{daemon.url}/mcp") as core:
            assert (READERS | WRITERS).isdisjoint(tool.name for tool in (await core.list_tools()).tools)
        async with Client(f"{daemon.url}/mcp/full") as client:

            async def ask(tool, **arguments):
                arguments["project_id"] = str(root)
                reply = await client.call_tool(tool, arguments, progress_callback=note_progress)
                assert not reply.is_error, reply.content
                return reply.content[0].text

            tools = (await client.list_tools()).tools
            assert {it.name for it in tools if it.annotations.read_only_hint} & (READERS | WRITERS) == READERS
            assert "Saved 2 indexed files" in await ask("create_checkpoint", name="start")
            assert "start" in await ask("list_checkpoints")
            assert "test passed" in await ask("run_validation", name="test")
            evidence = {"commit": "HEAD", "validation": "test"}
            recorded = await ask("record_note", text="Flat", anchors=["rate"], kind="lesson", evidence=evidence)
            write_files(root, {"tax.py": "def rate():\n    return 2\n"})
            assert "body of function rate" in await ask("get_changes")
            assert "tax.py:rate (CHANGED since)" in await ask("recall_notes")
            assert "Add tax\n  added" in await ask("search_history", symbol="rate")
            assert await ask("query_index", sql="SELECT name FROM symbols") == "name\nrate"
            assert "overwritten: tax.py" in await ask("restore_checkpoint", name="start")
            assert "Deleted checkpoint start" in await ask("delete_checkpoint", name="start")
            assert "Flat" in await ask("delete_note", note_id=int(recorded.split()[2].rstrip(",")))

    asyncio.run(use())
    assert 300 in progress


def message(method, **fields):
    return json.dumps({"jsonrpc": "2.0", "method": method, **fields}).encode() + b"\n"


@contextlib.contextmanager
def through_a_command(daemon, arguments):
    with subprocess.Popen([*PROGRAM, "call", "run_validation", json.dumps(arguments)], env=daemon.environment) as it:
        yield
        it.terminate()


@contextlib.contextmanager
def through_stdio(daemon, arguments):
    command = [*PROGRAM, "stdio", "--profile", "full"]
    with subprocess.Popen(command, env=daemon.environment, stdin=subprocess.PIPE, bufsize=0) as bridge:
        bridge.stdin.write(message("tools/call", id=1, params={"name": "run_validation", "arguments": arguments}))
        yield
        bridge.stdin.write(message("notifications/cancelled", params={"requestId": 1}))
        # The bridge's own end would hang up too.
        eventually(lambda: not psutil.Process(bridge.pid).net_connections())


@contextlib.contextmanager
def through_mcp(daemon, arguments):
    async def ask():
        async with Client(f"{daemon.url}/mcp/full", mode="2026-07-28") as client:
            asking = asyncio.create_task(client.call_tool("run_validation", arguments))
            await asyncio.to_thread(given_up.wait)
            asking.cancel()

    given_up = threading.Event()
    with ThreadPoolExecutor() as pool:
        asked = pool.submit(asyncio.run, ask())
        try:
            yield
        finally:
            given_up.set()
        asked.result()


@pytest.mark.parametrize("asking", [through_a_command, through_stdio, through_mcp])
def test_a_command_ends_when_its_client_gives_up_and_counts_as_no_run(daemon, root, asking):
    shop = daemon.add(with_command(root, "import os, time; open('pid', 'w').write(str(os.getpid())); time.sleep(600)"))
    pin(daemon, root)
    with asking(daemon, {"project_id": shop, "name": "test"}):
        command = psutil.Process(int(eventually(lambda: (root / "pid").exists() and (root / "pid").read_text())))
    eventually(lambda: is_gone(command))
    # It gives 409 while the command holds the folder.
    eventually(lambda: daemon.post("restore_checkpoint", project_id=shop, name="none").status_code == 404)
    with contextlib.closing(TrustStore(daemon.home)) as store:
        assert store.last_run(root, "test") is None


def test_kill_9_mid_write_loses_nothing_and_leaves_no_command_running(root, tmp_path):
    def files(version):
        return {f"m{number}.txt": f"{version} {number}\n" * 200 for number in range(50)}

    def versions_on_disk():
        return {next((it for it in "ab" if (root / path).read_text() == texts[it][path]), None) for path in texts["a"]}

    def until_killed(tool, arguments_for, project):
        with contextlib.suppress(httpx2.TransportError):
            for number in count():
                daemon.call(tool, project_id=project, **arguments_for(number))
                acknowledged[tool] = number + 1

    texts, acknowledged = {version: files(version) for version in "ab"}, {}
    calm = with_command(tmp_path / "calm", "import os, time; open('pid', 'w').write(str(os.getpid())); time.sleep(600)")
    with Daemon(tmp_path / "home", embedder="none") as daemon:
        shop, other = daemon.add(root), daemon.add(calm, texts["a"])
        for version in "ab":
            write_files(root, texts[version])
            daemon.call("create_checkpoint", project_id=shop, name=version)
        pin(daemon, root)
        pin(daemon, calm.resolve())
        with ThreadPoolExecutor() as pool:
            try:
                work = [
                    pool.submit(until_killed, "run_validation", lambda _: {"name": "test"}, other),
                    pool.submit(
                        until_killed, "record_note", lambda it: {"text": str(it), "anchors": ["m1.txt"]}, other
                    ),
                    pool.submit(until_killed, "create_checkpoint", lambda it: {"name": str(it)}, other),
                ]
                command = psutil.Process(
                    int(eventually(lambda: (calm / "pid").exists() and (calm / "pid").read_text()))
                )
                eventually(lambda: len(acknowledged) == 2)
                work.append(pool.submit(until_killed, "restore_checkpoint", lambda it: {"name": "ab"[it % 2]}, shop))
                eventually(lambda: {"a", "b"} <= versions_on_disk())
            finally:
                daemon.kill()
        assert [each.result() for each in work] == [None] * 4
        eventually(lambda: is_gone(command))
        assert None not in versions_on_disk()

        daemon.start()
        notes = daemon.call("recall_notes", project_id=other)
        assert notes["total"] - acknowledged["record_note"] in (0, 1)
        assert all(len(note["anchors"]) == 1 for note in notes["notes"])
        newest = daemon.call("list_checkpoints", project_id=other)["checkpoints"][0]
        assert int(newest["name"]) >= acknowledged["create_checkpoint"] - 1
        assert {it["path"] for it in daemon.call("get_changes", project_id=other, since=newest["name"])["files"]} <= {
            "pid"
        }
        undo = daemon.call("list_checkpoints", project_id=shop)["checkpoints"][0]["name"]
        daemon.call("restore_checkpoint", project_id=shop, name=undo)
        assert versions_on_disk() in ({"a"}, {"b"})
        for version in "ab":
            daemon.call("restore_checkpoint", project_id=shop, name=version)
            assert versions_on_disk() == {version}
        assert not (root / DRAFT_NAME).exists()
    for store in (NoteStore, CheckpointStore, TrustStore):
        with contextlib.closing(store(daemon.home)) as opened:
            assert opened.problems() == []


@pytest.mark.parametrize("store", [NoteStore, CheckpointStore, TrustStore])
def test_data_from_a_newer_release_is_refused_and_left_alone(store, tmp_path):
    with contextlib.closing(store(tmp_path)) as newer, newer.write() as connection:
        assert connection.pragma("user_version") == 2
        connection.pragma("user_version", 99)
    before = newer.path.read_bytes()
    with pytest.raises(Conflict, match="format 99"):
        store(tmp_path).keys(tmp_path)
    assert "format 99" in store(tmp_path).problems()[0]
    assert newer.path.read_bytes() == before
