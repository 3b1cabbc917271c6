"""The start and stop scripts, against the stand-in host of stand_in_host.py."""

import fcntl
import json
import os
import shlex
import shutil
import signal
import subprocess
import sys

import httpx2
import pytest

from tests.containers import stand_in_host
from tests.containers.sandbox import REPOSITORY, compile_library, free_port, kill_group
from tests.support import eventually

pytestmark = pytest.mark.external

CPU_ADVICE = "docker compose up -d --build"


class Host:
    def __init__(self, folder, cuda):
        self.checkout, self.state, self.projects = folder / "my checkout", folder / "state", folder / "my projects"
        self.script_state = folder / "home/.local/state/code-context-mps"
        self.port = free_port()
        for made in (self.state, self.projects, folder / "bin"):
            made.mkdir()
        shutil.copytree(REPOSITORY / "scripts", self.checkout / "scripts")
        for name in ("compose.yaml", "compose.mps.yaml"):
            shutil.copy(REPOSITORY / name, self.checkout)
        stand_in = shlex.join([sys.executable, stand_in_host.__file__])
        programs = {program: f'exec {stand_in} {program} "$@"' for program in stand_in_host.PROGRAMS}
        programs["id"] = 'if [ "$1" = -u ]; then echo "$STAND_IN_UID"; else echo 5678; fi'
        for program, script in programs.items():
            (folder / "bin" / program).write_text(f"#!/bin/sh\n{script}\n")
            (folder / "bin" / program).chmod(0o755)
        self.environment = {
            "PATH": f"{folder / 'bin'}:{os.environ['PATH']}",
            "HOME": str(folder / "home"),
            "PYTHONPATH": str(REPOSITORY),
            "STAND_IN": str(self.state),
            "STAND_IN_CUDA": str(cuda),
            "STAND_IN_UID": "1234",
        }
        self.configure()

    def configure(self, **settings):
        settings = {"PROJECTS_ROOT": self.projects, "PORT": self.port} | settings
        lines = [f"CODE_CONTEXT_{name}={value}\n" for name, value in settings.items()]
        (self.checkout / ".env.mps").write_text((REPOSITORY / ".env.mps.example").read_text() + "".join(lines))

    def break_(self, **faults):
        (self.state / "faults").write_text(json.dumps(faults))

    def run(self, *command):
        return subprocess.run(command, env=self.environment, capture_output=True, text=True, timeout=180)

    def start(self):
        return self.run("bash", self.checkout / "scripts/start-mps-v3.sh")

    def stop(self):
        return self.run("bash", self.checkout / "scripts/stop-mps-v3.sh")

    def read(self, name):
        return json.loads((self.state / name).read_text()) if (self.state / name).exists() else None

    def daemon_environment(self):
        """None unless the daemon was started."""
        return self.read("box/volume/daemon.json")

    def allocations(self):
        log = self.state / "box/tmp/allocations"
        return [int(mib) for mib in log.read_text().split()] if log.exists() else []

    def leftovers(self):
        paths = [self.state / name for name in ("container", "mps", "limits", "leaked_reservation")]
        paths += [self.script_state / name for name in ("pipe", "reservation")]
        return [path.name for path in paths if path.exists()]

    def health(self):
        try:
            return httpx2.get(f"http://127.0.0.1:{self.port}/health", trust_env=False)
        except httpx2.TransportError:
            return None


@pytest.fixture(scope="module")
def cuda(tmp_path_factory):
    return compile_library("stand_in_cuda.c", tmp_path_factory.mktemp("cuda") / "libcuda.so.1").parent


@pytest.fixture
def host(tmp_path, cuda):
    host = Host(tmp_path, cuda)
    yield host
    if running := host.read("container"):
        kill_group(running["pid"])


def succeeds(result):
    assert result.returncode == 0, result.stderr
    return result


def test_start_caps_the_container_proves_it_and_only_then_runs_the_daemon(host):
    assert f"127.0.0.1:{host.port}/mcp" in succeeds(host.start()).stdout

    running = host.read("container")
    assert host.read("limits") == {
        f"/sys/fs/cgroup/system.slice/docker-{running['id']}.scope": {"soft": 0, "hard": 4096}
    }
    assert host.allocations() == [2048, 4160]
    assert running["service"]["user"] == "1234:5678"
    assert running["service"]["gpus"][0]["device_ids"] == [stand_in_host.GPU]
    daemon = host.daemon_environment()
    assert (daemon["CODE_CONTEXT_DEVICE"], daemon["CODE_CONTEXT_GPU_MEMORY_FRACTION"]) == ("cuda", "0.9")
    assert daemon["CUDA_MPS_PIPE_DIRECTORY"] == str(host.script_state / "pipe/code_context/embedding")
    assert "CUDA_VISIBLE_DEVICES" not in daemon


