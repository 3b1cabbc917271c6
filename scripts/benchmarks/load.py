"""16 clients on 5 projects that are re-indexed without pause, for 5 minutes: errors, crossed answers, memory."""

import argparse
import random
import shutil
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from statistics import median, quantiles

import httpx2

from scripts.benchmarks.harness import Memory, daemon_in, heading, index, row, scratch, source_archive
from tests.support import Daemon

CLIENTS = 16
PROJECTS = 5
# Every project has this function, with its own name in the body, so each answer shows where it came from.
OWN_FILE = 'def owner_of_tree():\n    return "{0}"\n\n\nowner_of_tree()  # {0}\n'
QUESTIONS = (
    ("search_text", {"query": "owner_of_tree"}),
    ("search_code", {"query": "the owner of the tree", "verbose": True, "limit": 3}),
    ("find_symbol", {"symbol": "owner_of_tree"}),
    ("find_references", {"symbol": "owner_of_tree"}),
    ("get_context", {"task": "change the owner of the tree"}),
)


def ask(url: str, projects: list[str], seed: int, until: float) -> tuple[Counter[str], list[float]]:
    chance, counts, latencies = random.Random(seed), Counter[str](), []
    with httpx2.Client(base_url=url, timeout=60, trust_env=False) as client:
        while (start := time.monotonic()) < until:
            project, (tool, arguments) = chance.choice(projects), chance.choice(QUESTIONS)
            reply = client.post(f"/api/v1/tools/{tool}", json={"project_id": project, **arguments})
            latencies.append(time.monotonic() - start)
            counts["Errors"] += not reply.is_success
            counts["Crossed answers"] += reply.is_success and [it for it in projects if it in reply.text] != [project]
    return counts, latencies


def reindex(daemon: Daemon, projects: list[str], until: float) -> int:
    done = 0
    while time.monotonic() < until:
        daemon.call("index_project", project_id=projects[done % len(projects)], force=True)
        done += 1
    return done


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=300)
    options = parser.parse_args(arguments)

    with scratch() as folder, daemon_in(folder / "home") as daemon:
        projects = []
        for number in range(PROJECTS):
            tree = shutil.copytree(source_archive("flask", "3.1.2"), folder / f"copy-{number}-of-flask")
            (tree / "owner.py").write_text(OWN_FILE.format(tree.name))
            projects.append(index(daemon, tree))
        until = time.monotonic() + options.seconds
        with Memory(daemon.process.pid) as memory, ThreadPoolExecutor(CLIENTS) as threads:
            clients = [threads.submit(ask, daemon.url, projects, seed, until) for seed in range(CLIENTS)]
            reindexed = reindex(daemon, projects, until)
    counts = sum((client.result()[0] for client in clients), Counter[str]())
    latencies = [1000 * each for client in clients for each in client.result()[1]]
    fifth = len(memory.samples) // 5
    heading("", "Measured")
    row("Answers; forced re-indexes", f"{len(latencies)}; {reindexed}")
    row("Errors; crossed answers", f"{counts['Errors']}; {counts['Crossed answers']}")
    row("Latency, median; 99th percentile", f"{median(latencies):.0f} ms; {quantiles(latencies, n=100)[-1]:.0f} ms")
    by_fifth = (f"{median(memory.samples[n * fifth : (n + 1) * fifth]):.0f}" for n in range(5))
    row("Memory in each fifth of the run, median", f"{', '.join(by_fifth)} MB")
    sys.exit(bool(counts))
