"""The console's page, its policy, signing in, and what it is told of the daemon."""

import os
import re
import subprocess
import sys
from pathlib import Path

import httpx2
import pytest

from code_context import limits, server
from code_context.errors import NotFound
from code_context.search.weights import WEIGHTS
from code_context.server import activity
from code_context.server.calls import RecentCalls
from code_context.server.passes import Secrets
from code_context.settings import Settings
from tests.support import eventually

STATIC = Path(server.__file__).with_name("static")
FILES = sorted(path.relative_to(STATIC).as_posix() for path in STATIC.rglob("*.*"))
TYPES = {"js": "text/javascript", "css": "text/css", "svg": "image/svg+xml", "html": "text/html"}


@pytest.fixture
def stranger(locked):
    with httpx2.Client(base_url=locked.url, trust_env=False, timeout=120) as client:
        yield client


def post(client, route, secret, **headers):
    return client.post(route, json={}, headers={"Authorization": f"Bearer {secret}", **headers})


def report(daemon):
    return daemon.http.post("/console/activity", json={})


def test_the_page_has_a_strict_policy(daemon):
    headers = daemon.http.get("/").headers
    policy = dict(part.split(" ", 1) for part in headers["content-security-policy"].split("; "))
    assert policy.pop("require-trusted-types-for") == "'script'"
    assert set(policy.values()) == {"'none'", "'self'"}
    assert {policy[name] for name in ("default-src", "frame-ancestors", "base-uri", "trusted-types")} == {"'none'"}
    assert (headers["x-content-type-options"], headers["referrer-policy"]) == ("nosniff", "same-origin")


def test_every_file_is_served_with_its_type_and_names_no_other_host(stranger):
    assert "js/main.js" in FILES
    for name in FILES:
        reply = stranger.get(f"/console/static/{name}")
        assert reply.headers["content-type"].startswith(TYPES[name.rpartition(".")[2]]), name
        assert "content-security-policy" in reply.headers
        # Namespaces are names, and are never fetched.
        assert not re.search(r"https?://(?!www\.w3\.org/)", reply.text), name


def test_every_signal_of_a_score_is_explained():
    explained = re.findall(r'\["(.+?)", "', (STATIC / "js/views/score.js").read_text())
    assert WEIGHTS.keys() - explained == set(), "say what these mean in static/js/views/score.js"


@pytest.mark.parametrize("route", ["/", "/console/static/js/main.js", "/console/activity", "/console/sign-in"])
@pytest.mark.parametrize("headers", [{"Host": "rebound.example"}, {"Origin": "http://127.0.0.1:3000"}])
def test_the_console_is_behind_the_guard(locked, route, headers):
    replies = [locked.http.get(route, headers=headers), locked.http.post(route, json={}, headers=headers)]
    assert [reply.status_code for reply in replies] == [403, 403]


def test_without_the_token_there_is_only_the_empty_page(stranger):
    page = stranger.get("/", headers={"Accept": "text/html"})
    assert (page.status_code, page.content) == (401, (STATIC / "index.html").read_bytes())
    assert "content-security-policy" in page.headers
    assert stranger.get("/").json()["error"]["code"] == "unauthorized"
    for route in (
        "/console/activity",
        "/console/tools/colour_lines",
        "/console/ticket",
        "/console/sign-in",
        "/console/static/index.html",
    ):
        assert post(stranger, route, "wrong").status_code == 401
    for way_out in ("%2e%2e/activity", "%2e%2e/guard.py", "..%2fguard.py", "%00", "js"):
        assert stranger.get(f"/console/static/{way_out}").status_code == 404


def test_a_ticket_signs_in_once_and_a_key_serves_only_the_page(locked, stranger):
    ticket = post(stranger, "/console/ticket", locked.token).json()["ticket"]
    assert post(stranger, "/api/v1/tools/list_projects", ticket).status_code == 401
    reply = post(stranger, "/console/sign-in", ticket)
    assert "set-cookie" not in reply.headers
    assert post(stranger, "/console/sign-in", ticket).status_code == 401
    key = reply.json()["key"]
    expected = {"/api/v1/tools/list_projects": 200, "/console/activity": 200}
    expected |= {"/mcp": 401, "/console/ticket": 401, "/console/sign-in": 401}
    assert {route: post(stranger, route, key).status_code for route in expected} == expected
    assert post(stranger, "/console/activity", key, Origin="http://127.0.0.1:3000").status_code == 403
    log = (locked.home / "daemon.log").read_text()
    assert [secret for secret in (locked.token, ticket, key) if secret in log] == []


