"""Scala, by the SemanticDB that `scalac` writes. It needs Scala 3.4 on the PATH, such as conda-forge's `scala3=3.4.2`.
For NESSE, CLASSPATH must name the jars of Debian's libjgoodies-forms-java, libjgoodies-common-java, libjinput-java,
librsyntaxtextarea-java and libyaml-snake-java.

What the compiler generates counts as what it was generated from: a case class's own companion as the class, a setter
as its variable, and a named argument of `apply`, `copy` or a constructor as the field of its name. Where a class has a
written companion, a call or a pattern by their name counts for the object, and neither way for the class.
`apply` and `unapply` are not asked about, since SemanticDB leaves out the calls that do not name them.
"""

import re
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from scripts.benchmarks.harness import scratch
from scripts.labels.answers import Answers, Definition, Project, Use


class _Build(NamedTuple):
    sources: tuple[str, ...]  # Folders.
    options: tuple[str, ...] = ()
    stand_ins: str = ""  # Source for what the build generates, and for the parts of libraries that Debian lacks.


_NESSE_LACKS = """
package ucesoft.nes { object Version { val VERSION, SCALA_VERSION, BUILD_DATE = "" } }
package com.formdev.flatlaf { object FlatLightLaf { def setup() = true } }
package org.fife.ui.rsyntaxtextarea { object SyntaxConstants { val SYNTAX_STYLE_ASSEMBLER_6502 = "" } }
"""

_BUILDS = {
    Project("scalacenter/tasty-query", "a85f20071345efefb1e3a91111293ae68d0691f5", False, "tasty-query"): _Build(
        ("shared/src/main", "jvm/src/main"), ("-Yexplicit-nulls",)
    ),
    Project("scala/scala-parser-combinators", "67da0ed57f9af1fe81b55e5d323fad26be15e7f8", False): _Build(
        ("shared/src/main/scala", "shared/src/main/scala-2.13+", "jvm/src/main/scala"), ("-source:3.0-migration",)
    ),
    Project("abbruzze/nesse", "de6506f2358f8cd4fcebebc9cb5f3ff12740d82f", True): _Build(
        ("src/main",), ("-language:postfixOps", "-encoding", "ISO-8859-1"), _NESSE_LACKS
    ),
    Project("lightbend/mima", "3315c2b6c4a10eb08ddefd598b56df5d343d4b34", True, "core"): _Build(("src/main/scala",)),
}
PROJECTS = tuple(_BUILDS)

# The numbers of SemanticDB's schema.
_KINDS = {3: "method", 6: "method", 7: "type", 10: "object", 13: "type", 14: "type", 20: "field"}
_CASE, _VAL_OR_VAR = 0x80, 0xC00
_METHOD, _DEFINITION = 3, 2

_PARAMETER = re.compile(r"(.*)(?:\.apply|#copy|#`<init>`)\((?:\+\d+)?\)\.\((.*)\)")
_SETTER = re.compile(r"`(\w+)_=`\(\)\.$")
_TEXT_OR_NAME = re.compile(r'//.*|/\*[\s\S]*?\*/|(?<!\w)"(?:\\.|[^"\\\n])*"|([^\W\d]\w*)')

Message = defaultdict[int, list]


class _Occurrence(NamedTuple):
    path: str
    line: int
    column: int
    name: str
    symbol: str
    defines: bool
    before: str
    after: str


def answers(project: Project, root: Path) -> Answers:
    build = _BUILDS[project]
    files = sorted(it.relative_to(root).as_posix() for each in build.sources for it in (root / each).rglob("*.scala"))
    with scratch() as output:
        options = ("-Xsemanticdb", "-Ystop-after:posttyper", "-nowarn", "-sourceroot", ".", "-d", str(output))
        (stand_ins := output / "StandIns.scala").write_text(build.stand_ins, encoding="utf-8")
        others = [stand_ins, *(it for each in build.sources for it in (root / each).rglob("*.java"))]
        subprocess.run(["scalac", *options, *build.options, *files, *others], cwd=root, check=True)
        written = (output / "META-INF/semanticdb" / f"{each}.semanticdb" for each in files)
        documents = [_fields(it) for file in written for it in _fields(file.read_bytes())[1]]
    version = subprocess.run(["scalac", "-version"], capture_output=True, text=True, check=True)
    oracle = "scalac " + re.findall(r"version (\d[\d.]*)", version.stdout + version.stderr)[0]

    symbols = {_text(it, 1): it for each in documents for it in map(_fields, each[5])}
    occurrences = [it for each in documents for it in _occurrences(each, root)]
    definitions = {it.symbol: found for it in occurrences if (found := _definition(it, symbols))}
    # The forwarders that `export` generates do not say what they lead to.
    written = {it.symbol for it in occurrences if it.defines}
    forwarders = {key for key, it in symbols.items() if _number(it, 3) == _METHOD and key not in written}
    uses = [use for it in occurrences if not it.defines for use in _uses(it, definitions, forwarders)]
    return Answers(oracle, files, list(definitions.values()), [*uses, *_left_out(files, root, occurrences)])


