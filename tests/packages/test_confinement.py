"""A repository can commit a `node_modules` or an environment, with any links and manifests in it."""

import secrets

import pytest

from code_context import limits
from code_context.errors import CodeContextError, Forbidden
from tests.packages.installed import SITE, defined, npm, pip
from tests.support import write_files

PRIVATE = {"index.js": "export function hidden() {}\n", "private/__init__.py": "def hidden(): ...\n"}
APP = {
    "package.json": '{"dependencies": {"post": "1"}}',
    "app.js": "import { hidden } from 'post'\n",
    "app.py": "from private import hidden\n",
}


def assert_unreachable(engine, project, package, *paths):
    assert defined(engine, project, "hidden") == []
    questions = [
        lambda: engine.find_symbol(project, "hidden", package=package).symbols,
        lambda: engine.search_text(project, "hidden()", package=package).hits,
        *(lambda path=path: engine.get_chunk(f"{project}:{path}:1-1").text for path in paths),
    ]
    for ask in questions:
        try:
            found = ask()
        except CodeContextError:
            continue
        assert not found


@pytest.fixture
def outside(root):
    return write_files(root.parent / "outside", PRIVATE)


def test_a_link_must_lead_to_a_package_of_that_name(engine, root, outside):
    (root / "node_modules").mkdir()
    (root / "node_modules/post").symlink_to(outside)
    shop = engine.add(root, APP)
    assert_unreachable(engine, shop, "post", "node_modules/post/index.js")
    npm(outside, "another", "1.0.0", {})
    assert_unreachable(engine, shop, "post", "node_modules/post/index.js", "post@1.0.0:index.js")
    npm(outside, "post", "1.0.0", {})
    assert defined(engine, shop, "hidden") == ["post@1.0.0 index.js:1"]
    write_files(outside, {".code-context.toml": 'exclude = ["index.js"]\n'})
    assert_unreachable(engine, shop, "post", "post@1.0.0:index.js")


def test_no_link_manifest_or_import_leads_out_of_a_package(engine, root, outside):
    files = {
        "a.js": "export * from '../../../outside/index.js'\nexport * from './folder/index.js'\n",
        "notes.txt": "hidden()",
    }
    folder = npm(root / "node_modules/post", "post", "1.0.0", files, types="../../../outside/index.js", main="a.js")
    (folder / "folder").symlink_to(outside)
    (folder / "file.js").symlink_to(outside / "index.js")
    places = ("folder/index.js", "file.js", "../../../outside/index.js", str(outside / "index.js"), "notes.txt")
    paths = [start + place for start in ("post@1.0.0:", "node_modules/post/") for place in places]
    assert_unreachable(engine, engine.add(root, APP), "post", *paths)


@pytest.mark.parametrize("way", ["path file", "finder", "record", "link"])
def test_an_environment_cannot_point_at_a_folder_that_is_no_such_package(engine, root, outside, way):
    write_files(outside, {"pyproject.toml": '[project]\nname = "another"\n'})
    files = {
        "path file": {"a.pth": f"{outside}\n"},
        "finder": {"__editable___a_finder.py": f"MAPPING = {{'private': '{outside}/private'}}\n"},
    }
    site = pip(root / SITE, "private", "1", files.get(way, {}))
    if way == "record":
        write_files(site, {"private-1.dist-info/RECORD": "../../../../../outside/private/__init__.py,,\n"})
    if way == "link":
        (site / "private").symlink_to(outside / "private")
    assert_unreachable(engine, engine.add(root, APP), "private", "private@1:private/__init__.py")


def test_projects_root_holds_for_packages(new_engine, root, outside):
    (root / "node_modules").mkdir()
    (root / "node_modules/post").symlink_to(npm(outside, "post", "1.0.0", {}))
    engine = new_engine(projects_root=root)
    shop = engine.add(root, APP)
    assert_unreachable(engine, shop, "post", "post@1.0.0:index.js")
    with pytest.raises(Forbidden, match="outside CODE_CONTEXT_PROJECTS_ROOT"):
        engine.get_outline(shop, package="post")
    assert "outside CODE_CONTEXT_PROJECTS_ROOT" in engine.find_symbol(shop, "hidden").render()


def test_what_the_project_excludes_is_not_read_as_a_package(engine, root):
    npm(root / "node_modules/post", "post", "1.0.0", PRIVATE)
    shop = engine.add(root, APP)
    assert defined(engine, shop, "hidden") == ["post@1.0.0 index.js:1"]
    write_files(root, {".code-context.toml": 'exclude = ["node_modules/post/"]\n'})
    assert_unreachable(engine, shop, "post", "post@1.0.0:index.js", "node_modules/post/index.js")


def test_secrets_are_masked_before_they_are_stored(new_engine, root):
    engine, token = new_engine(), "ghp_" + secrets.token_hex(18)
    npm(root / "node_modules/post", "post", "1.0.0", {"index.js": f"export const hidden = '{token}'\n"})
    shop = engine.add(root, APP)
    (found,) = engine.find_symbol(shop, "hidden").symbols
    assert "MASKED" in engine.get_chunk(found.chunk_id).text
    assert engine.search_text(shop, token, package="post").total == 0
    stored = [it.read_bytes() for it in engine.settings.home.glob("packages/*/*")]
    assert stored
    assert not any(token.encode() in it for it in stored)


def test_a_file_past_the_limit_is_named(engine, root):
    npm(root / "node_modules/post", "post", "1.0.1", {"index.js": "\n" * (limits.PACKAGE_FILE_BYTES + 1)})
    assert "index.js of post@1.0.1 (larger than 8 MB)" in engine.find_symbol(engine.add(root, APP), "hidden").unsearched


def test_what_is_not_parsed_in_time_is_said_and_rules_nothing_out(engine, root, monkeypatch):
    npm(root / "node_modules/post", "post", "1.0.2", PRIVATE)
    shop = engine.add(root, APP)
    monkeypatch.setattr(limits, "LIBRARY_WAIT_SECONDS", -1)
    assert "parts of post (still to be parsed" in engine.find_references(shop, "hidden").render()
    assert engine.search_text(shop, "hidden", package="post").pending_files == 1


def test_a_damaged_index_of_a_package_is_built_again(new_engine, root):
    npm(root / "node_modules/post", "post", "1.0.0", PRIVATE)
    engine = new_engine()
    shop = engine.add(root, APP)
    assert defined(engine, shop, "hidden")
    engine.close()
    for file in engine.settings.home.glob("packages/*/*"):
        file.write_bytes(b"damaged" * 1000)
    assert defined(new_engine(), shop, "hidden") == ["post@1.0.0 index.js:1"]


@pytest.mark.parametrize(
    "content",
    [b"", b"\xff\xfe\x00junk", b"[]", b'{"packages": [7, {"name": 1}], "exports": [[{"a": null}]], "main": "\\u0000"}'],
)
def test_records_that_cannot_be_read_fail_no_question(engine, root, content):
    records = """node_modules/post/package.json go.mod Cargo.toml Cargo.lock vendor/composer/installed.json
        composer.json Gemfile Gemfile.lock .bundle/config pom.xml build.gradle gradle/libs.versions.toml""".split()  # noqa: SIM905
    records += [f"{SITE}/post-1.dist-info/{name}" for name in ("METADATA", "RECORD", "top_level.txt")]
    sources = {f"code.{suffix}": "\n" for suffix in ("go", "rs", "php", "rb", "java")}
    shop = engine.add(root, APP | sources | dict.fromkeys(records, content))
    assert [it.line for it in engine.find_references(shop, "hidden").mentions] == [1, 1]
    assert_unreachable(engine, shop, "post")
