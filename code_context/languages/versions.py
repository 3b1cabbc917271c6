"""Whether a version lies in a range, as package managers write them. A pre-release counts as its release."""

import operator
import re

_Numbers = tuple[int, ...]

_NUMBERS = re.compile(r"v?(\d{1,18}(?:\.\d{1,18}){0,5})")
_CLAUSE = re.compile(r"[\s,]*(===?|~[=>]?|\^|[<>!]=|[<>=]|)\s*(v?\d[\w.*+@-]*)[\s,]*")
_HYPHENS = re.compile(r"(\S+) - (\S+)")
_INTERVAL = re.compile(r"([\[(])([^,\[\]()]*)(,?)([^,\[\]()]*)([\])])")
_WILDCARD = re.compile(r"\.[*xX+]")
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_PLACES = 6
_LONGEST_RANGE = 200


def admits(wanted: str, version: str) -> bool:
    """True where either cannot be read, as a branch's name cannot. A bare version means just that one."""
    numbers = _numbers(version)
    if not numbers or len(wanted) > _LONGEST_RANGE:
        return True
    intervals = [_as_clauses(*each) for each in _INTERVAL.findall(wanted)]
    choices = intervals or re.split(r"\|+", _HYPHENS.sub(r">=\1 <=\2", wanted))
    return any(_admits_all(each, numbers) for each in choices)


def _numbers(version: str) -> _Numbers:
    match = _NUMBERS.match(version.strip())
    return tuple(map(int, match[1].split("."))) if match else ()


def _as_clauses(opening: str, low: str, comma: str, high: str, closing: str) -> str:
    """Maven's and NuGet's `[1.0,2.0)`."""
    if not comma:
        return low
    above = f"{'>=' if opening == '[' else '>'}{low}" if low.strip() else ""
    below = f"{'<=' if closing == ']' else '<'}{high}" if high.strip() else ""
    return f"{above} {below}"


def _admits_all(clauses: str, numbers: _Numbers) -> bool:
    if _CLAUSE.sub("", clauses).strip():
        return True
    return all(_holds(sign, bound, numbers) for sign, bound in _CLAUSE.findall(clauses))


def _holds(sign: str, written: str, numbers: _Numbers) -> bool:
    bound = _numbers(written)
    version, lowest = _padded(numbers), _padded(bound)
    if sign in _ORDERS:
        return bool(_ORDERS[sign](version, lowest))
    if sign == "^":
        fixed = next((at + 1 for at, number in enumerate(bound) if number), len(bound))
    elif sign == "~":
        fixed = min(2, len(bound))
    elif sign in ("~=", "~>"):
        fixed = max(1, len(bound) - 1)
    else:
        fixed = len(bound) if _WILDCARD.search(written) else _PLACES
    is_within = version[:fixed] == lowest[:fixed] and version >= lowest
    return not is_within if sign == "!=" else is_within


def _padded(numbers: _Numbers) -> _Numbers:
    return numbers + (0,) * (_PLACES - len(numbers))
