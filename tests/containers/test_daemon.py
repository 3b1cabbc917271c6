"""The real daemon behind the real entrypoint: non-root, on a read-only root, on what it takes for 100 cores."""

import contextlib
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx2
import psutil
import pytest

from code_context.server.access import stored_token
from tests.containers.sandbox import Container, compile_library, free_port, kill_group, service
from tests.support import Daemon, commit, eventually, git, write_files

pytestmark = pytest.mark.external

STRANGER = 4321
TAX = "def vat_rate(region):\n    return 0.2\n"
INVOICE = "from tax import vat_rate\n\n\ndef total(net):\n    return net * (1 + vat_rate('EU'))\n"


class ContainedDaemon(Daemon):
    def __init__(self, folder, extra=(), **settings):
        super().__init__(folder / "volume/data")
        self.projects = folder / "my projects"
        self.shop, self.worktree = make_projects(self.projects)
        cores = compile_library("stand_in_cores.c", folder / "cores.so")
        extra = ["--ro-bind", cores, cores, "--setenv", "LD_PRELOAD", cores, *extra]
        self.container = Container(
            service(PROJECTS_ROOT=self.projects, PORT=self.port, **settings), folder, extra=extra
        )

    def start(self):
        self.process = self.container.start()
        eventually(self._answers)
        if token := stored_token(self.home):
            self.http.headers["Authorization"] = f"Bearer {token}"
        return self

    def stop(self):
        kill_group(self.process.pid)
        return self.process.wait()

    def pids(self):
        """As the pids controller counts them: every thread of every process."""
        count = 0
        for process in psutil.Process(self.process.pid).children(recursive=True):
            with contextlib.suppress(psutil.NoSuchProcess):
                count += process.num_threads()
        return count


def make_projects(root):
    shop, worktree = root / "shop", root / "shop-feature"
    write_files(shop, {"tax.py": TAX, "invoice.py": INVOICE, ".gitignore": "built.py\n", "built.py": TAX})
    git(commit(shop, "Charge VAT"), "worktree", "add", worktree)
    (worktree / "tax.py").write_text(TAX + "\n\ndef duty_rate():\n    return 0.1\n")
    if os.geteuid() == 0:
        subprocess.run(["chown", "-R", f"{STRANGER}:{STRANGER}", root], check=True)
    return str(shop), str(worktree)


def most_pids_under_load(daemon):
    """Forty clients search at once, while a project of many files is indexed."""
    many = daemon.add(daemon.projects / "many", {f"{n}.py": INVOICE.replace("total", f"total_{n}") for n in range(300)})
    with ThreadPoolExecutor(40) as clients:
        calls = [clients.submit(daemon.call, "index_project", project_id=many)]
        calls += [
            clients.submit(daemon.call, "search_code", project_id=daemon.shop, query=f"tax {n}") for n in range(80)
        ]
        counts = []
        eventually(lambda: counts.append(daemon.pids()) or all(call.done() for call in calls), seconds=300)
    assert all(call.result() for call in calls)
    return max(counts)


@pytest.fixture(scope="module")
def daemon(tmp_path_factory):
    with ContainedDaemon(tmp_path_factory.mktemp("daemon"), EMBEDDER="hash") as daemon:
        yield daemon


def test_it_is_not_root_and_can_write_only_to_its_volume_and_tmp(daemon):
    assert daemon.container.exec("id", "-u").stdout == "1000\n"
    for folder in ("/", "/opt/code-context", daemon.shop):
        assert "Read-only file system" in daemon.container.exec("touch", f"{folder}/new").stderr
    assert (daemon.home / "daemon.log").exists()


def test_the_health_check_passes_only_while_a_daemon_answers(daemon):
    check = daemon.container.service["healthcheck"]["test"][1:]
    assert daemon.container.exec(*check).returncode == 0
    result = daemon.container.exec("env", f"CODE_CONTEXT_PORT={free_port()}", *check)
    assert (result.returncode, "does not answer" in result.stderr) == (1, True)


def test_it_answers_by_the_hosts_paths_and_sees_the_hosts_edits(daemon):
    found = daemon.call("find_symbol", project_id=daemon.shop, symbol="vat_rate")["symbols"]
    assert [symbol["path"] for symbol in found] == ["tax.py"]
    Path(daemon.shop, "refund.py").write_text("def refund_order(): ...\n")
    assert (
        daemon.call("find_symbol", project_id=daemon.shop, symbol="refund_order")["symbols"][0]["path"] == "refund.py"
    )


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give files to another user")
def test_git_works_in_a_repository_that_someone_else_owns(daemon):
    assert "dubious ownership" in daemon.container.exec("git", "-C", daemon.shop, "status").stderr
    changes = daemon.call("get_changes", project_id=daemon.worktree, since="main")
    assert [file["path"] for file in changes["files"]] == ["tax.py"]


