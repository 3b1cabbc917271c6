"""Work out what a query holds: words, names, paths, stack frames, and the kinds of file that it asks for.

Any text is a valid query. Nothing in it is an operator.
"""

import math
import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from code_context.records import Role
from code_context.search import words
from code_context.search.frames import Frame, read_trace

# A name is one identifier, perhaps qualified. A topic ("session handling", "how routing works") is spread over files.
# A sentence ("send the file to a client") tells what one piece of code does. A report is longer than either.
Shape = Literal["name", "topic", "sentence", "report"]

REPORT_TERMS = 24
MOST_TERMS = 200
MOST_NAMES = 24
MOST_PATHS = 12
MOST_FRAMES = 40

TITLE_WEIGHT = 3.0
PART_WEIGHT = 0.6
JOINED_WEIGHT = 0.35
VAGUE_WEIGHT = 0.4
PLAIN_NAME_WEIGHT = 0.4

# These speak of code in general, and not of what this code does.
_VAGUE = frozenset(
    words.terms(
        "class code description function given handling implementation logic mechanism method return support used work"
    )
)
_TOKEN = re.compile(r"\w+")
_NAME = r"[A-Za-z_$][\w$]*+(?:(?:\.|::|->|#|\\)[A-Za-z_$][\w$]*+)*+"
_BARE_NAME = re.compile(rf"[`'\"@]?({_NAME}[?!]?)(?:\(\))?[`'\"]?", re.ASCII)
_NAME_IN_TEXT = re.compile(rf"(?<![\w$/])(`?)({_NAME})(\(?)", re.ASCII)
_CODE_SHAPED = re.compile(r"[_.:>#\\$]|[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2}")
_PATH_IN_TEXT = re.compile(r"(?<![\w./\\-])[\w./\\-]++")
_FILE_SHAPED = re.compile(r"\w\.[A-Za-z]\w*$|\w/\w.*/\w")
_SENTENCE = re.compile(r"(?!\W*how\b).*\b(?:an?|the)\b", re.IGNORECASE)
_ASKS_FOR_FLOW = re.compile(
    r"\bhow\b(?! to| do i| can i)|\b(?:flows?|life ?cycle|call (?:order|chain|path)|what happens|end.to.end)\b|流程",
    re.IGNORECASE,
)
_TASK_VERB = re.compile(
    r"^\s*(?:please +)?(?:add|allow|change|debug|explain|extend|fix|implement|improve|investigate|let|make|refactor"
    r"|rename|understand|update) +(?=\S)",
    re.IGNORECASE,
)
_CJK_RUN = re.compile(f"([{words.CJK}]+)")

_ASKS_FOR: dict[Role, re.Pattern[str]] = {
    "test": re.compile(
        r"""^\W*(?:(?:find|show|list|where|which|what|is|are|there|me|the|an?|all|any|existing|add|write|fix|update
                     |unit|integration|e2e|regression|failing)\ )*(?:tests?|specs?|testcases?)\b
          | \b(?:tests?|specs?)(?:\ cases?)?\ (?:for|of|that|which|cover|check|verif|exercis)
          | \b(?:unit|integration|e2e|regression)\ tests?\b | (?<!\ in)\ (?:tests?|tested|test\ cases?)\W*$
          | \btest_\w|(?-i:\b[Tt]est[A-Z]|[a-z]Tests?\b) | 测试|テスト|테스트""",
        re.IGNORECASE | re.VERBOSE,
    ),
    "docs": re.compile(
        r"\b(?:docs?|document(?:ation|ed)|readme|changelog|release notes?|tutorial|guide)\b|文档", re.IGNORECASE
    ),
    "example": re.compile(r"(?<!for )\b(?:examples?|demos?|sample code|benchmarks?)\b|示例", re.IGNORECASE),
    "config": re.compile(r"\b(?:config(?:uration)? files?|ya?ml|toml|manifest|workflows?|ci)\b", re.IGNORECASE),
    "generated": re.compile(r"\b(?:generated (?:code|files?)|minified|snapshots? files?)\b", re.IGNORECASE),
    "vendored": re.compile(r"\b(?:vendor(?:ed)?|third.party)\b", re.IGNORECASE),
    "translation": re.compile(r"\b(?:translations? (?:of|for|files?)|msgid|msgstr|po files?)\b", re.IGNORECASE),
}


