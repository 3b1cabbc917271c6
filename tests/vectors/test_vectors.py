"""The scheduler, the shared store and FAISS together, on the hash embedder."""

import shutil

import apsw
import numpy as np
import pytest

from code_context.embedding.hashed import HashBackend
from code_context.vectors import faiss_files, project_vectors, scheduler
from tests.support import commit, eventually, git, write_files
from tests.vector_support import ask, finished, nearest, vector_status

SHOP = """
    #- billing.py
    def charge_card(amount):
        return gateway.debit(amount)


    def refund_order(order):
        return gateway.credit(order.total)

    #- mail.py
    def send_receipt(address):
        smtp.deliver(address)
"""
TEXTS_IN_SHOP = 2 + 3 + 3


def modules(count, word="step"):
    return {f"m{n}.py": f"def {word}_{n}(value):\n    return value * {n}\n" for n in range(count)}


@pytest.fixture
def shop(new_engine, root):
    """An engine whose one project, `shop`, has all its vectors and FAISS files."""
    engine = new_engine(embedder="hash")
    finished(engine, engine.add(root, SHOP))
    eventually(lambda: len(faiss_paths(engine)) == 3)
    return engine


def faiss_paths(engine):
    return [path for path in engine.settings.home.glob("projects/*/*.faiss") if "draft" not in path.name]


def in_store(engine, sql):
    connection = apsw.Connection(str(engine.settings.home / "vectors.sqlite3"))
    connection.set_busy_timeout(5000)
    try:
        return connection.execute(sql).get
    finally:
        connection.close()


def test_every_level_finds_its_own(shop):
    status = vector_status(shop, "shop")
    assert (status.level, status.computed, status.percent) == ("bodies", TEXTS_IN_SHOP, 100)
    assert nearest(shop, "shop", "send receipt", "files")[0][:2] == ("mail.py", 1)
    assert nearest(shop, "shop", "refund order", "symbols")[0][:2] == ("billing.py", 5)
    assert nearest(shop, "shop", "gateway debit", "bodies")[0][:2] == ("billing.py", 1)
    assert (ask(shop, "shop", "x").level, ask(shop, "shop", "x").note) == ("bodies", "")


def test_without_an_embedder_vectors_are_off(new_engine, root):
    engine = new_engine()
    engine.index_project(engine.add(root, SHOP))
    assert vector_status(engine, "shop").state == "off"
    assert (ask(engine, "shop", "x").levels, ask(engine, "shop", "x").note) == ((), "")


def test_embed_level_caps_what_is_computed_and_what_is_searched(shop, new_engine, root):
    shop.close()
    (root / "new.py").write_text("def fresh():\n    pass\n")
    capped = new_engine(embedder="hash", embed_level="files")
    status = finished(capped, "shop")
    assert (status.level, status.computed) == ("files", TEXTS_IN_SHOP + 1)
    assert ask(capped, "shop", "x").levels == ("files",)


def test_work_goes_coarse_to_fine_and_implementation_first(model, new_engine, root):
    engine = new_engine(embedder="hash")
    body = "def one():\n    pass\n"
    finished(engine, engine.add(root, {"a_test.py": body, "vendor/v.py": body, "z.py": body, "de.po": "msgid one\n"}))
    assert model.titles() == [
        *[(128, "z.py"), (128, "a_test.py"), (128, "vendor/v.py")],
        *[(56, "z.py"), (56, "a_test.py"), (384, "z.py"), (384, "a_test.py")],
    ]


def test_all_get_file_vectors_and_then_the_project_last_asked_about_goes_first(model, new_engine, tmp_path):
    engine = new_engine(embedder="hash")
    model.free.clear()
    for name in "abc":
        engine.index_project(engine.add(tmp_path / name, {f"{name}.py": "def one():\n    pass\n"}))
    engine.find_symbol("b", "one")
    model.free.set()
    eventually(lambda: len(model.batches) == 9)
    assert [title for _, title in model.titles()[3:]] == ["b.py", "b.py", "c.py", "c.py", "a.py", "a.py"]


def test_an_edit_is_owed_at_once_and_embeds_only_what_is_new(model, shop, root):
    model.free.clear()
    path = root / "billing.py"
    path.write_text("\n\n" + path.read_text().replace("gateway.debit", "wallet.withdraw"))
    assert vector_status(shop, "shop").state == "running"
    with shop.call.open("shop") as snapshot:
        edited = [chunk.id for chunk in snapshot.index.chunks_in(snapshot.index.paths["billing.py"].id)]
    eventually(lambda: ask(shop, "shop", "x").note == "vectors: symbols done, bodies 20%")
    similarity = ask(shop, "shop", "charge a card")
    assert np.array_equal(similarity.cosines("bodies", edited), similarity.cosines("symbols", edited))

    model.free.set()
    assert finished(shop, "shop").computed == TEXTS_IN_SHOP + 1
    assert nearest(shop, "shop", "wallet withdraw")[0][:2] == ("billing.py", 3)


