"""What looking into installed dependencies costs, beside ripgrep on Django and beside the project without them.

The project needs its dependencies installed. Each name is one that it imports from a library. The first question about
each is put to a daemon that has read no package, and the later ones follow it.
"""

import argparse
import random
import re
import shutil
from collections.abc import Callable
from pathlib import Path
from statistics import median

import psutil

from scripts.benchmarks.harness import (
    MB,
    Memory,
    daemon_in,
    django,
    heading,
    index,
    ripgrep_ms,
    row,
    scratch,
    seconds,
    size_of,
)
from scripts.benchmarks.libraries import without_dependencies
from tests.support import Daemon

_OWN_SYMBOLS = 60
_REPEATS = 5
_SELECT = """SELECT path || ':' || line || ':' || name FROM symbols JOIN files USING (path)
    WHERE role = 'source' AND kind IN ('function', 'method', 'class', 'field', 'property') AND language IN ({})"""


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="scripts/benchmark library_speed", description=__doc__)
    parser.add_argument("root", type=Path, help="a git work tree")
    parser.add_argument("names", nargs="+", help="symbols of its libraries, such as useQuery")
    parser.add_argument("--languages", default="python,typescript,tsx", help="of the own symbols that are asked about")
    parser.add_argument("--cpu", action="store_true", help="count processor time, for a machine that is not quiet")
    options = parser.parse_args(arguments)
    root = options.root.resolve()
    installed = sum(size_of(it) for name in ("node_modules", ".venv") if (it := root / name).exists())
    with scratch() as folder:
        with daemon_in(folder / "home", embedder="none") as daemon:
            project, bare = index(daemon, root), index(daemon, without_dependencies(root, folder))
            own = _own_symbols(daemon, project, options.languages)
        ripgrep = _ripgrep_ms(options.cpu)
        firsts, laters = zip(
            *(_look_up(folder / "home", project, it, options.cpu) for it in options.names), strict=True
        )
        heading(f"With {installed / MB:.0f} MB installed", "Time", "Ratio")
        row("ripgrep on Django", f"{ripgrep:.0f} ms", "1")
        for label, times in (("first", firsts), ("later", laters)):
            row(f"`find_symbol`, {label}", f"{median(times):.0f} ms", f"{median(times) / ripgrep:.2f}")
            row("the slowest of those", f"{max(times):.0f} ms", f"{max(times) / ripgrep:.2f}")
        _references(folder / "home", project, bare, own, options.cpu)


def _look_up(home: Path, project: str, name: str, is_cpu: bool) -> tuple[float, float]:
    shutil.rmtree(home / "packages", ignore_errors=True)
    with daemon_in(home, embedder="none") as daemon:
        _wake(daemon, project)

        def ask() -> None:
            assert any(
                it["package"] for it in daemon.call("find_symbol", project_id=project, symbol=name)["symbols"]
            ), name

        return _ms(daemon, ask, is_cpu), _ms(daemon, lambda: [ask() for _ in range(_REPEATS)], is_cpu) / _REPEATS


def _references(home: Path, project: str, bare: str, symbols: list[str], is_cpu: bool) -> None:
    shutil.rmtree(home / "packages", ignore_errors=True)
    with daemon_in(home, embedder="none") as daemon, Memory(daemon.process.pid) as memory:

        def each_ms(asked: str) -> float:
            work = lambda: [daemon.post("find_references", project_id=asked, symbol=it) for it in symbols]  # noqa: E731
            return _ms(daemon, work, is_cpu) / len(symbols)

        _wake(daemon, project)
        _wake(daemon, bare)
        cold = each_ms(bare), each_ms(project)
        rounds = [(each_ms(bare), each_ms(project)) for _ in range(3)]
        warm = median(it[0] for it in rounds), median(it[1] for it in rounds)
    heading("`find_references` of own symbols, mean", "Nothing installed", "Installed", "Ratio")
    for label, (before, after) in (("while packages are first parsed", cold), ("afterwards", warm)):
        row(label, f"{before:.1f} ms", f"{after:.1f} ms", f"{after / before:.2f}")
    print(f"\nThe daemon and its parsers took {memory.peak:.0f} MB at most.")


def _wake(daemon: Daemon, project: str) -> None:
    """As after any question about the project: it is loaded, and a parser stands ready."""
    daemon.call("find_symbol", project_id=project, symbol="main")
    daemon.call("get_overview", project_id=project)


def _own_symbols(daemon: Daemon, project: str, languages: str) -> list[str]:
    select = _SELECT.format(", ".join(f"'{it}'" for it in re.findall(r"\w+", languages)))
    found, cursor = [], None
    while cursor or not found:
        reply = daemon.call(
            "query_index", project_id=project, sql=select, limit=200, token_budget=100_000, cursor=cursor
        )
        found, cursor = found + [it[0] for it in reply["rows"]], reply["next_cursor"]
    return random.Random(0).sample(sorted(found), min(_OWN_SYMBOLS, len(found)))


def _ms(daemon: Daemon, work: Callable[[], object], is_cpu: bool) -> float:
    before = _cpu_seconds(daemon.process.pid)
    passed = seconds(work)
    return 1000 * (_cpu_seconds(daemon.process.pid) - before if is_cpu else passed)


def _cpu_seconds(pid: int) -> float:
    """Of a process and of its children, ended or not."""
    process = psutil.Process(pid)
    return sum(sum(it.cpu_times()[:4]) for it in (process, *process.children(recursive=True)))


def _ripgrep_ms(is_cpu: bool) -> float:
    names, before = ["get_queryset", "ValidationError", "as_sql"] * 3, sum(psutil.Process().cpu_times()[2:4])
    passed = ripgrep_ms(django(), names)
    return 1000 * (sum(psutil.Process().cpu_times()[2:4]) - before) / len(names) if is_cpu else passed
