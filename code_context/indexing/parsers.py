"""The parser processes that all projects share. A file that crashes or hangs one costs only its own syntax."""

import contextvars
import math
import threading
from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from code_context import cancellation, limits
from code_context.errors import IndexFailed
from code_context.facts.pairs import Pair
from code_context.facts.sketch import Sketch
from code_context.frameworks.namings import naming_version
from code_context.indexing.outlines import RecentOutlines
from code_context.languages.catalogue import LANGUAGES
from code_context.languages.reading import extractor_version
from code_context.parsing.trees import has_extra
from code_context.platform.resources import usable_cpus
from code_context.processes import ONE_THREAD, Child, ChildFailed
from code_context.records import Depth, FileOutcome, FileUses, ParsedFile
from code_context.search.words import WORDS_VERSION
from code_context.sources.secrets.masking import MASKING_VERSION

_EXTRA = "+languages" if has_extra() else ""


def extractor_of(language: str) -> str:
    return f"{extractor_version(language)}{naming_version(language)}.{WORDS_VERSION}.{MASKING_VERSION}{_EXTRA}"


# Files that another extractor stored are parsed again.
EXTRACTORS = tuple(map(extractor_of, (*LANGUAGES, "text")))

# How the problem of a file begins if its parser broke. One that ran out of time is too dear to try again.
PARSER_FAULTS = ("the parser failed", "the parser ended")

# The daemon's own part of a first index is about an eighth, so further processes would only wait for it.
MOST_PARSERS = 12
_KEPT_IDLE = 2
_TEXTS_PER_BATCH = 32
# Beyond a new parser's size, which differs by system. One that has read a large project keeps that memory for good.
_SWOLLEN_BYTES = 35 * 1024 * 1024


class Order(NamedTuple):
    path: str
    file_id: int  # Used only if the content turns out to be new.
    indexed_digest: bytes | None
    wanted: bool
    syntax_problem: str | None = None  # When set, the file is chunked as plain text.
    depth: Depth = "uses"


class UsesOrder(NamedTuple):
    """A file that was stored without its uses. Only they and its facts come back, or None if the parser fails."""

    file_id: int
    path: str
    text: str
    syntax_problem: str | None = None


class ContentOrder(NamedTuple):
    """A file of an installed package, which has been read already."""

    path: str
    file_id: int
    data: bytes
    syntax_problem: str | None = None
    depth: Depth = "uses"


class TextOrder(NamedTuple):
    """Text that is not on disk, such as an old version of a file. Only its symbols come back."""

    path: str
    text: str
    syntax_problem: str | None = None


class SketchOrder(NamedTuple):
    path: str
    language: str
    text: str
    syntax_problem: str | None


class PairsOrder(NamedTuple):
    path: str
    language: str
    text: str
    syntax_problem: str | None


AnyOrder = PairsOrder | Order | UsesOrder | ContentOrder | TextOrder | SketchOrder


