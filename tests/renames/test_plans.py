"""What a plan leaves for review, takes in on request, and says besides its edits."""

import json

import pytest

from code_context.analysis.renames.spellings import restyled
from code_context.errors import Ambiguous, InvalidArgument
from tests.renames.checking import contents, git_apply, reviewed

SHOP = """
    #- shop.py
    class Cart:
        def total(self):
            '''The total.

            >>> Cart().total()
            '''
    def show(cart: Cart, other):
        print("total", cart.total())
        return other.total()
    def pick(cart, kind):
        return getattr(cart, kind + "al"), getattr(cart, "to" + kind)
    #- README.md
    Call total.
    #- CHANGELOG.md
    Added total.
"""


def test_what_is_not_certain_is_for_review_even_on_an_edited_line(engine, root):
    plan = engine.plan_rename(engine.add(root, SHOP), "Cart.total", "amount")
    assert [(it.line, it.text) for it in plan.edits] == [(2, "def amount(self):"), (8, 'print("total", cart.amount())')]
    assert {place: kind for kind, place in reviewed(plan)} == {
        "shop.py:9": "possible",
        "shop.py:11": "possible",
        "shop.py:5": "code",
        "shop.py:8": "string",
        "shop.py:3": "string",
        "README.md:1": "docs",
        "CHANGELOG.md:1": "docs",
    }
    text = plan.render()
    assert "9 return other.total()" in text and "@@" not in text
    assert "code-context rename shop.py:2:Cart.total amount --apply" in text


def test_include_takes_lines_and_kinds_but_no_history(engine, root):
    project = engine.add(root, SHOP)
    plan = engine.plan_rename(project, "Cart.total", "amount", ["./shop.py:9", {"path": "shop.py", "line": 5}, "docs"])
    assert {f"{it.path}:{it.line}" for it in plan.edits} == {"README.md:1", *(f"shop.py:{n}" for n in (2, 5, 8, 9))}
    assert {place for _, place in reviewed(plan)} == {"CHANGELOG.md:1", "shop.py:3", "shop.py:8", "shop.py:11"}
    for entry, cause in (("shop.py:1", "not in review"), ("strings", "not in review"), ("shop.py:11", "by hand")):
        with pytest.raises(InvalidArgument, match=cause):
            engine.plan_rename(project, "Cart.total", "amount", [entry])


def test_an_untyped_shorthand_may_be_the_member(engine, root):
    files = {"a.ts": "interface Cart { total: number }\nfunction f(total: number) { return { total }; }\n"}
    project = engine.add(root, files)
    assert reviewed(engine.plan_rename(project, "Cart.total", "sum")) == [("code", "a.ts:2")]
    edit = engine.plan_rename(project, "Cart.total", "sum", ["a.ts:2"]).edits[-1]
    assert edit.text == "function f(total: number) { return { sum: total }; }"


def test_a_bare_name_serves_if_all_that_have_it_go_together(engine, root):
    related = "class A:\n    def go(self): ...\nclass B(A):\n    def go(self): ...\n"
    project = engine.add(root, {"a.py": related})
    assert [it.qualified_name for it in engine.plan_rename(project, "go", "run").renamed_with] == ["B.go"]
    engine.add(root, {"b.py": "def go(): ...\n"})
    with pytest.raises(Ambiguous):
        engine.plan_rename(project, "go", "run")


@pytest.mark.parametrize("indent", [None, 1])
def test_a_notebook_keeps_its_outputs_and_does_not_show_them(engine, root, indent):
    def notebook(name):
        output = [{"output_type": "stream", "text": ["rate is private"]}]
        sources = ([f"from tax import {name}\n", f'print("é\\t", {name}())'], f"x = 1\n{name}()")
        cells = [{"cell_type": "code", "outputs": output, "source": source} for source in sources]
        return json.dumps({"cells": cells, "metadata": {}}, indent=indent).encode()

    plan = engine.plan_rename(
        engine.add(root, {"tax.py": "def rate(): ...\n", "a.ipynb": notebook("rate")}), "rate", "levied"
    )
    git_apply(root, plan.patch)
    assert contents(root)["a.ipynb"] == notebook("levied")
    assert "private" not in plan.model_dump_json()


def test_what_else_it_implies(engine, root):
    project = engine.add(root, """
        #- shop/Order.java
        package shop;
        public class Order {}
        #- app/models.py
        from django.db import models
        class Run(models.Model):
            due = models.DateField()
            def label(self): return {"due__lt": self.job.run_set}
        #- go.mod
        module shop
        #- a.go
        package shop
        func Open() {}
        func ExampleOpen_twice() {}
    """)  # fmt: skip

    def implied(symbol):
        return [(it.kind, it.new_path) for it in engine.plan_rename(project, symbol, "Sale").implies]

    assert implied("Order") == [("file", "shop/Sale.java"), ("export", None)]
    assert ("migration", None) in implied("Run.due")
    assert ("migration", None) in implied("Run")
    assert ("migration", None) not in implied("Run.label")
    for symbol, text in (("Run.due", '"Sale__lt"'), ("Run", "job.sale_set"), ("Open", "ExampleSale_twice")):
        assert text in engine.plan_rename(project, symbol, "Sale", ["code", "string"]).edits[-1].text


@pytest.mark.parametrize(
    ("spelt", "old", "new", "wanted"),
    [
        ("$count", "count", "tally", "$tally"),
        ("total", "getTotal", "amount", None),
        ("get_cart", "GetCart", "FetchBasket", "fetch_basket"),
        ("GetCartAsync", "GetCart", "Fetch", "FetchAsync"),
        ("published", "scopePublished", "scopeOnSale", "onSale"),
    ],
)
def test_other_spellings_follow_the_name(spelt, old, new, wanted):
    assert restyled(spelt, old, new) == wanted


def test_it_says_which_other_projects_use_it(engine, root):
    library = {"pyproject.toml": '[project]\nname = "tax"\n', "tax/__init__.py": "def rate(): ...\n"}
    user = {"pyproject.toml": '[project]\nname = "till"\ndependencies = ["tax"]\n', "a.py": "from tax import rate\n"}
    engine.index_project(engine.add(root.parent / "till", user))
    plan = engine.plan_rename(engine.add(root, library), "rate", "levy")
    assert [it.path for it in plan.edits] == ["tax/__init__.py"]
    assert "Project till uses it, and is not in the patch: a.py:1." in plan.render()


def test_code_outside_an_inner_function_is_only_counted(engine, root):
    files = {"a.py": "def outer():\n    def match(): ...\n    a().match()\ndef other(it):\n    it.match()\n"}
    plan = engine.plan_rename(engine.add(root, files), "match", "fits")
    assert (plan.review, [it.lines for it in plan.elsewhere]) == ([], [2])


def test_a_licence_is_no_code(engine, root):
    files = {"a.py": "def version(): ...\n", "LICENSE-APACHE": "the original version of the Work\n"}
    assert reviewed(engine.plan_rename(engine.add(root, files), "version", "issue")) == [("docs", "LICENSE-APACHE:1")]
