import os
import secrets
import time

import pytest

from code_context.errors import Ambiguous, InvalidArgument, LimitExceeded, NotFound
from code_context.workspace.notes import notes_bearing_on
from tests.support import commit, git, write_files

RATE = "def rate(region):\n    return RATES[region]\n"
DUE = "class Bill:\n    def due(self):\n        return 1\n"
SHOP = {"billing/tax.py": f"{RATE}\n\n{DUE}", "cart.py": "def total(): ...\n"}


@pytest.fixture
def shop(engine, root):
    return engine.add(root, SHOP)


def texts(recalled):
    return [note.text for note in recalled.notes]


def test_notes_are_handed_over_searched_and_deleted(engine, shop):
    assert "No notes yet" in engine.recall_notes(shop).render()
    first = engine.record_note(shop, "Rates are cached for a day", ["rate"])
    engine.record_note(shop, "采购订单自动审批流程 needs a manager")
    engine.record_note(shop, "Totals are in cents for a reason", ["cart.py"])
    latest = engine.recall_notes(shop, limit=1)
    assert (texts(latest), latest.omitted) == (["Totals are in cents for a reason"], 2)
    for query in ("why is there caching for this?", "billing/tax.py", "rate"):
        assert engine.recall_notes(shop, query).notes[0] == first.note
    assert len(engine.recall_notes(shop, "审批流程").notes) == 1
    assert "No note matches, of 3" in engine.recall_notes(shop, 'NOT "').render()
    assert "cached for a day" in engine.delete_note(shop, first.note_id).render()
    assert not engine.recall_notes(shop, "cached").notes
    with pytest.raises(NotFound):
        engine.delete_note(shop, first.note_id)


@pytest.mark.parametrize(
    ("anchor", "edits", "state", "path"),
    [
        ("rate", {"billing/tax.py": f"import os\n\n{RATE}"}, "current", "billing/tax.py"),
        ("rate", {"billing/tax.py": RATE.replace("\n", "\r\n")}, "current", "billing/tax.py"),
        ("rate", {"billing/tax.py": RATE.replace("RATES", "TABLE")}, "changed", "billing/tax.py"),
        ("rate", {"billing/tax.py": DUE}, "gone", "billing/tax.py"),
        ("rate", {"billing/tax.py": DUE, "rates.py": RATE}, "moved", "rates.py"),
        ("rate", {"billing/tax.py": DUE, "rates.py": "def rate(parcel): ...\n"}, "gone", "billing/tax.py"),
        ("billing/tax.py", {"billing/tax.py": DUE}, "changed", "billing/tax.py"),
        ("billing/tax.py", {"tax.py": SHOP["billing/tax.py"]}, "moved", "tax.py"),
        ("billing/tax.py", {}, "gone", "billing/tax.py"),
        ("billing", {"billing/other.py": DUE}, "current", "billing/"),
        ("billing", {}, "gone", "billing/"),
    ],
)
def test_a_note_is_flagged_when_its_code_changes_or_goes(engine, root, shop, anchor, edits, state, path):
    engine.record_note(shop, "Mind this", [anchor])
    (root / "billing/tax.py").unlink()
    write_files(root, edits)
    recalled = engine.recall_notes(shop)
    assert [(it.state, it.path) for it in recalled.notes[0].anchors] == [(state, path)]
    assert recalled.notes[0].stale == ("may be out of date" in recalled.render()) == (state in ("changed", "gone"))


def test_recording_a_note_again_confirms_it(engine, root, shop):
    first = engine.record_note(shop, "Mind this", ["cart.py"])
    write_files(root, {"cart.py": "def total(items): ...\n"})
    assert engine.record_note(shop, "Mind this", [str(root / "cart.py")]).note_id == first.note_id
    assert [note.stale for note in engine.recall_notes(shop).notes] == [False]


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        ({"text": " \n"}, InvalidArgument),
        ({"text": "x" * 10_001}, LimitExceeded),
        ({"anchors": ["cart.py", "nowhere"]}, NotFound),
        ({"anchors": ["billing/taxes.py"]}, NotFound),
        ({"anchors": [".env"]}, NotFound),
        ({"anchors": ["../other.py"]}, InvalidArgument),
        ({"anchors": ["total"]}, Ambiguous),
        ({"kind": "feature"}, InvalidArgument),
        ({"kind": "lesson"}, InvalidArgument),
        ({"kind": "lesson", "evidence": {"commit": "HEAD"}}, InvalidArgument),
    ],
)
def test_a_bad_note_is_refused_whole(engine, root, shop, arguments, error):
    write_files(root, {"other.py": "def total(): ...\n", ".env": "A=1\n"})
    with pytest.raises(error):
        engine.record_note(shop, **{"text": "Mind this"} | arguments)
    assert not engine.recall_notes(shop).total


