"""Stands in for a GPU host's programs: `stand_in_host.py PROGRAM ARGUMENTS...`.

The state is files in $STAND_IN. Compose's reading of the files is real, and so are the entrypoint, the gate and the
health check, which run under bubblewrap. The file `faults` says what goes wrong.

The tests start this a thousand times, so what few calls need is imported where it is used.
"""

import json
import os
import sys
from pathlib import Path

STATE = Path(os.environ.get("STAND_IN", ""))
GPU = "GPU-0a1b2c3d"
PHYSICAL_MIB = 131072

DAEMON = """
import http.server, json, os, pathlib
pathlib.Path.home().joinpath("daemon.json").write_text(json.dumps(dict(os.environ)))
os.chdir("/tmp")
open("health", "w").close()
http.server.test(http.server.SimpleHTTPRequestHandler, port=int(os.environ["CODE_CONTEXT_PORT"]), bind="127.0.0.1")
"""


def read(name, default=None):
    return json.loads((STATE / name).read_text()) if (STATE / name).exists() else default


def write(name, value):
    (STATE / name).write_text(json.dumps(value))


def fault(name, default=None):
    return read("faults", {}).get(name, default)


def after(arguments, flag):
    return arguments[arguments.index(flag) + 1]


def cgroup_of(running):
    return f"/system.slice/docker-{running['id']}.scope"


def container(running):
    from tests.containers.sandbox import LIMITED, Container

    limits = read("limits", {}).get("/sys/fs/cgroup" + cgroup_of(running))
    cap = limits["hard"] if limits else PHYSICAL_MIB
    cuda = {"REPORTED": cap, "GRANTED": cap, "REFUSAL": 2, "INTEGRATED": 0} | fault("cuda", {})
    library = os.environ["STAND_IN_CUDA"]
    extra = ["--ro-bind", library, library, "--setenv", "LD_LIBRARY_PATH", library]
    for name, value in cuda.items():
        extra += ["--setenv", f"STAND_IN_{name}", value]
    if fault("wrong_pipe"):
        extra += ["--setenv", "CUDA_MPS_PIPE_DIRECTORY", "/nowhere"]
    return Container(running["service"], STATE / "box", fault("cgroup_files", LIMITED), extra)


def is_alive(pid):
    status = Path(f"/proc/{pid}/status")
    return status.exists() and "zombie" not in status.read_text()


def start(running):
    process = container(running).start("python", "-c", fault("daemon", DAEMON))
    write("container", running | {"pid": process.pid})


def stop(running):
    """A container's cgroup goes with it, and its limits too, except for a soft limit that was not released."""
    from tests.containers.sandbox import kill_group

    kill_group(running["pid"])
    if any(limits["soft"] for limits in read("limits", {}).values()):
        write("leaked_reservation", True)
    for name in ("container", "limits"):
        (STATE / name).unlink(missing_ok=True)


def docker(command, *arguments):
    running = read("container")
    match command:
        case "compose":
            docker_compose(running, *arguments)
        case "info":
            print(fault("cgroup_version", 2))
        case "ps":
            print(fault("cpu_container", ""), end="")
        case "inspect":
            status = "running" if is_alive(running["pid"]) else "exited"
            fields = {"Id": running["id"], "State.Pid": running["pid"], "State.Status": status, "RestartCount": 0}
            print(" ".join(str(fields[word.strip("{.}")]) for word in after(arguments, "--format").split()))
        case "logs":
            print((STATE / "box/log").read_text())
        case "exec":
            os.execvp("bwrap", container(running).arguments(*arguments[arguments.index("python") :]))
        case "restart":
            stop(running)
            start(running)
        case _:
            raise NotImplementedError(command)


def docker_compose(running, *arguments):
    verb = next(word for word in arguments if word in ("config", "build", "up", "down"))
    if verb == "config":
        os.execvp("docker-compose", ["docker-compose", *arguments])
    if verb == "down" and running:
        stop(running)
    if verb == "up":
        import subprocess

        assert not running
        config = ["docker-compose", *arguments[: arguments.index("up")], "config", "--format", "json"]
        service = json.loads(subprocess.check_output(config))["services"]["code-context"]
        start({"id": os.urandom(32).hex(), "service": service})


def nvidia_smi(*arguments):
    if not arguments:
        print(f"| NVIDIA-SMI 615.10    {fault('version', 'CUDA Version: 13.4')}     |")
    elif arguments[0].startswith("--query-gpu"):
        if after(arguments, "-i") not in ("0", GPU):
            sys.exit("No devices were found")
        print(f"{GPU}, {fault('mig', '[N/A]')}")
    elif "--set" in arguments:
        assert arguments[0] == "memory-limits" and after(arguments, "-i") == GPU and os.environ["STAND_IN_ROOT"]
        limits = {name: int(after(arguments, f"--{name}-limit")) for name in ("soft", "hard")}
        if not fault("limit_ignored"):
            write("limits", {after(arguments, "-n"): limits})
    else:
        limits = read("limits", {}).get(after(arguments, "-n"), {"soft": 0, "hard": PHYSICAL_MIB})
        print(f"soft limit: {limits['soft']} MiB\nhard limit: {limits['hard']} MiB\ncurrent used: 0 MiB")


def mps_control(*arguments):
    pipes = Path(os.environ["CUDA_MPS_PIPE_DIRECTORY"])
    if arguments == ("-d", "-p", "3"):
        assert not read("mps")
        return write("mps", str(pipes))
    if read("mps") != str(pipes):
        sys.exit("Cannot find MPS control daemon process")
    match [word.removeprefix("--server=") for word in arguments]:
        case ["-q"]:
            (STATE / "mps").unlink()
        case ["server", "create", server, _]:
            (pipes / server).mkdir()
        case ["server", "delete", server, "--force"]:
            os.execvp("rm", ["rm", "-r", pipes / server])
        case ["namespace", "create", namespace, server]:
            (pipes / server / namespace).mkdir()
            (pipes / server / namespace / "control").touch()
        case ["namespace", "get", namespace, server, "pipe-directory"]:
            print(fault("pipe_folder", pipes / server / namespace))
        case ["client", "list", server, "--format=csv,noheader"]:
            for client in (pipes / server).glob("*/client"):
                print(f"51023,{server},0,{fault('namespace', client.parent.name)},python")
        case other:
            assert other == ["server", "list"]
    return None


def sudo(*arguments):
    if arguments != ("-v",):
        os.execvpe(arguments[0], arguments, os.environ | {"STAND_IN_ROOT": "1"})


def cat(path):
    running = read("container")
    assert path == f"/proc/{running['pid']}/cgroup"
    print(f"0::{fault('cgroup', cgroup_of(running))}")


PROGRAMS = {
    "docker": docker,
    "nvidia-smi": nvidia_smi,
    "nvidia-cuda-mps-control": mps_control,
    "sudo": sudo,
    "cat": cat,
}

if __name__ == "__main__":
    if fault("call") and all(word in sys.argv for word in fault("call").split()):
        sys.exit("stand-in failure")
    PROGRAMS[sys.argv[1]](*sys.argv[2:])
