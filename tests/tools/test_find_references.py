import pytest

from code_context.errors import Ambiguous, NotFound
from tests.binding.markers import listed

SHOP = """
    #- shop/models.py
    class Model:
        def save(self): ...
    class User(Model):
        def save(self):
            super().save()
    class Form:
        def save(self): ...

    #- shop/views.py
    from shop.models import Form, User
    def update(anything):
        anything.save()
        User().save()
        Form().save()

    #- tests/test_models.py
    from shop.models import Model
    def test_save():
        Model().save(); Model().save()
"""


def test_the_reply_leads_with_what_is_certain_and_ends_with_what_is_left_out(engine, root):
    assert engine.find_references(engine.add(root, SHOP), "Model.save").render().split("\n") == [
        "Model.save  shop/models.py:2  (2 resolved, 2 possible, 1 mention)",
        "resolved",
        "  shop/models.py",
        "    5 User.save: super().save()",
        "  tests/test_models.py",
        "    3 Model().save(); Model().save()",
        "possible",
        "  shop/views.py",
        "    3 update: anything.save()",
        "possible (bound to an override of it)",
        "  shop/views.py",
        "    4 update: User().save()",
        "mentions",
        "  shop/models.py",
        "    4 def save(self):",
        "elsewhere: 2 lines mean Form.save",
        "No other line holds this name.",
    ]


def test_production_code_fills_the_first_page_and_the_cursor_gives_the_rest(engine, root):
    project = engine.add(root, SHOP)
    first = engine.find_references(project, "Model.save", limit=3)
    assert [it.is_test for it in first.references] == [False] * 3
    assert f"1 more, 1 of them in tests; 1 mention (1 code) (cursor={first.next_cursor})" in first.render()
    rest = engine.find_references(project, "Model.save", cursor=first.next_cursor)
    assert ([it.path for it in rest.references], rest.next_cursor) == (["tests/test_models.py"], None)


def test_a_path_narrows_the_list_even_when_an_alias_is_made_outside_it(engine, root):
    files = {"a.py": "def rate(): ...\n", "b.py": "from a import rate as levy\n", "c/d.py": "from b import levy\n"}
    assert [it.path for it in engine.find_references(engine.add(root, files), "rate", path="c").references] == [
        "c/d.py"
    ]


def test_calls_whose_arguments_do_not_fit_come_last_and_are_not_dropped(engine, root):
    calls = ["close()", "close(1)", "close(reason=1, force=2)", "close(1, 2, 3)", "close(*many)"]
    source = "class Filter:\n    def close(self, reason, *, force=False): ...\nFilter().close()\ndef f(x):\n"
    answer = engine.find_references(
        engine.add(root, {"a.py": source + "".join(f"    x.{it}\n" for it in calls)}), "close"
    )
    assert [(it.line, it.group) for it in answer.references] == [
        *[(3, "resolved"), (6, "possible"), (7, "possible"), (9, "possible"), (5, "misfit"), (8, "misfit")]
    ]


def test_a_path_that_holds_nothing_is_not_answered_with_no_uses(engine, root):
    text = engine.find_references(engine.add(root, SHOP), "Model.save", path="src").render()
    assert "Nothing is indexed at src" in text and "No use found" not in text


def test_an_unknown_name_suggests_and_an_ambiguous_one_lists(engine, root):
    project = engine.add(root, SHOP)
    with pytest.raises(NotFound, match=r"no line holds that name\. Close: update"):
        engine.find_references(project, "updaet")
    engine.add(root, {"more.py": "def save(): ...\n"})
    with pytest.raises(Ambiguous, match=r"shop/models.py:2:Model.save"):
        engine.find_references(project, "save")


@pytest.mark.parametrize(("encoding", "line_end"), [("utf-8-sig", "\r\n"), ("utf-16", "\n")])
def test_field_case_23_lines_and_text_are_right_in_any_encoding(engine, root, encoding, line_end):
    source = f"# → π 😀\ndef größe(): ...\n\f\nx = ['{'π' * 300}', größe()]\n".replace("\n", line_end)
    (use,) = engine.find_references(engine.add(root, {"a.py": source.encode(encoding)}), "größe").references
    assert (use.line, use.text[-10:]) == (4, ", größe()]")


def test_field_case_14_a_chain_of_2000_steps_ends_and_the_use_is_listed(engine, root):
    steps = "".join(f"def f{n + 1}():\n    return f{n}()\n" for n in range(2000))
    source = f"class Job:\n    def run(self): ...\ndef f0():\n    return Job()\n{steps}f2000().run()\nf3().run()\n"
    assert list(listed(engine, engine.add(root, {"a.py": source}), "run").values()) == ["resolved", "possible"]


def test_field_case_27_a_huge_fan_out_fits_the_budget_with_counts(engine, root):
    answer = engine.find_references(
        engine.add(root, {"a.py": "def f(): ...\n" + "f()\n" * 10_000}), "f", 200, None, 300
    )
    assert (answer.resolved, answer.omitted + len(answer.references)) == (10_000, 10_000)
    assert len(answer.render()) <= 1200 and "cut to fit" not in answer.render()
