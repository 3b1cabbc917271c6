"""`kill -9` the daemon at 100 random moments of indexing and embedding Flask, and compare with a fresh index."""

import argparse
import contextlib
import random
import shutil
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import apsw
import psutil

from scripts.benchmarks.harness import daemon_in, heading, index, row, scratch, source_archive, wait_for_vectors
from tests.support import Daemon, is_gone

QUESTIONS = (
    ("search_text", {"query": "round_"}),
    ("search_text", {"query": "request"}),
    ("find_symbol", {"symbol": "get"}),
    ("find_references", {"symbol": "src/flask/helpers.py:url_for"}),
    ("search_code", {"query": "sign the session cookie"}),
)
KILLS_PER_COMPARISON = 5
_ORPHAN_SECONDS = 5


def answers(daemon: Daemon, tree: Path) -> list[Any]:
    project = index(daemon, tree)
    wait_for_vectors(daemon, project)
    return [daemon.call(tool, project_id=project, limit=100, **arguments) for tool, arguments in QUESTIONS]


def stored_vectors(home: Path) -> int:
    with contextlib.closing(apsw.Connection(str(home / "vectors.sqlite3"))) as connection:
        return int(connection.execute("SELECT count(*) FROM vectors").get)


def give_work(tree: Path, number: int, chance: random.Random) -> None:
    """New code in many files, so that there is something to parse and to embed."""
    for file in chance.sample(sorted(tree.rglob("*.py")), 40):
        with file.open("a") as text:
            text.writelines(f"\n\ndef round_{number}_{n}():\n    return url_for('{file.stem}')\n" for n in range(3))


def kill_once(daemon: Daemon, tree: Path, delay: float, force: bool, counts: Counter[str]) -> None:
    with ThreadPoolExecutor() as threads:
        indexing = threads.submit(daemon.post, "index_project", project_id=str(tree), force=force)
        time.sleep(delay)
        children = psutil.Process(daemon.process.pid).children(recursive=True)
        counts["Kills after `index_project` returned" if indexing.done() else "Kills while indexing"] += 1
        daemon.kill()
    deadline = time.monotonic() + _ORPHAN_SECONDS
    while not all(map(is_gone, children)) and time.monotonic() < deadline:
        time.sleep(0.02)
    counts["Orphan processes"] += sum(not is_gone(child) for child in children)


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args(arguments)

    chance, counts, vectors = random.Random(options.seed), Counter[str](), 0
    with scratch() as folder:
        tree = shutil.copytree(source_archive("flask", "3.1.2"), folder / "flask")
        daemon = daemon_in(folder / "home")
        with daemon_in(folder / "fresh") as fresh:
            start = time.perf_counter()
            answers(fresh, tree)
            whole_job = time.perf_counter() - start
            daemon.start().add(tree)
            for number in range(1, options.kills + 1):
                give_work(tree, number, chance)
                kill_once(daemon, tree, chance.uniform(0, whole_job), chance.random() < 0.5, counts)
                daemon.start()
                counts["Registries lost"] += len(daemon.call("list_projects")["projects"]) != 1
                before, vectors = vectors, stored_vectors(daemon.home)
                counts["Times that stored vectors fell in number"] += vectors < before
                if number % KILLS_PER_COMPARISON == 0:
                    fresh.call("remove_project", project_id=str(tree))
                    counts["Comparisons with a fresh index"] += 1
                    counts["Comparisons that differed"] += answers(daemon, tree) != answers(fresh, tree)
                    counts["Problems in `check_index`"] += len(
                        daemon.call("check_index", project_id="flask")["problems"]
                    )
            daemon.stop()
    heading("", "Count")
    for label, count in sorted(counts.items()):
        row(label, count)
    sys.exit(any(count for label, count in counts.items() if not label.startswith(("Kills", "Comparisons with"))))
