"""Rename random symbols of real projects one at a time, then compile each project and run its own tests.

It needs git, Node.js with npm, a JDK with Debian's junit4, go and cargo. Results are kept, so a run can be stopped and
taken up again, and each project's `trials.json` in the cache folder has the details.
With `--encodings` it renames there and back in the same projects, saved in other ways, and runs no tests.
With `--speed` it times plans in Django instead.
"""

import argparse
import contextlib
import hashlib
import json
import os
import random
import shutil
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from code_context.errors import CodeContextError
from code_context.facts.kinds import LABEL_KINDS
from code_context.tools.rename_report import RenamePlan
from code_context.workspace.trust import declared_in
from scripts.benchmarks.harness import CACHE, checkout, cpu_seconds, django, heading, row, run, scratch, source_archive
from tests.support import Engine

FOLDER = CACHE / "renames"
# The kinds of line to review that are code. A project must pass with the others left as they are, strings included.
_CODE = ("possible", "code", "template", "unparsed")
_SUFFIXES = (".py", ".ts", ".java", ".go", ".rs")
_CHECK_SECONDS = 600
_JUNIT = "/usr/share/java/junit4.jar"
_PYTEST = (
    "export PYTHONDONTWRITEBYTECODE=1 PYTEST_DISABLE_PLUGIN_AUTOLOAD=1; "
    f'"{sys.executable}" -m pytest -qx --assert=plain -p no:cacheprovider'
)
_QUICK_START = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
_JAVAC = f"javac {_QUICK_START.replace('-XX', '-J-XX')} -nowarn -proc:none -encoding ISO-8859-1"
_GERMAN, _JAPANESE = "Größe und Gewicht für die Prüfung", "これは税率を計算するための関数です。"
# Source files take these in turn: an encoding, a line end, and words for a comment that needs that encoding.
_SAVED = (
    ("utf-8", "\r\n", _GERMAN),
    ("utf-8-sig", "\n", _GERMAN),
    ("cp1252", "\r\n", _GERMAN),
    ("utf-16", "\r\n", _JAPANESE),
    ("cp932", "\n", _JAPANESE),
)
# Of the commonest names in Django, those nearest to 500 uses.
_IN_DJANGO = (
    "django/http/response.py:HttpResponse",
    "django/core/exceptions.py:ImproperlyConfigured",
    "django/utils/functional.py:cached_property",
)


class Subject(NamedTuple):
    name: str
    tree: Callable[[], Path]
    sources: str  # Symbols are drawn from the production files whose paths start so.
    check: str  # It compiles and tests, and writes only under $BUILD. $OLD and $NEW are the names, if any.
    prepare: str = "true"


