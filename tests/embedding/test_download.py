"""The hub's real client, against a hub and a proxy of the test's own."""

import contextlib
import importlib
import json
import socket
import socketserver
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from filelock import FileLock

from code_context.embedding.local import LocalBackend
from code_context.embedding.partial_files import discard_partial_files
from code_context.settings import Settings
from tests.embedding.real_models import GEMMA, PATIENCE_SECONDS
from tests.support import eventually, write_files

FILES = {
    "config.json": b"{}",
    "tokenizer_config.json": b"{ }",
    "tokenizer.json": b"{  }",
    "model.safetensors": b"w" * 99,
}
NEWEST = "a" * 40


class Hub(BaseHTTPRequestHandler):
    """It stalls in the middle of the weights until `server.goes_on` is set."""

    def do_HEAD(self):
        path = self.path.partition("?")[0]
        commit = next((part for part in path.split("/") if len(part) == len(NEWEST)), NEWEST)
        if "/tree/" in path:
            listed = [{"type": "file", "path": it, "size": len(data), "oid": "0"} for it, data in FILES.items()]
            body = json.dumps(listed).encode()
        elif path.startswith("/api/"):
            body = json.dumps({"id": GEMMA, "sha": commit, "siblings": [{"rfilename": it} for it in FILES]}).encode()
        else:
            body = FILES[path.rpartition("/")[2]]
        self.send_response(200)
        for name, value in {"Content-Length": len(body), "ETag": f'"e{len(body)}"', "X-Repo-Commit": commit}.items():
            self.send_header(name, value)
        self.end_headers()
        return body

    def do_GET(self):
        body = self.do_HEAD()
        with contextlib.suppress(OSError):
            self.wfile.write(body[:1])
            if self.path.endswith(".safetensors"):
                self.server.goes_on.wait()
            self.wfile.write(body[1:])


class Socks(socketserver.StreamRequestHandler):
    """Whatever is asked for, it connects to the test's hub."""

    def handle(self):
        self.rfile.read(self.rfile.read(2)[1])
        self.wfile.write(b"\5\0")
        self.rfile.read1(512)
        self.wfile.write(b"\5\0\0\1" + bytes(6))
        with socket.create_connection(self.server.hub) as hub:
            hub.sendall(self.rfile.read1(65536))
            while data := hub.recv(65536):
                self.wfile.write(data)


@contextlib.contextmanager
def serving(server):
    threading.Thread(target=server.serve_forever, daemon=True).start()
    with server:
        yield server
        server.shutdown()


@pytest.fixture
def hub(tmp_path, monkeypatch):
    # The library reads these variables once, on import. Only workers may see them, or later tests would call this hub.
    importlib.import_module("huggingface_hub.constants")
    with serving(ThreadingHTTPServer(("127.0.0.1", 0), Hub)) as server:
        server.goes_on = threading.Event()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "cache"))
        for name in ("NO_PROXY", "HTTP_PROXY", "ALL_PROXY"):
            monkeypatch.delenv(name, raising=False)
            monkeypatch.delenv(name.lower(), raising=False)
        yield server
        server.goes_on.set()


@pytest.mark.model
def test_a_stopped_download_leaves_nothing_and_the_next_takes_the_pinned_commit_through_a_proxy(
    hub, tmp_path, monkeypatch
):
    from code_context.embedding.download import PINNED_REVISIONS

    settings, cache = Settings(home=tmp_path / "home"), tmp_path / "cache"
    with ThreadPoolExecutor() as pool, contextlib.closing(LocalBackend(settings)) as backend:
        fetching = pool.submit(backend.fetch)
        eventually(lambda: fetching.done() or list(cache.glob("*/blobs/e99.*incomplete")), PATIENCE_SECONDS)
        assert not fetching.done(), fetching.exception()
        backend.close()
        assert list(cache.rglob("*.incomplete")) == []

    hub.goes_on.set()
    with serving(socketserver.ThreadingTCPServer(("127.0.0.1", 0), Socks)) as proxy, socket.socket() as closed:
        proxy.hub = hub.server_address
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{closed.getsockname()[1]}")
        monkeypatch.setenv("ALL_PROXY", f"socks5://127.0.0.1:{proxy.server_address[1]}")
        with contextlib.closing(LocalBackend(settings)) as backend:
            assert backend.fetch().revision == PINNED_REVISIONS[GEMMA]


def test_what_another_program_is_downloading_is_left_alone(tmp_path):
    model = write_files(tmp_path / "models--a--b", dict.fromkeys(["blobs/x.1.incomplete", "blobs/y.2.incomplete"], ""))
    with FileLock(tmp_path / ".locks/models--a--b/y.lock"):
        discard_partial_files(model)
    assert [it.name for it in (model / "blobs").iterdir()] == ["y.2.incomplete"]
