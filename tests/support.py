"""Real projects, engines and daemons for tests, all under pytest's temporary folders."""

import contextlib
import json
import os
import re
import socket
import subprocess
import textwrap
import time
from pathlib import Path

import httpx2
import psutil
import pytest

from code_context.platform.programs import own_python
from code_context.platform.socket_owners import owners_can_be_learnt
from code_context.platform.stopping import ask_to_stop
from code_context.processes import environment_without_settings
from code_context.settings import Settings
from code_context.tools.call import Call, Services
from code_context.tools.catalogue import ALL
from code_context.tools.declare import named
from tests.systems import IS_WINE


def split_files(text):
    """Several files in one string, each after a line `#- path`."""
    _, *parts = re.split(r"^#- (.+)\n", textwrap.dedent(text), flags=re.MULTILINE)
    return {path: body.rstrip() + "\n" for path, body in zip(parts[::2], parts[1::2], strict=True)}


def write_files(root, files):
    """`files` maps paths to text or bytes, or is one string for `split_files`."""
    root.mkdir(parents=True, exist_ok=True)
    for path, content in (split_files(files) if isinstance(files, str) else files).items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(content.encode() if isinstance(content, str) else content)
    return root


def git(root, *arguments):
    if IS_WINE and not {"submodule", "clone", "fetch", "pull", "push"}.isdisjoint(arguments):
        pytest.skip("that needs a shell, which the git that runs under Wine lacks")
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c", "protocol.file.allow=always"]
    isolated = {**os.environ, "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    command = ["git", *identity, *map(str, arguments)]
    return subprocess.run(command, cwd=root, env=isolated, check=True, capture_output=True, encoding="utf-8").stdout


def commit(root, message="Change"):
    """Commit everything, making the folder a repository first if need be."""
    if not (root / ".git").exists():
        git(root, "init", "-q", "-b", "main")
    git(root, "add", "-A")
    git(root, "commit", "-q", "--allow-empty", "-m", message)
    return root


def eventually(condition, seconds=60):
    """Wait for background work. The limit only ends a hung test: it measures nothing."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.02)
    return value


def is_gone(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    return True


def has_ended(pid):
    with contextlib.suppress(psutil.NoSuchProcess):
        return is_gone(psutil.Process(pid))
    return True


# By default a ranking depends on what was asked before, and could not be compared with a fresh index's.
EVERY_VECTOR = {"embed_level": "bodies"}


class Engine:
    """The daemon's services in this process. `engine.find_symbol(project_id=..., ...)` gives the typed result."""

    def __init__(self, home, **settings):
        self.settings = Settings(home=home, **{"embedder": "none", **EVERY_VECTOR, **settings})
        self.services = Services(self.settings)
        self.call = Call(self.services)

    def __getattr__(self, name):
        tool = named(name, ALL)
        return lambda *values, **arguments: tool.run(
            self.call, dict(zip(tool.arguments.model_fields, values, strict=False)) | arguments
        )

    def add(self, root, files=None):
        """Write the files, register the folder, and return its id."""
        return self.register_project(str(write_files(root, files or {}))).project_id

    def close(self):
        self.services.close()


class Daemon:
    """A daemon process on a port of its own. Settings are given without their prefix."""

    def __init__(self, home, wrapper=(), program=("-m", "code_context"), **settings):
        self._program = program
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.home, self.url, self.process, self._wrapper = Path(home), f"http://127.0.0.1:{self.port}", None, wrapper
        chosen = {"home": home, "port": self.port, "embedder": "hash", **EVERY_VECTOR, **settings}
        if not (owners_can_be_learnt() or "token" in settings):
            # As under Wine. The tests' clients would all be refused.
            chosen.setdefault("allow_remote", 1)
        self.environment = environment_without_settings() | {
            f"CODE_CONTEXT_{name.upper()}": str(value) for name, value in chosen.items()
        }
        headers = {"Authorization": f"Bearer {settings['token']}"} if "token" in settings else {}
        self.http = httpx2.Client(base_url=self.url, headers=headers, timeout=120, trust_env=False)

    def start(self):
        python, environment = own_python(self.environment)
        command = [*self._wrapper, python, "-P", *self._program]
        self.process = subprocess.Popen(command, env=environment)
        eventually(self._answers)
        return self

    def stop(self):
        if self.process.poll() is None:
            ask_to_stop(psutil.Process(self.process.pid))
        return self.process.wait(30)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def post(self, tool, **arguments):
        headers = {"Content-Type": "application/json"}
        return self.http.post(f"/api/v1/tools/{tool}", content=json.dumps(arguments), headers=headers)

    def call(self, tool, **arguments):
        reply = self.post(tool, **arguments)
        assert reply.status_code == 200, reply.text
        return reply.json()

    def add(self, root, files=None):
        return self.call("register_project", path=str(write_files(root, files or {})))["project_id"]

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()
        self.http.close()

    def _answers(self):
        assert self.process.poll() is None, "the daemon ended"
        with contextlib.suppress(httpx2.TransportError):
            return self.http.get("/health").is_success
        return False
