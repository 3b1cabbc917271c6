"""Names that differ in case alone, or in how an accent is encoded."""

import unicodedata
from pathlib import Path

import pytest

from code_context.errors import InvalidArgument
from code_context.platform.spelling import Speller
from tests.support import commit, git, write_files
from tests.systems import needs_folded_case

COMPOSED = "café/résumé.py"
DECOMPOSED = unicodedata.normalize("NFD", COMPOSED)


def paths_of(engine, project, name="serve", **arguments):
    return [it.path for it in engine.search_text(project, name, **arguments).hits]


def changes_of(engine, project, *since):
    return {it.path: it.status for it in engine.get_changes(project, *since).files}


@pytest.mark.parametrize(("saved", "typed"), [(DECOMPOSED, COMPOSED), (COMPOSED, DECOMPOSED)], ids=["nfd", "nfc"])
def test_either_encoding_of_an_accent_finds_the_file(engine, root, saved, typed):
    shop = engine.add(root / saved.split("/")[0], {saved: "def serve(): ...\n"})
    assert engine.register_project(str(root / typed.split("/")[0])).project_id == shop
    for path in (typed, typed.split("/")[0], f"**/{typed.split('/')[1][:4]}*"):
        assert paths_of(engine, shop, path=path) == [saved]
    assert engine.get_chunk(f"{shop}:{typed}:1-1").path == saved


def test_a_project_that_was_registered_in_another_spelling_keeps_its_id(new_engine, root):
    engine, (typed, saved) = new_engine(), (root / it.split("/")[0] for it in (COMPOSED, DECOMPOSED))
    shop = engine.add(typed, {"a.py": "def serve(): ...\n"})
    typed.rename(root / "moved").rename(saved)
    engine.services.projects.resume()
    assert [(it.project_id, it.path) for it in engine.list_projects().projects] == [(shop, str(saved))]
    assert paths_of(engine, shop, path=str(saved / "a.py")) == ["a.py"]


@pytest.mark.parametrize("rules", [{".gitignore": COMPOSED}, {".code-context.toml": f'exclude = ["{COMPOSED}"]'}])
def test_a_rule_holds_for_either_encoding(engine, root, rules):
    assert paths_of(engine, engine.add(root, {DECOMPOSED: "def serve(): ...\n", **rules})) == []


def test_rules_and_tracked_names_go_by_core_ignorecase(engine, root):
    commit(write_files(root, {"gen/kept.py": "def serve(): ...\n"}))
    (root / "gen").rename(root / "moved").rename(root / "Gen")
    git(root, "config", "core.ignoreCase", "false")
    shop = engine.add(root, {".gitignore": "build/\ngen/\n", "Build/out.py": "def serve(): ...\n"})
    assert sorted(paths_of(engine, shop)) == ["Build/out.py", "Gen/kept.py"]
    git(root, "config", "core.ignoreCase", "true")
    assert paths_of(engine, shop) == ["Gen/kept.py"]


def test_where_the_disk_minds_case_another_case_is_another_name(root):
    write_files(root, {"Readme.md": "", "README.MD": ""})
    if len(list(root.iterdir())) == 1:
        pytest.skip("this disk ignores case")
    for name in ("Readme.md", "README.MD", "readme.md", "rEADME.MD"):
        assert Speller(root).as_listed(name) == name


@needs_folded_case
def test_one_folder_is_one_project_in_any_case(engine, root):
    shop = engine.add(root, {"Lib/Tax.py": "def serve(): ...\n"})
    assert engine.register_project(str(root).swapcase()).project_id == shop
    assert paths_of(engine, shop, path="lib/tax.PY") == ["Lib/Tax.py"]
    # On Windows `realpath` has done it by then, and on macOS it has not.
    assert Speller(Path(root.anchor)).as_listed("/".join(root.parts[1:]).swapcase()) == "/".join(root.parts[1:])


@needs_folded_case
def test_the_home_folder_and_its_credentials_are_refused_in_any_case(engine, root, monkeypatch):
    write_files(root, {".config/gh/hosts.yml": "", ".SSH/config": ""})
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(root).upper())
    for folder in (root, root / ".CONFIG/gh", root / ".ssh"):
        with pytest.raises(InvalidArgument, match="cannot be a project"):
            engine.register_project(str(folder).swapcase())


@needs_folded_case
def test_exclude_ignores_case_where_the_disk_does(engine, root):
    shop = engine.add(root, {"Private/a.py": "def serve(): ...\n", ".code-context.toml": 'exclude = ["private"]'})
    assert paths_of(engine, shop) == []


@needs_folded_case
def test_a_rename_of_case_alone_hides_no_change(engine, root):
    body = "def serve():\n    first = 1\n    second = 2\n    return first + second\n"
    shop = engine.add(commit(write_files(root, {"tax.py": body})))
    engine.create_checkpoint(shop, "start")
    (root / "tax.py").rename(root / "moved").rename(root / "Tax.py")
    assert changes_of(engine, shop, "start") == {"Tax.py": "renamed"}
    write_files(root, {"Tax.py": body + "def more(): ...\n"})
    assert changes_of(engine, shop) == {"Tax.py": "modified"}
    assert "more" in engine.get_changes(shop).render()
    assert len(engine.search_history(shop, path="Tax.py").commits) == 1
    git(root, "rm", "-q", "--cached", "tax.py")
    git(root, "add", "Tax.py")
    assert changes_of(engine, shop) == {"Tax.py": "renamed"}
