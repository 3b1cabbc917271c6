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


def test_one_match_adds_its_doc_and_counts(engine, root):
    files = """
        #- cart.py
        def rate(): ...
        class Cart:
            def total(self):
                "The sum, with tax."
                return rate() + rate()
        def pay():
            Cart().total() + Cart().total()
        def guess(thing):
            thing.total()
        #- test_cart.py
        from cart import Cart
        def test_total():
            Cart().total()
    """
    answer = engine.find_symbol(engine.add(root, files), "total")
    assert answer.render().split("\n")[1:] == [
        "  def total(self)",
        "  The sum, with tax.",
        "  1 callee, 1 caller (and 1 possible), 1 test",
    ]


def test_counts_say_when_they_are_lower_bounds_and_several_matches_have_none(engine, root):
    files = {f"user_{n}.py": "from a import hub\ndef run():\n    hub()\n" for n in range(30)}
    project = engine.add(root, files | {"a.py": "def hub(): ...\n"})
    assert "at least" in engine.find_symbol(project, "hub").render()
    assert engine.find_symbol(project, "run").details is None


def test_without_a_definition_the_lines_are_shown_and_what_was_not_searched(engine, root):
    files = {"README.md": "Run make_zip now.\n", "build.pl": "sub make_zip {\n  zip\n}\n", ".env": "A=1\n"}
    project = engine.add(root, files)
    assert engine.find_symbol(project, "make_zip").render().split("\n") == [
        *("No definition of that name is known.", "lines that hold it", "  build.pl", "    1 sub make_zip {"),
        *("  README.md", "    1 Run make_zip now.", "Not searched: .env"),
    ]
    assert "and no line holds it" in engine.find_symbol(project, "absent").render()


def test_a_definition_that_a_syntax_error_may_hide_is_pointed_to(engine, root):
    project = engine.add(root, {"a.py": "def rate(): ...\n", "b.py": "x = 1\n) def rate ?? (\n", "c.py": "rate\n"})
    assert [(it.path, it.line) for it in engine.find_symbol(project, "a.py:rate").mentions] == [("b.py", 2)]
    assert "syntax errors may hide definitions at line 2" in engine.get_outline(project, "b.py").render()


def test_generated_stubs_do_not_fill_the_first_page(engine, root):
    files = {f"s{n}_pb2_grpc.py": "def GetItem(): ...\n" for n in range(19)}
    project = engine.add(root, files | {"shop.py": "def GetItem(): ...\ndef GetItems(): ...\n"})
    first = engine.find_symbol(project, "GetItem")
    assert [it.path == "shop.py" for it in first.symbols] == [True, False, False, False, True]
    assert "16 more, 16 of them in generated or vendored files" in first.render()
    assert len(engine.find_symbol(project, "GetItem", cursor=first.next_cursor).symbols) == 16


@pytest.mark.parametrize("spelling", ["`pays in full`", "pays in full", "Till.kt:1:`pays in full`"])
def test_a_name_in_backticks(engine, root, spelling):
    project = engine.add(root, "#- Till.kt\nfun `pays in full`() {}\n")
    found = engine.find_references(project, spelling).definitions
    assert [(it.path, it.line) for it in found] == [("Till.kt", 1)]
