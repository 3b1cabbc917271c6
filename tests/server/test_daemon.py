"""The daemon as a process, through the official MCP client."""

import asyncio
import contextlib
import signal
import socket
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx2
import psutil
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from code_context.tools.catalogue import CORE
from tests.support import Daemon, commit, eventually, write_files
from tests.systems import posix_only

SHOP = """
    #- billing/tax.py
    def sales_tax(amount, region):
        \"\"\"Work out the tax that a region levies on an amount.\"\"\"
        return amount * RATES[region]

    #- billing/invoice.py
    from billing.tax import sales_tax

    def total(amount):
        return amount + sales_tax(amount, "EU")
"""
ERAS = pytest.mark.parametrize("mode", ["legacy", "2026-07-28"])


async def text_of(client, tool, **arguments):
    reply = await client.call_tool(tool, arguments)
    assert not reply.is_error, reply.content
    assert reply.structured_content is None
    return reply.content[0].text


def refused_start(daemon, **changes):
    environment = daemon.environment | {f"CODE_CONTEXT_{name.upper()}": str(value) for name, value in changes.items()}
    done = subprocess.run(
        [sys.executable, "-m", "code_context"], env=environment, capture_output=True, text=True, timeout=60
    )
    assert done.returncode
    assert "Traceback" not in done.stderr
    return " ".join(done.stderr.split())


@ERAS
def test_the_first_tools_work_in_both_protocol_eras(daemon, root, mode):
    async def use():
        async with Client(f"{daemon.url}/mcp", mode=mode) as client:
            tools = {tool.name: tool for tool in (await client.list_tools()).tools}
            assert list(tools) == [tool.name for tool in CORE]
            writers = {name for name, tool in tools.items() if not tool.annotations.read_only_hint}
            assert writers == {"register_project", "remove_project", "index_project"}
            name = f"shop-{mode}"
            await text_of(client, "register_project", path=str(write_files(root, SHOP)), project_id=name)
            assert "ready" in await text_of(client, "index_project", project_id=name)
            assert name in await text_of(client, "list_projects")
            assert "2 files" in await text_of(client, "get_index_status", project_id=name)
            assert "tax.py" in await text_of(client, "search_code", project_id=name, query="tax of a region")
            assert "1 matching line" in await text_of(client, "search_text", project_id=name, query="RATES[")
            assert "invoice.py\n    1 from" in await text_of(
                client, "find_references", project_id=name, symbol="sales_tax"
            )
            found = await text_of(client, "find_symbol", project_id=name, symbol="sales_tax")
            chunk_id = next(word for word in found.split() if word.startswith(f"{name}:"))
            assert "3     return amount * RATES[region]" in await text_of(client, "get_chunk", chunk_id=chunk_id)
            await text_of(client, "remove_project", project_id=name)
            refusal = await client.call_tool("find_symbol", {"project_id": name, "symbol": "total"})
            assert refusal.is_error
            assert refusal.content[0].text.startswith("unknown_project: ")

    asyncio.run(use())


def test_field_case_26_a_first_call_needs_only_a_path_and_a_question(daemon, root):
    async def use():
        async with Client(f"{daemon.url}/mcp/minimal") as client:
            where = str(commit(write_files(root, SHOP)) / "billing")
            answer = await text_of(client, "search_code", project_id=where, query="how is a region's tax worked out")
            assert answer.startswith("billing/tax.py:1-3")
            found = await text_of(client, "discover_tools", task="where is this function defined")
            assert found.startswith("find_symbol: ")
            arguments = {"project_id": where, "symbol": "total"}
            assert "invoice.py:3" in await text_of(client, "execute_tool", name="find_symbol", arguments=arguments)
            refusal = await client.call_tool(
                "execute_tool", {"name": "remove_project", "arguments": {"project_id": where}}
            )
            assert refusal.content[0].text.startswith("forbidden: ")

    asyncio.run(use())


@ERAS
def test_indexing_reports_rising_progress(daemon, root, mode):
    seen = []

    async def note(done, total, message):
        seen.append((done, total))

    async def use():
        async with Client(f"{daemon.url}/mcp", mode=mode) as client:
            project = daemon.add(root, {f"m{number}.py": "def f(): ..." for number in range(300)})
            await client.call_tool("index_project", {"project_id": project}, progress_callback=note)

    asyncio.run(use())
    assert seen
    assert seen == sorted(set(seen))
    assert {total for _, total in seen} == {300}


def test_field_case_12_a_client_carries_on_across_a_restart(root, tmp_path):
    async def use(daemon):
        arguments = {"project_id": daemon.add(root, SHOP), "symbol": "total"}
        async with (
            httpx2.AsyncClient(headers={"Authorization": "Bearer sesame"}, timeout=120) as http,
            Client(streamable_http_client(f"{daemon.url}/mcp", http_client=http), mode="legacy") as client,
        ):
            before = await text_of(client, "find_symbol", **arguments)
            await asyncio.to_thread(lambda: (daemon.stop(), daemon.start()))
            assert await text_of(client, "find_symbol", **arguments) == before

    with Daemon(tmp_path / "home", token="sesame") as daemon:
        asyncio.run(use(daemon))
    assert "sesame" not in (daemon.home / "daemon.log").read_text()


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
@posix_only
def test_a_signal_stops_it_cleanly_in_a_private_data_folder(root, tmp_path, number):
    (tmp_path / "home").mkdir(mode=0o755)
    with Daemon(tmp_path / "home") as daemon:
        daemon.call("index_project", project_id=daemon.add(root, SHOP))
        children = psutil.Process(daemon.process.pid).children()
        daemon.process.send_signal(number)
        assert daemon.process.wait(60) == 0
    assert children
    assert not any(child.is_running() for child in children)
    assert not list(daemon.home.rglob("*-wal"))
    assert stat.S_IMODE(daemon.home.stat().st_mode) == 0o700


def test_a_start_that_cannot_work_says_why(daemon, tmp_path):
    assert f"already running on {daemon.home} at {daemon.url}" in refused_start(daemon)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "is taken" in refused_start(daemon, home=tmp_path, port=taken.getsockname()[1])
    assert "CODE_CONTEXT_TOKEN" in refused_start(daemon, home=tmp_path, host="0.0.0.0")
    assert "CODE_CONTEXT_TOKEN" in refused_start(daemon, home=tmp_path, host="0.0.0.0", token=" \r")
    assert "CODE_CONTEXT_DIMENSIONS: use one of 128" in refused_start(daemon, home=tmp_path, dimensions=100)


def test_a_repository_that_the_daemon_starts_in_can_neither_configure_it_nor_run_in_it(root, tmp_path, monkeypatch):
    planted = f"open({str(tmp_path / 'ran')!r}, 'w')"
    write_files(root, {".env": "CODE_CONTEXT_TOKEN=planted", "numpy.py": planted, "tree_sitter.py": planted})
    monkeypatch.chdir(root)
    with Daemon(tmp_path / "home") as daemon:
        assert daemon.call("index_project", project_id=daemon.add(root))["files"] == 2
    assert not (tmp_path / "ran").exists()


def test_field_case_12_the_first_answer_of_a_starting_daemon_is_the_right_one(tmp_path):
    def first_reply():
        request = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
        with contextlib.suppress(httpx2.ConnectError):
            return daemon.http.post("/mcp", json=request, headers={"Accept": "application/json, text/event-stream"})
        return None

    daemon = Daemon(tmp_path / "home")
    with ThreadPoolExecutor() as pool:
        early = pool.submit(eventually, first_reply)
        with daemon:
            assert (early.result().status_code, "search_code" in early.result().text) == (200, True)
