"""The length of a reply to `find_references`, beside what `git grep -nw` prints for the same name."""

import argparse
import subprocess
from pathlib import Path
from statistics import median

from scripts.benchmarks.accounting import sampled
from scripts.benchmarks.harness import daemon_in, heading, index, row, scratch
from tests.support import Daemon

# Names that one would rename: defined once, and of several words.
_DISTINCTIVE = "count(*) = 1 AND (name GLOB '*[a-z]_[a-z]*' OR name GLOB '*[a-z][A-Z]*')"


def reply(daemon: Daemon, project: str, symbol: str) -> str:
    """All its pages, as an agent with the default arguments gets them."""
    arguments, text = {"project_id": project, "symbol": symbol}, ""
    while True:
        text += daemon.http.post("/api/v1/tools/find_references", json=arguments, headers={"Accept": "text/plain"}).text
        if not (cursor := daemon.call("find_references", **arguments)["next_cursor"]):
            return text
        arguments["cursor"] = cursor


def git_grep(root: Path, name: str) -> str:
    return subprocess.run(["git", "grep", "-nwF", "-e", name], cwd=root, capture_output=True).stdout.decode(
        "utf-8", "replace"
    )


def summary(label: str, sizes: list[tuple[int, int]]) -> None:
    ours, gits = zip(*sizes, strict=True)
    ratio = median(our / git for our, git in sizes)
    row(label, len(sizes), f"{median(ours):.0f}", f"{median(gits):.0f}", f"{ratio:.2f}", f"{sum(ours) / sum(gits):.2f}")


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, help="git checkouts")
    parser.add_argument(
        "--symbols", type=Path, help="a file with a folder's name, a space and path:line:name on each line"
    )
    options = parser.parse_args(arguments)

    given = [line.split(" ", 1) for line in options.symbols.read_text().splitlines()] if options.symbols else []
    everything: list[tuple[int, int]] = []
    heading("Tree", "Names", "Median characters", "Of git grep", "Median ratio", "Ratio of sums")
    with scratch() as home, daemon_in(home, embedder="none") as daemon:
        for root in (each.resolve() for each in options.folders):
            project = index(daemon, root)
            symbols = [symbol for folder, symbol in given if folder == root.name]
            symbols = symbols or [symbol for _, symbol, _ in sampled(daemon, project, 100, _DISTINCTIVE)]
            printed = {symbol: git_grep(root, symbol.split(":", 2)[2]) for symbol in symbols}
            sizes = [(len(reply(daemon, project, symbol)), len(lines)) for symbol, lines in printed.items() if lines]
            summary(root.name, sizes)
            everything += sizes
    summary("All", everything)
