import io
import json
import os
import subprocess
import sys
from typing import NamedTuple

import pytest

from code_context.cli import launch
from code_context.cli.main import main
from code_context.settings import PREFIX, Settings
from tests.support import Daemon

_CLIENT_FOLDERS = (
    *("XDG_CONFIG_HOME", "APPDATA", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "PI_CODING_AGENT_DIR", "GEMINI_CLI_HOME"),
    *("CLINE_DIR", "CLINE_MCP_SETTINGS_PATH"),
)


class Ran(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


class Commands:
    """`cli("search", "tax")` runs the program in this process. Its settings name a daemon that does not run yet."""

    def __init__(self, monkeypatch, capsys, idle):
        self._monkeypatch, self._capsys = monkeypatch, capsys
        self.use(idle)

    def __call__(self, *arguments, stdin=b""):
        self._monkeypatch.setattr(sys, "argv", ["code-context", *map(str, arguments)])
        self._monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        with pytest.raises(SystemExit) as ended:
            main()
        return Ran(ended.value.code or 0, *self._capsys.readouterr())

    def use(self, daemon):
        self.daemon = daemon
        for name, value in daemon.environment.items():
            if name.startswith(PREFIX):
                self._monkeypatch.setenv(name, value)

    def set(self, **settings):
        for name, value in settings.items():
            self._monkeypatch.setenv(PREFIX + name.upper(), str(value))

    def process(self, *arguments, **options):
        return subprocess.Popen([sys.executable, "-P", "-m", "code_context", *arguments], **options)


@pytest.fixture(autouse=True)
def user_home(tmp_path, monkeypatch):
    """No test may see or change the developer's own clients."""
    folder = tmp_path.resolve() / "user"
    folder.mkdir()
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(folder))
    for name in _CLIENT_FOLDERS:
        monkeypatch.delenv(name, raising=False)
    return folder


@pytest.fixture
def cli(monkeypatch, capsys, tmp_path, root):
    monkeypatch.chdir(root)
    idle = Daemon(tmp_path / "data", embedder="none")
    yield Commands(monkeypatch, capsys, idle)
    os.chdir(tmp_path)
    launch.stop(Settings.model_construct(home=idle.home))


@pytest.fixture
def served(cli, daemon):
    """As `cli`, with the shared daemon."""
    cli.use(daemon)
    return cli
