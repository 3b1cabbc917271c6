"""The daemon as a login service, and each system's definition of one."""

import os
import plistlib
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from code_context.cli import service
from code_context.cli.setup.login import service_process
from code_context.platform import supervisor
from code_context.platform.login_services import RESTART_STATUS, Launchd, Systemd
from tests.support import eventually, write_files


@pytest.mark.external
def test_systemd_reads_the_unit_as_it_is_meant(tmp_path):
    program = write_files(tmp_path, {"my 100% $HOME/python": ""}) / "my 100% $HOME/python"
    program.chmod(0o755)
    unit = tmp_path / "code-context.service"
    unit.write_text(Systemd().definition([str(program), "--home", '/o\'neil/"a b"/%h']))
    environment = os.environ | {"XDG_RUNTIME_DIR": str(tmp_path)}
    command = ["systemd-analyze", "--user", "verify", unit]
    checked = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert (checked.returncode, unit.name in checked.stderr) == (0, False), checked.stderr
    dumped = subprocess.run(command, env=environment | {"SYSTEMD_LOG_LEVEL": "debug"}, capture_output=True, text=True)
    assert r'''--home "/o'neil/\"a b\"/%h"''' in dumped.stdout


def test_launchd_gets_the_command_as_it_is_and_does_not_throttle_it():
    job = plistlib.loads(Launchd().definition(["/R&D <é>/python", "serve"]).encode())
    assert (job["ProgramArguments"], job["ProcessType"]) == (["/R&D <é>/python", "serve"], "Interactive")


@pytest.mark.parametrize(("statuses", "starts"), [([0], 1), ([RESTART_STATUS, 9, 0, 0], 3), ([2] * 9, 5)])
def test_on_windows_it_is_restarted_until_it_is_stopped_or_keeps_failing(tmp_path, statuses, starts):
    program = f"import sys; log = open(sys.argv[1], 'ab'); log.write(b'.'); sys.exit({statuses}[log.tell() - 1])"
    supervisor.supervise(["-IS", "-c", program, str(tmp_path / "log")], pause=0)
    assert (tmp_path / "log").stat().st_size == starts


def test_an_upgrade_counts_once_the_new_code_loads(tmp_path, monkeypatch):
    package = write_files(tmp_path / "product", {"cli/main.py": "", "server/daemon.py": ""})
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    looks, tries, stamps, loads = [], [], service._stamps, service._loads
    monkeypatch.setattr(service, "_stamps", lambda it: looks.append(stamps(it)) or looks[-1])
    monkeypatch.setattr(service, "_loads", lambda it: tries.append(loads(it)) or tries[-1])
    with ThreadPoolExecutor() as threads:
        waiting = threads.submit(service.await_upgrade, package, 0.02)
        eventually(lambda: len(looks) > 3)
        write_files(package, {"server/daemon.py": "import product.library"})
        eventually(lambda: tries)
        write_files(package, {"library.py": ""})
        waiting.result()
    assert (tries[0], tries[-1]) == (False, True)


def test_it_takes_over_from_another_daemon_and_ends_to_be_restarted_after_an_upgrade(cli):
    cli("serve", "--detach")
    on_a_line = "from code_context.cli import main, service; service.await_upgrade = lambda _: input(); main.main()"
    with subprocess.Popen([sys.executable, "-c", on_a_line, "serve", "--service"], stdin=subprocess.PIPE) as daemon:
        eventually(lambda: service_process(cli.daemon.home))
        assert cli("list").code == 0
        daemon.communicate(b"\n")
    assert daemon.returncode == RESTART_STATUS
