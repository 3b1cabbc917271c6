"""Read SQL in any of its common dialects: what `CREATE` makes, and the columns of tables."""

import re

from code_context.facts.declarations import FILE
from code_context.facts.kinds import Kind
from code_context.languages.unbound.lexing import WordScanner
from code_context.languages.unbound.words import vocabulary
from code_context.parsing.repairs import Span

WORDS = vocabulary(ignores_case=True)

_FLAGS = re.IGNORECASE | re.VERBOSE | re.MULTILINE | re.DOTALL
_KINDS: dict[bytes, Kind] = {
    **dict.fromkeys((b"table", b"view"), "struct"),
    **dict.fromkeys((b"function", b"procedure", b"proc", b"trigger", b"aggregate", b"event"), "function"),
    **dict.fromkeys((b"type", b"domain"), "type"),
    **dict.fromkeys((b"index", b"sequence", b"policy", b"rule"), "constant"),
    b"schema": "namespace",
    b"package": "module",
}

# MySQL runs what stands in `/*! */`. Elsewhere `#` is an operator, or starts the name of a temporary table.
_INERT = rb"""(?P<comment> --[^\n]*+ | ^[ \t]*+\#(?![\w\#>])[^\n]*+ | /\*!\d*+ | /\*.*?(?:\*/|\Z) | \*/ %s)
    | (?P<string> (?<=\bE)'(?:[^'\\]|\\.|'')*+' | %s | (?<=\bFROM[ ]stdin;\n).*?(?:^\\\.$|\Z))
    | (?P<tag> (?<![\w$])\$(?:[A-Z_]\w*)?\$ ) | "[^"\n]*+" | `[^`\n]*+` """
_STANDARD_INERT = re.compile(_INERT % (b"", rb"'(?:\\'(?=\w)|[^'])*+'"), _FLAGS)
_MYSQL_INERT = re.compile(
    _INERT % (rb"| \#[^\n]*+", rb"""'(?:[^'\\]|\\.)*+' | "(?:[^"\\\n]|\\.)*'[^"\n]*+" """), _FLAGS
)
_MYSQL_SIGNS = re.compile(rb"\bENGINE ?=|^DELIMITER |^/\*!\d|\b(?:TABLE|INTO|EXISTS) `", re.IGNORECASE | re.MULTILINE)
_BEFORE_BODY = re.compile(rb"\b(?:AS|DO|plpgsql)\s*\Z", re.IGNORECASE)

_PART = rb"""(?:"[^"\n]++"|`[^`\n]++`|\[[^\]\n]++\]|[\w\x80-\xff][\w$\x80-\xff]*+)"""
# Tools for migrations fill in the schema.
_PLACEHOLDER = rb"(?:\{\{[^{}\n]*+\}\}|\$\{[^{}\n]*+\}|@\w++@)"
_NAME = rb"(?:(?:(?P<owner>%s)|%s)\.){0,2}(?P<name>%s)(?![.{])" % (_PART, _PLACEHOLDER, _PART)
_STATEMENT = re.compile(
    rb"""\b(?: CREATE \s+
      (?: (?: OR\s+(?:REPLACE|ALTER) | GLOBAL | LOCAL | TEMP(?:ORARY)? | UNLOGGED | VIRTUAL | FOREIGN | UNIQUE
        | MATERIALIZED | RECURSIVE | CONSTRAINT | FULLTEXT | SPATIAL | BITMAP | (?:NON)?CLUSTERED | (?:NON)?EDITIONABLE
        | EXTERNAL | FORCE | EVENT(?=\s+TRIGGER) | (?:ALGORITHM|DEFINER)\s*=\s*\S+
        | SQL\s+SECURITY\s+\w+ ) \s+ )*+
      (?P<what>%s) | ALTER\s+TABLE )
    \s+ (?: (?:CONCURRENTLY|IF\s+(?:NOT\s+)?EXISTS|ONLY|BODY) \s+ )*+ (?!(?:ON|AUTHORIZATION|TO|FROM)\s) %s"""
    % (b"|".join(_KINDS), _NAME),
    _FLAGS,
)
_COLUMN = re.compile(
    rb"""(?! (?:CONSTRAINT|PRIMARY\s+KEY|FOREIGN\s+KEY|UNIQUE|CHECK|LIKE|FULLTEXT|SPATIAL|PERIOD\s+FOR)\b
      | (?:KEY|INDEX|EXCLUDE|PARTITION)\b\s*+(?:%s\s*+)?(?:USING\s+\w+\s*+)?\((?!\s*(?:\d|MAX\b))
      | \w+\s*= ) (?P<name>%s)"""
    % (_PART, _PART),
    _FLAGS,
)
_ADDED = re.compile(rb"ADD\s+(?:COLUMN\s+)?(?:IF\s+NOT\s+EXISTS\s+)? | RENAME\s+COLUMN\s+\S+\s+TO\s+", _FLAGS)
_COLUMN_LIST = re.compile(rb"\s*+(?:AS\s*+(?:TABLE\s*+)?(?=\((?!\s*(?:SELECT|WITH)\b))|USING\s+\w+\s*+)?\(", _FLAGS)
_ROUTINE = re.compile(rb"^[ \t]*+(?:FUNCTION|PROCEDURE)\s+(?P<name>%s)" % _PART, _FLAGS)
_COMMA = re.compile(rb"[(,]")
_HEAD_END = re.compile(rb"\s(?:AS|IS|BEGIN)\b", _FLAGS)
_OTHER_DELIMITER = re.compile(rb"\s*+(?:\$\$|//|\|(?!\|))")
_BATCH_END = re.compile(rb"^[ \t]*+(?:GO|/)[ \t]*+$", _FLAGS)
_STEP = re.compile(
    rb"""(?P<next> ^(?:CREATE|ALTER|DELIMITER)\s | ^[ \t]*+(?:GO|/)[ \t]*+$ ) | (?P<end>;) | (?P<tag>\$\w*\$)
    | (?P<open> \bBEGIN\b(?!\s*;|\s+TRAN) | \bCASE\b )
    | (?P<close> \bEND\b(?!\s+(?:IF|LOOP|WHILE|REPEAT)\b)(?:\s+CASE\b)? )""",
    _FLAGS,
)


