import contextlib

import pytest

from code_context.analysis.links import Links
from code_context.binding import resolver, units
from code_context.search import lookup

SHOP = """
    #- shop/__init__.py
    #- shop/base.py
    import json
    __all__ = ["Storage"]
    class Storage:
        def name(self): ...
        def save(self, other):
            self.name()
            other.flush()
            json.dumps(1)

    #- shop/disk.py
    from . import base
    from logging import Handler
    class Disk(base.Storage, Handler):
        @base.cached
        def name(self): ...
        def flush(self): ...

    #- shop/fast.py
    from shop.disk import Disk
    class Fast(Disk):
        def name(self): ...
        def flush(self): ...

    #- tests/test_disk.py
    from shop.base import Storage
    Storage().name()

    #- shapes.go
    package shapes
    type Shape interface { Area() int }
    type Square struct{}
    func (Square) Area() int { return 1 }
    type Field struct{}
    func (Field) Area(scale int) int { return 1 }

    #- tax.h
    int rate(void);

    #- tax.c
    #include "tax.h"
    int rate(void) { return 1; }
"""


@pytest.fixture
def links(engine, root):
    with contextlib.ExitStack() as stack:
        yield Links(stack.enter_context(engine.call.open(engine.add(root, SHOP))).index)


def symbol(links, name):
    (found,) = lookup.definitions(links.index, name)
    return found


def names(symbols):
    return [each.qualified_name for each in symbols]


def paths(links, file_ids):
    return sorted(links.index.files[each].path for each in file_ids)


def test_overrides_bases_and_subtypes(links):
    assert names(links.overrides(symbol(links, "Storage.name"))) == ["Disk.name", "Fast.name"]
    assert names(links.overridden(symbol(links, "Fast.name"))) == ["Disk.name", "Storage.name"]
    assert names(links.bases(symbol(links, "Disk"))) == ["Storage"]
    assert names(links.subtypes(symbol(links, "Storage"))) == ["Disk"]


def test_go_implements_an_interface_by_having_its_methods(links):
    assert names(links.subtypes(symbol(links, "Shape"))) == ["Square"]
    assert names(links.overrides(symbol(links, "Shape.Area"))) == ["Square.Area"]
    assert names(links.overridden(symbol(links, "Square.Area"))) == ["Shape.Area"]


def test_a_prototype_and_its_definition_are_counterparts(links):
    assert [it.kind for it in links.counterparts(symbol(links, "tax.c:rate"))] == ["prototype"]
    assert [it.kind for it in links.counterparts(symbol(links, "tax.h:rate"))] == ["function"]


def test_outgoing_uses_name_their_targets_and_leave_libraries_out(links):
    found = links.uses_in(symbol(links, "Storage.save"))
    assert [(it.kind, it.certainty, names(map(links.index.symbol, it.target_ids))) for it in found] == [
        ("call", "resolved", ["Storage.name"]),
        ("call", "possible", ["Disk.flush", "Fast.flush"]),
    ]


def test_imports_both_ways(links):
    base, disk = links.index.paths["shop/base.py"].id, links.index.paths["shop/disk.py"].id
    assert [(it.text, it.file_ids) for it in links.imports(disk)] == [(".", (base,)), ("logging", ())]
    assert paths(links, links.importers(base)) == ["shop/disk.py", "tests/test_disk.py"]


def test_traits_and_counts(links):
    assert links.traits(symbol(links, "Storage")) == (True, False, (), False)
    assert links.traits(symbol(links, "Disk.name")) == (False, False, ("base.cached",), True)
    assert links.files_using(["name", "flush", "unused"]) == {"name": 2, "flush": 1}


def test_a_limit_on_files_keeps_production_code_and_counts_the_rest(links):
    found = links.uses_of(symbol(links, "Storage.name"), most_files=1)
    assert (paths(links, [it.file_id for it in found.found]), found.unexamined) == (["shop/base.py"], 1)


def test_the_symbol_graph_counts_the_files_that_it_had_no_time_for(links):
    assert links.symbol_graph(0) == ({}, 8)
    graph, missing = links.symbol_graph(60)
    assert (graph[symbol(links, "Storage.save").id], missing) == ({symbol(links, "Storage.name").id: 1}, 0)


def test_full_caches_change_no_answer(links, monkeypatch):
    monkeypatch.setattr(resolver, "_MOST_BYTES", 0)
    monkeypatch.setattr(units, "_SHELF_BYTES", 0)
    found = links.uses_of(symbol(links, "Storage.name")).found
    assert [it.certainty for it in found] == ["resolved", "resolved"]
    assert names(links.subtypes(symbol(links, "Storage"))) == ["Disk"]
    assert names(links.overrides(symbol(links, "Storage.name"))) == ["Disk.name", "Fast.name"]
