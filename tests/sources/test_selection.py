"""Which files are indexed, and the reason for each that is not."""

import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from code_context import limits
from code_context.errors import InvalidArgument, LimitExceeded, NotFound
from code_context.sources import reasons
from code_context.sources.tree import SourceTree
from tests.support import commit, git, write_files


def listed(root):
    tree = SourceTree(root, root.parent / "home")
    tree.refresh()
    return tree.files


def git_lists(root):
    return set(git(root, "ls-files", "-zco", "--exclude-standard").split("\0")) - {""}


def skipped(engine, project):
    engine.index_project(project)
    return {note.path: note.reason for note in engine.get_index_status(project, limit=200).skipped}


@pytest.mark.parametrize("with_git", [True, False])
def test_field_case_20_negations_and_nested_ignore_files(root, with_git):
    names = ["plugins/app/a.py", "plugins/app/a.log", "plugins/other/b.py", "lib/c.py", "lib/d.tmp", "e.tmp"]
    rules = {".gitignore": "plugins/*\n!plugins/app\n*.log\n", "lib/.gitignore": "*.tmp\n"}
    write_files(root, dict.fromkeys(names, "x") | rules)
    if with_git:
        git(root, "init", "-q")
    assert listed(root) == {".gitignore", "lib/.gitignore", "plugins/app/a.py", "lib/c.py", "e.tmp"}


PATHS = ["a/a/a.py", "a/a/b", "a/b/a", "a/b.py", "a/ab", "b/a/b.py", "b/b", "a.py", "ab", "a b", "#a", "!a", "[a]"]
PIECES = ["a", "b", "*", "**", "?", "/", "/", ".py", "[ab]", "[!a]", "[a-c]", "[[:alpha:]]", "\\", " ", "#", "!", "["]
RULES = st.lists(
    st.builds(str.__add__, st.sampled_from(["", "", "!"]), st.lists(st.sampled_from(PIECES), max_size=4).map("".join)),
    max_size=4,
).map("\n".join)


def test_any_ignore_rules_list_what_git_lists(root):
    git(write_files(root, dict.fromkeys(PATHS, "x")), "init", "-q")

    @settings(max_examples=120)
    @given(RULES, RULES)
    def check(outer, inner):
        write_files(root, {".gitignore": outer, "a/.gitignore": inner})
        assert listed(root) == git_lists(root)

    check()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_rule_files_work_as_windows_saves_them(root, encoding, line_end):
    rules = {".gitignore": "*.log\nout/  \n", ".code-context.toml": "exclude = ['.\\gen\\a*']\ninclude = 'keep.log'\n"}
    write_files(root, dict.fromkeys(["a.log", "keep.log", "out/a.py", "gen/a.py", "gen/b.py"], "x"))
    write_files(root, {name: text.replace("\n", line_end).encode(encoding) for name, text in rules.items()})
    assert listed(root) == {*rules, "keep.log", "gen/b.py"}


def test_tracked_files_are_listed_though_ignored(root):
    commit(write_files(root, {"out/kept.py": "x", "kept.log": "x"}))
    write_files(root, {".gitignore": "out/\n*.log\n", "out/new.py": "x", "new.log": "x"})
    assert listed(root) == git_lists(root) == {".gitignore", "out/kept.py", "kept.log"}


def test_a_subfolder_obeys_the_rules_above_it_unless_they_ignore_it_whole(root):
    files = {".gitignore": "*.log\nscratch/\n", "api/a.py": "x", "api/a.log": "x", "api/b.py": "x", "scratch/s.py": "x"}
    git(write_files(root, files), "init", "-q")
    write_files(root, {".git/info/exclude": "/api/b.py\n"})
    assert listed(root / "api") == {"a.py"}
    assert listed(root / "scratch") == {"s.py"}


@pytest.mark.parametrize("with_git", [True, False])
def test_field_case_21_source_in_folders_that_sound_like_output(root, with_git):
    names = {"src/build/a.py", "deploy/b.py", "bin/c", "adapter/out/D.java", "env/e.py", "target/f.rs"}
    write_files(root, dict.fromkeys(names, "x"))
    if with_git:
        commit(root)
    assert listed(root) == names


def test_dependencies_are_left_out_and_caches_too_without_git(root):
    always = ["node_modules/a/a.js", "py311/pyvenv.cfg", "py311/lib/a.py"]
    without_git = {"__pycache__/a.txt", "target/CACHEDIR.TAG", "vendor/modules.txt"}
    write_files(root, dict.fromkeys([*always, *without_git, "a.py"], "x"))
    assert listed(root) == {"a.py"}
    assert listed(commit(root)) == {"a.py", *without_git}


def test_include_restores_ignored_files_but_no_secret_and_exclude_wins(root):
    names = ["gen/a.py", "gen/deep/b.py", "gen/big.py", "gen/.env", "other/c.py", "other/d.proto"]
    config = 'include = ["gen/", "*.proto"]\nexclude = ["big.py"]'
    write_files(root, dict.fromkeys(names, "x") | {".gitignore": "gen/\nother/\n.*\n", ".code-context.toml": config})
    assert listed(root) == {"gen/a.py", "gen/deep/b.py", "other/d.proto"}


