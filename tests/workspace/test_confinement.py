"""History, changes and checkpoints show nothing that the index would not, and a repository runs nothing."""

import pytest

from code_context.errors import Forbidden, InvalidArgument, NotFound
from tests.support import commit, git, write_files
from tests.systems import posix_only

KEY = "-----BEGIN PRIVATE KEY-----\n"
HIDDEN = {".env": "", "deploy/id_rsa": "", ".aws/config.py": "", "private/plan.py": "", "token.txt": KEY}


def hidden(value):
    return {path: f"{opening}def hunter{value}(): ...\n" for path, opening in HIDDEN.items()}


def everything_served(engine, shop, *baselines):
    replies = [
        *(engine.get_changes(shop, since) for since in baselines),
        *(engine.search_history(shop, query) for query in (None, "hunter", "Change")),
        engine.search_history(shop, path="app.py"),
        engine.search_history(shop, symbol="serve"),
    ]
    return "\n".join(reply.model_dump_json() + reply.render() for reply in replies)


def test_field_case_25_secret_and_excluded_files_are_never_served(engine, root):
    write_files(root, {".code-context.toml": 'exclude = ["private"]'})
    for value in (1, 2):
        commit(write_files(root, {"app.py": f"def serve(): return {value}\n", **hidden(value)}))
    shop = engine.add(root)
    assert engine.create_checkpoint(shop, "start").files == 2
    write_files(root, hidden(3))
    served = everything_served(engine, shop, "HEAD", "HEAD~1", "start")
    assert "app.py" in served
    assert not [word for word in ("hunter", *HIDDEN) if word in served]
    assert "changes to 5 secret or excluded files" in engine.get_changes(shop).render()
    assert not engine.search_history(shop, "hunter").commits
    for path in (".env", "private", "private/plan.py", ".aws", "token.txt"):
        with pytest.raises(Forbidden):
            engine.search_history(shop, path=path)

    for path in HIDDEN:
        (root / path).unlink()
    commit(root)
    assert "hunter" not in everything_served(engine, shop, "HEAD~1", "HEAD~2")


def test_a_file_excluded_after_a_checkpoint_is_not_served_from_it(engine, root):
    shop = engine.add(root, {"plan.py": "def hunter(): ...\n"})
    engine.create_checkpoint(shop, "start")
    write_files(root, {".code-context.toml": 'exclude = ["plan.py"]', "plan.py": ""})
    changes = engine.get_changes(shop, "start")
    assert ([it.path for it in changes.files], changes.withheld) == ([".code-context.toml"], 1)


@pytest.mark.parametrize("origin", ["outside/app.py", "service/.env"])
def test_a_subfolder_sees_nothing_of_the_repository_around_it(engine, root, origin):
    body = "def serve():\n    first = 1\n    second = 2\n    return first + second\n"
    commit(write_files(root, {origin: body + "def hunter(): ...\n", "service/a.py": "A = 1\n"}), "Start")
    git(root, "config", "log.follow", "true")
    commit(write_files(root, {"outside/b.py": "def hunter2(): ...\n"}), "Change the hunter")
    (root / origin).unlink()
    commit(write_files(root, {"service/app.py": body}))
    write_files(root, {"outside/b.py": "def hunter3(): ...\n"})
    shop = engine.add(root / "service")
    served = everything_served(engine, shop, "HEAD", "HEAD~2")
    assert '"path":"app.py"' in served
    assert not [word for word in ("hunter", "outside/", "service/", ".env") if word in served]
    with pytest.raises(InvalidArgument, match="outside the project"):
        engine.search_history(shop, path="../outside/b.py")


def test_field_case_22_a_link_out_of_the_tree_is_not_followed(engine, root, tmp_path):
    shop = engine.add(commit(write_files(root, {"app.py": "def serve(): ...\n", "lib/a.py": "A = 1\n"})))
    outside = write_files(tmp_path / "elsewhere", {"a.py": "def hunter(): ...\n"})
    (root / "lib/a.py").unlink()
    (root / "lib").rmdir()
    (root / "lib").symlink_to(outside)
    (root / "b.py").symlink_to(outside / "a.py")
    assert {it.path: it.status for it in engine.get_changes(shop).files}["lib/a.py"] == "deleted"
    commit(root)
    assert "hunter" not in everything_served(engine, shop, "HEAD~1")
    assert engine.create_checkpoint(shop, "start").files == 1


@posix_only
def test_a_repository_runs_nothing_and_text_is_no_option(engine, root, tmp_path):
    marker, program = tmp_path / "ran", tmp_path / "program"
    program.write_text(f"#!/bin/sh\ntouch {marker}\ncat\n")
    program.chmod(0o755)
    for value in (1, 2):
        files = {"app.py": f"def serve(): return {value}\n", ".gitattributes": "* diff=x filter=x merge=x\n"}
        commit(write_files(root, files))
    keys = "core.fsmonitor core.pager diff.external diff.x.command diff.x.textconv filter.x.clean filter.x.smudge"
    for key in (*keys.split(), "gpg.program"):
        git(root, "config", key, program)
    for key, value in {"log.showSignature": "true", "format.pretty": "oneline", "log.showRoot": "false"}.items():
        git(root, "config", key, value)
    shop = engine.add(root, {"app.py": "def serve(): return 3\n"})
    assert "body of function serve" in everything_served(engine, shop, "HEAD", "HEAD~1")
    assert len(engine.search_history(shop, "return").commits) == 2

    option = f"--output={marker}"
    assert not engine.search_history(shop, option).commits
    for path in (option, ":(top)app.py"):
        with pytest.raises(NotFound):
            engine.search_history(shop, path=path)
    with pytest.raises(NotFound):
        engine.get_changes(shop, option)
    with pytest.raises(InvalidArgument):
        engine.record_note(shop, "x", evidence={"commit": option, "validation": "test"})
    assert not marker.exists()

    git(root, "diff")
    assert marker.exists(), "plain git does run it"