def test_a_lesson_needs_a_commit_its_files_and_a_passing_run(engine, root, trust):
    def lesson(**evidence):
        evidence = {"commit": "HEAD", "validation": "test"} | evidence
        return engine.record_note(shop, "Round last", kind="lesson", evidence=evidence).note

    trust(test="import os; exit(os.path.exists('broken'))")
    shop = engine.add(commit(write_files(root, SHOP)))
    commit(write_files(root, {"cart.py": "def total(): return 1\n"}))
    with pytest.raises(InvalidArgument, match="has not run"):
        lesson()
    (root / "broken").touch()
    engine.run_validation(shop, "test")
    with pytest.raises(InvalidArgument, match="did not pass"):
        lesson()
    (root / "broken").unlink()
    engine.run_validation(shop, "test")
    with pytest.raises(InvalidArgument, match="no commit"):
        lesson(commit="0" * 40)
    with pytest.raises(InvalidArgument, match=r"did not change billing/tax\.py"):
        lesson(files=["billing/tax.py"])
    note = lesson()
    assert (note.evidence.commit, note.evidence.files) == (git(root, "rev-parse", "HEAD").strip(), ["cart.py"])
    assert engine.recall_notes(shop).notes == [note]
    assert [it.path for it in note.anchors] == ["cart.py"]
    os.utime(root / "cart.py", (time.time() + 1,) * 2)
    with pytest.raises(InvalidArgument, match="written after test last ran"):
        lesson()


def test_worktrees_share_notes_and_other_repositories_do_not(engine, root, shop, tmp_path):
    note = engine.record_note(shop, "Written before git init", ["rate"])
    commit(root)
    git(root, "worktree", "add", "-q", tmp_path / "second")
    git(tmp_path, "clone", "-q", root, "stranger")
    second, stranger = str(tmp_path / "second"), str(tmp_path / "stranger")
    engine.record_note(second, "From the worktree", ["cart.py"])
    assert texts(engine.recall_notes(second)) == texts(engine.recall_notes(shop)) != []
    assert engine.recall_notes(second).total == 2
    assert not engine.recall_notes(stranger).total
    with pytest.raises(NotFound):
        engine.delete_note(stranger, note.note_id)


def test_a_subfolder_has_the_notes_on_its_own_code(engine, root):
    whole, part = engine.add(commit(write_files(root, SHOP))), engine.add(root / "billing")
    engine.record_note(whole, "Elsewhere", ["cart.py"])
    engine.record_note(whole, "The folder", ["billing/"])
    engine.record_note(part, "Inside", ["tax.py"])
    assert texts(engine.recall_notes(part)) == ["Inside", "The folder"]
    assert engine.recall_notes(whole).notes[0].anchors[0].path == "billing/tax.py"


def test_notes_and_checkpoints_survive_rebuilds_repairs_removal_and_restarts(new_engine, root):
    engine = new_engine()
    shop = engine.add(root, SHOP)
    note = engine.record_note(shop, "Mind this", ["Bill.due"]).note
    engine.create_checkpoint(shop, "start")
    engine.index_project(shop, force=True)
    engine.check_index(shop, repair=True)
    engine.services.projects.find(shop).rebuild()
    engine.remove_project(shop)
    engine.close()
    engine = new_engine()
    renamed = engine.register_project(str(root), "renamed").project_id
    assert engine.recall_notes(renamed).notes == [note]
    assert not engine.get_changes(renamed, "start").files


def test_all_notes_export_as_markdown(engine, root, shop):
    write_files(root, {"odd`name.py": "A = 1\n"})
    for number in range(12):
        engine.record_note(shop, f"Fact {number}")
    note = engine.record_note(shop, "Checkout\n\n- pays\n- ships", ["rate", "odd`name.py"], "feature").note
    write_files(root, {"billing/tax.py": DUE})
    exported = engine.recall_notes(shop, format="markdown")
    assert exported.render() == exported.markdown
    assert exported.markdown.startswith(
        f"# Notes on {shop}\n\n## Feature {note.note_id} ({note.created_at[:10]})\n\nCheckout\n\n- pays\n- ships\n\n"
        "Code:\n\n- `billing/tax.py:rate` (GONE)\n- `` odd`name.py ``\n"
    )
    assert exported.markdown.count("\n## ") == 13


def test_the_hand_over_suggests_a_hub_for_each_cluster_that_has_none(engine, root):
    packages = ("billing", "shipping")
    files = {f"{it}/base.py": RATE for it in packages}
    files |= {f"{it}/part{number}.py": f"from {it}.base import rate\n" for it in packages for number in range(3)}
    shop = engine.add(root, files)
    hubs = engine.recall_notes(shop).suggested_hubs
    assert [{path.split("/")[0] for path in hub.paths} for hub in hubs] == [{"billing"}, {"shipping"}]
    engine.record_note(shop, "Billing", hubs[0].paths, "feature")
    assert engine.recall_notes(shop).suggested_hubs == hubs[1:]
    assert f"{hubs[1].name}: shipping" in engine.recall_notes(shop).render()
    assert not engine.recall_notes(shop, "billing").suggested_hubs


def test_the_notes_that_bear_on_code_come_closest_first(engine, shop):
    for anchor in ("Bill", "billing/tax.py", "billing", "rate", "cart.py"):
        engine.record_note(shop, anchor, [anchor])
    with engine.call.open(shop) as snapshot:
        found = notes_bearing_on(engine.services.workspace, snapshot, [], snapshot.index.symbols_named("due"))
    assert [note.text for note in found] == ["Bill", "billing/tax.py", "billing"]


def test_a_secret_in_a_note_is_neither_served_nor_found(engine, root):
    password = secrets.token_hex(12)
    shop = engine.add(root, SHOP)
    recorded = engine.record_note(shop, f"Staging is at postgres://shop:{password}@db.example.invalid/shop")
    assert "Staging is at" in recorded.note.text
    assert password not in recorded.model_dump_json() + engine.recall_notes(shop, format="markdown").model_dump_json()
    assert engine.recall_notes(shop, password).notes == []
