import pytest

SHOP = """
    #- shop/db/base.py
    class Model:
        def save(self): ...
        def save_base(self): ...

    def autosave(): ...
    #- shop/forms.py
    class Form:
        def save(self): ...
    #- a_tests/test_db.py
    def save(): ...
"""


@pytest.mark.parametrize(
    "spelling",
    [
        *("Model.save", "Model::save", "Model#save", "`Model.save()`", " base.Model.save ", "shop.db.Model.save"),
        *("shop/db/base.py:save", "base.py:Model.save", ".\\shop\\db\\base.py:2:save", "shop/db/base.py::Model::save"),
    ],
)
def test_every_spelling_of_one_method(engine, root, spelling):
    found = engine.find_symbol(engine.add(root, SHOP), spelling).symbols
    assert [(it.path, it.line, it.kind, it.qualified_name) for it in found] == [
        ("shop/db/base.py", 2, "method", "Model.save")
    ]


def test_exact_names_come_before_near_ones_and_tests_last(engine, root):
    project = engine.add(root, SHOP)
    found = [(it.qualified_name, it.match) for it in engine.find_symbol(project, "save").symbols]
    assert found == [("Model.save", "exact"), ("Form.save", "exact"), ("save", "exact"), ("Model.save_base", "near")]
    assert [it.name for it in engine.find_symbol(project, "saveBase").symbols] == ["save_base"]
    assert [it.name for it in engine.find_symbol(project, "tosav").symbols] == ["autosave"]


def test_no_match_is_an_empty_list_with_suggestions(engine, root):
    answer = engine.find_symbol(engine.add(root, SHOP), "autosvae")
    assert (answer.symbols, answer.suggestions) == ([], ["autosave"])
