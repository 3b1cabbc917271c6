"""Django's first index beside semble's and codegraph's: time from launch, memory and disk. Needs npm."""

import argparse
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from typing import NamedTuple

from scripts.benchmarks import peers
from scripts.benchmarks.harness import (
    MB,
    Memory,
    Version,
    add_baseline_option,
    cpu_seconds,
    django,
    heading,
    index,
    row,
    scratch,
    size_of,
    versions,
)
from scripts.benchmarks.peers import FirstIndex

READY, SEARCHED, READY_AFTER_SEARCH = "ready", "first search", "ready after that search"


class Milestone(NamedTuple):
    seconds: float
    peak_mb: float
    disk_mb: float
    cpu_seconds: float
    # Of the CPU time since the daemon first answered, its own share. More cores spread only the parsers' share.
    serial_share: float | None = None
    launch_seconds: float | None = None  # The part of `seconds` that a daemon pays only once.


def ours(version: Version, tree: Path, *, searches_first: bool) -> dict[str, Milestone]:
    found = {}
    with scratch() as home:
        start = time.perf_counter()
        with version.daemon_in(home, embedder="none") as daemon, Memory(daemon.process.pid) as memory:
            launch, (launch_cpu, _) = time.perf_counter() - start, cpu_seconds(daemon.process.pid)

            def note(name: str) -> None:
                elapsed, (own, children) = time.perf_counter() - start, cpu_seconds(daemon.process.pid)
                disk, cpu = size_of(home / "projects") / MB, own + children
                serial_share = (own - launch_cpu) / (cpu - launch_cpu)
                found[f"{version.name}, {name}"] = Milestone(elapsed, memory.peak, disk, cpu, serial_share, launch)

            if searches_first:
                project = daemon.call("register_project", path=str(tree))["project_id"]
                while (reply := daemon.post("search_code", project_id=project, query="session")).status_code == 503:
                    pass
                assert reply.json()["hits"] and not reply.json()["pending_files"]
                note(SEARCHED)
            assert daemon.call("find_symbol", project_id=index(daemon, tree), symbol="Model.save")["symbols"]
            note(READY_AFTER_SEARCH if searches_first else READY)
    return found


def peer(name: str, measure: Callable[[Path], FirstIndex], tree: Path) -> dict[str, Milestone]:
    return {name: Milestone(*measure(tree))}


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--without-peers", action="store_true")
    add_baseline_option(parser)
    options = parser.parse_args(arguments)

    tree, runs = django(), dict[str, list[Milestone]]()
    with versions(options.baseline) as compared:
        turns = [partial(ours, compared[0], searches_first=True)]
        turns += [partial(ours, version, searches_first=False) for version in compared]
        if not options.without_peers:
            peers.install()
            turns += [partial(peer, f"semble {peers.SEMBLE}", peers.semble)]
            turns += [partial(peer, f"codegraph {peers.CODEGRAPH}", peers.codegraph)]
        # They take turns, so that a slow spell of the machine falls on all of them.
        for turn in turns * options.rounds:
            for name, milestone in turn(tree).items():
                runs.setdefault(name, []).append(milestone)
    results = {name: _median(each) for name, each in runs.items()}
    searched, ready = (results[f"{compared[0].name}, {name}"].seconds for name in (SEARCHED, READY))
    shares = ("Our first search, as a share", "Our ready, as a share")
    heading(
        f"From launch, median of {options.rounds}",
        "Wall",
        *shares,
        "CPU",
        "Launch",
        "Serial share",
        "Peak memory",
        "On disk",
    )
    for name, it in results.items():
        times = f"{it.seconds:.1f} s", f"{searched / it.seconds:.2f}", f"{ready / it.seconds:.2f}"
        own = ("", "") if it.serial_share is None else (f"{it.launch_seconds:.1f} s", f"{it.serial_share:.1%}")
        row(name, *times, f"{it.cpu_seconds:.1f} s", *own, f"{it.peak_mb:.0f} MB", f"{it.disk_mb:.0f} MB")


def _median(runs: list[Milestone]) -> Milestone:
    return Milestone(*(None if None in each else median(each) for each in zip(*runs, strict=True)))
