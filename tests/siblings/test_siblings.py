"""Which projects are siblings, and what replies say of them."""

import shutil

import pytest

from code_context import limits
from code_context.cancellation import Cancelled
from code_context.indexing.neighbours import Neighbours
from code_context.tools.call import Call
from tests.packages.installed import SITE, defined, pip
from tests.siblings.pairs import LIBRARY, add, counts, places, shop
from tests.support import commit, git, write_files


@pytest.fixture
def library(engine, tmp_path):
    return add(engine, tmp_path / "tax", LIBRARY)[0]


def test_uses_are_counted_in_a_line_and_listed_on_request(engine, library, root):
    consumer, marked = add(engine, root, shop() + "#- README.md\n    We call rate.")
    counted = engine.find_references(library, "rate")
    assert counts(counted) == {consumer: (2, 0)}
    assert [it.path for it in counted.references] == ["src/taxes/__init__.py"]
    assert f"in other projects: {consumer} (2 resolved); across_projects=true lists them" in counted.render()

    listed = engine.find_references(library, "rate", across_projects=True)
    assert places(listed.references) == {(library, "src/taxes/__init__.py", 1), *marked}
    assert places(listed.mentions) == {(consumer, "README.md", 1)}
    assert f"  {consumer}:shop/cart.py\n    1 from taxes import rate" in listed.render()
    assert "def total" in engine.get_chunk(listed.references[-1].chunk_id).render()


def test_one_cursor_goes_through_all_projects(engine, library, root):
    consumer, marked = add(engine, root, shop() + "#- README.md\n    We call rate.")
    seen, cursor = [], None
    for _ in range(4):
        page = engine.find_references(library, "rate", across_projects=True, limit=1, cursor=cursor)
        seen, cursor = [*seen, *page.references, *page.mentions], page.next_cursor
    assert cursor is None
    assert places(seen) == {(library, "src/taxes/__init__.py", 1), *marked, (consumer, "README.md", 1)}


def test_a_consumer_is_asked_about_what_it_imports(engine, library, root):
    consumer, marked = add(engine, root, shop())
    (definition,) = engine.find_symbol(consumer, "rate").symbols
    assert (definition.project_id, definition.path, definition.line) == (library, "src/taxes/rates.py", 1)
    here = engine.find_references(consumer, "rate")
    assert (here.definition.project_id, here.resolved, counts(here)) == (library, 2, {library: (1, 0)})
    everywhere = engine.find_references(consumer, "taxes.rates.rate", across_projects=True)
    assert places(everywhere.references, "resolved") == {(library, "src/taxes/__init__.py", 1), *marked}


def test_an_installed_copy_comes_first_only_in_the_consumers_own_questions(engine, library, root):
    consumer, marked = add(engine, root, shop())
    pip(root / SITE, "tax-kit", "2.1.0", {"taxes/__init__.py": "def rate(region): ...\n"})
    assert defined(engine, consumer, "rate") == ["tax-kit@2.1.0 taxes/__init__.py:1"]
    assert engine.find_references(consumer, "rate").definition.package == "tax-kit"
    assert engine.find_references(consumer, "rate", across_projects=True).definition.project_id == library
    reply = engine.find_references(library, "rate", across_projects=True)
    assert places(reply.references, "resolved", besides=library) == marked


def test_types_flow_through_a_sibling_to_the_consumers_consumers(engine, library, tmp_path):
    middle, _ = add(
        engine,
        tmp_path / "billing",
        """
        #- pyproject.toml
        [project]
        name = "billing"
        dependencies = ["tax-kit"]
        #- billing.py
        from taxes import Table
        def table() -> Table: ...
        def make(kind: type[Table]): ...
        """,
    )
    app, marked = add(
        engine,
        tmp_path / "app",
        """
        #- requirements.txt
        billing
        #- app.py
        import billing
        billing.table().«lookup_rate»("EU")
        class Own:
            def lookup_rate(self, region): ...
        """,
    )
    reply = engine.find_references(library, "Table.lookup_rate", across_projects=True)
    assert places(reply.references, "resolved") == marked
    engine.index_project(middle)
    assert engine.find_references(app, "Own.lookup_rate").references == []


