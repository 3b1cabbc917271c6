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
KILLS_PER_COMPARISON = 10
_ORPHAN_SECONDS = 5
_LONGEST_DELAY = 2


def answers(daemon: Daemon, tree: Path) -> list[Any]:
    project = index(daemon, tree)
    wait_for_vectors(daemon, project)
    return [daemon.call(tool, project_id=project, limit=100, **arguments) for tool, arguments in QUESTIONS]


def stored_vectors(home: Path) -> int:
    with contextlib.closing(apsw.Connection(str(home / "vectors.sqlite3"))) as connection:
        return int(connection.execute("SELECT count(*) FROM vectors").get)


def is_embedding(daemon: Daemon, tree: Path) -> bool:
    return bool(daemon.call("get_index_status", project_id=str(tree))["vectors"]["state"] == "running")


def give_work(tree: Path, chance: random.Random) -> None:
    """New code in many files, so that there is something to parse and to embed."""
    for file in chance.sample(sorted(tree.rglob("*.py")), 40):
        names = [f"round_{chance.getrandbits(32)}" for _ in range(20)]
        added = "".join(f"def {name}():\n    return url_for('{name}')\n" for name in names)
        file.write_text(file.read_text().partition("def round_")[0] + added)


def kill_once(daemon: Daemon, tree: Path, chance: random.Random, counts: Counter[str]) -> None:
    """Give it work until a random moment finds it busy."""
    with ThreadPoolExecutor() as threads:
        while True:
            give_work(tree, chance)
            indexing = threads.submit(daemon.post, "index_project", project_id=str(tree), force=chance.random() < 0.3)
            time.sleep(chance.uniform(0, _LONGEST_DELAY))
            if (is_indexing := not indexing.done()) or is_embedding(daemon, tree):
                break
        children = psutil.Process(daemon.process.pid).children(recursive=True)
        daemon.kill()
    counts["Kills while indexing" if is_indexing else "Kills while embedding"] += 1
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
        with daemon_in(folder / "home") as daemon, daemon_in(folder / "fresh") as fresh:
            index(fresh, tree)
            daemon.add(tree)
            for number in range(1, options.kills + 1):
                kill_once(daemon, tree, chance, counts)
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
    heading("", "Count")
    for label, count in sorted(counts.items()):
        row(label, count)
    sys.exit(any(count for label, count in counts.items() if not label.startswith(("Kills", "Comparisons with"))))
