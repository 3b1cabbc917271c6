import re
import time

import pytest

from code_context.facts.expressions import UNKNOWN
from code_context.facts.packed import decode_uses, places_in
from code_context.parsing.scanning import Scanner, Scanning, scan_code
from code_context.parsing.trees import Unreadable
from code_context.parsing.zones import Zones


class Recipes(Scanner):
    def scan(self):
        for recipe in re.finditer(rb"(\w+):\n  (\w+)|(\?+)", self.source):
            self.check_time()
            if recipe[3]:
                self.zones["unparsed"].append(recipe.span())
            else:
                self.owner = self.define(recipe.span(1), "function", recipe.span(), f"{recipe[1].decode()}:")
                self.use_at(recipe.span(2), self.member_of(UNKNOWN, recipe[2]), "call")


def test_a_scanner_gives_symbols_chunks_uses_and_zones():
    text = "é soup:\n  boil\n\n???\nboil:\n  heat\n"
    parsed = scan_code("recipes", Scanning(Recipes), "a.recipes", text, time.thread_time() + 10)
    assert [(it.name, it.start_line, it.end_line) for it in parsed.symbols] == [("soup", 1, 2), ("boil", 5, 6)]
    assert places_in(parsed.facts).symbols == [(1, 3, 4), (5, 0, 4)]
    assert [(it.start_line, it.symbol) for it in parsed.chunks] == [(1, 0), (4, None), (5, 1)]
    assert [(it.line, it.column, it.owner) for it in decode_uses(parsed.uses["heat"])] == [(6, 2, 1)]
    assert parsed.error_lines == "4" and Zones(parsed.zones).at(text.encode().index(b"?")) == "unparsed"


def test_a_scanner_gives_up_at_the_deadline():
    with pytest.raises(Unreadable, match="took more than"):
        scan_code("recipes", Scanning(Recipes), "a.recipes", "soup:\n  boil\n", 0)