def test_both_scripts_are_safe_to_run_twice_and_release_a_soft_limit(host):
    host.configure(GPU_SOFT_LIMIT_MIB=1024, GPU_HARD_LIMIT_MIB=3000)
    succeeds(host.stop())
    for _ in range(2):
        succeeds(host.start())
        assert list(host.read("limits").values()) == [{"soft": 1024, "hard": 3000}]
        assert host.health().status_code == 200

    (host.checkout / ".env.mps").unlink()
    for _ in range(2):
        succeeds(host.stop())
        assert host.leftovers() == []
    assert host.health() is None
    assert host.daemon_environment(), "the volume is kept"


FAILURES = {
    "old driver": ({"version": "CUDA Version: 13.0"}, "has CUDA 13.0"),
    "old driver with a high minor version": ({"version": "CUDA Version: 12.9"}, "has CUDA 12.9"),
    "no driver": ({"call": "nvidia-smi"}, "cannot reach the driver"),
    "no engine": ({"call": "docker info"}, "engine does not answer"),
    "cgroup v1": ({"cgroup_version": 1}, "needs cgroup v2"),
    "CPU container running": ({"cpu_container": "3f9a"}, "docker compose down"),
    "MIG": ({"mig": "Enabled"}, "MIG mode"),
    "build": ({"call": "compose build"}, "could not be built"),
    "sudo": ({"call": "sudo -v"}, "needs sudo"),
    "MPS daemon": ({"call": "-d -p"}, "daemon did not start"),
    "MPS server": ({"call": "server create"}, "could not create a server"),
    "MPS namespace": ({"call": "namespace create"}, "could not create a namespace"),
    "no pipe folder named": ({"call": "namespace get"}, "did not name"),
    "missing pipe folder": ({"pipe_folder": "/nowhere"}, "does not exist"),
    "up": ({"call": "compose up"}, "could not be started"),
    "entrypoint refuses": ({"cgroup_files": {"memory.max": "max"}}, "no cgroup memory limit"),
    "no process": ({"call": "cat"}, "no process on this machine"),
    "someone else's cgroup": ({"cgroup": "/user.slice"}, "not the container's own cgroup"),
    "limit refused": ({"call": "memory-limits --set"}, "could not set"),
    "limit unreadable": ({"call": "memory-limits --get"}, "could not read"),
    "limit ignored": ({"limit_ignored": True}, "did not take hold"),
    "exec": ({"call": "exec --interactive"}, "could not connect to CUDA"),
    "no GPU inside": ({"cuda": {"REPORTED": 0}}, "CUDA_ERROR_NO_DEVICE"),
    "silently without MPS": ({"wrong_pipe": True}, "without being a client"),
    "another namespace": ({"namespace": "default"}, "without being a client"),
    "no client list": ({"call": "client list"}, "without being a client"),
    "cap not reported": ({"cuda": {"REPORTED": 131072}}, "reports 131072 MiB"),
    "cap reported, not enforced": ({"cuda": {"GRANTED": 131072}}, "4160 MiB succeeded"),
    "GPU merely full": ({"cuda": {"GRANTED": 100}}, "even half"),
    "refused for another reason": ({"cuda": {"REFUSAL": 999}}, "cuMemAlloc_v2 failed"),
}


def check_rolled_back(host, result, message):
    assert result.returncode != 0
    assert message in result.stderr
    assert CPU_ADVICE in result.stderr
    assert host.daemon_environment() is None
    assert not (host.state / "box/tmp/gpu-gate-open").exists()
    assert host.leftovers() == []
    assert host.health() is None


