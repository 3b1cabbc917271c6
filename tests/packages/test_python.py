import base64
import hashlib
import shutil

import pytest

from code_context.errors import NotFound
from tests.binding.markers import check_references, listed
from tests.packages.installed import SITE, defined, pip
from tests.support import write_files

COURIER = '''
    #- courier/__init__.py
    from .client import Client, connect as dial
    from courier.views import View
    #- courier/client.py
    from typing import Self

    class Reply:
        def json(self): ...

    class Client:
        """Talks to a depot."""

        def send(self, parcel: str) -> Reply:
            """Hand a parcel over."""
            raise ConnectionError("the depot is closed")

        def again(self) -> Self: ...

    def connect(url) -> Client: ...
    #- courier/views.py
    class View:
        def dispatch(self, request): ...
    #- courier/unused.py
    def weigh(parcel): ...
'''
SHOP = """
    #- requirements.txt
    courier==1.0
    missing-thing>=2
    #- shop.py
    from courier import Client, View, dial
    from missing_thing import gadget

    class Page(View):
        def dispatch(self, request): ...

    def ship(anything):
        Client().send("a")
        dial("x").send("b").json()
        anything.send("c")
        # send it
    #- mail.py
    class Letter:
        def json(self): ...

    def post(socket):
        import courier
        courier.client.Client.send
"""


@pytest.fixture
def shop(engine, root):
    pip(root / SITE, "courier", "1.0", COURIER)
    return engine.add(root, SHOP)


def test_an_imported_name_gives_the_librarys_definition_and_its_source(engine, shop):
    (found,) = engine.find_symbol(shop, "Client.send").symbols
    assert (found.package, found.version, found.path, found.line) == ("courier", "1.0", "courier/client.py", 9)
    assert (found.signature, found.doc) == ("def send(self, parcel: str) -> Reply", "Hand a parcel over.")
    source = engine.get_chunk(found.chunk_id)
    assert (source.package, source.start_line, source.end_line) == ("courier", 9, 11)
    assert "the depot is closed" in source.text
    assert engine.get_chunk(f"{shop}:{SITE}/courier/client.py:9-11").text == source.text


@pytest.mark.parametrize(
    ("symbol", "place"),
    [
        ("Client", "client.py:6"),
        ("dial", "client.py:15"),
        ("courier.Client.again", "client.py:13"),
        ("courier.unused.weigh", "unused.py:1"),
        ("Reply.json", "client.py:4"),
    ],
)
def test_a_definition_is_found_as_the_project_or_the_library_spells_it(engine, shop, symbol, place):
    assert defined(engine, shop, symbol) == [f"courier@1.0 courier/{place}"]


def test_references_to_a_librarys_symbol_account_for_every_line(engine, shop):
    answer = engine.find_references(shop, "Client.send")
    assert answer.definition.package == "courier"
    assert listed(engine, shop, answer.definition.chunk_id) == listed(engine, shop, "Client.send") == {
        "mail.py:6": "resolved", "shop.py:8": "resolved", "shop.py:9": "resolved", "shop.py:10": "possible",
    }  # fmt: skip
    assert [(it.path, it.line) for it in answer.mentions] == [("shop.py", 11)]
    assert listed(engine, shop, "courier.client.connect") == {"shop.py:1": "resolved", "shop.py:9": "resolved"}


def test_a_use_that_is_proven_to_be_the_librarys_is_counted_under_it(engine, shop):
    answer = engine.find_references(shop, "Letter.json")
    assert answer.references == []
    assert [(it.meaning, it.lines) for it in answer.elsewhere] == [("a library's Reply.json in courier", 1)]


def test_the_projects_types_flow_through_a_library(engine, root):
    pip(root / SITE, "courier", "1.0", COURIER)
    check_references(
        engine,
        root,
        """
        #- shop.py
        import courier

        class Express(courier.Client):
            def $0hurry(self): ...

        Express().again().«hurry»()
        courier.dial("x").‹hurry›()
        """,
    )


def test_an_override_names_the_librarys_member(engine, shop):
    (base,) = engine.find_symbol(shop, "Page.dispatch").details.overrides
    assert (base.qualified_name, base.package) == ("View.dispatch", "courier")
    assert engine.analyze_impact(shop, "Page.dispatch").overrides == [base]
    assert [it.line for it in engine.find_references(shop, base.chunk_id).mentions] == [5]


