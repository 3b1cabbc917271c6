import pytest

from code_context.errors import InvalidArgument, NotFound

SHOP = '''
    #- README.md
    # Shop
    Sells things.
    ## Install
    Run it.
    #- src/shop/cart.py
    """Carts. They hold items."""
    import json
    from shop.tax import rate

    LIMIT = 3

    class Cart:
        """A basket. It can be empty."""

        def total(self, region: str) -> int:
            return rate(region)

    def _helper(): ...
    #- src/shop/tax.py
    def rate(region): ...
    #- tests/test_cart.py
    def test_total(): ...
'''


def test_a_folder_is_a_tree_with_code_first_and_its_main_symbols(engine, root):
    entries = engine.get_outline(engine.add(root, SHOP)).entries
    assert [(it.depth, it.name, it.symbols) for it in entries] == [
        (0, "src/shop", []),
        (1, "cart.py", ["Cart"]),
        (1, "tax.py", ["rate"]),
        (0, "tests", ["test_total"]),
        (0, "README.md", []),
    ]


def test_a_closed_folder_is_summed_up(engine, root):
    first = engine.get_outline(engine.add(root, SHOP), depth=1).entries[0]
    assert (first.path, first.files, first.symbols) == ("src/shop", 2, ["Cart", "rate"])


@pytest.mark.parametrize(
    "spelling", ["src/shop/cart.py", "./src/shop/cart.py", "src\\shop\\cart.py", "{}/src/shop/cart.py"]
)
def test_a_file_is_its_imports_and_signatures(engine, root, spelling):
    text = engine.get_outline(engine.add(root, SHOP), spelling.format(root)).render()
    assert text.split("\n")[1:] == [
        "Carts.",
        "imports: json, shop.tax",
        "5 LIMIT = 3",
        "7-11 class Cart  # A basket.",
        "  10-11 def total(self, region: str) -> int",
        "13 def _helper()",
    ]


def test_a_document_is_its_headings(engine, root):
    symbols = engine.get_outline(engine.add(root, SHOP), "README.md").symbols
    assert [(it.start_line, it.kind) for it in symbols] == [(1, "section"), (3, "section")]
    assert symbols[1].signature.endswith("Install")


def test_a_long_file_drops_details_first_and_then_pages(engine, root):
    body = "".join(f"value_{n} = {n}\ndef function_{n}():\n    'Does {n}.'\n" for n in range(300))
    project, names, cursor = engine.add(root, {"big.py": body}), [], None
    while cursor or not names:
        page = engine.get_outline(project, "big.py", token_budget=500, cursor=cursor)
        assert len(page.render()) <= 2000
        assert "cut to fit" not in page.render()
        assert page.omitted_details == 300
        names, cursor = names + [it.qualified_name for it in page.symbols], page.next_cursor
    assert names == [f"function_{n}" for n in range(300)]


def test_a_wrong_path_offers_the_right_one(engine, root):
    project = engine.add(root, SHOP)
    with pytest.raises(NotFound, match=r"Close: src/shop/cart\.py"):
        engine.get_outline(project, "cart.py")
    with pytest.raises(InvalidArgument, match="outside the project"):
        engine.get_outline(project, "../other")


def test_a_long_sections_id_fetches_all_of_it(engine, root):
    project = engine.add(root, {"guide.md": "# Guide\n" + "\nOne of many paragraphs on a long page.\n" * 150})
    [section] = engine.get_outline(project, "guide.md").symbols
    assert engine.get_chunk(section.chunk_id).end_line == section.end_line == 301
