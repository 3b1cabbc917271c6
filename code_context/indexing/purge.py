"""Rid the data folder of the secrets that an earlier release stored unmasked.

This runs before anything is served or embedded, for every project, asked about or not. Only the files that hold a
secret are dropped, so the others keep their vectors, which can have taken hours.
"""

import contextlib
import logging
import shutil
from pathlib import Path

import numpy as np

from code_context.errors import Conflict, IndexFailed
from code_context.indexing import packages
from code_context.settings import Settings
from code_context.sources import reasons
from code_context.sources.secrets.masking import MASKING_VERSION, masked
from code_context.store.index import Index
from code_context.store.project_database import ProjectDatabase
from code_context.vectors import vector_links
from code_context.vectors.store import Ids, VectorStore

log = logging.getLogger(__name__)

# Holds the version of the rules by which all stored text is masked. Written last, so a purge that is cut off is redone.
_DONE_FILE = "masking-version"


def purge_secrets(settings: Settings) -> None:
    done = settings.home / _DONE_FILE
    with contextlib.suppress(OSError, ValueError):
        if int(done.read_text("utf-8")) >= MASKING_VERSION:
            return
    shutil.rmtree(settings.home / packages.FOLDER_NAME, ignore_errors=True)
    clean_vectors = np.empty(0, np.int64)
    # A conflict is a file of a newer release, which is left as it is.
    for folder in sorted(settings.home.glob("projects/*/")):
        with contextlib.suppress(Conflict):
            clean_vectors = np.union1d(clean_vectors, _purge_project(folder))
    with contextlib.suppress(Conflict), contextlib.closing(VectorStore(settings.home, settings.dimensions)) as store:
        # Nobody can tell what text any other vector was made from.
        store.keep_only(clean_vectors)
    with contextlib.suppress(OSError):
        done.write_text(f"{MASKING_VERSION}\n", "utf-8")


def _purge_project(folder: Path) -> Ids:
    """Return the keys of the vectors that it still uses."""
    # Only its stored text is read, so the project's own folder plays no part.
    with contextlib.closing(ProjectDatabase(folder, root=Path())) as database:
        try:
            with database.snapshot() as index:
                paths = _paths_with_secrets(index)
            database.drop(paths)
            database.wipe_deleted()
            log.info("Purged %s of %d files with secrets, which will be read again", database.path, len(paths))
            with database.snapshot() as index:
                keys = vector_links.all_keys(index)
        except IndexFailed as error:
            log.warning("Deleting %s, which cannot be purged of secrets: %s", database.path, error)
            database.erase()
            keys = np.empty(0, np.int64)
    for cache in folder.glob("*.faiss"):
        cache.unlink()
    return keys


def _paths_with_secrets(index: Index) -> list[str]:
    texts = ((path, index.text(file.id)) for path, file in index.paths.items())
    return [path for path, text in texts if reasons.is_secret(path) or masked(path, text) != text]
