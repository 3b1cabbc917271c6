"""From the first command to `stop`, through real processes. It is the same test on every system."""

import contextlib
import json
import os
import subprocess
import sys

import psutil
import pytest

from code_context.cli import launch
from code_context.platform.private_files import is_private
from code_context.platform.socket_owners import owners_can_be_learnt
from code_context.server.instance import running_instance
from code_context.settings import Settings
from code_context.workspace.stores.trust import TrustStore
from code_context.workspace.trust import declared_in
from tests.support import Daemon, commit, eventually, is_gone, write_files

SHOP = """
    #- billing/tax.py
    def rate(region):
        \"\"\"What a région levies → on a sale.\"\"\"
        return RATES[region]

    #- billing/invoice.py
    from billing.tax import rate as tax_rate

    def due(amount):
        return amount * tax_rate("EU")

    #- web/cart.ts
    export function rate() { return "$HOME *.py" }
"""


@pytest.fixture
def run(tmp_path):
    """The user's name has a space and a letter that no single code page shares with the project's."""
    idle = Daemon(tmp_path / "Zoë Ł" / "data", allow_remote=0)

    def command(folder, *arguments, stdin=""):
        line = [sys.executable, "-P", "-m", "code_context", *map(str, arguments)]
        done = subprocess.run(line, cwd=folder, env=idle.environment, input=stdin.encode(), capture_output=True)
        assert done.returncode == 0, (done.stdout + done.stderr).decode()
        return done.stdout.decode()

    command.daemon = idle
    yield command
    launch.stop(Settings.model_construct(home=idle.home))


def test_the_main_job(run, tmp_path):
    root = write_files(tmp_path.resolve() / "my 店", SHOP)
    check = [sys.executable, "-c", "import billing.tax; billing.tax.rate('EU')"]
    commit(write_files(root, {".code-context.toml": f"[commands]\ntest = {json.dumps(check)}\n"}))

    assert "billing/invoice.py" in run(root / "web", "refs", "billing/tax.py:rate")
    daemon, home = run.daemon, run.daemon.home
    process = psutil.Process(running_instance(home).pid)
    assert is_private(home) and is_private(home / "token")
    assert daemon.post("list_projects").status_code == (200 if owners_can_be_learnt() else 401)
    daemon.http.headers["Authorization"] = f"Bearer {(home / 'token').read_text().strip()}"

    def call(tool, **arguments):
        return daemon.call(tool, project_id=str(root), **arguments)

    assert "région levies → on" in run(root, "grep", "région")
    assert "web/cart.ts" in run(root, "grep", "$HOME *.py")
    eventually(lambda: call("get_index_status")["vectors"]["state"] == "complete")
    found = call("search_code", query="levies on a sale", path=str(root / "billing"))
    assert (found["hits"][0]["symbol"], found["vector_level"]) == ("rate", "bodies")

    with contextlib.closing(TrustStore(home)) as store:
        store.pin(root, declared_in(root))
    failure = call("run_validation", name="test")["failures"][-1]
    assert (failure["path"], failure["symbol"]) == ("billing/tax.py", "rate")

    before = (root / "billing/tax.py").read_bytes()
    call("create_checkpoint", name="start")
    write_files(root, {"billing/tax.py": "def levy(region):\r\n    return 0\r\n"})
    assert [it["path"] for it in call("find_symbol", symbol="levy")["symbols"]] == ["billing/tax.py"]
    assert "billing/tax.py" in [it["path"] for it in call("get_changes")["files"]]
    assert call("restore_checkpoint", name="start")["overwritten"] == ["billing/tax.py"]
    assert (root / "billing/tax.py").read_bytes() == before
    assert len(call("search_history", path=f"billing{os.sep}tax.py")["commits"]) == 1

    question = {"name": "find_symbol", "arguments": {"project_id": str(root), "symbol": "due"}}
    request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": question}
    assert "billing/invoice.py" in run(root, "stdio", stdin=json.dumps(request) + "\n")

    children = process.children(recursive=True)
    run(root, "stop")
    assert children and eventually(lambda: all(map(is_gone, children)))
    assert (home / "daemon.log").read_text(encoding="utf-8").endswith("Stopped\n")
