"""Work out what a query holds: words, names, paths, stack frames, and the kinds of file that it asks for.

Any text is a valid query. Nothing in it is an operator.
"""

import math
import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from code_context.languages.conventions import StackFrame
from code_context.records import Role
from code_context.search import intent, reports, words
from code_context.search.frames import read_trace

# A name is one identifier, perhaps qualified. A topic ("session handling", "how routing works") is spread over files.
# A sentence ("send the file to a client") tells what one piece of code does. A report is longer than either.
Shape = Literal["name", "topic", "sentence", "report"]

REPORT_TERMS = 24
REPORT_WORDS_BELOW_THE_TITLE = 8
WORDS_OF_AN_ERROR = 40
MOST_TERMS = 200
MOST_NAMES = 24
MOST_PATHS = 48
MOST_FRAMES = 40

TITLE_WEIGHT = 3.0
PASTED_WEIGHT = 0.5
PART_WEIGHT = 0.6
JOINED_WEIGHT = 0.35
VAGUE_WEIGHT = 0.4
PLAIN_NAME_WEIGHT = 0.4
# In a report: for a word of the title, for what is written as code, and for the words that every report has.
IN_TITLE, AS_CODE, AS_TALK = 1.25, 1.25, 0.3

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
_FLAG = re.compile(r"(?<![\w-])--[a-z]++(?:-[a-z]++)++")
_MARKED_AS_CODE = re.compile(r"`([^`\n]++)`|\b(\w++)\(|--(\w++)")
_PUNCTUATION = re.compile(r"[^\w\s]")
_CJK_RUN = re.compile(f"([{words.CJK}]+)")


@dataclass(frozen=True, slots=True)
class Query:
    text: str
    title: str  # The start of its first line.
    shape: Shape
    terms: dict[str, float]  # Each with its weight, the heaviest first.
    identifiers: frozenset[str]  # The terms that are written as code.
    joined: dict[str, float]  # Neighbouring words as one term: "url map" may be spelt urlmap.
    names: dict[str, float]  # What may be symbols or modules, as typed.
    paths: list[str]
    given_paths: list[str]  # Those with a folder that were typed into its prose, and not pasted with some output.
    frames: list[StackFrame]  # The innermost first.
    trace_weight: float  # 1 for a stack trace by itself, and less the more is said beside it.
    roles: frozenset[Role]  # The kinds of file that it asks for.
    mentioned_roles: frozenset[Role]  # Those that it may be about: "test runner", "the docs say".
    asks_for_flow: bool

    @property
    def is_fragment(self) -> bool:
        """Whether it may be a scrap of code, such as `os.path`, `<=>` or `TODO: fix`, that words do not pin down."""
        return not self.terms or (len(self.text.split()) <= 3 and bool(_PUNCTUATION.search(self.text.rstrip("?."))))


def parse_query(text: str) -> Query:
    text = text.strip()
    trace = read_trace(text)
    # A report's first line says what it is about; the rest is evidence.
    title, _, body = _CJK_RUN.sub(r" \1 ", trace.prose).strip().partition("\n")
    functions = " ".join(frame.function or "" for frame in trace.frames[:3])
    bare = _BARE_NAME.fullmatch(text)
    evidence = reports.read_evidence(body)
    sections = [(title, TITLE_WEIGHT), (f"{evidence.prose}\n{functions}", 1.0), (evidence.pasted, PASTED_WEIGHT)]
    # Code spells the flag --dry-run as dry_run or dryRun.
    weighed = [(_FLAG.sub(lambda flag: "--" + flag[0][2:].replace("-", "_"), it), weight) for it, weight in sections]
    terms = _terms(weighed, words.STOP_WORDS) or _terms([(text, TITLE_WEIGHT)], frozenset())
    identifiers = _identifiers("\n".join(section for section, _ in weighed))
    opening = title[:300].strip()
    shape = "name" if bare else _shape(opening, evidence.prose, terms)
    if shape == "report":
        terms = _as_evidence(terms, opening, identifiers)
    return Query(
        text=text,
        title=opening,
        shape=shape,
        terms=terms,
        identifiers=identifiers,
        joined=_joined(opening),
        names={bare[1]: 1} if bare else _names(weighed),
        paths=_paths(reports.without_hidden(trace.prose)),
        given_paths=[path for path in _paths(f"{title}\n{evidence.prose}") if "/" in path],
        frames=list(dict.fromkeys(trace.frames))[:MOST_FRAMES],
        trace_weight=min(1, WORDS_OF_AN_ERROR / max(1, len(trace.prose.split()))) ** 2,
        roles=intent.roles_asked_for(opening) if shape != "report" else frozenset(),
        mentioned_roles=intent.roles_mentioned(opening),
        asks_for_flow=shape != "report" and intent.asks_for_flow(opening),
    )


def _shape(title: str, prose: str, terms: dict[str, float]) -> Shape:
    if len(terms) >= REPORT_TERMS or len(prose.split()) >= REPORT_WORDS_BELOW_THE_TITLE:
        return "report"
    return "sentence" if intent.tells_what_code_does(title) else "topic"


def _identifiers(text: str) -> frozenset[str]:
    marked = " ".join(map("".join, _MARKED_AS_CODE.findall(text)))
    tokens = {*_TOKEN.findall(marked), *filter(_CODE_SHAPED.search, set(_TOKEN.findall(text)))}
    return frozenset(words.split(token).whole or words.stem(token) for token in tokens)


def _as_evidence(terms: dict[str, float], title: str, identifiers: frozenset[str]) -> dict[str, float]:
    in_title = set(words.terms(title))

    def factor(term: str) -> float:
        kind = AS_CODE if term in identifiers else AS_TALK if term in reports.TALK else 1
        return kind if term in in_title else kind / IN_TITLE

    return _heaviest({term: weight * factor(term) for term, weight in terms.items()}, MOST_TERMS)


def _terms(weighed: list[tuple[str, float]], ignored: frozenset[str]) -> dict[str, float]:
    counts: dict[str, float] = defaultdict(float)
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
    pairs = [(first, second) for first, second in pairwise(_TOKEN.findall(title)) if second not in words.STOP_WORDS]
    return {words.stem(first + second): JOINED_WEIGHT for first, second in pairs if (first + second).isalnum()}


def _names(weighed: list[tuple[str, float]]) -> dict[str, float]:
    counts: dict[str, float] = defaultdict(float)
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
    return sorted(shaped, key=lambda path: "/" not in path)[:MOST_PATHS]


def _heaviest(weights: dict[str, float], most: int) -> dict[str, float]:
    return dict(sorted(weights.items(), key=lambda item: -item[1])[:most])