def _occurrences(document: Message, root: Path) -> Iterator[_Occurrence]:
    path = _text(document, 2)
    lines = (root / path).read_text(encoding="utf-8", errors="replace").split("\n")
    for each in map(_fields, document[6]):
        row, start, last_row, end = (_number(_fields(each[1][0]), at) for at in (1, 2, 3, 4))
        if row == last_row and start < end:
            line, defines = lines[row], _number(each, 3) == _DEFINITION
            yield _Occurrence(path, row + 1, start, line[start:end], _text(each, 2), defines, line[:start], line[end:])


def _definition(it: _Occurrence, symbols: dict[str, Message]) -> Definition | None:
    symbol, name = symbols.get(it.symbol), it.name.strip("`")
    if not it.defines or symbol is None or it.symbol.startswith("local") or _text(symbol, 5) != name:
        return None
    kind, owner = _KINDS.get(_number(symbol, 3)), it.symbol.rpartition("#")[0]
    if kind is None or name in ("apply", "unapply", "unapplySeq"):
        return None
    if kind == "object" and re.search(r"\b(?:class|enum|case) +$", it.before):
        return None
    if kind == "method" and _number(symbol, 4) & _VAL_OR_VAR:
        is_parameter = f"{owner}#`<init>`().({name})" in symbols and not re.search(r"\bva[lr] +$", it.before)
        if is_parameter and not _number(symbols[f"{owner}#"], 4) & _CASE:
            return None
        kind = "field"
    return Definition(it.symbol, name, kind, it.path, it.line, tuple(each.decode() for each in symbol[19]))


def _uses(it: _Occurrence, definitions: dict[str, Definition], forwarders: set[str]) -> Iterator[Use]:
    key = _SETTER.sub(r"\1().", it.symbol)
    is_label = re.match(r" *=(?![=>])", it.after)
    if (parameter := _PARAMETER.fullmatch(key)) and (is_label or "#`<init>`()." in key):
        fields = (f"{parameter[1]}#{parameter[2]}{ending}" for ending in (".", "()."))
        key = next((each for each in fields if each in definitions), key)
    if key.endswith(".") and (its_class := f"{key[:-1]}#") in definitions:
        if key not in definitions:
            key = its_class
        elif it.after.lstrip().startswith(("(", "[")):
            yield Use(it.path, it.line, it.name, (its_class,), judged=False)
    # SemanticDB takes `self`, in `trait A { self => }`, for a use of the type.
    is_self = key.endswith("#") and it.name[:1].islower() and it.after.startswith(".")
    yield Use(it.path, it.line, it.name.strip("`"), () if key in forwarders else (key,), judged=not is_self)


def _left_out(files: list[str], root: Path, occurrences: list[_Occurrence]) -> Iterator[Use]:
    """The names of ours in code that SemanticDB says nothing of."""
    covered = {(it.path, it.line, it.column) for it in occurrences}
    defined = {it.name for it in occurrences if it.defines}
    for path in files:
        text = (root / path).read_text(encoding="utf-8", errors="replace")
        for found in (it for it in _TEXT_OR_NAME.finditer(text) if it[1] in defined):
            start = found.start()
            line, column = text.count("\n", 0, start) + 1, start - text.rfind("\n", 0, start) - 1
            if (path, line, column) not in covered:
                yield Use(path, line, found[1], ())


def _fields(data: bytes) -> Message:
    """One message of Protocol Buffers, whose fields here are all numbers or bytes."""
    message, at = Message(list), 0
    while at < len(data):
        tag, at = _varint(data, at)
        number, at = _varint(data, at)
        if tag & 7 == 2:
            message[tag >> 3].append(data[at : at + number])
            at += number
        else:
            message[tag >> 3].append(number)
    return message


def _varint(data: bytes, at: int) -> tuple[int, int]:
    number = shift = 0
    while data[at] & 0x80:
        number, shift, at = number | (data[at] & 0x7F) << shift, shift + 7, at + 1
    return number | data[at] << shift, at + 1


def _text(message: Message, field: int) -> str:
    return message[field][0].decode() if message[field] else ""


def _number(message: Message, field: int) -> int:
    return message[field][0] if message[field] else 0
