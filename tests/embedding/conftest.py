import contextlib
import os
from pathlib import Path

import pytest

from code_context.embedding import local
from code_context.embedding.embedder import create_embedder
from code_context.settings import Settings


@pytest.fixture
def new_embedder(tmp_path):
    with contextlib.ExitStack() as stack:

        def create(home=tmp_path / "home", **chosen):
            return stack.enter_context(contextlib.closing(create_embedder(Settings(home=home, **chosen))))

        yield create


@pytest.fixture
def stand_in_model(tmp_path, monkeypatch):
    """A model folder for the real worker process around a stand-in engine. See stand_in_worker.py for its faults."""
    monkeypatch.setattr(local, "WORKER_MODULE", "stand_in_worker")
    monkeypatch.setattr(local, "REQUIRED_PACKAGES", ())
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parent), prepend=os.pathsep)
    folder = tmp_path / "model"
    folder.mkdir()
    (folder / "config.json").write_text("{}")
    return str(folder)
