"""Index each case's tree once, and keep a copy of that index, so that trying a signal needs no checkout."""

import contextlib
import importlib
import json
import subprocess
import sys
from collections.abc import Iterator
from itertools import groupby, islice
from pathlib import Path
from typing import Any, NamedTuple

import apsw

from code_context.store.index import Index
from scripts.benchmarks.harness import CACHE
from scripts.fitting import cases
from scripts.fitting.cases import Judged, git
from tests.support import Engine

FOLDER = CACHE / "fitting"
SUITES = ("fixes", "issues", "search", "functions")
# Repositories whose own commits and doc comments are cases: a commit of each, from which later ones are asked about.
HISTORIES = json.loads(Path(__file__).with_name("histories.json").read_text())
COMMITS_OF_A_REPOSITORY = 70
SUMMARIES_OF_A_REPOSITORY = 60


class Case(NamedTuple):
    suite: str
    repository: str  # Cases of one repository are never used to judge a fit to each other.
    index: str  # The name of the kept copy.
    root: str
    commit: str | None
    query: str
    targets: dict[str, list[int]]


def prepared_cases() -> list[Case]:
    return [Case(*row) for file in sorted(FOLDER.glob("*.json")) for row in json.loads(file.read_text())]


def with_indexes(chosen: list[Case]) -> Iterator[tuple[Case, Index]]:
    for name, group in groupby(chosen, lambda case: case.index):
        alike = list(group)
        with opened(name, Path(alike[0].root)) as index:
            yield from ((case, index) for case in alike)


@contextlib.contextmanager
def opened(name: str, root: Path) -> Iterator[Index]:
    connection = apsw.Connection(str(FOLDER / f"{name}.sqlite3"), flags=apsw.SQLITE_OPEN_READONLY)
    with contextlib.closing(connection):
        yield Index(connection, FOLDER, root, {})


class Preparer:
    """`suites` has `corpora.py`, which fetches trees, and a folder of case files for each suite."""

    def __init__(self, suites: Path) -> None:
        sys.path.append(str(suites.resolve()))
        self._suites, self._corpora = suites, importlib.import_module("corpora")
        FOLDER.mkdir(parents=True, exist_ok=True)
        self._engine = Engine(FOLDER / "home")

    def prepare(self, kinds: list[str]) -> None:
        """What was prepared before is kept."""
        with contextlib.closing(self._engine):
            for kind in kinds:
                if kind == "commits":
                    for github, commit in HISTORIES.items():
                        self._save(f"commits-{github.rpartition('/')[2]}", self._of_history(github, commit))
                else:
                    for file in sorted((self._suites / kind).glob("*.json")):
                        self._save(f"{kind}-{file.stem}", self._of_suite(kind, file))

    def _save(self, name: str, made: Iterator[Case]) -> None:
        if not (file := FOLDER / f"{name}.json").exists():
            rows = list(made)
            file.write_text(json.dumps(rows))
            print(f"{name}: {len(rows)} cases", flush=True)

    def _of_suite(self, suite: str, file: Path) -> Iterator[Case]:
        spec: dict[str, Any] = json.loads(file.read_text())
        root, repository = self._corpora.project_root(spec), file.stem.rstrip("-.0123456789")
        if suite != "fixes":
            name = self._keep(root, f"{suite}-{file.stem}")
            yield from (Case(suite, repository, name, str(root), None, *cases.from_suite(it)) for it in spec["cases"])
            return
        # In order of time, each checkout differs least from the one before.
        for case in sorted(spec["cases"], key=lambda it: git(root, "log", "-1", "--format=%ct", it["commit"])):
            self._corpora.at_commit(spec["source"]["github"], case["commit"])
            name = self._keep(root, f"fixes-{case['commit'][:12]}")
            yield Case(suite, repository, name, str(root), case["commit"], *cases.from_suite(case))

    def _of_history(self, github: str, commit: str) -> Iterator[Case]:
        repository = github.rpartition("/")[2].lower().rstrip("0123456789")
        root = self._corpora.at_commit(github, commit["base"])
        name = self._keep(root, f"commits-{repository}")
        judged: list[Judged] = list(islice(cases.from_commits(root, *commit.values()), COMMITS_OF_A_REPOSITORY))
        yield from (Case("commits", repository, name, str(root), commit["base"], *it) for it in judged)
        with opened(name, root) as index:
            judged, texts = cases.from_doc_comments(index, SUMMARIES_OF_A_REPOSITORY)
        try:
            for path, text in texts.items():
                (root / path).write_text(text)
            name = self._keep(root, f"summaries-{repository}")
        finally:
            subprocess.run(["git", "checkout", "-q", "--", "."], cwd=root, capture_output=True)
        yield from (Case("summaries", repository, name, str(root), None, *it) for it in judged)

    def _keep(self, root: Path, name: str) -> str:
        if not (copy := FOLDER / f"{name}.sqlite3").exists():
            project = self._engine.add(root)
            while self._engine.index_project(project).state == "indexing":
                pass
            with self._engine.call.open(project) as snapshot, contextlib.closing(apsw.Connection(str(copy))) as target:
                target.pragma("synchronous", "OFF")
                with target.backup("main", snapshot.index.connection, "main") as backup:
                    backup.step()
        return name
