import os
import shlex
import sys

import pytest

from code_context import limits
from code_context.errors import InvalidArgument, NotFound
from tests.support import commit, git, write_files

TAX = """import math


class Tax:
    def rate(self, region):
        return RATES[region]

    def due(self, amount):
        return amount * self.rate("EU")


def rounded(amount):
    cents = math.floor(amount * 100)
    return cents / 100
"""
ROUNDED = TAX[TAX.index("def rounded") :]


@pytest.fixture
def shop(engine, root):
    return engine.add(commit(write_files(root, {"tax.py": TAX, "cart.py": "def total(items):\n    return 0\n"})))


def symbols(changes):
    return {(file.path, it.change, it.qualified_name) for file in changes.files for it in file.symbols}


def statuses(changes):
    return {file.path: (file.status, file.state) for file in changes.files}


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("RATES[region]", "RATES.get(region)", {("body", "Tax.rate")}),
        ("rate(self, region)", "rate(self, region, day)", {("signature", "Tax.rate")}),
        ("class Tax:", "class Tax(Rule):", {("signature", "Tax")}),
        ("    def due", "    @cached\n    def due", {("body", "Tax.due")}),
        ("def rounded", "def floored", {("renamed", "floored")}),
        ("class Tax", "class Levy", {("renamed", "Levy")}),
        (ROUNDED, "def free():\n    return 0\n", {("removed", "rounded"), ("added", "free")}),
        ("import math\n", "import math\n" + "\n" * 20, set()),
        ("\n", "\r\n", set()),
    ],
)
def test_an_edit_is_reported_by_symbol(engine, root, shop, old, new, expected):
    write_files(root, {"tax.py": TAX.replace(old, new)})
    assert symbols(engine.get_changes(shop)) == {("tax.py", *each) for each in expected}


def test_a_changed_symbol_shows_both_signatures_and_can_be_fetched(engine, root, shop):
    assert engine.get_changes(shop).render().startswith("No changes since HEAD")
    write_files(root, {"tax.py": TAX.replace("rounded(amount)", "rounded(amount, places)")})
    changes = engine.get_changes(shop)
    assert "- def rounded(amount)\n    + def rounded(amount, places)" in changes.render()
    assert (changes.files[0].lines_added, changes.files[0].lines_removed) == (1, 1)
    assert "places" in engine.get_chunk(changes.files[0].symbols[0].chunk_id).text


def test_the_working_tree_status_is_given(engine, root, shop):
    write_files(root, {"tax.py": TAX + "A = 1\n", "staged.py": "B = 1\n", "logo.png": b"\0"})
    git(root, "add", "tax.py", "staged.py")
    write_files(root, {"tax.py": TAX + "A = 2\n", "new/é x.py": "C = 1\n"})
    (root / "cart.py").unlink()
    assert statuses(engine.get_changes(shop)) == {
        "tax.py": ("modified", "partly staged"),
        "staged.py": ("added", "staged"),
        "new/é x.py": ("added", "untracked"),
        "logo.png": ("added", "untracked"),
        "cart.py": ("deleted", "unstaged"),
    }
    assert list(statuses(engine.get_changes(shop, path="new"))) == ["new/é x.py"]


@pytest.mark.parametrize("step", ["unstaged", "staged", "committed"])
def test_a_renamed_file_shows_only_its_edit(engine, root, shop, step):
    (root / "tax.py").unlink()
    write_files(root, {"billing/levy.py": TAX.replace("/ 100", "/ 100.0")})
    if step != "unstaged":
        git(root, "add", "-A") if step == "staged" else commit(root)
    changes = engine.get_changes(shop, "HEAD~1" if step == "committed" else "HEAD")
    assert [(it.path, it.status, it.old_path) for it in changes.files] == [("billing/levy.py", "renamed", "tax.py")]
    assert symbols(changes) == {("billing/levy.py", "body", "rounded")}


def test_a_function_is_followed_into_another_file(engine, root, shop):
    write_files(root, {"tax.py": TAX.replace(ROUNDED, ""), "money.py": ROUNDED})
    changes = engine.get_changes(shop)
    assert symbols(changes) == {("money.py", "moved", "rounded")}
    assert "(from tax.py)" in changes.render()


def test_since_takes_a_branch_or_the_fork_point_and_forgets_what_was_undone(engine, root, shop):
    git(root, "branch", "topic")
    commit(write_files(root, {"theirs.py": "A = 1\n"}))
    git(root, "checkout", "-q", "topic")
    commit(write_files(root, {"mine.py": "B = 1\n", "tax.py": TAX + "C = 1\n"}))
    write_files(root, {"tax.py": TAX})
    assert set(statuses(engine.get_changes(shop, "main"))) == {"mine.py", "theirs.py"}
    assert set(statuses(engine.get_changes(shop, "main..."))) == {"mine.py"}


def test_a_checkpoint_wins_over_a_ref_and_needs_no_git(engine, root, shop, tmp_path):
    write_files(root, {"cart.py": "def total(items):\n    return 1\n"})
    engine.create_checkpoint(shop, "main")
    write_files(root, {"tax.py": TAX.replace("/ 100", "/ 10")})
    assert symbols(engine.get_changes(shop, "main")) == {("tax.py", "body", "rounded")}

    plain = engine.add(tmp_path / "plain", {"a.py": "A = 1\n", "b.py": "B = 1\n"})
    with pytest.raises(NotFound, match=r"not kept in git.*create_checkpoint"):
        engine.get_changes(plain)
    engine.create_checkpoint(plain, "start")
    write_files(tmp_path / "plain", {"a.py": "A = 2\n", ".gitignore": "b.py\n"})
    assert set(statuses(engine.get_changes(plain, "start"))) == {"a.py", ".gitignore"}