@pytest.mark.parametrize("watch", [True, False])
def test_each_answer_sees_the_siblings_as_they_are(new_engine, root, tmp_path, watch):
    engine = new_engine(watch=watch)
    library, _ = add(engine, tmp_path / "tax", LIBRARY)
    consumer, _ = add(engine, root, shop("requests"))

    def counted():
        return counts(engine.find_references(library, "rate"))

    assert counted() == {}
    write_files(root, {"requirements.txt": "requests"})
    assert counted() == {}
    write_files(root, {"requirements.txt": "tax-kit==2.1.0\r\n".encode("utf-16")})
    assert counted() == {consumer: (2, 0)}
    write_files(root, {"shop/more.py": "import taxes\ntaxes.rate(1)\n"})
    assert counted() == {consumer: (3, 0)}
    write_files(tmp_path / "tax", {"pyproject.toml": '[project]\nname = "tax-kit"\nversion = "3.0"\n'})
    assert counted() == {consumer: (0, 3)}
    assert "it requires tax-kit ==2.1.0, not 3.0" in engine.find_references(library, "rate").render()
    write_files(root, {"requirements.txt": "-e ../tax\n"})
    assert counted() == {consumer: (3, 0)}
    engine.remove_project(consumer)
    assert counted() == {}


def test_a_version_that_no_manifest_gives_is_the_nearest_tag(engine, tmp_path):
    library, _ = add(engine, tmp_path / "tax", LIBRARY.replace('version = "2.1.0"', 'dynamic = ["version"]'))
    consumer, _ = add(engine, tmp_path / "shop", shop("tax-kit==1.0"))
    git(commit(tmp_path / "tax"), "tag", "v1.0.0")
    assert counts(engine.find_references(library, "rate")) == {consumer: (2, 0)}
    git(commit(tmp_path / "tax"), "tag", "v1.1.0")
    assert counts(engine.find_references(library, "rate")) == {consumer: (0, 2)}


def test_worktrees_and_clones_are_not_siblings_but_folders_of_one_work_tree_are(engine, tmp_path):
    library, _ = add(engine, tmp_path / "all/tax", LIBRARY)
    consumer, _ = add(engine, tmp_path / "all/shop", shop())
    git(commit(tmp_path / "all"), "worktree", "add", "-q", tmp_path / "branch")
    git(tmp_path, "clone", "-q", "all", "clone")
    for folder in ("all", "branch/shop", "clone/shop", "clone/tax"):
        engine.add(tmp_path / folder)
    assert counts(engine.find_references(library, "rate", across_projects=True)) == {consumer: (2, 0)}


def test_a_consumers_worktree_is_not_counted_twice(engine, library, root, tmp_path):
    consumer, _ = add(engine, root, shop())
    git(commit(root), "worktree", "add", "-q", tmp_path / "branch")
    branch = engine.add(tmp_path / "branch")
    assert counts(engine.find_references(library, "rate")) == {consumer: (2, 0)}
    assert engine.find_references(branch, "rate").resolved == 2


@pytest.mark.parametrize("fault", ["configuration", "manifest", "folder"])
def test_a_project_that_cannot_answer_is_named(engine, library, tmp_path, fault):
    good, _ = add(engine, tmp_path / "good", shop())
    bad, _ = add(engine, tmp_path / "bad", shop())
    assert len(engine.find_references(library, "rate").other_projects) == 2
    if fault == "folder":
        shutil.rmtree(tmp_path / "bad")
    else:
        name = ".code-context.toml" if fault == "configuration" else "pyproject.toml"
        write_files(tmp_path / "bad", {name: "<<<<<<< tax-kit"})
    replies = engine.find_references(library, "rate"), engine.analyze_impact(library, "rate", across_projects=True)
    for reply in replies:
        assert counts(reply) == {good: (2, 0)}
        assert f"Not searched: project {bad} (" in reply.render()
    assert f"project {bad} (" in engine.find_dead_code(library).render()


def test_projects_that_are_no_siblings_are_not_opened(engine, library, root):
    other, _ = add(engine, root, shop("requests"))
    engine.find_references(library, "rate", across_projects=True)
    engine.analyze_impact(library, "rate")
    engine.find_dead_code(library)
    assert not engine.services.projects.find(other).started


def test_a_count_opens_only_so_many_projects(engine, library, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "COUNTED_PROJECTS", 1)
    first, second = (add(engine, tmp_path / name, shop())[0] for name in ("first", "second"))
    reply = engine.find_references(library, "rate")
    assert (counts(reply), reply.unsearched) == (
        {first: (2, 0)},
        [f"project {second} (one of many; across_projects=true searches it)"],
    )
    assert len(engine.find_references(library, "rate", across_projects=True).other_projects) == 2


