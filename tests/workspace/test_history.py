import pytest

from code_context import limits
from code_context.errors import Ambiguous, NotFound
from code_context.sources.git import GitTimedOut
from code_context.workspace import log
from tests.support import commit, git, write_files

TAX = """TIMEOUT = 5


def rate(region):
    base = RATES[region]
    return base


def due(amount):
    cents = amount * 100
    return cents
"""


def edit(root, path, old, new, message, **others):
    text = (root / path).read_text()
    assert old in text
    commit(write_files(root, {path: text.replace(old, new), **others}), message)


def subjects(history):
    return [it.subject for it in history.commits]


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    root = tmp_path_factory.mktemp("history").resolve() / "shop"
    commit(write_files(root, {"tax.py": TAX, "checks": "0", "README": "0"}), "Start")
    edit(root, "tax.py", "= 5", "= 10", "Wait longer\n\nThe bank retries slowly.", checks="1")
    edit(root, "tax.py", "RATES[region]", "RATES.get(region)", "Allow unknown regions", checks="2", README="1")
    edit(root, "tax.py", "* 100", "* 1000", "Count in mills")
    git(root, "mv", "tax.py", "levy.py")
    commit(root, "Rename the module")
    edit(root, "levy.py", "rate(region)", "rate(region, day)", "Date the rates", checks="3")
    commit(write_files(root, {"README": "2"}), "Explain the timeout")
    return root


@pytest.fixture(scope="module")
def shop(engine, repository):
    return engine.add(repository)


def test_without_a_question_the_latest_commits_are_paged(engine, shop):
    first = engine.search_history(shop, limit=2)
    assert (subjects(first), first.omitted, first.history) == (["Explain the timeout", "Date the rates"], 5, "complete")
    assert subjects(engine.search_history(shop, cursor=first.next_cursor))[0] == "Rename the module"


@pytest.mark.parametrize(
    ("query", "mode", "expected"),
    [
        ("UNKNOWN allow", "auto", ["Allow unknown regions"]),
        ("retry", "auto", ["Wait longer"]),
        ("timeout", "auto", ["Explain the timeout", "Wait longer", "Start"]),
        ("timeout", "message", ["Explain the timeout"]),
        ("timeout", "text", ["Wait longer", "Start"]),
        ("RATES[region]", "auto", ["Allow unknown regions", "Start"]),
        ("amount * 1000", "auto", ["Count in mills"]),
        (".*", "auto", []),
        ("( \\ [ {1 ' \" $(x)", "auto", []),
    ],
)
def test_commits_are_found_by_message_and_by_changed_text(engine, shop, query, mode, expected):
    found = engine.search_history(shop, query, mode=mode)
    assert (subjects(found), found.not_searched) == (expected, [])


def test_a_match_shows_the_reason_and_the_changed_lines(engine, shop):
    text = engine.search_history(shop, "TIMEOUT =").render()
    assert "Wait longer\n  The bank retries slowly.\n  tax.py - TIMEOUT = 5\n  tax.py + TIMEOUT = 10" in text


def test_a_symbol_has_only_the_commits_that_touched_it(engine, shop):
    assert [(it.subject, it.change, it.was) for it in engine.search_history(shop, symbol="rate").commits] == [
        ("Date the rates", "signature", "def rate(region)"),
        ("Rename the module", "moved", "in tax.py"),
        ("Allow unknown regions", "body", None),
        ("Start", "added", None),
    ]
    assert subjects(engine.search_history(shop, "unknown", "rate")) == ["Allow unknown regions"]
    assert subjects(engine.search_history(shop, "mills", "rate")) == []


def test_a_file_is_followed_through_its_rename_and_has_companions(engine, shop):
    found = engine.search_history(shop, path="./levy.py")
    assert (len(found.commits), subjects(found)[-1]) == (6, "Start")
    assert [(it.path, it.commits, it.of) for it in found.changes_with] == [("checks", 4, 6), ("README", 2, 6)]
    assert subjects(engine.search_history(shop, "timeout", path="levy.py")) == ["Wait longer", "Start"]
    assert subjects(engine.search_history(shop, path="tax.py"))[0] == "Rename the module"


