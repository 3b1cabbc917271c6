"""Read a .proto file: services, rpcs, messages, fields and enums, and the types that they name."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from code_context import limits
from code_context.facts import expressions as e
from code_context.facts.declarations import FILE
from code_context.facts.expressions import Space
from code_context.facts.kinds import Kind
from code_context.parsing.docs import comment_doc
from code_context.parsing.scanning import Scanner
from code_context.parsing.trees import Unreadable

Token = re.Match[bytes]

_TOKEN = re.compile(
    rb"""(?P<comment>//[^\n]*+(?:\n[ \t]*+//[^\n]*+)*+|/\*.*?(?:\*/|\Z))
    | (?P<string>"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+') | (?P<name>\.?[A-Za-z_][\w.]*+) | \d[\w.]*+ | [!-~]""",
    re.VERBOSE | re.DOTALL,
)
_WORD = re.compile(rb"\w+")
_TYPES: dict[bytes, Kind] = {b"service": "interface", b"message": "struct", b"enum": "enum"}
_NO_FIELDS = (b"option", b"reserved", b"extensions", b"syntax", b"edition")
_NO_TYPES = re.compile(
    rb"double|float|bool|string|bytes|[us]?int(?:32|64)|s?fixed(?:32|64)|map|repeated|optional|required|stream|returns"
)


@dataclass(slots=True)
class _Statement:
    doc: bytes = b""
    words: list[Token] = field(default_factory=list)  # Up to its `;` or `{`, without options in brackets.
    inner: "list[_Statement]" = field(default_factory=list)
    end: int = 0


def rpc_key(name: str) -> str:
    """What every language's spelling of an rpc's name has in common."""
    return name.replace("_", "").lower()


class ProtoScanner(Scanner):
    def scan(self) -> None:
        self._values: list[Token] = []
        self._read(self._statements(), FILE)
        # An option's value may be a member of an enum, but which enum depends on the option's type.
        self.owner = FILE
        for value in self._values:
            self.use_at(value.span(), self.expression(e.Loose(self.member_of(e.UNKNOWN, value[0], Space.ANY))))

    def _statements(self) -> list[_Statement]:
        around, current, brackets = [_Statement()], _Statement(), 0
        text = b""
        for token in _TOKEN.finditer(self.source):
            self.check_time()
            if token["name"] and text in (b"=", b":"):
                self._values.append(token)
            text = token[0]
            if token["string"]:
                self.zones["string"].append(token.span())
            if token["comment"]:
                self.zones["comment"].append(token.span())
                if not current.words and self._starts_line(token):
                    current.doc = text
            elif brackets or text == b"[":
                brackets += {b"[": 1, b"]": -1}.get(text, 0)
            elif text == b"}":
                if len(around) == 1:
                    raise Unreadable(f"the brace at line {self.line_at(token.start())} closes nothing")
                around.pop().end, current = token.end(), _Statement()
            elif text in (b";", b"{"):
                current.end = token.end()
                around[-1].inner.append(current)
                if text == b"{":
                    around.append(current)
                if len(around) > limits.SYNTAX_NESTING:
                    raise Unreadable(f"its blocks are nested more than {limits.SYNTAX_NESTING} deep")
                current = _Statement()
            else:
                current.words.append(token)
        if len(around) > 1 or current.words:
            start = current.words[0].start() if len(around) == 1 else around[-1].end - 1
            raise Unreadable(f"what starts at line {self.line_at(start)} never ends")
        return around[0].inner

    def _starts_line(self, token: Token) -> bool:
        return not self.source[self._line_starts[self.line_at(token.start()) - 1] : token.start()].strip()

    def _read(self, statements: list[_Statement], parent: int) -> None:
        holder = None if parent == FILE else self.declarations[parent].kind
        for statement in (each for each in statements if len(each.words) > 1):
            words, self.owner = statement.words, parent
            keyword, texts = words[0][0], [each[0] for each in words]
            if keyword == b"package" and holder is None:
                self._package(texts[1].decode())
            elif keyword == b"import" and words[-1]["string"]:
                path = self.spelling(texts[-1][1:-1])
                self.import_at(words[0].start(), path, self.expression(e.Imported(path)))
            elif keyword in _TYPES and len(words) == 2:
                self._read(statement.inner, self._type(statement, parent))
            elif keyword in (b"oneof", b"extend") and len(words) == 2:
                self._types(words[1:] if keyword == b"extend" else [], parent)
                self._read(statement.inner, parent)
            elif keyword == b"rpc" and holder == "interface":
                self._member(statement, words[1], "method", parent)
                self.register("rpc", rpc_key(texts[1].decode()), self.owner)
                self.register("framework", "grpc")
                self._types(words[2:], parent)
            elif keyword not in _NO_FIELDS and b"=" in texts[1:]:
                *types, name = words[: texts.index(b"=", 1)]
                self._member(statement, name, "variant" if holder == "enum" else "field", parent)
                self._types(types, parent)

    def _package(self, name: str) -> None:
        self.namespace = name
        while name:
            self.register("opened", name)
            name = name.rpartition(".")[0]

    def _define(self, statement: _Statement, name: Token, kind: Kind, parent: int) -> int:
        start = statement.words[0].start()
        signature = self.source[start : statement.words[-1].end()].decode(errors="replace")
        doc = comment_doc(statement.doc.decode(errors="replace"))
        return self.define(name.span(), kind, (start, statement.end), signature, doc, parent)

    def _type(self, statement: _Statement, parent: int) -> int:
        position = self._define(statement, statement.words[1], _TYPES[statement.words[0][0]], parent)
        path = ".".join(filter(None, (self.namespace, self.symbols[position].qualified_name)))
        self.declarations[position].path = path
        self.register("published", path, position)
        return position

    def _member(self, statement: _Statement, name: Token, kind: Kind, parent: int) -> None:
        self.owner = self._define(statement, name, kind, parent)
        self.declarations[self.owner].flag("bodiless")

    def _types(self, words: list[Token], scope: int) -> None:
        for dotted in _type_names(words):
            found = self.expression(e.Namespace("")) if dotted[0].startswith(b".") else None
            for word in _WORD.finditer(self.source, *dotted.span()):
                if found is None:
                    found = self.expression(e.Name(word[0].decode(), scope, Space.TYPE))
                else:
                    found = self.member_of(found, word[0], Space.TYPE)
                self.use_at(word.span(), found, "type")


def _type_names(words: list[Token]) -> Iterator[Token]:
    return (each for each in words if each["name"] and not _NO_TYPES.fullmatch(each[0]))
