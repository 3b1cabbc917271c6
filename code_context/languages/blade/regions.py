"""Find the PHP in a Blade template: echoes, the arguments of directives, blocks, and components' bound attributes."""

import re

from code_context.parsing.regions import Regions

_PIECE = re.compile(
    rb"""(?P<comment>\{\{--.*?(?:--\}\}|\Z))
       | @@ | @\{\{ | @\{!! | @verbatim\b.*?(?:@endverbatim|\Z)
       | (?:\{\{\{?|\{!!)(?P<echo>(?:(?!\}\}|!!\}|\{\{).)*+)(?P<closing>\}\}|!!\})?
       | (?:<\?(?:php\b|=)|\B@php\b(?![ \t]*\())(?P<block>.*?)(?:\?>|@endphp|\Z)
       | \B@(?P<directive>\w+)[ \t]*(?=\()
       | <x-(?P<component>[\w.:-]+)""",
    re.VERBOSE | re.DOTALL,
)
_ATTRIBUTES = re.compile(rb"""(?:[^<>"']++|"[^"]*+"|'[^']*+'|(?<=[-=])>)*+""")
_BOUND = re.compile(rb"""\s:[\w.:-]+=(["'])(.*?)\1""", re.DOTALL)
_STRING = re.compile(rb"""["']([\w.:/\\-]+)["']""")
_CSS_RULES = (b"media", b"supports", b"container", b"import", b"layer", b"scope")
_LOOPS = {b"foreach": b"foreach", b"forelse": b"foreach", b"for": b"for"}
_NAME_A_VIEW = (b"extends", b"include", b"component", b"each")  # Or start so, as `includeWhen` does.


class BladeRegions(Regions):
    def __init__(self, source: bytes) -> None:
        super().__init__(source)
        position = 0
        while piece := _PIECE.search(source, position):
            position = piece.end()
            if piece["comment"]:
                self.comments.append(piece.span())
            elif piece["closing"]:
                self.keep(*piece.span("echo"), b"echo ", b";")
            elif piece["echo"] is not None:
                self.give_up(*piece.span())
            elif piece["block"] is not None:
                self.keep(*piece.span("block"), after=b";")
            elif piece["directive"] and piece["directive"] not in _CSS_RULES:
                position = self._directive(piece["directive"], position)
            elif piece["component"]:
                self._component(piece)

    def _directive(self, name: bytes, start: int) -> int:
        end = self.past_brackets(start)
        if end is None:
            return self.line_end(start)
        if name == b"use" and (imported := _STRING.search(self.source, start, end)):
            self.keep(*imported.span(1), b"use ", b";")
            return end
        # Any other is read as the call of a function without a name.
        self.keep(start, end, _LOOPS.get(name, b"f"), b";")
        if name.startswith(_NAME_A_VIEW):
            self._views(start, end, has_several=name.endswith((b"First", b"When", b"Unless")) or name == b"each")
        return end

    def _views(self, start: int, end: int, has_several: bool) -> None:
        for string in _STRING.finditer(self.source, start, end):
            is_first = not self.source[start + 1 : string.start()].strip()
            if has_several or is_first:
                written = string[1].decode()
                self.name_template(string.start(), written, f"views/{_path_of(written)}.blade.php")
            if not has_several:
                break

    def _component(self, tag: re.Match[bytes]) -> None:
        written = tag["component"].decode()
        path = f"components/{_path_of(written)}"
        self.name_template(tag.start(), f"x-{written}", f"{path}.blade.php", f"{path}/index.blade.php")
        attributes = _ATTRIBUTES.match(self.source, tag.end())
        for bound in _BOUND.finditer(self.source, *attributes.span()) if attributes else ():
            self.keep(*bound.span(2), b"echo ", b";")


def _path_of(view: str) -> str:
    return view.rpartition("::")[2].replace(".", "/")
