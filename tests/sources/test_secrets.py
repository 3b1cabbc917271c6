"""No tool serves a secret, no search confirms one, and the index holds none."""

import json
import sys

import pytest

from code_context.errors import InvalidArgument
from code_context.sources import reasons
from code_context.workspace.trust import declared_in
from tests.made_up import MadeUp, files_with, held_in, pem
from tests.support import commit, write_files
from tests.vector_support import finished


def shown(replies):
    return "\n".join(reply.model_dump_json() + reply.render() for reply in replies)


def test_no_tool_serves_a_secret_and_the_index_holds_none(new_engine, root, tmp_path):
    (old, old_secrets), (new, new_secrets) = files_with(MadeUp(1)), files_with(MadeUp(2))
    commit(write_files(root, old), f"Connect with ghp_{old_secrets[0]}")
    engine = new_engine(embedder="hash", dimensions=128, embed_level="bodies")
    shop = engine.add(root)
    engine.create_checkpoint(shop, "start")
    commit(write_files(root, {**new, "app.py": new["app.py"].replace("):", ", more=1):", 1)}))
    engine.record_note(shop, "Connects once.", ["connect"])
    replies = [
        *(engine.get_chunk(f"{shop}:{path}") for path in new),
        *(engine.get_outline(shop, path) for path in new),
        *(engine.search_code(shop, "connect token password"), engine.search_text(shop, "token")),
        *(engine.find_symbol(shop, "connect"), engine.find_references(shop, "retry"), engine.recall_notes(shop)),
        *(engine.get_context(shop, "connect with a token"), engine.analyze_impact(shop, since="start")),
        engine.query_index(shop, "SELECT signature, doc FROM symbols"),
        *(engine.get_changes(shop, since) for since in ("start", "HEAD~1")),
        *(engine.search_history(shop, query) for query in (None, "connect", "Password")),
        engine.search_history(shop, symbol="connect"),
    ]
    secrets = old_secrets + new_secrets
    assert not [secret for secret in secrets if secret[:8] in shown(replies)]
    assert "Connect with ghp_MASKED" in shown(replies)
    for secret in secrets:
        assert not engine.search_text(shop, secret[:12]).hits
        assert not engine.search_history(shop, secret[:12]).commits

    finished(engine, shop)
    assert held_in(tmp_path / "home", secrets, besides=("checkpoints",)) == []
    assert held_in(tmp_path / "home", ["def retry()"])


def test_the_code_around_a_mask_is_as_it_was(engine, root):
    files, _ = files_with(MadeUp())
    shop = engine.add(root, files | {"a.yml": f"password: {MadeUp().of(4, '123')}"})
    assert "masked" in engine.get_chunk(f"{shop}:a.yml").render()
    source = engine.get_chunk(f"{shop}:app.py")
    assert list(map(len, source.text.split("\n"))) == list(map(len, files["app.py"].splitlines()))
    assert [it.line for it in engine.find_references(shop, "retry").references] == [3]
    assert "masked" in source.render().splitlines()[-1]
    assert "masked" not in engine.get_chunk(f"{shop}:app.py:5-5").render()


def test_a_checkpoint_restores_the_secret_itself(engine, root):
    files, _ = files_with(MadeUp(1))
    shop = engine.add(root, files)
    engine.services.workspace.trust.pin(root, declared_in(root))
    engine.create_checkpoint(shop, "start")
    write_files(root, files_with(MadeUp(2))[0])
    assert {it.path for it in engine.get_changes(shop, "start").files} == set(files)
    engine.restore_checkpoint(shop, "start")
    assert {path: (root / path).read_text() for path in files} == files


def test_a_command_and_its_output_are_masked(engine, root):
    made_up = MadeUp()
    token, password, key = made_up.github_token(), made_up.of(), made_up.key_lines()
    lines = [f"\x1b[31mERROR {token}\x1b[0m", f"DB_PASSWORD={password}", "x " * 490 + token, *pem(key)]
    script = f"import time\nfor line in {lines!r}:\n    print(line, flush=True)\n    time.sleep(0.01)\nexit(1)"
    command = json.dumps([sys.executable, "fail.py", "--password", password])
    shop = engine.add(root, {"fail.py": script, ".code-context.toml": f"[commands]\ntest = {command}"})
    engine.services.workspace.trust.pin(root, declared_in(root))
    served = shown([engine.run_validation(shop, "test")])
    assert "ERROR ghp_MASKED" in served
    assert not [secret for secret in (token[4:], password, *key) if secret[:8] in served]


@pytest.mark.parametrize(
    "name",
    [
        ".env~",
        ".env.bak",
        "#.env#",
        ".env copy",
        ".env_prod",
        ".envrc.local",
        "prod.env.old",
        "a.tfvars.json",
        "id_rsa~",
    ],
)
def test_copies_and_kin_of_a_secret_file_are_left_out(name):
    assert reasons.for_file_name(name) == reasons.SECRET


def test_ordinary_files_with_such_names_are_indexed(engine, root):
    names = ["templates/secret.yaml", "locales/en/credentials.json", "example.env", ".env.d.ts", "sample.env"]
    names += [".github/workflows/issue-lock.yml", "main.mo", "service-account.schema.json", ".env.example.local"]
    shop = engine.add(root, dict.fromkeys([*names, "pnpm-lock.yaml", "packages.lock.json"], "needle"))
    assert {hit.path for hit in engine.search_text(shop, "needle", limit=50).hits} == set(names)


@pytest.mark.parametrize(
    "folder",
    [".docker", ".config", ".config/gcloud", ".codex", ".azure", ".some-tool", ".local/share/keyrings"],
)
def test_a_folder_of_settings_cannot_be_a_project(engine, tmp_path, monkeypatch, folder):
    monkeypatch.setenv("HOME", str(tmp_path))
    with pytest.raises(InvalidArgument, match="settings or credentials"):
        engine.add(tmp_path / folder, {"a.json": "{}"})


def test_a_repository_among_settings_is_a_project(engine, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    for folder in (".config/nvim", ".dotfiles", ".codex/worktrees/shop"):
        assert engine.add(commit(write_files(tmp_path / folder, {"a.py": "x"})))
    assert engine.add(tmp_path / ".cache/sources/flask", {"a.py": "x"})
    with pytest.raises(InvalidArgument, match="settings or credentials"):
        engine.search_text(str(commit(tmp_path / ".config")), "x")