class Parsers:
    def __init__(self, folder: Path, patience: float = 3 * limits.PARSE_SECONDS) -> None:
        self.size = min(usable_cpus(), MOST_PARSERS)
        self.recent_outlines = RecentOutlines()
        self._folder = folder
        self._patience = patience
        self._bulk = ThreadPoolExecutor(self.size, "parser")
        # What an answer waits for never queues behind first indexes, and one project's batches cannot fill this.
        self._urgent = ThreadPoolExecutor(self.batches_ahead(urgent=True) + 1, "urgent-parser")
        self._lock = threading.Lock()
        self._idle: list[Child] = []
        self._busy: set[Child] = set()
        self._expects_edits = False  # Some project has been indexed.
        self._least_size = math.inf  # Of any parser after a batch.
        self._closed = False

    def batches_ahead(self, *, urgent: bool) -> int:
        """How many one caller may have under way. Each urgent one has a process to itself."""
        # Batches are stored in order, so it takes a second round of them to keep all busy behind a slow one.
        return max(self.size, 2) if urgent else max(self.size + 2, 2 * self.size)

    def submit(self, root: Path, orders: list[Order], urgent: bool = False) -> Future[list[FileOutcome]]:
        if not urgent:
            self._spare_one()
        return (self._urgent if urgent else self._bulk).submit(self._run, root, orders)

    def record_uses(self, orders: list[UsesOrder]) -> Future[list[FileUses | None]]:
        self._spare_one()
        return self._bulk.submit(self._run, None, orders)

    def prepare(self) -> None:
        """Start a process for a first index now, so that it is ready by the time that the files are listed."""
        with self._lock:
            if not (self._closed or self._idle or self._busy):
                self._idle.append(self._start())

    def outline(self, texts: list[TextOrder]) -> list[ParsedFile]:
        return self._read_texts(texts)

    def sketch(self, texts: list[SketchOrder]) -> list[Sketch]:
        return self._read_texts(texts)

    def pairs(self, texts: list[PairsOrder]) -> list[list[Pair]]:
        return self._read_texts(texts)

    def read_contents(self, contents: list[ContentOrder]) -> list[FileOutcome]:
        return self._read_texts(contents)

    def _read_texts(self, texts: Sequence[AnyOrder]) -> list[Any]:
        parsed: list[Any] = []
        sent: deque[Future[list[Any]]] = deque()
        for start in range(0, len(texts), _TEXTS_PER_BATCH):
            if len(sent) >= self.size:
                parsed += cancellation.result_of(sent.popleft())
            # In the call's own context, so that cancelling the call ends its parsers.
            batch = texts[start : start + _TEXTS_PER_BATCH]
            sent.append(self._urgent.submit(contextvars.copy_context().run, self._run, None, batch))
        return parsed + [each for batch in sent for each in cancellation.result_of(batch)]

    def expect_edit(self) -> None:
        with self._lock:
            if not (self._idle or self._busy or self._closed):
                self._idle.append(self._start())

    def rest(self) -> None:
        """End the idle processes but a few, which keep the next edits from waiting for a start."""
        with self._lock:
            self._expects_edits = True
            while len(self._idle) > min(self.size, _KEPT_IDLE):
                self._idle.pop(0).kill()
            for position, child in enumerate(self._idle):
                if not self._closed and _size_of(child) > self._least_size + _SWOLLEN_BYTES:
                    child.kill()
                    self._idle[position] = self._start()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for child in (*self._idle, *self._busy):
                child.kill()
        for threads in (self._bulk, self._urgent):
            threads.shutdown(cancel_futures=True)

    def _run(self, root: Path | None, orders: Sequence[AnyOrder]) -> list[Any]:
        outcomes: list[Any] = []
        waiting: deque[AnyOrder] = deque(orders)
        # Outcomes come several at a time, until a failure makes it matter which file is being read.
        singly, failures = False, 0
        while waiting:
            cancellation.check()
            child = self._borrow()
            try:
                child.send((root, list(waiting), singly))
                while waiting:
                    for outcome in child.receive(self._patience):
                        outcomes.append(outcome)
                        waiting.popleft()
                    failures = 0
            except ChildFailed as error:
                # A file's first failure may be no fault of its own: the system ends processes too.
                if singly:
                    failures += 1
                singly = True
                if failures == 2:
                    waiting[0] = waiting[0]._replace(syntax_problem=f"the parser {error}")
                elif failures > 2:
                    raise IndexFailed(f"A parser process {error} on {waiting[0].path}. See the daemon's log.") from None
            finally:
                self._give_back(child)
        return outcomes

    def _borrow(self) -> Child:
        with self._lock:
            if self._closed:
                raise IndexFailed("The daemon is stopping. Ask again once it is back.")
            child = self._idle.pop() if self._idle else self._start()
            self._busy.add(child)
            return child

    def _spare_one(self) -> None:
        """A start takes seconds on a machine that first indexes keep busy, so the next edit finds it done."""
        with self._lock:
            if self._expects_edits and not (self._closed or self._idle) and len(self._busy) == max(self.size, 2):
                self._idle.append(self._start())

    def _give_back(self, child: Child) -> None:
        with self._lock:
            self._busy.remove(child)
            if child.alive:
                self._idle.append(child)
                self._least_size = min(self._least_size, _size_of(child) or math.inf)

    def _start(self) -> Child:
        return Child("code_context.indexing.extraction", self._folder, ONE_THREAD)


def _size_of(child: Child) -> int:
    try:
        return int(psutil.Process(child.pid).memory_info().rss)
    except psutil.Error:
        return 0
