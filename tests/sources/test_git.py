import os

from code_context.sources.git import git as safe_git
from tests.support import commit, git, write_files


def test_a_repositorys_own_configuration_runs_nothing(engine, root):
    marker, program = root.parent / "ran", root.parent / "program"
    program.write_text(f"#!/bin/sh\ntouch {marker}\ncat\n")
    program.chmod(0o755)
    commit(write_files(root, {"a.py": "old\n", ".gitattributes": "* filter=mine diff=mine\n"}))
    keys = ["core.fsmonitor", "core.pager", "diff.external", "diff.mine.textconv", "filter.mine.clean"]
    for key in keys:
        git(root, "config", key, program)
    git(root, "config", "filter.mine.required", "true")
    write_files(root, {"a.py": "new\n"})

    assert engine.search_text(str(root), "new").total == 1
    assert b"+new" in safe_git(root, "diff", "HEAD")
    assert b"a.py" in safe_git(root, "status", "--porcelain")
    assert b"+old" in safe_git(root, "log", "-p")
    assert not marker.exists()

    git(root, "-c", "core.fsmonitor=false", "-c", "diff.external=", "hash-object", "a.py")
    assert marker.exists(), "plain git does run it, so the check above can fail"


def test_field_case_28_indexing_leaves_the_repository_byte_identical(engine, root):
    def contents():
        return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in root.rglob("*") if path.is_file()}

    commit(write_files(root, {"a.py": "def a(): ...\n"}))
    os.utime(root / "a.py")
    before = contents()
    engine.index_project(str(root), force=True)
    engine.remove_project(str(root))
    assert contents() == before
