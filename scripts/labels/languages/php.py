"""PHP, by the free part of DEVSENSE's language server: https://www.npmjs.com/package/devsense-php-ls

Needs `devsense.php.ls` on PATH, from the `dist` folder of that package's companion for this platform, made executable.
The grammar only says where names stand, and the server says what each means. Composer's packages are not installed.
"""

import json
import re
import shutil
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import tree_sitter_php
from tree_sitter import Language, Node, Parser

from scripts.benchmarks.language_server import LanguageServer, language_server, path_of
from scripts.labels.answers import Answers, Definition, Project, Use

PROJECTS = (
    Project("thephpleague/commonmark", "8c812a3cd319485fa7b1110b926829013551afa3", held_out=False),
    Project("shaarli/Shaarli", "cff8aad75eb40562064cca246648fd60fe90eb00", held_out=True),
)

_TYPES = ("class_declaration", "interface_declaration", "trait_declaration", "enum_declaration")
# By the node around the name.
_KINDS = {
    **dict.fromkeys(_TYPES, "type"),
    **dict.fromkeys(("property_element", "property_promotion_parameter", "const_element", "enum_case"), "field"),
    "method_declaration": "method",
    "function_definition": "function",
}
_BASES = ("base_clause", "class_interface_clause", "use_declaration")


class _Name(NamedTuple):
    text: str
    line: int
    column: int  # In UTF-16 units, as the protocol has it.
    role: str  # A kind of definition, "base", "alias", "comment" or "use".
    holder: str  # The key of the type around it.


def answers(_project: Project, root: Path) -> Answers:
    program = shutil.which("devsense.php.ls")
    if program is None:
        sys.exit("`devsense.php.ls` was not found. Install devsense-php-ls with npm, and put its binary on PATH.")
    names = {file.relative_to(root).as_posix(): _names_in(file, root) for file in sorted(root.rglob("*.php"))}
    defined = [(path, it) for path, each in names.items() for it in each if it.role in _KINDS.values()]
    wanted = {it.text.lower() for each in names.values() for it in each if it.role in ("alias", *_KINDS.values())}
    uses, bases = [], defaultdict[str, list[str]](list)
    with language_server([program], root, {}, rootUri=root.as_uri()) as server:
        while "Indexing done" not in json.dumps(server.receive()):
            pass
        for path, each in names.items():
            asked = [it for it in each if it.text.lower() in wanted and it.role not in _KINDS.values()]
            for it, keys in _meanings(server, root, path, asked, names):
                uses.append(Use(path, it.line, it.text, keys, judged=it.role != "comment"))
                if it.role == "base":
                    bases[it.holder] += keys

    members = {(it.holder, it.text, it.role): _key(path, it) for path, it in defined if it.holder}
    definitions = []
    for path, it in defined:
        inherited = (members.get((base, it.text, it.role)) for base in _ancestors(it.holder, bases))
        if not it.text.startswith("__"):  # These are called through syntax.
            overrides = tuple(filter(None, inherited))
            definitions.append(Definition(_key(path, it), it.text, it.role, path, it.line, overrides))
    version = json.loads(Path(program).resolve().parents[1].joinpath("package.json").read_bytes())["version"]
    return Answers(f"DEVSENSE PHP {version}", list(names), definitions, uses)


def _key(path: str, name: _Name) -> str:
    return f"{path}:{name.line}:{name.text}"


def _ancestors(holder: str, bases: dict[str, list[str]]) -> list[str]:
    found = [holder]
    for each in found:
        found += [base for base in bases.get(each, ()) if base not in found]
    return found[1:]


def _meanings(
    server: LanguageServer, root: Path, path: str, asked: list[_Name], names: dict[str, list[_Name]]
) -> Iterator[tuple[_Name, tuple[str, ...]]]:
    with server.opened(root / path, "php") as document:
        for name in asked:
            position = {"line": name.line - 1, "character": name.column}
            keys = []
            for place in server.ask("textDocument/definition", textDocument=document, position=position) or ():
                file, start = path_of(place["uri"]), place["range"]["start"]
                target = file.relative_to(root).as_posix() if file.is_relative_to(root) else place["uri"]
                after = (it for it in names.get(target, ()) if it.line == start["line"] + 1)
                meant = next((it for it in after if it.column >= start["character"]), None)
                keys.append(_key(target, meant) if meant else target)
            yield name, tuple(keys)


def _names_in(file: Path, root: Path) -> list[_Name]:
    source, path = file.read_bytes(), file.relative_to(root).as_posix()
    found = []

    def name_at(start: int, text: bytes, role: str, holder: str) -> _Name:
        before = source[source.rfind(b"\n", 0, start) + 1 : start].decode(errors="replace")
        column = len(before.encode("utf-16-le")) // 2
        return _Name(text.decode(errors="replace"), source.count(b"\n", 0, start) + 1, column, role, holder)

    def visit(node: Node, holder: str) -> None:
        text = source[node.start_byte : node.end_byte]
        if node.type == "comment" and text.startswith(b"/**"):
            found.extend(
                name_at(node.start_byte + it.start(), it[0], "comment", "") for it in re.finditer(rb"\w+", text)
            )
        elif node.type == "name" and (role := _role(node, holder)):
            found.append(name_at(node.start_byte, text, role, holder))
        if node.type == "anonymous_class":
            holder = ""
        for child in node.named_children:
            visit(child, holder)
            if node.type in _TYPES and child.type == "name":
                holder = _key(path, found[-1])

    visit(Parser(Language(tree_sitter_php.language_php())).parse(source).root_node, "")
    return found


def _role(name: Node, holder: str) -> str | None:
    """None for a plain variable."""
    node, around = name, name.parent
    if around and around.type in ("variable_name", "qualified_name"):
        node, around = around, around.parent
    if around is None:
        return None
    if around.type in _KINDS and node == (around.child_by_field_name("name") or around.named_children[0]):
        kind = _KINDS[around.type]
        return kind if holder or kind in ("type", "function") or around.type == "const_element" else None
    if node.type == "variable_name" and around.type != "scoped_property_access_expression":
        return None
    if around.type in _BASES:
        return "base"
    return "alias" if node == around.child_by_field_name("alias") else "use"