SUBJECTS = {
    "python": Subject("sqlparse 0.5.3", lambda: source_archive("sqlparse", "0.5.3"), "sqlparse/", _PYTEST),
    "typed-python": Subject("h11 0.14.0", lambda: source_archive("h11", "0.14.0"), "h11/", f"{_PYTEST} h11"),
    "typescript": Subject(
        "jsonc-parser 4.0.0-next.1",
        lambda: checkout("microsoft/node-jsonc-parser", "5f6bd18a519ef031ee101ade48ea6e52c368955a"),
        "src/",
        """"$BUILD/node_modules/.bin/tsc" -p src --rootDir src --outDir "$BUILD/lib" --skipLibCheck \\
           --typeRoots "$BUILD/node_modules/@types" --types node && node --test "$BUILD"/lib/test/*.test.js""",
        'cd "$BUILD" && echo \'{"type": "module"}\' > package.json && npm install typescript@7.1.2 @types/node@22',
    ),
    "java": Subject(
        "Commons CLI 1.5.0",
        lambda: checkout("apache/commons-cli", "e81a871025cd2dd5bc1d3b473c3c495533e7b8f4"),
        "src/main/java/",
        # Only a file that has one of the names can be touched, unless a type is renamed, which signatures may hide.
        f"""rm -rf "$BUILD/classes" && if find "$BUILD/base" -name "*$OLD.class" | grep -q .
           then files=$(find src -name '*.java')
           else cp -r "$BUILD/base" "$BUILD/classes"; files=$(grep -rlw -e "$OLD" -e "$NEW" --include='*.java' src)
           fi && {_JAVAC} -cp "{_JUNIT}:$BUILD/classes" -d "$BUILD/classes" $files &&
           java {_QUICK_START} -cp "{_JUNIT}:$BUILD/classes:src/test/resources" org.junit.runner.JUnitCore \\
             $(cd src/test/java && find * -name '*Test.java' | sed 's/.java$//; s#/#.#g')""",
        f"""{_JAVAC} -cp {_JUNIT} -d "$BUILD/base" $(find src -name '*.java')""",
    ),
    "go": Subject(
        "gorilla/mux 1.8.1",
        lambda: checkout("gorilla/mux", "b4617d0b9670ad14039b2739167fd35a60f557c5"),
        "",
        'GOCACHE="$BUILD" GOTOOLCHAIN=local go test ./...',
    ),
    "rust": Subject(
        "xmlparser 0.13.6",
        lambda: checkout("RazrFalcon/xmlparser", "2de73009f06177880515ad017ac1f5c1bece1281"),
        "src/",
        'CARGO_TARGET_DIR="$BUILD" CARGO_PROFILE_DEV_DEBUG=0 cargo test --offline --quiet',
    ),
}


class Trial(NamedTuple):
    symbol: str
    outcome: str  # "passed" or "failed" if no code was left to review; else "review", or "refused" for a conflict.
    came_back: bool | None  # Whether renaming it back gave the same bytes. None if it was refused.
    detail: str


class Copy:
    """Of one project, indexed and trusted. A file that is named after a symbol is moved with it."""

    def __init__(self, engine: Engine, subject: Subject, root: Path) -> None:
        self._engine, self._subject, self._root = engine, subject, root
        shutil.rmtree(root, ignore_errors=True)
        shutil.copytree(subject.tree(), root)
        self._original = self._contents()
        self._project = engine.add(root)
        engine.services.workspace.trust.pin(root, declared_in(root))

    def draw(self, count: int, seed: int) -> list[tuple[str, int, str]]:
        with self._engine.call.open(self._project) as snapshot:
            files = [it for it in snapshot.index.paths.values() if it.path.startswith(self._subject.sources)]
            symbols = [
                (file.path, symbol.line, symbol.name)
                for file in files
                for symbol in snapshot.index.symbols_in(file.id)
                if file.role == "source" and symbol.kind not in LABEL_KINDS
            ]
        random.Random(seed).shuffle(symbols)
        return symbols[:count]

    def save_anew(self, convert: Callable[[bytes, int], bytes]) -> None:
        """`convert` is given each source file and its number."""
        for number, file in enumerate(sorted(it for it in self._original if it.suffix in _SUFFIXES)):
            file.write_bytes(convert(self._original[file], number))
        self._original = self._contents()

    def plan(self, path: str, line: int, name: str) -> RenamePlan:
        plan: RenamePlan = self._engine.plan_rename(self._project, f"{path}:{line}:{name}", _new_name(name), ["file"])
        return plan

    def there_and_back(self, plan: RenamePlan, name: str, between: Callable[[], None]) -> bool:
        """Whether the bytes are the same again. If they are not, they are put back."""
        path, line = plan.definition.path, plan.definition.line
        self._engine.apply_rename(self._project, f"{path}:{line}:{name}", plan.new_name, ["file"], plan.plan_id)
        assert self._contents() != self._original
        between()
        with contextlib.suppress(CodeContextError):
            symbol = f"{plan.moved.get(path, path)}:{line}:{plan.new_name}"
            self._engine.apply_rename(self._project, symbol, name, ["file"])
        present = self._contents()
        for file in present.keys() - self._original.keys():
            file.unlink()
        for file, data in self._original.items() - present.items():
            file.write_bytes(data)
        return present == self._original

    def _contents(self) -> dict[Path, bytes]:
        return {it: it.read_bytes() for it in self._root.rglob("*") if it.is_file()}


