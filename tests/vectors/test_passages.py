import pytest

from code_context.vectors.passages import LEVELS

CART = '''
    #- src/shop/orders/cart.py
    # Copyright 2020 Acme. Under the MIT License.
    """What a customer means to buy."""
    import decimal


    class Cart:
        """Holds items. Emptied at checkout."""

        limit = 99

        def total(self):
            """Sum the prices."""
            return sum(self.prices)
'''


@pytest.fixture
def passages(engine, root):
    def read(files):
        with engine.call.open(engine.add(root, files)) as snapshot:
            index = snapshot.index
            return {
                level.name: [
                    passage
                    for file in index.paths.values()
                    if file.role in level.roles
                    for passage in level.passages(index, file).values()
                ]
                for level in LEVELS
            }

    return read


def test_the_three_levels(passages):
    assert passages(CART) == {
        "files": [("src/shop/orders/cart.py", "What a customer means to buy. Cart, total, limit")],
        "symbols": [
            ("shop/orders/cart.py", "Cart Holds items. limit"),
            ("shop/orders/cart.py", "Cart.total Sum the prices."),
        ],
        "bodies": [
            ("shop/orders/cart.py", '"""What a customer means to buy."""\nimport decimal'),
            ("shop/orders/cart.py Cart", 'class Cart:\n"""Holds items. Emptied at checkout."""\nlimit = 99'),
            ("shop/orders/cart.py Cart.total", 'def total(self):\n"""Sum the prices."""\nreturn sum(self.prices)'),
        ],
    }


def test_a_document_is_known_by_its_headings(passages):
    found = passages({"guide.md": "# Install\n\nRun it.\nThen wait.\n\n# Remove\n\nDelete it.\nAll gone.\n"})
    assert [text for _, text in found["symbols"]] == ["Install", "Remove"]


def test_bulk_data_and_empty_files_cost_next_to_nothing(passages):
    rows = "".join(f'"city {number}",\n' for number in range(2000))
    found = passages({"cities.json": f"[{rows}0]", "tests/cities.log": rows, "__init__.py": ""})
    assert [len(found[level.name]) for level in LEVELS] == [2, 0, 0]
