"""Flask, Werkzeug and Jinja as three projects and as one; and what unrelated projects add to a question."""

import argparse
import contextlib
import shutil
import time
from collections import Counter
from pathlib import Path
from statistics import median
from typing import Any

from code_context.analysis.links import Links
from scripts.benchmarks.harness import heading, row, scratch, source_archive
from tests.support import Engine, write_files

RELEASES = {"flask": "3.1.2", "werkzeug": "3.1.3", "jinja2": "3.1.6"}
NAMES = ("url_for", "Blueprint.register", "send_file", "jsonify", "Config.from_object", "AppContext.push")
ROUNDS = 15
_SETTLING_SECONDS = 2.1  # Newer files are always read again.

Use = tuple[str, int, str]  # Its path from the folder that holds all three, its line, and its certainty.


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--provider", choices=("werkzeug", "jinja2"), default="werkzeug")
    parser.add_argument("--projects", type=int, default=100, help="unrelated ones")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="compare only each Nth symbol")
    parser.add_argument("--only", choices=("uses", "cost"))
    parser.add_argument("--differences", action="store_true", help="list them")
    options = parser.parse_args(arguments)
    with scratch() as folder:
        for name, version in RELEASES.items():
            shutil.copytree(source_archive(name, version), folder / "all" / name)
        if options.only != "cost":
            compare_uses(folder, options.provider, options.every, options.differences)
        if options.only != "uses":
            compare_cost(folder, options.projects)


def indexed(engine: Any, root: Path) -> str:
    project: str = engine.add(root)
    while engine.index_project(project).state == "indexing":
        pass
    return project


def uses(engine: Any, project: str, symbol: str, *, across_projects: bool) -> set[Use]:
    found, cursor = set[Use](), None
    while True:
        page = engine.find_references(
            project, symbol, limit=200, token_budget=100_000, cursor=cursor, across_projects=across_projects
        )
        found |= {("/".join(filter(None, (it.project_id, it.path))), it.line, it.certainty) for it in page.references}
        if not page.omitted:
            return found
        cursor = page.next_cursor


def shared_symbols(engine: Any, provider: str) -> list[str]:
    """Each of its definitions whose name one of the others uses."""
    with engine.call.open(provider) as snapshot:
        index = snapshot.index
        files = [it for it in index.paths.values() if it.path.startswith("src/") and it.language == "python"]
        symbols = {(it.path, each.qualified_name): each for it in files for each in index.symbols_in(it.id)}
    used = set[str]()
    for other in RELEASES.keys() - {provider}:
        with engine.call.open(other) as snapshot:
            used.update(Links(snapshot.index).files_using(it.name for it in symbols.values()))
    return [f"{path}:{it.line}:{it.name}" for (path, _), it in symbols.items() if it.name in used]


def compare_uses(folder: Path, provider: str, every: int, lists_differences: bool) -> None:
    with contextlib.closing(Engine(folder / "one")) as one, contextlib.closing(Engine(folder / "three")) as three:
        whole = indexed(one, folder / "all")
        for name in RELEASES:
            indexed(three, folder / "all" / name)
        symbols, counts = shared_symbols(three, provider)[::every], Counter[tuple[str, str, str]]()
        for symbol in symbols:
            together = uses(one, whole, f"{provider}/{symbol}", across_projects=False)
            apart = uses(three, provider, symbol, across_projects=True)
            for where, found in (("both", together & apart), ("one", together - apart), ("three", apart - together)):
                for path, line, certainty in sorted(found):
                    counts[path.partition("/")[0], certainty, where] += 1
                    if lists_differences and where != "both":
                        print(f"only in {where}: {symbol} at {path}:{line}, {certainty}")
    heading(f"Uses of {len(symbols)} symbols of {provider}", "In both", "Only as one project", "Only as three")
    for name in RELEASES:
        for certainty in ("resolved", "possible"):
            row(f"In {name}, {certainty}", *(counts[name, certainty, it] for it in ("both", "one", "three")))


def compare_cost(folder: Path, projects: int) -> None:
    """Flask without its siblings, which leaves every other project a possible provider and a possible consumer."""
    with contextlib.closing(Engine(folder / "alone")) as alone, contextlib.closing(Engine(folder / "many")) as many:
        for number in range(projects):
            manifest = f'[project]\nname = "other-{number}"\ndependencies = ["requests"]\n'
            files = {
                "pyproject.toml": manifest,
                "requirements.txt": "requests\n",
                "other/app.py": "def url_for(): ...\n",
            }
            indexed(many, write_files(folder / "others" / f"other-{number}", files))
        flask, _ = (indexed(it, folder / "all" / "flask") for it in (alone, many))
        time.sleep(_SETTLING_SECONDS)
        heading("Processor time, median", "Alone", f"Among {projects} projects", "Ratio")
        for tool in ("find_symbol", "find_references", "analyze_impact", "search_text"):
            times: dict[tuple[Engine, str], list[float]] = {(it, name): [] for name in NAMES for it in (alone, many)}
            for (engine, name), taken in list(times.items()) * ROUNDS:
                start = time.thread_time()
                getattr(engine, tool)(flask, name)
                taken.append(1000 * (time.thread_time() - start))
            before, after = (median(median(times[it, name]) for name in NAMES) for it in (alone, many))
            row(f"`{tool}`", f"{before:.1f} ms", f"{after:.1f} ms", f"{after / before:.2f}")