class Workbench(Copy):
    """A copy that can be compiled and tested."""

    def __init__(self, engine: Engine, subject: Subject, folder: Path) -> None:
        super().__init__(engine, subject, folder / "tree")
        self._build, self._verdicts = folder / "build", folder / "verdicts"
        self._verdicts.mkdir(exist_ok=True)
        if not self._build.exists():
            self._build.mkdir()
            run("bash", "-c", subject.prepare, cwd=self._root, env={**os.environ, "BUILD": str(self._build)})
        if failure := self._failure():
            sys.exit(f"{subject.name} fails before any rename:\n{failure}")

    def attempt(self, path: str, line: int, name: str) -> Trial:
        symbol, plan = f"{path}:{line}:{name}", self.plan(path, line, name)
        if plan.conflicts:
            return Trial(symbol, "refused", None, plan.conflicts[0].render())
        if code := [f"{it.kind} {it.path}:{it.line} {it.text}" for it in plan.review if it.kind in _CODE]:
            return Trial(symbol, "review", self.there_and_back(plan, name, lambda: None), "\n".join(code))
        failures: list[str] = []
        came_back = self.there_and_back(plan, name, lambda: failures.append(self._failure(name, plan.new_name)))
        return Trial(symbol, "failed" if failures[0] else "passed", came_back, failures[0])

    def _failure(self, old: str = "", new: str = "") -> str:
        """The verdict on each state of the files is kept, so only a patch that is new is compiled and tested."""
        state = sorted((str(file.relative_to(self._root)), data) for file, data in self._contents().items())
        verdict = self._verdicts / hashlib.sha256(repr((self._subject.check, state)).encode()).hexdigest()
        if not verdict.exists():
            verdict.write_text(self._check(old, new))
        return verdict.read_text()

    def _check(self, old: str, new: str) -> str:
        environment = {**os.environ, "BUILD": str(self._build), "OLD": old, "NEW": new}
        command = ("bash", "-c", f"({self._subject.check}) 2>&1")
        done = subprocess.run(command, cwd=self._root, env=environment, capture_output=True, timeout=_CHECK_SECONDS)
        return done.stdout.decode(errors="replace")[-1500:] or "no output" if done.returncode else ""


