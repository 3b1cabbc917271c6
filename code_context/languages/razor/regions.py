"""Find the C# in a Razor file, where markup and code take turns. It becomes a file of top-level statements.

An expression is made the argument of a call, since C# takes few others for statements.
"""

import re

from code_context.parsing.regions import Regions

_ANYWHERE = rb"""@@|(?<![A-Za-z0-9])@|@(?=[(*])|\sasp-(?:validation-)?for="(?P<property>[\w.\[\]]+)\""""
_IN_MARKUP = re.compile(_ANYWHERE + rb"|<(?P<slash>/?)(?P<tag>[A-Za-z][\w.:-]*)|(?P<empty>/>)")
_IN_TAG = re.compile(_ANYWHERE + rb"|>")
_IN_CODE = re.compile(
    rb"""//[^\n]* | /\*.*?(?:\*/|\Z) | @\$?"(?:[^"]|"")*+" | "(?:[^"\\\n]|\\.)*+" | '(?:[^'\\\n]|\\.){1,8}'
       | [{};:] | <(?=[A-Za-z!]) | @""",
    re.VERBOSE | re.DOTALL,
)
_DIRECTIVE = re.compile(
    rb"(model|inject|using|inherits|page|namespace|layout|implements|attribute|typeparam|rendermode|\w+TagHelper)"
    rb"[ \t]++(?!\()(.*[^\s;])"
)
# What stands before and after a directive's text. A name that is put in has no width, and so is nobody's.
_AS_CODE = {
    b"model": (b"", b" M;"),
    b"inject": (b"", b";"),
    b"using": (b"using ", b";"),
    b"inherits": (b"class P:", b"{}"),
}
_STATEMENT = re.compile(rb"(?:await\s+)?(?:if|for|foreach|while|switch|using|lock)\s*(?=\()|(?:try|do)\s*(?=\{)")
_FURTHER_CLAUSE = re.compile(rb"\s*+(?:else(?:\s+if)?|catch|finally|while)\s*+(?=[({])")
_MEMBERS = re.compile(rb"(?:code|functions)\s*+(?=\{)")
_SECTION = re.compile(rb"section\s+\w+\s*\{|(?:page|model)(?=[ \t]*\n)")
_ATTRIBUTE = re.compile(rb"""[\w:-]++=(?:"(?!@)([^"]*+)")?""")
_NAME = re.compile(rb"(?:await[ \t]+)?[A-Za-z_]\w*")
_MEMBER = re.compile(rb"[?!]?(?:\.[A-Za-z_]\w*|(?=[(\[]))")
_SPACE = re.compile(rb"\s*")
_VOID = frozenset(b"area base br col embed hr img input link meta source track wbr".split())
_NAMED_VIEW = re.compile(
    rb"""(?:<partial\s[^<>]*?name=|\b(?:Render)?Partial(?:Async)?\(\s*|\bLayout\s*=\s*)"([\w~./-]+)\""""
)


