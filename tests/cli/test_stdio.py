"""The stdio bridge, through the official client and through a bare pipe."""

import asyncio
import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from mcp import Client, StdioServerParameters

from code_context.server.instance import running_instance
from code_context.tools.catalogue import MINIMAL
from tests.support import commit, write_files
from tests.systems import IS_WINDOWS


def bridge(*options, **client_options):
    arguments = ["-P", "-m", "code_context", "stdio", *options]
    return Client(StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ)), **client_options)


def piped(cli, *lines):
    with cli.process("stdio", stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        replies = process.communicate(b"\r\n".join(lines))[0]
    assert process.returncode == 0
    return [json.loads(line) for line in replies.splitlines()]


@pytest.mark.parametrize("mode", ["legacy", "2026-07-28"])
def test_tools_progress_prompts_and_resources_cross_it_in_both_eras(served, root, mode):
    progress = []

    async def note(done, total, message):
        progress.append(total)

    async def use():
        project = served.daemon.add(root / "中文", {f"m{number}.py": f"def f{number}(): ..." for number in range(30)})
        async with bridge("--profile", "minimal", mode=mode) as client:
            assert [tool.name for tool in (await client.list_tools()).tools] == [tool.name for tool in MINIMAL]
            found = await client.call_tool(
                "search_code", {"project_id": project, "query": "f7"}, progress_callback=note
            )
            assert found.content[0].text.startswith("m7.py:1")
            assert "é" in (await client.get_prompt("debug_error", {"error": "é"})).messages[0].content.text
            statistics = await client.read_resource(f"code-context://projects/{project}/statistics")
            assert "30 files" in statistics.contents[0].text

    asyncio.run(use())
    assert progress


def test_it_starts_the_daemon_starts_it_again_and_leaves_it_running(cli, root):
    arguments = {"project_id": str(commit(write_files(root, {"shop.py": "def total(): ..."}))), "symbol": "total"}

    async def use():
        async with bridge(mode="legacy") as client:
            before = await client.call_tool("find_symbol", arguments)
            assert (await asyncio.to_thread(cli, "stop", "--json")).json["stopped"]
            assert (await client.call_tool("find_symbol", arguments)).content == before.content
            assert "shop.py:1" in before.content[0].text

    cli.set(token="sesame")
    asyncio.run(use())
    # On Windows this client holds the bridge in a job that nothing may leave, and ends that job.
    assert IS_WINDOWS or running_instance(cli.daemon.home)


def test_bad_lines_get_errors_and_requests_are_answered_after_the_input_has_ended(served):
    replies = piped(
        served,
        b"{oops",
        b"[1]",
        b"",
        b'{"jsonrpc": "2.0", "method": "notifications/initialized"}',
        b'{"jsonrpc": "2.0", "id": "a", "method": "no/such"}',
        b'{"jsonrpc": "2.0", "id": 7, "method": "tools/list"}',
    )
    assert [reply["error"]["code"] for reply in replies[:2]] == [-32700, -32600]
    by_id = {reply["id"]: reply for reply in replies[2:]}
    assert by_id.keys() == {"a", 7}
    assert by_id["a"]["error"]["code"] == -32601
    assert by_id[7]["result"]["tools"]


class _DiesMidAnswer(BaseHTTPRequestHandler):
    def do_GET(self):
        self.wfile.write(b'HTTP/1.0 200 OK\r\n\r\n{"name": "code-context-mcp", "version": "1"}')

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.wfile.write(b'HTTP/1.0 200 OK\r\nContent-Type: text/event-stream\r\n\r\ndata: {"jsonrpc": "2.0", "res')


def test_an_answer_that_is_cut_short_becomes_an_error(cli):
    cli.set(autostart=0)
    with HTTPServer(("127.0.0.1", cli.daemon.port), _DiesMidAnswer) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            (reply,) = piped(cli, b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}')
        finally:
            server.shutdown()
    assert "stopped before it answered" in reply["error"]["message"]


def test_a_request_that_reaches_no_daemon_gets_the_reason(cli):
    cli.set(autostart=0)
    (reply,) = piped(cli, b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}')
    assert reply["id"] == 1
    assert "code-context serve" in reply["error"]["message"]
