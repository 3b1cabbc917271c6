"""No byte but the name's changes, and no failure loses one."""

import codecs
import secrets
import stat

import pytest

from code_context.errors import Conflict, Untrusted
from code_context.workspace import project_files, renames
from code_context.workspace.consents import consenting
from tests.renames.checking import contents, git_apply, trust
from tests.support import commit, write_files
from tests.systems import posix_only

FILES = {"a.py": b"def rate(): ...\n", "b.py": b"from a import rate\n", "c.py": b"import a\na.rate()\n"}
RENAMED = {path: data.replace(b"rate", b"levy") for path, data in FILES.items()}
GERMAN = "def NAME(): ...\n\n# Größe und Gewicht für die Prüfung\nprint('größer', NAME(), NAME())\nx = 1\n"
JAPANESE = "def NAME(): ...\n# これは税率を計算するための関数です。\nprint('表示する金額です', NAME())\n"
SAVED = {
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "mixed line ends": lambda text: text.replace("\n", "\r\n", 2).encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "no last line end": lambda text: text.removesuffix("\nx = 1\n").encode(),
    "BOM": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16, big-endian": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "cp1252": lambda text: text.encode("cp1252"),
    "cp932": lambda text: text.encode("cp932"),
}


@pytest.fixture
def project(engine, root):
    project = engine.add(root, FILES)
    trust(engine, root)
    return project


@pytest.mark.parametrize("form", SAVED)
def test_a_file_stays_as_it_was_saved(engine, root, form):
    text = JAPANESE if form == "cp932" else GERMAN
    before, after = ({"a b.py": SAVED[form](text.replace("NAME", name))} for name in ("rate", "levied"))
    project = engine.add(root, before)
    trust(engine, root)
    git_apply(root, engine.plan_rename(project, "rate", "levied").patch)
    assert contents(root) == after
    engine.apply_rename(project, "levied", "rate")
    assert contents(root) == before


@pytest.mark.parametrize("pairs", [b"{ rate: rate }", b"{ rate }", b"{ a, b,\nrate: rate }", b"{ a: a, b: b,\nrate }"])
def test_renaming_back_writes_a_pair_as_it_was(engine, root, pairs):
    files = {"a.js": b"function rate() {}\nlog(%b)\n" % pairs}
    project = engine.add(root, files)
    trust(engine, root)
    engine.apply_rename(project, "a.js:1:rate", "levy")
    assert b"rate: levy" in contents(root)["a.js"]
    engine.apply_rename(project, "levy", "rate")
    assert contents(root) == files


@pytest.mark.parametrize("gap", ["", "x = 1\n"])
def test_a_patch_shows_no_secret_beside_an_edit(engine, root, gap):
    secret = secrets.token_hex(16)
    text = f'PASSWORD = "{secret}"\nRATE = 1\n{gap}API_TOKEN = "{secret}"\n'
    plan = engine.plan_rename(engine.add(root, {"a.py": text}), "RATE", "LEVY")
    assert secret not in plan.model_dump_json() and ("+LEVY" in plan.patch) == bool(gap)
    git_apply(root, plan.patch)
    assert contents(root) == {"a.py": text.replace("RATE", "LEVY").encode()}


def test_a_patch_applies_in_a_project_below_the_top_of_its_repository(engine, root):
    files = {"Order.java": "public class Order {}\n", "Shop.java": "class Shop { Order order; }\n"}
    inner = write_files(root / "inner", files)
    commit(root)
    git_apply(inner, engine.plan_rename(engine.add(inner), "Order", "Sale", ["file"]).patch)
    assert contents(inner) == {"Sale.java": b"public class Sale {}\n", "Shop.java": b"class Shop { Sale order; }\n"}


def test_it_needs_trust_or_consent_to_that_very_plan(engine, root):
    project = engine.add(root, FILES)
    plan_id = engine.plan_rename(project, "rate", "levy").plan_id
    for given in (None, plan_id):
        with pytest.raises(Untrusted):
            engine.apply_rename(project, "rate", "levy", plan_id=given)
    with consenting(engine.settings.home, plan_id), pytest.raises(Conflict):
        engine.apply_rename(project, "rate", "other", plan_id=plan_id)
    assert contents(root) == FILES
    with consenting(engine.settings.home, plan_id):
        engine.apply_rename(project, "rate", "levy", plan_id=plan_id)
    assert contents(root) == RENAMED


def test_it_lists_what_is_left_and_can_be_undone(engine, root):
    files = {"Order.java": b"// An Order.\npublic class Order {}\n"}
    project = engine.add(root, files)
    trust(engine, root)
    done = engine.apply_rename(project, "Order", "Sale", ["file"])
    assert contents(root) == {"Sale.java": b"// An Order.\npublic class Sale {}\n"}
    assert "still holding the old name\n  comment Sale.java 1" in done.render()
    engine.restore_checkpoint(project, done.undo, delete_added=True)
    assert contents(root) == files


@posix_only
def test_a_file_keeps_its_mode(engine, root, project):
    (root / "a.py").chmod(0o750)
    engine.apply_rename(project, "rate", "levy")
    assert stat.S_IMODE((root / "a.py").stat().st_mode) == 0o750


def test_a_conflict_writes_nothing(engine, root, project):
    with pytest.raises(Conflict, match="reserved"):
        engine.apply_rename(project, "rate", "class")
    assert contents(root) == FILES


def test_a_change_since_the_plan_is_refused(engine, root, project):
    plan_id = engine.plan_rename(project, "rate", "levy").plan_id
    write_files(root, edited := {"c.py": FILES["c.py"] + b"x = 1\n"})
    with pytest.raises(Conflict, match="has changed"):
        engine.apply_rename(project, "rate", "levy", plan_id=plan_id)
    assert contents(root) == FILES | edited


def test_a_change_while_it_writes_is_kept_and_the_rest_rolled_back(engine, root, project, monkeypatch):
    head_of, edited = renames.head_of, {"c.py": b"# Saved by an editor just now.\n"}
    monkeypatch.setattr(renames, "head_of", lambda it: head_of(write_files(it, edited)))
    with pytest.raises(Conflict, match=r"c\.py cannot be written.*put back"):
        engine.apply_rename(project, "rate", "levy")
    assert contents(root) == FILES | edited


def test_a_crash_part_way_can_be_undone(engine, root, project, monkeypatch):
    write = project_files.write

    def crashing(root, path, *rest):
        if path == "b.py":
            raise SystemExit
        write(root, path, *rest)

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(project_files, "write", crashing)
        engine.apply_rename(project, "rate", "levy")
    assert contents(root) == FILES | {"a.py": RENAMED["a.py"]}
    engine.restore_checkpoint(project, engine.list_checkpoints(project).checkpoints[0].name)
    assert contents(root) == FILES
