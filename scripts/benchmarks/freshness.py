"""Change a repository and ask at once, 1,000 times, with a watcher and without. Counts stale answers."""

import argparse
import sys

from scripts.benchmarks.harness import daemon_in, heading, row, scratch
from tests.churn import Churn


def stale_answers(rounds: int, seed: int, watch: bool) -> int:
    stale = 0
    with scratch() as folder, daemon_in(folder / "home", watch=int(watch)) as daemon:
        churn = Churn(folder / "project", seed)
        arguments = {"project_id": daemon.add(churn.root), "query": "mark_", "limit": 200, "token_budget": 50_000}
        for _ in range(rounds):
            churn.step()
            pages = [daemon.call("search_text", **arguments)]
            while cursor := pages[-1]["next_cursor"]:
                pages.append(daemon.call("search_text", cursor=cursor, **arguments))
            stale += churn.found(hit for page in pages for hit in page["hits"]) != churn.expected()
    return stale


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args(arguments)

    heading("", "Rounds", "Stale")
    total = 0
    for label, watch in (("inotify", True), ("Sweeping", False)):
        stale = stale_answers(options.rounds, options.seed, watch)
        row(label, options.rounds, stale)
        total += stale
    sys.exit(bool(total))
