"""Hold a running daemon's references against cases. Each measure is averaged over the definitions that have it."""

import json
import os
import sys
import time
import urllib.error
import urllib.request
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from scripts.labels.cases import Case, Line

MEASURES = ("resolved_precision", "resolved_recall", "listed_precision", "listed_recall")


class Outcome(NamedTuple):
    symbol: str
    truth: set[Line]
    resolved: set[Line]
    listed: set[Line]  # The resolved lines and the possible ones.

    def measures(self) -> dict[str, float]:
        found = {}
        for label, lines in (("resolved", self.resolved), ("listed", self.listed)):
            found[f"{label}_recall"] = len(lines & self.truth) / len(self.truth)
            if lines:
                found[f"{label}_precision"] = len(lines & self.truth) / len(lines)
        return found

    def differences(self) -> Iterator[tuple[str, list[Line]]]:
        yield "wrong", sorted(self.resolved - self.truth)
        yield "missing", sorted(self.truth - self.listed)
        yield "possible", sorted((self.truth & self.listed) - self.resolved)


def symbol_of(case: Case) -> str:
    return f"{case['path']}:{case['line']}:{case['name']}"


def outcome_of(case: Case, rows: list[dict[str, Any]], files: set[str]) -> Outcome:
    truth = {(path, line) for path, line in case["references"]}
    unjudged = {(path, line) for path, line in [*case["related"], (case["path"], case["line"])]} - truth
    rows = [it for it in rows if it["path"] in files and (it["path"], it["line"]) not in unjudged]
    resolved = {(it["path"], it["line"]) for it in rows if it["certainty"] == "resolved"}
    return Outcome(symbol_of(case), truth, resolved, {(it["path"], it["line"]) for it in rows})


def averages(outcomes: list[Outcome]) -> dict[str, float]:
    each = [it.measures() for it in outcomes]
    return {name: fmean(values) for name in MEASURES if (values := [it[name] for it in each if name in it])}


class Indexed:
    """One project in a running daemon."""

    def __init__(self, url: str, root: Path) -> None:
        self._url = url.rstrip("/")
        self._id = self._call("register_project", path=str(root))["project_id"]
        self._call("index_project", project_id=self._id)
        while True:
            status = self._call("get_index_status", project_id=self._id)
            if status["state"] in ("failed", "empty"):
                sys.exit(f"{root} could not be indexed: {status}")
            if status["state"] == "ready" and not status["pending_files"]:
                return
            time.sleep(0.2)

    def references(self, symbol: str) -> list[dict[str, Any]]:
        arguments = {"project_id": self._id, "symbol": symbol, "limit": 200}
        rows = []
        while True:
            page = self._call("find_references", **arguments)
            rows += page["references"]
            if not page.get("next_cursor"):
                return rows
            arguments["cursor"] = page["next_cursor"]

    def _call(self, tool: str, **arguments: object) -> Any:
        headers = {"Content-Type": "application/json"}
        if token := os.environ.get("CODE_CONTEXT_TOKEN"):
            headers["Authorization"] = f"Bearer {token}"
        request = urllib.request.Request(f"{self._url}/api/v1/tools/{tool}", json.dumps(arguments).encode(), headers)
        try:
            with urllib.request.urlopen(request, timeout=120) as reply:
                return json.load(reply)
        except urllib.error.HTTPError as error:
            if tool == "find_references" and error.code in (404, 409):
                return {"references": []}  # All the uses of a definition that the daemon lacks are missed.
            sys.exit(f"{tool} answered {error.code}: {error.read().decode()}")
        except urllib.error.URLError as error:
            sys.exit(f"No daemon answers at {self._url} ({error.reason}). Start one, or give --url.")