@pytest.mark.parametrize(("faults", "message"), FAILURES.values(), ids=FAILURES)
def test_a_failed_step_leaves_the_gate_shut_and_nothing_behind(host, faults, message):
    host.configure(GPU_SOFT_LIMIT_MIB=512)
    host.break_(**faults)
    check_rolled_back(host, host.start(), message)
    assert max(host.allocations(), default=0) <= 4096 + 64


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"PROJECTS_ROOT": ""}, "absolute path of the folder"),
        ({"PROJECTS_ROOT": "~/code"}, "without ~"),
        ({"GPU_HARD_LIMIT_MIB": "4G"}, "number of MiB"),
        ({"GPU_HARD_LIMIT_MIB": "0"}, "number of MiB"),
        ({"GPU_SOFT_LIMIT_MIB": "5000"}, "from 0 to the hard limit"),
        ({"GPU": "7"}, "names no GPU"),
    ],
    ids=str,
)
def test_a_wrong_setting_is_named(host, settings, message):
    host.configure(**settings)
    check_rolled_back(host, host.start(), message)


def test_root_is_refused(host):
    host.environment["STAND_IN_UID"] = "0"
    check_rolled_back(host, host.start(), "not as root")
    assert "not as root" in host.stop().stderr


def test_a_missing_env_file_is_named(host):
    (host.checkout / ".env.mps").unlink()
    check_rolled_back(host, host.start(), ".env.mps.example")


def test_the_proof_allocates_nothing_that_shared_memory_could_not_spare(host):
    host.configure(GPU_HARD_LIMIT_MIB=9_000_000)
    host.break_(cuda={"INTEGRATED": 1})
    check_rolled_back(host, host.start(), "too little to test")
    assert host.allocations() == []


def test_allow_unbounded_does_not_open_the_gate(host):
    host.configure(ALLOW_UNBOUNDED=1)
    host.break_(cuda={"GRANTED": 131072})
    check_rolled_back(host, host.start(), "is not enforced")


def test_a_daemon_that_dies_behind_the_gate_rolls_back(host):
    host.break_(daemon="raise SystemExit('the disk is full')")
    result = host.start()
    assert result.returncode != 0
    assert "the disk is full" in result.stderr
    assert host.leftovers() == []


def test_ctrl_c_rolls_back(host):
    host.break_(daemon="import time; time.sleep(600)")
    command = ["env", "--default-signal=INT", "bash", host.checkout / "scripts/start-mps-v3.sh"]
    with subprocess.Popen(command, env=host.environment, start_new_session=True) as script:
        eventually(lambda: (host.state / "box/tmp/gpu-gate-open").exists())
        os.killpg(script.pid, signal.SIGINT)
    assert script.returncode != 0
    assert host.leftovers() == []


def test_a_restarted_container_stays_gated_until_the_script_runs_again(host):
    succeeds(host.start())
    (host.state / "box/volume/daemon.json").unlink()
    succeeds(host.run("docker", "restart", "code-context-mcp-gpu"))

    reply = eventually(host.health)
    assert reply.status_code == 503
    assert "start-mps-v3.sh" in reply.json()["error"]["message"]
    by_hand = "echo confirmed | docker exec --interactive code-context-mcp-gpu python /opt/code-context/gate.py 4096"
    assert "The gate stays shut" in host.run("sh", "-c", by_hand).stderr
    assert host.daemon_environment() is None

    succeeds(host.start())
    assert host.daemon_environment()


def test_a_command_run_by_exec_sees_no_gpu(host):
    succeeds(host.start())
    code = "import ctypes; print(ctypes.CDLL('libcuda.so.1').cuInit(0))"
    assert host.run("docker", "exec", "code-context-mcp-gpu", "python", "-c", code).stdout == "100\n"


def test_a_mistake_before_the_build_leaves_a_running_container_alone(host):
    succeeds(host.start())
    host.configure(GPU_HARD_LIMIT_MIB="lots")
    assert host.start().returncode != 0
    assert host.health().status_code == 200


def test_stop_goes_on_past_a_failure_and_reports_it(host):
    succeeds(host.start())
    host.break_(call="compose down")
    assert "run this again" in host.stop().stderr
    assert host.read("mps") is None
    host.break_()
    succeeds(host.stop())
    assert host.leftovers() == []


def test_start_after_a_reboot_with_a_newer_driver_and_a_file_saved_on_windows(host):
    (host.script_state / "pipe/code_context").mkdir(parents=True)
    host.break_(version="CUDA UMD Version: 14.0")
    host.configure(GPU_HARD_LIMIT_MIB='"2048"  # half')
    settings = host.checkout / ".env.mps"
    settings.write_text(settings.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert "2048 MiB" in succeeds(host.start()).stdout


def test_a_second_script_waits_its_turn(host):
    host.script_state.mkdir(parents=True)
    with (host.script_state / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert "another start or stop" in host.start().stderr
        assert "another start or stop" in host.stop().stderr
