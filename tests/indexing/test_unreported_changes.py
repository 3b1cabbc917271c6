"""Changes of which inotify says nothing are seen all the same."""

import mmap
import os
import shutil
import subprocess

import pytest

from code_context.sources import text, unreported
from tests.support import commit, git, write_files


@pytest.fixture(autouse=True)
def settled(monkeypatch, tmp_path):
    """A file that was written just now would be read again in any case."""
    monkeypatch.setattr(text, "_SETTLING_NANOSECONDS", 0)
    monkeypatch.setenv("HOME", str(write_files(tmp_path / "user", {})))
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)


@pytest.fixture
def large(monkeypatch):
    """As in a project too large to sweep for each answer."""
    monkeypatch.setattr(unreported, "ALWAYS_SWEPT_FILES", 0)
    monkeypatch.setattr(unreported, "SWEPT_FILES_PER_SECOND", 1e-9)


def found(engine, root, word="mark"):
    answer = engine.search_text(str(root), word, mode="literal")
    assert answer.pending_files == 0
    return sorted(hit.path for hit in answer.hits)


def test_a_file_with_a_second_link_is_looked_at_for_every_answer(engine, root, tmp_path, large):
    engine.add(root, {"a.py": "old"})
    os.link(root / "a.py", root / "b.py")
    os.link(root / "a.py", tmp_path / "outside")
    assert found(engine, root) == []
    (tmp_path / "outside").write_text("mark = 1")
    assert found(engine, root) == ["a.py", "b.py"]


def test_a_link_made_later_to_a_file_or_to_the_rules(engine, root, tmp_path):
    engine.add(root, {"a.py": "old", "b.py": "mark", ".gitignore": ""})
    assert found(engine, root) == ["b.py"]
    for name, content in {"a.py": "mark = 1", ".gitignore": "b.py"}.items():
        os.link(root / name, tmp_path / name)
        (tmp_path / name).write_text(content)
    assert found(engine, root) == ["a.py"]


def test_a_large_project_is_swept_now_and_then(engine, root, tmp_path, large, monkeypatch):
    engine.add(root, {"a.py": "old"})
    assert found(engine, root) == []
    os.link(root / "a.py", tmp_path / "outside")
    (tmp_path / "outside").write_text("mark = 1")
    monkeypatch.setattr(unreported, "SWEPT_FILES_PER_SECOND", 1e9)
    assert found(engine, root) == ["a.py"]


def test_writes_through_a_memory_map(engine, root):
    engine.add(root, {"a.py": "void = 1"})
    with (root / "a.py").open("r+b") as file, mmap.mmap(file.fileno(), 0) as mapped:
        assert found(engine, root) == []
        mapped[:4] = b"mark"
        mapped.flush()
        assert found(engine, root) == ["a.py"]
        mapped[:4] = b"next"
        found(engine, root)
        # The page is dirty already, so this leaves the file's times as they are.
        mapped[:4] = b"last"
    assert found(engine, root, "last") == ["a.py"]


def test_a_mount_over_a_subfolder_and_its_end(engine, root, tmp_path, large):
    engine.add(root, {"my lib/under.py": "mark"})
    over = write_files(tmp_path / "over", {"over.py": "mark"})
    assert found(engine, root) == ["my lib/under.py"]
    if subprocess.run(["mount", "--bind", over, root / "my lib"], capture_output=True).returncode:
        pytest.skip("this user cannot mount")
    try:
        assert found(engine, root) == ["my lib/over.py"]
        write_files(root, {"my lib/new.py": "mark"})
        assert found(engine, root) == ["my lib/new.py", "my lib/over.py"]
    finally:
        subprocess.run(["umount", root / "my lib"], check=True)
    assert found(engine, root) == ["my lib/under.py"]


@pytest.mark.parametrize("where", ["shop/.git/config", "user/.gitconfig", "user/.config/git/config", "user/included"])
def test_a_new_excludes_file(engine, root, tmp_path, where):
    write_files(tmp_path, {"rules": "b.py", "user/.gitconfig": "[include]\npath = included\n"})
    write_files(commit(write_files(root, {"src/a.py": "mark"})), {"src/b.py": "mark"})
    engine.add(root / "src")
    assert found(engine, root / "src") == ["a.py", "b.py"]
    (tmp_path / where).parent.mkdir(parents=True, exist_ok=True)
    git(root, "config", "--file", tmp_path / where, "core.excludesFile", tmp_path / "rules")
    assert found(engine, root / "src") == ["a.py"]


@pytest.mark.parametrize("is_first_seen_broken", [False, True])
@pytest.mark.parametrize("mended_by", ["repair", "moving back"])
def test_a_worktree_whose_repository_has_moved(engine, root, tmp_path, is_first_seen_broken, mended_by):
    commit(write_files(root, {"kept.log": "mark"}))
    commit(write_files(root, {".gitignore": "*.log"}))
    git(root, "worktree", "add", "-q", tree := tmp_path.resolve() / "feature")
    engine.add(tree)
    if not is_first_seen_broken:
        assert found(engine, tree) == ["kept.log"]
    shutil.move(root, tmp_path / "moved")
    found(engine, tree)
    if mended_by == "repair":
        git(tmp_path / "moved", "worktree", "repair")
    else:
        shutil.move(tmp_path / "moved", root)
    assert found(engine, tree) == ["kept.log"]
