"""From a fresh clone to a first answer by words, through `scripts/run` and with no cache of packages."""

import argparse
import contextlib
import json
import os
import shutil
import time
from pathlib import Path

import psutil

from code_context.server.instance import running_instance
from scripts.benchmarks.harness import CHECKOUT, cpu_seconds, heading, row, run, scratch
from tests.support import Daemon, commit


def measure(revision: str, *, until_vectors: bool) -> list[tuple[str, float, float | None]]:
    """Each milestone, with its wall and CPU seconds."""
    with scratch() as folder:
        project = commit(shutil.copytree(CHECKOUT / "code_context/store", folder / "project"))
        # As a user has it, Python keeps what it compiles.
        environment = Daemon(folder / "data", embedder="local").environment | {"PIP_NO_CACHE_DIR": "1"}
        environment.pop("PYTHONDONTWRITEBYTECODE", None)
        if not until_vectors:
            environment["HF_HUB_OFFLINE"] = "1"

        def ask(*arguments: str) -> bytes:
            return run(folder / "clone/scripts/run", *arguments, cwd=project, env=environment)

        start, cpu = time.perf_counter(), _cpu_of_children()
        try:
            run("git", "clone", "--quiet", "--no-checkout", CHECKOUT, folder / "clone")
            run("git", "-C", folder / "clone", "checkout", "--quiet", revision)
            assert b"database.py" in ask("search", "truncate the write-ahead log")
            cpu = _cpu_of_children() - cpu + sum(cpu_seconds(running_instance(folder / "data").pid))
            milestones = [("first answer", time.perf_counter() - start, cpu)]
            if until_vectors:
                while (vectors := json.loads(ask("status", "--json"))["vectors"])["state"] == "running":
                    time.sleep(10)
                assert vectors["state"] == "complete", vectors
                milestones.append(("vectors complete", time.perf_counter() - start, None))
            return milestones
        finally:
            _end_processes_in(folder)


def _cpu_of_children() -> float:
    return os.times().children_user + os.times().children_system


def _end_processes_in(folder: Path) -> None:
    """The daemon and the installer have left this process's family, but work in its scratch folder."""
    started = [it for it in psutil.process_iter(["cwd"]) if Path(it.info["cwd"] or "").is_relative_to(folder)]
    for process in started:
        with contextlib.suppress(psutil.NoSuchProcess):
            process.kill()
    psutil.wait_procs(started, timeout=5)


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--baseline", metavar="COMMIT", help="Measure that commit too.")
    parser.add_argument("--until-vectors", action="store_true", help="Wait for the libraries and the model as well.")
    options = parser.parse_args(arguments)

    head = run("git", "-C", CHECKOUT, "rev-parse", "--short", "HEAD").decode().strip()
    results = {head: measure(head, until_vectors=options.until_vectors)}
    if options.baseline:
        results[options.baseline] = measure(options.baseline, until_vectors=False)
    heading("From `git clone`", "Wall", "CPU", "Our first answer, as a share")
    for revision, milestones in results.items():
        for name, wall, cpu in milestones:
            row(
                f"{revision}, {name}",
                f"{wall:.0f} s",
                f"{cpu:.0f} s" if cpu else "",
                f"{results[head][0][1] / wall:.2f}",
            )
