"""A container without an engine: bubblewrap, set up from what Compose resolves and what the Dockerfile declares.

The cgroup files are stand-ins in a folder. Nothing here enforces a limit or touches the host's cgroups.
"""

import contextlib
import json
import os
import select
import shlex
import signal
import socket
import subprocess
import sys
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]
VENV = "/opt/code-context/venv"
SYSTEM_FOLDERS = ("/usr", "/bin", "/lib", "/lib64", "/etc", "/sys/devices")
LIMITED = {"memory.max": str(8 * 2**30), "cpu.max": "400000 100000"}


def compose(*arguments, folder=REPOSITORY, **settings):
    """Run the real Compose, blind to this shell's own settings."""
    environment = {"PATH": os.environ["PATH"], "HOME": "/home/user"}
    environment |= {f"CODE_CONTEXT_{name}": str(value) for name, value in settings.items()}
    return subprocess.run(["docker-compose", *arguments], cwd=folder, env=environment, capture_output=True, text=True)


def resolve(file="compose.yaml", env_file=os.devnull, **settings):
    result = compose("--env-file", env_file, "--file", file, "config", "--format", "json", **settings)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def service(*arguments, **settings):
    (only,) = resolve(*arguments, **settings)["services"].values()
    return only


def image(target):
    """The ENV, ENTRYPOINT and CMD of one stage of the Dockerfile."""
    stages = {}
    for line in (REPOSITORY / "docker/Dockerfile").read_text().replace("\\\n", " ").splitlines():
        instruction, _, rest = line.partition(" ")
        if instruction == "FROM":
            parent, _, name = rest.split()
            stage = stages[name] = {"ENV": dict(stages[parent]["ENV"]) if parent in stages else {}}
        elif instruction == "ENV":
            stage["ENV"] |= dict(pair.split("=", 1) for pair in shlex.split(rest))
        elif instruction in ("ENTRYPOINT", "CMD"):
            stage[instruction] = json.loads(rest)
    return stages[target]


def compile_library(source, library):
    subprocess.run(["cc", "-shared", "-fPIC", "-o", library, Path(__file__).with_name(source)], check=True)
    return library


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def kill_group(pid):
    """Return once the group's leader has ended."""
    with contextlib.suppress(ProcessLookupError), os.fdopen(os.pidfd_open(pid)) as leader:
        os.killpg(pid, signal.SIGKILL)
        select.select([leader], [], [])


class Container:
    def __init__(self, service, folder, cgroup=LIMITED, extra=()):
        self.service, self.folder, self.extra = service, folder, list(extra)
        self.image = image(service["build"]["target"])
        self.volume, self.log = folder / "volume", folder / "log"
        for name in ("volume", "tmp", "cgroup"):
            (folder / name).mkdir(parents=True, exist_ok=True)
        for name, value in cgroup.items():
            (folder / "cgroup" / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / "cgroup" / name).write_text(f"{value}\n")

    def start(self, *command):
        """As `docker run --detach`. The process leads a group of its own, for `kill_group`."""
        with self.log.open("w") as log:
            arguments = self.arguments(*self.image["ENTRYPOINT"], *(command or self.image["CMD"]))
            return subprocess.Popen(arguments, stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True)

    def run(self, *command):
        """As `docker run`: through the entrypoint."""
        return self.exec(*self.image["ENTRYPOINT"], *command)

    def exec(self, *command, stdin=subprocess.DEVNULL):
        """As `docker exec`: around the entrypoint."""
        return subprocess.run(self.arguments(*command), stdin=stdin, capture_output=True, text=True, timeout=120)

    def arguments(self, *command):
        uid, gid = self.service["user"].split(":")
        words = ["bwrap", "--unshare-user", "--unshare-pid", "--uid", uid, "--gid", gid, "--chdir", "/", "--clearenv"]
        for name, value in self._environment().items():
            words += ["--setenv", name, value]
        words += [*self._mounts(), *self.extra]
        if self.service["read_only"]:
            words += ["--remount-ro", "/"]
        return [*map(str, words), *command]

    def _environment(self):
        given = {name: value for name, value in self.service["environment"].items() if value is not None}
        path = self.image["ENV"]["PATH"].replace(VENV, sys.prefix).replace("$PATH", "/usr/local/bin:/usr/bin:/bin")
        return self.image["ENV"] | given | {"PATH": path}

    def _mounts(self):
        words = ["--proc", "/proc", "--dev", "/dev", "--bind", self.folder / "tmp", "/tmp"]
        for folder in (*SYSTEM_FOLDERS, sys.base_prefix, sys.prefix, REPOSITORY / "code_context"):
            words += ["--ro-bind-try", folder, folder]
        words += ["--ro-bind", REPOSITORY / "docker", "/opt/code-context"]
        words += ["--ro-bind", self.folder / "cgroup", "/sys/fs/cgroup"]
        for mount in self.service["volumes"]:
            source = mount["source"] if mount["type"] == "bind" else self.volume
            words += ["--ro-bind" if mount.get("read_only") else "--bind", source, mount["target"]]
        return words
