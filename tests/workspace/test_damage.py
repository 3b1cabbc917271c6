"""One store that is damaged or deleted harms its own tools alone, and `check_index` sees it."""

import contextlib
import shutil

import apsw
import pytest

from code_context.errors import CodeContextError, Conflict, IndexFailed
from code_context.workspace.stores.checkpoints import SavedFile
from code_context.workspace.trust import declared_in
from tests.support import commit, write_files

FILES = {"tax.py": "def rate():\n    return 1\n", ".code-context.toml": '[commands]\ntest = ["true"]\n'}
STORES = pytest.mark.parametrize("store", ["notes", "checkpoints", "trust"])


@pytest.fixture
def engine(new_engine, root):
    engine = new_engine()
    engine.record_note(engine.add(commit(write_files(root, FILES))), "Rates are flat.", ["rate"])
    engine.create_checkpoint("shop", "start")
    engine.services.workspace.trust.pin(root, declared_in(root))
    return engine


def file_of(engine, store):
    return engine.settings.home / f"{store}.sqlite3"


def execute(path, statement):
    with contextlib.closing(apsw.Connection(str(path))) as connection:
        connection.execute(statement)


def overwritten(path):
    path.write_bytes(b"nonsense" * 1000)


def cut_short(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 3])


def without_a_table(path):
    execute(path, "DROP TABLE owners")


def working(engine):
    tools = {
        "notes": lambda: engine.recall_notes("shop").notes,
        "checkpoints": lambda: engine.get_changes("shop", "start"),
        "trust": lambda: engine.run_validation("shop", "test"),
        "context": lambda: engine.get_context("shop", "rate").code,
        "changes": lambda: engine.get_changes("shop"),
    }
    for name, tool in tools.items():
        with contextlib.suppress(CodeContextError):
            if tool():
                yield name


def all_but(store):
    return [name for name in ("notes", "checkpoints", "trust", "context", "changes") if name != store]


@STORES
@pytest.mark.parametrize("damage", [overwritten, cut_short, without_a_table])
def test_damage_harms_one_store_and_no_repair_touches_it(engine, store, damage):
    path = file_of(engine, store)
    sound = path.read_bytes()
    damage(path)
    spoilt = path.read_bytes()
    assert list(working(engine)) == all_but(store)
    assert ("notes not read" in engine.get_context("shop", "rate").render()) == (store == "notes")
    for repair in (False, True):
        checked = engine.check_index("shop", repair)
        assert (checked.ok, len(checked.problems)) == (False, 1)
        assert f"{store}.sqlite3 is damaged" in checked.render()
    engine.services.workspace.tidy([])
    assert path.read_bytes() == spoilt
    path.write_bytes(sound)
    assert (list(working(engine)), engine.check_index("shop").problems) == (all_but(None), [])


@STORES
def test_a_deleted_store_is_reported_until_it_is_back_or_its_loss_is_accepted(engine, new_engine, store, tmp_path):
    path = file_of(engine, store)
    path.rename(tmp_path / "saved")
    assert list(working(engine)) == all_but(store)
    engine.close()
    engine = new_engine()
    assert f"{store}.sqlite3 was deleted" in engine.check_index("shop").problems[0]
    shutil.copy(tmp_path / "saved", path)
    assert (list(working(engine)), engine.check_index("shop").problems) == (all_but(None), [])
    path.unlink()
    assert engine.check_index("shop", repair=True).ok
    assert engine.check_index("shop").problems == []


def test_what_is_recorded_after_a_deletion_is_kept(engine, new_engine):
    for store in ("notes", "checkpoints", "registry"):
        file_of(engine, store).unlink()
    engine.record_note("shop", "Later")
    engine.create_checkpoint("shop", "later")
    assert len(engine.check_index("shop", repair=True).problems) == 3
    engine.close()
    engine = new_engine()
    assert [it.text for it in engine.recall_notes("shop").notes] == ["Later"]
    assert [it.name for it in engine.list_checkpoints("shop").checkpoints] == ["later"]


def test_a_write_during_which_its_store_is_deleted_fails(engine, root):
    def files():
        store.path.unlink()
        yield SavedFile("a.py", b"A = 1\n", 0o644)

    store = engine.services.workspace.checkpoints
    with pytest.raises(IndexFailed, match="nothing was stored"):
        store.save(root, "lost", files())
    assert engine.create_checkpoint("shop", "kept").files == 2


def test_a_spoilt_saved_file_stops_a_restore_before_it_writes(engine, root):
    execute(file_of(engine, "checkpoints"), "UPDATE contents SET data = (SELECT data FROM contents LIMIT 1)")
    edited = {path: f"{text}# Edited\n" for path, text in FILES.items()}
    write_files(root, edited)
    with pytest.raises(Conflict, match=r"damaged.*Nothing was changed"):
        engine.restore_checkpoint("shop", "start")
    assert {path: (root / path).read_text() for path in FILES} == edited
    assert "a saved file is spoilt" in engine.check_index("shop").problems[0]


def test_a_plain_copy_of_the_files_has_every_note(engine, new_engine, tmp_path):
    for number in range(50):
        engine.record_note("shop", f"Note {number}")
    (tmp_path / "copy").mkdir()
    for store in ("notes", "registry"):
        shutil.copy(file_of(engine, store), tmp_path / "copy")
    assert new_engine(tmp_path / "copy").recall_notes("shop").total == 51
