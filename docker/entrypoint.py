"""Check that the container is bounded, then become its command: `entrypoint.py cpu|gpu COMMAND...`."""

import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import gate

from code_context.errors import CodeContextError
from code_context.platform.private_files import make_private_folder
from code_context.server.access import generated_token
from code_context.server.instance import claim
from code_context.settings import Settings, load_settings

CGROUPS = Path("/sys/fs/cgroup")
# By the controller's name in /proc/self/cgroup, which is empty for v2.
MEMORY_LIMIT_FILES = {"": (CGROUPS, "memory.max"), "memory": (CGROUPS / "memory", "memory.limit_in_bytes")}
# v1 spells "no limit" as a number just under 2**63, which varies with the page size.
UNLIMITED_BYTES = 2**62
GPU_DEVICE = Path("/dev/nvidiactl")


def main(image: str, *command: str) -> None:
    settings = load_settings()
    problems = list(unusable_folders(settings))
    for bound in missing_bounds(image, settings):
        if settings.allow_unbounded:
            print(f"WARNING: starting anyway, since CODE_CONTEXT_ALLOW_UNBOUNDED is set. {bound}", file=sys.stderr)
        else:
            problems.append(f"{bound} For development only, CODE_CONTEXT_ALLOW_UNBOUNDED=1 overrides this.")
    if problems:
        sys.exit("\n".join(f"Refusing to start. {problem}" for problem in problems))

    # A published port hides who connects, so every client needs a token.
    if not (settings.token or settings.allow_remote):
        os.environ["CODE_CONTEXT_TOKEN"] = generated_token(settings.home)
    if image == "gpu":
        # Holding the data folder keeps `docker exec` from starting a daemon meanwhile, on any port.
        with claim(settings.home, settings.url):
            gate.wait(settings.host, settings.port)
        gate.reveal_gpu()
        os.environ["CODE_CONTEXT_DEVICE"] = "cuda"
    os.execvp(command[0], command)


def missing_bounds(image: str, settings: Settings) -> Iterator[str]:
    if not any(limit.isdigit() and int(limit) < UNLIMITED_BYTES for limit in memory_limits()):
        yield (
            "This container has no cgroup memory limit, so the model could exhaust the machine. "
            "Start it with Compose, or give docker run --memory=8g --memory-swap=8g."
        )
    if image == "cpu" and settings.device != "cpu":
        yield (
            f"CODE_CONTEXT_DEVICE is {settings.device}, and a container's memory limit does not bound a GPU. "
            "Set it to cpu, or use scripts/start-mps-v3.sh."
        )
    if image == "cpu" and GPU_DEVICE.exists():
        yield (
            "This container was given a GPU, which its memory limit does not bound. "
            "Remove --gpus and --privileged, or use scripts/start-mps-v3.sh."
        )


def memory_limits() -> Iterator[str]:
    """The limit on this process's cgroup and on each one above it, as far as they are mounted."""
    for line in Path("/proc/self/cgroup").read_text().splitlines():
        _, controllers, path = line.split(":", 2)
        own = Path(path.lstrip("/"))
        for controller in MEMORY_LIMIT_FILES.keys() & controllers.split(","):
            mount, name = MEMORY_LIMIT_FILES[controller]
            files = (mount / cgroup / name for cgroup in (own, *own.parents))
            yield from (file.read_text().strip() for file in files if file.exists())


def unusable_folders(settings: Settings) -> Iterator[str]:
    """A wrong uid would otherwise show as a healthy daemon that cannot index anything."""
    remedy = "Set CODE_CONTEXT_UID and CODE_CONTEXT_GID in .env to what `id -u` and `id -g` print"
    root = settings.projects_root
    if root and not os.access(root, os.R_OK | os.X_OK):
        yield f"The projects root {root} is not mounted, or uid {os.getuid()} cannot read it. {remedy}."
    try:
        make_private_folder(settings.home)
        tempfile.TemporaryFile(dir=settings.home).close()
    except OSError as error:
        yield (
            f"Uid {os.getuid()} cannot write to {settings.home} ({error.strerror}). "
            f"{remedy}, or hand the volume to this uid as docs/containers.md shows."
        )


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except CodeContextError as error:
        sys.exit(f"Refusing to start. {error}")
