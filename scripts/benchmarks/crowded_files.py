"""Single files that are small in bytes, but in which work can grow with the square of something."""

import itertools
from collections.abc import Callable, Iterator
from typing import NamedTuple

from code_context import limits


class Crowded(NamedTuple):
    label: str
    name: str
    size: int  # In bytes. Ten times that is cut into files of at most half the limit.
    piece: Callable[[int], str]  # The file is these, numbered from 1.
    symbol: str
    other: str  # A second symbol, far from the first.
    opening: str = ""
    closing: str = ""

    def files(self, times: int) -> dict[str, str]:
        count = -(-self.size * times // (limits.FILE_BYTES // 2))
        room = self.size * times // count - len(self.opening) - len(self.closing)
        text = self.opening + filled(map(self.piece, itertools.count(1)), room) + self.closing
        return {self.name: text} | {f"more{number}/{self.name}": text for number in range(1, count)}


def filled(pieces: Iterator[str], size: int) -> str:
    kept = []
    while (size := size - len(piece := next(pieces))) >= 0:
        kept.append(piece)
    return "".join(kept)


CROWDED = (
    Crowded(
        "Chain of subclasses",
        "chain.py",
        200_000,
        lambda n: f"class C{n}(C{n - 1}):\n    def step(self): return self.step()\n    def _m{n}(self): ...\n",
        "chain.py:2:step",
        "chain.py:C900.step",
        "class C0:\n    def step(self): ...\n",
    ),
    Crowded(
        "Overloads",
        "Many.java",
        400_000,
        lambda n: f"  void step(T{n} a) {{ step(a); }}\n",
        "Many.java:2:step",
        "Many.java:900:step",
        "class Many {\n",
        "}\n",
    ),
    Crowded(
        "Minified line",
        "bundle.js",
        600_000,
        lambda n: f"function step{n}(a){{return step{n - 1}(a)+step{n // 2}(a)}}",
        "bundle.js:step900",
        "bundle.js:step1",
    ),
    Crowded(
        "One long function",
        "long.py",
        200_000,
        lambda n: f"    handler{n} = resolve_view(handler{n - 1}); self.kept = handler{n}(); self.kept()\n",
        "long.py:App.step",
        "long.py:view",
        "from django.urls import path\ndef view(): ...\nurlpatterns = [path('', view)]\n"
        "def resolve_view(a): ...\nclass App:\n  def step(self):\n",
    ),
    Crowded(
        "Routes and mounts",
        "server.js",
        200_000,
        lambda n: f"function r{n}() {{ app.get('/a{n}', step); app.use('/b{n}', r{n - 1}()); }}\n",
        "server.js:step",
        "server.js:r900",
        "const app = require('express')();\nfunction step() {}\n",
    ),
)
