"""How often `get_context`, given a whole bug report, holds the files that the fix changed.

It asks a running daemon. The cases folder has `corpora.py`, whose `project_root(spec)` fetches a source tree, and
`issues/*.json`, each a spec with `cases` of a `query` and its `targets`.
"""

import argparse
import importlib
import json
import sys
import time
from functools import partial
from pathlib import Path
from statistics import fmean, median
from typing import Any

import httpx2

from code_context.records import VECTOR_LEVELS, VectorLevel
from scripts.benchmarks.harness import heading, row


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path)
    parser.add_argument("url")
    parser.add_argument("--level", choices=VECTOR_LEVELS, default="none", help="the vector level to wait for")
    parser.add_argument("--token-budget", type=int, default=4000)
    options = parser.parse_args(arguments)
    sys.path.append(str(options.cases.resolve()))
    project_root = importlib.import_module("corpora").project_root

    with httpx2.Client(base_url=f"{options.url}/api/v1/tools", timeout=120, trust_env=False) as http:

        def call(tool: str, **values: object) -> Any:
            return http.post(f"/{tool}?with_text", json=values).raise_for_status().json()

        heading("", "Cases", "As source", "As source or signature", "Characters, median")
        every = []
        for file in sorted((options.cases / "issues").glob("*.json")):
            spec = json.loads(file.read_bytes())
            project = call("register_project", path=str(project_root(spec)))["result"]["project_id"]
            while not _is_ready(call("index_project", project_id=project)["result"], options.level):
                time.sleep(0.5)
            ask = partial(call, "get_context", project_id=project, token_budget=options.token_budget)
            outcomes = [_outcome(case, ask(task=case["query"]), options.level) for case in spec["cases"]]
            _report(file.stem, outcomes)
            every += outcomes
        _report("All", every)


def _is_ready(status: dict[str, Any], level: VectorLevel) -> bool:
    vectors = status["vectors"]
    is_deep_enough = VECTOR_LEVELS.index(vectors["level"]) >= VECTOR_LEVELS.index(level)
    if status["state"] not in ("ready", "indexing") or not (is_deep_enough or vectors["state"] == "running"):
        sys.exit(f"The index will not reach the level {level}: {status}")
    return status["state"] == "ready" and is_deep_enough


def _outcome(case: dict[str, Any], reply: dict[str, Any], level: str) -> tuple[bool, bool, int]:
    context, wanted = reply["result"], {target["path"] for target in case["targets"]}
    if context["vector_level"] != level:
        sys.exit(f"The daemon used the level {context['vector_level']}, not {level}. {context['vector_note']}")
    read = {each["path"] for each in context["code"]}
    return wanted <= read, wanted <= read | {each["path"] for each in context["related"]}, len(reply["text"])


def _report(label: str, outcomes: list[tuple[bool, bool, int]]) -> None:
    read, named, sizes = zip(*outcomes, strict=True)
    row(label, len(outcomes), f"{fmean(read):.2f}", f"{fmean(named):.2f}", round(median(sizes)))
