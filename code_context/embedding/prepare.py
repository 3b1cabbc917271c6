"""First use of a model, in a process that is then thrown away: download it, and build its fast engine for a CPU."""

import gc
import logging
import os
import shutil
import time
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

from code_context.embedding.backend import Passage, Vectors, unit_rows
from code_context.embedding.devices import choose_device
from code_context.embedding.messages import Activity, Downloading, Failed, Prepare, Ready
from code_context.embedding.models import GRAPH_FILE, REFUSAL_FILE, ModelFiles, ModelShelf
from code_context.embedding.partial_files import discard_partial_files
from code_context.embedding.worker import Engine
from code_context.processes import serve_parent

log = logging.getLogger(__name__)

LEAST_AGREEMENT = 0.99
COMPARED_DIMENSIONS = 256
SAMPLE_TOKENS = 128
SAMPLE = [
    Passage("net/retry.py", "Backoff.next_delay: Wait twice as long after each failure."),
    Passage("src/cart.ts", "export const total = (items: Item[]) => items.reduce((sum, i) => sum + i.price, 0);"),
    Passage("docs/安装.md", "安装前请先停止服务，然后备份数据目录。"),
    Passage("pool/pool.go", "func (p *Pool) Close() error {\np.mu.Lock()\ndefer p.mu.Unlock()\nreturn p.drain()\n}"),
    Passage("lib/ring.c", "while (ring->head != ring->tail) {\nfree(ring->slots[ring->head++ & MASK]);\n}\n" * 3),
]


def prepare(message: Prepare, reply: Callable[[object], None]) -> None:
    shelf = message.shelf
    try:
        shelf.folder.mkdir(parents=True, exist_ok=True)
        with FileLock(shelf.lock_file):
            files = shelf.find() or _fetch(shelf, reply)
            folder = shelf.engine_folder(files)
            if folder and not folder.exists() and choose_device(message.device) == "cpu":
                reply(Activity("preparing the model for this CPU, once"))
                for outdated in shelf.engine_folders():
                    shutil.rmtree(outdated)
                _build_engine(files, folder)
    except Exception as error:
        log.exception("The model was not prepared")
        reply(Failed.because(error))
    else:
        reply(Ready())


def _fetch(shelf: ModelShelf, reply: Callable[[object], None]) -> ModelFiles:
    from code_context.embedding.download import cached_snapshot, download, folder_in_cache

    shelf.require_hub_name()
    if not (snapshot := cached_snapshot(shelf.model)):
        # A daemon that was itself killed could not do this.
        discard_partial_files(folder_in_cache(shelf.model))
        reply(Downloading(folder_in_cache(shelf.model)))
        snapshot = download(shelf.model, lambda text: reply(Activity(text)))
    return shelf.remember(snapshot)


def _build_engine(files: ModelFiles, folder: Path) -> None:
    from code_context.embedding.checkpoint import ModelCheckpoint
    from code_context.embedding.gemma_graph import build_graph
    from code_context.embedding.openvino_import import openvino

    draft = folder.with_name(f"{folder.name}.draft")
    draft.mkdir()
    try:
        openvino.save_model(build_graph(ModelCheckpoint(files.folder)), draft / GRAPH_FILE, compress_to_fp16=False)
        objection = _objection(files, draft)
        # Windows neither deletes nor moves a file that is still mapped.
        gc.collect()
        if objection:
            for file in draft.iterdir():
                file.unlink()
            (draft / REFUSAL_FILE).write_text(f"{objection}\n", encoding="utf-8")
            log.warning("Using torch: %s", objection)
        for file in draft.iterdir():
            with file.open("r+b") as written:
                os.fsync(written.fileno())
        draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _objection(files: ModelFiles, folder: Path) -> str | None:
    """Why torch should serve instead of the engine in `folder`, if it should."""
    from code_context.embedding.openvino_engine import OpenVinoEngine
    from code_context.embedding.torch_engine import TorchEngine

    ours, our_seconds = _try(OpenVinoEngine(files.folder, folder, 1, None))
    theirs, their_seconds = _try(TorchEngine(files, "cpu", 1, SAMPLE_TOKENS, None))
    agreement = (ours * theirs).sum(axis=1).min()
    if agreement < LEAST_AGREEMENT:
        return f"the int8 engine agrees with torch only to a cosine of {agreement:.3f}"
    # The margin allows for the noise of so short a trial: torch would also take twice the memory.
    if our_seconds > 1.25 * their_seconds:
        return f"the int8 engine took {our_seconds:.1f} s where torch took {their_seconds:.1f} s"
    return None


def _try(engine: Engine) -> tuple[Vectors, float]:
    """The sample's vectors, and the CPU time that they take once the engine is warm."""
    engine.embed_passages(SAMPLE, SAMPLE_TOKENS)
    start = time.process_time()
    vectors = engine.embed_passages(SAMPLE, SAMPLE_TOKENS)
    return unit_rows(vectors, COMPARED_DIMENSIONS), time.process_time() - start


if __name__ == "__main__":
    serve_parent(prepare)
