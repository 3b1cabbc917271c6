"""The model's process. Queries run on its main thread as they come, passages on another thread beside them."""

import contextlib
import logging
import os
import shutil
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Protocol

from code_context.embedding.backend import Passage, Vectors
from code_context.embedding.devices import choose_device
from code_context.embedding.messages import Answer, Failed, Load, Ready, Request
from code_context.embedding.models import GRAPH_FILE
from code_context.platform.priority import awaited
from code_context.platform.resources import usable_cpus
from code_context.processes import serve_parent

Reply = Callable[[object], None]
log = logging.getLogger(__name__)


class Engine(Protocol):
    """One call of each method may run at the same time. Passages run at low priority."""

    @property
    def description(self) -> str: ...

    def embed_passages(self, passages: Sequence[Passage], max_tokens: int) -> Vectors: ...

    def embed_query(self, query: str) -> Vectors: ...


def load_engine(load: Load) -> Engine:
    device = choose_device(load.device)
    if device == "cpu" and load.engine_folder and (load.engine_folder / GRAPH_FILE).exists():
        try:
            from code_context.embedding.openvino_engine import OpenVinoEngine

            return OpenVinoEngine(load.files.folder, load.engine_folder, usable_cpus(), load.batch_tokens)
        except (ImportError, RuntimeError):
            log.exception("Using torch, since the prepared engine does not load. The next daemon prepares it again.")
            shutil.rmtree(load.engine_folder, ignore_errors=True)
    from code_context.embedding.torch_engine import TorchEngine

    return TorchEngine(load.files, device, usable_cpus(), load.batch_tokens, load.gpu_memory_fraction)


class Worker:
    _engine: Engine

    def __init__(self, load: Callable[[Load], Engine]) -> None:
        self._load = load
        self._bulk = ThreadPoolExecutor(1)
        self._state = threading.Condition()
        self._unanswered = 0
        self._last_answer = 0.0

    def handle(self, message: Load | Request, reply: Reply) -> None:
        if isinstance(message, Load):
            self._start(message, reply)
            return
        with self._state:
            self._unanswered += 1
        if isinstance(message.work, str):
            self._answer(message, reply)
        else:
            self._bulk.submit(self._answer, message, reply)

    def _start(self, load: Load, reply: Reply) -> None:
        try:
            self._engine = self._load(load)
        except Exception as error:
            log.exception("The model did not load")
            reply(Failed.because(error))
            return
        self._last_answer = time.monotonic()
        reply(Ready(self._engine.description))
        threading.Thread(target=self._exit_when_idle, args=(load.idle_seconds,), daemon=True).start()

    def _answer(self, request: Request, reply: Reply) -> None:
        work = request.work
        try:
            if isinstance(work, str):
                with awaited():
                    vectors = self._engine.embed_query(work)
                reply(Answer(request.id, vectors))
            else:
                reply(Answer(request.id, self._engine.embed_passages(work.passages, work.max_tokens)))
        except Exception as error:
            # After most CUDA errors, an eviction by MPS among them, only a new process can go on.
            log.exception("The model failed")
            with contextlib.suppress(OSError):
                reply(Failed.because(error))
        with self._state:
            self._unanswered -= 1
            self._last_answer = time.monotonic()
            self._state.notify()

    def _exit_when_idle(self, idle_seconds: float) -> None:
        with self._state:
            while True:
                self._state.wait_for(lambda: not self._unanswered)
                left = self._last_answer + idle_seconds - time.monotonic()
                if left <= 0:
                    os._exit(0)
                self._state.wait(min(left, threading.TIMEOUT_MAX))


if __name__ == "__main__":
    serve_parent(Worker(load_engine).handle)
