import os

from code_context.sources.git import git as safe_git
from tests.support import Daemon, commit, git, write_files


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


def test_a_git_too_old_to_be_disarmed_is_never_run_in_a_repository(root, tmp_path, monkeypatch):
    commit(write_files(root, {"tax.py": "RATE = 1\n"}))
    script = f'#!/bin/sh\necho "$1" >> {tmp_path}/calls\necho git version 2.30.2\n'
    (write_files(tmp_path / "bin", {"git": script}) / "git").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")
    with Daemon(tmp_path / "home", embedder="none") as daemon:
        assert daemon.call("find_symbol", project_id=str(root), symbol="RATE")["symbols"]
    assert set((tmp_path / "calls").read_text().split()) == {"--version"}
