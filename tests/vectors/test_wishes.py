"""By default the model's time goes to source files' symbols, and to what is asked about or edited."""

import functools
from types import SimpleNamespace

import numpy as np
import psutil
import pytest

from code_context.platform.power import on_battery
from code_context.search import nearness
from code_context.settings import Settings
from code_context.vectors import scheduler, wishes
from code_context.vectors.estimates import EstimatedBodies
from code_context.vectors.nearest import StoredVectors
from code_context.vectors.store import VectorStore
from code_context.vectors.vector_links import VectorLinks
from tests.support import eventually, write_files
from tests.vector_support import ask, finished, vector_status

FILES, SYMBOLS, BODIES = 128, 56, 384
SHOP = {
    "billing.py": "def charge_card(amount):\n    debit(amount)\n\n\ndef refund_order(order):\n    credit(order)\n",
    "mail.py": "def send_receipt(address):\n    smtp.deliver(address)\n",
    "tests/test_walrus.py": "def test_walrus_is_fed():\n    assert feed(walrus)\n",
    "vendor/zip.py": "def inflate(data):\n    pass\n",
}
STEPS = {"steps.py": "\n".join(f"def step_{n}(value):\n    return scale(value, unit{n * 7 % 60})\n" for n in range(60))}


def granted(engine):
    """Wait until no wish is left, and return how many texts have been embedded."""
    finished(engine, "shop")
    eventually(lambda: vector_status(engine, "shop").detail is None)
    return vector_status(engine, "shop").computed


def bodies(model):
    return [passage.title for max_tokens, batch in model.batches for passage in batch if max_tokens == BODIES]


@pytest.fixture
def new_engine(new_engine):
    return functools.partial(new_engine, embed_level=Settings.model_fields["embed_level"].default)


@pytest.fixture
def shop(model, new_engine, root):
    engine = new_engine(embedder="hash")
    engine.add(root, SHOP)
    granted(engine)
    return engine


def test_bulk_work_leaves_out_bodies_tests_and_vendored_code(model, shop):
    assert model.titles() == [
        *[(FILES, "billing.py"), (FILES, "mail.py")],
        *[(SYMBOLS, "billing.py"), (SYMBOLS, "billing.py"), (SYMBOLS, "mail.py")],
    ]
    status, answer = vector_status(shop, "shop"), shop.search_code("shop", "mail the receipt")
    assert (status.state, status.level, answer.vector_note) == ("complete", "symbols", "vectors: symbols")


@pytest.mark.parametrize("tool", ["search_code", "get_context"])
def test_the_best_hit_gets_its_body_once_and_the_answer_does_not_wait(model, shop, monkeypatch, tool):
    monkeypatch.setattr(wishes, "WISHED_HITS", 1)
    before = granted(shop)
    model.free.clear()
    assert "refund_order" in getattr(shop, tool)("shop", "refund an order").render()
    assert vector_status(shop, "shop").detail == scheduler.WISHED
    model.free.set()
    granted(shop)
    getattr(shop, tool)("shop", "refund an order")
    assert (granted(shop), bodies(model)) == (before + 1, ["billing.py refund_order"])


def test_a_test_gets_its_vectors_when_it_is_asked_for(model, shop, monkeypatch):
    monkeypatch.setattr(wishes, "WISHED_HITS", 1)
    model.batches.clear()
    shop.search_code("shop", "tests that the walrus is fed")
    granted(shop)
    assert model.titles() == [(level, "tests/test_walrus.py") for level in (FILES, SYMBOLS, BODIES)]


def test_tests_without_vectors_neither_sink_nor_weaken_the_vectors_of_source(new_engine, root, tmp_path, monkeypatch):
    monkeypatch.setattr(nearness, "NEAREST", 40)
    tests = {f"tests/test_{n}.py": "def test_step_14(value):\n    scale(value)\n" for n in range(30)}
    hits = []
    for name, files in (("alone", STEPS), ("tested", STEPS | tests)):
        engine = new_engine(tmp_path / name, embedder="hash")
        finished(engine, engine.add(root, files))
        hits.append(
            engine.search_code("shop", "scale the value of step 14", explain=True, limit=60, token_budget=20000).hits
        )
    alone, tested = ({hit.symbol: hit.signals.get("symbols vector", 0) for hit in some} for some in hits)
    assert tested["step_14"] == alone["step_14"] > tested["test_step_14"] > 0


def test_an_edited_file_gets_its_bodies_but_the_files_of_a_checkout_do_not(model, shop, root):
    write_files(root, {"mail.py": "def send_text(number):\n    sms.deliver(number)\n"})
    granted(shop)
    assert bodies(model) == ["mail.py send_text"]
    write_files(root, {f"m{n}.py": f"def step_{n}():\n    pass\n" for n in range(wishes.MOST_EDITED_FILES + 1)})
    granted(shop)
    assert bodies(model) == ["mail.py send_text"]


