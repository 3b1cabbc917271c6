"""Turn a compiler's answers into a seeded sample of definitions, each with the lines that use it."""

import random
from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import TypedDict

from scripts.labels.answers import Answers, Definition

Line = tuple[str, int]


class Case(TypedDict):
    name: str
    kind: str
    path: str
    line: int
    namesakes: int
    references: list[Line]
    related: list[Line]  # These count neither way.


def sample(cases: list[Case], size: int, seed: int) -> list[Case]:
    """Half are methods, which are the hardest to bind, unless either half runs short."""
    shuffled = random.Random(seed).sample(cases, len(cases))
    methods = [it for it in shuffled if it["kind"] == "method"]
    others = [it for it in shuffled if it["kind"] != "method"]
    methods = methods[: max(size // 2, size - len(others))]
    return sorted(methods + others[: size - len(methods)], key=lambda it: (it["path"], it["line"], it["name"]))


def cases_of(answers: Answers) -> list[Case]:
    """One for each definition that is used, and that a path, a line and a name can pick out."""
    files = set(answers.files)
    bound, unjudged, unbound = (defaultdict[str, set[Line]](set) for _ in range(3))
    for use in answers.uses:
        if use.path not in files:
            continue
        if not use.keys:
            unbound[use.name].add((use.path, use.line))
        for key in use.keys:
            (bound if use.judged else unjudged)[key].add((use.path, use.line))

    definitions = sorted(set(answers.definitions), key=lambda it: (it.path, it.line, it.name, it.key))
    bases, heirs = defaultdict[str, set[str]](set), defaultdict[str, set[str]](set)
    for it in definitions:
        unjudged[it.key].add((it.path, it.line))
        bases[it.key].update(it.overrides)
        for base in it.overrides:
            heirs[base].add(it.key)

    names = Counter(it.name for it in definitions)
    places = Counter((it.path, it.line, it.name) for it in definitions)

    def case_of(it: Definition) -> Case:
        own = {(it.path, it.line)}
        relatives = _reached(it.key, bases) | _reached(it.key, heirs)
        related = unbound[it.name].union(unjudged[it.key], *(bound[key] | unjudged[key] for key in relatives))
        return Case(
            name=it.name,
            kind=it.kind,
            path=it.path,
            line=it.line,
            namesakes=names[it.name] - 1,
            references=sorted(bound[it.key] - own),
            related=sorted(related - bound[it.key] - own),
        )

    cases = (case_of(it) for it in definitions if it.path in files and places[it.path, it.line, it.name] == 1)
    return [it for it in cases if it["references"]]


def _reached(start: str, steps: Mapping[str, set[str]]) -> set[str]:
    found, pending = set[str](), [start]
    while pending:
        new = steps.get(pending.pop(), set()) - found
        found |= new
        pending += new
    return found
