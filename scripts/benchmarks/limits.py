"""Input just under and just over each limit, on a daemon whose processes may each take 2 GB. Needs prlimit."""

import argparse
import itertools
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from code_context import limits
from scripts.benchmarks.crowded_files import CROWDED, Crowded, filled
from scripts.benchmarks.harness import Memory, django, heading, index, row, scratch
from tests.support import Daemon, commit, write_files

DATA_BYTES = 2 * 1024**3
REPLY_SECONDS = 60
# What is tried, the tool, its arguments, and the words that the reply must hold.
Trial = tuple[str, str, dict[str, Any], str]


def requests(project: str) -> Iterator[Trial]:
    prose = (django() / "docs/ref/models/querysets.txt").read_text()[: limits.QUERY_CHARACTERS]
    names = filled((f"name{n}.other_{n}() " for n in itertools.count()), limits.QUERY_CHARACTERS)
    frames = filled((f'  File "/a/b{n}/base.py", line {n}, in save\n' for n in itertools.count()), len(prose))
    for kind, text in (
        ("prose", prose),
        ("distinct names", names),
        ("stack frames", frames),
        ("one word", "a" * 50_000),
    ):
        yield f"Longest query, {kind}", "search_code", {"project_id": project, "query": text}, '"hits"'
    yield "Longest task", "get_context", {"project_id": project, "task": prose}, '"pending_files"'
    yield "Longest text", "search_text", {"project_id": project, "query": prose[::-1]}, '"hits"'
    expression = {"query": "|".join(f"w{n}.*x" for n in range(5000)), "mode": "regex"}
    yield "Expression of 5,000 choices", "search_text", {"project_id": project, **expression}, '"hits"'
    yield "Every line matches", "search_text", {"project_id": project, "query": ".", "mode": "regex"}, '"total"'
    yield "Query too long", "search_code", {"project_id": project, "query": prose + "x"}, "limit_exceeded"
    yield "Request too large", "search_code", {"query": "x" * limits.REQUEST_BYTES}, "limit_exceeded"


def files(folder: Path) -> Iterator[Trial]:
    size, nesting = limits.FILE_BYTES, limits.SYNTAX_NESTING
    functions = (f"def f{n}(a):\n    return f{n - 1}(a)\n" for n in itertools.count())
    one_line = (f"function f{n}(a){{return f{n - 1}(a)}}" for n in itertools.count())
    samples = [
        ("Largest file", "a.py", filled(functions, size), "indexed as python"),
        ("Largest file, on one line", "a.js", filled(one_line, size), "indexed as"),
        ("Largest file, of blank lines", "a.py", "x\n".rjust(size, "\n"), "indexed as"),
        ("Largest file, of open brackets", "a.ts", "(<[{" * (size // 4), "as text only"),
        ("File too large", "a.py", "x" * (size + 1), "larger than"),
        ("Deepest nesting", "a.js", "{" * (nesting - 5) + "f()" + "}" * (nesting - 5), "indexed as javascript"),
        ("Nesting too deep", "a.js", "{" * (size // 2) + "}" * (size // 2), "as text only"),
    ]
    for number, (label, name, text, words) in enumerate(samples):
        root = str(commit(write_files(folder / f"file-{number}", {name: text})))
        yield label, "index_project", {"project_id": root}, '"pending_files":0'
        yield "", "get_index_status", {"project_id": root, "path": name}, words


def questions(crowded: Crowded) -> Iterator[tuple[str, dict[str, Any]]]:
    symbol = {"symbol": crowded.symbol}
    yield from ((tool, {}) for tool in ("find_dead_code", "get_overview", "get_dependencies"))
    yield from ((tool, symbol) for tool in ("find_symbol", "find_references", "analyze_impact"))
    yield "analyze_impact", {"path": crowded.name}
    yield from (("trace_calls", {**symbol, "direction": direction}) for direction in ("callers", "callees"))
    yield "trace_calls", {**symbol, "to": crowded.other}
    yield "get_context", {"task": f"how does {crowded.symbol.rpartition(':')[2]} flow"}
    yield from ((tool, {"query": "step"}) for tool in ("search_code", "search_text"))
    yield "get_outline", {"path": crowded.name}


def crowded_files(daemon: Daemon, folder: Path) -> Iterator[Trial]:
    for number, (crowded, times) in enumerate(itertools.product(CROWDED, (1, 10))):
        project = {"project_id": daemon.add(folder / str(number), crowded.files(times))}
        yield f"{crowded.label}, {crowded.size * times // 1000:,} kB", "index_project", project, '"pending_files":0'
        for tool, tool_arguments in questions(crowded):
            yield "", tool, project | tool_arguments, '"pending_files":0'
        daemon.call("remove_project", **project)


def unindexed_projects(daemon: Daemon, folder: Path) -> Iterator[Trial]:
    source = (django() / "django/db/models/query.py").read_text()
    for count in (limits.QUEUED_JOBS // 10, limits.QUEUED_JOBS):
        projects = [daemon.add(folder / f"{count}-{n}", {f"{m}.py": source for m in range(8)}) for n in range(count)]
        yield f"{count} unindexed projects", "find_symbol", {"project_id": "*", "symbol": "QuerySet"}, '"unavailable"'
        for project in projects:
            daemon.call("remove_project", project_id=project)


def too_many_files(daemon: Daemon, folder: Path) -> Iterator[Trial]:
    names = [f"{n // 1000}/{n}.txt" for n in range(limits.PROJECT_FILES + 1)]
    for name in names[::1000]:
        (folder / name).parent.mkdir(parents=True)
    for name in names:
        (folder / name).touch()
    yield "Too many files", "index_project", {"project_id": daemon.add(folder)}, "limit_exceeded"
    daemon.call("remove_project", project_id=str(folder))


def too_many_jobs(daemon: Daemon, folder: Path) -> Iterator[Trial]:
    source = (django() / "django/db/models/query.py").read_text() * 4
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda n: daemon.add(folder / str(n), {"a.py": source}), range(2 * limits.QUEUED_JOBS)))
    yield "Too many jobs", "find_symbol", {"project_id": "*", "symbol": "QuerySet"}, "waiting to be indexed"


PARTS: dict[str, Callable[[Daemon, Path], Iterator[Trial]]] = {
    "requests": lambda daemon, _folder: requests(index(daemon, django())),
    "sizes": lambda _daemon, folder: files(folder),
    "crowded": crowded_files,
    "unindexed": unindexed_projects,
    "files": too_many_files,
    "jobs": too_many_jobs,
}


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=PARTS, action="append", help="run this part alone")
    parts = parser.parse_args(arguments).only or PARTS
    heading("", "Tool", "Time", "Peak memory", "Reply holds")
    failures, cap = 0, ("prlimit", f"--data={DATA_BYTES}", "--core=0", "sh", "-c", 'exec "$@" 2>/dev/null', "sh")
    with scratch() as folder, Daemon(folder / "home", wrapper=cap, embedder="none") as daemon:
        daemon.http.timeout = REPLY_SECONDS
        trials = (trial for part in parts for trial in PARTS[part](daemon, folder / part))
        for label, tool, tool_arguments, words in trials:
            with Memory(daemon.process.pid) as memory:
                start = time.perf_counter()
                reply = daemon.post(tool, **tool_arguments).text
                elapsed = time.perf_counter() - start
                memory.sample()
            failures += words not in reply
            outcome = f"`{words}`" if words in reply else f"NOT {words}: {reply[:300]}"
            row(label, f"`{tool}`", f"{elapsed:.2f} s", f"{memory.peak:.0f} MB", outcome)
    sys.exit(bool(failures))
