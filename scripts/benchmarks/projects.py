"""100 registered worktrees of Flask: idle memory and CPU, watches, and a search of them all."""

import argparse
import shutil
import time
from pathlib import Path

import psutil

from scripts.benchmarks.harness import (
    Memory,
    daemon_in,
    heading,
    index,
    median_ms,
    ripgrep_ms,
    row,
    scratch,
    source_archive,
    wait_for_vectors,
)
from tests.support import commit, git

QUESTIONS = ("sign the session cookie", "load configuration from a file", "render a template", "handle an exception")
NAMES = ("url_for", "Blueprint", "send_file", "jsonify")
IDLE_SECONDS = 10


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--projects", type=int, default=100)
    options = parser.parse_args(arguments)

    with scratch() as folder, daemon_in(folder / "home") as daemon:
        first = commit(shutil.copytree(source_archive("flask", "3.1.2"), folder / "all" / "flask-0"))
        for number in range(1, options.projects):
            git(first, "worktree", "add", "-q", "--detach", first.with_name(f"flask-{number}"))
        for tree in sorted(first.parent.iterdir()):
            wait_for_vectors(daemon, index(daemon, tree))

        ripgrep = ripgrep_ms(first.parent, NAMES)

        def add(label: str, tool: str, argument: str, values: tuple[str, ...]) -> None:
            taken = median_ms(lambda value: daemon.call(tool, project_id="*", **{argument: value}), values)
            row(f"`{tool}` of `*`, {label}", f"{taken:.0f} ms, {taken / ripgrep:.2f} ripgrep queries")

        heading("", "Measured")
        row("ripgrep over them all, median", f"{ripgrep:.0f} ms")
        add("the first question", "search_text", "query", NAMES[:1])
        add("median", "search_code", "query", QUESTIONS)
        add("median", "search_text", "query", NAMES)
        add("median", "find_symbol", "symbol", NAMES)
        process = psutil.Process(daemon.process.pid)
        before = sum(process.cpu_times()[:2])
        time.sleep(IDLE_SECONDS)
        row(f"CPU in {IDLE_SECONDS} idle seconds after that", f"{sum(process.cpu_times()[:2]) - before:.2f} s")
        row("Memory then", f"{Memory(process.pid).sample():.0f} MB")
        watches = sum(file.read_text().count("inotify wd:") for file in Path(f"/proc/{process.pid}/fdinfo").iterdir())
        row("inotify watches then", watches)
