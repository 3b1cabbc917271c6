"""The daemon's side of the local model: a worker process that starts on need and is restarted if it dies."""

import importlib
import itertools
import logging
import threading
import time
from collections.abc import Sequence
from concurrent.futures import Future
from importlib.util import find_spec
from pathlib import Path

from code_context.embedding.backend import EmbeddingFailed, Passage, Vectors, VectorSpace
from code_context.embedding.messages import Activity, Answer, Downloading, EmbedPassages, Failed, Load, Prepare, Request
from code_context.embedding.models import ModelFiles, ModelShelf
from code_context.embedding.partial_files import discard_partial_files
from code_context.installation import Installation
from code_context.processes import Child, ChildFailed
from code_context.settings import PREFIX, Settings

log = logging.getLogger(__name__)

WORKER_MODULE = "code_context.embedding.worker"
PREPARE_MODULE = "code_context.embedding.prepare"
REQUIRED_PACKAGES = ("sentence_transformers", "torch")
DEATHS_IN_A_ROW = 3
SILENCE_SECONDS = 600
_INSTALLER_POLL_SECONDS = 0.5
_NEEDS_EXTRA = (
    'The local model needs an extra: run `pip install "code-context-mcp[embedding]"` and restart the daemon, '
    f"or set {PREFIX}EMBEDDER=none."
)

_QUIET = {
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "HF_HUB_DISABLE_PROGRESS_BARS": "1",
    "HF_HUB_DISABLE_SYMLINKS_WARNING": "1",
    "TRANSFORMERS_VERBOSITY": "error",
    "TOKENIZERS_PARALLELISM": "false",
    "OPENBLAS_NUM_THREADS": "1",
}
_OFFLINE = {**_QUIET, "HF_HUB_OFFLINE": "1"}


