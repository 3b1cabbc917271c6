"""A folder whose every access fails, as on a lost network mount, is reported and harms no other project."""

import pytest

from code_context.errors import CodeContextError
from tests.support import commit, git, write_files


def cut_off(folder):
    """Following this link fails with an error that is not "no such file", even for root."""
    folder.rename(folder.with_name("elsewhere"))
    folder.symlink_to("x" * 300)


def test_a_worktree_on_a_lost_mount(new_engine, root, tmp_path):
    engine, mount = new_engine(), tmp_path.resolve() / "mount"
    commit(write_files(root, {"tax.py": "def rate(): ...\n"}))
    git(root, "worktree", "add", "-q", mount / "lost")
    engine.index_project(str(mount / "lost"))
    cut_off(mount)

    assert engine.index_project(str(root)).state == "ready"
    assert {it.project_id: it.available for it in engine.list_projects().projects} == {"lost": False, "shop": True}
    everywhere = engine.find_symbol("*", "rate")
    assert ([it.project_id for it in everywhere.symbols], list(everywhere.unavailable)) == (["shop"], ["lost"])
    assert engine.get_index_status("lost").state == "failed"
    engine.services.projects.collect_garbage()
    assert len(engine.list_projects().projects) == 2


def test_rules_that_cannot_be_read_stop_their_own_project_only(new_engine, root, tmp_path):
    engine = new_engine()
    engine.add(tmp_path / "other", {"tax.py": "def rate(): ...\n"})
    engine.add(root, {"tax.py": "def rate(): ...\n"})
    (root / ".code-context.toml").symlink_to("x" * 300)
    with pytest.raises(CodeContextError, match="cannot be used"):
        engine.find_symbol("shop", "rate")
    assert list(engine.find_symbol("*", "rate").unavailable) == ["shop"]