@pytest.mark.parametrize(
    ("config", "cause"), [("exclud = ['a']", "exclud"), ("exclude = [", "Invalid"), ("exclude = 3", "list")]
)
def test_a_wrong_config_stops_answers_until_it_is_corrected(engine, root, config, cause):
    project = engine.add(root, {"a.py": "needle", ".code-context.toml": config})
    with pytest.raises(InvalidArgument, match=cause):
        engine.search_text(project, "needle")
    assert engine.get_index_status(project).state == "failed"
    write_files(root, {".code-context.toml": ""})
    assert engine.search_text(project, "needle").total == 1


def test_submodules_belong_to_their_parent_and_clones_do_not(engine, root):
    library = commit(write_files(root.parent / "library", {"lib.py": "def shared(): ...", ".gitignore": "*.tmp"}))
    commit(write_files(root, {"a.py": "x", ".gitignore": "lib.py"}))
    git(root, "submodule", "add", library, "deps/library")
    git(root, "clone", library, "clone")
    write_files(root, {"deps/library/x.tmp": "x"})
    assert listed(root) == {"a.py", ".gitignore", ".gitmodules", "deps/library/lib.py", "deps/library/.gitignore"}
    assert [it.path for it in engine.find_symbol(str(root / "deps/library"), "shared").symbols] == [
        "deps/library/lib.py"
    ]
    assert [it.path for it in engine.find_symbol(str(root / "clone"), "shared").symbols] == ["lib.py"]


def test_field_case_22_links_serve_nothing_from_outside(engine, root):
    outside = write_files(root.parent / "outside", {"a.py": "private_text"})
    project = engine.add(root, {"swapped.py": "x", "folder/a.py": "x"})
    (root / "loop").symlink_to(root)
    (root / "dangling").symlink_to("nowhere")
    (root / "out").symlink_to(outside)
    os.mkfifo(root / "pipe")
    engine.index_project(project)
    (root / "swapped.py").unlink()
    (root / "swapped.py").symlink_to(outside / "a.py")
    (root / "folder").rename(root.parent / "moved")
    (root / "folder").symlink_to(outside)
    assert engine.search_text(project, "private_text").total == 0
    links = dict.fromkeys(["loop", "dangling", "out", "swapped.py", "folder"], reasons.LINK)
    assert skipped(engine, project) == links | {"pipe": reasons.SPECIAL}
    for path in ("swapped.py", "out/a.py", "../outside/a.py", outside / "a.py", root / "out/a.py"):
        with pytest.raises((NotFound, InvalidArgument)):
            engine.get_chunk(f"{project}:{path}:1-1")


def test_field_case_25_secrets_are_never_served(engine, root):
    secrets = [".env", ".env.production", "prod.env", "id_rsa", "tls/server.pem", "tls/Server.KEY", ".npmrc"]
    harmless = [".env.example", ".env.local.sample", "id_rsa.pub", "secrets.py", "keys.ts"]
    write_files(root, dict.fromkeys(secrets + harmless, "hunter2"))
    write_files(root, {"deploy": "-----BEGIN OPENSSH PRIVATE KEY-----\nhunter2\n"})
    project = engine.add(commit(root))
    assert {hit.path for hit in engine.search_text(project, "hunter2", limit=50).hits} == set(harmless)
    assert skipped(engine, project) == dict.fromkeys([*secrets, "deploy"], reasons.SECRET)
    with pytest.raises(NotFound):
        engine.get_chunk(f"{project}:.env:1-1")


def test_status_explains_any_path(engine, root):
    files = {"a.py": "x", "yarn.lock": "x", "blob": b"\x01\0\x02", "big.txt": "x" * (limits.FILE_BYTES + 1)}
    project = engine.add(root, files | {".gitignore": "out/", "out/deep/b.py": "x"})
    engine.index_project(project)
    expected = {
        "./a.py": "indexed as python",
        str(root / "a.py"): "indexed as python",
        "yarn.lock": "not indexed: lock file",
        "blob": "not indexed: binary",
        "big.txt": "not indexed: larger than 2 MB",
        "out\\deep\\b.py": "not indexed: out: ignored by git",
        "missing.py": "not indexed: no such file",
    }
    assert {path: engine.get_index_status(project, path).file.reason for path in expected} == expected


def test_a_name_that_is_not_utf8_is_skipped_and_named(engine, root):
    try:
        (root / os.fsdecode(b"caf\xe9.py")).write_text("x")
    except OSError:
        pytest.skip("this file system takes only UTF-8 names")
    assert skipped(engine, engine.add(root, {"a.py": "x"})) == {"caf?.py": reasons.BAD_NAME}


def test_too_many_files_are_refused(root, monkeypatch):
    monkeypatch.setattr(limits, "PROJECT_FILES", 3)
    with pytest.raises(LimitExceeded, match="over 3 files"):
        listed(write_files(root, dict.fromkeys("abcd", "x")))
