"""The processor time of a first index for each MB of source, by language, as a share of Java's."""

import argparse
import shutil
import sys
from collections import defaultdict
from pathlib import Path

from code_context import limits
from code_context.languages.catalogue import LANGUAGES, language_of
from code_context.sources.text import decode
from scripts.benchmarks.harness import MB, cpu_seconds, daemon_in, heading, index, row, scratch

YARDSTICK = "java"
TARGET = 1.5
_FEWEST_BYTES = 20_000


def files_by_language(trees: list[Path]) -> dict[str, list[Path]]:
    found = defaultdict(list)
    for file in (each for tree in trees for each in sorted(tree.rglob("*"))):
        if ".git" in file.parts or file.is_symlink() or not file.is_file() or file.stat().st_size > limits.FILE_BYTES:
            continue
        if (language := language_of(file.name, decode(file.read_bytes()))) in LANGUAGES:
            found[language].append(file)
    return {language: files for language, files in found.items() if _size(files) >= _FEWEST_BYTES}


def _size(files: list[Path]) -> int:
    return sum(each.stat().st_size for each in files)


def fill(root: Path, files: list[Path], size: float) -> int:
    """Copy the files, over again if need be, until there are so many bytes. Give their number."""
    copied = written = 0
    while written < size:
        file, folder = files[copied % len(files)], root / f"part{copied // 50}"
        folder.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, folder / f"{copied}-{file.name}" if file.suffix else folder / f"{copied}")
        copied, written = copied + 1, written + file.stat().st_size
    return written


def seconds_for_each_mb(files: list[Path], size: float, runs: int) -> float:
    """Of the daemon and its parsers together, once they have started. The least of several runs."""
    results = []
    with scratch() as folder, daemon_in(folder / "home", embedder="none") as daemon:
        fill(folder / "warm", files, _FEWEST_BYTES)
        index(daemon, folder / "warm")
        written = fill(folder / "tree", files, size)
        for _ in range(runs):
            before = sum(cpu_seconds(daemon.process.pid))
            project = index(daemon, folder / "tree")
            results.append(sum(cpu_seconds(daemon.process.pid)) - before)
            daemon.call("remove_project", project_id=project)
    return min(results) * MB / written


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trees", nargs="+", type=Path, help="real source; one of them must hold Java")
    parser.add_argument("--languages", nargs="+", help="default: all that the trees hold")
    parser.add_argument("--mb", type=float, default=2, help="how much of each language to index")
    parser.add_argument("--runs", type=int, default=2)
    options = parser.parse_args(arguments)

    found = files_by_language(options.trees)
    if missing := [each for each in (YARDSTICK, *(options.languages or ())) if each not in found]:
        sys.exit(f"The trees hold too little {', '.join(missing)}. Add a tree that has more.")
    heading("Language", "Distinct MB", "CPU seconds for each MB", "Share of Java's", f"Within {TARGET}")
    costs: dict[str, float] = {}
    for language in dict.fromkeys([YARDSTICK, *(options.languages or sorted(found))]):
        costs[language] = seconds_for_each_mb(found[language], options.mb * MB, options.runs)
        share, distinct = costs[language] / costs[YARDSTICK], min(_size(found[language]) / MB, options.mb)
        row(language, f"{distinct:.2f}", f"{costs[language]:.2f}", f"{share:.2f}", "yes" if share <= TARGET else "no")