class SqlScanner(WordScanner):
    def scan(self) -> None:
        self._bodies: dict[int, int] = {}  # Where each routine's body in dollar quotes starts and ends.
        self._is_mysql = _MYSQL_SIGNS.search(self.source) is not None
        self._find_inert(0, len(self.source))
        # Where a line ends each batch, a routine may hold semicolons without any BEGIN.
        self._has_batches = _BATCH_END.search(self.code) is not None
        offset = 0
        while statement := _STATEMENT.search(self.code, offset):
            self.check_time()
            kind = _KINDS.get((statement["what"] or b"").lower())
            offset = self._end_of(statement, is_routine=kind in ("function", "module"))
            if kind:
                self._created(statement, kind, offset)
            else:
                self._altered(statement, offset)
        self.record(WORDS)

    def _find_inert(self, offset: int, end: int, is_in_body: bool = False) -> None:
        pattern = _MYSQL_INERT if self._is_mysql else _STANDARD_INERT
        while token := pattern.search(self.source, offset, end):
            self.check_time()
            start, offset = token.span()
            if token["comment"]:
                self.zones["comment"].append(token.span())
            elif token["string"]:
                self.quote(token.span())
            elif token["tag"] and not self._is_mysql and (closing := self.source.find(token[0], offset, end)) >= 0:
                if not is_in_body and _BEFORE_BODY.search(self.source, max(0, start - 40), start):
                    self._find_inert(offset, closing, is_in_body=True)
                    self._bodies[start] = closing + len(token[0])
                else:
                    self.quote((start, closing + len(token[0])))
                offset = closing + len(token[0])

    def _end_of(self, statement: re.Match[bytes], is_routine: bool) -> int:
        offset, depth = statement.end(), 0
        while step := _STEP.search(self.code, offset):
            offset = self._bodies.get(step.start(), step.end())
            if step["next"] and (depth <= 0 or not step["next"].upper().startswith((b"CREATE", b"ALTER"))):
                return self.trimmed(statement.start(), step.start())[1]
            if step["end"] and not (is_routine and (depth > 0 or self._has_batches)):
                return offset
            if is_routine and step["open"]:
                depth += 1
            elif is_routine and step["close"]:
                depth -= 1
                # Under another DELIMITER no semicolon follows.
                if depth == 0 and self._is_mysql and _OTHER_DELIMITER.match(self.code, offset):
                    return offset
        return self.trimmed(statement.start(), len(self.code))[1]

    def _created(self, statement: re.Match[bytes], kind: Kind, end: int) -> None:
        start, what = statement.start(), statement["what"].lower()
        columns = _COLUMN_LIST.match(self.code, statement.end(), end) if what in (b"table", b"type") else None
        head = _HEAD_END.search(self.code, statement.end(), end) if kind in ("struct", "function", "module") else None
        head_end = columns.end() - 1 if columns else head.start() if head else end - self.code.endswith(b";", 0, end)
        name = self._unquoted(statement.span("name"))
        position = self.symbol(name, kind, (start, end), (start, head_end), owner=self._qualifier(statement, "owner"))
        if columns:
            for piece in self.pieces(columns.end(), min(self.past_brackets(columns.end() - 1) - 1, end), _COMMA):
                self._column(piece[0], piece, position)
        elif kind == "module":
            self._routines(statement.end(), end, position)

    def _routines(self, start: int, end: int, package: int) -> None:
        """Each one of a package reaches to the next."""
        found = list(_ROUTINE.finditer(self.code, start, end))
        for routine, stop in zip(found, [*(each.start() for each in found[1:]), end], strict=False):
            whole = self.trimmed(routine.start(), stop)
            head = _HEAD_END.search(self.code, *whole)
            name = self._unquoted(routine.span("name"))
            self.symbol(name, "function", whole, (whole[0], head.start() if head else whole[1]), package)

    def _altered(self, statement: re.Match[bytes], end: int) -> None:
        table = self._qualifier(statement, "owner", "name")
        for piece in self.pieces(statement.end(), end - self.code.endswith(b";", 0, end), _COMMA):
            if added := _ADDED.match(self.code, *piece):
                self._column(added.end(), piece, FILE, table)

    def _column(self, offset: int, whole: Span, parent: int, owner: str = "") -> None:
        if column := _COLUMN.match(self.code, offset, whole[1]):
            self.symbol(self._unquoted(column.span("name")), "field", whole, whole, parent, owner)

    def _unquoted(self, name: Span) -> Span:
        return (name[0] + 1, name[1] - 1) if self.code[name[0]] in b'"`[' else name

    def _qualifier(self, statement: re.Match[bytes], *groups: str) -> str:
        return ".".join(statement[each].strip(b'"`[]').decode(errors="replace") for each in groups if statement[each])