def test_a_worktree_is_its_own_project_with_its_own_changes(daemon):
    assert (
        daemon.call("find_symbol", project_id=daemon.worktree, symbol="duty_rate")["symbols"][0]["name"] == "duty_rate"
    )
    assert "duty_rate" in str(daemon.call("get_changes", project_id=daemon.worktree))
    assert "duty_rate" not in str(daemon.call("get_changes", project_id=daemon.shop))


def test_trust_is_given_by_exec_but_a_checkpoint_cannot_be_restored_to_the_read_only_mount(daemon):
    daemon.call("create_checkpoint", project_id=daemon.shop, name="before")
    Path(daemon.shop, "invoice.py").write_text(INVOICE + "# edited\n")
    restore = {"project_id": daemon.shop, "name": "before"}
    assert daemon.post("restore_checkpoint", **restore).json()["error"]["code"] == "untrusted"

    keyboard, terminal = (os.fdopen(end, "r+b", buffering=0) for end in os.openpty())
    with keyboard, terminal:
        keyboard.write(b"y\n")
        result = daemon.container.exec("env", "--chdir", daemon.shop, "code-context", "trust", stdin=terminal)
    assert result.returncode == 0, result.stderr

    assert "read-only mount" in daemon.post("restore_checkpoint", **restore).text
    assert Path(daemon.shop, "invoice.py").read_text().endswith("# edited\n")


def test_a_folder_outside_the_projects_root_is_refused(daemon):
    reply = daemon.post("register_project", path="/opt/code-context")
    assert str(daemon.projects) in reply.json()["error"]["message"]


@pytest.mark.parametrize("route", ["/api/v1/tools/list_projects", "/mcp"])
def test_it_wants_its_generated_token_and_its_own_origin(daemon, route):
    assert httpx2.post(daemon.url + route, json={}, trust_env=False).status_code == 401
    assert daemon.http.post(route, json={}, headers={"Origin": "http://example.com"}).status_code == 403
    assert daemon.container.exec("code-context", "token").stdout == f"{stored_token(daemon.home)}\n"


def test_one_setting_restores_the_plain_url_and_keeps_the_host_check(tmp_path):
    with ContainedDaemon(tmp_path, EMBEDDER="none", ALLOW_REMOTE=1) as daemon:
        del daemon.http.headers["Authorization"]
        assert daemon.call("list_projects")["projects"] == []
        assert daemon.http.post("/mcp", json={}, headers={"Host": "example.com"}).status_code == 403


def test_a_command_run_by_exec_talks_to_this_daemon(daemon):
    result = daemon.container.exec("code-context", "symbol", "vat_rate", "--project", daemon.shop)
    assert "tax.py" in result.stdout, result.stderr


def test_threads_stay_well_inside_the_pid_limit(daemon):
    assert daemon.container.exec("python", "-c", "import os; print(os.cpu_count())").stdout == "100\n"
    assert most_pids_under_load(daemon) < daemon.container.service["pids_limit"] / 2


def test_at_the_gpu_containers_gate_exec_starts_no_daemon_and_commands_give_the_remedy(tmp_path):
    folders = {name: tmp_path / name for name in ("PROJECTS_ROOT", "MPS_PIPE")}
    for folder in folders.values():
        folder.mkdir()
    resolved = service("compose.mps.yaml", PORT=free_port(), **folders)
    container = Container(resolved, tmp_path)
    with container.start() as process:
        try:
            eventually(lambda: "waiting" in container.log.read_text())
            elsewhere = container.exec("code-context", "serve", "--host", "127.0.0.1", "--port", str(free_port()))
            assert "already running" in elsewhere.stderr
            assert "start-mps-v3.sh" in container.exec("code-context", "list").stderr
            assert "start-mps-v3.sh" in container.exec(*resolved["healthcheck"]["test"][1:]).stderr
        finally:
            kill_group(process.pid)


@pytest.mark.model
def test_the_real_model_is_prepared_on_the_volume_and_stays_inside_the_pid_limit(tmp_path):
    from huggingface_hub import constants, snapshot_download

    snapshot_download("google/embeddinggemma-2")
    cache = ["--ro-bind", Path(constants.HF_HUB_CACHE), "/var/lib/code-context/models/hub"]
    with ContainedDaemon(tmp_path, [*cache, "--setenv", "HF_HUB_OFFLINE", "1"]) as daemon:
        daemon.call("index_project", project_id=daemon.shop)
        counts = []

        def vectors_state():
            counts.append(daemon.pids())
            state = daemon.call("get_index_status", project_id=daemon.shop)["vectors"]["state"]
            return state != "running" and state

        assert eventually(vectors_state, seconds=900) == "complete", daemon.container.log.read_text()
        assert daemon.call("search_code", project_id=daemon.shop, query="sales tax")["vector_level"] == "symbols"
        counts.append(most_pids_under_load(daemon))
        assert max(counts) < daemon.container.service["pids_limit"]
