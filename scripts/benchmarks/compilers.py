"""What pyright and tsc bind each name of a project to. Both come from npm, and their answers are kept."""

import ast
import hashlib
import json
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote, urlparse

from scripts.benchmarks.harness import CACHE, run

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
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        server, lines_of = _Server(process, root), dict[str, list[str]]()
        for path in run("git", "ls-files", "*.py", cwd=root).decode().split():
            text = (root / path).read_text(encoding="utf-8")
            document = {"uri": (root / path).as_uri()}
            server.tell(
                "textDocument/didOpen", textDocument={**document, "languageId": "python", "version": 1, "text": text}
            )
            for line, column, name in _names(text):
                place = {"line": line - 1, "character": column}
                found = server.ask("textDocument/definition", textDocument=document, position=place)
                yield BoundName(path, line, name, tuple(filter(None, (_declared(it, lines_of) for it in found or ()))))
            server.tell("textDocument/didClose", textDocument=document)
        process.kill()


def _declared(location: dict[str, Any], lines_of: dict[str, list[str]]) -> tuple[str, int, str] | None:
    """None for a module."""
    path, start, end = unquote(urlparse(location["uri"]).path), location["range"]["start"], location["range"]["end"]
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


class _Server:
    def __init__(self, process: subprocess.Popen[bytes], root: Path) -> None:
        assert process.stdin and process.stdout
        self._to, self._from, self._count = process.stdin, process.stdout, 0
        self._settings = {"python": {"pythonPath": str(root / ".venv/bin/python")}}
        folders = [{"uri": root.as_uri(), "name": root.name}]
        self.ask("initialize", workspaceFolders=folders, capabilities={"workspace": {"configuration": True}})
        self.tell("initialized")

    def tell(self, method: str, **params: object) -> None:
        self._send(method=method, params=params)

    def ask(self, method: str, **params: object) -> Any:
        self._count += 1
        self._send(id=self._count, method=method, params=params)
        while True:
            length = int(self._from.readline().split(b":")[1])
            while self._from.readline().strip():
                pass
            message = json.loads(self._from.read(length))
            if "method" not in message:
                return message.get("result")
            if "id" in message:
                items = (message.get("params") or {}).get("items", ())
                self._send(id=message["id"], result=[self._settings.get(it.get("section")) for it in items])

    def _send(self, **message: object) -> None:
        data = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self._to.write(b"Content-Length: %d\r\n\r\n%s" % (len(data), data))
        self._to.flush()
