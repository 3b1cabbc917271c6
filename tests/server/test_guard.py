"""The guard and the JSON API's errors."""

import pytest
from starlette.responses import PlainTextResponse
from starlette.testclient import TestClient

from code_context import limits
from code_context.server.access import Access
from code_context.server.guard import Guard
from code_context.server.passes import Passes
from code_context.settings import Settings

ROUTES = ["/mcp", "/mcp/full", "/mcp/minimal", "/api/v1/tools/list_projects", "/health", "/", "/missing"]
JSON = {"Content-Type": "application/json"}


@pytest.fixture
def status(tmp_path):
    def of(path="/mcp", headers=None, **chosen):
        settings = Settings(home=tmp_path, allow_remote=True, **chosen)
        guard = Guard(PlainTextResponse("in"), settings, Access(settings), Passes())
        return TestClient(guard, base_url="http://127.0.0.1:7438").post(path, json={}, headers=headers).status_code

    return of


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("headers", [{"Host": "rebound.example"}, {"Origin": "http://localhost:3000"}])
def test_every_route_is_behind_the_guard(daemon, route, headers):
    reply = daemon.http.post(route, json={}, headers=headers)
    assert (reply.status_code, reply.json()["error"]["code"]) == (403, "forbidden")


@pytest.mark.parametrize(
    ("headers", "expected"),
    [
        ({"Host": "localhost:1"}, 200),
        ({"Host": "[::1]:7438"}, 200),
        ({"Origin": "http://127.0.0.1:7438"}, 200),
        ({"Host": "127.0.0.1.rebound.example"}, 403),
        ({"Host": "localhost:7438@rebound.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Origin": "http://127.0.0.1:7439"}, 403),
        ({"Content-Type": "text/plain"}, 400),
        ({"Content-Type": "Application/JSON; charset=utf-8"}, 200),
    ],
)
def test_host_origin_and_content_type(status, headers, expected):
    assert status(headers=headers) == expected


def test_a_token_is_needed_everywhere_but_health(status):
    offers = {"": 401, "Bearer wrong": 401, "sesame": 401, "Bearer sesame": 200, "bearer sesame": 200}
    assert {offer: status(headers={"Authorization": offer}, token="sesame") for offer in offers} == offers
    assert (status("/health", token="sesame"), status("/health/../mcp", token="sesame")) == (200, 401)


def test_any_host_passes_only_beyond_loopback_with_a_token(status):
    headers = {"Host": "build.example", "Authorization": "Bearer sesame"}
    assert status(headers=headers, host="0.0.0.0", token="sesame") == 200
    assert status(headers=headers, host="0.0.0.0") == 403
    assert status(headers=headers, token="sesame") == 403


@pytest.mark.parametrize(
    ("tool", "arguments", "code", "words"),
    [
        ("search_text", {"project_id": "nowhere", "query": "a"}, "unknown_project", "Known projects"),
        ("search_text", {"project_id": "/no/such/path", "query": "a"}, "not_found", "does not exist"),
        ("search_text", {"query": " \n"}, "invalid_argument", "query: Value error, it is empty"),
        ("search_text", {"query": "(", "mode": "regex"}, "invalid_argument", "mode=literal"),
        ("search_text", {"query": "a", "mode": "fuzzy"}, "invalid_argument", "'regex'"),
        ("search_text", {"query": "a", "limit": 0}, "invalid_argument", "limit"),
        ("search_text", {"query": "a", "limit": 201}, "limit_exceeded", "200"),
        ("search_text", {"query": "a" * (limits.QUERY_CHARACTERS + 1)}, "limit_exceeded", "50000"),
        ("search_text", {"query": "a", "path": "../.."}, "invalid_argument", "outside the project"),
        ("search_text", {"query": "a", "cursor": "later"}, "invalid_argument", "not a cursor"),
        ("search_text", {"pattern": "a"}, "invalid_argument", "search_text(project_id, query, limit?"),
        ("search_text", {"query": "\ud800"}, "invalid_argument", "JSON"),
        ("index_project", {"project_id": "*"}, "invalid_argument", "one project"),
        ("search_everything", {}, "not_found", "search_text"),
    ],
)
def test_bad_input_gets_a_typed_error_with_its_remedy(daemon, root, tool, arguments, code, words):
    reply = daemon.post(tool, **{"project_id": daemon.add(root, {"a.py": "a"}), **arguments})
    assert reply.status_code == (404 if code in ("unknown_project", "not_found") else 400)
    assert reply.json()["error"]["code"] == code
    assert words in reply.json()["error"]["message"]
    daemon.call("remove_project", project_id=str(root))


@pytest.mark.parametrize("body", [b"{", b"[]", b"\xff", b"[" * 100_000])
def test_a_body_that_is_not_a_json_object(daemon, body):
    reply = daemon.http.post("/api/v1/tools/list_projects", content=body, headers=JSON)
    assert (reply.status_code, reply.json()["error"]["code"]) == (400, "invalid_argument")


@pytest.mark.parametrize("chunked", [False, True])
def test_an_oversized_request_is_refused(daemon, chunked):
    body = b" " * (limits.REQUEST_BYTES + 1)
    reply = daemon.http.post("/api/v1/tools/list_projects", content=iter([body]) if chunked else body, headers=JSON)
    assert reply.json()["error"]["code"] == "limit_exceeded"


def test_health_reveals_no_project(daemon):
    assert daemon.http.get("/health").json().keys() == {"status", "name", "version"}