def test_searches_take_a_package_and_do_not_look_there_unasked(engine, shop):
    assert defined(engine, shop, "weigh") == []
    assert defined(engine, shop, "weigh", package="Courier") == ["courier@1.0 courier/unused.py:1"]
    assert engine.search_text(shop, "depot is closed").total == 0
    (line,) = engine.search_text(shop, "depot is closed", package="courier").hits
    assert (line.package, line.version, line.path, line.start_line) == ("courier", "1.0", "courier/client.py", 11)
    hit = engine.search_code(shop, "hand a parcel over", package="courier").hits[0]
    assert (hit.package, hit.symbol) == ("courier", "Client.send")
    assert "Hand a parcel over" in engine.get_chunk(hit.chunk_id).text
    outline = engine.get_outline(shop, "views.py", package="courier")
    assert [it.qualified_name for it in outline.symbols] == ["View", "View.dispatch"]
    assert engine.get_outline(shop, package="courier").files == 4
    assert engine.get_outline(shop).files == 3


def test_a_tracebacks_frames_in_a_library_are_found_there(engine, shop):
    trace = """Traceback (most recent call last):
  File "/srv/shop.py", line 8, in ship
  File "/usr/local/lib/python3.9/site-packages/courier/client.py", line 11, in send
ConnectionError: the depot is closed"""
    ours, theirs, *_ = engine.search_code(shop, trace).hits
    assert (ours.symbol, ours.package) == ("ship", None)
    assert (theirs.symbol, theirs.package) == ("Client.send", "courier")
    assert theirs.preview == '11 raise ConnectionError("the depot is closed")'


def test_a_declared_package_that_is_not_installed_says_so(engine, shop):
    assert (
        "missing-thing is declared in requirements.txt but not installed" in engine.find_symbol(shop, "gadget").render()
    )
    with pytest.raises(NotFound, match=r"declared in requirements\.txt but not installed"):
        engine.search_text(shop, "x", package="missing_thing")
    with pytest.raises(NotFound, match="No package called 'other'"):
        engine.get_outline(shop, package="other")


def test_an_edit_in_place_and_an_upgrade_are_seen_by_the_next_answer(engine, shop, root):
    old = engine.find_symbol(shop, "View").symbols[0].chunk_id
    assert engine.search_text(shop, "dispatch", package="courier").total == 1
    write_files(root / SITE, {"courier/views.py": "\n\nclass View: ...\n"})
    assert defined(engine, shop, "View") == ["courier@1.0 courier/views.py:3"]
    assert engine.search_text(shop, "dispatch", package="courier").total == 0
    shutil.rmtree(root / SITE)
    pip(root / SITE, "courier", "2.0", {"courier/__init__.py": "class View: ...\n"})
    assert defined(engine, shop, "View") == ["courier@2.0 courier/__init__.py:1"]
    with pytest.raises(NotFound, match=r"no longer installed, but courier@2\.0 is"):
        engine.get_chunk(old)


def test_only_what_a_question_needs_is_parsed_and_once_for_all_projects(new_engine, tmp_path, monkeypatch):
    engine, parsed = new_engine(), []
    parsers = engine.services.projects.parsers
    read = parsers.read_contents
    monkeypatch.setattr(
        parsers, "read_contents", lambda orders: parsed.extend(it.path for it in orders) or read(orders)
    )
    for name in ("one", "two"):
        pip(tmp_path.resolve() / name / SITE, "courier", "1.0", COURIER)
        project = engine.add(tmp_path.resolve() / name, SHOP)
        engine.search_code(project, "ship a parcel")
        assert len(parsed) == (0 if name == "one" else 2)
        assert defined(engine, project, "View") == ["courier@1.0 courier/views.py:1"]
    assert parsed == ["courier/__init__.py", "courier/views.py"]
    # An edit to one copy is not the other's.
    write_files(tmp_path / "one" / SITE, {"courier/views.py": "\nclass View: ...\n"})
    assert [defined(engine, it, "View")[0][-1] for it in ("one", "two", "one")] == ["2", "1", "2"]


def test_stubs_give_the_types_and_the_source_its_docs(engine, root):
    pip(root / SITE, "courier", "1.0", {"courier/__init__.py": 'def dial(url):\n    """Ring."""\n'})
    stubs = "class Line:\n    def hang_up(self) -> None: ...\ndef dial(url: str) -> Line: ...\n"
    pip(root / SITE, "types-courier", "1.0.3", {"courier-stubs/__init__.pyi": stubs})
    shop = engine.add(root, {"shop.py": "from courier import dial\ndial('x').hang_up()\n"})
    stub, source = engine.find_symbol(shop, "dial").symbols
    assert (stub.package, stub.signature) == ("types-courier", "def dial(url: str) -> Line")
    assert (source.package, source.doc) == ("courier", "Ring.")
    assert listed(engine, shop, "hang_up") == {"shop.py:2": "resolved"}
    assert listed(engine, shop, source.chunk_id) == {"shop.py:1": "resolved", "shop.py:2": "resolved"}


