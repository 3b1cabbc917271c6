"""A call ends when its client hangs up or cancels it. Left alone, the statement here would end in another way."""

import asyncio
import contextlib
import json
from http.client import HTTPConnection

import psutil
import pytest
from mcp import Client

from tests.support import Daemon, eventually

ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n"
HEADERS = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
# Its statements are never stopped by their own limit.
PATIENT = "from code_context import limits; limits.SQL_SECONDS = 600; from code_context.cli.main import main; main()"


def patient_daemon(home):
    return Daemon(home, program=("-c", PATIENT), embedder="none")


@pytest.fixture(scope="module")
def daemon(tmp_path_factory):
    with patient_daemon(tmp_path_factory.mktemp("home")) as daemon:
        yield daemon


@pytest.fixture
def question(daemon, root):
    return {"project_id": daemon.add(root, {"a.py": "def tax(): ..."}), "sql": ENDLESS}


def workers(daemon):
    found = []
    for child in psutil.Process(daemon.process.pid).children():
        with contextlib.suppress(psutil.Error, OSError):
            if any("query_worker" in word for word in child.cmdline()):
                found.append(child)
    return len(found)


def send(daemon, route, body, **headers):
    connection = HTTPConnection("127.0.0.1", daemon.port)
    connection.request("POST", route, json.dumps(body), HEADERS | headers)
    return connection


def call(question, request_id=1):
    params = {"name": "query_index", "arguments": question}
    return {"jsonrpc": "2.0", "id": request_id, "method": "tools/call", "params": params}


def cancel(daemon, request_id=1, **headers):
    message = {"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": request_id}}
    assert daemon.http.post("/mcp/full", json=message, headers=HEADERS | {"User-Agent": ""} | headers).is_success


def session(daemon):
    params = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    message = {"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": params}
    return {"Mcp-Session-Id": daemon.http.post("/mcp/full", json=message, headers=HEADERS).headers["Mcp-Session-Id"]}


@pytest.mark.parametrize("route", ["/api/v1/tools/query_index", "/mcp/full"])
def test_hanging_up(daemon, question, route):
    with contextlib.closing(send(daemon, route, call(question) if "mcp" in route else question)):
        eventually(lambda: workers(daemon))
    eventually(lambda: not workers(daemon))


@pytest.mark.parametrize("mode", ["legacy", "2026-07-28"])
def test_the_official_client_cancels(daemon, question, mode):
    async def use():
        async with Client(f"{daemon.url}/mcp/full", mode=mode) as client:
            asking = asyncio.create_task(client.call_tool("query_index", question))
            await asyncio.to_thread(eventually, lambda: workers(daemon))
            asking.cancel()
            await asyncio.to_thread(eventually, lambda: not workers(daemon))
            assert not (await client.call_tool("list_projects", {})).is_error

    asyncio.run(use())


def test_a_notification_ends_its_own_clients_call_and_not_anothers_with_the_same_id(daemon, question):
    sessions = session(daemon), session(daemon)
    first, second = (send(daemon, "/mcp/full", call(question), **headers) for headers in sessions)
    with contextlib.closing(first), contextlib.closing(second):
        eventually(lambda: workers(daemon) == 2)
        cancel(daemon, **sessions[0])
        assert b"cancelled: " in first.getresponse().read()
        eventually(lambda: workers(daemon) == 1)
        outcomes = [each["outcome"] for each in daemon.http.post("/console/activity", json={}).json()["calls"]]
        assert sorted(outcomes[:2]) == ["cancelled", "running"]
    eventually(lambda: not workers(daemon))


def test_a_client_without_a_session_id_can_cancel_too(daemon, question):
    with contextlib.closing(send(daemon, "/mcp/full", call(question, "x"))):
        eventually(lambda: workers(daemon))
        cancel(daemon, "x")
        eventually(lambda: not workers(daemon))


def test_a_flood_holds_up_neither_other_calls_nor_a_stop(tmp_path, root):
    with patient_daemon(tmp_path / "home") as daemon, contextlib.ExitStack() as stack:
        shop, mill = (daemon.add(root / name, {"a.py": "def tax(): ..."}) for name in ("shop", "mill"))
        for _ in range(100):
            flooding = send(daemon, "/api/v1/tools/query_index", {"project_id": shop, "sql": ENDLESS})
            stack.callback(flooding.close)
        eventually(lambda: workers(daemon))
        assert daemon.call("find_symbol", project_id=shop, symbol="tax")["symbols"]
        assert daemon.call("query_index", project_id=mill, sql="SELECT count(*) FROM files")["rows"] == [[1]]
        assert daemon.stop() == 0
    assert "Traceback" not in (daemon.home / "daemon.log").read_text()
