"""Django's first index beside semble's and codegraph's: time from launch, memory and disk. Needs npm."""

import argparse
import time
from pathlib import Path
from statistics import median

from scripts.benchmarks import peers
from scripts.benchmarks.harness import MB, Memory, daemon_in, django, heading, index, row, scratch, size_of


def ours(tree: Path) -> peers.FirstIndex:
    with scratch() as home:
        start = time.perf_counter()
        with daemon_in(home, embedder="local") as daemon, Memory(daemon.process.pid) as memory:
            launch = time.perf_counter() - start
            project = index(daemon, tree)
            assert daemon.call("find_symbol", project_id=project, symbol="Model.save")["symbols"]
            elapsed = time.perf_counter() - start
        return peers.FirstIndex(elapsed, memory.peak, size_of(home / "projects") / MB, launch)


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    rounds = parser.parse_args(arguments).rounds

    tree = django()
    tools = {"Code Context": ours, f"semble {peers.SEMBLE}": peers.semble}
    tools[f"codegraph {peers.CODEGRAPH}"] = peers.codegraph
    # They take turns, so that a slow spell of the machine falls on all of them.
    runs = [[measure(tree) for measure in tools.values()] for _ in range(rounds)]
    results = [peers.FirstIndex(*map(median, zip(*each, strict=True))) for each in zip(*runs, strict=True)]
    heading(f"Median of {rounds}", "Wall", "Ours, as a share", "The same, without our launch", "Peak memory", "On disk")
    for name, it in zip(tools, results, strict=True):
        shares = (f"{(results[0].seconds - less) / it.seconds:.2f}" for less in (0, results[0].launch_seconds))
        row(name, f"{it.seconds:.1f} s", *shares, f"{it.peak_mb:.0f} MB", f"{it.disk_mb:.0f} MB")
