"""Read a mapper: its statements, fragments and result maps, and the classes and properties that they name."""

import re
from collections.abc import Mapping

from code_context.facts import expressions as e
from code_context.facts.expressions import UNKNOWN, Expr, Space
from code_context.facts.kinds import Kind
from code_context.languages.mybatis.elements import XmlElement, children_of, read_elements
from code_context.parsing.repairs import Span
from code_context.parsing.scanning import Scanner

FRAMEWORK = "mybatis"

_KINDS: dict[str, Kind] = {
    "select": "method", "insert": "method", "update": "method", "delete": "method",
    "sql": "macro", "resultMap": "constant", "parameterMap": "constant",
}  # fmt: skip
_CLASS_ATTRIBUTES = ("type", "ofType", "javaType", "resultType", "parameterType", "typeHandler")
_ID_ATTRIBUTES = ("resultMap", "parameterMap", "extends", "refid", "select")
_NESTED_RESULTS = ("association", "collection")
# MyBatis's own names for the JDK's types, in lower case.
_STANDARD_ALIASES = re.compile(
    rb"_?(?:byte|char|character|long|short|int|integer|double|float|boolean)|string|date|(?:big)?decimal|biginteger"
    rb"|object|(?:hash)?map|(?:array)?list|collection|iterator|resultset"
)
_WORD = re.compile(rb"[A-Za-z_\x80-\xff][\w\x80-\xff]*")
_DOTTED = re.compile(rb"[^\s,]+")
_PLACEHOLDER = re.compile(rb"[#$]\{([^{},]*+)(?:,[^{}]*+)?\}")
_TERM = re.compile(
    rb"""'[^']*'|"[^"]*"|&quot;.*?&quot;|&\#?\w+;|\d\w*|@(?P<type>[\w.$]+)@(?P<static>\w+)
    | (?P<dot>\.\s*)?(?P<name>[A-Za-z_\x80-\xff][\w\x80-\xff]*)(?P<call>\s*\()?|\S""",
    re.VERBOSE,
)
_OPERATORS = re.compile(rb"and|or|not|in|null|true|false|eq|neq|[lg]te?|instanceof|new|_databaseId")

Variables = Mapping[bytes, Expr]


