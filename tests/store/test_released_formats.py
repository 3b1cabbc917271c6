"""Data folders as releases wrote them. The dumps in formats/ are never edited: users have such files."""

import contextlib
from pathlib import Path

import apsw
import pytest

from code_context.store.registry import Registration
from tests.support import write_files
from tests.vector_support import finished

FILES = {"tax.py": "def rate():\n    return 1\n", ".code-context.toml": '[commands]\ntest = ["true"]\n'}


def load_data_folder(dumps, home, root):
    project = home / "projects" / Registration("shop", root, False, None).folder_name
    project.mkdir(parents=True)
    for dump in dumps.glob("*.sql"):
        path = (project if dump.stem == "index" else home) / f"{dump.stem}.sqlite3"
        with contextlib.closing(apsw.Connection(str(path))) as connection:
            connection.execute(dump.read_text().replace("{root}", str(root))).fetchall()
    return home


@pytest.mark.parametrize("dumps", sorted(Path(__file__).with_name("formats").iterdir()), ids=lambda it: it.name)
def test_a_data_folder_keeps_its_projects_notes_checkpoints_and_trust(new_engine, root, tmp_path, dumps):
    home = load_data_folder(dumps, tmp_path / "home", write_files(root, FILES))
    engine = new_engine(home, embedder="hash", dimensions=128)
    assert [(it.project_id, it.state) for it in engine.list_projects().projects] == [("shop", "ready")]
    assert [it.path for it in engine.find_symbol("shop", "rate").symbols] == ["tax.py"]
    assert finished(engine, "shop").level == "bodies"
    assert engine.check_index("shop").problems == []

    [note] = engine.recall_notes("shop").notes
    assert (note.text, [it.state for it in note.anchors]) == ("Rates are flat.", ["current", "current"])
    assert engine.run_validation("shop", "test").passed

    assert engine.get_changes("shop", "start").files == []
    (root / "tax.py").unlink()
    assert engine.restore_checkpoint("shop", "start").recreated == ["tax.py"]
    assert (root / "tax.py").read_text() == FILES["tax.py"]