class LocalBackend:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._shelf = ModelShelf(settings.home, settings.model)
        # Kept for the daemon's life, so that its space never changes under it.
        self._files = self._shelf.find()
        self._installing = self._preparation = ""
        self._lock = threading.Lock()
        self._preparing = threading.Lock()
        self._prepared = False
        self._ids = itertools.count()
        self._pending: dict[int, tuple[Request, Future[Vectors]]] = {}
        self._supervised = False
        self._child: Child | None = None
        self._worker: Child | None = None  # The child, once it has loaded the model.
        self._download: Path | None = None
        self._closed = False

    @property
    def space(self) -> VectorSpace | None:
        return self._space_of(self._files) if self._files else None

    @property
    def activity(self) -> str:
        return self._installing or self._preparation

    def fetch(self) -> VectorSpace:
        return self._space_of(self._prepare())

    def embed_passages(self, passages: Sequence[Passage], max_tokens: int) -> Vectors:
        return self._ask(EmbedPassages(list(passages), max_tokens))

    def embed_query(self, query: str) -> Vectors:
        return self._ask(query)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            if self._child:
                self._child.kill()
        self._discard_download()

    def _discard_download(self) -> None:
        if self._download:
            discard_partial_files(self._download)

    def _space_of(self, files: ModelFiles) -> VectorSpace:
        return VectorSpace("local", files.name, files.revision, self._settings.dimensions)

    def _ask(self, work: EmbedPassages | str) -> Vectors:
        future: Future[Vectors] = Future()
        with self._lock:
            request = Request(next(self._ids), work)
            self._pending[request.id] = request, future
            if self._worker:
                self._worker.send(request)
            elif not self._supervised:
                self._supervised = True
                threading.Thread(target=self._supervise, name="model-supervisor", daemon=True).start()
        return future.result()

    def _supervise(self) -> None:
        """Keep a worker running for as long as a request is unanswered."""
        deaths = 0
        try:
            while True:
                answered, cause = self._relay(self._start_worker())
                with self._lock:
                    self._worker = None
                    if not self._pending:
                        self._supervised = False
                        return
                deaths = 1 if answered else deaths + 1
                if deaths == DEATHS_IN_A_ROW:
                    raise EmbeddingFailed(f"The model keeps failing: {cause}. Call index_project to try again.")
                if not self._closed:
                    log.warning("Restarting the model: %s", cause)
        except Exception as error:  # noqa: BLE001 (each waiting caller raises it)
            with self._lock:
                waiting, self._pending, self._supervised, self._worker = self._pending, {}, False, None
            for _, future in waiting.values():
                future.set_exception(error)

    def _start_worker(self) -> Child:
        files, settings = self._prepare(), self._settings
        child = self._spawn(WORKER_MODULE, _OFFLINE)
        child.send(
            Load(
                files,
                self._shelf.engine_folder(files),
                settings.device,
                settings.batch_tokens,
                settings.gpu_memory_fraction,
                settings.model_idle_seconds,
            )
        )
        return child

    def _relay(self, child: Child) -> tuple[bool, str]:
        """Pass on answers until the worker ends. Return whether there were any, and why it ended."""
        answered = False
        try:
            self._await_load(child)
            # The worker leaves by itself when idle, so a longer silence is a hang.
            silence = self._settings.model_idle_seconds + SILENCE_SECONDS
            while isinstance(reply := child.receive(min(silence, threading.TIMEOUT_MAX)), Answer):
                answered = True
                with self._lock:
                    _, future = self._pending.pop(reply.id)
                future.set_result(reply.vectors)
            return answered, reply.cause
        except ChildFailed as failure:
            return answered, f"its process {failure}"
        finally:
            child.kill()

    def _await_load(self, child: Child) -> None:
        reply = child.receive(SILENCE_SECONDS)
        if isinstance(reply, Failed):
            self._prepared = False
            raise EmbeddingFailed(
                f"Cannot load {self._shelf.model}: {reply.cause}. Check {PREFIX}MODEL and {PREFIX}DEVICE."
            )
        log.info("Loaded %s: %s", self._shelf.model, reply.description)
        with self._lock:
            self._worker = child
            for request, _ in self._pending.values():
                child.send(request)

    def _prepare(self) -> ModelFiles:
        self._await_libraries()
        with self._preparing:
            files = self._shelf.find()
            if not files or self._lacks_engine(files):
                files = self._run_preparation()
            if self._files and files.revision != self._files.revision:
                raise EmbeddingFailed(f"The files of {files.name} have changed. Restart the daemon to embed afresh.")
            self._files = files
            return files

    def _await_libraries(self) -> None:
        installation = Installation()
        while (note := installation.note()) and note.stage == "installing" and not self._closed:
            self._installing = f"installing the model's libraries: {note.text}"
            time.sleep(_INSTALLER_POLL_SECONDS)
        self._installing = ""
        importlib.invalidate_caches()
        if not all(map(find_spec, REQUIRED_PACKAGES)):
            raise EmbeddingFailed(note.text if note else _NEEDS_EXTRA)

    def _lacks_engine(self, files: ModelFiles) -> bool:
        if self._prepared or self._settings.device not in ("auto", "cpu"):
            return False
        folder = self._shelf.engine_folder(files)
        return bool(folder and not folder.exists())

    def _run_preparation(self) -> ModelFiles:
        child = self._spawn(PREPARE_MODULE, _QUIET)
        # With a GPU there is nothing to prepare, and a search should wait for the model, as it does for any load.
        self._preparation = "" if self._shelf.find() else f"looking for {self._shelf.model}"
        try:
            child.send(Prepare(self._shelf, self._settings.device))
            while isinstance(reply := child.receive(), Activity | Downloading):
                if isinstance(reply, Activity):
                    self._preparation = reply.text
                else:
                    self._download = reply.cached_model
        except ChildFailed as failure:
            reply = Failed(f"its process {failure}")
        finally:
            self._preparation = ""
            child.kill()
            self._discard_download()
        if not (files := self._shelf.find()):
            cause = reply.cause if isinstance(reply, Failed) else "its files have gone"
            raise EmbeddingFailed(f"Cannot get {self._shelf.model}: {cause}")
        if isinstance(reply, Failed) and not self._closed:
            log.warning("Using torch, since no faster engine could be prepared: %s", reply.cause)
        self._prepared = True
        return files

    def _spawn(self, module: str, environment: dict[str, str]) -> Child:
        with self._lock:
            if self._closed:
                raise EmbeddingFailed("The daemon is stopping.")
            self._settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._child = Child(module, self._settings.home, environment)
            return self._child