@dataclass(frozen=True, slots=True)
class Query:
    text: str
    shape: Shape
    terms: dict[str, float]  # Each with its weight, the heaviest first.
    joined: dict[str, float]  # Neighbouring words as one term: "url map" may be spelt urlmap.
    names: dict[str, float]  # What may be symbols or modules, as typed.
    paths: list[str]
    frames: list[Frame]  # The innermost first.
    trace_share: float  # How much of it is a stack trace, from 0 to 1.
    roles: frozenset[Role]  # The kinds of file that it asks for.
    asks_for_flow: bool


def parse_query(text: str) -> Query:
    text = text.strip()
    trace = read_trace(text)
    # A report's first line says what it is about; the rest is evidence.
    title, _, body = _CJK_RUN.sub(r" \1 ", trace.prose).strip().partition("\n")
    functions = " ".join(frame.function or "" for frame in trace.frames[:3])
    bare = _BARE_NAME.fullmatch(text)
    weighed = [(title, TITLE_WEIGHT), (f"{body}\n{functions}", 1.0)]
    terms = _terms(weighed, words.STOP_WORDS) or _terms(weighed, frozenset())
    return Query(
        text=text,
        shape="name" if bare else _shape(title, terms),
        terms=terms,
        joined=_joined(title),
        names={bare[1]: 1} if bare else _names(weighed),
        paths=_paths(trace.prose),
        frames=list(dict.fromkeys(trace.frames))[:MOST_FRAMES],
        trace_share=trace.share,
        roles=frozenset(role for role, pattern in _ASKS_FOR.items() if pattern.search(title[:300].strip())),
        asks_for_flow=len(terms) < REPORT_TERMS and bool(_ASKS_FOR_FLOW.search(title[:300])),
    )


def without_task_verb(task: str) -> str:
    """In "make the cookie expire", the verb says what to do, and not what the code does."""
    return _TASK_VERB.sub("", task)


def _shape(title: str, terms: dict[str, float]) -> Shape:
    if len(terms) >= REPORT_TERMS:
        return "report"
    return "sentence" if _SENTENCE.match(title[:300]) else "topic"


def _terms(weighed: list[tuple[str, float]], ignored: frozenset[str]) -> dict[str, float]:
    counts: dict[str, float] = Counter()  # type: ignore[assignment]
    for text, weight in weighed:
        for token, count in Counter(_TOKEN.findall(text)).items():
            if token.lower() in ignored:
                continue
            parts, whole = words.split(token)
            for part in parts:
                counts[part] += count * weight * (PART_WEIGHT if whole else 1)
            if whole:
                counts[whole] += count * weight
    weights = {term: _saturated(count) * (VAGUE_WEIGHT if term in _VAGUE else 1) for term, count in counts.items()}
    return _heaviest(weights, MOST_TERMS)


def _saturated(count: float) -> float:
    """1 for a word of the title. Repeating a word adds less and less."""
    share = count / TITLE_WEIGHT
    return share if share <= 1 else 1 + math.log(share)


def _joined(title: str) -> dict[str, float]:
    pairs = [
        (first, second) for first, second in pairwise(_TOKEN.findall(title[:300])) if second not in words.STOP_WORDS
    ]
    return {words.stem(first + second): JOINED_WEIGHT for first, second in pairs if (first + second).isalnum()}


def _names(weighed: list[tuple[str, float]]) -> dict[str, float]:
    counts: dict[str, float] = Counter()  # type: ignore[assignment]
    for text, weight in weighed:
        for match in _NAME_IN_TEXT.finditer(text):
            quote, name, bracket = match.groups()
            if quote or bracket or _CODE_SHAPED.search(name):
                counts[name] += weight
            elif name[0].isupper() and match.start() and name.lower() not in words.STOP_WORDS:
                counts[name] += weight * PLAIN_NAME_WEIGHT
    return _heaviest({name: _saturated(count) for name, count in counts.items() if len(name) < 200}, MOST_NAMES)


def _paths(text: str) -> list[str]:
    found = (path.rstrip(".").replace("\\", "/") for path in _PATH_IN_TEXT.findall(text) if len(path) < 300)
    shaped = [path for path in dict.fromkeys(found) if _FILE_SHAPED.search(path)]
    return sorted(shaped, key=lambda path: "/" not in path)[: 4 * MOST_PATHS]


def _heaviest(weights: dict[str, float], most: int) -> dict[str, float]:
    return dict(sorted(weights.items(), key=lambda item: -item[1])[:most])