def test_a_large_file_is_embedded_in_steps_and_resumes_after_a_restart(model, new_engine, root, monkeypatch):
    monkeypatch.setattr(scheduler, "MOST_STEP_TOKENS", 200)
    embed = HashBackend.embed_passages

    def stall_on_the_fourth(self, passages, max_tokens):
        if len(model.batches) == 3:
            model.free.clear()
        return embed(self, passages, max_tokens)

    monkeypatch.setattr(HashBackend, "embed_passages", stall_on_the_fourth)
    engine = new_engine(embedder="hash")
    engine.index_project(engine.add(root, {"big.py": "\n".join(modules(60).values())}))
    eventually(lambda: len(model.batches) == 4)
    engine.close()
    model.free.set()
    assert finished(new_engine(embedder="hash"), "shop").computed == 1 + 60 + 60
    assert len(model.titles()) == 1 + 60 + 60 + len(model.batches[3][1])


def test_field_case_9_a_second_worktree_embeds_only_what_differs(model, new_engine, root, tmp_path):
    engine = new_engine(embedder="hash")
    finished(engine, engine.add(commit(write_files(root, modules(200)))))
    git(root, "worktree", "add", "-q", tmp_path / "second")
    model.batches.clear()
    second = engine.add(tmp_path / "second", {"m7.py": "def other(value):\n    return value\n"})
    assert finished(engine, second).computed == 3
    assert {title for _, title in model.titles()} == {"m7.py"}
    assert nearest(engine, second, "m7 other", "symbols")[0][0] == "m7.py"


def test_a_branch_switched_back_to_and_a_forced_index_embed_nothing_twice(shop, root):
    git(commit(root), "switch", "-qc", "feature")
    commit(write_files(root, {"mail.py": "def send_text(number):\n    sms.deliver(number)\n"}))
    computed = finished(shop, "shop").computed
    shop.services.projects.collect_garbage()
    git(root, "switch", "-q", "main")
    shop.index_project("shop", force=True)
    assert finished(shop, "shop").computed == computed


def test_unused_vectors_are_collected_after_the_grace_period(shop, root, monkeypatch):
    (root / "billing.py").unlink()
    finished(shop, "shop")
    shop.services.projects.collect_garbage()
    assert in_store(shop, "SELECT count(*) FROM vectors") == TEXTS_IN_SHOP
    monkeypatch.setattr(scheduler, "UNUSED_GRACE_SECONDS", 0)
    shop.services.projects.collect_garbage()
    assert in_store(shop, "SELECT count(*) FROM vectors") == 3
    assert shop.check_index("shop").ok


def test_other_dimensions_embed_afresh_and_never_mix(model, shop, new_engine):
    shop.close()
    model.free.clear()
    engine = new_engine(embedder="hash", dimensions=128)
    assert (vector_status(engine, "shop").state, ask(engine, "shop", "x").levels) == ("running", ())
    model.free.set()
    assert finished(engine, "shop").computed == 2 * TEXTS_IN_SHOP
    assert nearest(engine, "shop", "gateway debit")[0][:2] == ("billing.py", 1)


