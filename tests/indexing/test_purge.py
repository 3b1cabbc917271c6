"""What the first release stored unmasked is gone once a newer one has started on its data folder."""

import contextlib
import io
import os
import subprocess
import sys
import tarfile
from pathlib import Path

import apsw
import pytest

from tests.made_up import MadeUp, files_with, held_in
from tests.support import write_files
from tests.vector_support import finished

FIRST_RELEASE = "b786147"
VECTORS = {"embedder": "hash", "dimensions": 128, "embed_level": "bodies"}
# It ends as if killed, which leaves the write-ahead logs behind.
USE_THE_RELEASE = f"""
import os, sys
from pathlib import Path
from tests.support import Engine
from tests.vector_support import finished

home, *roots = map(Path, sys.argv[1:])
engine = Engine(home, **{VECTORS})
for root in roots:
    finished(engine, engine.index_project(engine.add(root)).project_id)
(roots[0] / "deleted.py").unlink()
engine.index_project(roots[0].name)
engine.services.projects.parsers.close()
os._exit(0)
"""


@pytest.fixture
def release(tmp_path):
    command = ["git", "archive", FIRST_RELEASE, "code_context", "tests/support.py", "tests/vector_support.py"]
    archive = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True)
    if archive.returncode:
        pytest.skip("this clone lacks the first release's commit")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(tmp_path / "release", filter="data")
    return tmp_path / "release"


def vectors_in(home):
    with contextlib.closing(apsw.Connection(str(home / "vectors.sqlite3"))) as connection:
        return {vector for (vector,) in connection.execute("SELECT vector FROM vectors")}


def test_an_upgrade_purges_every_project_and_keeps_the_clean_vectors(release, new_engine, root, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    home, made_up = tmp_path / "data", MadeUp(3)
    (files, secrets), (idle_files, idle_secrets) = files_with(MadeUp(1)), files_with(MadeUp(2))
    deleted, backup, login = (made_up.of(24, "ghijklmnop") for _ in range(3))
    roots = [
        write_files(root, files | {"deleted.py": f"password = '{deleted}'", ".env~": backup}),
        write_files(tmp_path / "idle", idle_files | {"kept.py": "def kept(): ...\n"}),
        write_files(tmp_path / ".docker", {"contexts": login}),
        write_files(tmp_path / "clean", {"tax.py": "def rate():\n    return 1\n"}),
    ]
    secrets += [*idle_secrets, deleted, backup, login]
    environment = os.environ | {"PYTHONPATH": str(release)}
    subprocess.run([sys.executable, "-c", USE_THE_RELEASE, home, *roots], cwd=release, env=environment, check=True)
    assert all(held_in(home, [secret]) for secret in secrets)
    assert list(home.glob("projects/*/*.faiss"))

    engine = new_engine(home, **VECTORS)
    assert held_in(home, secrets) == []
    assert not list(home.glob("projects/*/*.faiss"))
    assert [it.project_id for it in engine.list_projects().projects] == ["clean", "idle", "shop"]
    kept = vectors_in(home)

    before = engine.services.projects.vectors.status(engine.services.projects.find("clean").database).computed
    assert engine.find_symbol("clean", "rate").symbols
    assert finished(engine, "clean").computed == before
    assert "MASKED" in engine.get_chunk("shop:app.py").text
    assert engine.check_index("shop").problems == []

    # Just the vectors of the clean files are left: a new data folder with only those has the same.
    fresh = new_engine(tmp_path / "fresh", **VECTORS)
    for project in (roots[3], write_files(tmp_path / "only", {"kept.py": "def kept(): ...\n"})):
        finished(fresh, fresh.index_project(fresh.add(project)).project_id)
    assert kept == vectors_in(tmp_path / "fresh")


def test_an_index_that_cannot_be_read_is_deleted_with_what_it_held(new_engine, tmp_path):
    token = MadeUp().github_token()
    write_files(tmp_path / "home", {"projects/0123/index.sqlite3": f"damaged {token}" * 99})
    new_engine()
    assert held_in(tmp_path / "home", [token]) == []
