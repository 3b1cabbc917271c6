"""The macros of test frameworks, whose bodies are methods of a class that derives from a fixture."""

import re
from typing import NamedTuple

# GoogleTest makes a new name of its arguments, so only a fixture among them is a use.
_GOOGLE = re.compile(
    rb"(?:(?P<with_fixture>\w*TEST_[FP]|TYPED_TEST|BENCHMARK(?:_DEFINE)?_F)|TEST)\s*+"
    rb"\(\s*+(?P<suite>\w++)\s*+,\s*+(?P<test>\w++)\s*+\)"
)
_CATCH = re.compile(rb"(?:TEST_CASE_METHOD|SCENARIO_METHOD|TEST_CASE_FIXTURE)\s*+\(\s*+(?P<fixture>\w++)\s*+,")
_BOOST = re.compile(rb"BOOST_FIXTURE_TEST_CASE\s*+\(\s*+(?P<test>\w++)\s*+,\s*+(?P<fixture>\w++)\s*+\)")


class FixtureHead(NamedTuple):
    fixture: tuple[int, int] | None  # The span of its name.
    words: tuple[int, ...]  # Where the names start that mean nothing else in the scope, the fixture's included.


def fixture_head(source: bytes, start: int) -> FixtureHead | None:
    if head := _GOOGLE.match(source, start):
        fixture = head.span("suite") if head["with_fixture"] else None
        return FixtureHead(fixture, (head.start("suite"), head.start("test")))
    if head := _CATCH.match(source, start) or _BOOST.match(source, start):
        return FixtureHead(head.span("fixture"), tuple(map(head.start, head.groupdict())))
    return None
