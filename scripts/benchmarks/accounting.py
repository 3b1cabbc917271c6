"""For symbols drawn at random from real trees: whether the lines that ripgrep finds are those accounted for."""

import argparse
import json
import random
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any

from code_context.sources import reasons
from scripts.benchmarks.harness import daemon_in, heading, index, row, scratch
from tests.support import Daemon

Line = tuple[str, int]
_COLUMNS = ("symbols", "equal", "lines", "references", "mentions", "elsewhere", "unsearched")


def pages(daemon: Daemon, tool: str, **arguments: object) -> Iterator[dict[str, Any]]:
    cursor = None
    while True:
        page = daemon.call(tool, limit=200, token_budget=100_000, cursor=cursor, **arguments)
        yield page
        if not (cursor := page["next_cursor"]):
            return


def sampled(daemon: Daemon, project: str, count: int, having: str = "1") -> list[tuple[str, str, str]]:
    """The language, address and name of symbols, each with another name. `having` is a condition on the names."""
    sql = f"""SELECT language, path, line, name FROM symbols JOIN files USING (path) WHERE kind NOT IN ('test', 'impl')
        GROUP BY name HAVING {having} ORDER BY (line * 7919 + length(path) * 104729 + length(name)) % 1009 LIMIT 200"""
    rows = [each for page in pages(daemon, "query_index", project_id=project, sql=sql) for each in page["rows"]]
    drawn = random.Random(0).sample(rows, min(count, len(rows)))
    return [(language, f"{path}:{line}:{name}", name) for language, path, line, name in drawn]


def ripgrep(root: Path, name: str) -> set[Line]:
    """Without Unicode a word ends where it does for git, which finds more."""
    options = ("--json", "--no-config", "--no-unicode", "--no-ignore", "--hidden", "--glob", "!.git", "-wF")
    found = subprocess.run(["rg", *options, "-e", name, "."], cwd=root, capture_output=True).stdout
    matches = (each["data"] for each in map(json.loads, found.splitlines()) if each["type"] == "match")
    return {(it["path"]["text"].removeprefix("./"), it["line_number"]) for it in matches}


def compare(daemon: Daemon, project: str, root: Path, symbol: str, name: str, skipped: dict[str, str]) -> Counter[str]:
    first, *later = pages(daemon, "find_references", project_id=project, symbol=symbol)
    definitions, references, mentions = (
        {(it["path"], it["line"]) for page in (first, *later) for it in page[field]}
        for field in ("definitions", "references", "mentions")
    )
    why = {line: _reason(line[0], skipped) for line in ripgrep(root, name)}
    found = {line for line, reason in why.items() if reason is None}
    unsearched = [line for line, reason in why.items() if reason not in (None, reasons.IGNORED, reasons.BINARY)]
    elsewhere = sum(it["lines"] for it in first["elsewhere"])
    rest = found - definitions - references - mentions
    is_equal = mentions <= found and len(rest) == elsewhere and (first["unsearched"] or not unsearched)
    if not is_equal:
        print(f"{symbol}: {elsewhere} elsewhere, for {sorted(rest)[:5]}; extra: {mentions - found}", file=sys.stderr)
    counts = 1, int(bool(is_equal)), len(found), len(references & found), len(mentions), elsewhere, len(unsearched)
    return Counter(dict(zip(_COLUMNS, counts, strict=True)))


def _reason(path: str, skipped: dict[str, str]) -> str | None:
    return next((skipped[it] for it in (path, *map(str, PurePosixPath(path).parents)) if it in skipped), None)


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--symbols", type=int, default=40, help="for each folder")
    options = parser.parse_args(arguments)

    totals: dict[str, Counter[str]] = {}
    with scratch() as home, daemon_in(home, embedder="none") as daemon:
        for root in (each.resolve() for each in options.folders):
            project = index(daemon, root)
            status = pages(daemon, "get_index_status", project_id=project)
            skipped = {it["path"]: it["reason"] for page in status for it in page["skipped"]}
            for language, symbol, name in sampled(daemon, project, options.symbols):
                totals.setdefault(language, Counter()).update(compare(daemon, project, root, symbol, name, skipped))
            daemon.call("remove_project", project_id=project)
    heading("Language", *(each.capitalize() for each in _COLUMNS))
    for language, counts in sorted(totals.items()):
        row(language, *(counts[each] for each in _COLUMNS))
    if any(counts["equal"] < counts["symbols"] for counts in totals.values()):
        sys.exit("Some lines were not accounted for.")