def test_distributions_share_a_namespace_and_differ_from_their_import_names(engine, root):
    pip(root / SITE, "cloud-storage", "1", {"cloud/storage/__init__.py": "class Bucket: ...\n"})
    pip(root / SITE, "cloud-queue", "2", {"cloud/queue/__init__.py": "class Topic: ...\n"})
    pip(root / SITE, "PyThing", "3", {"thing.py": "def load(): ...\n"})
    shop = engine.add(
        root, {"a.py": "from cloud import storage\nimport cloud.queue\nstorage.Bucket, cloud.queue.Topic\n"}
    )
    assert defined(engine, shop, "Bucket") == ["cloud-storage@1 cloud/storage/__init__.py:1"]
    assert defined(engine, shop, "Topic") == ["cloud-queue@2 cloud/queue/__init__.py:1"]
    assert defined(engine, shop, "Topic", package="cloud-storage") == []
    assert defined(engine, shop, "load", package="thing") == ["PyThing@3 thing.py:1"]


@pytest.mark.parametrize("finder", [False, True])
def test_an_editable_install_is_read_where_it_lies(engine, root, finder):
    source = write_files(root.parent / "checkout", {"pyproject.toml": '[project]\nname = "courier"\n'})
    write_files(source / "src", COURIER)
    pointers = {"__editable__.courier-1.0.pth": f"{source}/src\n"}
    if finder:
        pointers = {
            "__editable__.courier-1.0.pth": "import __editable___courier_finder; __editable___courier_finder.install()",
            "__editable___courier_finder.py": f"MAPPING: dict[str, str] = {{'courier': '{source}/src/courier'}}\n",
        }
    pip(root / SITE, "courier", "1.0", pointers)
    assert defined(engine, engine.add(root, SHOP), "View") == ["courier@1.0 courier/views.py:1"]


def test_poetrys_environment_is_found_by_the_projects_path(engine, root, monkeypatch):
    monkeypatch.setenv("POETRY_CACHE_DIR", str(root.parent / "cache"))
    digest = base64.urlsafe_b64encode(hashlib.sha256(str(root).encode()).digest()).decode()[:8]
    for name, version in ((f"shop-{digest}-py3.12", "1.0"), ("shop-AAAAAAAA-py3.12", "9.0")):
        pip(root.parent / "cache/virtualenvs" / name / "lib/python3.12/site-packages", "courier", version, COURIER)
    assert defined(engine, engine.add(root, SHOP), "View") == ["courier@1.0 courier/views.py:1"]


def test_each_part_of_a_repository_has_its_own_environment(engine, root):
    for name, version in (("api", "1.0"), ("worker", "2.0")):
        pip(root / name / SITE, "courier", version, COURIER)
        write_files(root / name, {"pyproject.toml": "", "main.py": "from courier import View\n"})
    answer = engine.find_references(engine.add(root), "View")
    assert {it.path: it.target.partition(":")[0] for it in answer.references} == {
        "api/main.py": "courier@1.0", "worker/main.py": "courier@2.0",
    }  # fmt: skip


def test_type_variables_carry_the_projects_types_through_a_library(engine, root):
    library = """
        #- store/__init__.py
        from typing import Generic, TypeVar

        T = TypeVar("T")
        M = TypeVar("M", bound="Model")

        class Shelf(Generic[T]):
            def first(self) -> T: ...

        class Column(Generic[T]):
            def __get__(self, instance, owner) -> T: ...

        class Model:
            def copy(self: M) -> M: ...

            @classmethod
            def all(cls: type[M]) -> "Shelf[M]": ...

        def load(kind: type[T], key) -> T | None: ...
    """
    pip(root / SITE, "store", "1.0", library)
    check_references(
        engine,
        root,
        """
        #- shop.py
        from store import Column, Model, Shelf, load

        class Cart(Model):
            def $0total(self): ...

        class Bill(Model):
            cart: Column[Cart]
            def total(self): ...

        def pay(carts: Shelf[Cart], bill: Bill, kind):
            carts.first().«total»()
            load(Cart, 1).«total»()
            load(Bill, 1).total()
            load(kind, 1).‹total›()
            Cart().copy().«total»()
            Cart.all().first().«total»()
            bill.cart.«total»()
        """,
    )
