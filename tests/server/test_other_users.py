"""With default settings the daemon's own user gets in, and nobody else."""

import os
import socket
import stat
from http.client import HTTPConnection

import httpx2
import pytest

from code_context.server import access
from code_context.server.access import Access, stored_token
from code_context.settings import Settings
from tests.server.test_daemon import refused_start
from tests.strangers import STRANGER, needs_ipv6, needs_root, socket_of
from tests.support import Daemon, write_files

LIST = "/api/v1/tools/list_projects"
ROUTES = [
    *("/mcp", "/mcp/full", "/mcp/minimal", LIST, "/api/v1/tools/restore_checkpoint"),
    *("/", "/console/activity", "/console/ticket", "/console/sign-in", "/console/static/../activity", "/missing"),
]


def request_of(uid, daemon, route, headers=None, body="{}", host="127.0.0.1"):
    connection = HTTPConnection(host, daemon.port)
    connection.sock = socket_of(uid, host)
    connection.sock.connect((host, daemon.port))
    connection.request("POST", route, body, {"Content-Type": "application/json", **(headers or {})})
    return connection


def status_for(*arguments, **options):
    connection = request_of(*arguments, **options)
    with connection.sock:
        return connection.getresponse().status


@needs_root
@pytest.mark.parametrize("route", ROUTES)
def test_another_user_is_refused(daemon, route):
    assert status_for(STRANGER, daemon, route) == 401


@needs_root
def test_the_owner_needs_nothing_and_another_user_the_generated_token(daemon):
    assert status_for(os.geteuid(), daemon, LIST) == 200
    assert status_for(STRANGER, daemon, LIST, {"Authorization": f"Bearer {stored_token(daemon.home)}"}) == 200
    assert status_for(STRANGER, daemon, LIST, {"Authorization": "Bearer "}) == 401
    assert stat.S_IMODE((daemon.home / "token").stat().st_mode) == 0o600


@needs_root
def test_no_header_stands_in_for_the_connections_address(daemon):
    with socket.create_connection(("127.0.0.1", daemon.port)) as owners:
        forwarded = {"X-Forwarded-For": f"127.0.0.1:{owners.getsockname()[1]}"}
        assert status_for(STRANGER, daemon, LIST, forwarded) == 401


@needs_root
def test_a_request_whose_sender_has_left_is_not_run(daemon, root):
    path = write_files(root, {"a.py": ""})
    for _ in range(20):
        request_of(STRANGER, daemon, "/api/v1/tools/register_project", body=f'{{"path": "{path}"}}').close()
    assert daemon.post("remove_project", project_id=str(path)).json()["error"]["code"] == "unknown_project"


@needs_root
@needs_ipv6
def test_over_ipv6(tmp_path):
    daemon = Daemon(tmp_path / "home", host="::1", embedder="none")
    daemon.http = httpx2.Client(base_url=f"http://[::1]:{daemon.port}", trust_env=False)
    with daemon:
        assert [status_for(uid, daemon, LIST, host="::1") for uid in (os.geteuid(), STRANGER)] == [200, 401]


@needs_root
def test_one_setting_lets_anyone_in(tmp_path):
    with Daemon(tmp_path / "home", allow_remote=1, embedder="none") as daemon:
        assert status_for(STRANGER, daemon, LIST) == 200


@needs_root
def test_a_data_folder_that_another_user_owns_is_refused(daemon, tmp_path):
    os.chown(write_files(tmp_path / "planted", {"token": "known"}), STRANGER, STRANGER)
    assert "belongs to another user" in refused_start(daemon, home=tmp_path / "planted")


def test_where_the_owner_cannot_be_learnt_even_the_owner_needs_the_token(tmp_path, monkeypatch):
    monkeypatch.setattr(access, "owners_can_be_learnt", lambda: False)
    rules, token = Access(Settings(home=tmp_path)), stored_token(tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as server, socket.create_connection(server.getsockname()) as client:
        ends = server.getsockname(), client.getsockname()
        assert (rules.admits(b"", *ends), rules.admits(token.encode(), *ends)) == (False, True)
    assert access.generated_token(tmp_path) == token