def _new_name(name: str) -> str:
    """Another name in the same style. The new word comes inside, so that no prefix or suffix goes on matching."""
    cut = max(1, len(name.rstrip("_")) // 2, len(name) - len(name.lstrip("_")))
    return name[:cut] + ("ZQ" if name.isupper() else "zq") + name[cut:]


def trials(engine: Engine, subject: Subject, count: int, seed: int, folder: Path) -> list[Trial]:
    workbench = Workbench(engine, subject, folder)
    done = []
    for each in workbench.draw(count, seed):
        done.append(workbench.attempt(*each))
        (folder / "trials.json").write_text(json.dumps(done, indent=1))
    return done


def _report(engine: Engine, languages: list[str], count: int, seed: int) -> None:
    faults = []
    heading("Project", "Symbols", "Refused", "Code to review", "None to review", "Of those, pass", "Same bytes back")
    for language in languages:
        done = trials(engine, SUBJECTS[language], count, seed, FOLDER / language)
        outcomes = Counter(it.outcome for it in done)
        clean, back = outcomes["passed"] + outcomes["failed"], Counter(it.came_back for it in done)
        shares = f"{clean} ({clean / len(done):.0%})", f"{outcomes['passed']} of {clean}"
        returned = f"{back[True]} of {back[True] + back[False]}"
        row(SUBJECTS[language].name, len(done), outcomes["refused"], outcomes["review"], *shares, returned)
        faults += [it for it in done if it.outcome == "failed" or it.came_back is False]
    for each in faults:
        print(f"\n{each.symbol}", each.detail[-500:] if each.outcome == "failed" else "did not come back", sep="\n")


def _saved_otherwise(data: bytes, number: int, comment: str) -> bytes:
    encoding, line_end, words = _SAVED[number % len(_SAVED)]
    text = data.decode(errors="replace").replace("\r\n", "\n") + f"\n{comment} {words}\n"
    return text.replace("\n", line_end).encode(encoding, errors="replace")


def _report_encodings(engine: Engine, languages: list[str], count: int, seed: int, folder: Path) -> None:
    heading("Project", "Renamed", "Same lines as in UTF-8", "Same bytes back")
    for language in languages:
        subject, comment = SUBJECTS[language], "#" if "python" in language else "//"
        plain, other = (Copy(engine, subject, folder / f"{language}-{it}") for it in ("plain", "other"))
        other.save_anew(partial(_saved_otherwise, comment=comment))
        alike, came_back = [], []
        for path, line, name in plain.draw(count, seed):
            wanted, plan = plain.plan(path, line, name), other.plan(path, line, name)
            if not (wanted.conflicts and plan.conflicts):
                alike.append(plan.edits == wanted.edits)
                came_back.append(not plan.conflicts and other.there_and_back(plan, name, lambda: None))
        row(subject.name, len(alike), sum(alike), sum(came_back))


def _time_plans(engine: Engine) -> None:
    def all_references(symbol: str) -> None:
        cursor = None
        while cursor := engine.find_references(project, symbol, 200, None, 100_000, cursor).next_cursor:
            pass

    def milliseconds(work: Callable[..., Any], *arguments: str, repeats: int = 7) -> float:
        """Of processor time, this process's and its parsers'."""
        samples = []
        for _ in range(repeats):
            parsers, start = cpu_seconds(os.getpid())[1], time.process_time()
            work(*arguments)
            samples.append(time.process_time() - start + cpu_seconds(os.getpid())[1] - parsers)
        return 1000 * median(samples)

    project = engine.add(django())
    while engine.index_project(project).state == "indexing":
        pass
    heading("Symbol", "Lines edited", "All references, ms", "Plan, ms", "Ratio", "To a name in use, ms")
    for symbol in _IN_DJANGO:
        name = _new_name(symbol.partition(":")[2])
        edits = len(engine.plan_rename(project, symbol, name).edits)
        listing, plan = milliseconds(all_references, symbol), milliseconds(engine.plan_rename, project, symbol, name)
        rebound = milliseconds(engine.plan_rename, project, symbol, "Engine", repeats=1)
        row(symbol, edits, f"{listing:.0f}", f"{plan:.0f}", f"{plan / listing:.2f}", f"{rebound:.0f}")


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="scripts/benchmark renames", description=__doc__)
    parser.add_argument("languages", nargs="*", metavar="LANGUAGE", help=f"of {', '.join(SUBJECTS)}; all by default")
    parser.add_argument("--symbols", type=int, default=100, help="how many in each project")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--afresh", action="store_true", help="forget the results of earlier runs")
    parser.add_argument("--encodings", action="store_true", help="rename there and back in CRLF, UTF-16 and the like")
    parser.add_argument("--speed", action="store_true", help="time plans in Django")
    options = parser.parse_args(arguments)
    languages = options.languages or list(SUBJECTS)
    if unknown := set(languages) - SUBJECTS.keys():
        parser.error(f"there is no project in {min(unknown)}")
    for language in languages if options.afresh else ():
        shutil.rmtree(FOLDER / language / "verdicts", ignore_errors=True)
    with scratch() as folder, contextlib.closing(Engine(FOLDER / "home" if options.speed else folder)) as engine:
        if options.speed:
            _time_plans(engine)
        elif options.encodings:
            with scratch() as copies:
                _report_encodings(engine, languages, options.symbols, options.seed, copies)
        else:
            _report(engine, languages, options.symbols, options.seed)
