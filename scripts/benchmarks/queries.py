"""Django's answers through HTTP, freshness check included, beside ripgrep on the same tree."""

import argparse
import ast
import random
import re
import shutil
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

from scripts.benchmarks.harness import (
    CACHE,
    Memory,
    add_baseline_option,
    daemon_in,
    django,
    heading,
    index,
    median_ms,
    ripgrep_ms,
    row,
    scratch,
    seconds,
    versions,
    wait_for_vectors,
)
from tests.support import Daemon, commit, eventually, git

SAMPLES = 60
EDITED = "django/db/models/base.py"


class Cases:
    """Functions drawn at random: their places, and the first lines of their docstrings as questions."""

    def __init__(self, tree: Path) -> None:
        functions = [
            (f"{file.relative_to(tree)}:{node.lineno}:{node.name}", doc.partition("\n")[0])
            for file in sorted((tree / "django").rglob("*.py"))
            for node in ast.walk(ast.parse(file.read_bytes()))
            if isinstance(node, ast.FunctionDef) and (doc := ast.get_docstring(node)) and node.name[:2] != "__"
        ]
        random.Random(0).shuffle(functions)
        self.places = [place for place, _ in functions[:SAMPLES]]
        self.names = [place.rpartition(":")[2] for place in self.places]
        self._questions = iter(dict.fromkeys(question for _, question in functions))

    def questions(self) -> list[str]:
        """New ones each time, so that no cache of query vectors helps."""
        return [next(self._questions) for _ in range(SAMPLES)]


def bug_reports(tree: Path) -> list[str]:
    """As long and as wordy as real ones: three fixes from the release notes, told as one, with a test pasted below."""
    notes = "\n".join(file.read_text(encoding="utf-8") for file in sorted(tree.glob("docs/releases/[34].*.*.txt")))
    fixes = [" ".join(it.split()) for it in re.findall(r"^\* Fixed (.+?)\n\n", notes, re.MULTILINE | re.DOTALL)]
    tests = [
        ast.unparse(node)
        for file in sorted(tree.glob("tests/[a-m]*/tests.py"))[:SAMPLES]
        for node in ast.walk(ast.parse(file.read_bytes()))
        if isinstance(node, ast.FunctionDef) and 10 < (node.end_lineno or 0) - node.lineno < 30
    ]
    choose = random.Random(0).sample
    return [
        f"{title[:100]}\n### Description\n{title} {' '.join(choose(fixes, 2))}\n### To reproduce\n```\n{test}\n```"
        for title, test in zip(choose(fixes, SAMPLES), choose(tests, SAMPLES), strict=True)
    ]


class Table:
    def __init__(self, tree: Path, cases: Cases, baseline: dict[str, float]) -> None:
        self._ripgrep, self._baseline = ripgrep_ms(tree, cases.names), baseline
        heading("", "Time", "In ripgrep queries", *(["Baseline", "As a share of that"] if baseline else []))
        self.add("ripgrep, median", self._ripgrep)

    def add(self, label: str, milliseconds: float) -> None:
        cells = [f"{milliseconds:.1f} ms", f"{milliseconds / self._ripgrep:.2f}"]
        if self._baseline:
            other = self._baseline.get(label)
            cells += [f"{other:.1f} ms", f"{milliseconds / other:.2f}"] if other else ["", ""]
        row(label, *cells)


def without_the_model(daemon: Daemon, tree: Path, cases: Cases, add: Callable[[str, float], None]) -> None:
    project = index(daemon, tree)
    if daemon.call("get_index_status", project_id=project)["vectors"]["state"] != "off":
        wait_for_vectors(daemon, project)

    def typical(tool: str, argument: str, values: list[str]) -> float:
        return median_ms(lambda value: daemon.call(tool, project_id=project, **{argument: value}), values)

    def once(tool: str, **arguments: object) -> float:
        return 1000 * seconds(lambda: daemon.call(tool, project_id=project, **arguments))

    add("`find_references` of `Model.save`, the first call", once("find_references", symbol="Model.save"))
    add("`find_symbol`, median", typical("find_symbol", "symbol", cases.names))
    add("`search_text`, median", typical("search_text", "query", cases.names))
    for tool in ("find_references", "trace_calls", "analyze_impact"):
        add(f"`{tool}`, median", typical(tool, "symbol", cases.places))
    for tool in ("trace_calls", "analyze_impact"):
        add(f"`{tool}` of `Model.save`", once(tool, symbol="Model.save"))
    add("`search_code`, median", typical("search_code", "query", cases.questions()))
    add("`get_context`, median", typical("get_context", "task", cases.questions()))
    reports = bug_reports(tree)
    add("`search_code` of a whole bug report, median", typical("search_code", "query", reports))
    add("`get_context` of one, median", typical("get_context", "task", reports))

    def edit_and_find(number: int) -> None:
        with (tree / EDITED).open("a") as file:
            file.write(f"\n\ndef added_{number}():\n    return Model().save()\n")
        assert daemon.call("find_symbol", project_id=project, symbol=f"added_{number}")["symbols"]

    add(f"Edit `{EDITED}` and find the new symbol, median", median_ms(edit_and_find, range(20)))
    add("`find_references` of `Model.save` after that", once("find_references", symbol="Model.save"))
    add("`get_changes` after that", once("get_changes"))
    git(tree, "checkout", "-q", EDITED)


