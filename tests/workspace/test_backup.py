import contextlib
import json
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from code_context.errors import InvalidArgument
from code_context.platform.private_files import is_private
from code_context.workspace.backup import STORES, back_up
from code_context.workspace.stores.trust import TrustStore
from code_context.workspace.trust import declared_in
from tests.support import Daemon, eventually, write_files

FILES = {"tax.py": "def rate():\n    return 1\n"}


def test_a_backup_of_a_busy_daemon_is_a_data_folder(new_engine, root, tmp_path):
    def keep_writing():
        while not stop.is_set():
            recorded.append(daemon.call("record_note", project_id="shop", text=str(len(recorded)), anchors=["rate"]))

    def run_backup():
        command = [sys.executable, "-P", "-m", "code_context", "backup", "copy", "--json"]
        return subprocess.run(command, cwd=tmp_path, env=daemon.environment, capture_output=True, text=True)

    stop, recorded = threading.Event(), []
    with Daemon(tmp_path / "live") as daemon, ThreadPoolExecutor() as pool:
        daemon.call("create_checkpoint", project_id=daemon.add(root, FILES), name="start")
        with contextlib.closing(TrustStore(daemon.home)) as store:
            store.pin(root, declared_in(root))
        eventually(lambda: daemon.call("get_index_status", project_id="shop")["vectors"]["state"] == "complete")
        writing = pool.submit(keep_writing)
        try:
            before = eventually(lambda: len(recorded))
            done = run_backup()
        finally:
            stop.set()
        writing.result()
        assert run_backup().returncode == 2
    assert (done.returncode, list(json.loads(done.stdout)["copied"])) == (0, list(STORES))
    assert {it.name: is_private(it) for it in (tmp_path / "copy").iterdir()} == dict.fromkeys(STORES, True)

    engine = new_engine(tmp_path / "copy")
    notes = engine.recall_notes("shop", format="markdown", token_budget=100_000).notes
    assert len(notes) >= before
    assert [(it.text, len(it.anchors)) for it in reversed(notes)] == [(str(it), 1) for it in range(len(notes))]
    (root / "tax.py").unlink()
    assert engine.restore_checkpoint("shop", "start").recreated == ["tax.py"]
    assert engine.check_index("shop").problems == []


@pytest.mark.parametrize("is_started_afresh", [False, True])
def test_a_damaged_or_deleted_store_is_named_and_the_others_are_copied(new_engine, root, tmp_path, is_started_afresh):
    engine = new_engine()
    engine.record_note(engine.add(root, FILES), "Rates are flat.")
    engine.create_checkpoint("shop", "start")
    (engine.settings.home / "notes.sqlite3").write_bytes(b"nonsense" * 1000)
    (engine.settings.home / "checkpoints.sqlite3").unlink()
    if is_started_afresh:
        engine.create_checkpoint("shop", "later")
    done = back_up(engine.settings.home, tmp_path / "copy")
    assert list(done.failed) == ["notes.sqlite3", "checkpoints.sqlite3"]
    assert "damaged (file is not a database)" in done.failed["notes.sqlite3"]
    assert "deleted" in done.failed["checkpoints.sqlite3"]
    copied = {"registry.sqlite3", "checkpoints.sqlite3"} if is_started_afresh else {"registry.sqlite3"}
    assert {it.name for it in (tmp_path / "copy").iterdir()} == set(done.copied) == copied


@pytest.mark.parametrize(
    ("target", "cause"), [("home/copy", "inside"), ("shop", "not empty"), ("shop/tax.py", "Cannot")]
)
def test_an_unfit_folder_is_refused(new_engine, root, tmp_path, target, cause):
    new_engine().add(write_files(root, FILES))
    with pytest.raises(InvalidArgument, match=cause):
        back_up(tmp_path / "home", tmp_path / target)
    assert [it.name for it in root.iterdir()] == ["tax.py"]
