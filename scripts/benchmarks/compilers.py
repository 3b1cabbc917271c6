"""What pyright and tsc bind each name of a project to. Both come from npm, and their answers are kept."""

import ast
import hashlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from scripts.benchmarks.harness import CACHE, run
from scripts.benchmarks.language_server import language_server, path_of

_TOOLS = CACHE / "compilers"
_PACKAGES = ("pyright@1.1.414", "typescript@5.9.3")


class BoundName(NamedTuple):
    path: str  # From the project's root.
    line: int
    name: str
    declarations: tuple[tuple[str, int, str], ...]  # The absolute path, line and name of each. Empty if unknown.


def bound_names(root: Path, tsconfig: Path | None) -> list[BoundName]:
    """By tsc if there is a `tsconfig`, and else by pyright with the project's `.venv`."""
    key = hashlib.sha256(f"{root} {tsconfig} ".encode() + run("git", "rev-parse", "HEAD", cwd=root)).hexdigest()[:16]
    kept = _TOOLS / f"{key}.json"
    if not kept.exists():
        if not (_TOOLS / "node_modules").exists():
            _TOOLS.mkdir(parents=True, exist_ok=True)
            run("npm", "install", "--prefix", _TOOLS, *_PACKAGES)
        script = Path(__file__).with_name("tsc_bindings.cjs")
        found = run("node", script, _TOOLS, root, tsconfig) if tsconfig else json.dumps(list(_pyright(root))).encode()
        kept.write_bytes(found)
    return [BoundName(*row[:3], tuple(map(tuple, row[3]))) for row in json.loads(kept.read_bytes())]


def _pyright(root: Path) -> Iterator[BoundName]:
    command = ["node", str(_TOOLS / "node_modules/pyright/langserver.index.js"), "--stdio"]
    settings = {"python": {"pythonPath": str(root / ".venv/bin/python")}}
    lines_of: dict[str, list[str]] = {}
    with language_server(command, root, settings) as server:
        for path in run("git", "ls-files", "*.py", cwd=root).decode().split():
            with server.opened(root / path, "python") as document:
                for line, column, name in _names((root / path).read_text(encoding="utf-8")):
                    place = {"line": line - 1, "character": column}
                    found = server.ask("textDocument/definition", textDocument=document, position=place) or ()
                    yield BoundName(path, line, name, tuple(filter(None, (_declared(it, lines_of) for it in found))))


def _declared(location: dict[str, Any], lines_of: dict[str, list[str]]) -> tuple[str, int, str] | None:
    """None for a module."""
    path, start, end = str(path_of(location["uri"])), location["range"]["start"], location["range"]["end"]
    if start == end:
        return None
    if path not in lines_of:
        lines_of[path] = Path(path).read_text(encoding="utf-8", errors="replace").split("\n")
    return path, start["line"] + 1, lines_of[path][start["line"]][start["character"] : end["character"]]


def _names(text: str) -> Iterator[tuple[int, int, str]]:
    """Attributes, imported names, and the names that a file imports or defines at its top. Columns are in UTF-16."""
    tree, lines = ast.parse(text), text.encode().split(b"\n")
    known = {it.asname or it.name for it in ast.walk(tree) if isinstance(it, ast.alias)}
    known |= {it.name for it in tree.body if isinstance(it, ast.FunctionDef | ast.ClassDef)}
    known |= {
        target.id
        for it in tree.body
        if isinstance(it, ast.Assign)
        for target in it.targets
        if isinstance(target, ast.Name)
    }
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute) and node.end_lineno and node.end_col_offset:
            line, offset, name = node.end_lineno, node.end_col_offset - 1, node.attr
        elif isinstance(node, ast.alias):
            line, offset, name = node.lineno, node.col_offset, node.name
        elif isinstance(node, ast.Name) and node.id in known:
            line, offset, name = node.lineno, node.col_offset, node.id
        else:
            continue
        yield line, len(lines[line - 1][:offset].decode(errors="ignore").encode("utf-16-le")) // 2, name
