"""100 registered copies of Flask: idle memory and CPU, watches, and a search of them all."""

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

QUESTIONS = ("sign the session cookie", "load configuration from a file", "render a template", "handle an exception")
NAMES = ("url_for", "Blueprint", "send_file", "jsonify")
IDLE_SECONDS = 20


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--projects", type=int, default=100)
    options = parser.parse_args(arguments)

    with scratch() as folder, daemon_in(folder / "home") as daemon:
        for number in range(options.projects):
            tree = shutil.copytree(source_archive("flask", "3.1.2"), folder / "all" / f"flask-{number}")
            wait_for_vectors(daemon, index(daemon, tree))

        def everywhere(tool: str, argument: str, values: tuple[str, ...]) -> str:
            return f"{median_ms(lambda value: daemon.call(tool, project_id='*', **{argument: value}), values):.0f} ms"

        heading("", "Measured")
        row("ripgrep over them all, median", f"{ripgrep_ms(folder / 'all', NAMES):.0f} ms")
        row("`search_code` of `*`, median", everywhere("search_code", "query", QUESTIONS))
        row("`search_text` of `*`, median", everywhere("search_text", "query", NAMES))
        row("`find_symbol` of `*`, median", everywhere("find_symbol", "symbol", NAMES))
        process = psutil.Process(daemon.process.pid)
        before = sum(process.cpu_times()[:2])
        time.sleep(IDLE_SECONDS)
        row(f"CPU in {IDLE_SECONDS} idle seconds after that", f"{sum(process.cpu_times()[:2]) - before:.2f} s")
        row("Memory then", f"{Memory(process.pid).sample():.0f} MB")
        watches = sum(file.read_text().count("inotify wd:") for file in Path(f"/proc/{process.pid}/fdinfo").iterdir())
        row("inotify watches then", watches)