def test_a_first_index_is_not_waited_for_past_the_limit(engine, library, root, monkeypatch):
    consumer, _ = add(engine, root, shop())
    engine.index_project(library)
    monkeypatch.setattr(limits, "ALL_PROJECTS_WAIT_SECONDS", -1)
    reply = engine.find_references(library, "rate", across_projects=True)
    assert (reply.resolved, reply.unsearched) == (1, [f"project {consumer} (not indexed yet; ask again)"])


def test_a_cancelled_question_stops_among_the_siblings(engine, library, root, monkeypatch):
    consumer, _ = add(engine, root, shop())
    call, dealings = Call(engine.services), Neighbours.dealings
    monkeypatch.setattr(engine, "call", call)
    monkeypatch.setattr(Neighbours, "dealings", lambda *given: (dealings(*given), call.abandoned.set())[0])
    with pytest.raises(Cancelled):
        engine.find_references(library, "rate", across_projects=True)
    assert not engine.services.projects.find(consumer).started


def test_excluded_and_secret_text_stays_hidden(engine, library, root):
    secret = "ghp_" + "".join(chr(ord("a") + at * 7 % 26) + str(at % 10) for at in range(18))
    add(engine, root, shop())
    write_files(
        root,
        {
            ".code-context.toml": 'exclude = ["private/"]\n',
            "private/plan.py": "from taxes import rate\n",
            "shop/keys.py": f'import taxes\ntaxes.rate("{secret}")\n',
        },
    )
    reply = engine.find_references(library, "rate", across_projects=True)
    assert {it.path for it in reply.references} == {"src/taxes/__init__.py", "shop/cart.py", "shop/keys.py"}
    assert secret not in reply.model_dump_json()


def test_a_project_outside_projects_root_is_no_sibling(new_engine, tmp_path):
    before = new_engine()
    library, _ = add(before, tmp_path / "inside/tax", LIBRARY)
    add(before, tmp_path / "outside", shop())
    before.close()
    reply = new_engine(projects_root=tmp_path / "inside").find_references(library, "rate", across_projects=True)
    assert (reply.other_projects, reply.unsearched) == ([], [])


def test_impact_goes_on_in_the_consumer(engine, library, root):
    more = """#- tests/test_cart.py
    from shop.cart import total
    def test_total():
        assert total()
    #- shop/flat.py
    from taxes import Table
    class Flat(Table):
        def lookup_rate(self, region): ...
    """
    consumer, marked = add(engine, root, shop() + more)
    counted = engine.analyze_impact(library, "rate")
    assert (counts(counted), places(counted.edits)) == ({consumer: (2, 0)}, {(None, "src/taxes/__init__.py", 1)})
    assert places(engine.analyze_impact(library, "rate", across_projects=True).edits, besides=library) == marked

    far = engine.analyze_impact(library, "_base", across_projects=True)
    assert places(far.edits, besides=library) == set()
    assert [(it.project_id, it.qualified_name) for it in far.reached] == [(consumer, "total")]
    assert f"{consumer}:tests/test_cart.py test_total: calls total" in far.render()

    (edit,) = engine.analyze_impact(library, "lookup_rate", across_projects=True).edits
    assert (edit.project_id, edit.reason, edit.line) == (consumer, "override", 3)


def test_a_renamed_definition_leaves_its_old_name_in_the_consumer(engine, library, root, tmp_path):
    consumer, marked = add(engine, root, shop() + "#- shop/post.py\n    from parcels import rate\n    rate(1)")
    for file in (commit(tmp_path / "tax") / "src/taxes").iterdir():
        file.write_text(file.read_text("utf-8").replace(", rate", ", levy").replace("def rate", "def levy"), "utf-8")
    assert counts(engine.analyze_impact(library, since="HEAD")) == {consumer: (2, 0)}
    edits = engine.analyze_impact(library, since="HEAD", across_projects=True).edits
    assert places([it for it in edits if it.reason == "leftover"], "resolved") == marked


def test_dead_code_spares_what_a_sibling_uses(engine, library, root, tmp_path):
    write_files(
        tmp_path / "tax", {"src/taxes/more.py": "def called(): ...\ndef in_setting(): ...\ndef unused(): ...\n"}
    )

    def dead():
        return {it.qualified_name for it in engine.find_dead_code(library, path="**/more.py").candidates}

    assert dead() == {"called", "in_setting", "unused"}
    uses = """#- shop/more.py
    from taxes import more
    from elsewhere import unused
    more.called(unused())
    HOOK = "taxes.more.in_setting"
    """
    add(engine, root, shop() + uses)
    assert dead() == {"unused"}
