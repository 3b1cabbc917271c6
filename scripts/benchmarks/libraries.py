"""Uses of libraries' symbols, and of a project's own, against pyright or tsc.

The project needs its dependencies installed, in `.venv` or `node_modules`. Every library symbol that the compiler finds
a use of is asked about. The standard library, and modules as such, are left out. Precision and recall count lines, and
are averaged over symbols. A line where the compiler could not bind the name counts neither way.
"""

import argparse
import random
import shutil
from collections import defaultdict
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from scripts.benchmarks.compilers import BoundName, bound_names
from scripts.benchmarks.harness import daemon_in, heading, index, row, run, scratch
from tests.support import Daemon

Line = tuple[str, int]
Declaration = tuple[str, int, str]
_OWN_SYMBOLS = 300


class Judged(NamedTuple):
    name: str
    expected: set[Line]
    resolved: set[Line]  # Without those that the compiler could not bind.
    listed: set[Line]


class Truth:
    def __init__(self, names: list[BoundName]) -> None:
        self.uses: dict[Declaration, set[Line]] = defaultdict(set)
        self.unbound = {(it.path, it.line, it.name) for it in names if not it.declarations}
        self.bound = {(it.path, it.line, it.name) for it in names if it.declarations}
        self.names: dict[Declaration, set[str]] = defaultdict(set)
        # Overloads, and the assignments to one attribute, are one symbol. The first in each file stands for it.
        # Some typings repeat the standard library's globals, such as `Blob`.
        for each in (it for it in names if not any("/typescript/lib/" in path for path, _, _ in it.declarations)):
            firsts = {it[0]: it for it in sorted(each.declarations, reverse=True)}
            for declaration in firsts.values():
                self.uses[declaration].add((each.path, each.line))
                self.names[declaration].add(each.name)

    def judged(self, declaration: Declaration, lines: set[Line]) -> set[Line]:
        def is_bound(line: Line) -> bool:
            places = {(*line, name) for name in self.names[declaration]}
            return bool(places & self.bound) and not places & self.unbound

        return {it for it in lines if it in self.uses[declaration] or is_bound(it)}


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="scripts/benchmark libraries", description=__doc__)
    parser.add_argument("root", type=Path, help="a git work tree")
    parser.add_argument("--tsconfig", type=Path, help="judge by tsc with this configuration, and not by pyright")
    parser.add_argument("--verbose", action="store_true", help="list each symbol that differs")
    options = parser.parse_args(arguments)
    root = options.root.resolve()
    truth = Truth(bound_names(root, options.tsconfig and options.tsconfig.resolve()))
    theirs = [it for it in sorted(truth.uses) if _is_a_librarys(root, it[0])]
    with scratch() as folder, daemon_in(folder / "home", embedder="none") as daemon:
        project, bare = index(daemon, root), index(daemon, without_dependencies(root, folder))
        heading("Uses of", "Symbols", "Precision", "Recall", "Recall with `possible`", "Share of lines resolved")
        _report("libraries' symbols", [_judge(daemon, project, root, truth, it) for it in theirs], options.verbose)
        own = _own_symbols(daemon, project, root, truth)
        _report("own symbols, nothing installed", [_judge(daemon, bare, root, truth, it) for it in own], False)
        _report("own symbols", [_judge(daemon, project, root, truth, it) for it in own], options.verbose)


def without_dependencies(root: Path, folder: Path) -> Path:
    copy = folder / "bare"
    for path in run("git", "ls-files", "-z", cwd=root).decode().rstrip("\0").split("\0"):
        if (root / path).is_file():
            (copy / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(root / path, copy / path)
    return copy


def _is_a_librarys(root: Path, path: str) -> bool:
    return path.startswith(f"{root}/") and ("/site-packages/" in path or "/node_modules/" in path)


def _own_symbols(daemon: Daemon, project: str, root: Path, truth: Truth) -> list[Declaration]:
    """A sample of what the compiler and the index both take for a definition, which leaves out locals."""
    found = [it for it in sorted(truth.uses) if it[0].startswith(f"{root}/") and not _is_a_librarys(root, it[0])]
    outlines = {
        path: daemon.call("get_outline", project_id=project, path=path, depth=100, token_budget=100_000)["symbols"]
        for path in sorted({it[0] for it in found if "/node_modules/" not in it[0]})
    }
    found = [
        (path, line, name)
        for path, line, name in found
        if any(
            it["start_line"] <= line <= it["end_line"] and it["qualified_name"].rpartition(".")[2] == name
            for it in outlines.get(path, ())
        )
    ]
    return random.Random(0).sample(found, min(_OWN_SYMBOLS, len(found)))


def _judge(daemon: Daemon, project: str, root: Path, truth: Truth, declaration: Declaration) -> Judged:
    path, line, name = declaration
    symbol, references, cursor = f"{Path(path).relative_to(root)}:{line}:{name}", [], None
    while True:
        reply = daemon.post(
            "find_references", project_id=project, symbol=symbol, limit=200, token_budget=100_000, cursor=cursor
        )
        answer = reply.json() if reply.is_success else {}
        references += answer.get("references", ())
        if not (answer.get("omitted") and (cursor := answer["next_cursor"])):
            break
    resolved = {(it["path"], it["line"]) for it in references if it["certainty"] == "resolved"}
    expected = truth.uses[declaration] - {(str(Path(path).relative_to(root)), line)}
    return Judged(
        symbol, expected, truth.judged(declaration, resolved), {(it["path"], it["line"]) for it in references}
    )


def _report(title: str, cases: list[Judged], is_verbose: bool) -> None:
    cases = [it for it in cases if it.expected]
    figures = (
        mean(len(it.resolved & it.expected) / len(it.resolved) for it in cases if it.resolved),
        mean(len(it.resolved & it.expected) / len(it.expected) for it in cases),
        mean(len(it.listed & it.expected) / len(it.expected) for it in cases),
        sum(len(it.resolved & it.expected) for it in cases) / sum(len(it.expected) for it in cases),
    )
    row(title, len(cases), *(f"{it:.3f}" for it in figures))
    for each in cases if is_verbose else ():
        for label, lines in (("missed", each.expected - each.resolved), ("wrong", each.resolved - each.expected)):
            if lines:
                print(f"  {label} {len(lines)}/{len(each.expected)} {each.name}: {':'.join(map(str, min(lines)))}")