def test_a_hit_goes_ahead_of_bulk_work(model, new_engine, root, monkeypatch):
    monkeypatch.setattr(wishes, "WISHED_HITS", 1)
    engine = new_engine(embedder="hash", embed_level="bodies")
    model.free.clear()
    engine.index_project(engine.add(root, SHOP))
    eventually(lambda: model.batches)
    engine.search_code("shop", "mail the receipt")
    model.free.set()
    assert finished(engine, "shop").level == "bodies"
    assert model.titles()[4:7] == [(SYMBOLS, "mail.py"), (BODIES, "mail.py"), (SYMBOLS, "billing.py")]


def test_changing_the_level_loses_no_vector_and_computes_none_twice(model, shop, new_engine, monkeypatch):
    shop.search_code("shop", "refund an order")
    granted(shop)
    shop.close()
    whole = new_engine(embedder="hash", embed_level="bodies")
    assert granted(whole) == 4 + 4 + 4
    whole.close()
    sparing = new_engine(embedder="hash")
    granted(sparing)
    monkeypatch.setattr(scheduler, "UNUSED_GRACE_SECONDS", 0)
    sparing.services.projects.collect_garbage()
    sparing.close()
    assert granted(new_engine(embedder="hash", embed_level="bodies")) == len(model.titles()) == 4 + 4 + 4


def test_later_pages_follow_the_first_though_its_hits_have_gained_vectors(new_engine, root, monkeypatch):
    monkeypatch.setattr(wishes, "WISHED_HITS", 40)
    engine = new_engine(embedder="hash")
    finished(engine, engine.add(root, STEPS))
    query = "scale the value of a step by unit 14"
    cursor = engine.search_code("shop", query, limit=5).next_cursor
    granted(engine)
    later = engine.search_code("shop", query, limit=5, cursor=cursor).hits
    anew = engine.search_code("shop", query).hits
    assert len(later) == 5
    assert [hit.score for hit in later] != [hit.score for hit in anew[5:]]


def test_chunks_without_a_body_vector_are_among_the_nearest_as_often_as_those_with_one(tmp_path):
    random, ids = np.random.default_rng(1), np.arange(2000)
    of_symbols = random.normal(0.5, 0.08, len(ids))
    of_bodies = 0.3 + 0.6 * of_symbols + random.normal(0, 0.04, len(ids))
    cosines = np.concatenate([of_symbols, of_bodies])
    store = VectorStore(tmp_path, 2)
    store.add(list(range(len(cosines))), np.stack([cosines, np.sqrt(1 - cosines**2)], axis=1))
    has_body, query = random.random(len(ids)) < 0.3, np.array([1, 0], np.float32)
    estimated = EstimatedBodies(
        StoredVectors(VectorLinks(ids[has_body], ids[has_body] + len(ids)), store, pytest.fail),
        StoredVectors(VectorLinks(ids, ids), store, pytest.fail),
        query,
    )
    errors = estimated.cosines(query, ids) - of_bodies
    assert errors[has_body] == pytest.approx(0, abs=1e-6)
    assert errors[~has_body].mean() == pytest.approx(0, abs=0.01)
    assert has_body[estimated.nearest(query, 200)].mean() == pytest.approx(0.3, abs=0.06)
    store.close()


@pytest.fixture
def battery(monkeypatch):
    state = SimpleNamespace(power_plugged=False)
    monkeypatch.setattr(psutil, "sensors_battery", lambda: state)
    monkeypatch.setattr(scheduler, "BATTERY_CHECK_SECONDS", 0.05)
    monkeypatch.setattr(scheduler, "_computes_here", lambda _: True)
    return state


def test_on_battery_only_wishes_are_met_and_bulk_work_resumes_by_itself(model, battery, new_engine, root, monkeypatch):
    monkeypatch.setattr(wishes, "WISHED_HITS", 1)
    engine = new_engine(embedder="hash")
    engine.index_project(engine.add(root, SHOP))
    eventually(lambda: "running, level none, 0% (paused on battery" in engine.get_index_status("shop").render())
    engine.search_code("shop", "mail the receipt")
    eventually(lambda: vector_status(engine, "shop").computed == 3)
    assert {title for _, title in model.titles()} == {"mail.py"}
    assert "paused on battery" in ask(engine, "shop", "x").note
    battery.power_plugged = True
    eventually(lambda: len(model.titles()) == 6)


def test_a_setting_keeps_bulk_work_going_on_battery(battery, new_engine, root):
    engine = new_engine(embedder="hash", embed_on_battery=True)
    assert finished(engine, engine.add(root, SHOP)).level == "symbols"


def test_the_battery_of_a_mouse_is_not_the_machines(battery, tmp_path):
    write_files(tmp_path, {"hidpp_battery_0/scope": "Device\n"})
    assert not on_battery(tmp_path)
    write_files(tmp_path, {"BAT0/status": "Discharging\n"})
    assert on_battery(tmp_path)
    battery.power_plugged = None
    assert not on_battery(tmp_path)