class RazorRegions(Regions):
    def __init__(self, source: bytes) -> None:
        super().__init__(source)
        self._markup(0, len(source))
        for view in _NAMED_VIEW.finditer(source):
            written = view[1].decode()
            name = f"{written.lstrip('~/').removesuffix('.cshtml')}.cshtml"
            self.name_template(view.start(1), written, f"./{name}", f"Shared/{name}", name)

    def _markup(self, position: int, end: int, is_one_element: bool = False) -> int:
        """Gives where it ends."""
        element, depth, last_tag = b"", 0, b""
        while position < end and (found := _IN_MARKUP.search(self.source, position, end)):
            position = found.end()
            if found[0] == b"@":
                position = self._transition(position)
            elif found["property"]:
                self.keep(*found.span("property"), b"f(M.", b");")
            elif found["tag"]:
                last_tag, element = found["tag"], element or found["tag"]
                if last_tag == element:
                    depth += -1 if found["slash"] else 1
                if last_tag[:1].isupper() and not found["slash"]:
                    name = last_tag.decode().rpartition(".")[2]
                    self.name_template(found.start(), name, f"{name}.razor")
                if is_one_element and element in _VOID:
                    return self._rest_of_tag(position, end)
            elif found["empty"] and last_tag == element:
                depth, last_tag = depth - 1, b""
            if is_one_element and depth <= 0:
                return position if found["empty"] else self._rest_of_tag(position, end)
        return max(position, end)

    def _rest_of_tag(self, position: int, end: int) -> int:
        """An expression among the attributes may hold a `>` of its own."""
        while found := _IN_TAG.search(self.source, position, end):
            if found[0] == b">":
                return found.end()
            position = self._transition(found.end()) if found[0] == b"@" else found.end()
            if found["property"]:
                self.keep(*found.span("property"), b"f(M.", b");")
        return max(position, end)

    def _transition(self, start: int) -> int:
        """Read what follows an `@`, and give its end."""
        source = self.source
        if source.startswith(b"*", start):
            end = closing + 2 if (closing := source.find(b"*@", start)) >= 0 else len(source)
            self.comments.append((start - 1, end))
            return end
        if source.startswith(b"{", start):
            return self._block(start + 1)
        if members := _MEMBERS.match(source, start):
            self.keep(members.end(), members.end() + 1, b"class P")
            return self._block(members.end() + 1, keeps_brace=True)
        if statement := _STATEMENT.match(source, start):
            return self._statement(statement)
        starts_line = not source[max(0, start - 100) : start - 1].rpartition(b"\n")[2].strip()
        if starts_line and (directive := _DIRECTIVE.match(source, start)):
            if directive[1] in _AS_CODE:
                self.keep(*directive.span(2), *_AS_CODE[directive[1]])
            return directive.end()
        if skipped := _SECTION.match(source, start):
            return skipped.end()
        if source[start - 2 : start - 1].isspace() and (attribute := _ATTRIBUTE.match(source, start)):
            if attribute[1] and not attribute[0].startswith((b"bind:event", b"bind:format", b"formname")):
                self.keep(*attribute.span(1), b"f(", b");")
            return attribute.end()
        return self._expression(start)

    def _expression(self, start: int) -> int:
        """`@(a + b)`, or `@a.b(c)[d]` as far as it goes."""
        source = self.source
        if source.startswith(b"(", start):
            end = self.past_brackets(start)
        elif name := _NAME.match(source, start):
            end = name.end()
            while end and (member := _MEMBER.match(source, end)):
                end = member.end() if b"." in member[0] else self.past_brackets(member.end())
        else:
            return start
        if end is None:
            return self.line_end(start)
        self.keep(start, end, b"f(", b");")
        return end

    def _statement(self, first: re.Match[bytes]) -> int:
        clause: re.Match[bytes] | None = first
        end = first.start()
        while clause:
            header_end = (
                self.past_brackets(clause.end()) if self.source.startswith(b"(", clause.end()) else clause.end()
            )
            if header_end is None:
                return self.line_end(clause.end())
            space = _SPACE.match(self.source, header_end)
            if not (space and self.source.startswith(b"{", space.end())):
                self.keep(end, header_end, after=b";")
                return header_end
            self.keep(end, space.end() + 1)
            end = self._block(space.end() + 1, keeps_brace=True)
            clause = _FURTHER_CLAUSE.match(self.source, end)
        return end

    def _block(self, start: int, keeps_brace: bool = False) -> int:
        """Read code up to its closing brace. Markup may stand wherever a statement can."""
        source, depth, position = self.source, 1, start
        kept_to = statement_start = start
        while token := _IN_CODE.search(source, position):
            position, text = token.end(), token[0]
            starts_statement = text in b"<@/" and not source[statement_start : token.start()].strip()
            if text == b"{":
                depth += 1
            elif text == b"}" and (depth := depth - 1) == 0:
                self.keep(kept_to, position if keeps_brace else token.start())
                return position
            elif starts_statement or (text == b"@" and source.startswith((b"*", b"<"), position)):
                self.keep(kept_to, token.start())
                kept_to = position = self._inside_code(token.start(), starts_statement)
            elif text not in (b"}", b";", b":") and not text.startswith(b"/"):
                continue
            statement_start = position
        self.keep(kept_to, len(source))
        self.give_up(start - 1, self.line_end(start))
        return len(source)

    def _inside_code(self, start: int, starts_statement: bool) -> int:
        source = self.source
        if source.startswith(b"<!", start):
            return closing + 1 if (closing := source.find(b">", start)) >= 0 else len(source)
        if source.startswith(b"@:", start):
            return self._markup(start + 2, self.line_end(start))
        if source.startswith(b"@<", start) and not starts_statement:  # Markup as a value.
            self.insert(start, b"()=>{")
            end = self._markup(start + 1, len(source), is_one_element=True)
            self.insert(end, b"}")
            return end
        if source.startswith(b"@", start):
            return self._transition(start + 1)
        return self._markup(start, len(source), is_one_element=True)