def test_before_the_first_commit_everything_is_added(engine, root):
    git(root, "init", "-q")
    changes = engine.get_changes(engine.add(root, {"tax.py": TAX}))
    assert symbols(changes) == {("tax.py", "added", "Tax"), ("tax.py", "added", "rounded")}
    assert "no commits yet" in changes.render()


def test_a_change_inside_a_submodule_is_the_parents(engine, root, shop, tmp_path):
    git(root, "submodule", "add", "-q", commit(write_files(tmp_path / "library", {"tax.py": TAX})), "library")
    commit(root)
    write_files(root, {"library/tax.py": TAX.replace("/ 100", "/ 10")})
    assert symbols(engine.get_changes(shop)) == {("library/tax.py", "body", "rounded")}
    assert [it.change for it in engine.search_history(shop, symbol="library/tax.py:rounded").commits] == ["added"]


@pytest.mark.parametrize("since", ["nowhere", "HEAD:tax.py", "^main", "main..main", "a\0b", "--all", "x" * 4000])
def test_what_is_no_commit_is_refused(engine, shop, since):
    with pytest.raises((NotFound, InvalidArgument)):
        engine.get_changes(shop, since)


def test_a_large_diff_is_paged_within_the_budget_and_says_what_it_did_not_compare(engine, root, monkeypatch):
    def module(value):
        return "".join(f"def f{number}():\n    return {value}\n" for number in range(120))

    shop = engine.add(commit(write_files(root, {"a.py": module(1), "b.py": module(1)})))
    write_files(root, {"a.py": module(2), "b.py": module(2)})
    monkeypatch.setattr(limits, "COMPARED_FILES", 1)
    pages = [engine.get_changes(shop, token_budget=500)]
    while pages[-1].next_cursor:
        pages.append(engine.get_changes(shop, token_budget=500, cursor=pages[-1].next_cursor))
    assert not any("[cut" in page.render() for page in pages)
    names = [it.qualified_name for page in pages for file in page.files for it in file.symbols]
    assert names == [f"f{number}" for number in range(120)]
    assert "b.py  modified, unstaged, not compared" in pages[-1].render()


def test_a_file_outside_a_sparse_checkout_is_not_deleted(engine, root, shop):
    commit(write_files(root, {"web/edited.py": "A = 1\n", "web/gone.py": "B = 1\n", "web/same.py": "C = 1\n"}))
    (root / "web/gone.py").unlink()
    commit(write_files(root, {"web/edited.py": "A = 2\n", "web/new.py": "D = 1\n"}))
    git(root, "sparse-checkout", "set", "api")
    assert engine.get_changes(shop).files == []
    changes = engine.get_changes(shop, "HEAD~1")
    assert {it.path: it.status for it in changes.files} == {
        "web/edited.py": "modified",
        "web/gone.py": "deleted",
        "web/new.py": "added",
    }
    assert symbols(changes) == {("web/gone.py", "removed", "B")}


@pytest.mark.parametrize("is_pointer", [True, False])
def test_a_touched_file_behind_a_filter_is_no_change(engine, root, shop, is_pointer):
    pointing = (
        "import hashlib, sys; data = sys.stdin.buffer.read(); print('version https://git-lfs.github.com/spec/v1'); "
        "print('oid sha256:' + hashlib.sha256(data).hexdigest()); print('size', len(data))"
    )
    git(root, "config", "filter.x.clean", shlex.join([sys.executable, "-c", pointing]) if is_pointer else "tr a-z A-Z")
    files = dict.fromkeys(("data/touched.py", "data/grown.py", "data/same size.py", "data/staged.py"), "rate = one\n")
    commit(write_files(root, files | {".gitattributes": "data/* filter=x\n"}))
    git(write_files(root, {"data/staged.py": "rate = two\n"}), "add", "data")
    write_files(root, {"data/grown.py": "rate = three\n", "data/same size.py": "rate = two\n"})
    for path in files:
        os.utime(root / path, (1, 1))
    changes = engine.get_changes(shop)
    expected = {"data/grown.py": ("modified", "unstaged"), "data/staged.py": ("modified", "staged")}
    if is_pointer:
        assert (statuses(changes), changes.undecided) == (
            expected | {"data/same size.py": ("modified", "unstaged")},
            [],
        )
    else:
        assert (statuses(changes), changes.undecided) == (expected, ["data/same size.py", "data/touched.py"])
        assert "only git's filter can tell" in changes.render()
    assert symbols(changes) == set()


def test_the_version_that_an_edit_replaced_is_not_parsed_again(new_engine, root, monkeypatch):
    source = "class Cart:\n    def add(self, item): ...\n\n    def size(self):\n        return 0\n"
    engine = new_engine()
    engine.index_project(project := engine.add(commit(write_files(root, {"cart.py": source}))))
    write_files(root, {"cart.py": source.replace("item)", "item, count)")})
    parsed = []
    monkeypatch.setattr(engine.services.projects.parsers, "outline", lambda texts: parsed.extend(texts) or [])
    [file] = engine.get_changes(project).files
    assert ([(it.change, it.qualified_name) for it in file.symbols], parsed) == ([("signature", "Cart.add")], [])