def test_a_symbol_is_followed_through_a_new_name_a_move_and_a_lost_last_line(engine, root):
    due = TAX[TAX.index("def due") :]
    commit(write_files(root, {"tax.py": TAX + "    print(cents)\n"}), "Start")
    edit(root, "tax.py", "    print(cents)\n", "", "Shorten")
    edit(root, "tax.py", "= 5", "= 6", "Unrelated")
    edit(root, "tax.py", due, "", "Move", **{"money.py": due})
    edit(root, "money.py", "def due", "def owed", "Rename")
    shop = engine.add(root)
    found = engine.search_history(shop, symbol="owed")
    assert [(it.subject, it.change) for it in found.commits] == [
        ("Rename", "renamed"),
        ("Move", "moved"),
        ("Shorten", "body"),
        ("Start", "added"),
    ]
    write_files(root, {"other.py": "def owed(): ...\n"})
    with pytest.raises(Ambiguous, match=r"other\.py:1:owed"):
        engine.search_history(shop, symbol="owed")
    assert subjects(engine.search_history(shop, symbol="owed", path="other.py")) == []


def test_a_folder_without_git_and_an_empty_repository_say_so(engine, root):
    shop = engine.add(root, {"tax.py": TAX})
    assert "not kept in git" in engine.search_history(shop, "rate").render()
    git(root, "init", "-q")
    assert "no commits yet" in engine.search_history(shop, symbol="rate").render()


def test_a_shallow_clone_says_so_and_blames_nothing_on_its_edge(engine, repository, tmp_path):
    git(tmp_path, "clone", "-q", "--depth=3", repository.as_uri(), "shallow")
    found = engine.search_history(str(tmp_path / "shallow"), symbol="rate")
    assert (found.history, subjects(found)) == ("shallow", ["Date the rates"])
    assert "git fetch --unshallow" in found.render()


def test_a_partial_clone_fetches_nothing_and_says_what_it_lacks(engine, repository, tmp_path):
    git(repository, "config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "-q", "--filter=blob:none", repository.as_uri(), "partial")
    clone = tmp_path / "partial"
    packs = sorted((clone / ".git/objects/pack").iterdir())
    found = engine.search_history(str(clone), "timeout")
    assert subjects(found) == ["Explain the timeout"]
    assert "partial clone" in found.render()
    assert engine.search_history(str(clone), symbol="rate").not_searched
    assert any(it.not_compared for it in engine.get_changes(str(clone), "HEAD~2").files)
    assert sorted((clone / ".git/objects/pack").iterdir()) == packs


def test_a_search_that_is_cut_short_keeps_what_it_found_and_says_so(engine, shop, monkeypatch):
    def cut_short(folder, command, *arguments, timeout):
        assert timeout <= limits.HISTORY_SECONDS
        output = real_git(folder, command, *arguments)
        raise GitTimedOut(command, timeout, output[: output.index(b"Rename the") + 3])

    real_git = log.git
    with monkeypatch.context() as patch:
        patch.setattr(log, "git", cut_short)
        found = engine.search_history(shop)
    assert subjects(found) == ["Explain the timeout", "Date the rates"]
    assert "lack of time" in found.render()
    monkeypatch.setattr(limits, "HISTORY_COMMITS", 3)
    assert "older than the newest 3" in engine.search_history(shop).render()
    monkeypatch.setattr(limits, "HISTORY_SECONDS", 0)
    assert "lack of time" in engine.search_history(shop, symbol="rate").render()


def test_a_merge_is_found_by_its_message(engine, root):
    commit(write_files(root, {"a.py": "A = 1\n"}))
    git(root, "checkout", "-q", "-b", "topic")
    commit(write_files(root, {"a.py": "A = 2\n"}), "Work")
    git(root, "checkout", "-q", "main")
    git(root, "merge", "-q", "--no-ff", "-m", ":tada: Merge pull request 77", "topic")
    assert subjects(engine.search_history(str(root), "request 77")) == [":tada: Merge pull request 77"]
    assert subjects(engine.search_history(str(root), symbol="A")) == ["Work", "Change"]


def test_a_path_too_long_for_the_file_system_has_no_history(engine, root):
    commit(write_files(root, {"tax.py": "RATE = 1\n"}))
    with pytest.raises(NotFound, match="Nothing is indexed"):
        engine.search_history(str(root), path="x" * 300)