def with_the_model(tree: Path, cases: Cases, table: Table) -> list[tuple[str, str]]:
    # File vectors take minutes, so this data folder is kept for the next run.
    home, worktree = CACHE / "queries-home", tree.with_name("worktree")

    def searches(daemon: Daemon, *projects: str) -> float:
        eventually(lambda: daemon.call("search_code", project_id=projects[0], query="a b")["vector_level"] != "none")

        def search(case: tuple[int, str]) -> None:
            reply = daemon.call("search_code", project_id=projects[case[0] % len(projects)], query=case[1])
            assert reply["vector_level"] != "none"

        return median_ms(search, enumerate(cases.questions()))

    with daemon_in(home, embedder="local", embed_level="files") as daemon:
        for old in daemon.call("list_projects")["projects"]:
            daemon.call("remove_project", project_id=old["project_id"])
        start = time.perf_counter()
        project = index(daemon, tree)
        cold = time.perf_counter() - start
        wait_for_vectors(daemon, project)
        table.add("`search_code` with the model and file vectors, median", searches(daemon, project))
        git(tree, "worktree", "add", "-q", worktree)
        start = time.perf_counter()
        twin = index(daemon, worktree)
        computed = wait_for_vectors(daemon, twin)["computed"]
        warm = time.perf_counter() - start
        table.add("The same, two projects in turn", searches(daemon, project, twin))
        daemon.call("remove_project", project_id=twin)
        sizes = [len(_as_text(daemon, project, question)) for question in cases.questions()]
    with daemon_in(home, embedder="local") as daemon, Memory(daemon.process.pid) as memory:
        eventually(lambda: daemon.call("get_index_status", project_id=project)["vectors"]["computed"], 300)
        table.add("The same, during bulk embedding", searches(daemon, project))
    return [
        ("Reply to `search_code`, ten hits, median", f"{median(sizes):.0f} characters"),
        ("A new worktree, ready with its vectors", f"{warm:.1f} s, {warm / cold:.2f} of cold, {computed} embedded"),
        ("Peak memory during bulk embedding: daemon and parsers", f"{memory.peak:.0f} MB"),
        ("The same: model worker", f"{memory.worker_peak:.0f} MB"),
    ]


def _as_text(daemon: Daemon, project: str, query: str) -> str:
    arguments = {"project_id": project, "query": query}
    return str(daemon.http.post("/api/v1/tools/search_code", json=arguments, headers={"Accept": "text/plain"}).text)


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--without-model", action="store_true", help="only with hash vectors in its place")
    parser.add_argument("--without-vectors", action="store_true", help="not even with those")
    add_baseline_option(parser)
    options = parser.parse_args(arguments)
    embedder = "none" if options.without_vectors else "hash"

    with scratch() as folder, versions(options.baseline) as (ours, *baselines):
        tree = commit(shutil.copytree(django(), folder / "django"))
        cases, baseline = Cases(tree), dict[str, float]()
        for version in baselines:
            with version.daemon_in(folder / "baseline-home", embedder=embedder) as daemon:
                without_the_model(daemon, tree, Cases(tree), baseline.__setitem__)
        table = Table(tree, cases, baseline)
        daemon = ours.daemon_in(folder / "home", embedder=embedder)
        launch = seconds(daemon.start)
        try:
            with Memory(daemon.process.pid) as memory:
                without_the_model(daemon, tree, cases, table.add)
        finally:
            daemon.stop()
        others = [("From launch to the first reply", f"{launch:.2f} s")]
        others += [("Peak memory without the model: daemon and parsers", f"{memory.peak:.0f} MB")]
        others += [] if options.without_model or options.without_vectors else with_the_model(tree, cases, table)
    heading("", "Measured")
    for label, value in others:
        row(label, value)