class MapperScanner(Scanner):
    _parameter_type = UNKNOWN  # As the statement being read writes it.

    def scan(self) -> None:
        roots, self.zones["comment"] = read_elements(self.source, self.check_time)
        self.zones["string"].append((0, len(self.source)))
        namespace = roots[0].attributes.get("namespace") if roots else None
        if not namespace or not (words := list(_WORD.finditer(self.source, *namespace))):
            return
        root, self._mapper = roots[0], self._written(namespace)
        self.register("framework", FRAMEWORK)
        block = self.define(words[-1].span(), "impl", (root.opening[0], root.end), self._written(root.opening))
        parts = [(each, self._define(each, block)) for each in children_of(root)]
        self.declarations[block].owner = self._class(namespace)
        for element, self.owner in parts:
            self._parameter_type = UNKNOWN
            self._visit(element, UNKNOWN, {})

    def _written(self, span: Span) -> str:
        return self.source[span[0] : span[1]].decode(errors="replace")

    def _define(self, element: XmlElement, block: int) -> int:
        name = element.attributes.get("id")
        if element.tag not in _KINDS or not name or name[0] == name[1]:
            return block
        whole, signature = (element.opening[0], element.end), self._written(element.opening)
        position = self.define(name, _KINDS[element.tag], whole, signature, parent=block)
        # All is text but the names of definitions.
        start, end = self.zones["string"].pop()
        self.zones["string"] += [(start, name[0]), (name[1], end)]
        declaration = self.declarations[position]
        self.register("published", f"{self._mapper}.{declaration.name}", position)
        if declaration.kind == "method":
            declaration.flag("apart")
            self.register("body", declaration.name, position)
        return position

    def _visit(self, element: XmlElement, result: Expr, variables: Variables) -> Variables:
        """`result` is the object that a result map fills. Gives the variables that the element's siblings see."""
        self.check_time()
        attributes = element.attributes
        classes = {key: self._class(attributes[key]) for key in _CLASS_ATTRIBUTES if key in attributes}
        if "parameterType" in classes:
            self._parameter_type = self.derived(e.InstanceOf, classes["parameterType"])
        for key in attributes.keys() & _ID_ATTRIBUTES:
            self._ids(attributes[key], is_run=key in ("refid", "select"))
        held = self._assigned(attributes["property"], result, {}) if "property" in attributes else UNKNOWN
        if "keyProperty" in attributes:
            self._assigned(attributes["keyProperty"], None, variables)
        if "test" in attributes:
            self._read(attributes["test"], variables)

        if element.tag == "bind" and {"name", "value"} <= attributes.keys():
            self._read(attributes["value"], variables)
            return {**variables, self._written(attributes["name"]).encode(): UNKNOWN}
        inner = self._loop_variables(element, variables) if element.tag == "foreach" else variables
        own_class = classes.get("ofType") or classes.get("type") or classes.get("resultType")
        if element.tag == "association":
            own_class = classes.get("javaType")
        if own_class:
            result = self.expression(e.InstanceOf(own_class))
        elif element.tag in _NESTED_RESULTS:
            result = self.derived(e.ElementOf, held) if element.tag == "collection" else held
        for each in element.content:
            if isinstance(each, XmlElement):
                inner = self._visit(each, result, inner)
            else:
                for placeholder in _PLACEHOLDER.finditer(self.source, *each):
                    self._read(placeholder.span(1), inner)
        return variables

    def _loop_variables(self, loop: XmlElement, variables: Variables) -> Variables:
        attributes = loop.attributes
        items = self._read(attributes["collection"], variables) if "collection" in attributes else UNKNOWN
        values = {"index": UNKNOWN, "item": self.derived(e.ElementOf, items)}
        own = {self._written(attributes[key]).encode(): value for key, value in values.items() if key in attributes}
        return {**variables, **own}

    def _class(self, span: Span) -> Expr:
        words = list(_WORD.finditer(self.source, *span))
        if len(words) == 1:
            return self._alias(words[0])
        found = self.expression(e.Namespace(""))
        for word in words:
            found = self.member_of(found, word[0], Space.TYPE)
            if word is words[-1] or word[0][:1].isupper():
                self.use_at(word.span(), found, "type")
        return found

    def _alias(self, word: re.Match[bytes]) -> Expr:
        """A class's simple name, which may start in lower case."""
        if _STANDARD_ALIASES.fullmatch(word[0].lower()):
            return UNKNOWN
        name = _capitalised(word[0])
        return self.use_at(word.span(), self._customary("alias", UNKNOWN, name), "type", name)

    def _ids(self, span: Span, *, is_run: bool) -> None:
        for each in _DOTTED.finditer(self.source, *span):
            namespace, _, name = each[0].rpartition(b".")
            if b"$" in each[0] or not name:
                continue
            if namespace:
                self._class((each.start(), each.start() + len(namespace)))
            holder = self.expression(e.Namespace(self.spelling(namespace) or self._mapper))
            found = self.member_of(holder, name, Space.ANY)
            self.use_at((each.end() - len(name), each.end()), found, "call" if is_run else "value")

    def _assigned(self, span: Span, receiver: Expr | None, variables: Variables) -> Expr:
        """A path whose last property is set. Without a receiver, it starts at the statement's parameters."""
        found = UNKNOWN
        for path in _DOTTED.finditer(self.source, *span):
            words, holder = list(_WORD.finditer(self.source, *path.span())), receiver
            for word in words:
                holder = found = self._property(word.span(), holder, variables, is_set=word is words[-1])
        return found

    def _read(self, span: Span, variables: Variables) -> Expr:
        """An OGNL expression. Gives its value if it is a plain path."""
        value = UNKNOWN
        for term in _TERM.finditer(self.source, *span):
            if term["static"]:
                member = self.member_of(self._class(term.span("type")), term["static"], Space.ANY)
                value = self.use_at(term.span("static"), member)
            elif term["dot"] and term["call"]:
                call = self.result_of(self.member_of(value, term["name"]), None)
                self.use_at(term.span("name"), call, "call")
                value = UNKNOWN
            elif term["dot"]:
                value = self._property(term.span("name"), value, variables)
            elif term["name"] and not term["call"] and not _OPERATORS.fullmatch(term["name"]):
                value = self._property(term.span("name"), None, variables)
            else:
                value = UNKNOWN
        return value

    def _property(self, span: Span, receiver: Expr | None, variables: Variables, *, is_set: bool = False) -> Expr:
        """A use of a bean's field, and of each accessor that may stand for it."""
        name = self.source[span[0] : span[1]]
        if receiver is None and name in variables:
            return variables[name]
        rule, operand = ("parameter", self._parameter_type) if receiver is None else ("property", receiver)
        statement = self.declarations[self.owner].name.encode() if receiver is None else b""
        accessors = [prefix + _capitalised(name) for prefix in ((b"set",) if is_set else (b"get", b"is"))]
        for sought in (*accessors, name):
            found = self._customary(rule, operand, name, sought, statement)
            self.use_at(span, found, "write" if is_set else "value", sought)
        return found

    def _customary(self, rule: str, operand: Expr, *names: bytes) -> Expr:
        return self.expression(e.Customary(FRAMEWORK, rule, operand, tuple(map(self.spelling, names))))


def _capitalised(name: bytes) -> bytes:
    return name[:1].upper() + name[1:]
