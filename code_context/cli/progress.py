"""Progress bars for indexing and vectors: on standard error, and only if that is a terminal."""

import contextlib
import sys
import threading
import time
from collections.abc import Callable, Iterator

from code_context.cli.api import Api, Json
from code_context.cli.output import harmless
from code_context.errors import CodeContextError

_POLL_SECONDS = 0.4

# What is being done, how far it is (None if that is unknown), and a note to follow the bar.
Draw = Callable[[str, float | None, str], None]


@contextlib.contextmanager
def showing_indexing(api: Api, project_id: str) -> Iterator[None]:
    """Draw a bar for as long as the block is kept waiting by the project's indexing."""
    finished = threading.Event()

    def follow() -> None:
        # The block meets the same error, and reports it.
        with contextlib.suppress(CodeContextError), _bar() as draw:
            while not finished.wait(_POLL_SECONDS):
                status = _status(api, project_id)
                if (job := status["progress"]) and job["total"]:
                    note = f"{job['done']:,} of {job['total']:,} files{_time_left(job['seconds_left'])}"
                    draw(f"Indexing {status['project_id']}", 100 * job["done"] / job["total"], note)

    if not sys.stderr.isatty():
        yield
        return
    follower = threading.Thread(target=follow, daemon=True)
    follower.start()
    try:
        yield
    finally:
        finished.set()
        follower.join()


def wait_for_vectors(api: Api, project_id: str) -> None:
    with _bar() as draw:
        while (status := _status(api, project_id))["vectors"]["state"] == "running":
            vectors = status["vectors"]
            note = f"{vectors['detail'] or 'waiting'}{_time_left(vectors['seconds_left'])}"
            draw(f"Vectors of {status['project_id']}", vectors["percent"], note)
            time.sleep(_POLL_SECONDS)


def _status(api: Api, project_id: str) -> Json:
    return api.call("get_index_status", {"project_id": project_id, "limit": 1})


@contextlib.contextmanager
def _bar() -> Iterator[Draw]:
    """Nothing is loaded or shown before the first draw, and nothing is left behind."""
    with contextlib.ExitStack() as stack:
        opened: list[Draw] = []

        def draw(title: str, percent: float | None, note: str) -> None:
            if sys.stderr.isatty():
                opened[:] = opened or [stack.enter_context(_rich_bar())]
                opened[0](harmless(title), percent, harmless(note))

        yield draw


@contextlib.contextmanager
def _rich_bar() -> Iterator[Draw]:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn

    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TextColumn("{task.fields[note]}", markup=False),
    )
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("", total=100, visible=False)
        yield lambda title, percent, note: bar.update(
            task, description=title, completed=percent or 0, note=note, visible=True, refresh=True
        )


def _time_left(seconds: float | None) -> str:
    if not seconds:
        return ""
    minutes, rest = divmod(round(seconds), 60)
    return f", {minutes} min left" if minutes >= 2 else f", {minutes * 60 + rest} s left"