def test_tickets_and_keys_expire_and_are_bounded():
    expired, lasting = Secrets(-1), Secrets(3600)
    assert not expired.holds(expired.issue().encode())
    assert not expired.spend(expired.issue().encode())
    first, *_, last = [lasting.issue().encode() for _ in range(100)]
    assert (lasting.holds(first), lasting.holds(last)) == (False, True)


def test_the_command_opens_a_link_that_signs_in(locked, daemon, stranger, tmp_path):
    opened, browser = tmp_path / "opened", tmp_path / "browser"
    browser.write_text(f'#!/bin/sh\nprintf %s "$1" >"{opened}"\n')
    browser.chmod(0o755)

    def console(target, *flags):
        command = [sys.executable, "-P", "-m", "code_context", "console", *flags]
        return subprocess.check_output(command, env=target.environment | {"BROWSER": str(browser)}, text=True).strip()

    assert (console(daemon, "--print"), opened.exists()) == (f"{daemon.url}/", False)
    link = console(locked)
    address, ticket = link.split("#ticket=")
    assert (address, opened.read_text()) == (f"{locked.url}/", link)
    assert locked.token not in link
    assert post(stranger, "/console/sign-in", ticket).status_code == 200


def test_calls_are_listed_with_their_size_but_not_their_arguments(locked, root):
    project = locked.add(root, {"a.py": "password = 'hunter2'"})
    arguments = {"project_id": project, "query": "hunter2"}
    as_json = locked.post("search_text", **arguments).text
    request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call"}
    request["params"] = {"name": "search_text", "arguments": arguments}
    as_text = locked.http.post("/api/v1/tools/search_text", json=arguments, headers={"Accept": "text/plain"}).text
    locked.http.post("/mcp", json=request, headers={"Accept": "application/json, text/event-stream"})
    locked.post("search_text", project_id=project, query="hunter2(", mode="regex")

    reply = report(locked)
    failed, by_mcp, _, by_json = reply.json()["calls"][:4]
    assert (by_json["caller"], by_json["outcome"], by_json["characters"]) == ("json", "ok", len(as_json))
    assert (by_mcp["caller"], by_mcp["project"], by_mcp["characters"]) == ("mcp", project, len(as_text))
    assert (failed["tool"], failed["outcome"]) == ("search_text", "invalid_argument")
    assert by_mcp["milliseconds"] > 0
    assert "hunter2" not in reply.text

    def index_jobs():
        return [it for it in report(locked).json()["jobs"] if it["project_id"] == project and it["state"] == "done"]

    assert eventually(index_jobs)[0]["detail"].startswith("1 file in ")
    processes = {it["role"]: it for it in reply.json()["processes"]}
    assert processes["daemon"]["pid"] == locked.process.pid
    assert processes["parser"]["resident_bytes"] > 2**20
    assert any(f"Registered {root}" in line for line in reply.json()["log"])


def test_calls_are_bounded_and_the_console_pushes_out_only_its_own():
    calls = RecentCalls()
    with pytest.raises(NotFound), calls.recording("get_chunk", "mcp", {"chunk_id": "shop:secret.py:1"}) as entry:
        assert [it.outcome for it in calls.newest_first()] == ["running"]
        raise NotFound("Gone.")
    for _ in range(2 * limits.RECENT_CALLS):
        with calls.recording("get_index_status", "console", {"project_id": "x" * 10_000}):
            pass
    assert (entry.project, entry.outcome) == ("shop", "not_found")
    assert entry in calls.newest_first()
    assert len(calls.newest_first()) == limits.RECENT_CALLS + 1
    assert max(len(it.project) for it in calls.newest_first()) < 300


def test_the_log_is_bounded_and_hides_secrets(tmp_path):
    settings = Settings(home=tmp_path, token="sesame", embedding_key="sk-123")
    assert activity.log_lines(settings) == []
    lines = [b"old"] * 100_000 + [b"x" * 10_000, b"\xff sesame sk-123 at https://me:p@ss@models.example/v1"]
    (tmp_path / "daemon.log").write_bytes(os.linesep.encode().join(lines))
    shown = activity.log_lines(settings)
    assert len(shown) == limits.RECENT_LOG_LINES
    assert len(shown[-2]) <= limits.SHOWN_LINE_CHARACTERS + 1
    assert shown[-1] == "\ufffd [hidden] [hidden] at https://[hidden]@models.example/v1"