DAMAGE = {
    "deleted": lambda path: path.unlink(),
    "emptied": lambda path: path.write_bytes(b""),
    "cut short": lambda path: path.write_bytes(path.read_bytes()[:-700]),
    "overwritten": lambda path: path.write_bytes(b"\x7f" * path.stat().st_size),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_field_case_19_a_damaged_faiss_file_changes_no_answer_and_is_rebuilt(model, shop, new_engine, damage):
    expected = nearest(shop, "shop", "gateway debit")
    shop.close()
    whole = {path: path.read_bytes() for path in faiss_paths(shop)}
    for path in whole:
        DAMAGE[damage](path)
    engine = new_engine(embedder="hash")
    assert nearest(engine, "shop", "gateway debit") == expected
    eventually(lambda: {path: path.read_bytes() for path in faiss_paths(engine)} == whole)
    assert len(model.titles()) == TEXTS_IN_SHOP


@pytest.mark.parametrize("damage", ["deleted", "emptied", "overwritten"])
def test_a_damaged_vector_store_is_filled_again(shop, new_engine, damage):
    expected = nearest(shop, "shop", "gateway debit")
    shop.close()
    DAMAGE[damage](shop.settings.home / "vectors.sqlite3")
    engine = new_engine(embedder="hash")
    assert finished(engine, "shop").computed == 2 * TEXTS_IN_SHOP
    assert nearest(engine, "shop", "gateway debit") == expected


def test_a_store_deleted_under_a_running_daemon_is_filled_again(shop):
    (shop.settings.home / "vectors.sqlite3").unlink()
    assert finished(shop, "shop").computed == 2 * TEXTS_IN_SHOP
    assert in_store(shop, "SELECT count(*) FROM vectors") == TEXTS_IN_SHOP


def test_check_finds_lost_vectors_and_repair_embeds_only_those(shop):
    in_store(shop, "DELETE FROM vectors WHERE id = 1; UPDATE vectors SET vector = zeroblob(1024) WHERE id = 8")
    assert shop.check_index("shop").problems == ["2 vectors are missing from the store, or damaged"]
    assert shop.check_index("shop", repair=True).ok
    assert finished(shop, "shop").computed == TEXTS_IN_SHOP + 2
    assert shop.check_index("shop").ok


def test_a_search_that_misses_a_vector_has_it_computed_again(shop):
    in_store(shop, "DELETE FROM vectors WHERE id = 1")
    question = shop.services.projects.vectors.semantic.ask("card")
    with shop.call.open("shop") as snapshot:
        similarity = question.over_files(snapshot.index)
        assert similarity.levels == ("files",)
        assert similarity.nearest("files", 5) == [snapshot.index.paths["mail.py"].id]
    eventually(lambda: vector_status(shop, "shop").computed == TEXTS_IN_SHOP + 1)


def test_after_many_edits_search_equals_that_of_a_fresh_index(new_engine, root, tmp_path, monkeypatch):
    monkeypatch.setattr(project_vectors, "DRIFT_VECTORS", 8)
    engine = new_engine(embedder="hash")
    finished(engine, engine.add(root, modules(30)))
    for edited, word in ((3, "alpha"), (20, "beta"), (2, "gamma")):
        nearest(engine, "shop", "value")
        write_files(root, modules(edited, word))
        (root / f"m{edited + 5}.py").unlink()
        finished(engine, "shop")
    fresh = new_engine(home=tmp_path / "fresh", embedder="hash")
    finished(fresh, fresh.add(root))
    for level in ("files", "symbols", "bodies"):
        found, expected = (sorted(nearest(one, "shop", "beta gamma", level, 100)) for one in (engine, fresh))
        assert found == expected
        assert len(found) == 28


@pytest.mark.parametrize("is_old_faiss", [False, True])
def test_a_compressed_index_is_ranked_exactly_and_can_be_narrowed_to_files(new_engine, root, monkeypatch, is_old_faiss):
    if is_old_faiss:
        monkeypatch.setattr(faiss_files, "_compressed_takes_selector", lambda: False)
    monkeypatch.setattr(faiss_files, "LARGEST_EXACT_INDEX", 100)
    monkeypatch.setattr(faiss_files, "TRAINING_VECTORS", 640)
    engine = new_engine(embedder="hash", dimensions=128)
    files = {"many.py": "\n".join(modules(400).values()), "rare.py": "def unusual_walrus():\n    pass\n"}
    finished(engine, engine.add(root, files))
    eventually(lambda: len(faiss_paths(engine)) == 3 and max(p.stat().st_size for p in faiss_paths(engine)) < 50_000)
    assert nearest(engine, "shop", "unusual walrus")[0][0] == "rare.py"
    with engine.call.open("shop") as snapshot:
        rare = snapshot.index.paths["rare.py"].id
        [chunk] = snapshot.index.chunks_in(rare)
    assert ask(engine, "shop", "step value").nearest("bodies", 5, [rare]) == [chunk.id]


@pytest.mark.parametrize("part", ["FaissIndex.search", "FaissIndex.vectors", "find_file"])
def test_vectors_that_fail_leave_a_search_its_words(shop, monkeypatch, part):
    def fail(*_):
        raise RuntimeError

    eventually(lambda: len(list(shop.settings.home.rglob("*.*.*.*.faiss"))) == 3)
    monkeypatch.setattr(f"code_context.vectors.faiss_files.{part}", fail)
    answer = shop.search_code("shop", "refund an order")
    assert (answer.hits[0].path, answer.vector_level) == ("billing.py", "none")
    assert "vectors: not used. They failed with RuntimeError" in answer.render()
    assert "refund_order" in shop.get_context("shop", "refund an order").render()


def test_two_projects_alternating_never_cross(shop, root, tmp_path):
    other = shop.add(shutil.copytree(root, tmp_path / "other"), {"mail.py": "def feed_walrus():\n    pass\n"})
    finished(shop, other)
    first = [nearest(shop, project, "feed walrus") for project in ("shop", other)]
    assert first[0] != first[1]
    assert [nearest(shop, project, "feed walrus") for project in ("shop", other)] == first


def test_the_time_left_does_not_count_the_models_load():
    pace = scheduler._Pace()
    pace.add(1000, start=0, end=90)
    assert pace.seconds_for(10_000) is None
    pace.add(1000, start=90, end=91)
    assert pace.seconds_for(10_000) == 10
    pace.add(1000, start=5000, end=5090)
    assert pace.seconds_for(10_000) == 10
